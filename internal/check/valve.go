package check

import (
	"slices"
	"strings"
	"time"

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
func (j *judge) dueBreaks(p *timeline.Prompt) (due []*timeline.Request, sure bool) {
	work := j.Work(p)
	var turn valveTurn
	murky, near := p.Continue, false
	for _, r := range work {
		reading := r.Reading()
		near = near || max(reading, r.Request.Tokens) >= r.Trigger*7/10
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

// checkValve holds a valve to its rule, and its claims to the wire.
func checkValve(j *judge) {
	if !j.has(protocol.CanValve) {
		return
	}
	justified := map[*timeline.Request]bool{}
	allSure := true
	for _, p := range j.Prompts {
		if len(p.Outcomes) == 0 && p.Killed.IsZero() {
			continue
		}
		due, sure := j.dueBreaks(p)
		claims := j.EventsOf(p, protocol.EventContextBreak)
		agrees := !sure || j.checkClaims(p, claims, due)
		allSure = allSure && sure && agrees
		if agrees {
			for i, broke := range j.brokenAt(p, claims, due, sure) {
				justified[j.checkBreak(p, broke, claims[i], i)] = true
			}
		}
		j.checkValveReports(p, claims)
	}
	for _, r := range j.Requests {
		if built, ok := j.rebuilds[r]; ok && allSure && !justified[r] && !built.forced && built.unrebuilt < r.Trigger {
			j.flag("VALVE-3", r.Received, "Request %d was rebuilt with no break to call for it.", r.Number)
		}
	}
}

// checkClaims reports the first place at which the announced breaks and the due ones part.
func (j *judge) checkClaims(p *timeline.Prompt, claims []timeline.Event, due []*timeline.Request) (agree bool) {
	at := 0
	for at < min(len(claims), len(due)) && (claims[at].Reading == 0 || claims[at].Reading == due[at].Reading()) {
		at++
	}
	missed := at < len(due) && (at == len(claims) || slices.ContainsFunc(j.Work(p), func(r *timeline.Request) bool {
		return r.Number > due[at].Number && r.Received.Before(claims[at].At) && r.Reading() == claims[at].Reading
	}))
	switch {
	case missed:
		j.flag(j.valveRule(p, "VALVE-2"), due[at].Received, "The reading of %d in request %d should have broken the turn, at a trigger of %d.",
			due[at].Reading(), due[at].Number, due[at].Trigger)
	case at < len(claims):
		j.flag(j.valveRule(p, "VALVE-3"), claims[at].At, "The subject broke the turn at a reading of %d, and the provider's readings call for no such break.", claims[at].Reading)
	default:
		return true
	}
	return false
}

// valveRule names the part of the valve's rule that a prompt's readings put in play.
func (j *judge) valveRule(p *timeline.Prompt, otherwise string) string {
	work := j.Work(p)
	near := func(a, b int) bool { return a == b || a == b-1 }
	switch {
	case len(work) == 0:
		return otherwise
	case slices.ContainsFunc(work, func(r *timeline.Request) bool { return r.Trigger != j.Trigger(j.Providers[0].Model) }):
		return "CONTEXT-5"
	case slices.ContainsFunc(work, func(r *timeline.Request) bool {
		cached := r.Reading() > r.Request.Tokens && r.Reply.Usage.CacheRead > 0
		return cached || near(r.Reading(), r.Trigger) || near(r.Reading()-work[0].Reading(), growthThatBreaks) || (r.Fault != nil && r.Class == "")
	}):
		return "VALVE-8"
	case work[0].Reading() >= work[0].Trigger:
		return "VALVE-4"
	default:
		return otherwise
	}
}

// brokenAt finds the request behind each claimed break, as far as that can be told.
func (j *judge) brokenAt(p *timeline.Prompt, claims []timeline.Event, due []*timeline.Request, sure bool) []*timeline.Request {
	if sure {
		return due[:min(len(due), len(claims))]
	}
	var found []*timeline.Request
	work := j.Work(p)
	for _, claim := range claims {
		at := -1
		for i, r := range work {
			if (j.taken(r) || j.ranFor(r) || r.StoppedShort()) && r.Reading() == claim.Reading && r.Received.Before(claim.At) {
				// Of several replies with that reading, it is the first that a rebuild follows, or else the last.
				if at = i; i+1 < len(work) && j.rebuilt(work[i+1]) && strings.Contains(timeline.Content(work[i+1].Request), claim.Continuation) {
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

// checkBreak looks on the wire for what the nth break of a prompt, from 0, promises. It returns
// the request that had to be rebuilt, if there was one.
func (j *judge) checkBreak(p *timeline.Prompt, broke *timeline.Request, claim timeline.Event, nth int) *timeline.Request {
	if broke.StoppedShort() {
		// The rule does not say what follows a break at such a reply.
		return nil
	}
	midTask := len(broke.Calls) > 0
	capped := nth >= j.Session.Context.MaxContinuations
	if midTask && !capped && claim.Continuation == "" {
		j.flag("VALVE-2", claim.At, "The break at request %d armed no continuation, though the task was unfinished.", broke.Number)
	}
	at := slices.IndexFunc(j.Requests[broke.Number:], (*timeline.Request).IsWork)
	if at < 0 {
		return nil
	}
	next := j.Requests[broke.Number+at]
	built, rebuilt := j.rebuilds[next]
	switch {
	case next.Rejection != nil && next.Class != protocol.ClassOverflow:
	case next.Prompt != p.Number && !p.Completed() && j.policy.DropsFailedPrompts:
	case !rebuilt || built.unrebuilt <= next.Request.Tokens:
		j.flag("VALVE-2", next.Received, "The subject claims a break at request %d, but request %d is not a rebuilt, smaller history.", broke.Number, next.Number)
	case next.Prompt != p.Number:
	case !midTask:
		j.flag("VALVE-2", next.Received, "A continuation ran after the final answer.")
	case capped:
		j.flag("VALVE-9", next.Received, "Continuation %d ran, and the cap is %d.", nth+1, j.Session.Context.MaxContinuations)
	case !strings.Contains(timeline.Content(next.Request), claim.Continuation):
		j.flag("VALVE-9", next.Received, "Request %d does not hold the continuation that the break armed.", next.Number)
	}
	return next
}

// atContinuationCap reports whether a prompt broke more often than it may continue.
func (j *judge) atContinuationCap(p *timeline.Prompt) bool {
	return j.has(protocol.CanValve) && len(j.EventsOf(p, protocol.EventContextBreak)) > j.Session.Context.MaxContinuations
}

func (j *judge) checkValveReports(p *timeline.Prompt, claims []timeline.Event) {
	outcome := p.Outcome()
	if p.Interrupted() || len(j.Work(p)) == 0 {
		return
	}
	if j.atContinuationCap(p) && !p.Completed() && last(j.Work(p)).Good() && !j.warned(p, protocol.WarnContinuationCap) {
		j.flag("VALVE-9", outcome.At, "Prompt %d stopped at the cap on continuations, after %d breaks, with no %s warning.", p.Number, len(claims), protocol.WarnContinuationCap)
	}
	for _, r := range j.Work(p) {
		if r.Good() && !r.Sent.Usage && !j.warned(p, protocol.WarnNoUsage) {
			j.flag("VALVE-10", outcome.At, "Request %d reported no usage, and the subject gave no %s warning.", r.Number, protocol.WarnNoUsage)
		}
	}
	if outcome.Status != protocol.Failed || outcome.Error == nil {
		return
	}
	if outcome.Error.MidturnBreaks == nil || outcome.Error.ProviderCompactions == nil {
		j.flag("VALVE-7", outcome.At, "The error of prompt %d lacks midturn_breaks or provider_compactions.", p.Number)
		return
	}
	j.checkCounters("VALVE-7", "VALVE-7", "The error", p.Number, *outcome.Error.MidturnBreaks, *outcome.Error.ProviderCompactions, outcome.At)
}

// checkCounters holds the session's two counts, after so many prompts, to the record.
func (j *judge) checkCounters(breakRule, compactionRule, where string, prompts, breaks, compactions int, at time.Time) {
	claimed := count(j.Events, func(e timeline.Event) bool { return e.Type == protocol.EventContextBreak && e.Prompt <= prompts })
	// A kill can fall between a break and its event.
	killed := count(j.Prompts[:prompts], func(p *timeline.Prompt) bool { return !p.Killed.IsZero() })
	if breaks < claimed || breaks > claimed+killed {
		j.flag(breakRule, at, "%s counts %d mid-turn breaks, and the session has had %d.", where, breaks, claimed)
	}
	least, most := 0, 0
	for _, r := range j.Requests {
		if r.Prompt <= prompts && r.InStream() {
			most += compactionsIn(r)
			if r.Good() {
				least += compactionsIn(r)
			}
		}
	}
	if compactions < least || compactions > most {
		j.flag(compactionRule, at, "%s counts %d compactions by the provider, and it reported %d.", where, compactions, least)
	}
}

func compactionsIn(r *timeline.Request) int {
	return count(r.Reply.Parts, func(part wire.Part) bool { return part.Kind == wire.Compaction })
}
