package proc

import (
	"strings"
	"sync"
)

// Tail is a writer that keeps only the end of what it is given. It is safe for concurrent use.
type Tail struct {
	size int

	mu      sync.Mutex
	kept    []byte
	written int64
}

// NewTail returns a Tail that keeps size bytes.
func NewTail(size int) *Tail { return &Tail{size: size} }

// Write never fails.
func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.written += int64(len(p))
	t.kept = append(t.kept, last(p, t.size)...)
	// Trimming only at twice the size keeps the copying linear.
	if len(t.kept) > 2*t.size {
		t.kept = append(t.kept[:0], last(t.kept, t.size)...)
	}
	return len(p), nil
}

// Written counts every byte so far, kept or not.
func (t *Tail) Written() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.written
}

// Since returns, as valid UTF-8, what is kept of the bytes after an earlier value of Written.
func (t *Tail) Since(mark int64) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := min(t.written-mark, int64(t.size))
	return strings.ToValidUTF8(string(last(t.kept, int(n))), "\uFFFD")
}

// String returns all that is kept.
func (t *Tail) String() string { return t.Since(0) }

func last(p []byte, n int) []byte { return p[max(0, len(p)-n):] }
