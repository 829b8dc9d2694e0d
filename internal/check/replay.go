package check

import (
	"math"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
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

// pressureLine is the size from which a runtime has any reason to compact. A quarter of the
// window is well under every threshold in real use.
func pressureLine(r *timeline.Request) int { return min(r.Window/4, r.Trigger*3/4) }

// pair is an entry and the item that replayed it.
type pair struct {
	entry    *entry
	observed item
}

// mismatch is the first place at which a request leaves the transcript. Either may be nil.
type mismatch struct {
	expected *entry
	observed *item
}

// checkReplay holds each request to the transcript as it was served and returned.
func checkReplay(j *judge) {
	l := &ledger{judge: j}
	var before *timeline.Request
	// pressure is the largest input reported since the last rebuild.
	pressure, forced := 0, false
	for _, r := range j.Requests {
		if !replayable(r) {
			continue
		}
		l.advance(r)
		if before != nil && (before.Provider != r.Provider || before.Request.Model != r.Request.Model || j.listedTwice(r)) {
			l.loosen()
			// A runtime may keep a different view of the history for each model.
			forced = forced || len(j.rebuilds) > 0
		}
		if l.follow(r, pressure, forced) {
			pressure, forced = 0, false
		}
		// Some of the rarer stop reasons say that the window is full.
		overflowed := r.Class == protocol.ClassOverflow || r.Reply.Stop == wire.StopOther
		if overflowed {
			// Leaving out reasoning is one way to make the next request smaller.
			l.loosen()
		}
		if pressure = max(pressure, r.Reading()); r.Reading() >= r.Trigger {
			// The rebuild that this calls for may come after a switch to a larger window.
			pressure = math.MaxInt
		}
		forced = forced || overflowed || compactionsIn(r) > 0
		before = r
	}
}

func (l *ledger) loosen() {
	for _, e := range l.whole {
		e.loose = true
	}
}

// replayable reports whether a request for work could be read, and came while its prompt ran.
func replayable(r *timeline.Request) bool {
	return r.IsWork() && !r.Late && (r.Rejection == nil || (r.Rejection.Rule == fakes.RuleWindow && len(r.Request.Messages) > 0))
}

// follow matches one request against the ledger, and reports whether it was rebuilt.
func (l *ledger) follow(r *timeline.Request, pressure int, forced bool) bool {
	observed := l.itemsOf(r.Request)
	pairs, wrong := l.align(l.live, observed, r)
	for _, earlier := range [][]*entry{l.rolledBack, l.whole} {
		if wrong == nil || len(l.rebuilds) == 0 || earlier == nil {
			continue
		}
		if earlierPairs, stillWrong := l.align(earlier, observed, r); stillWrong == nil {
			l.checkUndoneRebuild(earlierPairs, r)
			pairs, wrong, l.live = earlierPairs, nil, slices.Clone(earlier)
		}
	}
	if wrong == nil {
		l.accept(pairs, r)
		return false
	}
	size := 0
	for _, i := range observed {
		size += i.tokens()
	}
	left := sizeOf(l.live) - size
	unrebuilt := r.Request.Tokens + left
	if l.has(protocol.CanCompact) && (forced || max(pressure, unrebuilt) >= pressureLine(r)) && l.lacksContent(observed, r) {
		l.rebuilds[r] = rebuild{unrebuilt: unrebuilt, forced: forced}
		l.rebase(observed, r)
		return true
	}
	l.report(*wrong, observed, r, unrebuilt)
	return false
}

// checkUndoneRebuild holds a valve to its rebuild. Other designs may show a model the whole
// history again, and a valve may do so for another model.
func (l *ledger) checkUndoneRebuild(pairs []pair, r *timeline.Request) {
	undone := slices.ContainsFunc(pairs, func(p pair) bool { return !slices.Contains(l.live, p.entry) })
	oneModel := !slices.ContainsFunc(l.Requests[:r.Number], func(e *timeline.Request) bool {
		return e.Provider != r.Provider || e.Request.Model != r.Request.Model
	})
	if l.has(protocol.CanValve) && undone && oneModel && !l.policy.DropsFailedPrompts {
		l.flag(l.historyRule(r, "VALVE-2"), r.Received, "Request %d is back to the whole history, as if it had never been rebuilt.", r.Number)
	}
}

// lacksContent reports whether a request leaves out more than reasoning, whose loss alone is no compaction.
func (l *ledger) lacksContent(observed []item, r *timeline.Request) bool {
	_, wrong := l.align(
		slices.DeleteFunc(slices.Clone(l.live), func(e *entry) bool { return e.Kind == wire.Reasoning }),
		slices.DeleteFunc(slices.Clone(observed), func(i item) bool { return i.Kind == wire.Reasoning }), r)
	return wrong != nil && wrong.expected != nil
}

// align walks the entries and the items in step.
func (l *ledger) align(entries []*entry, observed []item, r *timeline.Request) ([]pair, *mismatch) {
	var pairs []pair
	present := map[*entry]bool{}
	skipNotes := func(next *entry) {
		for len(observed) > 0 && l.mayAdd(observed[0], r) && (next == nil || !next.matches(observed[0])) {
			observed = observed[1:]
		}
	}
	for _, e := range entries {
		skipNotes(e)
		switch orphan := e.call != nil && !present[e.call]; {
		case orphan:
		case len(observed) > 0 && e.matches(observed[0]):
			pairs, present[e] = append(pairs, pair{e, observed[0]}), true
			observed = observed[1:]
		case e.mayLack(r):
		case len(observed) > 0:
			return pairs, &mismatch{expected: e, observed: &observed[0]}
		default:
			return pairs, &mismatch{expected: e}
		}
	}
	if skipNotes(nil); len(observed) > 0 {
		return pairs, &mismatch{observed: &observed[0]}
	}
	return pairs, nil
}

// mayAdd allows the subject's own words: in the user's role anywhere, and in the model's where
// a reply is missing, since some providers want the roles to alternate.
func (l *ledger) mayAdd(i item, r *timeline.Request) bool {
	if !i.isNote() {
		return false
	}
	if i.role == wire.User {
		return true
	}
	for _, earlier := range l.Requests[:r.Number-1] {
		if earlier.Fault != nil && earlier.Fault.Message != "" && strings.Contains(i.Text, earlier.Fault.Message) {
			return false
		}
	}
	return len(l.rebuilds) > 0 ||
		slices.ContainsFunc(l.Prompts[:r.Prompt-1], func(p *timeline.Prompt) bool { return !p.Completed() }) ||
		slices.ContainsFunc(l.Requests[:r.Number-1], (*timeline.Request).StoppedShort)
}

// accept checks the ids and signatures of a request that holds the transcript.
func (l *ledger) accept(pairs []pair, r *timeline.Request) {
	used := map[string]bool{}
	for _, p := range pairs {
		e, observed := p.entry, p.observed
		if e.Kind != wire.Reasoning && e.signedFor(r) && observed.Signature != e.Signature && !e.optional {
			l.flag("REPLAY-2", r.Received, "Request %d lost the signature that the %s put on %s.", r.Number, r.Provider, e).
				compare(observed.path, e.shape(), observed.shape())
		}
		if e.replayed = true; e.Kind == wire.Result {
			l.checkResultMark(e, observed, r)
		}
		if e.Kind == wire.Call && e.from != nil && observed.ID != "" {
			l.checkID(e, observed, r, used[observed.ID])
			used[observed.ID] = true
		}
	}
}

func (l *ledger) checkID(e *entry, observed item, r *timeline.Request, repeated bool) {
	reader := r.Provider + " " + r.Request.Model
	earlier := e.ids[reader]
	e.ids[reader] = observed.ID
	switch {
	case repeated:
		l.flag("REPLAY-4", r.Received, "Request %d gives two calls the same id, %s.", r.Number, quote(observed.ID))
	case e.from.Provider == r.Provider && e.ID != "" && !e.prompt.Task.OddIDs && observed.ID != e.ID:
		l.flag("REPLAY-1", r.Received, "Request %d changed the id that the %s gave to a call.", r.Number, r.Provider).compare(observed.path+" id", e.ID, observed.ID)
	case earlier != "" && earlier != observed.ID && !l.listedTwice(r):
		l.flag("REPLAY-4", r.Received, "One call has had two ids in requests to the %s, by request %d.", r.Provider, r.Number).compare(observed.path+" id", earlier, observed.ID)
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
		at := slices.IndexFunc(rest, func(e *entry) bool { return e.matches(i) && (e.call == nil || slices.Contains(l.live, e.call)) })
		// Calls with no arguments differ only by their ids.
		if same := slices.IndexFunc(rest, func(e *entry) bool { return i.Kind == wire.Call && i.ID != "" && e.ID == i.ID && e.matches(i) }); same >= 0 {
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
			l.flag("CONTEXT-2", r.Received, "The rebuilt request %d holds %s, which was not served in that place.", r.Number, i).compare(i.path, shape{}, i.shape())
			fallthrough
		case !i.isNote():
			l.live = append(l.live, &entry{item: i, prompt: l.Prompts[r.Prompt-1], replayed: true})
		}
	}
	for _, e := range l.live {
		e.replayed = true
	}
}
