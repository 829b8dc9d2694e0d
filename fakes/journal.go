package fakes

import (
	"slices"
	"sync"
)

// What an entry holds besides its bodies, measured roughly, so that the bound is near real memory.
const (
	entryOverhead   = 1536
	messageOverhead = 256
	frameOverhead   = 48
)

// entry is an exchange that may still be in flight.
type entry struct {
	mu       sync.Mutex
	exchange Exchange
	// bytes and dropped belong to the journal's lock.
	bytes   int
	dropped bool
}

func (e *entry) update(change func(*Exchange)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change(&e.exchange)
}

// snapshot can share memory with the entry, because frames are only ever appended.
func (e *entry) snapshot() Exchange {
	e.mu.Lock()
	defer e.mu.Unlock()
	exchange := e.exchange
	exchange.Frames = slices.Clip(exchange.Frames)
	return exchange
}

// journal keeps the newest exchanges that fit in a number of bytes, and always the last one.
type journal struct {
	mu                  sync.Mutex
	entries             []*entry
	seq, bytes, dropped int
}

func (j *journal) add(exchange Exchange, limit int) *entry {
	req := exchange.Request
	e := &entry{exchange: exchange}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.seq++
	e.exchange.Seq = j.seq
	j.entries = append(j.entries, e)
	// Decoding may have copied all of the body's text.
	j.charge(e, entryOverhead+2*len(req.Body)+messageOverhead*len(req.Messages), limit)
	return e
}

// settle charges an entry for the frames that it ended with.
func (j *journal) settle(e *entry, frames []Frame, limit int) {
	bytes := frameOverhead * len(frames)
	for _, frame := range frames {
		bytes += len(frame.Data)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if !e.dropped {
		j.charge(e, bytes, limit)
	}
}

func (j *journal) charge(e *entry, bytes, limit int) {
	e.bytes += bytes
	j.bytes += bytes
	for j.bytes > limit && len(j.entries) > 1 {
		j.entries[0].dropped = true
		j.bytes -= j.entries[0].bytes
		j.dropped++
		j.entries[0], j.entries = nil, j.entries[1:]
	}
}

func (j *journal) clear() {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, e := range j.entries {
		e.dropped = true
	}
	j.entries, j.seq, j.bytes, j.dropped = nil, 0, 0, 0
}

// Journal returns the exchanges so far, oldest first, those in flight included.
func (s *Server) Journal() []Exchange {
	s.journal.mu.Lock()
	entries := slices.Clone(s.journal.entries)
	s.journal.mu.Unlock()
	exchanges := make([]Exchange, len(entries))
	for i, e := range entries {
		exchanges[i] = e.snapshot()
	}
	return exchanges
}

// Dropped counts the exchanges that the journal let go to stay within its bound.
func (s *Server) Dropped() int {
	s.journal.mu.Lock()
	defer s.journal.mu.Unlock()
	return s.journal.dropped
}
