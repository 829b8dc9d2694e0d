package acp

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// servedCall is a call as one reply served it.
type servedCall struct {
	request int
	// wireID is the provider's id for it, which may be empty.
	wireID string
	*timeline.Call
}

// permit answers a request for permission, of which raw is the text. It allows only calls that the fake model made, so
// none of the agent's own tools is ever allowed.
func (s *session) permit(request sdk.RequestPermissionRequest, raw []byte) sdk.RequestPermissionOutcome {
	served := servedCalls(s.opening.Timeline())
	var t *turn
	decide := func() protocol.Approval { return protocol.Approval{} }
	s.whileOpen(func() {
		if t = s.turn; t == nil {
			return
		}
		call, found := t.identify(served, string(raw)+t.told[request.ToolCall.ToolCallId])
		switch {
		case !found:
		case len(s.opening.Params.NeedsApproval) == 0:
			decide = func() protocol.Approval { return protocol.Approval{Approved: true} }
		default:
			decide = s.opening.Host.Approve(t.wanted, protocol.ToolCall{
				Name: call.Name, CallID: call.wireID, Arguments: json.RawMessage(cmp.Or(call.Arguments, "{}")),
			})
		}
	})
	kinds := []sdk.PermissionOptionKind{sdk.PermissionOptionKindRejectOnce, sdk.PermissionOptionKindRejectAlways}
	if decide().Approved {
		kinds = []sdk.PermissionOptionKind{sdk.PermissionOptionKindAllowOnce, sdk.PermissionOptionKindAllowAlways}
	}
	for _, kind := range kinds {
		at := slices.IndexFunc(request.Options, func(option sdk.PermissionOption) bool { return option.Kind == kind })
		if at >= 0 && t != nil && t.wanted.Err() == nil {
			return sdk.NewRequestPermissionOutcomeSelected(request.Options[at].OptionId)
		}
	}
	return sdk.NewRequestPermissionOutcomeCancelled()
}

// servedCalls lists the calls of the case's replies, the latest reply first.
func servedCalls(t *timeline.Timeline) []servedCall {
	var served []servedCall
	for _, r := range slices.Backward(t.Requests) {
		for i, part := range r.Reply.Parts {
			if call := r.CallAt(i); call != nil {
				served = append(served, servedCall{request: r.Number, wireID: part.ID, Call: call})
			}
		}
	}
	return served
}

// identify finds the call that the agent describes. ACP fixes no form for that: agents give the arguments, or the
// provider's id inside one of their own, or only the tool's name.
func (t *turn) identify(served []servedCall, described string) (servedCall, bool) {
	mentions := func(text string) bool { return text != "" && strings.Contains(described, text) }
	for _, matches := range []func(servedCall) bool{
		func(c servedCall) bool { return mentions(c.Marker) },
		func(c servedCall) bool { return mentions(c.wireID) && !t.asked[c] },
		func(c servedCall) bool { return mentions(c.Name) && !t.asked[c] },
	} {
		if at := slices.IndexFunc(served, matches); at >= 0 {
			t.asked[served[at]] = true
			return served[at], true
		}
	}
	return servedCall{}, false
}
