package rig

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Decision is what the user says to each call that needs approval.
type Decision string

// The decisions. Edit approves the call with another fee than the model gave.
const (
	Approve Decision = "approve"
	Deny    Decision = "deny"
	Edit    Decision = "edit"
	// Vary denies, approves and edits in turn.
	Vary Decision = "vary"
)

// Decisions lists the decisions.
func Decisions() []Decision { return []Decision{Approve, Deny, Edit} }

// on goes by the call and not by the order of asking, so that a call which is asked about again gets the same answer.
func (d Decision) on(call *timeline.Call) Decision {
	if d != Vary || call == nil {
		return d
	}
	serial, _ := strconv.Atoi(call.ID)
	return []Decision{Edit, Deny, Approve}[serial/2%3]
}

// guardedTool needs approval. The model calls it in every second call, so a task of two steps also has one that does
// not.
const guardedTool = "write_note"

func (h toolHost) Approve(ctx context.Context, call protocol.ToolCall) func() protocol.Approval {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.watchdog.sawProgress()
	asked := timeline.Approval{Stamp: h.recorder.stamp(), Name: call.Name, Arguments: call.Arguments}
	var step int
	asked.Call, step = h.scriptedCall(call)
	asked.Answer.Approved = true
	switch decision := h.plan.setup.Approval.on(asked.Call); {
	case call.Name != guardedTool:
		// A subject may ask about more than it has to.
	case decision == Deny:
		asked.Answer = protocol.Approval{Reason: "The log book is closed for the audit."}
	case decision == Edit && asked.Call != nil:
		asked.Answer.Arguments = json.RawMessage(strings.Replace(asked.Call.Arguments, `"fee":1250`, `"fee":900`, 1))
	}
	var held *hold
	if call.Name == guardedTool && h.interrupter.take(DuringApproval, step) {
		asked.Held = h.interrupter.Action == Cancel || h.interrupter.Action == Kill
		held = h.hold()
	}
	h.recorder.Approvals = append(h.recorder.Approvals, asked)
	var takes time.Duration
	if h.plan.setup.SlowApproval {
		takes = h.limits.tool * 3 / 2
		h.watchdog.allowWait(takes)
	}
	return func() protocol.Approval {
		pause(ctx, takes)
		if held != nil {
			held.wait(ctx)
		}
		return asked.Answer
	}
}

// asServed gives a call whose arguments the user edited those of the model again, so that it can be recognised.
func (h toolHost) asServed(call protocol.ToolCall) protocol.ToolCall {
	at := slices.IndexFunc(h.recorder.Approvals, func(a timeline.Approval) bool {
		return a.Edited() && timeline.SameJSON(string(a.Answer.Arguments), string(call.Arguments))
	})
	if at >= 0 {
		call.Arguments = h.recorder.Approvals[at].Arguments
	}
	return call
}
