package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

func benchSuite(ctx context.Context, _ []string) error {
	return inWorkshop(ctx, func(w workshop) error {
		for _, c := range []struct {
			name string
			runs int
			goal time.Duration
			args []string
		}{
			{"certify, reference", 3, 10 * time.Second, []string{"certify"}},
			{"certify, one case", 21, 100 * time.Millisecond, []string{"certify", "--run", "core/tool-exchange/anthropic"}},
			{"drill --all, reference", 3, 10 * time.Second, []string{"drill", "--all"}},
			{"certify, AI SDK", 1, time.Minute, []string{"certify", "--", "node", "examples/ai-sdk/adapter.mjs"}},
			{"certify, LangChain", 1, time.Minute, []string{"certify", "--", "node", "examples/langchain/adapter.mjs"}},
		} {
			run, err := w.median(ctx, c.runs, c.args...)
			if err != nil {
				return err
			}
			fmt.Printf("%-24s %9s %5d MB   goal %s: %s\n", c.name, run.took.Round(time.Millisecond), run.megabytes, c.goal, verdict(run.took <= c.goal))
		}
		return w.scaling(ctx)
	})
}

func (w workshop) median(ctx context.Context, runs int, args ...string) (measured, error) {
	all := make([]measured, runs)
	for i := range all {
		var err error
		if all[i], err = w.run(ctx, nil, args...); err != nil {
			return measured{}, err
		}
	}
	slices.SortFunc(all, func(a, b measured) int { return cmp.Compare(a.took, b.took) })
	return all[runs/2], nil
}

// scaling times generated features at one size and at ten times that.
func (w workshop) scaling(ctx context.Context) error {
	scenario := func(number, steps, tokens int) string {
		return fmt.Sprintf("Scenario: %d\nGiven each tool result holds %d tokens\nWhen the user gives a task that takes %d steps\nThen the primary answers\n", number, tokens, steps)
	}
	for _, c := range []struct {
		name    string
		feature func(scale int) string
	}{
		{"cases (200, 2,000)", func(scale int) string {
			var text strings.Builder
			for number := range 50 * scale {
				text.WriteString(scenario(number, 2, 50))
			}
			return text.String()
		}},
		{"history (15k, 150k tokens)", func(scale int) string { return scenario(1, 20, 750*scale) }},
	} {
		var took [2]time.Duration
		for i, scale := range []int{1, 10} {
			dir, err := os.MkdirTemp(w.dir, "features-")
			if err != nil {
				return err
			}
			if err := os.WriteFile(filepath.Join(dir, "a.feature"), []byte("Feature: Scaling\n"+c.feature(scale)), 0o600); err != nil {
				return err
			}
			run, err := w.median(ctx, 3, "certify", "--features", dir)
			if err != nil {
				return err
			}
			if run.exitCode != 0 {
				return fmt.Errorf("the features for %s did not pass", c.name)
			}
			took[i] = run.took.Round(time.Millisecond)
		}
		ratio := float64(took[1]) / float64(took[0])
		fmt.Printf("ten times the %s: %s to %s, %.1f times   goal about 10: %s\n", c.name, took[0], took[1], ratio, verdict(ratio <= 11))
	}
	return nil
}
