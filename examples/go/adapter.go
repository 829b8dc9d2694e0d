// A turndrill adapter. To test your own runtime, call it in place of agent and declare what it can do.
package main

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/turndrill/turndrill/kits/go/turndrill"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func main() {
	capabilities := turndrill.Native(protocol.CanStream, protocol.CanCancel)
	capabilities[protocol.CanSwitch] = protocol.Glue
	turndrill.Serve(protocol.Declaration{
		Name:         "my-go-agent",
		Dialects:     []protocol.Dialect{protocol.OpenAIChat},
		Capabilities: capabilities,
		MaxSessions:  32,
	}, open)
}

type session struct {
	*turndrill.Session
	agent *agent
}

func open(s *turndrill.Session) (turndrill.Runtime, error) {
	primary := s.Settings.Providers[0]
	a := newAgent(primary.BaseURL, primary.APIKey, s.Settings.System)
	a.show, a.maxSteps = s.Show, s.Settings.MaxSteps
	for _, spec := range s.Settings.Tools {
		a.tools = append(a.tools, tool{Type: "function", Function: spec})
	}
	a.runTool = func(ctx context.Context, name string, arguments json.RawMessage, id string) (string, error) {
		result, err := s.CallTool(ctx, name, arguments, id)
		return result.Content, err
	}
	return session{s, a}, nil
}

func (s session) Prompt(ctx context.Context, prompt protocol.Prompt) (protocol.Outcome, error) {
	answer, err := s.agent.ask(ctx, s.Settings.Providers[0].Model.ID, prompt.Text)
	if errors.Is(err, errUnfinished) {
		return protocol.Outcome{Status: protocol.Incomplete, Error: &protocol.Error{Message: err.Error()}}, nil
	}
	// The kit reports any other error as failed, or as cancelled.
	return protocol.Outcome{Status: protocol.Completed, Text: answer}, err
}
