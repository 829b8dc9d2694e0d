package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill"
	"github.com/turndrill/turndrill/internal/drill"
	"github.com/turndrill/turndrill/internal/explain"
	"github.com/turndrill/turndrill/internal/inert"
	"github.com/turndrill/turndrill/internal/steps"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func explainCommand() command {
	return command{
		name: "explain", usage: "ID [flags]",
		summary: "Say what an id means: a kind of finding, a case, a requirement, a fault or any other",
		examples: []string{
			"turndrill explain tool-ran-twice", "turndrill explain CORE-5",
			"turndrill explain core/cut-arguments/anthropic",
		},
		define: func(flags *pflag.FlagSet) action {
			features := flags.String("features", "", "also know the cases of your own features in `DIR`")
			return func(_ context.Context, args arguments) (int, error) {
				if len(args.words) != 1 {
					return 0, errors.New("explain takes one id, such as tool-ran-twice or CORE-5")
				}
				catalogue, err := explainable(*features)
				if err != nil {
					return 0, err
				}
				text, err := catalogue.Explain(args.words[0])
				fmt.Fprint(inert.Writer(os.Stdout), text)
				return exitHeld, err
			}
		},
	}
}

func explainable(features string) (catalogue explain.Catalogue, err error) {
	builtin, err := steps.Builtin()
	var custom steps.Suite
	if err == nil && features != "" {
		custom, err = steps.Custom(features)
	}
	if err != nil {
		return catalogue, err
	}
	specs := slices.Concat(builtin.Specs, custom.Specs)
	for _, dialect := range protocol.Dialects() {
		declared := protocol.Declaration{Dialects: []protocol.Dialect{dialect}}
		declared.Capabilities = map[protocol.Capability]protocol.Support{}
		for _, capability := range protocol.Capabilities() {
			declared.Capabilities[capability] = protocol.Native
		}
		specs = append(specs, examination(declared)...)
	}
	for _, spec := range specs {
		if plan, err := spec.Plan(); err == nil {
			spec.Case.Needs = plan.Needs().Capabilities
		}
		catalogue.Cases = append(catalogue.Cases, spec.Case)
	}
	catalogue.Guides = turndrill.Guides
	catalogue.Drills, err = drill.Builtin()
	return catalogue, err
}
