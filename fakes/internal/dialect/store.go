package dialect

import "sync"

// Store is a map bounded in bytes. It forgets its oldest entries first, and never its newest.
type Store[V any] struct {
	mu           sync.Mutex
	limit, bytes int
	entries      map[string]stored[V]
	order        []string
}

type stored[V any] struct {
	value V
	bytes int
}

// Put stores a value that holds about size bytes.
func (s *Store[V]) Put(key string, value V, size int) {
	const entryOverhead = 384
	size += len(key) + entryOverhead
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.entries == nil {
		s.entries = map[string]stored[V]{}
	}
	old, replaced := s.entries[key]
	if !replaced {
		s.order = append(s.order, key)
	}
	s.entries[key] = stored[V]{value, size}
	s.bytes += size - old.bytes
	for s.bytes > s.limit && len(s.order) > 1 {
		s.bytes -= s.entries[s.order[0]].bytes
		delete(s.entries, s.order[0])
		s.order[0], s.order = "", s.order[1:]
	}
}

// Get returns a stored value.
func (s *Store[V]) Get(key string) (V, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry, found := s.entries[key]
	return entry.value, found
}
