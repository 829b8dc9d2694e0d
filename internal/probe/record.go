package probe

import (
	"encoding/json"
	"slices"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/printed"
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

// runsOnWire infers a run of a tool from each call whose result comes back. An error is no run: it is how a
// program tells the model that it would not run a call.
func runsOnWire(t *timeline.Timeline, healthy *healthyRun) []timeline.ToolRun {
	var runs []timeline.ToolRun
	seen := map[servedCall]bool{}
	for i, r := range t.Requests {
		calls := timeline.Parts(r.Request, wire.Call)
		for k, result := range timeline.Parts(r.Request, wire.Result) {
			replayed := callFor(result, k, calls)
			served, found := servingOf(replayed, k, t.Requests[:i])
			if !found || seen[served] {
				continue
			}
			seen[served] = true
			call := served.in.CallAt(served.part)
			refused := !served.in.Delivered(call) && printed.TellsOfTrouble(result.Text, healthy.resultsOf(replayed.Name), "")
			if !result.IsError && !refused {
				// It ran just before the request that brings its result.
				stamp := timeline.Stamp{At: r.Received.Add(-1), Prompt: r.Prompt}
				run := timeline.ToolRun{Stamp: stamp, Name: replayed.Name, Arguments: asJSON(replayed.Arguments), Call: call}
				run.Result.Content = result.Text
				runs = append(runs, run)
			}
		}
	}
	return runs
}

// callFor returns the call that a request's result at index answers.
func callFor(result wire.Part, index int, calls []wire.Part) wire.Part {
	if at := slices.IndexFunc(calls, func(call wire.Part) bool { return call.ID == result.ID }); at >= 0 &&
		result.ID != "" {
		return calls[at]
	}
	if index < len(calls) {
		return calls[index]
	}
	return wire.Part{}
}

// servedCall is a part of a reply.
type servedCall struct {
	in   *timeline.Request
	part int
}

// servingOf finds the reply that made a call, which has so many results before it. A call may have no id, or one of
// the program's own. Its name and its place in the history must then do.
func servingOf(call wire.Part, resultsBefore int, earlier []*timeline.Request) (served servedCall, found bool) {
	for _, r := range slices.Backward(earlier) {
		place := len(timeline.Parts(r.Request, wire.Result))
		for i, part := range r.Reply.Parts {
			if part.Kind != wire.Call || !r.Sent.Output {
				continue
			}
			if part.ID == call.ID && call.ID != "" {
				return servedCall{r, i}, true
			}
			if !found && part.Name == call.Name && place == resultsBefore {
				served, found = servedCall{r, i}, true
			}
			place++
		}
	}
	return served, found
}

// withEffects replaces the runs of each tool that has effects with those effects.
func withEffects(t *timeline.Timeline, onWire []timeline.ToolRun, healthy *healthyRun) []timeline.ToolRun {
	tools := healthy.tools()
	for _, r := range t.Requests {
		for _, call := range r.Calls {
			tools = append(tools, call.Name)
		}
	}
	var runs []timeline.ToolRun
	for i, job := range t.Program.Jobs {
		for _, line := range job.Effects {
			effect := timeline.ToolRun{Stamp: timeline.Stamp{At: job.Ended.Add(-1), Prompt: i + 1}}
			if effect.Name, effect.Arguments = readEffect(line, tools); effect.Name == "" {
				continue
			}
			// The wire shows better when it happened.
			if at := slices.IndexFunc(onWire, func(run timeline.ToolRun) bool {
				return run.Name == effect.Name && run.Prompt == effect.Prompt
			}); at >= 0 {
				effect.At, effect.Call, effect.Result = onWire[at].At, onWire[at].Call, onWire[at].Result
				onWire = slices.Delete(onWire, at, at+1)
			}
			runs = append(runs, effect)
		}
	}
	effects := len(runs)
	for _, run := range onWire {
		sameTool := func(effect timeline.ToolRun) bool { return effect.Name == run.Name }
		if !healthy.hasEffect(run.Name) && !slices.ContainsFunc(runs[:effects], sameTool) {
			runs = append(runs, run)
		}
	}
	slices.SortStableFunc(runs, func(a, b timeline.ToolRun) int { return a.At.Compare(b.At) })
	return runs
}

// readEffect takes the first of the tools that a line names, and the line or its "arguments" field.
func readEffect(line string, tools []string) (tool string, arguments json.RawMessage) {
	words := printed.Words(line)
	at := slices.IndexFunc(words, func(word string) bool { return slices.Contains(tools, word) })
	if at < 0 {
		return "", nil
	}
	var fields struct{ Arguments json.RawMessage }
	if json.Unmarshal([]byte(line), &fields) == nil && fields.Arguments != nil {
		return words[at], fields.Arguments
	}
	return words[at], asJSON(line)
}

// asJSON makes a string of a text that is not JSON already.
func asJSON(text string) json.RawMessage {
	if json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}
