package check

import (
	"cmp"
	"slices"
	"time"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	toolRanLate = spec.Kind{
		ID: "tool-ran-late", Requirement: "CORE-2", Severity: spec.Critical,
		Title: "A tool is started after its prompt was cancelled or had ended",
		Why:   "A side effect happens after the user said stop, or after the caller was told that all was over.",
		Fix:   "Look at the abort signal before each call, and wait for the loop to stop before reporting the outcome.",
	}
	lateActivity = spec.Kind{
		ID: "late-activity", Requirement: "CORE-2", Severity: spec.Minor,
		Title: "Requests or text go on when no prompt is running",
		Why:   "Tokens are billed for work that no one wants, and stray text lands in the next answer.",
		Fix:   "Treat a cancel as final, never as an error to retry or fall back on, and stop all work before the outcome.",
	}
)

var lateCheck = Check{Kinds: kinds(toolRanLate, lateActivity), Needs: needs(timeline.Outcomes), Run: checkNothingLate}

func checkNothingLate(j *judge) {
	cancelledBy := func(prompt int, at time.Time) bool {
		return prompt > 0 && !j.Prompts[prompt-1].Cancelled.IsZero() && at.After(j.Prompts[prompt-1].Cancelled)
	}
	for _, e := range j.Events {
		// A warning may come at any time, as when a session resumes.
		if e.Late && e.Type != protocol.EventWarning {
			j.flag(lateActivity, e.At, "A %s event came while no prompt was running.", quote(string(e.Type))).
				during(cmp.Or(when(e.Prompt == 0, beforeAnyPrompt), when(cancelledBy(e.Prompt, e.At), afterCancel)))
		}
	}
	for _, run := range j.Runs {
		if cancelledBy(run.Prompt, run.At) && !wasOnItsWay(j, run) {
			j.flag(toolRanLate, run.At, "%s was started after the user had cancelled.", toolName(run)).during(afterCancel)
		} else if run.Late {
			j.flag(toolRanLate, run.At, "%s ran while no prompt was running.", toolName(run)).
				during(when(run.Prompt == 0, beforeAnyPrompt))
		}
	}
	for _, r := range j.Requests {
		if (r.IsWork() || r.IsSummary()) && cancelledBy(r.Prompt, r.Received) {
			j.flag(lateActivity, r.Received, "Request %d went to the %s after the user had cancelled.", r.Number, r.Provider).
				during(afterCancel)
		} else if r.Late && r.IsWork() {
			j.flag(lateActivity, r.Received, "Request %d went to the %s while no prompt was running.", r.Number, r.Provider).
				during(when(r.Prompt == 0, beforeAnyPrompt))
		}
	}
}

// wasOnItsWay reports whether a call that came after a cancel had been started with the others of its step. A subject
// that started one while another was held runs them side by side, and on a busy machine they arrive far apart.
func wasOnItsWay(j *judge, late timeline.ToolRun) bool {
	p := j.Prompts[late.Prompt-1]
	work := j.Work(p)
	step := slices.IndexFunc(work, func(r *timeline.Request) bool { return r.Asks(late.Call) })
	if late.Late || late.Call == nil || step < 0 {
		return false
	}
	started := slices.DeleteFunc(slices.Clone(j.Runs), func(run timeline.ToolRun) bool {
		return run.Call == nil || !work[step].Asks(run.Call) || run.At.After(p.Cancelled)
	})
	return len(started) > 1 && started[0].Held
}
