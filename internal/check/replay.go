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

// followHistory holds each request to the transcript as it was served and returned.
func followHistory(j *judge) {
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
		forced = forced || (before != nil && j.smallerProviderWasDown(before, r))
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

// smallerProviderWasDown reports whether, between two requests, the subject may have compacted for a smaller window
// whose provider then refused the connection. No request shows that.
func (j *judge) smallerProviderWasDown(before, r *timeline.Request) bool {
	return before.Failed() && slices.ContainsFunc(j.Providers, func(p timeline.Provider) bool {
		return p.Model.Window > 0 && p.Model.Window < r.Window && j.Down(p.Name, before.Received, r.Received)
	})
}

func (l *ledger) loosen() {
	for _, e := range l.whole {
		e.loose = true
	}
}

// replayable reports whether a request for work could be read, and came while its prompt ran.
func replayable(r *timeline.Request) bool {
	read := r.Rejection == nil || (r.Rejection.Rule == fakes.RuleWindow && len(r.Request.Messages) > 0)
	return r.IsWork() && !r.Late && read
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
	// A request that still lacks the same entry, and has not shrunk, shows the same fault and no compaction.
	sameFault := wrong != nil && wrong.expected != nil && wrong.expected == l.lacking && r.Request.Tokens >= l.lackingAt
	l.lacking = nil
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
	if l.has(protocol.CanCompact) && (forced || max(pressure, unrebuilt) >= pressureLine(r)) && !sameFault &&
		l.lacksContent(observed, r) {
		l.rebuilds[r] = rebuild{unrebuilt: unrebuilt, forced: forced}
		l.rebase(observed, r)
		return true
	}
	l.lacking, l.lackingAt = wrong.expected, r.Request.Tokens
	l.report(*wrong, observed, r, unrebuilt)
	return false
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
	pairs := make([]pair, 0, len(entries))
	present := make(map[*entry]bool, len(entries))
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
		// Google enforces the signatures on calls. One on a text may be left out, but not changed.
		waived := e.Kind == wire.Text && observed.Signature == ""
		if e.Kind != wire.Reasoning && e.signedFor(r) && observed.Signature != e.Signature && !e.optional && !waived {
			l.flag(reasoningNotReturned, r.Received, "Request %d lost the signature that the %s put on %s.",
				r.Number, r.Provider, e).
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
