package explore

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/drill"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// fewArmed is the number of runs with a fault under which missing most of them may be chance.
const fewArmed = 5

// Options say what to search.
type Options struct {
	// Sweep tries every point of the standard conversations, in place of generated schedules.
	Sweep bool
	Seed  uint64
	// Runs is how many schedules to generate, over all shards. Zero leaves it to Duration.
	Runs     int
	Duration time.Duration
	// FailFast ends the search at its first finding.
	FailFast bool
	Jobs     int
	// Shard takes every Count-th schedule. It may be nil.
	Shard    *reports.Shard
	Dialects []protocol.Dialect
	// Progress hears a line about the search now and then, one at a time.
	Progress func(string)
}

// Outcome is what a search found.
type Outcome struct {
	// Cases has one for each cause found, and one that says whether the search tested anything.
	Cases []reports.Case
	// Drills holds the drill of each finding, by its case's id.
	Drills map[string]string
	Notes  []string
}

type explorer struct {
	Options
	harness *trial.Harness
	// scheduleAt gives the schedule of a run.
	scheduleAt func(run int) schedule

	mu sync.Mutex
	// runs counts those that finished, armed those with a fault, and landed those in which one took effect.
	runs, armed, landed int
	groups              map[string]*group
	// uncontrolled counts the runs whose control failed, and controlFailure is how one did.
	uncontrolled   int
	controlFailure string
	// lagged are runs whose harm the load of the search may explain. They are played again after it.
	lagged []int
}

func newExplorer(harness *trial.Harness, options Options) *explorer {
	e := &explorer{Options: options, harness: harness, groups: map[string]*group{}}
	e.scheduleAt = e.generated
	return e
}

func (e *explorer) generated(run int) schedule {
	return e.admitted(run)
}

// Run searches until it is done or ctx ends, and then returns what it has.
func Run(ctx context.Context, harness *trial.Harness, options Options) Outcome {
	e := newExplorer(harness, options)
	total := e.Runs
	if e.Sweep {
		points, unfinished := e.sweepPoints(ctx)
		total = len(points) + len(unfinished)
		e.scheduleAt = func(run int) schedule {
			if run >= len(points) {
				return unfinished[run-len(points)]
			}
			return points[run].schedule()
		}
	}
	started := time.Now()
	searching, stop := context.WithCancel(ctx)
	defer stop()
	try := func(run int, crowded bool) {
		s := e.scheduleAt(run)
		switch result := e.play(searching, s, fmt.Sprint(run)); {
		case searching.Err() != nil:
		case crowded && trial.LagCouldExplain(result.Findings) && trial.LagCouldTripALimit(result.Timeline):
			e.mu.Lock()
			defer e.mu.Unlock()
			e.lagged = append(e.lagged, run)
		default:
			if e.record(run, s, result); e.FailFast && len(causesOf(result)) > 0 {
				stop()
			}
		}
	}
	planned := e.search(searching, total, func(run int) { try(run, true) })
	quiet := e.quietGroup()
	for _, run := range e.lagged {
		quiet.Go(func() error {
			try(run, false)
			return nil
		})
	}
	_ = quiet.Wait() // no run returns an error
	searched := time.Since(started)
	e.foreseeShrinking(ctx)
	outcome := e.examine(ctx)
	e.sumUp(&outcome, planned, searched)
	return outcome
}

// quietGroup runs fewer at once than the search, so that harm which came of load does not come again.
func (o Options) quietGroup() *errgroup.Group {
	var group errgroup.Group
	group.SetLimit((o.Jobs + 7) / 8)
	return &group
}

// owns reports whether a run belongs to this shard.
func (o Options) owns(run int) bool { return o.Shard == nil || run%o.Shard.Count == o.Shard.Index-1 }

