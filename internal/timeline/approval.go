package timeline

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// Approval is one request for the user's leave to run a call, with the answer.
type Approval struct {
	Stamp
	Name      string
	Arguments json.RawMessage
	// Call is the scripted call that has this name and these arguments, or nil.
	Call   *Call
	Answer protocol.Approval
	// Held means that the prompt was cancelled or killed before the answer came.
	Held bool
}

// Edited reports whether the user changed the call's arguments.
func (a Approval) Edited() bool { return a.Answer.Approved && len(a.Answer.Arguments) > 0 }

// ApprovalOf returns the latest request about a call that was made by a time.
func (t *Timeline) ApprovalOf(call *Call, by time.Time) (Approval, bool) {
	for _, a := range slices.Backward(t.Approvals) {
		if a.Call.Is(call) && !a.At.After(by) {
			return a, true
		}
	}
	return Approval{}, false
}

// Denied reports whether the user has turned a call down.
func (t *Timeline) Denied(call *Call) bool {
	return slices.ContainsFunc(t.Approvals, func(a Approval) bool { return a.Call.Is(call) && !a.Answer.Approved })
}
