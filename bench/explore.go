package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/tools/mutants"
)

func benchExplore(ctx context.Context, _ []string) error {
	return inWorkshop(ctx, func(w workshop) error {
		for _, args := range [][]string{{"--runs", "1000"}, {"--runs", "10000"}, {"--sweep"}} {
			run, report, err := w.report(ctx, nil, "explore", args...)
			if err != nil {
				return err
			}
			fmt.Printf("explore %v: %d findings, %d MB. %s %s\n", args, len(report.Cases)-1, run.megabytes, report.Notes[0], report.Notes[1])
		}
		return nil
	})
}

var shrunkTo = regexp.MustCompile(`shrunk to (\d+) fault`)

// benchDiscovery explores each mutant, or each that is named, with no scenario to guide it.
func benchDiscovery(ctx context.Context, names []string) error {
	return inWorkshop(ctx, func(w workshop) error {
		binary, err := mutants.Build(ctx, w.dir)
		if err != nil {
			return err
		}
		var mu sync.Mutex
		tried, found, small := 0, 0, 0
		group, ctx := errgroup.WithContext(ctx)
		// Shrinking mostly waits, so a few at once keep the cores busy.
		group.SetLimit(6)
		for _, mutant := range mutants.All() {
			if len(names) > 0 && !slices.Contains(names, mutant.Name) {
				continue
			}
			group.Go(func() error {
				_, report, err := w.report(ctx, nil, "explore", "--runs", "300", "--fail-fast", "--jobs", "16", "--", binary, mutant.Name)
				if err != nil {
					return err
				}
				mu.Lock()
				defer mu.Unlock()
				tried++
				at := slices.IndexFunc(report.Cases, func(c reports.Case) bool { return c.Verdict == reports.Fail })
				if at < 0 {
					fmt.Printf("MISSED %s\n", mutant.Name)
					return nil
				}
				finding := report.Cases[at]
				faults, _ := strconv.Atoi(shrunkTo.FindStringSubmatch(finding.Title)[1])
				if found++; faults <= 3 {
					small++
				}
				fmt.Printf("found  %-36s %-11s with %d faults\n", mutant.Name, finding.Requirements[0], faults)
				return nil
			})
		}
		err = group.Wait()
		fmt.Printf("Found %d of %d mutants within 300 runs; %d of them shrank to three faults or fewer.\n", found, tried, small)
		return err
	})
}
