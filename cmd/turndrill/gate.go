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

	"github.com/turndrill/turndrill/reports"
)

// gate decides what a run's results amount to, and writes them out.
type gate struct {
	out          string
	baselinePath string
	update       bool
	require      []string

	// allIDs are those of the whole suite, whichever of them run.
	allIDs   []string
	baseline *reports.Baseline
}

func (g *gate) define(flags *pflag.FlagSet) {
	flags.StringVar(&g.out, "out", "", "write report.json, report.html, junit.xml and the rest into `DIR`")
	flags.StringVar(&g.baselinePath, "baseline", "", "excuse the known failures listed in `FILE`")
	flags.BoolVar(&g.update, "update-baseline", false, "rewrite the baseline to match this run")
}

func (g *gate) defineRequire(flags *pflag.FlagSet) {
	flags.StringArrayVar(&g.require, "require", nil, "fail unless the subject declares all that `PROFILE` needs (repeatable)")
}

// prepare finds, before the run, whatever would spoil it afterwards.
func (g *gate) prepare(allIDs []string) error {
	g.allIDs = allIDs
	if g.update && g.baselinePath == "" {
		return errors.New("--update-baseline needs --baseline FILE")
	}
	if g.baselinePath != "" {
		var err error
		g.baseline, err = reports.ReadBaseline(g.baselinePath)
		switch {
		case errors.Is(err, fs.ErrNotExist) && g.update:
			if err := reports.PrepareDir(filepath.Dir(g.baselinePath)); err != nil {
				return err
			}
		case errors.Is(err, fs.ErrNotExist):
			return fmt.Errorf("%w; --update-baseline creates it", err)
		case err != nil:
			return err
		}
	}
	if g.out == "" {
		return nil
	}
	return reports.PrepareDir(g.out)
}

// trips reports whether one case is enough to fail the gate.
func (g *gate) trips(c reports.Case) bool {
	alone := reports.Report{Filtered: true, Cases: []reports.Case{c}}
	if g.baseline != nil {
		alone.ApplyBaseline(g.baseline, g.allIDs)
	}
	return fellShort(alone.Cases[0])
}

func fellShort(c reports.Case) bool {
	return c.Verdict == reports.Fail || c.Verdict == reports.Inconclusive || c.Verdict == reports.Error
}

// updateBaseline rewrites the file, and notes in the report which entries it lost.
func (g *gate) updateBaseline(report *reports.Report) (err error) {
	const mostNamed = 10
	before := g.baseline
	if err := report.UpdateBaseline(g.baselinePath, g.allIDs); err != nil {
		return err
	}
	if g.baseline, err = reports.ReadBaseline(g.baselinePath); err != nil || before == nil {
		return err
	}
	kept := g.baseline.Globs()
	dropped := slices.DeleteFunc(before.Globs(), func(glob string) bool { return slices.Contains(kept, glob) })
	if len(dropped) > mostNamed {
		dropped = append(dropped[:mostNamed], fmt.Sprintf("and %d more", len(dropped)-mostNamed))
	}
	if len(dropped) > 0 {
		report.Notes = append(report.Notes, "Dropped from the baseline: "+strings.Join(dropped, ", ")+".")
	}
	return nil
}

// finish applies the gate, prints and writes the report, and returns the exit code.
func (g *gate) finish(report *reports.Report, showAll bool) (int, error) {
	maskSecrets(report)
	report.Certify()
	if g.update {
		if err := g.updateBaseline(report); err != nil {
			return 0, err
		}
	}
	if g.baseline != nil {
		report.ApplyBaseline(g.baseline, g.allIDs)
	}
	report.Require(g.require)
	printCases(report.Cases, showAll)
	report.WriteSummary(os.Stdout, useColor())
	if g.out != "" {
		if err := report.WriteDir(g.out); err != nil {
			return 0, err
		}
		fmt.Println("Reports are in", g.out)
	}
	return report.ExitCode(), report.WriteGitHub(os.Stdout, os.Getenv)
}
