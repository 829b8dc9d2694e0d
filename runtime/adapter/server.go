package adapter

import (
	"context"
	"errors"
	"fmt"
	"sync"

	json "github.com/go-json-experiment/json/v1"

	"github.com/turndrill/turndrill/runtime"
	"github.com/turndrill/turndrill/runtime/protocol"
)

type server struct {
	opts Options
	conn *conn
	// answers counts the responses still to be sent.
	answers sync.WaitGroup

	mu sync.Mutex
	// sessions is nil after shutDown.
	sessions map[string]*session
}

type session struct {
	*runtime.Session
	// answered is closed once the latest prompt's response is sent.
	answered <-chan struct{}
}

// answer waits for a request's result.
type answer func() (any, error)

func ready(result any) answer { return func() (any, error) { return result, nil } }

var empty = ready(struct{}{})

// handle starts requests in the order that they came, so that a cancel finds the prompt just
// before it. Waiting and answering happen apart, so that reading goes on.
func (s *server) handle(ctx context.Context, req request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sessions == nil {
		return
	}
	sent := make(chan struct{})
	wait, err := s.start(ctx, req, sent)
	s.answers.Go(func() {
		defer close(sent)
		var result any
		if err == nil {
			result, err = wait()
		}
		// A failed write means that the harness has gone, and the input ends next.
		switch {
		case req.ID == nil:
		case err != nil:
			_ = s.conn.write(message[any]{ID: req.ID, Error: asRPCError(err)})
		default:
			_ = s.conn.write(message[any]{ID: req.ID, Result: result})
		}
	})
}

func (s *server) start(ctx context.Context, req request, sent <-chan struct{}) (answer, error) {
	switch req.Method {
	case protocol.MethodInitialize:
		return ready(s.opts.declaration()), nil
	case protocol.MethodNew:
		return withParams(req, func(p protocol.NewSession) (answer, error) { return empty, s.open(p) })
	case protocol.MethodPrompt:
		return withSession(s, req, func(to *session, p protocol.Prompt) (answer, error) {
			outcome, err := to.Start(ctx, p)
			if err == nil {
				to.answered = sent
			}
			return func() (any, error) { return <-outcome, nil }, err
		})
	case protocol.MethodConfigure:
		return withSession(s, req, func(to *session, p protocol.Configure) (answer, error) { return empty, to.Configure(p) })
	case protocol.MethodState:
		return withSession(s, req, func(to *session, _ protocol.SessionRef) (answer, error) { return ready(to.State()), nil })
	case protocol.MethodCancel:
		return withParams(req, s.cancel)
	case protocol.MethodClose:
		return withParams(req, s.close)
	}
	return nil, &rpcError{Code: codeMethodNotFound, Message: fmt.Sprintf("unknown method %q", req.Method)}
}

func (s *server) open(config protocol.NewSession) error {
	if s.sessions[config.Session] != nil {
		return badField("session", fmt.Sprintf("%q is already open", config.Session))
	}
	opened, err := runtime.Open(config, runtime.Host{
		Backends: s.opts.Backends,
		RunTool: func(ctx context.Context, tool protocol.ToolCall) (protocol.ToolResult, error) {
			return call[protocol.ToolResult](ctx, s.conn, protocol.MethodToolCall, tool)
		},
		Approve: func(ctx context.Context, tool protocol.ToolCall) (protocol.Approval, error) {
			return call[protocol.Approval](ctx, s.conn, protocol.MethodApprove, tool)
		},
		OnEvent: func(e protocol.Event) { _ = s.conn.write(message[any]{Method: protocol.MethodEvent, Params: e}) },
	})
	if err == nil {
		s.sessions[config.Session] = &session{Session: opened}
	}
	return err
}

func (s *server) cancel(ref protocol.SessionRef) (answer, error) {
	if to := s.sessions[ref.Session]; to != nil {
		to.Cancel()
	}
	return empty, nil
}

// close answers after the prompt that it cancels.
func (s *server) close(ref protocol.SessionRef) (answer, error) {
	to := s.sessions[ref.Session]
	if to == nil {
		return empty, nil
	}
	delete(s.sessions, ref.Session)
	to.Cancel()
	return func() (any, error) {
		if to.answered != nil {
			<-to.answered
		}
		return struct{}{}, to.Close()
	}, nil
}

func (s *server) shutDown() {
	s.mu.Lock()
	sessions := s.sessions
	s.sessions = nil
	s.mu.Unlock()
	for _, open := range sessions {
		s.answers.Go(func() { _ = open.Close() }) // nobody is left to tell
	}
	s.answers.Wait()
}

func withParams[P any](req request, handle func(P) (answer, error)) (answer, error) {
	if req.Params == nil {
		return nil, invalidParams("%s needs params", req.Method)
	}
	var params P
	err := json.Unmarshal(req.Params, &params)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return nil, badField(wrong.Field, fmt.Sprintf("must be of type %v, not %s", wrong.Type, wrong.Value))
	}
	if err != nil {
		return nil, invalidParams("the params of %s must be an object", req.Method)
	}
	return handle(params)
}

func withSession[P any](s *server, req request, handle func(*session, P) (answer, error)) (answer, error) {
	return withParams(req, func(ref protocol.SessionRef) (answer, error) {
		to := s.sessions[ref.Session]
		if to == nil {
			return nil, invalidParams("no session %q is open", ref.Session)
		}
		return withParams(req, func(params P) (answer, error) { return handle(to, params) })
	})
}

func badField(field, problem string) error {
	return &runtime.RefusedError{Refusal: protocol.Refusal{Type: protocol.RefusedConfig, Field: field}, Message: field + ": " + problem}
}

func invalidParams(format string, args ...any) error {
	return &rpcError{Code: codeInvalidParams, Message: fmt.Sprintf(format, args...)}
}

func asRPCError(err error) *rpcError {
	if known, ok := errors.AsType[*rpcError](err); ok {
		return known
	}
	out := &rpcError{Code: codeInternal, Message: err.Error()}
	if refused, ok := errors.AsType[*runtime.RefusedError](err); ok {
		out.Code, out.Data = protocol.CodeRefused, refused.Refusal
	}
	return out
}
