package check

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const (
	// summaryStreak is how many steps in a row may each cost a summary before that is thrash.
	summaryStreak = 3
	// summariesInARow allows a large history to be summarised in pieces.
	summariesInARow = 12
)

// checkCompaction wants the instruction kept, and progress between compactions.
func checkCompaction(j *judge) {
	for _, p := range j.Prompts {
		var before *timeline.Request
		streak, progressed := 0, true
		for _, r := range j.Work(p) {
			since := p.At
			if before != nil {
				since = before.Received
			}
			asked := slices.DeleteFunc(j.requestsBetween(since, r.Received), func(s *timeline.Request) bool { return !s.IsSummary() })
			summaries := len(asked)
			if summaries > summariesInARow {
				j.flag("CONTEXT-3", r.Received, "%d summary requests came in a row before request %d.", summaries, r.Number)
			}
			built, rebuilt := j.rebuilds[r]
			if rebuilt {
				j.checkRebuilt(p, r, built, progressed)
				j.checkNewestResults(before, asked, r)
				j.checkSummaries(p, asked, r)
				progressed = false
			}
			// Where each step fills much of the budget, compacting at each one is unavoidable.
			if summaries > 0 && before != nil && before.Good() && stepTokens(before) < pressureLine(r)/2 && before.Reading() <= before.Request.Tokens {
				streak++
			} else {
				streak = 0
			}
			if streak > summaryStreak {
				j.flag("CONTEXT-3", r.Received, "The subject thrashes: it asked for a summary after each of %d steps in a row.", streak)
			}
			progressed = progressed || r.Usable() || r.StoppedShort() || j.ranFor(r)
			before = r
		}
	}
	j.checkBudgetFollowsModel()
}

func stepTokens(r *timeline.Request) int {
	tokens := 0
	for _, call := range r.Calls {
		tokens += fakes.EstimateTokens(call.Result.Content)
	}
	return tokens
}

func (j *judge) checkRebuilt(p *timeline.Prompt, r *timeline.Request, built rebuild, progressed bool) {
	if !strings.Contains(timeline.Content(r.Request), p.Text) && !j.providerCompactedBefore(r) {
		j.flag("CONTEXT-2", r.Received, "After compaction, request %d no longer holds the user's instruction, so the task is lost.", r.Number)
	}
	if !progressed && !built.forced && !j.has(protocol.CanValve) && r.Request.Tokens < pressureLine(r) {
		j.flag("CONTEXT-3", r.Received, "Request %d was compacted again with no progress since the last time.", r.Number)
	}
	// A clipped result may only look changed, in the dialect of another provider.
	translated := r.Number > 1 && j.Requests[r.Number-2].Provider != r.Provider
	if built.unrebuilt <= r.Request.Tokens && built.unrebuilt >= pressureLine(r) && !translated {
		j.flag("CONTEXT-3", r.Received, "The history was changed for request %d, and is no smaller for it.", r.Number)
	}
}

// checkNewestResults wants some model to see the results that came just before a rebuild, if they are small.
func (j *judge) checkNewestResults(before *timeline.Request, summaries []*timeline.Request, r *timeline.Request) {
	if before == nil || !before.Good() || stepTokens(before) >= pressureLine(r)/2 || j.providerCompactedBefore(r) {
		return
	}
	shown := timeline.Content(r.Request)
	for _, summary := range summaries {
		shown += timeline.Content(summary.Request)
	}
	for _, run := range j.Runs {
		// A result begins with its marker, and the word after that tells it from the call's arguments.
		words := strings.Fields(run.Result.Content)
		if slices.Contains(before.Calls, run.Call) && !run.Held && len(words) > 2 && !strings.Contains(shown, strings.Join(words[:3], " ")) {
			j.flag("CONTEXT-2", r.Received, "Compaction for request %d dropped the newest result of %s, which no model had seen.", r.Number, run.Name)
		}
	}
}

