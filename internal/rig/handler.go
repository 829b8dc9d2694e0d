package rig

import (
	"context"
	"slices"
	"time"

	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// handler records what the subject sends, and hosts the tools.
type handler struct{ *Rig }

func (h handler) Event(event protocol.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	t := h.turn
	var deadline time.Time
	if t != nil {
		deadline = t.deadline
	}
	h.record.Events = append(h.record.Events, timeline.Event{Stamp: h.stamp(), Event: event})
	if t == nil {
		return
	}
	// Talk is not progress: text read just before a stall must not extend the wait for it.
	t.deadline = deadline
	if event.Type == protocol.EventText && t.textShown != nil {
		close(t.textShown)
		t.textShown = nil
	}
}

func (h handler) Tool(ctx context.Context, call protocol.ToolCall) func() protocol.ToolResult {
	h.mu.Lock()
	defer h.mu.Unlock()
	run := timeline.ToolRun{
		Stamp: h.stamp(), Name: call.Name, Arguments: call.Arguments, AgentID: call.AgentID,
		Result: protocol.ToolResult{Content: "no such record"},
	}
	t, step := h.turn, 0
	if t != nil {
		run.Call, step = t.find(call)
	}
	var held *hold
	if t != nil && t.erred && call.Name == inventedCall.Name {
		run.Call, run.Result = inventedCall, inventedCall.Result
	} else if run.Call != nil {
		run.Result = run.Call.Result
		// DuringTool holds a step's last call, so that every call has started by then.
		if t.takeInterruption(DuringFirstTool, step) || (h.lastToStart(t, step, run.Call) && t.takeInterruption(DuringTool, step)) {
			run.Held = t.interrupt.Action != TrySwitch && t.interrupt.Action != Neighbour
			held = h.holdTool(t)
		}
	}
	h.record.Runs = append(h.record.Runs, run)
	return func() protocol.ToolResult {
		if held != nil {
			select {
			case <-held.release:
			case <-ctx.Done():
			}
		}
		// A port that does not close shows as a fault that did not land.
		_ = h.beginOutages(step + 1)
		return run.Result
	}
}

// holdTool stops a tool for the prompt's interruption. The caller holds mu.
func (h handler) holdTool(t *turn) *hold {
	// The pause lets the results of the step's other calls reach the subject.
	held := hold{after: h.scaled(digest), release: make(chan struct{}, 1)}
	if t.interrupt.During == DuringFirstTool {
		held.after = h.scaled(startCalls)
	}
	if t.interrupt.Action == Wedge {
		t.overdue(time.Duration(h.record.Session.Timeouts.ToolMS)*time.Millisecond + h.record.Grace)
	} else {
		h.holds <- held
	}
	return &held
}

func (h handler) lastToStart(t *turn, step int, call *timeline.Call) bool {
	return !slices.ContainsFunc(t.prompt.Task.Steps[step-1], func(other *timeline.Call) bool {
		return other != call && !slices.ContainsFunc(h.record.Runs, func(run timeline.ToolRun) bool { return run.Call == other })
	})
}

// find returns the scripted call with that name and those arguments, and its step from 1.
func (t *turn) find(call protocol.ToolCall) (*timeline.Call, int) {
	arguments := string(call.Arguments)
	marker := ""
	if markers := timeline.Markers(arguments); len(markers) > 0 {
		marker = markers[0].Text
	}
	for step, calls := range t.prompt.Task.Steps {
		for _, scripted := range calls {
			candidate := scripted.Marker == marker || scripted.Arguments == ""
			if candidate && scripted.Name == call.Name && timeline.SameJSON(scripted.Arguments, arguments) {
				return scripted, step + 1
			}
		}
	}
	return nil, 0
}
