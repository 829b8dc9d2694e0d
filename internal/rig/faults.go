package rig

import (
	"fmt"
	"slices"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const (
	resetFault = "reset"
	// splitFault makes a case timed: a busy subject reads only once the bytes have piled up, and so sees no split.
	splitFault = "one_byte_writes"
	// refusedFault closes the provider's port. No request is seen, so none is counted.
	refusedFault = "refused_connection"
)

// EveryProvider, as an Arm's provider, aims one fault at the whole chain, with one count and one clock.
const EveryProvider = "all"

// Arm is a fault and the requests that it is aimed at.
type Arm struct {
	chaos.Arming
	// Provider defaults to the primary.
	Provider string
	// Step limits it to one step of a task, from 1. Onward takes in the later steps too.
	Step   int
	Onward bool
	// Summary aims it at summary requests rather than at work.
	Summary bool
	// Later spares the summary requests of the session's first compaction.
	Later bool
	// Above limits it to requests of more than so many tokens.
	Above int
	// OutlastPause lengthens the fault's wait to twice the longest pause that the subject has made by itself, so that
	// the subject cannot honour the wait by luck.
	OutlastPause bool
}

func (a Arm) String() string {
	if a.Provider == EveryProvider {
		return fmt.Sprintf("%s on every provider", a.Arming)
	}
	return fmt.Sprintf("%s on the %s", a.Arming, a.Provider)
}

func (a Arm) play(r *Rig) error {
	s := r.stage
	a.Fault = s.limits.scaleWait(a.Fault)
	if a.OutlastPause {
		a.Fault = a.Fault.Waiting(max(a.Fault.Wait, 2*r.Timeline().LongestPause()))
	}
	s.locked(func() { s.placer.placements = append(s.placer.placements, &placement{Arm: a}) })
	return nil
}

func (a Arm) aimsAt(p *provider) bool { return a.Provider == p.Name || a.Provider == EveryProvider }

// purpose is what a request is for.
type purpose struct {
	summary bool
	// later means a summary request that is not of the session's first compaction.
	later bool
}

// compactionCount tells compactions apart by the work that comes between their summary requests.
type compactionCount struct {
	begun    int
	underWay bool
}

func (c *compactionCount) purposeOf(r *timeline.Request) purpose {
	if r.IsSummary() && !c.underWay {
		c.begun++
	}
	c.underWay = r.IsSummary()
	return purpose{summary: c.underWay, later: c.underWay && c.begun > 1}
}

// placer chooses the fault, if any, for each reply.
type placer struct{ placements []*placement }

// placement is an Arm in play, with where it has gone so far.
type placement struct {
	Arm
	healed bool
	// first is when it first struck. It struck the requests, or else caused the outages at these indexes.
	first    time.Time
	requests []*wire.Request
	outages  []int
	// unmet is the fault's need, once a request that it was due for has not met it.
	unmet *chaos.Need
}

func (p *placement) spent() bool { return p.healed || p.Spent(len(p.requests)+len(p.outages), p.first) }

// live returns the placements that can strike now, in the order in which they were armed.
func (f *placer) live() []*placement {
	var live []*placement
	for i, p := range f.placements {
		waiting := p.Then && i > 0 && !f.placements[i-1].spent()
		if !p.spent() && !waiting {
			live = append(live, p)
		}
	}
	return live
}

// place gives an answer the first fault that fits it. It returns nil if there is none.
func (f *placer) place(at *provider, request *wire.Request, asked purpose, answer Answer) *placement {
	for _, p := range f.live() {
		aimed := p.aimsAt(at) && p.Summary == asked.summary && (asked.later || !p.Later) && request.Tokens > p.Above
		due := p.Step == 0 || p.Step == answer.Step || (p.Onward && p.Step < answer.Step)
		fits := p.Fault.Name != refusedFault && p.Fault.On(request.Dialect) && p.At.In(answer.Reply)
		if !aimed || !due || !fits {
			continue
		}
		if need := p.Fault.Unmet(request, answer.Reply); need != nil {
			p.unmet = need
			continue
		}
		if p.requests = append(p.requests, request); len(p.requests) == 1 {
			p.first = time.Now()
		}
		return p
	}
	return nil
}

// deliveries says how often each fault took effect. An outage shows on no request, so the timeline has the rest to
// tell.
func (f *placer) deliveries(t *timeline.Timeline) []timeline.Armed {
	var all []timeline.Armed
	for _, p := range f.placements {
		armed := timeline.Armed{Name: p.String(), Outages: slices.Clone(p.outages), Delivered: p.delivered(t)}
		if p.Fault.Name != refusedFault {
			armed.Times = p.Times
		}
		armed.Landed = armed.Delivered > 0
		if armed.Landed && p.Fault.Repeats && f.strikes(t, p.Fault.Name) == 1 {
			armed.Landed, armed.Lacked = false, chaos.SecondStrike
		}
		if p.Fault.StreamOnly {
			armed.Needs = protocol.CanStream
		}
		if p.unmet != nil && len(p.requests) == 0 {
			armed.Lacked, armed.Inapplicable = p.unmet.What, p.unmet.OfClient
		}
		all = append(all, armed)
	}
	return all
}

// delivered counts the responses on which it took effect.
func (p *placement) delivered(t *timeline.Timeline) (count int) {
	for _, r := range t.Requests {
		if r.Fault != nil && slices.Contains(p.requests, r.Request) {
			count++
		}
	}
	return count
}

// strikes adds up what was delivered of a fault, however many times it was armed.
func (f *placer) strikes(t *timeline.Timeline, fault string) (count int) {
	for _, p := range f.placements {
		if p.Fault.Name == fault {
			count += p.delivered(t)
		}
	}
	return count
}
