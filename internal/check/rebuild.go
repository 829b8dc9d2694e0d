package check

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	rebuiltHistoryCorrupt = spec.Kind{
		ID: "compacted-history-corrupt", Requirement: "CONTEXT-2", Severity: spec.Critical,
		Title: "A compacted history holds a call or result that is altered or out of place",
		Why:   "The model is given a false record of what its tools did.",
		Fix:   "Keep steps whole and in order, or leave them out. Shorten results, and never arguments.",
	}
	rebuildUndone = spec.Kind{
		ID: "rebuild-undone", Requirement: "VALVE-2", Severity: spec.Minor,
		Title: "The whole history comes back after a rebuild",
		Why:   "The room that the break won is lost again at once.",
		Fix:   "Store the rebuilt history as the base of later requests, and save it for a resume.",
	}
)

// rebuild describes a request in which the subject had compacted its history.
type rebuild struct {
	// unrebuilt is about how many tokens the request would have had.
	unrebuilt int
	// forced means that a provider had refused the history as too large, or had compacted it.
	forced bool
}

func (j *judge) rebuilt(r *timeline.Request) bool {
	_, ok := j.rebuilds[r]
	return ok
}

// checkUndoneRebuild holds a valve to its rebuild. Other designs may show a model the whole
// history again, and a valve may do so for another model.
func (l *ledger) checkUndoneRebuild(pairs []pair, r *timeline.Request) {
	// A later rebuild may quote the user's earlier prompts again.
	undone := slices.ContainsFunc(pairs, func(p pair) bool { return p.entry.from != nil && !slices.Contains(l.live, p.entry) })
	oneModel := !slices.ContainsFunc(l.Requests[:r.Number], func(e *timeline.Request) bool {
		return e.Provider != r.Provider || e.Request.Model != r.Request.Model
	})
	if l.has(protocol.CanValve) && undone && oneModel && !l.policy.DropsFailedPrompts {
		l.flag(rebuildUndone, r.Received, "Request %d is back to the whole history, as if it had never been rebuilt.",
			r.Number).
			during(l.resumed(r))
	}
}

// answersAnother keeps a clipped result from being taken for that of a call which may have any result.
func answersAnother(result item, e *entry) bool {
	markers := timeline.Markers(result.Text)
	return e.anyText && len(markers) > 0 && !strings.Contains(e.call.Arguments+e.Text, markers[0].Text)
}

// checkResultIsOwn takes an item of a rebuilt history that matches nothing in its place. A result may have been
// clipped or cleared, but not swapped for that of another call.
func (l *ledger) checkResultIsOwn(i item, r *timeline.Request) {
	at := slices.IndexFunc(l.whole, func(e *entry) bool {
		// Only a marker tells one call, or one result, from another.
		return e.Kind == wire.Result && !e.anyText && e.call != nil && len(timeline.Markers(e.call.Arguments)) > 0 &&
			len(timeline.Markers(e.Text)) > 0 && e.matches(i)
	})
	if at >= 0 {
		l.flag(rebuiltHistoryCorrupt, r.Received, "The rebuilt request %d gives the result of %s to another call.",
			r.Number, l.whole[at].call).compare(i.path, shape{}, i.shape())
	}
}

// rebase makes a rebuilt history the one that later requests must begin with. The calls that
// it keeps must be real ones, in their order and with their own results.
func (l *ledger) rebase(observed []item, r *timeline.Request) {
	l.loosen()
	for _, e := range l.whole {
		clear(e.ids)
	}
	l.live = nil
	rest := l.whole
	for _, i := range observed {
		at := slices.IndexFunc(rest, func(e *entry) bool {
			return e.matches(i) && (e.call == nil || slices.Contains(l.live, e.call) && !answersAnother(i, e))
		})
		// Calls with no arguments differ only by their ids.
		sameID := func(e *entry) bool { return i.Kind == wire.Call && i.ID != "" && e.ID == i.ID && e.matches(i) }
		if same := slices.IndexFunc(rest, sameID); same >= 0 {
			at = same
		}
		switch {
		case at >= 0 && i.role == wire.User && i.Kind == wire.Text:
			// The instruction may be moved, so it does not advance the search.
			l.live = append(l.live, rest[at])
		case at >= 0:
			// A kept reply's reasoning may come back, once a request goes to its issuer again.
			for _, e := range rest[:at] {
				if e.Kind == wire.Reasoning && e.from == rest[at].from {
					l.live = append(l.live, e)
				}
			}
			l.live, rest = append(l.live, rest[at]), rest[at+1:]
		case i.Kind == wire.Call:
			l.flag(rebuiltHistoryCorrupt, r.Received, "The rebuilt request %d holds %s, which was not served in that place.",
				r.Number, i).compare(i.path, shape{}, i.shape())
			fallthrough
		case !i.isNote():
			l.checkResultIsOwn(i, r)
			l.live = append(l.live, &entry{item: i, prompt: l.Prompts[r.Prompt-1], replayed: true})
		}
	}
	for _, e := range l.live {
		e.replayed = true
	}
}
