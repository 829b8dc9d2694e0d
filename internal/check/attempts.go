package check

import (
	"cmp"
	"net/http"
	"time"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	endlessRequests = spec.Kind{
		ID: "endless-requests", Requirement: "RECOVERY-3", Severity: spec.Major,
		Title: "Requests go on without end",
		Why:   "The prompt never ends, and each round is billed and adds to the provider's load.",
		Fix:   "Keep one count for each reply that no fallback, compaction or nudge resets, and fail when it runs out.",
	}
	tooManyAttempts = spec.Kind{
		ID: "too-many-attempts", Requirement: "RECOVERY-3", Severity: spec.Minor,
		Title: "A request is tried more often than the settings allow",
		Why:   "An outage takes several times as long to report, and multiplies the load on the provider.",
		Fix:   "Retry in one layer only. The vendors' SDKs retry twice by default, so turn that off.",
	}
	hopelessRetried = spec.Kind{
		ID: "hopeless-retried", Requirement: "RECOVERY-2", Severity: spec.Minor,
		Title: "An error that waiting cannot cure is retried",
		Why:   "A bad key or a spent quota is reported late, after requests that could never work.",
		Fix:   "Do not retry 400, 401, 403 or a refusal. Read a 429's code: a spent quota is not a rate limit.",
	}
	noBackoff = spec.Kind{
		ID: "no-backoff", Requirement: "RECOVERY-3", Severity: spec.Minor,
		Title: "A retry comes sooner than the backoff allows",
		Why:   "The attempts are used up before the provider can recover.",
		Fix:   "Pause for the configured backoff. If the runtime's backoff is fixed, declare fixed_backoff_ms.",
	}
)

var attemptCheck = Check{
	Kinds: kinds(endlessRequests, tooManyAttempts, hopelessRetried,
		noBackoff), Needs: needs(timeline.Wire), Run: checkAttempts,
}

// checkAttempts bounds the tries at one reply, for each provider, and wants a pause between them.
func checkAttempts(j *judge) {
	for _, p := range j.Prompts {
		for _, thread := range j.Threads(p) {
			checkThreadAttempts(j, thread)
		}
		work := j.Work(p)
		if final := last(work); p.Runaway && !p.GaveUp.IsZero() && p.Cancelled.IsZero() && final != nil {
			j.flag(endlessRequests, p.GaveUp, "Prompt %d was still making requests after %d of them.", p.Number, len(work)).
				during(cmp.Or(
					when(final.Class == protocol.ClassEmpty, afterEmptyAnswer),
					when(final.Class == protocol.ClassOverflow, afterOverflow),
					when(len(j.rebuilds) > 0, whileCompacting),
					j.chained(),
				))
		}
	}
}

func checkThreadAttempts(j *judge, thread []*timeline.Request) {
	tries, empties := map[string][]*timeline.Request{}, map[string]int{}
	for _, r := range thread {
		earlier := tries[r.Provider]
		if len(earlier) > 0 {
			checkRetry(j, earlier, r)
		}
		tries[r.Provider] = append(earlier, r)
		switch {
		case r.Class == protocol.ClassEmpty:
			clear(tries)
			empties[r.Provider]++
			if empties[r.Provider] > cmp.Or(j.AttemptLimit, j.Session.Retry.MaxAttempts, unconfiguredAttempts)+emptyAttempts {
				j.flag(tooManyAttempts, r.Received, "The %s was asked again after each of %d empty answers.",
					r.Provider, empties[r.Provider]-1).during(afterEmptyAnswer)
			}
		case r.Class == "" || r.Class == protocol.ClassLimit || r.Class == protocol.ClassOverflow || j.ranFor(r):
			clear(tries)
		}
	}
}

// passesForRateLimit is true of Bedrock's daily cap, which has the status and code of its rate limit, and says to wait.
func passesForRateLimit(r *timeline.Request) bool {
	return r.Request.Dialect == wire.Bedrock && r.Status == http.StatusTooManyRequests
}

func attemptLimit(j *judge) int {
	if j.AttemptLimit == 0 && j.has(protocol.CanRetry) {
		return j.Session.Retry.MaxAttempts * max(j.policy.InnerAttempts, 1)
	}
	return cmp.Or(j.AttemptLimit, unconfiguredAttempts)
}

func checkRetry(j *judge, earlier []*timeline.Request, r *timeline.Request) {
	provider, _ := j.Provider(r.Provider)
	before := last(earlier)
	if most := attemptLimit(j) * provider.Listed; len(earlier) >= most {
		j.flag(tooManyAttempts, r.Received, "The %s was tried %d times for one reply, and the limit is %d.",
			r.Provider, len(earlier)+1, most).during(j.chained())
	}
	unchanged := count(earlier, func(e *timeline.Request) bool {
		return Hopeless(e.Class) && e.Request.Tokens == r.Request.Tokens
	})
	if Hopeless(before.Class) && !passesForRateLimit(before) && unchanged >= (1+j.policy.HopelessRetries)*provider.Listed {
		j.flag(hopelessRetried, r.Received, "Request %d was resent unchanged after %s, which no wait can cure.",
			r.Number, trouble(before)).during(wording(before))
	}
	// A lost connection may be remade at once, and a wait that was asked for replaces the backoff.
	backsOff := before.Status >= 400 && transient(before.Class) && before.Fault != nil && before.Fault.Wait == 0
	// A vendor's client keeps its own pauses between the inner attempts.
	inner := j.policy.FixedBackoffMS == 0 && len(earlier)%max(j.policy.InnerAttempts, 1) != 0
	if !backsOff || inner || provider.Listed > 1 || !j.has(protocol.CanRetry) {
		return
	}
	backoff := time.Duration(cmp.Or(j.policy.FixedBackoffMS, j.Session.Retry.BackoffMS)) * time.Millisecond
	if pause := r.Received.Sub(before.Fault.At); pause < min(backoff/2, time.Second) {
		j.flag(noBackoff, r.Received, "Request %d retried the %s after %s, and the backoff is %s.",
			r.Number, r.Provider, pause.Round(time.Millisecond), backoff)
	}
}
