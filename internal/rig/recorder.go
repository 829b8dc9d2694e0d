package rig

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// recorder keeps the timeline while it grows. The exchanges stay in the fakes' journals until a copy is made.
type recorder struct {
	timeline.Timeline
	// requests holds what the rig knows about each request, beyond what the journal says.
	requests map[*wire.Request]*timeline.Request
	// settings are those that the subject should be using now.
	settings timeline.Settings
	// bytes counts the requests' bodies, which may come to mostBytes.
	bytes, mostBytes int
}

// exchange is an entry of one provider's journal.
type exchange struct {
	provider *provider
	fakes.Exchange
}

func newRecorder(tag timeline.Tag, subject driver.Driver, limits limits) *recorder {
	declared := subject.Declaration()
	observed := []timeline.Evidence{
		timeline.Wire, timeline.Script, timeline.Chain, timeline.Declared, timeline.Frame,
		timeline.Tools, timeline.Outcomes, timeline.Events,
	}
	if declared.Has(protocol.CanState) {
		observed = append(observed, timeline.States)
	}
	unobserved := subject.Traits().Unobserved
	observed = slices.DeleteFunc(observed, func(e timeline.Evidence) bool { return slices.Contains(unobserved, e) })
	return &recorder{
		Timeline:  timeline.Timeline{Observed: observed, Tag: tag, Start: time.Now(), Subject: declared, Grace: limits.grace},
		requests:  map[*wire.Request]*timeline.Request{},
		mostBytes: limits.recordBytes,
	}
}

// prompt is the latest one, or nil.
func (r *recorder) prompt() *timeline.Prompt {
	if len(r.Prompts) == 0 {
		return nil
	}
	return r.Prompts[len(r.Prompts)-1]
}

// stamp places something that the subject is doing now.
func (r *recorder) stamp() timeline.Stamp {
	prompt := r.prompt()
	return timeline.Stamp{At: time.Now(), Prompt: len(r.Prompts), Late: prompt == nil || len(prompt.Outcomes) > 0}
}

// addRequest begins the record of a request.
func (r *recorder) addRequest(p *provider, request *wire.Request) *timeline.Request {
	stamp := r.stamp()
	record := &timeline.Request{Provider: p.Name, Prompt: stamp.Prompt, Late: stamp.Late, Window: p.Model.Window}
	for _, model := range p.models {
		if model.ID == request.Model {
			record.Window = model.Window
		}
	}
	told := p.Model
	if p.Name == ProviderNames()[0] {
		told = r.settings.Model
	}
	record.Trigger = r.Trigger(told)
	r.requests[request] = record
	r.bytes += len(request.Body)
	return record
}

func (r *recorder) full() bool { return r.bytes > r.mostBytes }

func (r *recorder) errFull() error {
	return fmt.Errorf("the requests of this case exceed the limit of %d MB on record", r.mostBytes>>20)
}

// copy joins the record with the journals, whose requests must all have been added.
func (r *recorder) copy(providers []*provider, exchanges []exchange) *timeline.Timeline {
	t := r.Timeline
	t.Outages, t.Armed = slices.Clone(t.Outages), slices.Clone(t.Armed)
	t.Prompts = make([]*timeline.Prompt, len(r.Prompts))
	for i, p := range r.Prompts {
		t.Prompts[i] = new(*p)
	}
	for _, p := range providers {
		t.Providers = append(t.Providers, p.Provider)
	}
	for _, e := range exchanges {
		request := *r.requests[e.Request]
		request.Exchange, request.Class = e.Exchange, timeline.ClassOf(e.Exchange)
		if request.Mistake {
			request.Class = cmp.Or(request.Class, protocol.ClassLimit)
		}
		t.Requests = append(t.Requests, &request)
	}
	slices.SortStableFunc(t.Requests, func(a, b *timeline.Request) int { return a.Received.Compare(b.Received) })
	for i, request := range t.Requests {
		request.Number = i + 1
		assignPrompt(request, t.Prompts)
	}
	return &t
}

// assignPrompt goes by the time of a request's arrival. The rig hears of a refused request only when it has ended, and
// the subject may have moved on by then.
func assignPrompt(request *timeline.Request, prompts []*timeline.Prompt) {
	request.Prompt, request.Late = 0, true
	for _, p := range prompts {
		if p.At.Before(request.Received) {
			request.Prompt = p.Number
			request.Late = len(p.Outcomes) > 0 && p.Outcome().At.Before(request.Received)
		}
	}
}

func hasRun(t *timeline.Timeline, call *timeline.Call) bool {
	return slices.ContainsFunc(t.Runs, func(run timeline.ToolRun) bool { return call.Is(run.Call) })
}
