package check

import (
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// growthThatBreaks is how much a turn that began over the trigger may grow.
const growthThatBreaks = 20_000

// valveTurn is the harness's own model of one turn of the valve.
type valveTurn struct {
	first, cause int
	wasUnder     bool
}

func (v *valveTurn) breaksAt(reading, trigger int) bool {
	if v.first == 0 {
		v.first = reading
	}
	if reading < trigger {
		v.wasUnder = true
		return false
	}
	didNotShrink := v.cause > 0 && v.first >= v.cause
	return !didNotShrink && (v.wasUnder || reading-v.first >= growthThatBreaks)
}

// dueBreaks returns the requests of a prompt whose readings must break the turn. sure is false
// if the rule leaves the answer open: near the trigger, after a reply that may not count.
func dueBreaks(j *judge, p *timeline.Prompt) (due []*timeline.Request, sure bool) {
	work := j.Work(p)
	var turn valveTurn
	murky, near := p.Continue, false
	for _, r := range work {
		reading := r.Reading()
		estimate := r.Request.Tokens + len(timeline.Parts(r.Request, wire.Media))*imageTokens
		near = near || max(reading, estimate) >= r.Trigger*7/10
		murky = murky || r.Trigger != work[0].Trigger && turn.first > 0 || r.Class == protocol.ClassOverflow ||
			r.Good() && reading == 0 || !r.Good() && (reading > 0 || r.Sent.Output)
		if r.Good() && reading > 0 && turn.breaksAt(reading, r.Trigger) {
			due, turn = append(due, r), valveTurn{cause: reading}
		}
	}
	if len(work) > 0 && j.listedTwice(work[0]) && len(j.Switches) > 0 {
		return due, false
	}
	return due, !near || (!murky && !p.Interrupted() && !j.wedged(p))
}

// brokenAt finds the request behind each claimed break, as far as that can be told.
func brokenAt(j *judge, p *timeline.Prompt, claims []timeline.Event, due []*timeline.Request, sure bool) []*timeline.Request {
	if sure {
		return due[:min(len(due), len(claims))]
	}
	var found []*timeline.Request
	work := j.Work(p)
	for _, claim := range claims {
		at := -1
		for i, r := range work {
			if (j.taken(r) || j.ranFor(r) || r.StoppedShort()) && r.Reading() == claim.Reading && r.Received.Before(claim.At) {
				// Of several replies with that reading, it is the first that its continuation follows, or else the last.
				if at = i; claim.Continuation != "" && i+1 < len(work) && j.rebuilt(work[i+1]) &&
					strings.Contains(timeline.Content(work[i+1].Request), claim.Continuation) {
					break
				}
			}
		}
		if at < 0 {
			break
		}
		found, work = append(found, work[at]), work[at+1:]
	}
	return found
}
