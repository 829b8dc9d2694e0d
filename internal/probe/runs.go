package probe

import (
	"encoding/json"
	"slices"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/printed"
	"github.com/turndrill/turndrill/internal/timeline"
)

// runsOnWire infers a run of a tool from each call whose result comes back. An error is no run: it is how a
// program tells the model that it would not run a call.
func runsOnWire(t *timeline.Timeline, healthy *healthyRun) []timeline.ToolRun {
	var runs []timeline.ToolRun
	counted := map[servedCall]int{}
	for i, r := range t.Requests {
		calls, results := timeline.Parts(r.Request, wire.Call), timeline.Parts(r.Request, wire.Result)
		answered := map[servedCall]int{}
		for k, result := range results {
			replayed := callFor(results[:k+1], calls)
			served, found := servingOf(replayed, k, t.Requests[:i])
			if answered[served]++; !found || answered[served] <= counted[served] {
				continue
			}
			counted[served]++
			// A retry may add the same result to the history again, with no second run.
			if answered[served] > 1 && !timeline.AllGood(t.Requests[:i]) {
				continue
			}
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

// callFor returns the call that the last of the results answers. Calls that share an id are answered in order.
func callFor(results, calls []wire.Part) wire.Part {
	index := len(results) - 1
	withID := func(parts []wire.Part) []wire.Part {
		return slices.DeleteFunc(slices.Clone(parts), func(part wire.Part) bool {
			return part.ID == "" || part.ID != results[index].ID
		})
	}
	if sharing := withID(calls); len(sharing) > 0 {
		return sharing[min(len(withID(results)), len(sharing))-1]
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

// servingOf finds the reply that made a call, which has so many results before it. Of equal fits it takes the latest.
func servingOf(call wire.Part, resultsBefore int, earlier []*timeline.Request) (served servedCall, found bool) {
	best := noFit
	for _, r := range slices.Backward(earlier) {
		place := len(timeline.Parts(r.Request, wire.Result))
		for i, part := range r.Reply.Parts {
			if part.Kind != wire.Call || !r.Sent.Output {
				continue
			}
			if its := fitOf(part, call, place == resultsBefore); its > best {
				served, best = servedCall{r, i}, its
			}
			place++
		}
		if best == byAll {
			break
		}
	}
	return served, best > noFit
}

// fit is how well a call that was served matches one in a history, from worst to best.
type fit int

const (
	noFit fit = iota
	// A call may have no id, or one of the program's own.
	byNameAndPlace
	// A provider may give several calls one id.
	byID
	byIDAndPlace
	byIDAndContent
	byAll
)

func fitOf(served, replayed wire.Part, samePlace bool) fit {
	sameID, sameName := served.ID == replayed.ID && served.ID != "", served.Name == replayed.Name
	sameContent := sameID && sameName && timeline.SameJSON(served.Arguments, replayed.Arguments)
	switch {
	case sameContent && samePlace:
		return byAll
	case sameContent:
		return byIDAndContent
	case sameID && samePlace:
		return byIDAndPlace
	case sameID:
		return byID
	case sameName && samePlace:
		return byNameAndPlace
	}
	return noFit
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
