package check

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	sessionBroken = spec.Kind{
		ID: "session-broken", Requirement: "CORE-6", Severity: spec.Critical,
		Title: "The session is broken for good",
		Why:   "With every provider healthy again, the next prompt still fails. The user can only start over.",
		Fix: "See what the earlier trouble left in the history: usually a call with no result, reasoning on its own, " +
			"an empty message, or arguments that are not JSON. Commit only whole steps, store {} in place of such arguments, " +
			"and release any lock when a prompt fails.",
	}
	failedWithoutCause = spec.Kind{
		ID: "failed-without-cause", Requirement: "CORE-2", Severity: spec.Major,
		Title: "A prompt fails although nothing went wrong",
		Why:   "Good work is thrown away, and the user is shown an error.",
		Fix:   "Read the outcome's error. An earlier attempt's failure, or a limit of the runtime's own, is the usual cause.",
	}
	legalStreamRejected = spec.Kind{
		ID: "legal-stream-rejected", Requirement: "CORE-7", Severity: spec.Major,
		Title: "A healthy stream in a less usual form is taken for a failure",
		Why:   "Providers and proxies do send this form, and then every prompt fails.",
		Fix:   "Use a real SSE parser, skip events and fields that are unknown, and expect any field to be null or absent.",
	}
	neverCompacted = spec.Kind{
		ID: "never-compacted", Requirement: "CONTEXT-1", Severity: spec.Major,
		Title: "A long task outgrows the window and fails",
		Why:   "Compaction does not run between the steps of one prompt, which is where agents grow.",
		Fix:   "Check the size before every request, and compact when a provider refuses one as too large.",
	}
	failedWithoutError = spec.Kind{
		ID: "failed-without-error", Requirement: "CORE-2", Severity: spec.Minor,
		Title: "A prompt fails with no message",
		Why:   "No one can tell what went wrong.",
		Fix:   "Pass on the provider's status and message.",
	}
)

var failureCheck = Check{
	Kinds: kinds(sessionBroken, failedWithoutCause, legalStreamRejected, neverCompacted, failedWithoutError),
	Needs: needs(timeline.Outcomes, timeline.Script), Run: checkFailures,
}

// checkFailures wants a cause for each prompt that did not complete. Where the last request failed, checkGivingUp goes
// on.
func checkFailures(j *judge) {
	for _, p := range j.Prompts {
		switch outcome := p.Outcome(); {
		case outcome.Status == "" || p.Completed() || p.Interrupted():
		case outcome.Status == protocol.Cancelled:
			j.flag(failedWithoutCause, outcome.At, "Prompt %d ended as cancelled, but no one cancelled it.", p.Number)
		default:
			checkNotCompleted(j, p)
		}
	}
}

func checkNotCompleted(j *judge, p *timeline.Prompt) {
	outcome, work := p.Outcome(), j.Work(p)
	if outcome.Status == protocol.Failed && (outcome.Error == nil || strings.TrimSpace(outcome.Error.Message) == "") {
		j.flag(failedWithoutError, outcome.At, "Prompt %d failed with no error to show.", p.Number)
	}
	final := last(work)
	overflowed := final != nil && final.Class == protocol.ClassOverflow
	smallSteps := !isHuge(p) && !slices.ContainsFunc(work, func(r *timeline.Request) bool { return stepTokens(r) > r.Window/2 })
	switch {
	case p.FollowUp && overflowed && j.has(protocol.CanCompact):
		j.flag(sessionBroken, outcome.At, "The history stays too large for the provider, so the next prompt too ended as %s.",
			describe(outcome)).during(afterOverflow)
	case p.FollowUp && len(j.Requests) == 0:
		// A session that never made a request was not broken by anything in it. The first prompt has the finding.
	case p.FollowUp && !overflowed:
		j.flag(sessionBroken, outcome.At, "With every provider healthy again, the next prompt ended as %s.",
			describe(outcome))
	case overflowed && final.Rejection != nil && j.has(protocol.CanCompact) && len(j.rebuilds) == 0 && smallSteps &&
		final.Window > j.policy.MinKeptTokens:
		j.flag(neverCompacted, outcome.At, "The task outgrew the window and ended as %s, with the history never compacted.",
			describe(outcome))
	case final != nil && !final.Good():
	case final != nil && final.Fault != nil && (len(final.Calls) == 0 || !j.ranFor(final)):
		j.flag(legalStreamRejected, outcome.At, "A healthy stream (%s) was taken for a failure: prompt %d ended as %s.",
			final.Fault.Name, p.Number, describe(outcome))
	case final != nil && len(final.Calls) == 0:
		j.flag(failedWithoutCause, outcome.At, "The provider's whole answer arrived, but prompt %d ended as %s.",
			p.Number, describe(outcome)).during(j.framing(p))
	case !j.hadCauseToStop(p, final):
		j.flag(failedWithoutCause, outcome.At, "Nothing had failed, but prompt %d stopped short and ended as %s.",
			p.Number, describe(outcome)).during(j.framing(p)).during(j.stoppedAtBreak(p))
	}
}