// search does the runs of this shard, and returns how many it had to do.
func (e *explorer) search(ctx context.Context, total int, do func(run int)) (planned int) {
	var running errgroup.Group
	running.SetLimit(e.Jobs)
	stopAt := time.Now().Add(e.Duration)
	endless := total == 0 && !e.Sweep
	for run := 0; run < total || endless; run++ {
		stopped := ctx.Err() != nil || (e.Duration > 0 && time.Now().After(stopAt))
		if stopped && !e.Sweep {
			break
		}
		if !stopped {
			// A subject that cannot start gives the same error in each run.
			_ = e.foreseeSearch(ctx, run, total)
		}
		if !e.owns(run) {
			continue
		}
		// A sweep that is stopped still counts the points that exist.
		if planned++; stopped {
			continue
		}
		running.Go(func() error {
			do(run)
			return nil
		})
	}
	_ = running.Wait() // no run returns an error
	return planned
}

// play runs a schedule as a drill. Plays that may overlap need different names.
func (e *explorer) play(ctx context.Context, s schedule, name string) trial.Result {
	parsed, err := drill.Parse("run-"+name, s.drill())
	if err != nil {
		return trial.Result{Case: reports.Case{Verdict: reports.Error, Message: err.Error()}, Timeline: &timeline.Timeline{}}
	}
	parsed.Generated = true
	return e.harness.Run(ctx, parsed.Spec(s.dialect, chaos.Armed{}), 0)
}

func (e *explorer) record(run int, s schedule, result trial.Result) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.runs++
	if s.faultCount() > 0 {
		e.armed++
		if len(result.Timeline.Restarts) > 0 || slices.ContainsFunc(result.Timeline.Armed, func(a timeline.Armed) bool {
			return a.Landed
		}) {
			e.landed++
		}
	}
	if result.Uncontrolled != "" {
		e.uncontrolled, e.controlFailure = e.uncontrolled+1, max(e.controlFailure, result.Uncontrolled)
	}
	for _, cause := range causesOf(result) {
		if e.groups[cause] == nil {
			e.groups[cause] = &group{cause: cause}
		}
		e.groups[cause].add(run, s, result.Case)
	}
	e.Progress(fmt.Sprintf("%d runs, a fault landed in %d, %d findings", e.runs, e.landed, len(e.groups)))
}

// sumUp adds the case that keeps an empty search from passing.
func (e *explorer) sumUp(outcome *Outcome, planned int, took time.Duration) {
	coverage := reports.Case{
		ID: "explore/coverage", Profile: "explore", Requirements: []string{}, Custom: true, Verdict: reports.Pass,
		Title: "Enough faults landed for the search to mean something",
	}
	coverage.Message = fmt.Sprintf("A fault landed in %d of the %d runs that had one.", e.landed, e.armed)
	if e.Sweep {
		coverage.Message = fmt.Sprintf("The sweep covered %d of the %d points that exist.", e.landed, planned)
	}
	if e.uncontrolled > 0 {
		coverage.Verdict = reports.Inconclusive
		coverage.Message = fmt.Sprintf("The faults of %d of the %d runs were not judged. %s",
			e.uncontrolled, e.runs, e.controlFailure)
	} else if (e.landed == 0 || e.landed*2 < e.armed) && (!e.FailFast || len(e.groups) == 0) {
		coverage.Verdict = reports.Inconclusive
		if e.armed < fewArmed && !e.Sweep {
			coverage.Message = fmt.Sprintf("Too few runs had a fault for the search to prove anything: %d of %d, and it landed in %d; raise --runs or --duration.",
				e.armed, e.runs, e.landed)
		} else {
			coverage.Message += " That is under half, so the search proves little; try `turndrill doctor`."
		}
	}
	outcome.Cases = append(outcome.Cases, coverage)
	outcome.Notes = append(outcome.Notes, coverage.Message,
		fmt.Sprintf("%d runs took %s, at %.0f a second.",
			e.runs, took.Round(100*time.Millisecond), float64(e.runs)/took.Seconds()))
}
