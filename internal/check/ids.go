package check

import (
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
)

var (
	callIDsCollide = spec.Kind{
		ID: "call-ids-collide", Requirement: "REPLAY-4", Severity: spec.Major,
		Title: "Two calls get the same id",
		Why:   "Their results can be swapped, and some providers refuse the request.",
		Fix:   "Make a new id from a hash of the whole old one. Cutting ids short or dropping characters makes them collide.",
	}
	callIDChanged = spec.Kind{
		ID: "call-id-changed", Requirement: "REPLAY-1", Severity: spec.Minor,
		Title: "A call's id changes from one request to the next",
		Why:   "The prompt cache misses from that call on, and logs cannot be matched up.",
		Fix:   "Keep the id that the provider gave. Where one must be made, derive it from the call and not from chance.",
	}
	afterTranslation = Circumstance{"after ids were made valid for another provider", "REPLAY-4"}
)

func (l *ledger) checkID(e *entry, observed item, r *timeline.Request, repeated bool) {
	reader := r.Provider + " " + r.Request.Model
	earlier := e.ids[reader]
	e.ids[reader] = observed.ID
	oddIDs := e.prompt.Task != nil && e.prompt.Task.OddIDs
	switch {
	case (repeated || observed.ID != e.ID) && e.from.Provider == r.Provider && l.issuedTwice(e.ID):
		// The provider gave one id to two calls. Sending it back and making it unique are both sound.
	case repeated:
		l.flag(callIDsCollide, r.Received, "Request %d gives two calls the same id, %s.", r.Number, quote(observed.ID))
	case e.from.Provider == r.Provider && e.ID != "" && !oddIDs && observed.ID != e.ID:
		l.flag(callIDChanged, r.Received, "Request %d changed the id that the %s gave to a call.", r.Number, r.Provider).
			compare(observed.path+" id", e.ID, observed.ID)
	case earlier != "" && earlier != observed.ID && !l.listedTwice(r):
		l.flag(callIDChanged, r.Received, "One call has had two ids in requests to the %s, by request %d.",
			r.Provider, r.Number).
			during(afterTranslation).compare(observed.path+" id", earlier, observed.ID)
	}
}

func (l *ledger) issuedTwice(id string) bool {
	times := 0
	for _, r := range l.Requests {
		for _, part := range r.Reply.Parts {
			if part.Kind == wire.Call && part.ID == id && id != "" {
				times++
			}
		}
	}
	return times > 1
}
