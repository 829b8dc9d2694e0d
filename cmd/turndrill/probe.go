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

	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/chaos/script"
	"github.com/turndrill/turndrill/internal/buildinfo"
	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/probe"
	"github.com/turndrill/turndrill/reports"
)

const (
	// Each job is a whole process of the user's, so there are far fewer than in certify.
	defaultProbeJobs = 4
	maxProbeJobs     = 64
)

func probeCommand() command {
	return command{
		name: "probe", usage: "[flags] -- CMD...", takesSubject: true,
		summary: "Run your own program or service under each fault, with no adapter",
		examples: []string{
			`turndrill probe -- node examples/probe/naive.mjs "Say hello"`,
			`turndrill probe --fault overloaded:always --tool search --tool-args '{"query":"tides"}' -- ./agent "Say hello"`,
			`turndrill probe --script refund.yaml --request 'POST /jobs' --body @job.json -- python3 service.py`,
		},
		define: func(flags *pflag.FlagSet) action {
			p := &prober{flags: flags}
			p.define()
			return p.run
		},
	}
}

// prober holds the flags of the probe command.
type prober struct {
	programFlags
	flags   *pflag.FlagSet
	armed   func() (chaos.Armed, error)
	script  string
	preset  presetFlag
	gate    gate
	verbose bool
}

func (p *prober) define() {
	flags, o := p.flags, &p.options
	p.armed = defineFaults(flags)
	flags.IntVar(&o.On, "on", 0, "put faults only on request `N` of a healthy run")
	flags.BoolVar(&o.Sweep, "sweep", false, "also break every reply after each of its frames")
	flags.BoolVar(&o.Redeliver, "redeliver", false,
		"deliver a job again after it fails, as a queue does, and once after it succeeds")
	flags.StringVar(&o.Only, "only", "", "run only the `CASE` redelivered, total-outage or script")
	flags.StringVar(&p.script, "script", "", "have the model follow the script in `FILE`")
	flags.StringVar(&o.Answer, "answer", "", "have the model answer `TEXT`, for a program that needs JSON or the like")
	flags.StringVar(&o.Tool, "tool", "", "have the model call the program's tool `NAME`, which then really runs")
	flags.StringVar(&o.ToolArguments, "tool-args", "", "the arguments of that call, as a `JSON` object")
	p.preset.define(flags)
	p.programFlags.define(flags)
	flags.IntVar(&o.Jobs, "jobs", defaultProbeJobs, "run `N` copies of the program at once")
	(*keptVariables)(&o.KeepEnv).define(flags)
	p.gate.define(flags)
	flags.BoolVarP(&p.verbose, "verbose", "v", false, "print the timeline of every case")
}

func (p *prober) validate() error {
	o, changed := p.options, p.flags.Changed
	placeable := func(arming chaos.Arming) bool { return arming.Fault.Placeable }
	switch {
	case len(o.Command) == 0:
		return errors.New(`probe needs a program to run, as in: turndrill probe -- python3 app.py "Say hello"`)
	case o.Jobs < 1 || o.Jobs > maxProbeJobs:
		return fmt.Errorf("--jobs must be from 1 to %d", maxProbeJobs)
	case changed("on") && o.On < 1:
		return errors.New("--on counts requests from 1")
	case changed("only") && !slices.Contains(probe.Extras(), o.Only):
		return nearest.Unknown("case for --only", o.Only, probe.Extras())
	case changed("only") && (len(o.Armed.Faults) > 0 || o.Sweep || changed("on")):
		return errors.New("--only runs one case, so it takes no --fault, --on or --sweep")
	case o.Sweep && len(o.Armed.Faults) > 0 && !slices.ContainsFunc(o.Armed.Faults, placeable):
		return errors.New("--sweep needs a fault that can strike at any frame, such as early_end or reset")
	case changed("script") && (changed("answer") || changed("tool")):
		return errors.New("--script gives all of the model's replies, so it takes no --answer or --tool")
	case changed("answer") && strings.TrimSpace(o.Answer) == "":
		return errors.New("--answer needs a text; for an empty answer, use --fault empty_answer")
	case !changed("tool") && !changed("tool-args"):
		return nil
	case o.Tool == "" || o.ToolArguments == "":
		return errors.New("--tool and --tool-args go together; for a tool with no arguments, give --tool-args '{}'")
	case !json.Valid([]byte(o.ToolArguments)) || !strings.HasPrefix(strings.TrimSpace(o.ToolArguments), "{"):
		return fmt.Errorf("--tool-args must be a JSON object, not %.80q; check the shell's quoting", o.ToolArguments)
	}
	return nil
}

// configure completes the options, or says what is wrong with the flags.
func (p *prober) configure(args arguments) (err error) {
	o := &p.options
	if err := errors.Join(args.noWords(), p.prepare(args.subject)); err != nil {
		return err
	}
	o.Preset = p.preset.Preset
	if o.Armed, err = p.armed(); err != nil {
		return err
	}
	if err := p.validate(); err != nil {
		return err
	}
	if o.Request, err = p.readRequest("", ""); err != nil {
		return err
	}
	if p.flags.Changed("script") {
		if o.Script, err = script.Load(p.script); err != nil {
			return fmt.Errorf("--script: %w", err)
		}
	}
	return o.Validate()
}

func (p *prober) run(ctx context.Context, args arguments) (int, error) {
	o := &p.options
	if err := p.configure(args); err != nil {
		return 0, err
	}
	if err := p.gate.prepare(probe.IDs(o.Armed.Faults)); err != nil {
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
	// The ids of a sweep are known only now.
	for _, c := range report.Cases {
		if !slices.Contains(p.gate.allIDs, c.ID) {
			p.gate.allIDs = append(p.gate.allIDs, c.ID)
		}
	}
	report.Seed, report.Suite = defaultSeed, reports.Suite{Version: buildinfo.Version(), Digest: probe.Digest()}
	return p.gate.finish(report, p.verbose)
}

// rerun keeps the flags that bear on a verdict, after those that choose the case.
func (p *prober) rerun(choice ...string) []string {
	line := append([]string{"turndrill", "probe"}, choice...)
	if window := p.options.Armed.Squeeze.Window; window > 0 {
		line = append(line, "--window", strconv.Itoa(window))
	}
	for _, name := range []string{"redeliver", "script", "answer", "tool", "tool-args", "preset", "keep-env"} {
		line = append(line, repeatFlag(p.flags.Lookup(name))...)
	}
	return slices.Concat(line, p.given(), []string{"--"}, p.options.Command)
}
