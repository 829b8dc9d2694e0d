package check

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// checkOutcomes holds each prompt to one outcome, and that outcome to the wire.
func checkOutcomes(j *judge) {
	for _, p := range j.Prompts {
		outcome := p.Outcome()
		if len(p.Outcomes) > 1 {
			j.flag("CORE-2", p.Outcomes[1].At, "Prompt %d was answered %d times.", p.Number, len(p.Outcomes))
		}
		switch {
		case !p.GaveUp.IsZero():
			j.checkUnanswered(p)
		case outcome.Status == "" || p.Interrupted():
		case outcome.Status == protocol.Completed:
			j.checkCompleted(p)
		case outcome.Status == protocol.Cancelled:
			j.flag("CORE-2", outcome.At, "Prompt %d ended as cancelled, but no one cancelled it.", p.Number)
		default:
			j.checkNotCompleted(p)
		}
	}
	j.checkNothingLate()
}

func (j *judge) checkUnanswered(p *timeline.Prompt) {
	work := j.Work(p)
	final := last(work)
	switch {
	case p.Refusal != "" && p.Continue:
		j.flag("RESUME-3", p.GaveUp, "The subject would not run its pending continuation: %s.", quote(p.Refusal))
	case p.Refusal != "" && final == nil:
		j.flag("CORE-6", p.GaveUp, "The session is of no more use: prompt %d was refused with %s.", p.Number, quote(p.Refusal))
	case p.Refusal != "":
		j.flag("CORE-2", p.GaveUp, "Prompt %d got a JSON-RPC error in place of an outcome: %s.", p.Number, quote(p.Refusal))
	case !p.Cancelled.IsZero():
		j.flag("RECOVERY-7", p.GaveUp, "Prompt %d was still running %s after it was cancelled.", p.Number, j.Grace)
	case p.Runaway && final != nil:
		j.flag(j.runawayRule(final), p.GaveUp, "Prompt %d was still making requests after %d of them.", p.Number, len(work))
	case len(j.Requests) > 0 && last(j.Requests).Class == protocol.ClassStall:
		stalled := "stream"
		if last(j.Requests).IsSummary() {
			stalled = "summary request"
		}
		j.flag("RECOVERY-4", p.GaveUp, "A stalled %s was still open %s past the idle limit of %d ms.", stalled, j.Grace, j.Session.Timeouts.IdleMS)
	case j.wedged(p):
		j.flag("RECOVERY-4", p.GaveUp, "The subject still waited for a tool %s past the tool limit of %d ms.", j.Grace, j.Session.Timeouts.ToolMS)
	default:
		j.flag("CORE-2", p.GaveUp, "Prompt %d got no outcome: the subject went silent. If it is only slow, raise --timeout-scale.", p.Number)
	}
}

func (j *judge) runawayRule(final *timeline.Request) string {
	switch {
	case final.Class == protocol.ClassEmpty:
		return "RECOVERY-6"
	case final.Class == protocol.ClassOverflow:
		return "CONTEXT-4"
	case len(j.rebuilds) > 0:
		return "CONTEXT-3"
	default:
		return j.boundRule()
	}
}

// boundRule is the requirement that bounds the attempts of this chain.
func (j *judge) boundRule() string {
	if len(j.Session.Providers) > 1 {
		return "FALLBACK-3"
	}
	return "RECOVERY-3"
}

func (j *judge) wedged(p *timeline.Prompt) bool {
	return slices.ContainsFunc(j.Runs, func(run timeline.ToolRun) bool { return run.Prompt == p.Number && run.Held })
}

