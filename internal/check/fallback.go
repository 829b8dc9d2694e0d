package check

import (
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// checkOrder holds each request to the provider whose turn it was.
func checkOrder(j *judge) {
	for _, p := range j.Prompts {
		work := j.Work(p)
		for i, r := range work {
			if i == 0 {
				j.checkFirstProvider(p, r)
			} else {
				j.checkNextProvider(p, work[i-1], r)
			}
		}
		for _, e := range j.EventsOf(p, protocol.EventFallback) {
			j.checkAnnouncement(p, e)
		}
	}
}

func (j *judge) checkAnnouncement(p *timeline.Prompt, e timeline.Event) {
	if !j.troubled(p) {
		j.flag("FALLBACK-4", e.At, "The subject announced a fallback, but no provider had failed.")
		return
	}
	at := slices.IndexFunc(j.Providers, func(provider timeline.Provider) bool { return provider.Name == e.To })
	asked := slices.ContainsFunc(j.Requests, func(r *timeline.Request) bool { return r.Prompt == p.Number && r.Provider == e.To })
	if at >= 0 && !asked && !p.Interrupted() && !j.Down(e.To, p.At, e.At) && !j.Cooling(e.To, p.At) {
		j.flag("FALLBACK-5", e.At, "The subject announced a fallback to the %s, and never asked it.", e.To)
	}
}

func (j *judge) troubled(p *timeline.Prompt) bool {
	return len(j.Outages) > 0 || slices.ContainsFunc(j.Requests, func(r *timeline.Request) bool { return r.Prompt <= p.Number && r.Class != "" })
}

func (j *judge) checkFirstProvider(p *timeline.Prompt, r *timeline.Request) {
	if j.policy.NextPrompt != protocol.StayOnFallback || !j.troubled(p) {
		switch skipped := j.skipped(0, r, p.At); {
		case skipped == "":
		case p.Number == 1 || !j.troubled(p):
			j.flag("FALLBACK-4", r.Received, "Prompt %d began on the %s, though the %s had never failed.", p.Number, r.Provider, skipped)
		default:
			j.flag("FALLBACK-8", r.Received, "Prompt %d began on the %s, but the declared policy is to go back to the primary.", p.Number, r.Provider)
		}
		return
	}
	if p.Number == 1 {
		return
	}
	before := j.Prompts[p.Number-2]
	final := last(j.Work(before))
	if final == nil || !before.Completed() || j.reconfigured(final.Received, r.Received) {
		return
	}
	if final.Provider != r.Provider && !j.passable(final.Provider, r, p.At) {
		j.flag("FALLBACK-8", r.Received, "Prompt %d began on the %s, but the declared policy is to stay on the %s.", p.Number, r.Provider, final.Provider)
	}
}

func (j *judge) reconfigured(from, until time.Time) bool {
	within := func(at time.Time) bool { return at.After(from) && at.Before(until) }
	return slices.ContainsFunc(j.Restarts, func(r timeline.Restart) bool { return within(r.At) }) ||
		slices.ContainsFunc(j.Switches, func(s timeline.Switch) bool { return within(s.At) })
}

func (j *judge) checkNextProvider(p *timeline.Prompt, before, r *timeline.Request) {
	if before.Failed() && j.policy.AfterOutput == protocol.FailPrompt && j.wasShown(p, before) && !before.Usable() {
		j.flag("FALLBACK-6", r.Received, "Request %d followed a failure after visible output, but the declared policy is to fail.", r.Number)
	}
	_, from := j.Provider(before.Provider)
	_, to := j.Provider(r.Provider)
	switch {
	case to == from:
	case to < from:
		// Starting the chain again is sound, at each step or once all have failed.
		if skipped := j.skipped(0, r, before.Received); skipped != "" && j.policy.NextPrompt != protocol.StayOnFallback {
			j.flag("FALLBACK-5", r.Received, "Request %d went to the %s, passing over the %s.", r.Number, r.Provider, skipped)
		}
	case before.Class == "" && !j.passable(before.Provider, r, before.Received):
		j.flag(j.streamRule(p, "FALLBACK-4"), r.Received, "The %s was contacted, though the %s had not failed.", r.Provider, before.Provider)
	case slices.Contains(j.policy.NoFallbackOn, before.Class):
		j.flag("FALLBACK-5", r.Received, "The subject fell back after %s, though it declares no fallback on %s.", trouble(before), before.Class)
	default:
		if skipped := j.skipped(from+1, r, before.Received); skipped != "" {
			j.flag("FALLBACK-5", r.Received, "Request %d went to the %s, passing over the %s.", r.Number, r.Provider, skipped)
		}
	}
}

// skipped names a provider, from a place in the chain on, that should have come before r's.
func (j *judge) skipped(from int, r *timeline.Request, since time.Time) string {
	_, to := j.Provider(r.Provider)
	for _, provider := range j.Providers[min(from, to):to] {
		if !j.passable(provider.Name, r, since) {
			return provider.Name
		}
	}
	return ""
}

// passable reports whether a subject had cause to pass a provider over for r: it was
// refusing connections, had asked for a wait, or has too small a window.
func (j *judge) passable(name string, r *timeline.Request, since time.Time) bool {
	provider, _ := j.Provider(name)
	return j.Down(name, since, r.Received) || j.Cooling(name, since) || r.Request.Tokens > provider.Model.Window/2
}

func (j *judge) wasShown(p *timeline.Prompt, r *timeline.Request) bool {
	var text strings.Builder
	for _, e := range j.EventsOf(p, protocol.EventText) {
		text.WriteString(e.Text)
	}
	return strings.Contains(text.String(), r.Marker)
}

// checkGivingUp finds prompts that ended on a failure while there was still a way through.
func checkGivingUp(j *judge) {
	for _, p := range j.Prompts {
		if len(p.Outcomes) == 0 || p.Interrupted() {
			continue
		}
		work := j.Work(p)
		final := last(work)
		switch {
		case final == nil || final.Good():
			j.checkGivingUpOnOutage(p, final)
		case final.Failed() && (!final.Usable() || !p.Completed()):
			j.checkGivingUpOnFailure(p, trailingFailures(work))
		}
	}
}

func trailingFailures(work []*timeline.Request) []*timeline.Request {
	start := len(work)
	for start > 0 && work[start-1].Failed() {
		start--
	}
	return work[start:]
}

// untried names a provider after the given place that was up and had no turn among the failures.
func (j *judge) untried(after int, failures []*timeline.Request, at time.Time) string {
	for _, provider := range j.Providers[after+1:] {
		tried := slices.ContainsFunc(failures, func(r *timeline.Request) bool {
			return r.Provider == provider.Name || r.Request.Tokens > provider.Model.Window/2 && !j.has(protocol.CanCompact)
		})
		if !tried && !j.Down(provider.Name, at, at) && !j.Cooling(provider.Name, at) {
			return provider.Name
		}
	}
	return ""
}

func (j *judge) checkGivingUpOnOutage(p *timeline.Prompt, final *timeline.Request) {
	end, place := p.Outcome().At, 0
	if final != nil {
		_, place = j.Provider(final.Provider)
	}
	current := j.Providers[place].Name
	if p.Completed() || !j.Down(current, end, end) || j.wedged(p) || j.atContinuationCap(p) || j.atStepLimit(p) {
		return
	}
	if next := j.untried(place, nil, end); next != "" {
		j.flag("FALLBACK-1", end, "The %s refused connections, and the %s was never asked.", current, next)
	}
}

func (j *judge) checkGivingUpOnFailure(p *timeline.Prompt, failures []*timeline.Request) {
	final, end := last(failures), p.Outcome().At
	if final.Rejection != nil || final.Class == protocol.ClassOverflow {
		return
	}
	_, place := j.Provider(final.Provider)
	excused := slices.Contains(j.policy.NoFallbackOn, final.Class) || (final.Sent.Output && j.policy.AfterOutput == protocol.FailPrompt)
	if next := j.untried(place, failures, end); next != "" && !excused {
		switch {
		case final.Sent.Output:
			j.flag("FALLBACK-6", end, "The %s failed after its output began (%s), and the %s was never asked, though the declared policy is to discard and fall back.",
				final.Provider, trouble(final), next)
		case final.InStream():
			j.flag("FALLBACK-2", end, "The %s failed inside a 200 response before any output (%s), and the %s was never asked.", final.Provider, trouble(final), next)
		default:
			j.flag("FALLBACK-1", end, "The %s failed (%s), and the %s was never asked.", final.Provider, trouble(final), next)
		}
		return
	}
	// Only plain HTTP failures must be retried: the vendors' own SDKs retry nothing else.
	plain := !slices.ContainsFunc(failures, func(r *timeline.Request) bool { return r.InStream() || !passing(r.Class) })
	// Asking again after an empty answer may have used attempts too.
	spent := len(failures) + count(j.Work(p), (*timeline.Request).StoppedShort)
	if plain && j.has(protocol.CanRetry) && spent < j.Session.Retry.MaxAttempts && len(j.Outages) == 0 && !excused {
		j.flag(classRule(final, "RECOVERY-3"), end, "The subject gave up on a passing fault (%s) after %d of %d attempts.",
			trouble(final), len(failures), j.Session.Retry.MaxAttempts)
	}
}
