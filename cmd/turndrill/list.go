package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/steps"
)

func listCommand() command {
	return command{
		name: "list", usage: "[flags]", summary: "Show the cases, kinds of finding, requirements, faults or steps",
		examples: []string{"turndrill list --profile fallback --dialect anthropic", "turndrill list --kinds"},
		define: func(flags *pflag.FlagSet) action {
			var choice featureChoice
			choice.define(flags)
			kinds := flags.Bool("kinds", false, "show the kinds of finding, worst first")
			requirements := flags.Bool("requirements", false, "show the requirements")
			faults := flags.Bool("faults", false, "show the faults")
			sentences := flags.Bool("steps", false, "show the steps that features can use")
			return func(_ context.Context, args arguments) (int, error) {
				if len(args.words) > 0 {
					return 0, fmt.Errorf("unexpected argument %q; pick cases with --run or --profile", args.words[0])
				}
				table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
				defer table.Flush()
				switch {
				case *kinds:
					listKinds(table)
				case *requirements:
					listRequirements(table)
				case *faults:
					listFaults(table)
				case *sentences:
					listSteps(table)
				default:
					return exitHeld, listCases(table, choice)
				}
				return exitHeld, nil
			}
		},
	}
}

func listCases(w io.Writer, choice featureChoice) error {
	plan, err := choice.plan()
	for _, spec := range plan.specs {
		fmt.Fprintf(w, "%s\t%s\n", spec.Case.ID, strings.Join(spec.Case.Requirements, " "))
	}
	return err
}

func listRequirements(w io.Writer) {
	for _, r := range spec.Requirements() {
		fmt.Fprintf(w, "%s\t%s\n", r.ID, r.Rule)
	}
}

func listFaults(w io.Writer) {
	for _, fault := range chaos.Catalogue() {
		fmt.Fprintf(w, "%s\t%s (%s)\n", fault.Name, fault.Summary, faultDialects(fault))
	}
	fmt.Fprintf(w, "%s\t%s\n", chaos.SqueezeName, "The context window shrinks, to --window or to 250,000 tokens.")
}

func faultDialects(fault chaos.Fault) string {
	var form string
	if fault.StreamOnly {
		form = "; streams only"
	}
	if len(fault.Dialects) == 0 {
		return "all dialects" + form
	}
	names := make([]string, len(fault.Dialects))
	for i, dialect := range fault.Dialects {
		names[i] = string(dialect)
	}
	return strings.Join(names, ", ") + form
}

const phraseLegend = "{n} is a number, {list} several, and {word} a name. (a|b) is a choice, and [x] is optional."

func listSteps(w io.Writer) {
	fmt.Fprint(w, phraseLegend, "\n\n")
	for _, step := range steps.All() {
		fmt.Fprintf(w, "%s %s\n    %s\n", step.Keyword, step.Shown(), step.Doc)
	}
}
