// Command mutants runs the suite against every mutant and sound variant, or the named ones.
// It exits 1 if a mutant gets through or a variant does not.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/tools/mutants"
)

// runsPerCore is high because a run mostly waits for a backoff or a time limit.
const runsPerCore = 6

func main() {
	out := pflag.String("out", "", "keep the binaries and each subject's report in `DIR`")
	jobs := pflag.Int("jobs", runsPerCore*runtime.GOMAXPROCS(0), "run `N` mutants at once")
	list := pflag.Bool("list", false, "show the subjects, and run nothing")
	pflag.Parse()
	held, err := run(pflag.Args(), *out, max(*jobs, 1), *list)
	if err != nil {
		fmt.Fprintln(os.Stderr, "mutants:", err)
		os.Exit(2)
	}
	if !held {
		os.Exit(1)
	}
}

func run(names []string, dir string, jobs int, list bool) (held bool, err error) {
	bugs, variants, err := choose(names)
	if err != nil {
		return false, err
	}
	if list {
		printSubjects(bugs, variants)
		return true, nil
	}
	if dir == "" {
		if dir, err = os.MkdirTemp("", "mutants"); err != nil {
			return false, err
		}
		defer os.RemoveAll(dir)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	started := time.Now()
	bench, err := mutants.NewBench(ctx, dir)
	if err != nil {
		return false, err
	}
	t := &tally{bench: bench, catching: map[string]bool{}}
	if err := each(ctx, bugs, jobs, t.tryMutant); err != nil {
		return false, err
	}
	// A whole suite keeps about one core busy.
	if err := each(ctx, variants, max(jobs/runsPerCore, 1), t.tryVariant); err != nil {
		return false, err
	}
	for _, id := range spec.RequirementIDs() {
		if len(names) == 0 && !t.catching[id] {
			t.problems = append(t.problems, id+": its cases caught no mutant")
		}
	}
	printSummary(len(bugs), len(variants), t.problems, time.Since(started))
	return len(t.problems) == 0, nil
}

// unchanged is the binary with no subject chosen. Unless it passes, a catch proves nothing.
var unchanged = mutants.Variant{Name: "unchanged", Differences: []string{"has no patch switched on"}}

func choose(names []string) ([]mutants.Mutant, []mutants.Variant, error) {
	var known []string
	skip := func(name string) bool {
		known = append(known, name)
		return len(names) > 0 && !slices.Contains(names, name)
	}
	bugs := slices.DeleteFunc(mutants.All(), func(m mutants.Mutant) bool { return skip(m.Name) })
	variants := slices.DeleteFunc(append(mutants.Variants(), unchanged), func(v mutants.Variant) bool { return skip(v.Name) })
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, nil, nearest.Unknown("subject", name, known)
		}
	}
	return bugs, variants, nil
}

func each[T any](ctx context.Context, subjects []T, atOnce int, try func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for _, subject := range subjects {
		group.Go(func() error { return try(ctx, subject) })
	}
	return group.Wait()
}

// tally prints each result as it comes, and keeps what the summary needs.
type tally struct {
	bench *mutants.Bench

	mu       sync.Mutex
	problems []string
	// catching holds the requirements whose cases caught a mutant.
	catching map[string]bool
}

func (t *tally) tryMutant(ctx context.Context, m mutants.Mutant) error {
	run, err := t.bench.Certify(ctx, m.Name, m.Selection()...)
	if err != nil {
		return fmt.Errorf("%s: %w", m.Name, err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range m.CaughtBy(run) {
		for _, id := range c.Requirements {
			t.catching[id] = t.catching[id] || slices.Contains(m.Requirements, id)
		}
	}
	t.note(m.Name, m.Escapes(run))
	printMutant(m, run)
	return nil
}

func (t *tally) tryVariant(ctx context.Context, v mutants.Variant) error {
	name := v.Name
	if name == unchanged.Name {
		name = ""
	}
	run, err := t.bench.Certify(ctx, name)
	if err != nil {
		return fmt.Errorf("%s: %w", v.Name, err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.note(v.Name, v.FalseAlarms(run))
	printVariant(v, run)
	return nil
}

func (t *tally) note(subject string, problems []string) {
	for _, problem := range problems {
		t.problems = append(t.problems, subject+": "+problem)
	}
}
