package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/internal/explore"
	"github.com/turndrill/turndrill/internal/gating"
	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const defaultRuns = 300

func exploreCommand() command {
	return command{
		name: "explore", usage: "[flags] [-- CMD...]", takesSubject: true,
		summary: "Search fault schedules for bugs, and shrink each to a drill",
		examples: []string{
			"turndrill explore --seed 7 --runs 100 --out out",
			"turndrill explore --sweep --dialect anthropic --out out -- node adapter.mjs",
		},
		define: func(flags *pflag.FlagSet) action {
			var e exploration
			flags.BoolVar(&e.options.Sweep, "sweep", false, "try every fault at every frame of the standard conversations")
			flags.IntVar(&e.options.Runs, "runs", defaultRuns, "generate `N` schedules")
			flags.DurationVar(&e.options.Duration, "duration", 0, "start no new run after `TIME`, such as 5m")
			flags.StringArrayVar(&e.dialects, "dialect", nil, "keep the primary on the dialect `D` (repeatable)")
			flags.BoolVar(&e.options.FailFast, "fail-fast", false, "stop searching at the first finding, and shrink that one")
			flags.StringVar(&e.shard, "shard", "", "run part `I/N` of the schedules")
			e.gate.define(flags)
			e.subjectFlags.define(flags)
			flags.BoolVarP(&e.verbose, "verbose", "v", false, "print the timeline of every finding")
			return func(ctx context.Context, args arguments) (int, error) {
				if err := errors.Join(args.noWords(), e.settle(flags)); err != nil {
					return 0, err
				}
				return e.run(ctx, args.subject)
			}
		},
	}
}

type exploration struct {
	subjectFlags
	gate
	options  explore.Options
	dialects []string
	shard    string
	verbose  bool
}

// settle checks the flags and turns them into options.
func (e *exploration) settle(flags *pflag.FlagSet) error {
	switch {
	case e.options.Runs < 1:
		return errors.New("--runs must be at least 1")
	case flags.Changed("duration") && e.options.Duration <= 0:
		return errors.New("--duration must be positive, such as 90s or 5m")
	case e.options.Sweep && flags.Changed("runs"):
		return errors.New("--sweep runs each point once, so it takes no --runs")
	case flags.Changed("duration") && !flags.Changed("runs"):
		e.options.Runs = 0
	}
	for _, name := range e.dialects {
		if !slices.Contains(protocol.Dialects(), protocol.Dialect(name)) {
			return nearest.Unknown("dialect", name, protocol.Dialects())
		}
	}
	if e.shard != "" {
		shard, err := gating.ParseShard(e.shard)
		if err != nil {
			return err
		}
		// Shards belong together if they split the same search.
		gating.Pick(&shard, []string{fmt.Sprint(e.options.Sweep, e.options.Runs, e.dialects)})
		e.options.Shard = &shard
	}
	e.options.Seed, e.options.Jobs = e.seed, e.jobs
	return nil
}

func (e *exploration) run(ctx context.Context, command []string) (int, error) {
	if err := e.prepare(nil); err != nil {
		return 0, err
	}
	if e.options.Shard != nil {
		gating.Identify(e.options.Shard, os.Getenv, command)
	}
	subject, err := e.start(ctx, command)
	if err != nil {
		return 0, err
	}
	defer subject.stop()
	e.options.Dialects = slices.DeleteFunc(slices.Clone(subject.Declared().Dialects), func(d protocol.Dialect) bool {
		return len(e.dialects) > 0 && !slices.Contains(e.dialects, string(d))
	})
	for _, name := range e.dialects {
		if !slices.Contains(e.options.Dialects, protocol.Dialect(name)) {
			return 0, fmt.Errorf("--dialect %s was asked for, but the subject declares only %v",
				name, subject.Declared().Dialects)
		}
	}
	if err := explore.Foresee(ctx, subject.Harness, e.options); err != nil {
		return 0, err
	}
	bar := newProgress()
	e.options.Progress = func(line string) { bar.update("%s", line) }
	outcome := explore.Run(ctx, subject.Harness, e.options)
	bar.clear()
	subject.conclude(ctx)

	report := subject.report("explore", explore.Digest(subject.Declared()))
	report.Cases, report.Notes, report.Shard, report.Incomplete = outcome.Cases, outcome.Notes, e.options.Shard, ctx.Err() != nil
	report.Certify()
	for i := range report.Cases {
		if text, found := outcome.Drills[report.Cases[i].ID]; found {
			note, err := e.keepDrill(&report.Cases[i], text, subject)
			if err != nil {
				return 0, err
			}
			report.Notes = append(report.Notes, note)
		}
	}
	return e.finish(report, e.verbose)
}

// keepDrill writes a finding's drill into --out, and returns a line about the finding.
func (e *exploration) keepDrill(found *reports.Case, text string, subject *started) (string, error) {
	note := fmt.Sprintf("%s: %s.", found.ID, found.Title)
	if e.out == "" {
		return note + " --out DIR keeps its drill: " + strings.Join(found.Scenario, "; "), nil
	}
	file := filepath.Join(e.out, path.Base(found.ID)+".txtar")
	found.Rerun = subject.rerun("drill", file)
	return note, atomic.WriteFile(file, strings.NewReader(masked(text)))
}
