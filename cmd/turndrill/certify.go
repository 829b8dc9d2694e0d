package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/internal/glob"
	"github.com/turndrill/turndrill/internal/steps"
	"github.com/turndrill/turndrill/internal/suite"
	"github.com/turndrill/turndrill/reports"
)

func certifyCommand() command {
	return command{
		name: "certify", usage: "[flags] [-- CMD...]", takesSubject: true,
		summary: "Run the features against a runtime's adapter, or against the reference",
		examples: []string{
			"turndrill certify --out out -- python3 examples/python/adapter.py",
			"turndrill certify --run 'fallback/error-event/*' --verbose",
		},
		define: func(flags *pflag.FlagSet) action {
			var choice featureChoice
			var runner caseRunner
			choice.define(flags)
			runner.define(flags)
			runner.defineRequire(flags)
			flags.BoolVarP(&runner.verbose, "verbose", "v", false, "print the timeline of every case")
			return func(ctx context.Context, args arguments) (int, error) {
				if err := args.noWords(); err != nil {
					return 0, err
				}
				plan, err := choice.plan()
				if err != nil {
					return 0, err
				}
				return runner.run(ctx, plan, args.subject)
			}
		},
	}
}

// featureChoice picks cases from the features.
type featureChoice struct {
	suite.Selection
	dir   string
	flags *pflag.FlagSet
}

func (f *featureChoice) define(flags *pflag.FlagSet) {
	f.flags = flags
	flags.StringArrayVar(&f.Profiles, "profile", nil, "only the profile `P` (repeatable)")
	flags.StringArrayVar(&f.Globs, "run", nil, "only cases whose id matches `GLOB` (repeatable)")
	flags.StringArrayVar(&f.Dialects, "dialect", nil, "only the dialect `D` (repeatable)")
	flags.StringArrayVar(&f.Requirements, "requirement", nil, "only cases that set out to check `ID` (repeatable)")
	flags.StringVar(&f.dir, "features", "", "your own features in `DIR`, in place of the built-in ones or beside those of --profile")
}

func (f *featureChoice) plan() (casePlan, error) {
	all, err := steps.Builtin()
	if err != nil {
		return casePlan{}, err
	}
	selection := f.Selection
	if f.flags.Changed("features") {
		if f.dir == "" {
			return casePlan{}, errors.New("--features needs a folder, and was given an empty name")
		}
		custom, err := steps.Custom(f.dir)
		if err != nil {
			return casePlan{}, err
		}
		all.Specs = append(all.Specs, custom.Specs...)
		all.Digest = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(all.Digest+custom.Digest)))
		selection.Profiles = append(selection.Profiles, steps.CustomProfile)
	}
	specs, err := selection.Apply(all.Specs)
	return casePlan{
		command: "certify", digest: all.Digest, specs: specs, allIDs: suite.IDs(all.Specs),
		filtered: selection.Filters(), asked: selection,
		rerun: func(c reports.Case) []string {
			if c.Custom {
				return []string{"certify", "--features", f.dir, "--run", glob.Quote(c.ID)}
			}
			return []string{"certify", "--run", glob.Quote(c.ID)}
		},
	}, err
}
