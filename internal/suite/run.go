// Package suite runs many cases at once and keeps the ledger of their verdicts.
package suite

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/reports"
)

// Options say how to run the cases.
type Options struct {
	Jobs, Repeat int
	// Seed shuffles the order, so that cases meet different neighbours in the subject's process.
	Seed uint64
	// Done sees each finished case, one at a time. Returning false stops the run.
	Done func(reports.Case) bool
}

// Run returns the cases that finished, which are all of them unless the run was stopped.
func Run(ctx context.Context, harness *trial.Harness, specs []trial.Spec, options Options) []reports.Case {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var slow, quick []trial.Spec
	for _, at := range rand.New(rand.NewPCG(options.Seed, 0)).Perm(len(specs)) {
		spec := specs[at]
		spec.Crowded = true
		if spec.Slow {
			slow = append(slow, spec)
		} else {
			quick = append(quick, spec)
		}
	}
	l := &ledger{harness: harness, options: options, stop: stop, crashes: map[int]*crash{}}
	l.runAll(ctx, append(slow, quick...), options.Jobs)
	// Cases that time the subject come last, and fewer at once, when it is warm and has little else to do.
	l.runAll(ctx, l.deferred, (options.Jobs+1)/2)
	for _, c := range l.crashes {
		if witness := &l.cases[c.witness]; !c.explained && witness.Verdict == reports.Pass {
			witness.Verdict = reports.Inconclusive
			witness.Message = "The subject's process was lost while this case ran beside others, and none of them does that alone. " +
				"Look for a fault between sessions, or declare max_sessions 1."
		}
	}
	return l.cases
}

// ledger holds a case only once it has a verdict.
type ledger struct {
	harness *trial.Harness
	options Options
	stop    func()

	mu       sync.Mutex
	cases    []reports.Case
	deferred []trial.Spec
	crashes  map[int]*crash
}

func (l *ledger) runAll(ctx context.Context, specs []trial.Spec, jobs int) {
	var group errgroup.Group
	group.SetLimit(jobs)
	for _, spec := range specs {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			l.enter(ctx, spec, repeat(ctx, l.harness, spec, max(l.options.Repeat, 1)))
			return nil
		})
	}
	_ = group.Wait() // no case returns an error
}

func (l *ledger) enter(ctx context.Context, spec trial.Spec, result trial.Result) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// A case cut short by the stop has no verdict.
	if ctx.Err() != nil {
		return
	}
	if result.Deferred {
		spec.Crowded = false
		l.deferred = append(l.deferred, spec)
		return
	}
	if result.Crash != 0 {
		if l.crashes[result.Crash] == nil {
			l.crashes[result.Crash] = &crash{witness: len(l.cases)}
		}
		l.crashes[result.Crash].explained = l.crashes[result.Crash].explained || result.Lost
	}
	l.cases = append(l.cases, result.Case)
	if l.options.Done != nil && !l.options.Done(result.Case) {
		l.stop()
	}
}

// crash is the loss of a shared process. Its cases run again alone. If all then pass, the loss
// must still show somewhere, so the first of them is its witness.
type crash struct {
	witness   int
	explained bool
}

// repeat runs a case so many times, and returns the worst result.
func repeat(ctx context.Context, harness *trial.Harness, spec trial.Spec, times int) trial.Result {
	worseFirst := []reports.Verdict{reports.Error, reports.Fail, reports.Inconclusive, reports.Unsupported, reports.Pass}
	var worst trial.Result
	failed := 0
	for round := range times {
		result := harness.Run(ctx, spec, round)
		verdict := result.Case.Verdict
		if verdict == reports.Unsupported || result.Deferred || ctx.Err() != nil {
			return result
		}
		if verdict != reports.Pass {
			failed++
		}
		if round == 0 || slices.Index(worseFirst, verdict) < slices.Index(worseFirst, worst.Case.Verdict) {
			worst = result
		} else if result.Crash != 0 && worst.Crash == 0 {
			worst.Crash = result.Crash
		}
	}
	if times > 1 {
		worst.Case.Repeats = &reports.Repeats{Runs: times, Failed: failed}
	}
	return worst
}
