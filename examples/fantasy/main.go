// Command fantasy serves charm.land/fantasy's agent over turndrill's adapter protocol.
package main

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"runtime/debug"
	"sync"

	"github.com/sourcegraph/jsonrpc2"
)

const library = "charm.land/fantasy"

func main() {
	stdio := struct {
		io.ReadCloser
		io.Writer
	}{os.Stdin, os.Stdout}
	handler := jsonrpc2.AsyncHandler(jsonrpc2.HandlerWithError(new(server).handle))
	<-jsonrpc2.NewConn(context.Background(), jsonrpc2.NewPlainObjectStream(stdio), handler).DisconnectNotify()
}

type server struct{ sessions sync.Map }

func (srv *server) handle(ctx context.Context, conn *jsonrpc2.Conn, req *jsonrpc2.Request) (any, error) {
	var p params
	if req.Params != nil {
		if err := json.Unmarshal(*req.Params, &p); err != nil {
			return nil, err
		}
	}
	done := struct{}{}
	switch req.Method {
	case "initialize":
		return declare(), nil
	case "session/new":
		srv.sessions.Store(p.Session, &session{settings: p.settings, conn: conn})
		return done, nil
	}
	found, _ := srv.sessions.Load(p.Session)
	s, ok := found.(*session)
	if !ok {
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: "no such session"}
	}
	switch req.Method {
	case "session/prompt":
		return s.prompt(ctx, p.Text)
	case "session/configure":
		return done, s.configure(p)
	case "session/cancel":
		s.cancel()
		return done, nil
	case "session/close":
		s.cancel()
		srv.sessions.Delete(p.Session)
		return done, nil
	}
	return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "method not found"}
}

func declare() declaration {
	version := libraryVersion()
	return declaration{
		ProtocolVersion: 1,
		Name:            "fantasy",
		Version:         version,
		Libraries:       map[string]string{library: version},
		Dialects:        []string{"anthropic", "openai-chat", "openai-responses", "gemini"},
		Capabilities: map[string]string{
			"streaming": "native", "retry": "native", "cancel": "native", "options": "native", "switch": "glue",
		},
		// Agent.Stream returns no steps with an error.
		Policy:      policy{AfterOutput: "discard", DropsFailedPrompts: true},
		MaxSessions: 64,
		// fantasy picks the Responses API, and what it sends of reasoning, by the model's name.
		Models: map[string][]string{
			"anthropic":        {"claude-sonnet-4-6", "claude-opus-4-6"},
			"openai-chat":      {"gpt-5-mini", "gpt-5"},
			"openai-responses": {"gpt-5-mini", "gpt-5"},
			"gemini":           {"gemini-3-flash-preview", "gemini-3-pro-preview"},
		},
	}
}

func libraryVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if module.Path == library {
				return module.Version
			}
		}
	}
	return "unknown"
}
