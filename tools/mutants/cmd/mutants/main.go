// Command mutants runs the suite against every mutant and sound variant, or the named ones.
// It exits 1 if a mutant gets through or a variant does not.
package main

import (
	"context"
	"errors"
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
	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/tools/mutants"
)

// runsPerCore is high because a run mostly waits for a backoff or a time limit.
const runsPerCore = 6

type options struct {
	dir, dialect           string
	jobs                   int
	list, thorough, update bool
}

func main() {
	var o options
	pflag.StringVar(&o.dir, "out", "", "keep the binaries and each subject's report in `DIR`")
	pflag.StringVar(&o.dialect, "dialect", "", "run only on dialect `D`, and only the mutants that occur there")
	pflag.IntVar(&o.jobs, "jobs", runsPerCore*runtime.GOMAXPROCS(0), "run `N` mutants at once")
	pflag.BoolVar(&o.list, "list", false, "show the subjects, and run nothing")
	pflag.BoolVar(&o.thorough, "thorough", false, "take no shortcut, and require each scenario to catch a mutant")
	pflag.BoolVar(&o.update, "update", false, "as --thorough, and rewrite "+mutants.ShortcutsFile)
	pflag.Parse()
	held, err := run(pflag.Args(), o)
	if err != nil {
		fmt.Fprintln(os.Stderr, "mutants:", err)
		os.Exit(2)
	}
	if !held {
		os.Exit(1)
	}
}

func run(names []string, o options) (held bool, err error) {
	dir, jobs := o.dir, max(o.jobs, 1)
	bugs, variants, err := choose(names)
	if err != nil {
		return false, err
	}
	if o.dialect != "" {
		if bugs, err = onlyOn(protocol.Dialect(o.dialect), bugs, o); err != nil {
			return false, err
		}
	}
	if o.list {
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
	t := &tally{bench: bench, catching: map[string]bool{}, shortcuts: mutants.SavedShortcuts(), thorough: o.thorough || o.update}
	t.dialect, t.coverage = o.dialect, mutants.Coverage{}
	if err := each(ctx, bugs, jobs, t.tryMutant); err != nil {
		return false, err
	}
	// A whole suite keeps about one core busy.
	if err := each(ctx, variants, max(jobs/runsPerCore, 1), t.tryVariant); err != nil {
		return false, err
	}
	if len(names) == 0 && o.dialect == "" {
		t.noteIdle()
	}
	printSummary(t, len(bugs), len(variants), time.Since(started))
	if o.update {
		err = os.WriteFile(mutants.ShortcutsFile, []byte(t.shortcuts.String()), 0o644)
	}
	return len(t.problems) == 0, err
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

// onlyOn keeps the mutants that occur on a dialect, and holds them to that one alone.
func onlyOn(dialect protocol.Dialect, bugs []mutants.Mutant, o options) ([]mutants.Mutant, error) {
	if !slices.Contains(protocol.Dialects(), dialect) {
		return nil, nearest.Unknown("dialect", string(dialect), protocol.Dialects())
	}
	if o.update {
		return nil, errors.New("--update needs every dialect, so leave out --dialect")
	}
	bugs = slices.DeleteFunc(bugs, func(m mutants.Mutant) bool { return !slices.Contains(m.OccursOn(), dialect) })
	for i := range bugs {
		// A scenario of FoundBy may not run on this dialect.
		bugs[i].Dialects, bugs[i].FoundBy = []protocol.Dialect{dialect}, nil
	}
	return bugs, nil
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
	bench    *mutants.Bench
	thorough bool
	dialect  string

	mu       sync.Mutex
	problems []string
	// catching holds the requirements whose cases caught a mutant.
	catching  map[string]bool
	coverage  mutants.Coverage
	shortcuts mutants.Shortcuts
	// blurred describes each mutant whose report does not pinpoint it.
	blurred []string
	// whole counts the mutants that ran all the cases of their requirements.
	whole int
}

func (t *tally) shortcut(m mutants.Mutant) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.thorough {
		return nil
	}
	if saved := t.shortcuts[m.Name]; saved != nil {
		return saved
	}
	return m.FoundBy
}

func (t *tally) tryMutant(ctx context.Context, m mutants.Mutant) error {
	run, whole, err := t.bench.Try(ctx, m, t.shortcut(m))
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
	t.coverage.Credit(m, run)
	if whole {
		t.whole++
		t.shortcuts[m.Name] = m.Shortcut(run)
	}
	if !m.Pinpointed(run) {
		t.blurred = append(t.blurred, describeCauses(m, run))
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
	var flags []string
	if t.dialect != "" {
		flags = []string{"--dialect", t.dialect}
	}
	run, err := t.bench.Certify(ctx, name, flags...)
	if err != nil {
		return fmt.Errorf("%s: %w", v.Name, err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.dialect != "" {
		run.Profiles = nil // A filtered run certifies nothing.
	}
	t.coverage.Played(run)
	t.note(v.Name, v.FalseAlarms(run))
	printVariant(v, run)
	return nil
}

// noteIdle adds the parts of the suite that caught nothing. It needs a run of every subject on every dialect.
func (t *tally) noteIdle() {
	for _, id := range spec.RequirementIDs() {
		if !t.catching[id] {
			t.problems = append(t.problems, id+": its cases caught no mutant")
		}
	}
	if !t.thorough {
		return // Shortcuts leave most scenarios out.
	}
	for _, scenario := range t.coverage.Idle() {
		t.problems = append(t.problems, scenario+": this scenario caught no mutant")
	}
}

func (t *tally) note(subject string, problems []string) {
	for _, problem := range problems {
		t.problems = append(t.problems, subject+": "+problem)
	}
}
