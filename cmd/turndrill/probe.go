package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/buildinfo"
	"github.com/turndrill/turndrill/internal/probe"
	"github.com/turndrill/turndrill/reports"
)

const (
	// Each job is a whole process of the user's, so there are far fewer than in certify.
	defaultProbeJobs = 4
	maxProbeJobs     = 64
	maxProbeAttempts = 100
	// stallWatch keeps a first probe short. A program with a longer limit needs --stall-limit.
	stallWatch = 10 * time.Second
)

func probeCommand() command {
	return command{
		name: "probe", usage: "[flags] -- CMD...", takesSubject: true,
		summary: "Run your own program once for each fault, with no adapter",
		examples: []string{
			`turndrill probe -- node examples/probe/naive.mjs "Say hello"`,
			`turndrill probe --fault overloaded:always --tool search --tool-args '{"query":"tides"}' -- ./agent "Say hello"`,
		},
		define: func(flags *pflag.FlagSet) action {
			p := &prober{flags: flags, options: probe.Options{StallWatch: stallWatch}}
			p.define()
			return p.run
		},
	}
}

// prober holds the flags of the probe command.
type prober struct {
	flags   *pflag.FlagSet
	options probe.Options
	armed   func() (chaos.Armed, error)
	gate    gate
	verbose bool
}

func (p *prober) define() {
	flags, o := p.flags, &p.options
	p.armed = defineFaults(flags)
	flags.IntVar(&o.MaxAttempts, "max-attempts", 10, "allow `N` attempts at one reply")
	flags.DurationVar(&o.StallLimit, "stall-limit", 0, "the program ends a stalled response within `DURATION`; without it, one still open after 10s is inconclusive")
	flags.DurationVar(&o.Timeout, "timeout", 30*time.Second, "stop a run after `DURATION`, not counting stalls")
	flags.StringVar(&o.Answer, "answer", "", "have the model answer `TEXT`, for a program that needs JSON or the like")
	flags.StringVar(&o.Tool, "tool", "", "have the model call the program's tool `NAME`, which then really runs")
	flags.StringVar(&o.ToolArguments, "tool-args", "", "the arguments of that call, as a `JSON` object")
	flags.IntVar(&o.Jobs, "jobs", defaultProbeJobs, "run `N` copies of the program at once")
	(*keptVariables)(&o.KeepEnv).define(flags)
	p.gate.define(flags)
	flags.BoolVarP(&p.verbose, "verbose", "v", false, "print the timeline of every case")
}

func (p *prober) validate() error {
	o := p.options
	switch {
	case len(o.Command) == 0:
		return errors.New(`probe needs a program to run, as in: turndrill probe -- python3 app.py "Say hello"`)
	case o.Jobs < 1 || o.Jobs > maxProbeJobs:
		return fmt.Errorf("--jobs must be from 1 to %d", maxProbeJobs)
	case o.MaxAttempts < 1 || o.MaxAttempts > maxProbeAttempts:
		return fmt.Errorf("--max-attempts must be from 1 to %d", maxProbeAttempts)
	case o.Timeout <= 0 || o.Timeout > time.Hour:
		return errors.New("--timeout must be over 0s and at most 1h")
	case p.flags.Changed("stall-limit") && (o.StallLimit <= 0 || o.StallLimit > time.Hour):
		return errors.New("--stall-limit must be over 0s and at most 1h")
	case p.flags.Changed("answer") && strings.TrimSpace(o.Answer) == "":
		return errors.New("--answer needs a text; for an empty answer, use --fault empty_answer")
	case !p.flags.Changed("tool") && !p.flags.Changed("tool-args"):
		return nil
	case o.Tool == "" || o.ToolArguments == "":
		return errors.New("--tool and --tool-args go together; for a tool with no arguments, give --tool-args '{}'")
	case !json.Valid([]byte(o.ToolArguments)) || !strings.HasPrefix(strings.TrimSpace(o.ToolArguments), "{"):
		return fmt.Errorf("--tool-args must be a JSON object, not %.80q; check the shell's quoting", o.ToolArguments)
	}
	return nil
}

func (p *prober) run(ctx context.Context, args arguments) (int, error) {
	o := &p.options
	o.Command = args.subject
	err := args.noWords()
	if err == nil {
		err = p.validate()
	}
	if err == nil {
		o.Armed, err = p.armed()
	}
	if err == nil {
		err = p.gate.prepare(probe.IDs(o.Armed.Faults))
	}
	if err != nil {
		return 0, err
	}
	for _, warning := range o.Armed.Warnings {
		fmt.Fprintln(os.Stderr, "warning:", warning)
	}
	for _, line := range o.Armed.Squeeze.Announce(chaos.DefaultWindow) {
		fmt.Fprintln(os.Stderr, line)
	}
	bar := newProgress()
	o.Rerun, o.Progress = p.rerun, func(done, total int) { bar.update("%d of %d faults run", done, total) }
	report, err := probe.Run(ctx, *o)
	bar.clear()
	if err != nil {
		return 0, err
	}
	report.Seed, report.Suite = defaultSeed, reports.Suite{Version: buildinfo.Version(), Digest: probe.Digest()}
	return p.gate.finish(report, p.verbose)
}

// rerun keeps the flags that bear on a verdict.
func (p *prober) rerun(fault string) []string {
	line := []string{"turndrill", "probe"}
	if fault != "" {
		line = append(line, "--fault", fault)
	}
	if window := p.options.Armed.Squeeze.Window; window > 0 {
		line = append(line, "--window", strconv.Itoa(window))
	}
	for _, name := range []string{"max-attempts", "stall-limit", "timeout", "answer", "tool", "tool-args"} {
		if flag := p.flags.Lookup(name); flag.Changed {
			line = append(line, "--"+name, flag.Value.String())
		}
	}
	return slices.Concat(line, keptVariables(p.options.KeepEnv).flags(), []string{"--"}, p.options.Command)
}
