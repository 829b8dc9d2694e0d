package check

import (
	"slices"
	"time"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// convertsHistory is for the kinds that show as a request that never came. The wire cannot tell why.
const convertsHistory = "Check too that the provider's client does not throw on a history that another vendor wrote."

var (
	noFallback = spec.Kind{
		ID: "no-fallback", Requirement: "FALLBACK-1", Severity: spec.Major,
		Title: "The fallback is never asked after an HTTP or connection error",
		Why:   "The prompt fails during the very outage that the fallback was set up for.",
		Fix: "Fall back on every error but those that you declare in no_fallback_on. A refused or reset connection " +
			"has no status, so a list of statuses misses it. " + convertsHistory,
	}
	noFallbackInStream = spec.Kind{
		ID: "no-fallback-in-stream", Requirement: "FALLBACK-2", Severity: spec.Major,
		Title: "The fallback is never asked when the error comes inside a 200",
		Why:   "Overloaded providers often answer 200 and then send the error as an event.",
		Fix:   "Keep the attempt open until its first output, and treat an error event before that like an HTTP error.",
	}
	noFallbackAfterOutput = spec.Kind{
		ID: "no-fallback-after-output", Requirement: "FALLBACK-6", Severity: spec.Major,
		Title: "The fallback is never asked when a reply breaks off midway",
		Why:   "The prompt fails, although the runtime declares that it discards the text and goes on.",
		Fix:   "Treat a stream that ends with no stop reason as a failed attempt. Or declare after_output as fail.",
	}
	gaveUpEarly = spec.Kind{
		ID: "gave-up-early", Requirement: "RECOVERY-3", Severity: spec.Major,
		Title: "A transient error is not retried",
		Why:   "The prompt fails where one more of the allowed attempts would have worked.",
		Fix:   "Retry 408, 429, 5xx and lost connections by status, and start the count again for each reply.",
	}
)

var givingUpCheck = Check{
	Kinds: kinds(noFallback, noFallbackInStream, noFallbackAfterOutput, gaveUpEarly),
	Needs: needs(timeline.Chain, timeline.Declared, timeline.Outcomes), Run: checkGivingUp,
}

// checkGivingUp finds prompts that ended on a failure while there was still a way through.
func checkGivingUp(j *judge) {
	for _, p := range j.Prompts {
		if len(p.Outcomes) == 0 || p.Interrupted() {
			continue
		}
		work := j.Work(p)
		summary := last(j.requestsBetween(p.At, p.Outcome().At))
		switch final := last(work); {
		case summary != nil && summary.IsSummary() && summary.Failed() && !p.Completed():
			checkGivingUpOnSummary(j, p, summary)
			if final != nil && final.Failed() {
				checkGivingUpOnFailure(j, p, trailingFailures(work))
			}
		case final == nil || final.Good():
			checkGivingUpOnOutage(j, p, final)
		case final.Failed() && (!final.Usable() || !p.Completed()):
			checkGivingUpOnFailure(j, p, trailingFailures(work))
		}
	}
}

// untried names a provider after the given place that was up and had no turn among the failures.
func untried(j *judge, after int, failures []*timeline.Request, at time.Time) string {
	for _, provider := range j.Providers[after+1:] {
		tried := slices.ContainsFunc(failures, func(r *timeline.Request) bool {
			return r.Provider == provider.Name || (j.tooSmall(provider.Name, r) && !j.has(protocol.CanCompact))
		})
		if !tried && !j.Down(provider.Name, at, at) && !j.Cooling(provider.Name, at) {
			return provider.Name
		}
	}
	return ""
}

func checkGivingUpOnOutage(j *judge, p *timeline.Prompt, final *timeline.Request) {
	end, place := p.Outcome().At, 0
	if final != nil {
		_, place = j.Provider(final.Provider)
	}
	current := j.Providers[place].Name
	if p.Completed() || j.wedged(p) || j.atContinuationCap(p) || j.atStepLimit(p) {
		return
	}
	switch next := untried(j, place, nil, end); {
	case next == "":
	case j.Down(current, end, end):
		j.flag(noFallback, end, "The %s refused connections, and the %s was never asked.", current, next)
	case final == nil && j.Cooling(current, end) && !slices.Contains(j.policy.NoFallbackOn, protocol.ClassRateLimit):
		j.flag(noFallback, end, "The %s had asked for a wait, and the %s was never asked meanwhile.", current, next)
	}
}

func checkGivingUpOnFailure(j *judge, p *timeline.Prompt, failures []*timeline.Request) {
	final, end := last(failures), p.Outcome().At
	if final.Rejection != nil || final.Class == protocol.ClassOverflow || failsByPolicy(j, final) {
		return
	}
	_, place := j.Provider(final.Provider)
	switch next := untried(j, place, failures, end); {
	case next == "":
		checkRetried(j, p, failures)
	case final.Sent.Output:
		j.flag(noFallbackAfterOutput, end, "The %s failed after its output began (%s), and the %s was never asked, "+
			"though the declared policy is to discard and fall back.", final.Provider, trouble(final), next)
	case final.InStream():
		j.flag(noFallbackInStream, end,
			"The %s failed inside a 200 response before any output (%s), and the %s was never asked.",
			final.Provider, trouble(final), next)
	default:
		j.flag(noFallback, end, "The %s failed (%s), and the %s was never asked. The prompt ended as %s.",
			final.Provider, trouble(final), next, describe(p.Outcome()))
	}
}

// checkGivingUpOnSummary is for a subject that cannot go on without its summary. That request is then owed the retries
// and the fallback of any other.
func checkGivingUpOnSummary(j *judge, p *timeline.Prompt, final *timeline.Request) {
	end := p.Outcome().At
	failures := trailingFailures(j.requestsBetween(p.At, end))
	if final.InStream() || !transient(final.Class) || failsByPolicy(j, final) || len(j.Outages) > 0 {
		return
	}
	_, place := j.Provider(final.Provider)
	if next := untried(j, place, failures, end); next != "" {
		j.flag(noFallback, end, "The %s failed a summary request (%s), and the prompt ended with the %s never asked.",
			final.Provider, trouble(final), next)
	} else {
		checkRetried(j, p, failures)
	}
}

// failsByPolicy reports whether the subject declares that such a failure ends the prompt.
func failsByPolicy(j *judge, r *timeline.Request) bool {
	return slices.Contains(j.policy.NoFallbackOn, r.Class) ||
		(r.Sent.Output && j.policy.AfterOutput == protocol.FailPrompt)
}

func checkRetried(j *judge, p *timeline.Prompt, failures []*timeline.Request) {
	// The attempts are counted for each provider.
	at := last(failures).Provider
	failures = slices.DeleteFunc(slices.Clone(failures), func(r *timeline.Request) bool { return r.Provider != at })
	// Only plain HTTP failures must be retried: the vendors' own SDKs retry nothing else.
	plain := !slices.ContainsFunc(failures, func(r *timeline.Request) bool { return r.InStream() || !transient(r.Class) })
	// Asking again after an empty answer may have used attempts too.
	spent := len(failures) + count(j.Work(p), (*timeline.Request).StoppedShort)
	if final := last(failures); plain && j.has(protocol.CanRetry) && spent < j.Session.Retry.MaxAttempts &&
		len(j.Outages) == 0 {
		j.flag(gaveUpEarly, p.Outcome().At, "The subject gave up on a transient fault (%s) after %d of %d attempts.",
			trouble(final), len(failures), j.Session.Retry.MaxAttempts).during(wording(final))
	}
}
