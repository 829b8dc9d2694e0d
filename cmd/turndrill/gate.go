package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/internal/gating"
	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/reports"
)

// gate decides what a run's results amount to, and writes them out.
type gate struct {
	out          string
	baselinePath string
	update       bool
	failOn       string
	require      []string

	// allIDs are those of the whole suite, whichever of them run.
	allIDs   []string
	baseline *gating.Baseline
	demands  []gating.Demand
}

// outFlag names the folder for the reports, in every command that has one.
const outFlag = "out"

func (g *gate) define(flags *pflag.FlagSet) {
	flags.StringVar(&g.out, outFlag, "", "write report.json, report.html, junit.xml and the rest into `DIR`")
	flags.StringVar(&g.baselinePath, "baseline", "", "excuse the known failures listed in `FILE`")
	flags.BoolVar(&g.update, "update-baseline", false, "rewrite the baseline to match this run")
	flags.StringVar(&g.failOn, "fail-on", "",
		"fail only on findings of `SEVERITY` or worse: critical, major or minor (default minor)")
}

func (g *gate) defineRequire(flags *pflag.FlagSet) {
	flags.StringArrayVar(&g.require, "require", nil, "fail unless `PROFILE` ran; add extensions, dialects "+
		"or a grade with +, as in recovery+cancel+gemini+safe (repeatable)")
}

// prepare finds, before the run, whatever would spoil it afterwards.
func (g *gate) prepare(allIDs []string) error {
	g.allIDs, g.failOn = allIDs, strings.ToLower(g.failOn)
	if g.failOn != "" && !slices.Contains(spec.Severities(), spec.Severity(g.failOn)) {
		return fmt.Errorf("--fail-on takes critical, major or minor: %w",
			nearest.Unknown("severity", g.failOn, spec.Severities()))
	}
	for _, text := range g.require {
		demand, err := gating.ParseDemand(text)
		if err != nil {
			return err
		}
		g.demands = append(g.demands, demand)
	}
	if err := g.readBaseline(); err != nil || g.out == "" {
		return err
	}
	return reports.PrepareDir(g.out)
}

func (g *gate) readBaseline() (err error) {
	if g.baselinePath == "" {
		if g.update {
			return errors.New("--update-baseline needs --baseline FILE")
		}
		return nil
	}
	g.baseline, err = gating.ReadBaseline(g.baselinePath, kindIDs())
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case g.update:
		g.baseline = gating.NewBaseline(g.baselinePath)
		return reports.PrepareDir(filepath.Dir(g.baselinePath))
	}
	return fmt.Errorf("%w; --update-baseline creates it", err)
}

// trips reports whether one case is enough to fail the gate.
func (g *gate) trips(c reports.Case) bool {
	if g.baseline != nil {
		c = g.baseline.Excuse(c)
	}
	return c.FailsGate(reports.Severity(g.failOn))
}

// updateBaseline rewrites the file, and notes in the report what it lost. It returns the ids of the
// cases that the old file did not excuse.
func (g *gate) updateBaseline(report *reports.Report) (justExcused []string, err error) {
	const mostNamed = 10
	for _, c := range report.Cases {
		if g.baseline.Excuse(c).FailsGate("") {
			justExcused = append(justExcused, c.ID)
		}
	}
	dropped, err := g.baseline.Update(report, g.allIDs)
	if err != nil {
		return nil, err
	}
	if len(dropped) > mostNamed {
		dropped = append(dropped[:mostNamed], fmt.Sprintf("and %d more", len(dropped)-mostNamed))
	}
	if len(dropped) > 0 {
		report.Notes = append(report.Notes, "Dropped from the baseline: "+strings.Join(dropped, ", ")+".")
	}
	return justExcused, g.readBaseline()
}

// finish applies the gate, prints and writes the report, and returns the exit code.
func (g *gate) finish(report *reports.Report, verbose bool) (code int, err error) {
	maskSecrets(report)
	nameProgram(report.Cases)
	if g.failOn != "" {
		report.FailOn = reports.Severity(g.failOn)
	}
	report.Certify()
	var justExcused []string
	if g.update {
		if justExcused, err = g.updateBaseline(report); err != nil {
			return 0, err
		}
	}
	if g.baseline != nil {
		g.baseline.Apply(report, g.allIDs)
	}
	for _, demand := range g.demands {
		demand.Enforce(report)
	}
	printTimelines(shownInFull(report, verbose))
	report.WriteSummary(os.Stdout, useColor(), justExcused...)
	if g.out != "" {
		if err := report.WriteDir(g.out); err != nil {
			return 0, err
		}
		fmt.Println("Reports are in", g.out)
	}
	return report.ExitCode(), report.WriteGitHub(os.Stdout, os.Getenv)
}

// clearOut removes the reports of an earlier run from --out, before anything can go wrong with this
// one. It reads the command line leniently, since a mistake in another flag is such a thing.
func (c command) clearOut(args []string) error {
	flags, _ := c.flags()
	out := flags.Lookup(outFlag)
	if out == nil {
		return nil
	}
	flags.ParseErrorsAllowlist.UnknownFlags = true
	_ = flags.ParseAll(args, func(flag *pflag.Flag, value string) error {
		if flag == out {
			return flag.Value.Set(value)
		}
		return nil
	})
	listing := slices.Contains(args, "--list") && c.name == "drill"
	if out.Value.String() == "" || listing || c.name == "report" && flags.Arg(0) == "diff" {
		return nil // No verdict is to be written.
	}
	// A report that this command is to read may lie in that folder.
	return reports.ClearDir(out.Value.String(), args)
}
