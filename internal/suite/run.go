// Package suite runs many cases at once and keeps the ledger of their verdicts.
package suite

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/turndrill/turndrill/internal/timeline"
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
	var untimed, timed []trial.Spec
	for _, spec := range inOrder(specs, options.Seed) {
		// A plan that cannot be built gives its error when it is run.
		if plan, err := spec.Plan(); err == nil && plan.Needs().Timed {
			timed = append(timed, spec)
		} else {
			untimed = append(untimed, spec)
		}
	}
	l := &ledger{harness: harness, options: options, stop: stop, witnesses: map[int]int{}}
	l.runAll(ctx, untimed, true)
	// A busy process cannot keep time. So the cases that time the subject come last, when it is warm, and fewer at once.
	l.runAll(ctx, append(l.lagged, timed...), false)
	for process, at := range l.witnesses {
		if harness.Unexplained(process) {
			l.cases[at].Verdict = reports.Inconclusive
			l.cases[at].Message = "The subject's process was lost while this case ran beside others, " +
				"and none of them does that alone. Look for a fault between sessions, or declare max_sessions 1."
		}
	}
	return l.cases
}

// inOrder shuffles the cases, and puts those that mostly wait first, so that their waits overlap other work.
func inOrder(specs []trial.Spec, seed uint64) []trial.Spec {
	var slow, quick []trial.Spec
	for _, at := range rand.New(rand.NewPCG(seed, 0)).Perm(len(specs)) {
		if specs[at].Slow {
			slow = append(slow, specs[at])
		} else {
			quick = append(quick, specs[at])
		}
	}
	return append(slow, quick...)
}

// ledger holds a case only once it has a verdict.
type ledger struct {
	harness *trial.Harness
	options Options
	stop    func()

	mu    sync.Mutex
	cases []reports.Case
	// lagged are cases whose pass may be owed to a busy subject's lag. They run again.
	lagged []trial.Spec
	// witnesses has, for each shared process that was lost, the index of the first of its cases that then passed alone.
	witnesses map[int]int
}

func (l *ledger) runAll(ctx context.Context, specs []trial.Spec, busy bool) {
	var group errgroup.Group
	if busy {
		group.SetLimit(l.options.Jobs)
	} else {
		group.SetLimit((l.options.Jobs + 1) / 2)
	}
	for _, spec := range specs {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			result, lagged := repeat(ctx, l.harness, spec, max(l.options.Repeat, 1))
			l.mu.Lock()
			defer l.mu.Unlock()
			switch {
			case ctx.Err() != nil: // A case that was cut short has no verdict.
			case busy && lagged:
				l.lagged = append(l.lagged, spec)
			default:
				l.enter(result)
			}
			return nil
		})
	}
	_ = group.Wait() // no case returns an error
}

// enter records a verdict. The caller holds mu.
func (l *ledger) enter(result trial.Result) {
	if _, has := l.witnesses[result.Crash]; !has && result.Crash != 0 && result.Case.Verdict == reports.Pass {
		l.witnesses[result.Crash] = len(l.cases)
	}
	l.cases = append(l.cases, result.Case)
	if l.options.Done != nil && !l.options.Done(result.Case) {
		l.stop()
	}
}

// mostLaggedPlays bounds the plays of a case on a machine that stays slow.
const mostLaggedPlays = 3

// playWithoutLag plays a failed case again if one of its healthy steps was so slow that a sound subject could have seen
// its own limit pass. A subject that is always that slow fails each time.
func playWithoutLag(ctx context.Context, harness *trial.Harness, spec trial.Spec, round int) trial.Result {
	for play := 1; ; play++ {
		result := harness.Run(ctx, spec, round)
		t := result.Timeline
		// The wire does not show how late a busy subject read a slow reply.
		slowReply := slices.ContainsFunc(t.Requests, func(r *timeline.Request) bool { return r.Fault != nil && r.Fault.Slow })
		lagged := trial.LagCouldExplain(result.Findings) && t.Session.Timeouts.IdleMS > 0 &&
			(slowReply || trial.LagCouldTripALimit(t))
		if !lagged || result.Crash != 0 || result.Lost || play == mostLaggedPlays || ctx.Err() != nil {
			return result
		}
	}
}

// repeat runs a case so many times, and returns the worst result. lagged means that it passed, but perhaps only by lag.
func repeat(ctx context.Context, harness *trial.Harness, spec trial.Spec, times int) (worst trial.Result, lagged bool) {
	worseFirst := []reports.Verdict{reports.Error, reports.Fail, reports.Inconclusive, reports.Unsupported, reports.Pass}
	failed := 0
	for round := range times {
		result := playWithoutLag(ctx, harness, spec, round)
		verdict := result.Case.Verdict
		if (verdict == reports.Unsupported && round == 0) || ctx.Err() != nil {
			return result, false
		}
		lagged = lagged || trial.LagCouldPassForAWait(result.Timeline)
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
	return worst, lagged && failed == 0
}
