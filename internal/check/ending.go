package check

import (
	"slices"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	answeredTwice = spec.Kind{
		ID: "answered-twice", Requirement: "CORE-2", Severity: spec.Major,
		Title: "One prompt gets two outcomes",
		Why:   "The caller acts on the first, and the second may say the opposite.",
		Fix:   "End a prompt in one place. An error callback and a finish callback often both fire.",
	}
	promptHangs = spec.Kind{
		ID: "prompt-hangs", Requirement: "CORE-2", Severity: spec.Major,
		Title: "A prompt never ends",
		Why:   "The user waits for ever, with no answer and no error.",
		Fix:   "Make every path out of the stream end the prompt, a connection that closes early included.",
	}
	errorForOutcome = spec.Kind{
		ID: "error-in-place-of-outcome", Requirement: "CORE-2", Severity: spec.Major,
		Title: "An exception escapes in place of an outcome",
		Why:   "The caller cannot tell a provider's failure from a broken runtime.",
		Fix:   "Catch what the runtime throws, and answer with the status failed and its message.",
	}
	continuationLost = spec.Kind{
		ID: "continuation-lost", Requirement: "RESUME-3", Severity: spec.Major,
		Title: "A pending continuation does not survive a kill",
		Why:   "The task stops halfway, and the resumed session does not know that work is left.",
		Fix:   "Save the continuation with the break, and clear it only when a reply to it is committed.",
	}
	cancelIgnored = spec.Kind{
		ID: "cancel-ignored", Requirement: "RECOVERY-7", Severity: spec.Major,
		Title: "A cancel does not stop the prompt",
		Why:   "The user pressed stop and still has to wait, while tokens are billed.",
		Fix:   "Pass the abort signal to the request, to the tools and to every sleep between attempts.",
	}
	cancelMisreported = spec.Kind{
		ID: "cancel-misreported", Requirement: "RECOVERY-7", Severity: spec.Minor,
		Title: "A cancelled prompt is reported as something else",
		Why:   "The user sees an error, or a success, for work that they stopped themselves.",
		Fix:   "Look at the abort signal before classing an error or an early end.",
	}
	stallNotEnded = spec.Kind{
		ID: "stall-not-ended", Requirement: "RECOVERY-4", Severity: spec.Major,
		Title: "A stalled response is never ended",
		Why:   "One dead stream hangs the prompt, although an idle limit is set.",
		Fix:   "Start the idle timer with the request, and reset it only on real progress. Pings and comments are none.",
	}
	toolWaitNotEnded = spec.Kind{
		ID: "tool-wait-not-ended", Requirement: "RECOVERY-4", Severity: spec.Major,
		Title: "A tool that never returns hangs the prompt",
		Why:   "The prompt waits for ever, although a tool limit is set.",
		Fix:   "Race the tool against its limit, and give the model an error. Do not count on the tool to heed a signal.",
	}
)

var endingCheck = Check{
	Kinds: kinds(
		answeredTwice, promptHangs, errorForOutcome, continuationLost, cancelIgnored, cancelMisreported, stallNotEnded,
		toolWaitNotEnded, sessionBroken, noFallback,
	),
	Needs: needs(timeline.Outcomes), Run: checkEndings,
}

// checkEndings holds each prompt to one outcome, in good time.
func checkEndings(j *judge) {
	for _, p := range j.Prompts {
		if len(p.Outcomes) > 1 {
			j.flag(answeredTwice, p.Outcomes[1].At, "Prompt %d was answered %d times.", p.Number, len(p.Outcomes))
		}
		if outcome := p.Outcome(); !p.Cancelled.IsZero() && outcome.Status != "" && outcome.Status != protocol.Cancelled {
			j.flag(cancelMisreported, outcome.At, "Prompt %d was cancelled, but ended as %s.", p.Number, describe(outcome))
		}
		if !p.GaveUp.IsZero() {
			checkUnanswered(j, p)
		}
	}
}

func checkUnanswered(j *judge, p *timeline.Prompt) {
	final, latest := last(j.Work(p)), last(j.Requests)
	switch {
	case p.Refusal != "" && p.Continue:
		j.flag(continuationLost, p.GaveUp, "The subject would not run its pending continuation: %s.", quote(p.Refusal))
	case p.Refusal != "" && final == nil:
		j.flag(sessionBroken, p.GaveUp, "The session is of no more use: prompt %d was refused with %s.",
			p.Number, quote(p.Refusal))
	case p.Refusal != "":
		j.flag(errorForOutcome, p.GaveUp, "Prompt %d got a JSON-RPC error in place of an outcome: %s.",
			p.Number, quote(p.Refusal))
	case !p.Cancelled.IsZero():
		j.flag(cancelIgnored, p.GaveUp, "Prompt %d was still running %s after it was cancelled.", p.Number, j.Grace)
	case p.Runaway && final != nil:
		// checkAttempts reports it.
	case latest != nil && latest.Class == protocol.ClassStall:
		stalled := "stream"
		if latest.IsSummary() {
			stalled = "summary request"
		}
		j.flag(stallNotEnded, p.GaveUp, "A stalled %s was still open %s past the idle limit of %d ms.",
			stalled, j.Grace, j.Session.Timeouts.IdleMS)
	case slices.ContainsFunc(j.Requests, j.asksEndlessWait) && (final == nil || j.asksEndlessWait(final)):
		j.flag(noFallback, p.GaveUp, "Prompt %d was still sitting out a wait of an hour or more, with a fallback to hand.", p.Number)
	case j.wedged(p):
		j.flag(toolWaitNotEnded, p.GaveUp, "The subject still waited for a tool %s past the tool limit of %d ms.",
			j.Grace, j.Session.Timeouts.ToolMS)
	default:
		j.flag(promptHangs, p.GaveUp,
			"Prompt %d got no outcome: the subject went silent. If it is only slow, raise --timeout-scale.", p.Number)
	}
}
