package fakes

import (
	"errors"
	"net"
	"sync"
)

// socket can gather a response into one write. The HTTP server's small buffer takes three for a short stream,
// and on loopback each costs more than building the stream did.
type socket struct {
	*net.TCPConn
	mu sync.Mutex
	// gathered is nil unless writes are being held back.
	gathered *[]byte
}

// mostGathered keeps the pooled buffers small. A longer response gains little.
const mostGathered = 64 << 10

var gatherBuffers = sync.Pool{New: func() any { return new([]byte) }}

// gather holds writes back until the next call of send, or of a Close.
func (s *socket) gather() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gathered = gatherBuffers.Get().(*[]byte)
}

func (s *socket) Write(data []byte) (int, error) {
	s.mu.Lock()
	if s.gathered == nil {
		s.mu.Unlock()
		return s.TCPConn.Write(data)
	}
	defer s.mu.Unlock()
	*s.gathered = append(*s.gathered, data...)
	return len(data), nil
}

// send writes what was gathered.
func (s *socket) send() error {
	s.mu.Lock()
	gathered := s.gathered
	s.gathered = nil
	s.mu.Unlock()
	if gathered == nil {
		return nil
	}
	_, err := s.TCPConn.Write(*gathered)
	*gathered = (*gathered)[:0]
	gatherBuffers.Put(gathered)
	return err
}

func (s *socket) Close() error { return errors.Join(s.send(), s.TCPConn.Close()) }

func (s *socket) CloseWrite() error { return errors.Join(s.send(), s.TCPConn.CloseWrite()) }