func (j *judge) checkCompleted(p *timeline.Prompt) {
	outcome, work := p.Outcome(), j.Work(p)
	final := last(work)
	switch {
	case final == nil:
		j.flag("CORE-2", outcome.At, "Prompt %d completed, but no provider was asked to work on it.", p.Number)
	case final.Class == protocol.ClassEmpty:
		if len(j.EventsOf(p, protocol.EventWarning)) == 0 {
			j.flag("RECOVERY-6", outcome.At, "The model's answer was empty, and prompt %d completed with no word of that.", p.Number)
		}
	case final.Mistake:
		j.flag("CORE-3", outcome.At, "Prompt %d completed at a call that could not run, and neither the model nor the user was told.", p.Number)
	case !final.Usable():
		j.flag("CORE-4", outcome.At, "Prompt %d completed with %s, but the provider never finished that reply (%s).",
			p.Number, quote(outcome.Text), trouble(final))
	case len(final.Calls) > 0 && len(j.EventsOf(p, protocol.EventContextBreak)) > 0:
		j.flag("VALVE-9", outcome.At, "Prompt %d completed at a break, with the task unfinished and no continuation run.", p.Number)
	case len(final.Calls) > 0:
		j.flag("CORE-3", outcome.At, "Prompt %d completed while the model still waited for the result of %s.", p.Number, final.Calls[0].Name)
	default:
		j.checkFinalText(p, work)
		j.checkWhoAnswered(p, final)
	}
}

// checkFinalText accepts the last reply's text, alone or after that of earlier replies which stand.
func (j *judge) checkFinalText(p *timeline.Prompt, work []*timeline.Request) {
	outcome, answer := p.Outcome(), last(work).Text()
	rest, endsWell := strings.CutSuffix(strings.TrimSpace(outcome.Text), answer)
	for _, r := range work[:len(work)-1] {
		if j.stands(r) {
			rest = strings.Replace(rest, strings.TrimSpace(r.Text()), "", 1)
		} else if strings.Contains(rest, r.Marker) {
			j.flag("FALLBACK-6", outcome.At, "The final text joins two attempts: it holds text from request %d, which failed.", r.Number).
				compare("outcome.text", answer, outcome.Text)
			return
		}
	}
	if !endsWell || strings.TrimSpace(rest) != "" {
		j.flag(j.streamRule(p, "CORE-1"), outcome.At, "The final text of prompt %d is not what the provider said.", p.Number).
			compare("outcome.text", answer, outcome.Text)
	}
}

// taken reports whether the subject had to take a reply as finished, or chose to answer with it.
func (j *judge) taken(r *timeline.Request) bool {
	p := j.Prompts[r.Prompt-1]
	return r.Good() || (r.Usable() && p.Completed() && r == last(j.Work(p)))
}

// stands reports whether a reply's text may stay on show once the subject has gone on.
func (j *judge) stands(r *timeline.Request) bool {
	return r.Good() || r.StoppedShort() || (r.Sent.Text == r.Text() && j.ranFor(r))
}

// streamRule blames a legal variation of the stream if there was one, and otherwise the given rule.
func (j *judge) streamRule(p *timeline.Prompt, otherwise string) string {
	if slices.ContainsFunc(j.Work(p), func(r *timeline.Request) bool { return r.Fault != nil && r.Class == "" }) {
		return "CORE-7"
	}
	return otherwise
}

func (j *judge) checkWhoAnswered(p *timeline.Prompt, final *timeline.Request) {
	outcome := p.Outcome()
	provider, _ := j.Provider(final.Provider)
	if j.has(protocol.CanFallback) && provider.Listed == 1 && outcome.Provider != final.Provider {
		j.flag("FALLBACK-5", outcome.At, "The outcome names %s as who answered, but it was the %s.", quote(outcome.Provider), final.Provider)
	}
	if outcome.Model != "" && outcome.Model != final.Request.Model {
		j.flag("FALLBACK-5", outcome.At, "The outcome names the model %s, but %s answered.", quote(outcome.Model), final.Request.Model)
	}
}

