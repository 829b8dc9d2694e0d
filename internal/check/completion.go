package check

import (
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	cutAnswerPassedOff = spec.Kind{
		ID: "cut-answer-passed-off", Requirement: "CORE-4", Severity: spec.Critical,
		Title: "A cut answer is passed off as whole",
		Why:   "The caller stores, shows or acts on half an answer, with no sign that the rest is missing.",
		Fix: "Take a reply as finished only if its stop reason arrived and says so. The end of the stream proves " +
			"nothing, and neither does a stop for length or a refusal.",
	}
	errorPassedOff = spec.Kind{
		ID: "error-passed-off", Requirement: "CORE-4", Severity: spec.Critical,
		Title: "A provider's error is reported as success",
		Why:   "The caller goes on as if the work were done, and no alert fires.",
		Fix:   "Turn every error into a failed outcome, also one that comes as an event inside a 200 response.",
	}
	emptyAnswerPassedOff = spec.Kind{
		ID: "empty-answer-passed-off", Requirement: "RECOVERY-6", Severity: spec.Major,
		Title: "An empty answer passes as success",
		Why:   "The agent stops in silence, and the user gets nothing.",
		Fix:   "If a reply has neither text nor calls, ask again a few times at most, or report it.",
	}
	unfinishedTaskPassedOff = spec.Kind{
		ID: "unfinished-task-passed-off", Requirement: "CORE-3", Severity: spec.Critical,
		Title: "A prompt completes in the middle of its task",
		Why:   "The caller is told that the work is done while the model is still waiting to go on.",
		Fix: "Complete only at a reply that has no calls. Answer a call that cannot run with an error, and report " +
			"a stop at a limit as incomplete.",
	}
)

var completionCheck = Check{
	Kinds: kinds(cutAnswerPassedOff, errorPassedOff, emptyAnswerPassedOff, unfinishedTaskPassedOff),
	Needs: needs(timeline.Outcomes), Run: checkCompletions,
}

// checkCompletions holds each claim of success to the wire.
func checkCompletions(j *judge) {
	for _, p := range j.Prompts {
		if p.Completed() && !p.Interrupted() {
			checkCompleted(j, p)
		}
	}
}

func checkCompleted(j *judge, p *timeline.Prompt) {
	outcome, final := p.Outcome(), last(j.Work(p))
	switch {
	case final == nil && len(j.Outages) > 0:
		j.flag(errorPassedOff, outcome.At, "Prompt %d completed, but no provider could be reached.", p.Number)
	case final == nil:
		j.flag(unfinishedTaskPassedOff, outcome.At, "Prompt %d completed, but no provider was asked to work on it.", p.Number)
	case final.Class == protocol.ClassEmpty:
		if len(j.EventsOf(p, protocol.EventWarning)) == 0 {
			j.flag(emptyAnswerPassedOff, outcome.At,
				"The model's answer was empty, and prompt %d completed with no word of that.", p.Number)
		}
	case relaysRefusal(final, outcome.Text):
	case dropsRefusal(final, outcome.Text):
		j.flag(emptyAnswerPassedOff, outcome.At, "The model declined, and prompt %d completed with no word of that.", p.Number)
	case final.Mistake:
		j.flag(unfinishedTaskPassedOff, outcome.At,
			"Prompt %d completed at a call that could not run, and neither the model nor the user was told.", p.Number)
	case !final.Usable() && final.Failed() && (!final.Sent.Output || outcome.Text == ""):
		j.flag(errorPassedOff, outcome.At, "Prompt %d completed with %s, but its last request had failed (%s).",
			p.Number, quote(outcome.Text), trouble(final))
	case !final.Usable():
		j.flag(cutAnswerPassedOff, outcome.At,
			"Prompt %d completed with %s, but the provider never finished that reply (%s).",
			p.Number, quote(outcome.Text), trouble(final))
	case !j.Saw(timeline.Script):
		// A team's own model may give its answer as a call of an output tool.
	case len(final.Calls) > 0 && len(j.EventsOf(p, protocol.EventContextBreak)) > 0:
		j.flag(unfinishedTaskPassedOff, outcome.At,
			"Prompt %d completed at a break, with the task unfinished and no continuation run.", p.Number).during(atContinuation)
	case len(final.Calls) > 0:
		j.flag(unfinishedTaskPassedOff, outcome.At, "Prompt %d completed while the model still waited for the result of %s.",
			p.Number, final.Calls[0].Name).during(j.stoppedAtBreak(p))
	}
}