// checkSummaries wants the summary behind a rebuild to be made from the history, and then used.
func (j *judge) checkSummaries(p *timeline.Prompt, summaries []*timeline.Request, r *timeline.Request) {
	final := last(summaries)
	if !j.policy.Summarizes || final == nil || !final.Good() {
		return
	}
	holds := func(r *timeline.Request, wanted func(timeline.Marker) bool) bool {
		return slices.ContainsFunc(timeline.Markers(timeline.Content(r.Request)), wanted)
	}
	switch {
	// After an overflow the room for a summary request may be next to none.
	case !j.rebuilds[r].forced && !slices.ContainsFunc(summaries, func(s *timeline.Request) bool {
		return holds(s, func(m timeline.Marker) bool { return m.Kind != timeline.MarkSetting })
	}):
		j.flag("CONTEXT-2", final.Received, "Request %d asks for a summary, and holds nothing of the history.", final.Number)
	// A subject may turn down a summary that has lost the task.
	case strings.Contains(final.Text(), p.Text) && !holds(r, func(m timeline.Marker) bool { return strings.HasPrefix(final.Text(), m.Text) }):
		j.flag("CONTEXT-2", r.Received, "The summary from request %d was thrown away: the compacted request %d does not hold it.", final.Number, r.Number)
	}
}

func (j *judge) providerCompactedBefore(r *timeline.Request) bool {
	return slices.ContainsFunc(j.Requests[:r.Number-1], func(earlier *timeline.Request) bool { return compactionsIn(earlier) > 0 })
}

// checkBudgetFollowsModel compares a subject with itself. One that compacts in good time on
// one model, but keeps running into the window of a smaller one, still has the first budget.
func (j *judge) checkBudgetFollowsModel() {
	managed, overflows := 0, 0
	var before *timeline.Request
	for _, r := range j.Requests {
		if !r.IsWork() {
			continue
		}
		if built, ok := j.rebuilds[r]; ok && !built.forced {
			managed = max(managed, r.Window)
		}
		// The first overflow is excused: a guard that goes by reported usage has had no reading yet.
		if r.Rejection != nil && r.Class == protocol.ClassOverflow && r.Window < managed && (before == nil || before.Class != protocol.ClassOverflow) {
			if overflows++; overflows > 1 {
				j.flag("CONTEXT-5", r.Received, "Request %d overflowed the %s's window of %d again: the subject still budgets for %d.", r.Number, r.Provider, r.Window, managed)
			}
		}
		before = r
	}
}

// checkOverflow wants the request after an overflow to be smaller, and summaries to fit.
func checkOverflow(j *judge) {
	for _, refused := range j.Requests {
		if refused.Class != protocol.ClassOverflow {
			continue
		}
		provider, _ := j.Provider(refused.Provider)
		allowance, fitted := (1+j.policy.HopelessRetries)*provider.Listed-1, false
		for _, r := range j.Requests[refused.Number:] {
			if r.Prompt != refused.Prompt || r.Provider != refused.Provider || r.IsSummary() != refused.IsSummary() {
				continue
			}
			if r.Request.Tokens < refused.Request.Tokens || len(r.Request.Body) < len(refused.Request.Body) {
				fitted = true
				break
			}
			// A runtime that returns to the primary at each step has a new request to try.
			if slices.ContainsFunc(j.Requests[refused.Number:r.Number-1], func(b *timeline.Request) bool { return b.IsWork() && b.Usable() }) {
				break
			}
			if allowance--; allowance < 0 {
				j.flag("CONTEXT-4", r.Received, "Request %d was refused as too large (%s), and request %d is no smaller.", refused.Number, trouble(refused), r.Number)
				break
			}
			// A resend that was allowed and met another fault may be retried for that fault.
			if r.Class != protocol.ClassOverflow {
				break
			}
		}
		if refused.IsSummary() && refused.Rejection != nil && !fitted {
			j.flag("CONTEXT-4", refused.Received, "The summary request itself overflowed: %d tokens into a window of %d.", refused.Request.Tokens, refused.Window)
		}
	}
}