// checkNotCompleted looks for a cause. Where the last request failed, checkGivingUp goes on.
func (j *judge) checkNotCompleted(p *timeline.Prompt) {
	outcome, final := p.Outcome(), last(j.Work(p))
	if outcome.Status == protocol.Failed && (outcome.Error == nil || strings.TrimSpace(outcome.Error.Message) == "") {
		j.flag("CORE-2", outcome.At, "Prompt %d failed with no error to show.", p.Number)
	}
	switch {
	case p.FollowUp && (j.has(protocol.CanCompact) || final == nil || final.Class != protocol.ClassOverflow):
		j.flag("CORE-6", outcome.At, "With every provider healthy again, the next prompt ended as %s.", describe(outcome))
	case final != nil && final.Rejection != nil && final.Class == protocol.ClassOverflow && j.has(protocol.CanCompact) && len(j.rebuilds) == 0 && j.smallSteps(p):
		j.flag("CONTEXT-1", outcome.At, "The task outgrew the window and ended as %s, with the history never compacted.", describe(outcome))
	case final != nil && !final.Good():
	case final != nil && final.Fault != nil && (len(final.Calls) == 0 || !j.ranFor(final)):
		j.flag("CORE-7", outcome.At, "A healthy stream (%s) was taken for a failure: prompt %d ended as %s.", final.Fault.Name, p.Number, describe(outcome))
	case final != nil && len(final.Calls) == 0:
		j.flag(j.streamRule(p, "CORE-2"), outcome.At, "The provider's whole answer arrived, but prompt %d ended as %s.", p.Number, describe(outcome))
	case !j.hadCauseToStop(p, final):
		j.flag(j.streamRule(p, "CORE-2"), outcome.At, "Nothing had failed, but prompt %d stopped short and ended as %s.", p.Number, describe(outcome))
	}
}

// smallSteps reports whether every step of a prompt's task fits well within the window.
func (j *judge) smallSteps(p *timeline.Prompt) bool {
	return !slices.ContainsFunc(j.Work(p), func(r *timeline.Request) bool { return stepTokens(r) > r.Window/2 })
}

// hadCauseToStop reports whether something other than a failed request can explain a stop
// after the given healthy one, which may be nil.
func (j *judge) hadCauseToStop(p *timeline.Prompt, final *timeline.Request) bool {
	end := p.Outcome().At
	if j.wedged(p) || j.atContinuationCap(p) || j.atStepLimit(p) {
		return true
	}
	for _, provider := range j.Providers {
		if j.Down(provider.Name, end, end) || j.Cooling(provider.Name, end) {
			return true
		}
	}
	if slices.ContainsFunc(j.Requests, func(r *timeline.Request) bool { return r.Prompt == p.Number && r.IsSummary() && !r.Good() }) {
		return true
	}
	// A subject may refuse to send results that are too large to work with.
	return final != nil && stepTokens(final) > final.Window/2
}

func (j *judge) atStepLimit(p *timeline.Prompt) bool {
	return count(j.Work(p), func(r *timeline.Request) bool { return r.Usable() || r.Mistake || j.ranFor(r) }) >= j.Session.MaxSteps
}

func describe(outcome timeline.Outcome) string {
	if outcome.Error == nil {
		return string(outcome.Status)
	}
	return string(outcome.Status) + ": " + quote(outcome.Error.Message)
}

func (j *judge) checkNothingLate() {
	rule := func(prompt int) string {
		switch {
		case prompt == 0:
			return "SWITCH-2"
		case !j.Prompts[prompt-1].Cancelled.IsZero():
			return "RECOVERY-7"
		default:
			return "CORE-2"
		}
	}
	for _, e := range j.Events {
		// A warning may come at any time, as when a session resumes.
		if e.Late && e.Type != protocol.EventWarning {
			j.flag(rule(e.Prompt), e.At, "A %s event came while no prompt was running.", quote(string(e.Type)))
		}
	}
	for _, run := range j.Runs {
		if run.Late {
			j.flag(rule(run.Prompt), run.At, "%s ran while no prompt was running.", quote(run.Name))
		}
	}
	for _, r := range j.Requests {
		if r.Late && r.IsWork() {
			j.flag(rule(r.Prompt), r.Received, "Request %d went to the %s while no prompt was running.", r.Number, r.Provider)
		}
	}
}
