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
	specs = slices.Clone(specs)
	rand.New(rand.NewPCG(options.Seed, 0)).Shuffle(len(specs), func(a, b int) { specs[a], specs[b] = specs[b], specs[a] })
	slow := slices.DeleteFunc(slices.Clone(specs), func(spec trial.Spec) bool { return !spec.Slow })
	specs = append(slow, slices.DeleteFunc(specs, func(spec trial.Spec) bool { return spec.Slow })...)

	var mu sync.Mutex
	var cases []reports.Case
	crashes := map[int]*crash{}
	var group errgroup.Group
	group.SetLimit(options.Jobs)
	for _, spec := range specs {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			result := repeat(ctx, harness, spec, max(options.Repeat, 1))
			mu.Lock()
			defer mu.Unlock()
			// A case cut short by the stop has no verdict.
			if ctx.Err() != nil {
				return nil
			}
			if result.Crash != 0 {
				if crashes[result.Crash] == nil {
					crashes[result.Crash] = &crash{witness: len(cases)}
				}
				crashes[result.Crash].explained = crashes[result.Crash].explained || result.Lost
			}
			cases = append(cases, result.Case)
			if options.Done != nil && !options.Done(result.Case) {
				stop()
			}
			return nil
		})
	}
	_ = group.Wait() // no case returns an error
	for _, c := range crashes {
		if witness := &cases[c.witness]; !c.explained && witness.Verdict == reports.Pass {
			witness.Verdict = reports.Inconclusive
			witness.Message = "The subject's process was lost while this case ran beside others, and none of them does that alone. " +
				"Look for a fault between sessions, or declare max_sessions 1."
		}
	}
	return cases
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
		if verdict == reports.Unsupported {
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
