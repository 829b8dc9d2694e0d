package fakes

import (
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/turndrill/turndrill/internal/freeport"
)

// holdTimeout is ample for a connection from a process to itself.
const holdTimeout = 10 * time.Second

// port is a listener that can be taken back from its HTTP server while it is still bound.
type port struct {
	*net.TCPListener
	stopped chan struct{}
}

func listen(addr string) (*port, error) {
	listener, err := freeport.Listen(addr)
	if err != nil {
		return nil, err
	}
	return &port{listener, make(chan struct{})}, nil
}

// Accept turns the deadline that stop sets into an error that the HTTP server does not retry.
func (p *port) Accept() (net.Conn, error) {
	conn, err := p.AcceptTCP()
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, net.ErrClosed
	}
	if err != nil {
		return nil, err
	}
	return &socket{TCPConn: conn}, nil
}

// Close is the HTTP server's, and leaves the port bound.
func (p *port) Close() error { return nil }

// stop returns once the HTTP server accepts no more connections.
func (p *port) stop() {
	_ = p.SetDeadline(time.Unix(1, 0)) // It fails only on a closed listener.
	<-p.stopped
}

// hold returns both ends of a connection to a stopped port. While they are open the system hands
// the port to nobody else, even after the listener closes.
func (p *port) hold(addr string) ([]net.Conn, error) {
	_ = p.SetDeadline(time.Now().Add(holdTimeout))
	near, err := net.DialTimeout("tcp", addr, holdTimeout)
	if err != nil {
		return nil, fmt.Errorf("reserving %s: %w", addr, err)
	}
	for {
		far, err := p.TCPListener.Accept()
		if err != nil {
			abort(near)
			return nil, fmt.Errorf("reserving %s: %w", addr, err)
		}
		if far.RemoteAddr().String() == near.LocalAddr().String() {
			return []net.Conn{near, far}, nil
		}
		abort(far)
	}
}

// abort closes a connection with a reset, which also leaves nothing in TIME_WAIT.
func abort(conn net.Conn) {
	_ = conn.(*net.TCPConn).SetLinger(0)
	_ = conn.Close()
}
