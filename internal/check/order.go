package check

import (
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	healthyProviderSkipped = spec.Kind{
		ID: "healthy-provider-skipped", Requirement: "FALLBACK-4", Severity: spec.Major,
		Title: "A fallback is used while the provider before it is healthy",
		Why:   "Prompts go to a model and a company that the user chose only for outages.",
		Fix:   "Fall back only after an error, and keep the record of failed providers for each session or key.",
	}
	chainOutOfOrder = spec.Kind{
		ID: "chain-out-of-order", Requirement: "FALLBACK-5", Severity: spec.Minor,
		Title: "Providers are not tried in the order of the chain",
		Why:   "A worse or dearer model answers while a better one is up.",
		Fix:   "Move on by one provider at a time. " + convertsHistory,
	}
	nextPromptMisrouted = spec.Kind{
		ID: "next-prompt-misrouted", Requirement: "FALLBACK-8", Severity: spec.Minor,
		Title: "After a fallback, the next prompt does not start where the policy says",
		Why:   "The session stays on a fallback unnoticed, or waits for a dead primary at each prompt.",
		Fix:   "Reset the place in the chain at each prompt, or declare next_prompt as stay. " + convertsHistory,
	}
	fallbackAgainstPolicy = spec.Kind{
		ID: "fallback-against-policy", Requirement: "FALLBACK-5", Severity: spec.Minor,
		Title: "The runtime tries again where it has said that it would fail",
		Why:   "Users who rely on the policy get requests that they ruled out.",
		Fix:   "Mend the runtime, or the declaration's no_fallback_on and after_output.",
	}
	fallbackMisreported = spec.Kind{
		ID: "fallback-misreported", Requirement: "FALLBACK-5", Severity: spec.Minor,
		Title: "A fallback is announced that did not happen",
		Why:   "Dashboards and users are told of an outage, or of a recovery, that the wire does not show.",
		Fix:   "Send the event just before the request to the next provider.",
	}
)

var orderCheck = Check{
	Kinds: kinds(healthyProviderSkipped, chainOutOfOrder, nextPromptMisrouted, fallbackAgainstPolicy, fallbackMisreported),
	Needs: needs(timeline.Chain, timeline.Declared), Run: checkOrder,
}

// checkOrder holds each request to the provider whose turn it was.
func checkOrder(j *judge) {
	for _, p := range j.Prompts {
		work := j.Work(p)
		for i, r := range work {
			switch {
			case i > 0:
				checkNextProvider(j, p, work[i-1], r)
			case j.policy.NextPrompt == protocol.StayOnFallback && j.troubled(p):
				checkStayed(j, p, r)
			default:
				checkBeganOnPrimary(j, p, r)
			}
		}
		for _, e := range j.EventsOf(p, protocol.EventFallback) {
			checkAnnouncement(j, p, e)
		}
	}
}

func checkAnnouncement(j *judge, p *timeline.Prompt, e timeline.Event) {
	if !j.troubled(p) {
		j.flag(fallbackMisreported, e.At, "The subject announced a fallback, but no provider had failed.")
		return
	}
	known := slices.ContainsFunc(j.Providers, func(provider timeline.Provider) bool { return provider.Name == e.To })
	asked := slices.ContainsFunc(j.Requests, func(r *timeline.Request) bool {
		return r.Prompt == p.Number && r.Provider == e.To
	})
	if known && !asked && !p.Interrupted() && !j.Down(e.To, p.At, e.At) && !j.Cooling(e.To, p.At) {
		j.flag(fallbackMisreported, e.At, "The subject announced a fallback to the %s, and never asked it.", e.To)
	}
}

func checkBeganOnPrimary(j *judge, p *timeline.Prompt, r *timeline.Request) {
	switch skipped := firstSkipped(j, 0, r, p.At); {
	case skipped == "":
	case p.Number == 1 || !j.troubled(p):
		j.flag(healthyProviderSkipped, r.Received, "Prompt %d began on the %s, though the %s had never failed.",
			p.Number, r.Provider, skipped)
	default:
		j.flag(nextPromptMisrouted, r.Received,
			"Prompt %d began on the %s, but the declared policy is to go back to the primary.", p.Number, r.Provider)
	}
}

