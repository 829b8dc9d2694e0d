package probe

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const (
	// leastKey keeps a placeholder such as "test" from being taken for a secret.
	leastKey = 16
	// nameBytes is how much of the command line serves as the subject's name.
	nameBytes = 80
)

// record builds the timeline, in which the whole run is one prompt.
func (r *run) record(options Options, started time.Time, journal []fakes.Exchange, served map[*wire.Request]*timeline.Request) {
	prompt := &timeline.Prompt{Number: 1, At: started, Text: strings.Join(options.Command, " ")}
	r.Timeline = &timeline.Timeline{
		Observed: []timeline.Evidence{timeline.Wire}, Start: started, Prompts: []*timeline.Prompt{prompt},
		Session: protocol.NewSession{Retry: protocol.Retry{MaxAttempts: options.MaxAttempts}},
		// A program declares nothing, so it gets the most that a declaration could allow.
		Subject: protocol.Declaration{
			ProtocolVersion: protocol.Version, Name: clip.Text(prompt.Text, nameBytes), Policy: protocol.Policy{HopelessRetries: 1},
		},
	}
	window, ceiling := options.Armed.Squeeze.Apply(chaos.DefaultWindow, chaos.DefaultCeiling)
	names := map[route]string{}
	for _, exchange := range journal {
		request := served[exchange.Request]
		if request == nil {
			continue // it came after the run had passed its bounds
		}
		request.Exchange, request.Number, request.Class = exchange, len(r.Requests)+1, timeline.ClassOf(exchange)
		request.Provider, request.Window, request.Trigger = "provider", window, chaos.Trigger(window, ceiling, chaos.DefaultTriggerPercent)
		if request.Prompt == 1 {
			request.Provider = r.provider(names, exchange.Request)
		}
		r.Requests = append(r.Requests, request)
	}
	outcome := protocol.Outcome{Status: protocol.Completed, Text: r.exit + ", stdout: " + r.redact(r.excerpt())}
	if !r.succeeded {
		outcome = protocol.Outcome{Status: protocol.Failed, Error: &protocol.Error{Message: r.exit}}
	}
	if r.stop == 0 {
		prompt.Outcomes = []timeline.Outcome{{Outcome: outcome, At: r.ended}}
	} else {
		prompt.GaveUp = r.ended
	}
}

// provider names the route of a request, and adds it to the chain if it is new.
func (r *run) provider(names map[route]string, request *wire.Request) string {
	if name, known := names[routeOf(request)]; known {
		return name
	}
	name, dialect := "provider", protocol.Dialect(request.Dialect)
	if len(names) > 0 {
		name = fmt.Sprintf("provider #%d", len(names)+1)
	}
	names[routeOf(request)] = name
	r.Providers = append(r.Providers, timeline.Provider{Name: name, Dialect: dialect, Listed: 1})
	if !slices.Contains(r.Subject.Dialects, dialect) {
		r.Subject.Dialects = append(r.Subject.Dialects, dialect)
	}
	return name
}

// attempts are the requests for the reply at which the fault was aimed, or all work in the control.
func (r *run) attempts() []*timeline.Request { return r.Work(r.Prompts[0]) }

// excerpt is stdout from the first attempt's text on, or all of it.
func (r *run) excerpt() string {
	for _, attempt := range r.attempts() {
		if at := strings.Index(r.stdout, attempt.Marker); at >= 0 && attempt.Marker != "" {
			return strings.TrimSpace(r.stdout[at:])
		}
	}
	return strings.TrimSpace(r.stdout)
}

// keys are those that the program was given or has sent. One from its own settings may be real.
func (r *run) keys() []string {
	keys := []string{key}
	for _, request := range r.Requests {
		if sent := request.Request.Key; len(sent) >= leastKey && !slices.Contains(keys, sent) {
			keys = append(keys, sent)
		}
	}
	return keys
}

// redact keeps the program's own keys out of a report.
func (r *run) redact(text string) string {
	for _, own := range r.keys()[1:] {
		text = strings.ReplaceAll(text, own, "[the program's own key]")
	}
	return text
}
