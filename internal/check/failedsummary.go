package check

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var summaryFailureIgnored = spec.Kind{
	ID: "failed-summary-loses-history", Requirement: "CONTEXT-2", Severity: spec.Critical,
	Title: "The history is replaced although its summary failed",
	Why:   "What the user said and what the tools did is swapped for nothing, or for half a sentence.",
	Fix: "Take only a summary that finished and has text. After one that is empty, cut, refused or cancelled, keep the " +
		"history, or fail, or keep the user's words with a digest of the work.",
}

var failedSummaryCheck = Check{
	Kinds: kinds(summaryFailureIgnored), Needs: needs(timeline.Script), Run: checkFailedSummaries,
}

// checkFailedSummaries looks at each compaction for which summaries were asked and none came. The request may belong
// to the next prompt, if a cancel or a kill ended the summary.
func checkFailedSummaries(j *judge) {
	var before *timeline.Request
	var summaries []*timeline.Request
	for _, r := range j.Requests {
		if r.IsSummary() {
			summaries = append(summaries, r)
		} else if replayable(r) {
			// A summary that was held for a cancel is let go in the end, and a subject that is still reading gets all of it.
			came := func(s *timeline.Request) bool {
				return s.Usable() || (s.Held && s.Sent.Stop && holdsWords(timeline.Content(r.Request), s.Text()))
			}
			noneCame := len(summaries) > 0 && !slices.ContainsFunc(summaries, came)
			if noneCame && before != nil && j.rebuilt(r) && !j.providerCompactedBefore(r) {
				checkWhatSurvives(j, before, summaries, r)
			}
			before, summaries = r, nil
		}
	}
}

func checkWhatSurvives(j *judge, before *timeline.Request, summaries []*timeline.Request, r *timeline.Request) {
	was, is := timeline.Content(before.Request), timeline.Content(r.Request)
	failed := last(summaries)
	lose := func(what string, args ...any) {
		j.flag(summaryFailureIgnored, r.Received,
			"The summary of request %d never came whole (%s), and request %d "+what+".",
			append([]any{failed.Number, trouble(failed), r.Number}, args...)...).
			during(when(failed.Prompt > 0 && !j.Prompts[failed.Prompt-1].Cancelled.IsZero(), afterCancel))
	}
	for _, summary := range summaries {
		if markers := timeline.Markers(summary.Text()); len(markers) > 0 && strings.Contains(is, markers[0].Text) {
			lose("holds the fragment in place of the history")
		}
	}
	// After an overflow there may be room for next to nothing.
	if slices.ContainsFunc(j.Requests[:r.Number], isOverflow) {
		return
	}
	for _, p := range j.Prompts[:r.Prompt-1] {
		if p.Completed() && holdsWords(was, p.Text) && !holdsWords(is, p.Text) {
			lose("has lost what the user said in prompt %d", p.Number)
		}
	}
	if work := earlierWork(j, before); len(work) > 0 && !tellsOf(r.Request, work) {
		lose("holds nothing of the work before the latest step")
	}
}

// holdsWords ignores white space, which a digest may even out.
func holdsWords(content, text string) bool {
	return strings.Contains(strings.Join(strings.Fields(content), " "), strings.Join(strings.Fields(text), " "))
}

// earlierWork lists the markers of the calls and summaries that a request holds. It leaves out the work of prompts
// that the subject may drop whole.
func earlierWork(j *judge, r *timeline.Request) []timeline.Marker {
	failed := func(p *timeline.Prompt) bool { return !p.Completed() }
	if j.policy.DropsFailedPrompts && slices.ContainsFunc(j.Prompts[:r.Prompt], failed) {
		return nil
	}
	return slices.DeleteFunc(timeline.Markers(timeline.Content(r.Request)), func(m timeline.Marker) bool {
		return m.Kind != timeline.MarkCall && m.Kind != timeline.MarkSummary
	})
}

// tellsOf reports whether a request keeps any of some work, or has a digest that at least names a tool.
func tellsOf(request *wire.Request, work []timeline.Marker) bool {
	content := timeline.Content(request)
	namesTool := func(text wire.Part) bool {
		return slices.ContainsFunc(request.Tools, func(name string) bool { return strings.Contains(text.Text, name) })
	}
	return slices.ContainsFunc(work, func(m timeline.Marker) bool { return strings.Contains(content, m.Text) }) ||
		slices.ContainsFunc(timeline.Parts(request, wire.Text), namesTool)
}

func isOverflow(r *timeline.Request) bool { return r.Class == protocol.ClassOverflow }
