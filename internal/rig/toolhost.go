package rig

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// toolHost is the driver.Host: it runs the tools, and records the subject's events.
type toolHost struct{ *stage }

func (h toolHost) Event(event protocol.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.recorder.Events = append(h.recorder.Events, timeline.Event{Stamp: h.recorder.stamp(), Event: event})
	if event.Type == protocol.EventText && h.textShown != nil {
		close(h.textShown)
		h.textShown = nil
	}
}

func (h toolHost) Tool(ctx context.Context, call protocol.ToolCall) func() protocol.ToolResult {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.watchdog.sawProgress()
	run := timeline.ToolRun{
		Stamp: h.recorder.stamp(), Name: call.Name, Arguments: call.Arguments, AgentID: call.AgentID,
		Result: protocol.ToolResult{Content: "no such record"},
	}
	var step int
	var held *hold
	if run.Call, step = h.scriptedCall(h.asServed(call)); run.Call != nil {
		run.Result = run.Call.Result
	}
	if step > 0 && h.interruptionIsDue(run.Call, step) {
		run.Held = h.interrupter.Action != TrySwitch && h.interrupter.Action != Neighbour
		held = h.hold()
	}
	h.recorder.Runs = append(h.recorder.Runs, run)
	takes := h.toolTime
	if h.lastCallFirst && step > 0 {
		calls := h.recorder.prompt().Task.Steps[step-1]
		takes += time.Duration(len(calls)-1-slices.Index(calls, run.Call)) * h.limits.readFrames
	}
	if h.quickErrors && run.Result.IsError {
		takes = 0
	}
	h.watchdog.allowWait(takes)
	return func() protocol.ToolResult {
		pause(ctx, takes)
		if held != nil {
			held.wait(ctx)
		}
		// A port that does not close shows as a fault that did not land.
		_ = h.beginOutages(step + 1)
		return run.Result
	}
}

// scriptedCall returns the call that the model made with that name and those arguments, or nil. Its step counts from 1,
// and is 0 for a call that is no part of the task. Of two calls that are alike, it is the later once the model has made it.
func (h toolHost) scriptedCall(call protocol.ToolCall) (found *timeline.Call, foundStep int) {
	prompt := h.recorder.prompt()
	if prompt == nil {
		return nil, 0
	}
	if call.Name == inventedCall.Name {
		for _, request := range h.recorder.requests {
			if request.Prompt == prompt.Number && request.Asks(inventedCall) {
				return inventedCall, 0
			}
		}
	}
	arguments := string(call.Arguments)
	marker := ""
	if markers := timeline.Markers(arguments); len(markers) > 0 {
		marker = markers[0].Text
	}
	for step, calls := range prompt.Task.Steps {
		for _, scripted := range calls {
			candidate := strings.Contains(scripted.Arguments, marker) && (found == nil || h.wasAsked(scripted))
			if candidate && scripted.Name == call.Name && timeline.SameJSON(scripted.Arguments, arguments) {
				found, foundStep = scripted, step+1
			}
		}
	}
	return found, foundStep
}

func (h toolHost) wasAsked(call *timeline.Call) bool {
	for _, request := range h.recorder.requests {
		if request.Asks(call) {
			return true
		}
	}
	return false
}

// interruptionIsDue takes the last call of a step to start as DuringTool, so that every call has started by then.
func (h toolHost) interruptionIsDue(call *timeline.Call, step int) bool {
	if h.interrupter.During != DuringTool {
		return h.interrupter.take(DuringFirstTool, step)
	}
	othersToCome := slices.ContainsFunc(h.recorder.prompt().Task.Steps[step-1], func(other *timeline.Call) bool {
		return !other.Is(call) && !hasRun(&h.recorder.Timeline, other)
	})
	return !othersToCome && h.interrupter.take(DuringTool, step)
}

// hold stops a tool for the prompt's interruption.
func (h toolHost) hold() *hold {
	// The pause lets the results of the step's other calls reach the subject.
	held := newHold(h.limits.readFrames)
	if h.interrupter.During == DuringFirstTool {
		held.after = h.limits.startCalls
	}
	if h.interrupter.Action == Wedge {
		h.watchdog.expectWithin(h.limits.tool + h.limits.grace)
	} else {
		h.interrupter.holds <- held
	}
	return &held
}
