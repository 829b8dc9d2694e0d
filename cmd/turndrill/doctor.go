package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/internal/gating"
	"github.com/turndrill/turndrill/internal/inert"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/suite"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func doctorCommand() command {
	return command{
		name: "doctor", usage: "[flags] [-- CMD...]", takesSubject: true,
		summary:  "Check that an adapter starts, speaks the protocol and does healthy work",
		examples: []string{"turndrill doctor -- python3 examples/python/adapter.py"},
		define: func(flags *pflag.FlagSet) action {
			var options subjectFlags
			options.define(flags)
			return func(ctx context.Context, args arguments) (int, error) {
				if err := args.noWords(); err != nil {
					return 0, err
				}
				subject, err := options.start(ctx, args.subject)
				if err != nil {
					return 0, err
				}
				defer subject.stop()
				return doctor(ctx, subject)
			}
		},
	}
}

func doctor(ctx context.Context, subject *started) (int, error) {
	declared := subject.Declared()
	specs := examination(declared)
	if err := subject.Foresee(ctx, specs, 1); err != nil {
		return 0, err
	}
	text, err := json.MarshalIndent(declared, "", "  ")
	if err != nil {
		return 0, err
	}
	fmt.Fprintf(inert.Writer(os.Stdout), "The subject answered in %s, and declares:\n%s\n",
		time.Since(subject.at).Round(time.Millisecond), masked(string(text)))
	if adapter, ok := subject.driver.(interface{ IgnoredKeys() []string }); ok {
		for _, note := range adapter.IgnoredKeys() {
			fmt.Fprintln(inert.Writer(os.Stdout), "warning:", masked(note))
		}
	}
	if missing := slices.DeleteFunc(protocol.Capabilities(), declared.Has); len(missing) > 0 {
		fmt.Printf("Cases that need these will be unsupported: %v\n", missing)
	}
	fmt.Println()
	report := reports.Report{Cases: suite.Run(ctx, subject.Harness, specs, suite.Options{Jobs: subject.flags.jobs})}
	report.Incomplete, report.Problems = len(report.Cases) < len(specs), subject.Problems()
	maskSecrets(&report)
	report.Certify()
	for _, c := range report.Cases {
		fmt.Printf("%-12s %s: %s\n", c.Verdict, c.ID, c.Title)
	}
	fmt.Println()
	printTimelines(gating.Matching(report.Cases, func(c reports.Case) bool { return c.FailsGate("") }))
	for _, problem := range report.Problems {
		fmt.Fprintln(inert.Writer(os.Stdout), "problem:", problem)
	}
	if report.ExitCode() == exitHeld {
		fmt.Println("The subject is ready for `turndrill certify`.")
	}
	return report.ExitCode(), nil
}

// examination tries each dialect and each optional method once, with no fault.
func examination(declared protocol.Declaration) []trial.Spec {
	var specs []trial.Spec
	add := func(name, title string, dialect protocol.Dialect, build func(*trial.Plan) error) {
		specs = append(specs, trial.Spec{
			Case:  reports.Case{ID: "doctor/" + name + "/" + string(dialect), Title: title, Dialect: string(dialect), Custom: true},
			Build: build, Control: true,
		})
	}
	for _, dialect := range declared.Dialects {
		add("exchange", "a tool call, an answer and a second prompt", dialect, func(p *trial.Plan) error { return p.Prompt(rig.Ask{Steps: 1}) })
	}
	first := declared.Dialects[0]
	if declared.Has(protocol.CanCancel) {
		add("cancel", protocol.MethodCancel, first, func(p *trial.Plan) error {
			return p.Prompt(rig.Ask{Interrupt: rig.Interruption{Action: rig.Cancel, During: rig.DuringStream}})
		})
	}
	if declared.Has(protocol.CanSwitch) {
		add("switch", protocol.MethodConfigure, first, func(p *trial.Plan) error {
			p.Switch(rig.Switch{Model: rig.SecondModel})
			return nil
		})
	}
	if declared.Has(protocol.CanResume) {
		add("resume", protocol.MethodNew+" with resume", first, func(p *trial.Plan) error {
			// A session with no prompt need not have been saved.
			err := p.Prompt(rig.Ask{})
			p.Restart()
			return err
		})
	}
	return specs
}
