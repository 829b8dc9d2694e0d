package main

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/steps"
	"github.com/turndrill/turndrill/internal/suite"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/reports"
)

func explainCommand() command {
	return command{
		name: "explain", usage: "ID", summary: "Show a requirement with its scenarios, or a case with its requirements",
		examples: []string{"turndrill explain CORE-5", "turndrill explain core/cut-arguments/anthropic"},
		define: func(*pflag.FlagSet) action {
			return func(_ context.Context, args arguments) (int, error) {
				if len(args.words) != 1 {
					return 0, errors.New("explain takes one id, such as CORE-5; `turndrill list --requirements` shows them")
				}
				builtin, err := steps.Builtin()
				if err != nil {
					return 0, err
				}
				return exitHeld, explain(args.words[0], builtin.Specs)
			}
		},
	}
}

func explain(id string, specs []trial.Spec) error {
	if requirement, ok := spec.FindRequirement(id); ok {
		explainRequirement(requirement, specs)
		return nil
	}
	at := slices.IndexFunc(specs, func(spec trial.Spec) bool { return spec.Case.ID == id || path.Dir(spec.Case.ID) == id })
	if at < 0 {
		return nearest.Unknown("requirement or case", id, append(spec.RequirementIDs(), suite.IDs(specs)...))
	}
	c := specs[at].Case
	printScenario(c)
	for _, id := range c.Requirements {
		requirement, _ := spec.FindRequirement(id)
		fmt.Printf("%s  %s\n", requirement.ID, requirement.Rule)
	}
	return nil
}

// explainRequirement prints each scenario once, an outline by its first row.
func explainRequirement(requirement spec.Requirement, specs []trial.Spec) {
	fmt.Printf("%s (profile %s)\n%s\n\n", requirement.ID, requirement.Profile(), requirement.Rule)
	var previous reports.Case
	cases := 0
	for _, spec := range specs {
		if c := spec.Case; slices.Contains(c.Requirements, requirement.ID) {
			if cases++; c.Source != previous.Source || c.Line != previous.Line {
				printScenario(c)
			}
			previous = c
		}
	}
	fmt.Printf("Run its %d cases with: turndrill certify --requirement %s\n", cases, requirement.ID)
}

func printScenario(c reports.Case) {
	fmt.Printf("%s: %s (%s:%d)\n  %s\n\n", path.Dir(c.ID), c.Title, c.Source, c.Line, strings.Join(c.Scenario, "\n  "))
}
