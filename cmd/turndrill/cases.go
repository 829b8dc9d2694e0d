package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/internal/gating"
	"github.com/turndrill/turndrill/internal/suite"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const maxRepeat = 10_000

// caseRunner is what the commands that run a list of cases have in common.
type caseRunner struct {
	subjectFlags
	gate
	repeat   int
	failFast bool
	shard    string
	verbose  bool
}

func (r *caseRunner) define(flags *pflag.FlagSet) {
	r.gate.define(flags)
	flags.BoolVar(&r.failFast, "fail-fast", false, "stop at the first case that fails the gate")
	flags.IntVar(&r.repeat, "repeat", 1, "run each case `N` times, and count the failures")
	flags.StringVar(&r.shard, "shard", "", "run part `I/N` of the cases")
	r.subjectFlags.define(flags)
}

// casePlan is what to run.
type casePlan struct {
	command, digest string
	specs           []trial.Spec
	allIDs          []string
	filtered        bool
	notes           []string
	// asked is what the command line selects by name. Each part of it must run.
	asked suite.Selection
	// rerun gives the arguments that run one case again, up to the subject's.
	rerun func(reports.Case) []string
	// specsFor, if set, gives the specs once the subject has declared itself.
	specsFor func(protocol.Declaration) []trial.Spec
	// annotate, if set, adds to each finished case.
	annotate func(*reports.Case, *trial.Harness)
}

func (r *caseRunner) run(ctx context.Context, plan casePlan, command []string) (int, error) {
	if r.repeat < 1 || r.repeat > maxRepeat {
		return 0, fmt.Errorf("--repeat must be from 1 to %d", maxRepeat)
	}
	var shard *reports.Shard
	if r.shard != "" {
		parsed, err := gating.ParseShard(r.shard)
		if err != nil {
			return 0, err
		}
		shard = &parsed
		gating.Identify(shard, os.Getenv, command)
	}
	if err := r.prepare(plan.allIDs); err != nil {
		return 0, err
	}
	subject, err := r.start(ctx, command)
	if err != nil {
		return 0, err
	}
	if plan.specsFor != nil {
		plan.specs = plan.specsFor(subject.Declared())
	}
	if shard != nil {
		picked := gating.Pick(shard, suite.IDs(plan.specs))
		plan.specs = slices.DeleteFunc(plan.specs, func(spec trial.Spec) bool { return !slices.Contains(picked, spec.Case.ID) })
	}
	if err := subject.Foresee(ctx, plan.specs, r.repeat); err != nil {
		subject.stop()
		return 0, err
	}
	bar, done, short := newProgress(), 0, 0
	cases := suite.Run(ctx, subject.Harness, plan.specs, suite.Options{
		Jobs: r.jobs, Repeat: r.repeat, Seed: r.seed,
		Done: func(c reports.Case) bool {
			trips := r.trips(c)
			if done++; trips {
				short++
			}
			bar.update("%d of %d cases run, %d fell short", done, len(plan.specs), short)
			return !trips || !r.failFast
		},
	})
	subject.conclude(ctx)
	bar.clear()
	for i := range cases {
		args := plan.rerun(cases[i])
		if cases[i].Flaky() {
			args = append(args, "--repeat", strconv.Itoa(r.repeat))
		}
		cases[i].Rerun = subject.rerun(args...)
		if plan.annotate != nil {
			plan.annotate(&cases[i], subject.Harness)
		}
	}
	report := subject.report(plan.command, plan.digest)
	report.Cases, report.Notes, report.Shard = cases, plan.notes, shard
	report.Filtered, report.Incomplete = plan.filtered, len(cases) < len(plan.specs)
	requireAsked(report, plan.asked)
	return r.finish(report, r.verbose)
}

// requireAsked fails the gate for each part of the selection of which no case ran.
func requireAsked(report *reports.Report, asked suite.Selection) {
	for _, part := range asked.Parts() {
		if part.Flag == "--dialect" && !slices.Contains(report.Subject.Dialects, protocol.Dialect(part.Value)) {
			gating.AddProblems(report, fmt.Sprintf("%s was asked for, but the subject does not declare it", part))
			continue
		}
		gating.RequireRun(report, gating.Matching(report.Cases, part.Matches), fmt.Sprintf(
			"%s was asked for, but none of its cases ran: "+
				"the subject does not support them, or another flag leaves them out", part))
	}
}
