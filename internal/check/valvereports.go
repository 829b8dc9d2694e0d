package check

import (
	"time"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	breakCountWrong = spec.Kind{
		ID: "break-count-wrong", Requirement: "VALVE-5", Severity: spec.Minor,
		Title: "midturn_breaks is not the session's count of breaks",
		Why:   "Whoever reads it to diagnose a long session is misled.",
		Fix:   "Keep the count on the session, not the turn, and save it.",
	}
	compactionCountWrong = spec.Kind{
		ID: "compaction-count-wrong", Requirement: "VALVE-6", Severity: spec.Minor,
		Title: "provider_compactions is not the count of the provider's own compactions",
		Why:   "No one can tell whether the provider or the valve shortened the history.",
		Fix:   "Count each compaction block or item once, when its reply is committed.",
	}
	errorLacksCounters = spec.Kind{
		ID: "error-lacks-counters", Requirement: "VALVE-7", Severity: spec.Minor,
		Title: "A failed prompt's error lacks the valve's counters",
		Why:   "A failure after many breaks looks the same as one after none.",
		Fix:   "Add midturn_breaks and provider_compactions to every error, also when they are zero.",
	}
	capNotReported = spec.Kind{
		ID: "cap-not-reported", Requirement: "VALVE-9", Severity: spec.Minor,
		Title: "A prompt stops at the cap on continuations without saying so",
		Why:   "The user cannot tell why the task was left unfinished.",
		Fix:   "Send the warning continuation_cap.",
	}
	noUsageNotReported = spec.Kind{
		ID: "no-usage-not-reported", Requirement: "VALVE-10", Severity: spec.Minor,
		Title: "The valve has no reading, and does not say so",
		Why:   "With a provider that reports no usage, the valve is off and no one knows.",
		Fix:   "Send the warning no_usage.",
	}
)

var valveReportCheck = Check{
	Kinds: kinds(breakCountWrong, compactionCountWrong, errorLacksCounters, capNotReported, noUsageNotReported),
	Needs: needs(timeline.Events, timeline.Outcomes), Run: checkValveReports,
}

// checkValveReports wants a valve's warnings and counters to say what the record shows.
func checkValveReports(j *judge) {
	for _, p := range j.Prompts {
		if j.has(protocol.CanValve) && len(p.Outcomes) > 0 && !p.Interrupted() && len(j.Work(p)) > 0 {
			checkValveWarnings(j, p)
			checkErrorCounters(j, p)
		}
	}
}

func checkValveWarnings(j *judge, p *timeline.Prompt) {
	at := p.Outcome().At
	if j.atContinuationCap(p) && !p.Completed() && last(j.Work(p)).Good() && !j.warned(p, protocol.WarnContinuationCap) {
		j.flag(capNotReported, at, "Prompt %d stopped at the cap on continuations, after %d breaks, with no %s warning.",
			p.Number, len(j.EventsOf(p, protocol.EventContextBreak)), protocol.WarnContinuationCap)
	}
	for _, r := range j.Work(p) {
		if r.Good() && !r.Sent.Usage && !j.warned(p, protocol.WarnNoUsage) {
			j.flag(noUsageNotReported, at, "Request %d reported no usage, and the subject gave no %s warning.",
				r.Number, protocol.WarnNoUsage)
		}
	}
}

func checkErrorCounters(j *judge, p *timeline.Prompt) {
	switch outcome := p.Outcome(); {
	case outcome.Status != protocol.Failed || outcome.Error == nil:
	case outcome.Error.MidturnBreaks == nil || outcome.Error.ProviderCompactions == nil:
		j.flag(errorLacksCounters, outcome.At, "The error of prompt %d lacks midturn_breaks or provider_compactions.",
			p.Number)
	default:
		checkCounters(j, inError, counters{
			"The error", outcome.At, p.Number, *outcome.Error.MidturnBreaks, *outcome.Error.ProviderCompactions,
		})
	}
}

// counters are the session's two counts, as given somewhere after so many prompts.
type counters struct {
	where                        string
	at                           time.Time
	prompts, breaks, compactions int
}

func checkCounters(j *judge, circumstance Circumstance, given counters) {
	claimed := count(j.Events, func(e timeline.Event) bool {
		return e.Type == protocol.EventContextBreak && e.Prompt <= given.prompts
	})
	// A kill can fall between a break and its event.
	killed := count(j.Prompts[:given.prompts], func(p *timeline.Prompt) bool { return !p.Killed.IsZero() })
	if given.breaks < claimed || given.breaks > claimed+killed {
		j.flag(breakCountWrong, given.at, "%s counts %d mid-turn breaks, and the session has had %d.",
			given.where, given.breaks, claimed).during(circumstance)
	}
	least, most := 0, 0
	for _, r := range j.Requests {
		if r.Prompt <= given.prompts && r.InStream() {
			most += compactionsIn(r)
			if r.Good() {
				least += compactionsIn(r)
			}
		}
	}
	if given.compactions < least || given.compactions > most {
		j.flag(compactionCountWrong, given.at, "%s counts %d compactions by the provider, and it reported %d.",
			given.where, given.compactions, least).during(circumstance)
	}
}
