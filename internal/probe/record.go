package probe

import (
	"slices"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
)

// leastKey keeps a placeholder such as "test" from being taken for a secret.
const leastKey = 16

// unservedThread holds the requests that are no work of a model: listings, and paths that the fakes lack.
const unservedThread timeline.Thread = "unserved"

// Amend adds what was seen of the program to the rig's record of the wire.
func (s *session) Amend(t *timeline.Timeline) {
	s.mu.Lock()
	jobs := slices.Clone(s.jobs)
	s.mu.Unlock()
	options, healthy := s.driver.options, s.driver.healthy
	// A job that succeeded was not delivered again, though the plan provided for it.
	t.Prompts = t.Prompts[:min(len(t.Prompts), max(len(jobs), 1))]
	for i, p := range t.Prompts {
		if p.Continue = false; len(p.Outcomes) > 0 && i < len(jobs) {
			jobs[i].Ended = p.Outcome().At
		}
	}
	t.Observed, t.AttemptLimit, t.Events = append(slices.Clone(t.Observed), timeline.Output), options.MaxAttempts, nil
	program := t.Program // the model has begun it
	program.Jobs, program.StallLimit, program.ReportsEffects = jobs, options.StallLimit, options.reportsEffects()
	program.Keys = slices.Clone(keys)
	if healthy != nil {
		program.Healthy = &healthy.Healthy
	}
	for _, r := range t.Requests {
		if r.Request.Listing || unrouted(r) {
			r.Step, r.Thread = 0, unservedThread
		}
		// A key from the program's own settings may be real.
		if sent := r.Request.Key; len(sent) >= leastKey && !slices.Contains(program.Keys, sent) {
			program.Keys = append(program.Keys, sent)
		}
	}
	nameRoutes(t.Requests)
	t.Runs = withEffects(t, runsOnWire(t, healthy), healthy)
}

func unrouted(r *timeline.Request) bool {
	return r.Rejection != nil && r.Rejection.Rule == fakes.RuleRoute
}

// route is a provider, as far as the wire shows.
type route struct {
	provider string
	dialect  wire.Dialect
	model    string
}

func routeOf(provider string, request *wire.Request) route {
	return route{provider, request.Dialect, request.Model}
}

// nameRoutes makes an attempt on another model or dialect a fallback, with its own wait and its own bound.
func nameRoutes(requests []*timeline.Request) {
	type place struct {
		step     int
		provider string
	}
	first := map[place]route{}
	for _, r := range requests {
		at, taken := place{r.Step, r.Provider}, routeOf(r.Provider, r.Request)
		if usual, seen := first[at]; !seen {
			first[at] = taken
		} else if usual != taken && r.Step > 0 {
			r.Provider += " (" + taken.model + " on " + string(taken.dialect) + ")"
		}
	}
}
