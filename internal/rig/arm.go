package rig

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const (
	resetFault = "reset"
	// splitFault shows nothing to a subject that is too busy to read until the bytes have piled up.
	splitFault = "one_byte_writes"
	// refusedFault closes the provider's port until Heal. No request is seen, so none is counted.
	refusedFault = "refused_connection"
)

// Arm aims a fault at one provider.
type Arm struct {
	chaos.Arming
	// Provider defaults to the primary.
	Provider string
	// Step limits it to one step of a task, from 1. Onward takes in the later steps too.
	Step   int
	Onward bool
	// Summary aims it at summary requests rather than at work.
	Summary bool
	// Above limits it to requests of more than so many tokens.
	Above int
}

func (a Arm) String() string { return fmt.Sprintf("%s on the %s", a.Arming, a.Provider) }

type arm struct {
	Arm
	healed bool
	// requests are those that it was attached to, and outage is its place in the record, from 1.
	requests []*wire.Request
	outage   int
}

// Arm arms a fault until it has fired as often as it should, or until Heal.
func (r *Rig) Arm(a Arm) error {
	a.Provider = cmp.Or(a.Provider, ProviderNames()[0])
	dialects := r.Dialects()
	names := ProviderNames()[:len(dialects)]
	place := slices.Index(names, a.Provider)
	switch {
	case place < 0:
		return fmt.Errorf("the chain has no %s; set its providers first", a.Provider)
	case place > 0 && r.setup.Fallbacks[place-1].SameBackend:
		return fmt.Errorf("the %s is the primary's backend: arm the primary", a.Provider)
	case !a.Fault.On(wire.Dialect(dialects[place])):
		return &Unsupported{Reason: fmt.Sprintf("%s does not occur on %s", a.Fault.Name, dialects[place]), Exempt: true}
	}
	if a.Summary {
		if err := r.NeedSummaries(); err != nil {
			return err
		}
	}
	if a.Fault.Class == protocol.ClassStall && !r.setup.ShortIdle {
		if err := r.Set(func(s *Setup) { s.ShortIdle = true }); err != nil {
			return fmt.Errorf("a stall needs a short idle limit: %w", err)
		}
	}
	r.timed = r.timed || a.Fault.Name == splitFault
	r.mu.Lock()
	defer r.mu.Unlock()
	r.arms = append(r.arms, &arm{Arm: a})
	return nil
}

// NeedSummaries returns Unsupported unless the subject compacts by asking for a summary.
func (r *Rig) NeedSummaries() error {
	if err := r.Need(protocol.CanCompact); err != nil {
		return err
	}
	if !r.declared.Policy.Summarizes {
		return &Unsupported{Reason: "the subject compacts without a summary request", Exempt: true}
	}
	return nil
}

// armFor picks the first armed fault that fits a request, at a step that counts from 0.
// The caller holds mu.
func (r *Rig) armFor(record *timeline.Request, request *wire.Request, step int, reply wire.Reply) *arm {
	for _, a := range r.arms {
		spent := a.healed || (a.Times > 0 && len(a.requests) >= a.Times)
		aimed := a.Provider == record.Provider && a.Summary == record.IsSummary() && request.Tokens > a.Above
		due := a.Step == 0 || a.Step == step+1 || (a.Onward && a.Step <= step)
		if !spent && aimed && due && a.Fault.Name != refusedFault && hasPosition(reply, a.At) {
			return a
		}
	}
	return nil
}

func hasPosition(reply wire.Reply, at fakes.Position) bool {
	return slices.ContainsFunc(reply.Parts, func(part wire.Part) bool {
		switch at {
		case fakes.AtText:
			return part.Kind == wire.Text
		case fakes.AtArguments, fakes.AtCall:
			return part.Kind == wire.Call
		default:
			return true
		}
	})
}

// beginOutages closes the ports that are due to be closed before a step, which counts from 1.
func (r *Rig) beginOutages(step int) error {
	var closing []*provider
	r.mu.Lock()
	for _, a := range r.arms {
		p := r.providers[slices.IndexFunc(r.providers, func(p *provider) bool { return p.Name == a.Provider })]
		if a.Fault.Name != refusedFault || a.healed || a.outage > 0 || a.Step > step {
			continue
		}
		r.record.Outages = append(r.record.Outages, timeline.Outage{Provider: p.Name, From: time.Now()})
		a.outage = len(r.record.Outages)
		if !p.down {
			p.down = true
			closing = append(closing, p)
		}
	}
	r.mu.Unlock()
	for _, p := range closing {
		if err := p.server.Refuse(); err != nil {
			return err
		}
	}
	return nil
}

// Heal disarms every fault.
func (r *Rig) Heal() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, a := range r.arms {
		a.healed = true
	}
	for _, p := range r.providers {
		if p.down {
			if err := p.server.Accept(); err != nil {
				return err
			}
			p.down = false
		}
	}
	for i := range r.record.Outages {
		outage := &r.record.Outages[i]
		outage.Until = cmp.Or(outage.Until, time.Now())
	}
	return nil
}

// landed reports whether the fault provably took effect.
func (a *arm) landed(t *timeline.Timeline) bool {
	if a.outage == 0 {
		return slices.ContainsFunc(t.Requests, func(r *timeline.Request) bool {
			return r.Fault != nil && slices.Contains(a.requests, r.Request)
		})
	}
	// A closed port sees nothing. The proof is that the subject, with work to do, went past
	// it: to a later provider, or to an outcome with no answer.
	outage := t.Outages[a.outage-1]
	within := func(at time.Time) bool {
		return at.After(outage.From) && (outage.Until.IsZero() || at.Before(outage.Until))
	}
	_, place := t.Provider(a.Provider)
	return slices.ContainsFunc(t.Requests, func(r *timeline.Request) bool {
		_, at := t.Provider(r.Provider)
		return at > place && within(r.Received)
	}) || slices.ContainsFunc(t.Prompts, func(p *timeline.Prompt) bool {
		return p.Outcome().Status == protocol.Failed && within(p.Outcome().At) && !stoppedByPolicy(t, p, place)
	})
}

// stoppedByPolicy reports whether a prompt ended before a place in the chain, as the subject declares it may.
func stoppedByPolicy(t *timeline.Timeline, p *timeline.Prompt, place int) bool {
	work, policy := t.Work(p), t.Subject.Policy
	if len(work) == 0 {
		return false
	}
	final := work[len(work)-1]
	_, at := t.Provider(final.Provider)
	return at < place && (final.StoppedShort() || slices.Contains(policy.NoFallbackOn, final.Class) ||
		(final.Failed() && final.Sent.Output && policy.AfterOutput == protocol.FailPrompt))
}
