package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"text/tabwriter"

	"github.com/spf13/pflag"
)

const (
	lastRelease = "1919aa7"
	exploreRuns = 2000
)

// job is a command that both builds run on their own reference, and how many times the release's rate it should reach.
type job struct {
	name string
	args []string
	// units is zero if the report's cases are what is counted.
	units int
	goal  float64
}

// pace is what one build made of one job, by round.
type pace struct {
	units   int
	seconds []float64
}

func (p pace) rate() float64 { return float64(p.units) / median(p.seconds) }

func benchRelease(ctx context.Context, args []string) error {
	flags := pflag.NewFlagSet("release", pflag.ContinueOnError)
	commit := flags.String("against", lastRelease, "compare with a build of `COMMIT`")
	rounds := flags.Int("rounds", 5, "measure `N` rounds of each build")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if *rounds < 1 || flags.NArg() > 0 {
		return errors.New("release takes only flags, and --rounds must be at least 1")
	}
	return inWorkshop(ctx, func(current workshop) error {
		release, err := current.build(ctx, *commit)
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintf(table, "job\tnow\t%s\tratio of rates\tgoal\n", *commit)
		for _, j := range []job{
			{"certify, cases", []string{"certify"}, 0, 1.5},
			{"explore, runs", []string{"explore", "--runs", strconv.Itoa(exploreRuns)}, exploreRuns, 2},
		} {
			paces, err := j.race(ctx, *rounds, current, release)
			if err != nil {
				return err
			}
			fmt.Fprint(table, j.name)
			for _, p := range []pace{paces[current], paces[release]} {
				fmt.Fprintf(table, "\t%d in %.1f s, %.0f a second", p.units, median(p.seconds), p.rate())
			}
			ratio := paces[current].rate() / paces[release].rate()
			fmt.Fprintf(table, "\t%.2f\t%.1f, %s\n", ratio, j.goal, verdict(ratio >= j.goal))
		}
		return table.Flush()
	})
}

// race has the builds take turns to go first, so that other load on the machine falls on both alike.
func (j job) race(ctx context.Context, rounds int, builds ...workshop) (map[workshop]pace, error) {
	paces := map[workshop]pace{}
	for range rounds {
		for _, w := range builds {
			run, report, err := w.report(ctx, nil, j.args[0], j.args[1:]...)
			if err != nil {
				return nil, err
			}
			if run.exitCode != 0 {
				return nil, fmt.Errorf("%s did not pass %q:\n%s", w.binary, j.args, changedVerdicts(report, report))
			}
			p := pace{j.units, append(paces[w].seconds, run.took.Seconds())}
			if p.units == 0 {
				p.units = len(report.Cases)
			}
			paces[w] = p
		}
		slices.Reverse(builds)
	}
	return paces, nil
}

// build makes a workshop of another commit, inside this one.
func (w workshop) build(ctx context.Context, commit string) (workshop, error) {
	source := filepath.Join(w.dir, "release")
	other := workshop{source, filepath.Join(source, filepath.Base(w.binary))}
	for _, line := range [][]string{
		{"git", "clone", "--quiet", "--shared", "--no-checkout", ".", source},
		{"git", "-C", source, "checkout", "--quiet", "--detach", commit, "--"},
		{"go", "-C", source, "build", "-trimpath", "-o", other.binary, "./cmd/turndrill"},
	} {
		if output, err := exec.CommandContext(ctx, line[0], line[1:]...).CombinedOutput(); err != nil {
			return other, fmt.Errorf("building %s: %w\n%s", commit, err, output)
		}
	}
	return other, nil
}
