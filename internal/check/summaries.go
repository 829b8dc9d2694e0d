package check

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	summaryDiscarded = spec.Kind{
		ID: "summary-not-used", Requirement: "CONTEXT-2", Severity: spec.Critical,
		Title: "The history is replaced, but no summary of it takes its place",
		Why:   "The earlier work is gone, although a summary of it was paid for.",
		Fix:   "Put the history into the summary request, and the reply to that request into the compacted history.",
	}
	summaryUndeclared = spec.Kind{
		ID: "summary-undeclared", Requirement: "CONTEXT-2", Severity: spec.Major,
		Title: "Summary requests are sent, but the declaration says that there are none",
		Why:   "The cases in which a summary request fails are skipped for this subject, so that code goes untested.",
		Fix:   "Declare the policy summarizes. If the request was meant as work, offer the tools in it.",
	}
)

var summaryCheck = Check{
	Kinds: kinds(summaryDiscarded, summaryUndeclared), Needs: needs(timeline.Script,
		timeline.Declared), Run: checkSummaries,
}

func checkSummaries(j *judge) {
	for _, r := range j.Requests {
		// At its step limit a subject may ask for a closing answer with no tools, which looks the same.
		if r.IsSummary() && !j.policy.Summarizes && (r.Prompt == 0 || !nearStepLimit(j, j.Prompts[r.Prompt-1])) {
			j.flag(summaryUndeclared, r.Received, "Request %d offers no tools, so it is taken to ask for a summary, "+
				"but the subject does not declare summarizes.", r.Number)
		}
	}
	for _, p := range j.Prompts {
		for _, s := range j.steps(p) {
			if final := last(s.summaries); j.rebuilt(s.Request) && final != nil && final.Good() {
				checkSummaryUsed(j, p, s)
			}
		}
	}
}

func nearStepLimit(j *judge, p *timeline.Prompt) bool {
	return j.Session.MaxSteps > 0 && len(j.Work(p)) >= j.Session.MaxSteps-1
}

// checkSummaryUsed wants the summary behind a rebuild to be made from the history, and then used.
func checkSummaryUsed(j *judge, p *timeline.Prompt, s step) {
	holds := func(r *timeline.Request, wanted func(timeline.Marker) bool) bool {
		return slices.ContainsFunc(timeline.Markers(timeline.Content(r.Request)), wanted)
	}
	holdsHistory := func(r *timeline.Request) bool {
		return holds(r, func(m timeline.Marker) bool { return m.Kind != timeline.MarkSetting })
	}
	r, final := s.Request, last(s.summaries)
	beginsSummary := func(m timeline.Marker) bool { return strings.HasPrefix(final.Text(), m.Text) }
	switch {
	// After an overflow the room for a summary request may be next to none.
	case !j.rebuilds[r].forced && !slices.ContainsFunc(s.summaries, holdsHistory):
		j.flag(summaryDiscarded, final.Received, "Request %d asks for a summary, and holds nothing of the history.",
			final.Number)
	// So may the room for the summary itself, once a compacted history has been refused too.
	case s.before != nil && s.before.Class == protocol.ClassOverflow && j.rebuilt(s.before):
	// A subject may turn down a summary that has lost the task.
	case strings.Contains(final.Text(), p.Text) && !holds(r, beginsSummary):
		j.flag(summaryDiscarded, r.Received,
			"The summary from request %d was thrown away: the compacted request %d does not hold it.", final.Number, r.Number)
	}
}
