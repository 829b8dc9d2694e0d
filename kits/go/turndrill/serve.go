// Package turndrill is the kit for an adapter in Go. Implement [Runtime], and call [Serve] from main.
package turndrill

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// Runtime is one session of the runtime under test. It may also be a [Stater], a [Configurer] or an [io.Closer].
type Runtime interface {
	// Prompt runs one prompt. The context ends when the user cancels or the session closes.
	// An error becomes a failed outcome, or a cancelled one if the context has ended.
	Prompt(context.Context, protocol.Prompt) (protocol.Outcome, error)
}

// Stater is a Runtime with the state capability.
type Stater interface {
	// State adds the history, and whatever else the runtime knows, to what the kit has filled in.
	State(*protocol.State) error
}

// Configurer is a Runtime with a native switch. For any other, the kit changes the session's settings.
type Configurer interface {
	// Configure makes the change, or returns an error from [Refuse].
	Configure(protocol.Configure) error
}

// Open starts a session of the runtime.
type Open func(*Session) (Runtime, error)

// Refuse gives the error with which to refuse a session, a prompt or a switch.
func Refuse(message string, why protocol.Refusal) error {
	return &rpcError{Code: protocol.CodeRefused, Message: message, Data: why}
}

// Native declares capabilities as the runtime's own.
func Native(capabilities ...protocol.Capability) map[protocol.Capability]protocol.Support {
	declared := map[protocol.Capability]protocol.Support{}
	for _, capability := range capabilities {
		declared[capability] = protocol.Native
	}
	return declared
}

// Version gives the version of a module that the program was built with, or "".
func Version(module string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dependency := range info.Deps {
			if dependency.Path == module {
				return dependency.Version
			}
		}
	}
	return ""
}

// Serve speaks the protocol on stdio, and ends the process when stdin ends.
// All else that is printed to os.Stdout goes to stderr.
func Serve(declaration protocol.Declaration, open Open) {
	output := os.Stdout
	os.Stdout = os.Stderr
	if err := serve(os.Stdin, output, declaration, open); err != nil {
		fmt.Fprintln(os.Stderr, "turndrill kit:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

type server struct {
	connection
	declaration protocol.Declaration
	open        Open
	handlers    sync.Map // by the harness's handle for the session
}

func serve(input io.Reader, output io.Writer, declaration protocol.Declaration, open Open) error {
	declaration.ProtocolVersion = protocol.Version
	s := &server{connection: connection{output: json.NewEncoder(output)}, declaration: declaration, open: open}
	return s.listen(input, func(request incoming) {
		work := s.accept(request)
		go func() {
			result, err := work()
			s.answer(request, result, err)
		}()
	})
}

// work gives the answer to a request. It runs beside the reading of further messages.
type work func() (any, error)

func done(result any, err error) work { return func() (any, error) { return result, err } }

// accept does only what must happen in the order of arrival: a cancel must find the prompt that came before it.
func (s *server) accept(request incoming) work {
	switch request.Method {
	case protocol.MethodInitialize:
		return done(s.declaration, nil)
	case protocol.MethodNew:
		return with(request, func(settings protocol.NewSession) work {
			return func() (any, error) { return nil, s.openSession(settings) }
		})
	case protocol.MethodPrompt:
		return inSession(s, request, (*handler).prompt)
	case protocol.MethodCancel:
		return inSession(s, request, func(h *handler, _ protocol.SessionRef) work {
			h.cancel()
			return done(nil, nil)
		})
	case protocol.MethodConfigure:
		return inSession(s, request, func(h *handler, change protocol.Configure) work {
			return func() (any, error) { return nil, h.configure(change) }
		})
	case protocol.MethodState:
		return inSession(s, request, func(h *handler, _ protocol.SessionRef) work { return h.state })
	case protocol.MethodClose:
		return inSession(s, request, func(h *handler, ref protocol.SessionRef) work {
			s.handlers.Delete(ref.Session)
			return func() (any, error) { return nil, h.close() }
		})
	}
	return done(nil, &rpcError{Code: codeNoMethod, Message: "no method " + request.Method})
}

func (s *server) openSession(settings protocol.NewSession) error {
	h, err := newHandler(&Session{Settings: settings, connection: &s.connection}, s.declaration, s.open)
	if err == nil {
		s.handlers.Store(settings.Session, h)
	}
	return err
}

func with[Params any](request incoming, accept func(Params) work) work {
	var params Params
	if err := json.Unmarshal(request.Params, &params); err != nil {
		return done(nil, &rpcError{Code: codeBadParams, Message: err.Error()})
	}
	return accept(params)
}

func inSession[Params any](s *server, request incoming, accept func(*handler, Params) work) work {
	return with(request, func(ref protocol.SessionRef) work {
		h, ok := s.handlers.Load(ref.Session)
		if !ok {
			return done(nil, &rpcError{Code: codeBadParams, Message: "no session " + ref.Session})
		}
		return with(request, func(params Params) work { return accept(h.(*handler), params) })
	})
}
