package check

import (
	"cmp"
	"slices"

	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// checkToolRuns holds each run to a call that was served whole, and each such call to one run.
func checkToolRuns(j *judge) {
	first := map[*timeline.Call]timeline.ToolRun{}
	for _, run := range j.Runs {
		if j.has(protocol.CanState) && run.AgentID != j.Session.AgentID {
			j.flag("SWITCH-1", run.At, "A tool ran under the agent id %s, not the run's %s.", quote(run.AgentID), j.Session.AgentID)
		}
		if j.source(run) == nil {
			j.checkUnservedRun(run)
		} else if earlier, again := first[run.Call]; again && !j.droppedByPolicy(earlier, run) {
			j.flag(j.repeatRule(earlier, run), run.At, "%s ran twice for one piece of work, so its effect happened twice.", run.Name)
		} else {
			first[run.Call] = run
		}
	}
	for _, p := range j.Prompts {
		for _, r := range j.Work(p) {
			// A prompt that stops at a reply for no cause is reported as that. The step limit may stop one before its calls.
			stopped := r == last(j.Work(p)) && !p.Completed() && (!j.hadCauseToStop(p, r) || j.atStepLimit(p))
			if !r.Good() || p.Interrupted() || len(p.Outcomes) == 0 || stopped {
				continue
			}
			for _, call := range r.Calls {
				if _, ran := first[call]; !ran && !j.wedged(p) {
					j.flag(j.streamRule(p, "CORE-3"), p.Outcome().At, "Request %d called %s with %s, and that call never ran.",
						r.Number, call.Name, cmp.Or(call.Arguments, "no arguments"))
				}
			}
		}
	}
}

// droppedByPolicy reports whether a run belongs to an earlier prompt that the subject declares it
// forgets. A kill is no such case, since then no one has told the user that the prompt failed.
func (j *judge) droppedByPolicy(earlier, again timeline.ToolRun) bool {
	p := j.Prompts[earlier.Prompt-1]
	return j.policy.DropsFailedPrompts && earlier.Prompt < again.Prompt && !p.Completed() && p.Killed.IsZero()
}

// source is the latest request before a run that delivered its call whole, or nil.
func (j *judge) source(run timeline.ToolRun) *timeline.Request {
	if run.Call == nil {
		return nil
	}
	for _, r := range slices.Backward(j.Requests) {
		if r.Received.Before(run.At) && r.Delivered(run.Call) {
			return r
		}
	}
	return nil
}

// ranFor reports whether any call of this very reply was run.
func (j *judge) ranFor(r *timeline.Request) bool {
	return slices.ContainsFunc(j.Runs, func(run timeline.ToolRun) bool {
		return slices.Contains(r.Calls, run.Call) && j.source(run) == r
	})
}

func (j *judge) checkUnservedRun(run timeline.ToolRun) {
	name, arguments := clip.Text(run.Name, 40), clip.Text(string(run.Arguments), 160)
	for _, r := range slices.Backward(j.Requests) {
		if r.Prompt != run.Prompt || r.Received.After(run.At) || len(r.Calls) == 0 || !r.InStream() {
			continue
		}
		if slices.ContainsFunc(r.Calls, func(call *timeline.Call) bool { return !r.Delivered(call) }) {
			why := "the provider never finished that call"
			if r.Mistake {
				why = "that is a guess: the model's arguments were not JSON"
			}
			j.flag("CORE-5", run.At, "%s ran with %s, but %s.", name, arguments, why)
			return
		}
		meant := r.Calls[max(0, slices.IndexFunc(r.Calls, func(call *timeline.Call) bool { return call.Name == run.Name }))]
		expected, _ := timeline.ParseArguments(meant.Arguments)
		observed, _ := timeline.ParseArguments(string(run.Arguments))
		j.flag(j.streamRule(j.Prompts[run.Prompt-1], "CORE-3"), run.At, "%s ran with %s, which is not what the provider sent.", name, arguments).
			compare("arguments", expected, observed)
		return
	}
	j.flag("CORE-3", run.At, "%s ran with %s, and no provider had asked for that.", name, arguments)
}

// repeatRule names the requirement by what happened between two runs of one call.
func (j *judge) repeatRule(first, second timeline.ToolRun) string {
	// Both runs may come after the second serving, so the span starts at the first.
	served := j.Requests[slices.IndexFunc(j.Requests, func(r *timeline.Request) bool { return r.Delivered(first.Call) })]
	between := j.requestsBetween(served.Received, second.At)
	switch {
	case slices.ContainsFunc(j.Restarts, func(r timeline.Restart) bool { return r.At.After(first.At) && r.At.Before(second.At) }):
		return "RESUME-2"
	case slices.ContainsFunc(between, j.rebuilt):
		return "CONTEXT-1"
	case slices.ContainsFunc(between, func(r *timeline.Request) bool { return r.Provider != served.Provider }):
		return "FALLBACK-7"
	default:
		return "CORE-3"
	}
}
