package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	breakMissed = spec.Kind{
		ID: "break-missed", Requirement: "VALVE-2", Severity: spec.Major,
		Title: "The valve does not break a turn that crossed its trigger",
		Why:   "The turn keeps growing until the provider refuses it.",
		Fix:   "After each reply, compare all of its input, cached tokens included, with the trigger of the model that gave it.",
	}
	breakUncalledFor = spec.Kind{
		ID: "break-uncalled-for", Requirement: "VALVE-3", Severity: spec.Major,
		Title: "The valve breaks a turn that it should have left alone",
		Why:   "Each needless break costs detail and the prompt cache, and repeated ones keep the task from moving.",
		Fix:   "Break at most once in a turn, count each token once, and start each continuation with no reading.",
	}
	breakWithoutRebuild = spec.Kind{
		ID: "break-without-rebuild", Requirement: "VALVE-2", Severity: spec.Major,
		Title: "A break is announced, but the history is no smaller after it",
		Why:   "The counters say that all is well while the window goes on filling.",
		Fix:   "Rebuild the history before the first request after a break, in the next prompt if this one is over.",
	}
	continuationMissing = spec.Kind{
		ID: "continuation-missing", Requirement: "VALVE-2", Severity: spec.Major,
		Title: "A break in mid-task is not followed by its continuation",
		Why:   "The model is not told to go on, so the task stops halfway.",
		Fix:   "Arm the continuation at the break, and put its text into the rebuilt request.",
	}
	continuationUncalledFor = spec.Kind{
		ID: "continuation-uncalled-for", Requirement: "VALVE-9", Severity: spec.Major,
		Title: "A continuation runs after the final answer, or past the cap",
		Why:   "The agent works on unasked, with nothing to bound the cost.",
		Fix:   "Arm a continuation only if the reply had calls, and count them against max_continuations.",
	}
)

var valveCheck = Check{
	Kinds: kinds(breakMissed, breakUncalledFor, breakWithoutRebuild, continuationMissing, continuationUncalledFor),
	Needs: needs(timeline.Script, timeline.Events), Run: checkValve,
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
		due, sure := dueBreaks(j, p)
		claims := j.EventsOf(p, protocol.EventContextBreak)
		agrees := !sure || checkClaims(j, p, claims, due)
		allSure = allSure && sure && agrees
		if agrees {
			for i, broke := range brokenAt(j, p, claims, due, sure) {
				justified[checkBreak(j, p, broke, claims[i], i)] = true
			}
		}
	}
	for _, r := range j.Requests {
		if built, ok := j.rebuilds[r]; ok && allSure && !justified[r] && !built.forced && built.unrebuilt < r.Trigger {
			j.flag(breakUncalledFor, r.Received, "Request %d was rebuilt with no break to call for it.", r.Number)
		}
	}
}

// checkClaims reports the first place at which the announced breaks and the due ones part.
func checkClaims(j *judge, p *timeline.Prompt, claims []timeline.Event, due []*timeline.Request) (agree bool) {
	at := 0
	for at < min(len(claims), len(due)) && (claims[at].Reading == 0 || claims[at].Reading == due[at].Reading()) {
		at++
	}
	missed := at < len(due) && (at == len(claims) || slices.ContainsFunc(j.Work(p), func(r *timeline.Request) bool {
		return r.Number > due[at].Number && r.Received.Before(claims[at].At) && r.Reading() == claims[at].Reading
	}))
	switch {
	case missed:
		j.flag(breakMissed, due[at].Received,
			"The reading of %d in request %d should have broken the turn, at a trigger of %d.",
			due[at].Reading(), due[at].Number, due[at].Trigger).during(partInPlay(j, p))
	case at < len(claims):
		j.flag(breakUncalledFor, claims[at].At,
			"The subject broke the turn at a reading of %d, and the provider's readings call for no such break.",
			claims[at].Reading).during(partInPlay(j, p))
	default:
		return true
	}
	return false
}

// partInPlay names the part of the valve's rule that a prompt's readings test.
func partInPlay(j *judge, p *timeline.Prompt) Circumstance {
	work := j.Work(p)
	if len(work) == 0 {
		return plainly
	}
	near := func(a, b int) bool { return a == b || a == b-1 }
	otherWindow := func(r *timeline.Request) bool { return r.Trigger != j.Trigger(j.Providers[0].Model) }
	atEdge := func(r *timeline.Request) bool {
		cached := r.Reading() > r.Request.Tokens && r.Reply.Usage.CacheRead > 0
		return cached || near(r.Reading(), r.Trigger) || near(r.Reading()-work[0].Reading(), growthThatBreaks) ||
			isVariation(r)
	}
	return cmp.Or(
		when(slices.ContainsFunc(work, otherWindow), onAnotherWindow),
		when(slices.ContainsFunc(work, atEdge), atValveEdge),
		when(work[0].Reading() >= work[0].Trigger, overTrigger),
	)
}

// checkBreak looks on the wire for what the nth break of a prompt, from 0, promises. It returns
// the request that had to be rebuilt, if there was one.
func checkBreak(j *judge, p *timeline.Prompt, broke *timeline.Request, claim timeline.Event, nth int) *timeline.Request {
	if broke.StoppedShort() {
		// The rule does not say what follows a break at such a reply.
		return nil
	}
	midTask, limit := len(broke.Calls) > 0, j.Session.Context.MaxContinuations
	if midTask && nth < limit && claim.Continuation == "" {
		j.flag(continuationMissing, claim.At,
			"The break at request %d armed no continuation, though the task was unfinished.",
			broke.Number)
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
		j.flag(breakWithoutRebuild, next.Received,
			"The subject claims a break at request %d, but request %d is not a rebuilt, smaller history.", broke.Number, next.Number)
	case next.Prompt != p.Number:
	case !midTask:
		j.flag(continuationUncalledFor, next.Received, "A continuation ran after the final answer.").during(afterBreak)
	case nth >= limit:
		j.flag(continuationUncalledFor, next.Received, "Continuation %d ran, and the cap is %d.", nth+1, limit)
	case !strings.Contains(timeline.Content(next.Request), claim.Continuation):
		j.flag(continuationMissing, next.Received, "Request %d does not hold the continuation that the break armed.",
			next.Number).
			during(atContinuation)
	}
	return next
}
