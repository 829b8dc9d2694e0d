package explore

import (
	"context"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/drill"
	"github.com/turndrill/turndrill/internal/trial"
)

// foreseenRuns is how many runs of a search the driver is told of at a time.
const foreseenRuns = 1000

// Foresee tells the driver of the runs with which a search begins. Its error is that of a subject which cannot start.
func Foresee(ctx context.Context, harness *trial.Harness, options Options) error {
	e := newExplorer(harness, options)
	if !e.Sweep {
		return e.foreseeSearch(ctx, 0, e.Runs)
	}
	var dryRuns []schedule
	for _, dialect := range e.Dialects {
		for _, conversation := range standardConversations(harness.Declared(), dialect) {
			dryRuns = append(dryRuns, e.fitted(conversation))
		}
	}
	return e.foresee(ctx, dryRuns)
}

// foresee spares a gateway that reads its routes from a file from being started again for each new chain.
func (e *explorer) foresee(ctx context.Context, schedules []schedule) error {
	var specs []trial.Spec
	for _, s := range schedules {
		if parsed, err := drill.Parse("run", s.drill()); err == nil {
			specs = append(specs, parsed.Spec(s.dialect, chaos.Armed{}))
		}
	}
	return e.harness.Foresee(ctx, specs, 1)
}

// foreseeSearch tells of the next runs, whenever a run begins a batch of them. A total of zero has no end.
func (e *explorer) foreseeSearch(ctx context.Context, run, total int) error {
	if !e.harness.Foresees() || run%foreseenRuns != 0 {
		return nil
	}
	var next []schedule
	for at := run; at < run+foreseenRuns && (at < total || total == 0); at++ {
		if e.owns(at) {
			next = append(next, e.scheduleAt(at))
		}
	}
	return e.foresee(ctx, next)
}

// foreseeShrinking guesses at the tries: each finding's first cuts, with its own setup and with the plainest.
func (e *explorer) foreseeShrinking(ctx context.Context) {
	if !e.harness.Foresees() || len(e.groups) == 0 {
		return
	}
	var likely []schedule
	for _, g := range e.groups {
		tried := map[string]bool{}
		for _, cut := range cuts(g.schedule) {
			smaller := g.schedule.clone()
			if cut(&smaller); !tried[smaller.drill()] {
				tried[smaller.drill()] = true
				plainest := schedule{dialect: smaller.dialect, rounds: []round{{}}}
				likely = append(likely, smaller, plainest)
			}
		}
	}
	_ = e.foresee(ctx, likely) // as in search
}

// fitted takes out of a gateway's schedule what would test only the harness's own client.
func (e *explorer) fitted(s schedule) schedule {
	if !e.harness.Traits().Gateway {
		return s
	}
	s.setup.MaxSteps = 0
	for i := range s.rounds {
		if !s.setup.ReasoningContent {
			s.rounds[i].script.Reasoning = ""
		}
	}
	return s
}
