package rig

import (
	"cmp"
	"slices"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Timeline returns the record so far. Nothing changes it afterwards.
func (r *Rig) Timeline() *timeline.Timeline {
	journals := make([][]fakes.Exchange, len(r.providers))
	for i, p := range r.providers {
		journals[i] = p.server.Journal()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.record
	t.Outages, t.Armed = slices.Clone(t.Outages), slices.Clone(t.Armed)
	t.Prompts = make([]*timeline.Prompt, len(t.Prompts))
	for i, p := range r.record.Prompts {
		t.Prompts[i] = new(*p)
	}
	for i, p := range r.providers {
		t.Providers = append(t.Providers, p.Provider)
		for _, exchange := range journals[i] {
			request := *r.servedRecord(p, exchange)
			request.Exchange, request.Class = exchange, timeline.ClassOf(exchange)
			if request.Mistake {
				request.Class = cmp.Or(request.Class, protocol.ClassLimit)
			}
			t.Requests = append(t.Requests, &request)
		}
	}
	slices.SortStableFunc(t.Requests, func(a, b *timeline.Request) int { return a.Received.Compare(b.Received) })
	for i, request := range t.Requests {
		request.Number = i + 1
		place(request, t.Prompts)
	}
	if r.neighbour != nil {
		t.Neighbour = r.neighbour.Timeline()
	}
	if r.forgetful {
		served := slices.ContainsFunc(t.Requests, func(r *timeline.Request) bool { return r.IsSummary() && r.Good() })
		t.Armed = append(t.Armed, timeline.Armed{Name: "a summary without the instruction", Landed: served})
	}
	for _, a := range r.arms {
		armed := timeline.Armed{Name: a.String(), Landed: a.landed(&t)}
		if a.Fault.StreamOnly {
			armed.Needs = protocol.CanStream
		}
		t.Armed = append(t.Armed, armed)
	}
	return &t
}

// servedRecord finds the rig's record of an exchange, which a refused one may not have yet.
func (r *Rig) servedRecord(p *provider, exchange fakes.Exchange) *timeline.Request {
	if record := r.served[exchange.Request]; record != nil {
		return record
	}
	return r.register(p, exchange.Request)
}

// place finds a request's prompt by the time of its arrival, since the rig hears of a refused
// request only once the subject may have moved on.
func place(request *timeline.Request, prompts []*timeline.Prompt) {
	request.Prompt, request.Late = 0, true
	for _, p := range prompts {
		if p.At.Before(request.Received) {
			request.Prompt = p.Number
			request.Late = len(p.Outcomes) > 0 && p.Outcome().At.Before(request.Received)
		}
	}
}
