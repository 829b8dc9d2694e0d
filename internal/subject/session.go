package subject

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	json "github.com/go-json-experiment/json/v1"

	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// A session has every optional interface, since the protocol has a method for each.
var _ interface {
	driver.Canceller
	driver.Configurer
	driver.StateReader
	driver.Killer
	driver.Sharer
	driver.Logger
} = (*Session)(nil)

// Session is an open session of the subject. It is safe for concurrent use.
type Session struct {
	ref        protocol.SessionRef
	pool       *Pool
	worker     *worker
	process    *process
	host       driver.Host
	stderrMark int64
	// serial counts the process's sessions from 1, and joined means that another was open when this one opened.
	serial int
	joined bool

	toolCtx      context.Context
	stopTools    context.CancelFunc
	toolsRunning atomic.Int32

	// The process's lock guards these.
	budget  budget
	prompts []int64

	delivering sync.Mutex // held to call the host, and to close closed
	closed     chan struct{}
	closing    sync.Once
	closeErr   error
}

// OpenBeside opens a second session in the process of an exclusive one, for a case that needs
// two at once. The subject must have declared room for both.
func (s *Session) OpenBeside(ctx context.Context, opening driver.Opening) (driver.Session, error) {
	s.pool.mu.Lock()
	s.worker.load++
	s.pool.mu.Unlock()
	return s.pool.openOn(ctx, s.worker, opening)
}

// attach makes the process route messages to a new session. That comes before session/new,
// since events may precede its answer.
func (p *Pool) attach(w *worker, handle string, host driver.Host) (*Session, error) {
	process := w.process
	process.mu.Lock()
	defer process.mu.Unlock()
	if process.sessions[handle] != nil {
		return nil, fmt.Errorf("session %q is open already", handle)
	}
	s := &Session{
		ref: protocol.SessionRef{Session: handle}, pool: p, worker: w, process: process, host: host,
		stderrMark: process.stderr.Written(), closed: make(chan struct{}),
	}
	s.toolCtx, s.stopTools = context.WithCancel(p.ctx)
	for _, other := range process.sessions {
		s.joined = s.joined || other != nil
	}
	process.sessions[handle] = s
	process.opened++
	s.serial = process.opened
	process.stray = budget{}
	process.stderrMark.Store(s.stderrMark)
	return s, nil
}

// detach ends the routing and gives the slot back.
func (s *Session) detach() {
	s.stopTools()
	s.delivering.Lock()
	close(s.closed)
	s.delivering.Unlock()

	s.process.mu.Lock()
	s.process.sessions[s.ref.Session] = nil
	for _, id := range s.prompts {
		s.process.calls[id] = nil
	}
	s.process.mu.Unlock()
	s.pool.release(s.worker)
}

// deliver runs f unless the session is closed.
func (s *Session) deliver(f func()) {
	s.delivering.Lock()
	defer s.delivering.Unlock()
	if !isClosed(s.closed) {
		f()
	}
}

// Prompt sends a prompt and waits for its outcome or for ctx to end. The outcome goes to answered
// under the rules for a driver.Host, before Prompt returns. While the session is open, answered also
// gets an outcome that comes late and every further response to the same request.
func (s *Session) Prompt(ctx context.Context, prompt protocol.Prompt, answered func(protocol.Outcome)) error {
	if isClosed(s.closed) {
		return s.closedError()
	}
	prompt.Session = s.ref.Session
	return s.process.do(ctx, &call{
		method: protocol.MethodPrompt, params: prompt, session: s,
		accept: func(result json.RawMessage) error {
			var outcome protocol.Outcome
			if err := json.Unmarshal(result, &outcome); err != nil {
				return err
			}
			if err := oneOf("status", outcome.Status, protocol.Statuses()); err != nil {
				return err
			}
			s.deliver(func() { answered(outcome) })
			return nil
		},
	})
}

// Cancel asks the subject to stop the running prompt.
func (s *Session) Cancel(ctx context.Context) error {
	return s.ask(ctx, &call{method: protocol.MethodCancel, params: s.ref})
}

// Configure asks the subject to change the model or the reasoning.
func (s *Session) Configure(ctx context.Context, change protocol.Configure) error {
	change.Session = s.ref.Session
	return s.ask(ctx, &call{method: protocol.MethodConfigure, params: change})
}

// State asks the subject for the session's state.
func (s *Session) State(ctx context.Context) (protocol.State, error) {
	var state protocol.State
	decode := func(result json.RawMessage) error { return json.Unmarshal(result, &state) }
	if err := s.ask(ctx, &call{method: protocol.MethodState, params: s.ref, accept: decode}); err != nil {
		return protocol.State{}, err
	}
	return state, nil
}

// ask leaves the process alive if no answer comes: only this session may be stuck, and Close will tell.
func (s *Session) ask(ctx context.Context, c *call) error {
	if isClosed(s.closed) {
		return s.closedError()
	}
	c.session = s
	return s.process.doWithin(ctx, requestLimit, c)
}

func (s *Session) closedError() error {
	if isClosed(s.process.gone) {
		return s.process.loss()
	}
	return errSessionClosed
}

// Close ends the session's tools and sends session/close. A process that does not answer in time is
// killed as hung, and the error is a *driver.Lost. After Kill there is nothing to close and no error.
func (s *Session) Close() error {
	s.closing.Do(func() {
		s.stopTools()
		request := &call{method: protocol.MethodClose, params: s.ref, session: s}
		if s.closeErr = s.process.doOrKill(context.Background(), requestLimit, request); s.closeErr != nil {
			s.Retire()
		}
		s.detach()
	})
	return s.closeErr
}

// Kill kills the session's process group as kill -9 does, and returns once all that the process had
// written has been delivered. It is meant for exclusive sessions.
func (s *Session) Kill() {
	_ = s.process.kill("was killed by the harness")
	s.closing.Do(s.detach)
}

// Retire makes the session's process take no new sessions, and end when its last one closes.
func (s *Session) Retire() { s.pool.retire(s.worker) }

// Stderr returns the end of what the process has written to stderr since the session opened.
func (s *Session) Stderr() string { return s.process.stderr.Since(s.stderrMark) }

// Shared reports whether another case has used the process since the session opened, so that
// Stderr may hold that case's lines. The sessions of an exclusive process all belong to one case.
func (s *Session) Shared() bool {
	s.process.mu.Lock()
	defer s.process.mu.Unlock()
	return !s.worker.exclusive && (s.joined || s.process.opened > s.serial)
}
