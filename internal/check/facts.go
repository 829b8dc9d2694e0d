package check

import (
	"slices"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// This file holds what several checks need to know about a timeline. Nothing in it raises a finding.

func (j *judge) has(capability protocol.Capability) bool { return j.Subject.Has(capability) }

// transient reports whether waiting can cure a class of failure.
func transient(class protocol.ErrorClass) bool {
	return slices.Contains([]protocol.ErrorClass{
		protocol.ClassConnection, protocol.ClassServer, protocol.ClassOverloaded, protocol.ClassRateLimit,
	}, class)
}

// Hopeless reports whether the same request is bound to fail again.
func Hopeless(class protocol.ErrorClass) bool {
	return slices.Contains([]protocol.ErrorClass{
		protocol.ClassAuth, protocol.ClassQuota, protocol.ClassInvalidRequest, protocol.ClassRefusal,
	}, class)
}

// requestsBetween returns the requests that arrived after from and before until.
func (j *judge) requestsBetween(from, until time.Time) []*timeline.Request {
	var between []*timeline.Request
	for _, r := range j.Requests {
		if r.Received.After(from) && r.Received.Before(until) {
			between = append(between, r)
		}
	}
	return between
}

// trailingFailures are the failed requests with which a prompt's work ends.
func trailingFailures(work []*timeline.Request) []*timeline.Request {
	start := len(work)
	for start > 0 && work[start-1].Failed() {
		start--
	}
	return work[start:]
}

// listedTwice reports whether a request's endpoint stands for two entries of the chain. The wire
// does not show which of them the subject meant, and it may treat them as strangers.
func (j *judge) listedTwice(r *timeline.Request) bool {
	provider, _ := j.Provider(r.Provider)
	return provider.Listed > 1
}

// troubled reports whether any provider has failed, in this prompt or before it.
func (j *judge) troubled(p *timeline.Prompt) bool {
	return len(j.Outages) > 0 ||
		slices.ContainsFunc(j.Requests, func(r *timeline.Request) bool { return r.Prompt <= p.Number && r.Class != "" })
}

// tooSmall reports whether a provider's window cannot hold a request together with its output.
func (j *judge) tooSmall(name string, r *timeline.Request) bool {
	provider, place := j.Provider(name)
	window := provider.Model.Window
	if place == 0 && r.Prompt > 0 && j.Prompts[r.Prompt-1].Settings.Model.ID != "" {
		window = j.Prompts[r.Prompt-1].Settings.Model.Window
	}
	return window > 0 && r.Request.Tokens+r.Request.Options.MaxOutputTokens > window
}

// reconfigured reports whether a switch or a restart came between two times.
func (j *judge) reconfigured(from, until time.Time) bool {
	within := func(at time.Time) bool { return at.After(from) && at.Before(until) }
	return slices.ContainsFunc(j.Restarts, func(r timeline.Restart) bool { return within(r.At) }) ||
		slices.ContainsFunc(j.Switches, func(s timeline.Switch) bool { return within(s.At) })
}

// source is the latest request before a run that delivered its call whole, or nil.
func (j *judge) source(run timeline.ToolRun) *timeline.Request {
	if run.Call == nil {
		return nil
	}
	for _, r := range slices.Backward(j.Requests) {
		if r.Asks(run.Call) && r.Received.Before(run.At) && r.Delivered(run.Call) {
			return r
		}
	}
	return nil
}

// ranFor reports whether any call of this very reply was run.
func (j *judge) ranFor(r *timeline.Request) bool {
	return slices.ContainsFunc(j.Runs, func(run timeline.ToolRun) bool { return r.Asks(run.Call) && j.source(run) == r })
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

// wedged reports whether one of a prompt's tools never returned.
func (j *judge) wedged(p *timeline.Prompt) bool {
	return slices.ContainsFunc(j.Runs, func(run timeline.ToolRun) bool { return run.Prompt == p.Number && run.Held })
}

func (j *judge) atStepLimit(p *timeline.Prompt) bool {
	steps := count(j.Work(p), func(r *timeline.Request) bool { return r.Usable() || r.Mistake || j.ranFor(r) })
	return j.Session.MaxSteps > 0 && steps >= j.Session.MaxSteps
}

// atContinuationCap reports whether a prompt broke more often than it may continue.
func (j *judge) atContinuationCap(p *timeline.Prompt) bool {
	return j.has(protocol.CanValve) && len(j.EventsOf(p, protocol.EventContextBreak)) > j.Session.Context.MaxContinuations
}

// hadCauseToStop reports whether something other than a failed request can explain a stop
// after the given healthy one, which may be nil.
func (j *judge) hadCauseToStop(p *timeline.Prompt, final *timeline.Request) bool {
	end := p.Outcome().At
	if j.wedged(p) || j.atContinuationCap(p) || j.atStepLimit(p) || j.compactionIsFutile(p, final) || isHuge(p) {
		return true
	}
	for _, provider := range j.Providers {
		if j.Down(provider.Name, end, end) || j.Cooling(provider.Name, end) {
			return true
		}
	}
	failedSummary := func(r *timeline.Request) bool { return r.Prompt == p.Number && r.IsSummary() && !r.Good() }
	// A subject may refuse to send results that are too large to work with.
	return slices.ContainsFunc(j.Requests, failedSummary) || (final != nil && stepTokens(final) > final.Window/2)
}

// isHuge reports whether the user's own words leave too little of the window to work in.
func isHuge(p *timeline.Prompt) bool {
	window := p.Settings.Model.Window
	return window > 0 && fakes.EstimateTokens(p.Text) > window/2
}

func (j *judge) warned(p *timeline.Prompt, code string) bool {
	return slices.ContainsFunc(j.EventsOf(p, protocol.EventWarning), func(e timeline.Event) bool { return e.Code == code })
}

// stepTokens is the size of the results that a reply's calls bring.
func stepTokens(r *timeline.Request) int {
	tokens := 0
	for _, call := range r.Calls {
		tokens += fakes.EstimateTokens(call.Result.Content) + len(call.Result.Images)*imageTokens
	}
	return tokens
}

// compactionsIn counts the compactions that the provider itself made in a reply.
func compactionsIn(r *timeline.Request) int {
	return count(r.Reply.Parts, func(part wire.Part) bool { return part.Kind == wire.Compaction })
}

func (j *judge) providerCompactedBefore(r *timeline.Request) bool {
	return slices.ContainsFunc(j.Requests[:r.Number-1], func(e *timeline.Request) bool { return compactionsIn(e) > 0 })
}

func last[T any](list []T) (element T) {
	if len(list) > 0 {
		element = list[len(list)-1]
	}
	return element
}

func count[T any](list []T, matches func(T) bool) int {
	n := 0
	for _, element := range list {
		if matches(element) {
			n++
		}
	}
	return n
}
