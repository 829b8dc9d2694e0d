package subject

import (
	"io"
	"sync"
)

// outbox queues lines for a subject's stdin, so that no caller waits on one that does not read.
type outbox struct {
	mu     sync.Mutex
	filled *sync.Cond
	lines  [][]byte
	unread int
	closed bool
	// overflowed stays set, so that no line follows one that was refused.
	overflowed bool
}

func newOutbox() *outbox {
	o := &outbox{}
	o.filled = sync.NewCond(&o.mu)
	return o
}

// put queues a line, and reports false once too much has been waiting.
func (o *outbox) put(line []byte) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.overflowed = o.overflowed || o.unread > maxUnread; o.overflowed {
		return false
	}
	if !o.closed {
		o.lines = append(o.lines, line)
		o.unread += len(line)
		o.filled.Signal()
	}
	return true
}

// close makes writeTo return once the queue is empty.
func (o *outbox) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	o.filled.Signal()
}

func (o *outbox) writeTo(w io.Writer) error {
	for line := o.next(); line != nil; line = o.next() {
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}

func (o *outbox) next() []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.lines) == 0 {
		if o.closed {
			return nil
		}
		o.filled.Wait()
	}
	line := o.lines[0]
	o.lines[0], o.lines = nil, o.lines[1:]
	o.unread -= len(line)
	return line
}
