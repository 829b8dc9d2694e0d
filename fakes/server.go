package fakes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

// headerTimeout sheds connections that begin a request and never finish its headers.
const headerTimeout = time.Minute

// Server is a running fake. Its methods are safe for concurrent use.
type Server struct {
	addr    *net.TCPAddr
	http    http.Server
	config  atomic.Pointer[Config]
	issuer  atomic.Pointer[dialect.Issuer]
	journal journal

	// state orders Refuse, Accept and Close.
	state  sync.Mutex
	port   *port
	holds  []net.Conn
	closed bool

	connsMu sync.Mutex
	conns   map[net.Conn]*connection
	serving sync.WaitGroup
}

// connection is a client's connection, which a fault may need to break.
type connection struct {
	*socket
	cancel context.CancelFunc
	// dropped means that the server ended it, so the client did not abandon it.
	dropped atomic.Bool
}

type connectionKey struct{}

// Listen starts a server on addr, such as "127.0.0.1:0".
func Listen(addr string, cfg Config) (*Server, error) {
	p, err := listen(addr)
	if err != nil {
		return nil, err
	}
	s := &Server{addr: p.Addr().(*net.TCPAddr), conns: map[net.Conn]*connection{}}
	s.Configure(cfg)
	s.issuer.Store(dialect.NewIssuer())
	s.http.Handler, s.http.ReadHeaderTimeout = http.HandlerFunc(s.handle), headerTimeout
	s.http.ConnContext, s.http.ConnState = s.track, s.untrack
	s.http.Protocols = new(http.Protocols)
	s.http.Protocols.SetHTTP1(true)
	// AWS's JavaScript SDK speaks only HTTP/2 to Bedrock.
	s.http.Protocols.SetUnencryptedHTTP2(true)
	s.serve(p)
	return s, nil
}

// Configure replaces the configuration for the requests to come.
func (s *Server) Configure(cfg Config) {
	cfg.JournalBytes = cmp.Or(cfg.JournalBytes, defaultJournalBytes)
	if cfg.Prefix = strings.Trim(cfg.Prefix, "/"); cfg.Prefix != "" {
		cfg.Prefix = "/" + cfg.Prefix
	}
	s.config.Store(&cfg)
}

// Reset empties the journal, and forgets every item that the server issued, and every signature that only it accepts.
func (s *Server) Reset() {
	s.journal.clear()
	s.issuer.Store(dialect.NewIssuer())
}

// Addr is the host and port at which a client on this machine reaches the server.
func (s *Server) Addr() string {
	if s.addr.IP.IsUnspecified() {
		return fmt.Sprintf("127.0.0.1:%d", s.addr.Port)
	}
	return s.addr.String()
}

// BaseURL is the server's address as the official SDK of a dialect takes it.
func (s *Server) BaseURL(d wire.Dialect) string {
	return "http://" + s.Addr() + s.config.Load().Prefix + d.Traits().BasePath
}

// Refuse drops open connections and refuses new ones, until Accept. The port stays reserved.
func (s *Server) Refuse() error {
	s.state.Lock()
	defer s.state.Unlock()
	if s.closed {
		return net.ErrClosed
	}
	if s.port == nil {
		return nil
	}
	s.port.stop()
	var err error
	s.holds, err = s.port.hold(s.Addr())
	return errors.Join(err, s.release())
}

// Accept listens again after Refuse.
func (s *Server) Accept() error {
	s.state.Lock()
	defer s.state.Unlock()
	if s.closed {
		return net.ErrClosed
	}
	if s.port != nil {
		return nil
	}
	p, err := listen(s.addr.String())
	// A child process that is being started holds the old socket too, until it has loaded its program.
	for tries := 0; errors.Is(err, syscall.EADDRINUSE) && tries < 100; tries++ {
		time.Sleep(10 * time.Millisecond)
		p, err = listen(s.addr.String())
	}
	if err != nil {
		return err
	}
	s.dropHolds()
	s.serve(p)
	return nil
}

// Close ends every exchange and waits for them, so no callback of the server may call it.
func (s *Server) Close() error {
	var err error
	s.state.Lock()
	s.closed = true
	if s.port != nil {
		s.port.stop()
		err = s.release()
	}
	s.dropHolds()
	s.state.Unlock()
	s.serving.Wait()
	return err
}

func (s *Server) serve(p *port) {
	s.port = p
	go func() {
		defer close(p.stopped)
		_ = s.http.Serve(p) // It returns only when the port is stopped.
	}()
}

// release closes the stopped port and every connection.
func (s *Server) release() error {
	err := s.port.TCPListener.Close()
	s.port = nil
	s.Drop()
	return err
}

// Drop resets every open connection. The server goes on listening.
func (s *Server) Drop() {
	s.connsMu.Lock()
	defer s.connsMu.Unlock()
	for _, c := range s.conns {
		c.dropped.Store(true)
		c.cancel()
		abort(c.TCPConn)
	}
}

func (s *Server) dropHolds() {
	for _, conn := range s.holds {
		abort(conn)
	}
	s.holds = nil
}

func (s *Server) track(ctx context.Context, conn net.Conn) context.Context {
	c := &connection{socket: conn.(*socket)}
	ctx, c.cancel = context.WithCancel(context.WithValue(ctx, connectionKey{}, c))
	s.serving.Add(1)
	s.connsMu.Lock()
	defer s.connsMu.Unlock()
	s.conns[conn] = c
	return ctx
}

func (s *Server) untrack(conn net.Conn, state http.ConnState) {
	if state == http.StateIdle {
		_ = conn.(*socket).send() // The next read finds a connection that has gone.
	}
	if state != http.StateClosed && state != http.StateHijacked {
		return
	}
	s.connsMu.Lock()
	defer s.connsMu.Unlock()
	s.conns[conn].cancel()
	delete(s.conns, conn)
	s.serving.Done()
}
