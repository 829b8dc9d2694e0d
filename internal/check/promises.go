package check

import (
	"slices"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var recoveryMissing = spec.Kind{
	ID: "declared-recovery-missing", Requirement: "RECOVERY-3", Severity: spec.Major,
	Title: "A prompt ends at trouble from which the runtime declares that it recovers",
	Why:   "A long task is lost to one dropped connection, empty answer, full window or mistaken call.",
	Fix: "Recover each time, and not only once in a prompt or a session. If ending the prompt is the design, " +
		"take the entry out of recovers_from.",
}

var promiseCheck = Check{
	Kinds: kinds(recoveryMissing), Needs: needs(timeline.Script, timeline.Declared, timeline.Outcomes), Run: checkPromises,
}

// checkPromises looks only at the first trouble of a reply. How often to try after that is the subject's choice.
func checkPromises(j *judge) {
	for _, p := range j.Prompts {
		work := j.Work(p)
		final := last(work)
		if final == nil || len(p.Outcomes) == 0 || p.Completed() || p.Interrupted() || len(j.Outages) > 0 {
			continue
		}
		if len(work) > 1 && !work[len(work)-2].Good() && work[len(work)-2].Provider == final.Provider {
			continue
		}
		mishap, circumstance := recoverable(j, p, final)
		if slices.Contains(j.policy.RecoversFrom, mishap) && !j.hadCauseToStop(p, nil) {
			j.flag(recoveryMissing, p.Outcome().At,
				"Prompt %d ended at request %d (%s) with no second try, though recovers_from lists %s.",
				p.Number, final.Number, trouble(final), mishap).during(circumstance)
		}
	}
}

// recoverable names the mishap that a request met, if the subject had the means to go on from it.
func recoverable(j *judge, p *timeline.Prompt, r *timeline.Request) (protocol.Mishap, Circumstance) {
	mayRetry := j.has(protocol.CanRetry) && j.Session.Retry.MaxAttempts > 1 &&
		(!r.Sent.Output || j.policy.AfterOutput != protocol.FailPrompt)
	broke := r.InStream() && (transient(r.Class) || r.Class == protocol.ClassBrokenStream)
	switch {
	// Asking again is one way to get past arguments that are not JSON, and it takes an attempt.
	case r.Mistake && !r.Failed() && (mayRetry || !r.Reply.CutCall):
		return protocol.BadCall, afterBadCall
	case broke && mayRetry:
		return protocol.BrokenStream, plainly
	case r.Class == protocol.ClassEmpty && mayRetry:
		return protocol.EmptyAnswer, afterEmptyAnswer
	case isOverflow(r) && j.has(protocol.CanCompact) && couldShrink(j, p, r):
		return protocol.Overflow, afterOverflow
	}
	return "", plainly
}

// couldShrink reports whether a refused request held older results that were worth dropping, and no compaction was tried.
func couldShrink(j *judge, p *timeline.Prompt, refused *timeline.Request) bool {
	const worthDropping = 2000
	if j.rebuilt(refused) || refused != last(j.requestsBetween(p.At, p.Outcome().At)) {
		return false
	}
	work, older := j.Work(p), 0
	for _, r := range work[:max(len(work)-2, 0)] {
		if j.rebuilt(r) {
			older = 0
		}
		if r.Good() && !slices.ContainsFunc(r.Calls, j.Denied) {
			older += stepTokens(r)
		}
	}
	return len(work) > 1 && !j.rebuilt(work[len(work)-2]) && older >= worthDropping+j.policy.MinKeptTokens
}
