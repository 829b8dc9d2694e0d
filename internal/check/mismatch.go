package check

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// report words a mismatch as a finding. history is the whole request, which would have had
// about unrebuilt tokens with nothing left out.
func (l *ledger) report(wrong mismatch, history []item, r *timeline.Request, unrebuilt int) {
	var expected, observed shape
	path := "end of the history"
	if wrong.expected != nil {
		expected = wrong.expected.shape()
	}
	var finding *Finding
	if wrong.observed != nil {
		observed, path = wrong.observed.shape(), wrong.observed.path
		finding = l.blameIntruder(*wrong.observed, history, r)
	}
	if finding == nil {
		finding = l.blameLoss(wrong, history, r, unrebuilt)
	}
	finding.compare(path, expected, observed)
}

// blameIntruder returns a finding if the item plainly has no place in the history.
func (l *ledger) blameIntruder(i item, history []item, r *timeline.Request) *Finding {
	at, spoken := r.Received, i.role == wire.Assistant && i.Kind == wire.Text
	for _, earlier := range l.Requests[:r.Number-1] {
		if spoken && earlier.IsWork() && !earlier.Good() && strings.Contains(i.Text, earlier.Marker) {
			return l.flag("CORE-6", at, "The history in request %d holds text from request %d, a reply that never finished (%s).",
				r.Number, earlier.Number, trouble(earlier))
		}
	}
	switch {
	case spoken && i.isNote():
		return l.flag("CORE-6", at, "The history in request %d holds %s, which no provider served.", r.Number, i)
	case spoken && slices.ContainsFunc(timeline.Markers(i.Text), func(m timeline.Marker) bool { return m.Kind == timeline.MarkThought }):
		return l.flag("REPLAY-2", at, "Request %d passes the model's reasoning off as its text.", r.Number)
	case !i.isNote() && i.Kind != wire.Call && count(history, func(other item) bool { return other.Part == i.Part }) > 1:
		return l.flag(l.historyRule(r, "CORE-6"), at, "The history in request %d holds %s twice.", r.Number, i)
	}
	return nil
}

func (l *ledger) blameLoss(wrong mismatch, history []item, r *timeline.Request, unrebuilt int) *Finding {
	e, at, rule := wrong.expected, r.Received, l.historyRule(r, "REPLAY-1")
	compacts := l.has(protocol.CanCompact) && unrebuilt > r.Request.Tokens && rule != "RESUME-1" &&
		slices.ContainsFunc(l.Requests[:r.Number-1], func(earlier *timeline.Request) bool { return earlier.IsSummary() || l.rebuilt(earlier) })
	switch {
	case e == nil:
		return l.flag(l.historyRule(r, "CORE-6"), at, "The history in request %d holds %s, which was never committed there.", r.Number, *wrong.observed)
	case compacts:
		return l.flag("CONTEXT-3", at, "The history was compacted for request %d at about %d tokens, far under the trigger of %d.", r.Number, unrebuilt, r.Trigger)
	case e.Kind == wire.Reasoning || e.Kind == wire.Compaction || (wrong.observed != nil && wrong.observed.Kind == wire.Reasoning):
		return l.flag("REPLAY-2", at, "Request %d does not return the %s's signed reasoning in its place.", r.Number, r.Provider)
	case e.Kind == wire.Result && !e.replayed && wrong.observed != nil && wrong.observed.Kind == wire.Result:
		return l.flag("CORE-3", at, "The result that request %d gives for a call is not what its tool returned.", r.Number)
	case wrong.observed != nil && !e.anyText && slices.ContainsFunc(history, e.matches):
		return l.flag(rule, at, "The history in request %d is out of order: %s comes before %s.", r.Number, *wrong.observed, e)
	case !e.prompt.Completed() && e.prompt.Number < r.Prompt && rule != "RESUME-1":
		return l.flag("CORE-6", at, "Request %d has lost %s, which was committed before prompt %d stopped short. If that is meant, declare drops_failed_prompts.",
			r.Number, e, e.prompt.Number)
	case wrong.observed == nil || slices.ContainsFunc(l.live, func(later *entry) bool { return later.matches(*wrong.observed) }):
		return l.flag(rule, at, "The history in request %d has lost %s.", r.Number, e)
	default:
		return l.flag(rule, at, "The history in request %d has altered %s.", r.Number, e)
	}
}

// historyRule blames resuming once there has been a restart.
func (l *ledger) historyRule(r *timeline.Request, otherwise string) string {
	if slices.ContainsFunc(l.Restarts, func(restart timeline.Restart) bool { return restart.At.Before(r.Received) }) {
		return "RESUME-1"
	}
	return otherwise
}
