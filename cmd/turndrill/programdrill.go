package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/chaos/script"
	"github.com/turndrill/turndrill/internal/buildinfo"
	"github.com/turndrill/turndrill/internal/drill"
	"github.com/turndrill/turndrill/internal/probe"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// programDriller runs the drills that have a model line, against a program with no adapter.
type programDriller struct {
	programFlags
	runner *caseRunner
	// changed reports whether a flag of the command was set.
	changed func(flag string) bool
	script  string
}

func (p *programDriller) define(all *pflag.FlagSet) {
	p.programFlags.define(all)
	p.set.StringVar(&p.script, "script", "", "have the model follow the script in `FILE`, not that of the model line")
	all.AddFlag(p.set.Lookup("script"))
}

// takes reports whether the drills are for such a program. An error means that they and the flags disagree.
func (p *programDriller) takes(chosen []chosenDrill) (bool, error) {
	adapted := slices.IndexFunc(chosen, func(d chosenDrill) bool { return d.Program == nil })
	switch own := slices.IndexFunc(chosen, func(d chosenDrill) bool { return d.Program != nil }); {
	case own >= 0 && adapted >= 0:
		return false, fmt.Errorf("%s is for a program with no adapter and %s needs one, so run them apart",
			chosen[own].Source, chosen[adapted].Source)
	case own < 0 && len(p.given()) > 0:
		return false, fmt.Errorf("%s is for a program with no adapter, whose drills have a model line; "+
			"check --to-drill writes those into the folder %s", p.given()[0], serviceDrills)
	}
	return adapted < 0, nil
}

// optionsFor returns how to run the program for one drill.
func (p *programDriller) optionsFor(d chosenDrill) (options probe.Options, err error) {
	options = p.options
	options.Script, options.KeepEnv = d.Program.Script, p.runner.keepEnv
	if p.changed("script") {
		if options.Script, err = script.Load(p.script); err != nil {
			return options, fmt.Errorf("--script: %w", err)
		}
	}
	options.Armed.Squeeze = d.SqueezeUnder(d.armed)
	options.Rerun = func(...string) []string { return nil }
	if options.Request, err = p.readRequest(d.Program.Request, d.Program.Body); err != nil {
		return options, fmt.Errorf("%s: %w", d.Source, err)
	}
	if d.Program.NamesFallback && !options.HasFallback() {
		return options, fmt.Errorf("%s names the fallback, so give the program one, as in --env "+
			"'BACKUP_URL={{fallback-url}}'", d.Source)
	}
	return options, options.Validate()
}

func (p *programDriller) validate(command []string) error {
	for _, name := range []string{"dialect", "shard", "timeout-scale", "isolate"} {
		if p.changed(name) {
			return fmt.Errorf("--%s is for adapters, and these drills are for a program with none", name)
		}
	}
	switch {
	case len(command) == 0:
		return errors.New(`a drill with a model line runs nothing by itself: give your program's command after "--"`)
	case p.runner.repeat < 1 || p.runner.repeat > maxRepeat:
		return fmt.Errorf("--repeat must be from 1 to %d", maxRepeat)
	}
	return p.prepare(command)
}

func (p *programDriller) run(ctx context.Context, chosen []chosenDrill, command []string) (int, error) {
	err := p.validate(command)
	options, drills := make([]probe.Options, len(chosen)), make([]drill.Drill, len(chosen))
	for i := 0; i < len(chosen) && err == nil; i++ {
		drills[i] = chosen[i].Drill
		options[i], err = p.optionsFor(chosen[i])
	}
	if err == nil {
		err = p.runner.prepare(drillIDs(drills))
	}
	if err != nil {
		return 0, err
	}
	var report *reports.Report
	for i, d := range chosen {
		specFor := func(dialect protocol.Dialect, after drill.StepFinder) trial.Spec {
			spec := d.ProgramSpec(dialect, d.armed, after)
			spec.Case.Rerun = p.rerun(d)
			return spec
		}
		part, elsewhere, err := probe.RunDrill(ctx, options[i], specFor, p.runner.repeat)
		if err != nil {
			return 0, err
		}
		d.requireRun(part.Cases)
		report = joinReports(report, part)
		if elsewhere || ctx.Err() != nil || (p.runner.failFast && slices.ContainsFunc(part.Cases, p.runner.trips)) {
			break
		}
	}
	report.Command, report.Seed, report.Filtered = "drill", defaultSeed, true
	report.Incomplete = len(report.Cases) < len(chosen)
	report.Suite = reports.Suite{Version: buildinfo.Version(), Digest: drill.Digest(drills)}
	return p.runner.finish(report, true)
}

// requireRun keeps a drill that does not fit the program from passing the gate, since it was asked for by name.
func (d chosenDrill) requireRun(cases []reports.Case) {
	for i, c := range cases {
		if c.Verdict == reports.Unsupported {
			cases[i].Verdict, cases[i].Exempt = reports.Inconclusive, false
			cases[i].Message = fmt.Sprintf("%s could not run, and the program speaks %s: %s.", d.Source, c.Dialect, c.Message)
		}
	}
}

func joinReports(all, part *reports.Report) *reports.Report {
	if all == nil {
		return part
	}
	all.Cases, all.DurationMS = append(all.Cases, part.Cases...), all.DurationMS+part.DurationMS
	all.Problems = slices.Compact(append(all.Problems, part.Problems...))
	dialects := slices.Concat(all.Subject.Dialects, part.Subject.Dialects)
	all.Subject.Dialects = slices.Compact(slices.Sorted(slices.Values(dialects)))
	return all
}

func (p *programDriller) rerun(d chosenDrill) []string {
	line := slices.Concat([]string{"turndrill", "drill"}, d.words)
	for _, arming := range d.armed.Faults {
		line = append(line, "--fault", arming.String())
	}
	if window := d.armed.Squeeze.Window; window > 0 {
		line = append(line, "--window", strconv.Itoa(window))
	}
	return slices.Concat(line, p.given(), p.runner.keepEnv.flags(), []string{"--"}, p.options.Command)
}
