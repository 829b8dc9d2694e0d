package explore

import (
	"context"
	"fmt"
	"slices"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// standardConversations are those that the sweep covers, on one dialect.
func standardConversations(declared protocol.Declaration, dialect protocol.Dialect) []schedule {
	conversation := func(script rig.Script, steps int, setup rig.Setup) schedule {
		return schedule{dialect: dialect, setup: setup, rounds: []round{{script: script, ask: rig.Ask{Steps: steps}}}}
	}
	var chain rig.Setup
	if declared.Has(protocol.CanFallback) {
		// With one attempt, the next try is always the fallback's.
		chain = rig.Setup{MaxAttempts: 1, Fallbacks: []rig.Fallback{{Dialect: rig.NextDialect(declared, dialect)}}}
	}
	return []schedule{
		conversation(rig.Script{}, 0, rig.Setup{}),
		conversation(rig.Script{}, 1, chain),
		conversation(rig.Script{Parallel: 2, Interleave: true, Quiet: true, Reasoning: rig.Signed}, 1, rig.Setup{}),
	}
}

// point is one fault at one place in one request of a conversation.
type point struct {
	conversation *schedule
	fault        *chaos.Fault
	at           fakes.Position
	step         int
}

func (p point) schedule() schedule {
	s := p.conversation.clone()
	s.rounds[0].faults = []fault{{
		Arm: rig.Arm{Arming: chaos.Arming{Fault: *p.fault, At: p.at, Times: 1}, Step: p.step}, waitMS: shortWait(*p.fault),
	}}
	return s
}

// sweepPoints runs each conversation with no fault, to count the frames that the subject's own
// requests get, and lists every point. A conversation that does not finish has no points, and is
// returned as a schedule of its own so that its failure is reported.
func (e *explorer) sweepPoints(ctx context.Context) (points []point, unfinished []schedule) {
	// A point is one strike, which shows nothing of a fault that Repeats.
	catalogue := slices.DeleteFunc(chaos.Catalogue(), func(f chaos.Fault) bool { return f.Repeats })
	for _, dialect := range e.Dialects {
		for i, conversation := range standardConversations(e.harness.Declared(), dialect) {
			conversation = e.fitted(conversation)
			t := e.play(ctx, conversation, fmt.Sprintf("dry-%s-%d", dialect, i)).Timeline
			if len(t.Prompts) == 0 || !t.Prompts[0].Completed() {
				unfinished = append(unfinished, conversation)
				continue
			}
			for step, request := range t.Work(t.Prompts[0]) {
				for f := range catalogue {
					if appliesTo(catalogue[f], e.harness.Declared(), dialect) && catalogue[f].Unmet(request.Request, request.Reply) == nil {
						for _, at := range positions(catalogue[f], request.PlannedFrames) {
							points = append(points, point{&conversation, &catalogue[f], at, step + 1})
						}
					}
				}
			}
		}
	}
	return points, unfinished
}

func positions(f chaos.Fault, frames int) []fakes.Position {
	if !f.Placeable {
		return []fakes.Position{f.Default}
	}
	all := []fakes.Position{fakes.AtHeaders}
	for frame := range frames {
		all = append(all, fakes.AtFrame(frame))
	}
	return all
}
