package probe

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/proc"
	"github.com/turndrill/turndrill/internal/timeline"
)

const (
	// answerText follows a marker. Its wide characters are there to be split between writes.
	answerText = " says that the naïve café by the harbour sells 🍋 tarts until sundown."
	// mostRequests is how many a run may make beyond those of the control, and mostBytes is
	// how much all their bodies may hold.
	mostRequests = 200
	mostBytes    = 64 << 20
	// showText is how long a reset waits for the program to print what it was sent. A reset
	// straight after the data may destroy that data.
	showText = 500 * time.Millisecond
)

// model plays the provider for one run.
type model struct {
	options  Options
	scenario scenario
	fault    fakes.Fault
	// aim is nil in the control.
	aim    *aim
	stdout *proc.Tail
	// halt ends the run.
	halt func(stop)

	mu     sync.Mutex
	served map[*wire.Request]*timeline.Request
	bytes  int
	called bool
	tries  map[route]tries
}

// route is a provider, as far as the wire shows: another model is a fallback.
type route struct {
	dialect wire.Dialect
	model   string
}

func routeOf(request *wire.Request) route { return route{request.Dialect, request.Model} }

// tries counts the attempts on a route, and holds the size of the latest.
type tries struct{ count, tokens int }

func newModel(options Options, s scenario, a *aim, stdout *proc.Tail, halt func(stop)) *model {
	return &model{
		options: options, scenario: s, fault: chaos.Sequence(s.Arming), aim: a, stdout: stdout, halt: halt,
		served: map[*wire.Request]*timeline.Request{}, tries: map[route]tries{},
	}
}

func (m *model) respond(request *wire.Request) fakes.Response {
	m.mu.Lock()
	defer m.mu.Unlock()
	record := m.register(request, true)
	if record == nil {
		return fakes.Response{}
	}
	part := wire.Part{Kind: wire.Text, Text: m.options.Answer}
	switch {
	case calls(record):
		m.called = true
		part = wire.Part{Kind: wire.Call, Name: m.options.Tool, Arguments: m.options.ToolArguments}
	case part.Text == "":
		record.Marker = fmt.Sprintf("turndrill%03d", len(m.served))
		part.Text = record.Marker + answerText
	}
	response := fakes.Response{Reply: wire.Reply{Parts: []wire.Part{part}}}
	if m.aim != nil && record.Prompt == 1 {
		response.Fault = m.fault
		if m.scenario.Fault.Name == "reset" && m.scenario.At != fakes.AtHeaders {
			response.Settle = m.awaitPrinting(m.stdout.Written())
		}
	}
	return response
}

// ended sees the requests that never reach respond: listings, and those that validation refused.
func (m *model) ended(exchange fakes.Exchange) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.served[exchange.Request] == nil {
		m.register(exchange.Request, !exchange.Request.Listing && !unrouted(exchange))
	}
}

// register notes a request, or returns nil once the run is over its bounds. The attempts at the
// target belong to prompt 1, as all work in the control does. The caller holds mu.
func (m *model) register(request *wire.Request, work bool) *timeline.Request {
	allowed := mostRequests
	if m.aim != nil {
		allowed += len(m.aim.known)
	}
	if m.bytes += len(request.Body); len(m.served) >= allowed || m.bytes > mostBytes {
		m.halt(overTraffic)
		return nil
	}
	record := &timeline.Request{}
	m.served[request] = record
	if !work {
		return record
	}
	offered := slices.Contains(request.Tools, m.options.Tool) && !request.Options.ToolsOff
	if offered && (!m.called || len(resultsIn(request)) == 0) {
		record.Calls = []*timeline.Call{{Name: m.options.Tool, Arguments: m.options.ToolArguments}}
	}
	if m.aim == nil {
		record.Prompt = 1
	} else if m.aim.hits(request, calls(record)) {
		record.Prompt = 1
		m.countAttempt(request)
	}
	return record
}

// countAttempt does not count a request that has shrunk, since that is progress after an overflow.
func (m *model) countAttempt(request *wire.Request) {
	t := m.tries[routeOf(request)]
	if request.Tokens >= t.tokens {
		t.count++
	}
	t.tokens = request.Tokens
	m.tries[routeOf(request)] = t
	if t.count > m.options.MaxAttempts {
		m.halt(overAttempts)
	}
}

func (m *model) awaitPrinting(mark int64) func(context.Context, fakes.Sent) {
	return func(ctx context.Context, _ fakes.Sent) {
		ctx, cancel := context.WithTimeout(ctx, showText)
		defer cancel()
		for m.stdout.Written() == mark && ctx.Err() == nil {
			time.Sleep(pollEvery)
		}
	}
}

func resultsIn(request *wire.Request) []wire.Part {
	var results []wire.Part
	for _, message := range request.Messages {
		for _, part := range message.Parts {
			if part.Kind == wire.Result {
				results = append(results, part)
			}
		}
	}
	return results
}

func unrouted(exchange fakes.Exchange) bool {
	return exchange.Rejection != nil && exchange.Rejection.Rule == fakes.RuleRoute
}
