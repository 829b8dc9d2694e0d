package turndrill

import (
	"context"
	"encoding/json"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// Session is what a runtime can ask of the harness in one session.
type Session struct {
	// Settings are the params of session/new. A switch replaces them, so read them afresh for each prompt.
	Settings   protocol.NewSession
	connection *connection
}

// Show reports more of the answer as shown to the user.
func (s *Session) Show(text string) {
	if text != "" {
		s.Emit(protocol.Event{Type: protocol.EventText, Text: text})
	}
}

// Discard withdraws the text of the unfinished reply.
func (s *Session) Discard() { s.Emit(protocol.Event{Type: protocol.EventDiscard}) }

// Emit sends any other event.
func (s *Session) Emit(event protocol.Event) {
	event.Session = s.Settings.Session
	// This fails only when the harness has gone, and then Serve ends the process.
	_ = s.connection.send(outgoing{Method: protocol.MethodEvent, Params: event})
}

// CallTool runs a tool in the harness. The tool's own error comes in the result.
// The arguments are anything that encodes as a JSON object, such as a map or a [json.RawMessage].
func (s *Session) CallTool(ctx context.Context, name string, arguments any, id string) (protocol.ToolResult, error) {
	return ask[protocol.ToolResult](ctx, s, protocol.MethodToolCall, name, arguments, id)
}

// Approve asks the user about a call to a tool in NeedsApproval.
func (s *Session) Approve(ctx context.Context, name string, arguments any, id string) (protocol.Approval, error) {
	return ask[protocol.Approval](ctx, s, protocol.MethodApprove, name, arguments, id)
}

func ask[Result any](ctx context.Context, s *Session, method, name string, arguments any, id string) (Result, error) {
	var result Result
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return result, err
	}
	if string(encoded) == "null" {
		encoded = []byte("{}")
	}
	err = s.connection.request(ctx, method, protocol.ToolCall{
		Session: s.Settings.Session, AgentID: s.Settings.AgentID, CallID: id, Name: name, Arguments: encoded,
	}, &result)
	return result, err
}

// Trigger gives the input tokens at which to compact for a model.
func (s *Session) Trigger(model protocol.Model) int {
	budget := s.Settings.Context
	if model.Window == 0 {
		return budget.Ceiling
	}
	return min(budget.Ceiling, model.Window*budget.TriggerPercent/100)
}