func checkStayed(j *judge, p *timeline.Prompt, r *timeline.Request) {
	if p.Number == 1 {
		checkBeganOnPrimary(j, p, r)
		return
	}
	before := j.Prompts[p.Number-2]
	final := last(j.Work(before))
	if final == nil || !before.Completed() || j.reconfigured(final.Received, r.Received) {
		return
	}
	if final.Provider != r.Provider && !skippable(j, final.Provider, r, p.At) {
		j.flag(nextPromptMisrouted, r.Received, "Prompt %d began on the %s, but the declared policy is to stay on the %s.",
			p.Number, r.Provider, final.Provider)
	}
}

func checkNextProvider(j *judge, p *timeline.Prompt, before, r *timeline.Request) {
	// A gateway's client goes on to the next step once it has run the calls. That is no second attempt by the gateway.
	nextStep := j.Saw(timeline.Gateway) && j.ranFor(before)
	failedInSight := before.Failed() && wasShown(j, p, before) && !before.Usable()
	if failedInSight && j.policy.AfterOutput == protocol.FailPrompt && !nextStep {
		rule := "the declared policy is to fail"
		if j.Saw(timeline.Gateway) {
			rule = "a gateway cannot take back what it has sent"
		}
		j.flag(fallbackAgainstPolicy, r.Received,
			"Request %d followed a failure after visible output, but %s.", r.Number, rule).during(afterOutput)
	}
	_, from := j.Provider(before.Provider)
	_, to := j.Provider(r.Provider)
	skipped := ""
	switch {
	case to == from:
	case to < from:
		// Starting the chain again is sound, at each step or once all have failed.
		if j.policy.NextPrompt != protocol.StayOnFallback {
			skipped = firstSkipped(j, 0, r, before.Received)
		}
	case before.Class == "" && !skippable(j, before.Provider, r, before.Received):
		j.flag(healthyProviderSkipped, r.Received, "The %s was contacted, though the %s had not failed.",
			r.Provider, before.Provider).during(j.framing(p))
	case slices.Contains(j.policy.NoFallbackOn, before.Class):
		j.flag(fallbackAgainstPolicy, r.Received, "The subject fell back after %s, though it declares no fallback on %s.",
			trouble(before), before.Class)
	default:
		skipped = firstSkipped(j, from+1, r, before.Received)
	}
	if skipped != "" {
		j.flag(chainOutOfOrder, r.Received, "Request %d went to the %s, passing over the %s.", r.Number, r.Provider, skipped)
	}
}

// firstSkipped names a provider, from a place in the chain on, that should have come before r's.
func firstSkipped(j *judge, from int, r *timeline.Request, since time.Time) string {
	_, to := j.Provider(r.Provider)
	for _, provider := range j.Providers[min(from, to):to] {
		if !skippable(j, provider.Name, r, since) {
			return provider.Name
		}
	}
	return ""
}

// skippable reports whether a subject had cause to pass a provider over for r: it was
// refusing connections, had asked for a wait, has too small a window, or had just failed a summary request.
func skippable(j *judge, name string, r *timeline.Request, since time.Time) bool {
	failedSummary := func(s *timeline.Request) bool { return s.Provider == name && s.IsSummary() && s.Failed() }
	return j.Down(name, since, r.Received) || j.Cooling(name, since) || j.tooSmall(name, r) ||
		slices.ContainsFunc(j.requestsBetween(since, r.Received), failedSummary)
}

func wasShown(j *judge, p *timeline.Prompt, r *timeline.Request) bool {
	var text strings.Builder
	for _, e := range j.EventsOf(p, protocol.EventText) {
		text.WriteString(e.Text)
	}
	return r.Marker != "" && strings.Contains(text.String(), r.Marker)
}
