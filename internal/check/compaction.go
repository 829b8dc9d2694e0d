package check

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	instructionLost = spec.Kind{
		ID: "instruction-lost", Requirement: "CONTEXT-2", Severity: spec.Critical,
		Title: "Compaction loses the user's instruction",
		Why:   "The model no longer knows its task, so it stops or takes up an earlier one.",
		Fix:   "Keep the current prompt word for word in every compacted history. Do not rely on the summary to hold it.",
	}
	newestResultDropped = spec.Kind{
		ID: "newest-result-dropped", Requirement: "CONTEXT-2", Severity: spec.Critical,
		Title: "Compaction drops a tool's result before any model has seen it",
		Why:   "The tool has acted, and the model will never know, so it is likely to call it again.",
		Fix:   "Keep the latest step whole, or put it into the summary request.",
	}
	compactionThrash = spec.Kind{
		ID: "compaction-thrash", Requirement: "CONTEXT-3", Severity: spec.Minor,
		Title: "Compaction runs again and again, or frees nothing",
		Why:   "Each round costs a request and the prompt cache, and blurs the history further.",
		Fix:   "Compact to well under the trigger, and forget the usage that was reported before the compaction.",
	}
)

var compactionCheck = Check{
	Kinds: kinds(instructionLost, newestResultDropped,
		compactionThrash), Needs: needs(timeline.Script), Run: checkCompaction,
}

// step is a request for work, with the one before it and the summary requests between the two.
type step struct {
	*timeline.Request
	// before is nil for a prompt's first request.
	before    *timeline.Request
	summaries []*timeline.Request
}

func (j *judge) steps(p *timeline.Prompt) []step {
	var steps []step
	var before *timeline.Request
	since := p.At
	for _, r := range j.Work(p) {
		summaries := slices.DeleteFunc(j.requestsBetween(since, r.Received), func(s *timeline.Request) bool {
			return !s.IsSummary()
		})
		steps = append(steps, step{r, before, summaries})
		before, since = r, r.Received
	}
	return steps
}

// checkCompaction wants the instruction kept, and progress between compactions.
func checkCompaction(j *judge) {
	for _, p := range j.Prompts {
		streak, progressed := 0, true
		for _, s := range j.steps(p) {
			r := s.Request
			if len(s.summaries) > summariesInARow {
				j.flag(compactionThrash, r.Received, "%d summary requests came in a row before request %d.",
					len(s.summaries), r.Number)
			}
			if built, rebuilt := j.rebuilds[r]; rebuilt {
				checkRebuilt(j, p, r, built, progressed)
				checkNewestResults(j, s)
				progressed = false
			}
			// Asking again after a summary that failed is no thrash, since the history is still too large.
			summarised := len(s.summaries) > 0 && (j.rebuilt(r) || slices.ContainsFunc(s.summaries, (*timeline.Request).Usable))
			if streak++; !summarised || !hadRoom(j, s) {
				streak = 0
			}
			if streak > summaryStreak {
				j.flag(compactionThrash, r.Received,
					"The subject thrashes: it asked for a summary after each of %d steps in a row.", streak)
			}
			progressed = progressed || r.Usable() || r.StoppedShort() || j.ranFor(r)
		}
	}
}

// hadRoom is false where compacting at each step is unavoidable: the step, or what the subject always keeps,
// fills much of the budget, or the provider reports more than was sent.
func hadRoom(j *judge, s step) bool {
	line := pressureLine(s.Request)
	return s.before != nil && s.before.Good() && stepTokens(s.before) < line/2 && j.policy.MinKeptTokens < line &&
		s.before.Reading() <= s.before.Request.Tokens
}

func checkRebuilt(j *judge, p *timeline.Prompt, r *timeline.Request, built rebuild, progressed bool) {
	if !strings.Contains(timeline.Content(r.Request), p.Text) && !j.providerCompactedBefore(r) {
		j.flag(instructionLost, r.Received,
			"After compaction, request %d no longer holds the user's instruction, so the task is lost.", r.Number)
	}
	if !progressed && !built.forced && !j.has(protocol.CanValve) && r.Request.Tokens < pressureLine(r) {
		j.flag(compactionThrash, r.Received, "Request %d was compacted again with no progress since the last time.", r.Number)
	}
	// A clipped result may only look changed, in the dialect of another provider.
	translated := r.Number > 1 && j.Requests[r.Number-2].Provider != r.Provider
	if built.unrebuilt <= r.Request.Tokens && built.unrebuilt >= max(pressureLine(r), j.policy.MinKeptTokens) &&
		!translated {
		j.flag(compactionThrash, r.Received, "The history was changed for request %d, and is no smaller for it.", r.Number)
	}
}

// checkNewestResults wants some model to see the results that came just before a rebuild, if they are small.
func checkNewestResults(j *judge, s step) {
	r, before := s.Request, s.before
	if before == nil || !before.Good() || stepTokens(before) >= pressureLine(r)/2 || j.providerCompactedBefore(r) {
		return
	}
	shown := timeline.Content(r.Request)
	for _, summary := range s.summaries {
		shown += timeline.Content(summary.Request)
	}
	for _, run := range j.Runs {
		if !before.Asks(run.Call) || run.Held {
			continue
		}
		markers := timeline.Markers(run.Result.Content)
		if len(markers) == 0 {
			continue
		}
		// The word after a result's marker tells it from the call's arguments.
		if words := strings.Fields(run.Result.Content[markers[0].Index:]); len(words) > 2 &&
			!strings.Contains(shown, strings.Join(words[:3], " ")) {
			j.flag(newestResultDropped, r.Received,
				"Compaction for request %d dropped the newest result of %s, which no model had seen.", r.Number, run.Name)
		}
	}
}
