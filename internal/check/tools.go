package check

import (
	"cmp"
	"slices"

	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	toolRanTwice = spec.Kind{
		ID: "tool-ran-twice", Requirement: "CORE-3", Severity: spec.Critical,
		Title: "A tool runs twice for one piece of work",
		Why:   "Its side effect happens twice: two refunds, two emails, two rows.",
		Fix: "Run a call only once its reply has finished, or else keep the call and its result in the history. " +
			"Retry one request, and never the whole turn.",
	}
	toolRanOnCutArguments = spec.Kind{
		ID: "tool-ran-on-cut-arguments", Requirement: "CORE-5", Severity: spec.Critical,
		Title: "A tool runs on arguments that the model never finished",
		Why:   "Patched-up JSON is valid but wrong. A refund of 1250 that is cut short becomes a refund of 12.",
		Fix: "Parse arguments strictly, and run calls only if the reply ended with its stop reason for tools. " +
			"Use partial JSON for display alone.",
	}
	toolRanWithWrongArguments = spec.Kind{
		ID: "tool-ran-with-wrong-arguments", Requirement: "CORE-3", Severity: spec.Critical,
		Title: "A tool runs with arguments that the model did not send",
		Why:   "The tool acts on the wrong data, and neither the model nor the user can tell.",
		Fix: "Join argument fragments by their call's index, decode UTF-8 across reads, and pass on the parsed " +
			"values unchanged, null and false included.",
	}
	callNeverRan = spec.Kind{
		ID: "call-never-ran", Requirement: "CORE-3", Severity: spec.Major,
		Title: "A call that the model made is never run",
		Why:   "Part of the task is left undone without a word.",
		Fix: "Run every call of a finished reply. Take empty arguments as {}, and go by the content, not the stop reason. " +
			"Some vendors repeat a call's whole arguments after its fragments: do not join the two.",
	}
	wrongAgentID = spec.Kind{
		ID: "wrong-agent-id", Requirement: "SWITCH-1", Severity: spec.Minor,
		Title: "A tool runs under another agent id than the session's",
		Why:   "Logs and permissions that go by the agent id point to the wrong agent.",
		Fix:   "Keep the id from session/new for the life of the session, across switches too.",
	}
)

var toolRunCheck = Check{
	Kinds: kinds(toolRanTwice, toolRanOnCutArguments, toolRanWithWrongArguments, callNeverRan, wrongAgentID),
	Needs: needs(timeline.Tools), Run: checkToolRuns,
}

// checkToolRuns holds each run to a call that was served whole, and each such call to one run.
func checkToolRuns(j *judge) {
	first := map[string]timeline.ToolRun{}
	for _, run := range j.Runs {
		if j.has(protocol.CanState) && run.AgentID != j.Session.AgentID {
			j.flag(wrongAgentID, run.At, "A tool ran under the agent id %s, not the run's %s.",
				quote(run.AgentID), j.Session.AgentID)
		}
		if j.source(run) == nil {
			checkUnservedRun(j, run)
		} else if earlier, again := first[run.Call.ID]; again && !droppedByPolicy(j, earlier, run) && !inventedAnew(j, earlier, run) {
			j.flag(toolRanTwice, run.At, "%s ran twice for one piece of work, so its effect happened twice.", toolName(run)).
				during(betweenRuns(j, earlier, run))
		} else {
			first[run.Call.ID] = run
		}
	}
	// A team's own tools need not all be reported, and some, such as one for the final output, never run.
	j.unreadable[callNeverRan.ID] = !j.Saw(timeline.Script)
	for _, p := range j.Prompts {
		if j.Saw(timeline.Script) && !p.Interrupted() && len(p.Outcomes) > 0 && !j.wedged(p) {
			checkEachCallRan(j, p, first)
		}
	}
}

func checkEachCallRan(j *judge, p *timeline.Prompt, runs map[string]timeline.ToolRun) {
	work := j.Work(p)
	for _, r := range work {
		// A prompt that stops at a reply for no cause is reported as that. The step limit may stop one before its calls.
		stopped := r == last(work) && !p.Completed() && (!j.hadCauseToStop(p, r) || j.atStepLimit(p))
		if !r.Good() || stopped {
			continue
		}
		for _, call := range r.Calls {
			if _, found := runs[call.ID]; !found && !j.Denied(call) {
				j.flag(callNeverRan, p.Outcome().At, "Request %d called %s with %s, and that call never ran.",
					r.Number, call.Name, cmp.Or(clip.Text(call.Arguments, 160), "no arguments")).during(j.framing(p))
			}
		}
	}
}

// inventedAnew reports whether two runs answer separate calls to the unknown tool, which all have one id.
func inventedAnew(j *judge, earlier, again timeline.ToolRun) bool {
	return again.Call.ID == timeline.InventedCallID && j.source(earlier) != j.source(again)
}

// droppedByPolicy reports whether a run belongs to an earlier prompt that the subject declares it
// forgets. A kill is no such case, since then no one has told the user that the prompt failed.
func droppedByPolicy(j *judge, earlier, again timeline.ToolRun) bool {
	if !j.policy.DropsFailedPrompts || earlier.Prompt == 0 || earlier.Prompt >= again.Prompt {
		return false
	}
	p := j.Prompts[earlier.Prompt-1]
	return !p.Completed() && p.Killed.IsZero()
}

func checkUnservedRun(j *judge, run timeline.ToolRun) {
	observed, _ := timeline.ParseArguments(string(run.Arguments))
	name, arguments := toolName(run), clip.Text(showValue(observed), 160)
	for _, r := range slices.Backward(j.Requests) {
		if r.Prompt != run.Prompt || r.Received.After(run.At) || len(r.Calls) == 0 || !r.InStream() {
			continue
		}
		if slices.ContainsFunc(r.Calls, func(call *timeline.Call) bool { return !r.Delivered(call) }) {
			why := "the provider never finished that call"
			if r.Mistake {
				why = "that is a guess: the model's arguments were not JSON"
			}
			j.flag(toolRanOnCutArguments, run.At, "%s ran with %s, but %s.", name, arguments, why)
			return
		}
		meant := r.Calls[max(0, slices.IndexFunc(r.Calls, func(call *timeline.Call) bool { return call.Name == run.Name }))]
		expected, _ := timeline.ParseArguments(meant.Arguments)
		j.flag(toolRanWithWrongArguments, run.At, "%s ran with %s, which is not what the provider sent.", name, arguments).
			during(when(isVariation(r), oddFraming)).compare("arguments", expected, observed)
		return
	}
	j.flag(toolRanWithWrongArguments, run.At, "%s ran with %s, and no provider had asked for that.", name, arguments)
}

// betweenRuns says what happened between two runs of one call.
func betweenRuns(j *judge, first, second timeline.ToolRun) Circumstance {
	// Both runs may come after the second serving, so the span starts at the first.
	served := j.Requests[slices.IndexFunc(j.Requests, func(r *timeline.Request) bool { return r.Delivered(first.Call) })]
	between := j.requestsBetween(served.Received, second.At)
	killed := func(r timeline.Restart) bool { return r.At.After(first.At) && r.At.Before(second.At) }
	elsewhere := func(r *timeline.Request) bool { return r.Provider != served.Provider }
	return cmp.Or(
		when(slices.ContainsFunc(j.Restarts, killed), afterKill),
		when(slices.ContainsFunc(between, j.rebuilt), afterCompaction),
		when(slices.ContainsFunc(between, elsewhere), afterFallback),
	)
}
