package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"syscall"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/drill"
	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/suite"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func drillCommand() command {
	return command{
		name: "drill", usage: "NAME... | FILE... | --all | --list [flags] [-- CMD...]", takesSubject: true,
		summary: "Run named chaos drills, or your own, and see whether each guard fires",
		examples: []string{
			"turndrill drill dead_lane -- node adapter.mjs",
			"turndrill drill context_squeeze --window 450000",
			"turndrill drill --fault reset@arguments:2",
			"turndrill drill incident.txtar --effects ledger.jsonl -- python3 service.py",
		},
		define: func(flags *pflag.FlagSet) action {
			var choice drillChoice
			var runner caseRunner
			flags.BoolVar(&choice.all, "all", false, "run every built-in drill on every dialect")
			list := flags.Bool("list", false, "list the built-in drills")
			flags.StringArrayVar(&choice.dialects, "dialect", nil, "run on the dialect `D`, not the first that the subject declares (repeatable)")
			armed := defineFaults(flags)
			runner.define(flags)
			program := programDriller{runner: &runner, changed: flags.Changed}
			program.define(flags)
			flags.BoolVarP(&runner.verbose, "verbose", "v", false, "with --all, print the drills that pass too")
			return func(ctx context.Context, args arguments) (int, error) {
				var err error
				if choice.armed, err = armed(); err != nil {
					return 0, err
				}
				if choice.builtin, err = drill.Builtin(); err != nil {
					return 0, err
				}
				if *list {
					if choice.all || len(args.words)+len(args.subject) > 0 {
						return 0, errors.New("--list runs nothing, so it takes no drill, --all or subject")
					}
					return exitHeld, listDrills(choice.builtin)
				}
				chosen, err := choice.pick(args.words)
				if err != nil {
					return 0, err
				}
				if unadapted, err := program.takes(chosen); err != nil {
					return 0, err
				} else if unadapted && runner.gateway.path != "" {
					return 0, errors.New("a drill with a model line is for a program of your own, so it takes no --gateway")
				} else if unadapted {
					return program.run(ctx, chosen, args.subject)
				}
				runner.verbose = runner.verbose || !choice.all
				return runner.run(ctx, choice.plan(chosen), args.subject)
			}
		},
	}
}

func listDrills(drills []drill.Drill) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, d := range drills {
		fmt.Fprintf(table, "%s\t%s\n", d.Name, d.Title)
	}
	// A reader that has seen enough, as with `| head`, is no failure.
	if err := table.Flush(); !errors.Is(err, syscall.EPIPE) {
		return err
	}
	return nil
}

// drillChoice is what the command line asks to drill.
type drillChoice struct {
	all      bool
	dialects []string
	armed    chaos.Armed
	builtin  []drill.Drill
}

// chosenDrill is a drill with what the run arms for it.
type chosenDrill struct {
	drill.Drill
	armed chaos.Armed
	// words ask for it again.
	words []string
	// named means that it was not chosen by --all alone.
	named bool
}

// pick reads the drills that the words ask for, and arms them.
func (c drillChoice) pick(words []string) ([]chosenDrill, error) {
	for _, dialect := range c.dialects {
		if !slices.Contains(protocol.Dialects(), protocol.Dialect(dialect)) {
			return nil, nearest.Unknown("dialect", dialect, protocol.Dialects())
		}
	}
	chosen, err := c.choose(words)
	if err != nil {
		return nil, err
	}
	return chosen, c.arm(chosen)
}

func (c drillChoice) plan(chosen []chosenDrill) casePlan {
	var drills []drill.Drill
	for _, d := range chosen {
		drills = append(drills, d.Drill)
	}
	var prefaces drill.Prefaces
	byID := map[string]chosenDrill{}
	return casePlan{
		command: "drill", digest: drill.Digest(drills), allIDs: drillIDs(slices.Concat(c.builtin, drills)),
		filtered: !c.all || len(c.dialects) > 0, notes: c.notes(chosen), asked: suite.Selection{Dialects: c.dialects},
		specsFor: func(declared protocol.Declaration) (specs []trial.Spec) {
			for _, d := range chosen {
				d.Drill = d.For(declared)
				for _, dialect := range c.dialectsOf(d, declared) {
					byID[d.ID(dialect)], specs = d, append(specs, prefaces.Spec(d.Drill, dialect, d.armed))
				}
			}
			return specs
		},
		annotate: func(done *reports.Case, harness *trial.Harness) {
			prefaces.Add(done, harness)
			if done.Verdict == reports.Unsupported && c.mustRun(byID[done.ID], done.Dialect, harness.Declared()) {
				done.Verdict, done.Exempt = reports.Inconclusive, false
				done.Message = "This drill was asked for, but cannot test this subject: " + done.Message + "."
			}
		},
		rerun: func(c reports.Case) []string { return byID[c.ID].rerun(c.Dialect) },
	}
}

// mustRun reports whether a drill's case was asked for itself, and not only as part of --all.
func (c drillChoice) mustRun(d chosenDrill, dialect string, declared protocol.Declaration) bool {
	if !c.all || len(c.dialects) > 0 {
		return d.named
	}
	return d.named && dialect == string(d.DefaultDialect(declared, d.armed))
}

func (c drillChoice) choose(words []string) ([]chosenDrill, error) {
	named := words
	switch {
	case c.all:
		var names []string
		for _, d := range c.builtin {
			names = append(names, d.Name)
		}
		words = append(names, words...)
	case len(words) > 0:
	case len(c.armed.Faults) > 0:
		standard, err := drill.Standard(c.armed.Faults)
		return []chosenDrill{{Drill: standard, named: true}}, err
	// A standard task would never reach the trigger, and so would pass with the squeeze untested.
	case c.armed.Squeeze.Window > 0:
		words = []string{chaos.SqueezeName}
	default:
		return nil, errors.New("name a drill or a file, or give --all or --fault; `turndrill drill --list` shows the drills")
	}
	var chosen []chosenDrill
	for _, word := range words {
		d, err := drill.Find(word, c.builtin)
		if err != nil {
			return nil, err
		}
		switch at := slices.IndexFunc(chosen, func(other chosenDrill) bool { return other.Name == d.Name }); {
		case at < 0:
			chosen = append(chosen, chosenDrill{Drill: d, words: []string{word}, named: !c.all || slices.Contains(named, word)})
		case chosen[at].Text != d.Text:
			return nil, fmt.Errorf("%s and %s are both called %q; rename one", chosen[at].Source, d.Source, d.Name)
		}
	}
	return chosen, nil
}

// arm gives each drill the run's faults. A drill's squeeze line arms the squeeze as --fault does,
// so for those drills alone the window's variable counts too.
func (c drillChoice) arm(chosen []chosenDrill) error {
	squeezing := c.armed
	if squeezing.Squeeze.Window == 0 && os.Getenv("TURNDRILL_FAULT_WINDOW") != "" && slices.ContainsFunc(chosen, chosenDrill.Squeezes) {
		variable, err := chaos.Arm([]string{chaos.SqueezeName}, 0, os.Getenv)
		if err != nil {
			return err
		}
		squeezing.Squeeze, squeezing.Warnings = variable.Squeeze, variable.Warnings
	}
	for _, warning := range squeezing.Warnings {
		fmt.Fprintln(os.Stderr, "warning:", warning)
	}
	for i, d := range chosen {
		if chosen[i].armed = c.armed; d.Squeezes() {
			chosen[i].armed = squeezing
		}
	}
	return nil
}

// notes announce what came from outside the drills' own text, since --all prints no drill that passes.
func (c drillChoice) notes(chosen []chosenDrill) []string {
	var notes []string
	for _, arming := range c.armed.Faults {
		notes = append(notes, fmt.Sprintf("armed: %s on the primary", arming))
	}
	for _, d := range chosen {
		for _, line := range d.AnnounceSqueeze(d.armed) {
			if d.armed.Squeeze.Window > 0 && !slices.Contains(notes, line) {
				notes = append(notes, line)
			}
		}
	}
	return notes
}

func (c drillChoice) dialectsOf(d chosenDrill, declared protocol.Declaration) []protocol.Dialect {
	if !c.all && len(c.dialects) == 0 {
		return []protocol.Dialect{d.DefaultDialect(declared, d.armed)}
	}
	// A drill that was named for a dialect it does not run on is still a case, which says so.
	candidates := protocol.Dialects()
	if c.all {
		candidates = d.Dialects()
	}
	return slices.DeleteFunc(candidates, func(dialect protocol.Dialect) bool {
		return len(c.dialects) > 0 && !slices.Contains(c.dialects, string(dialect))
	})
}

// rerun spells out what the variables armed, since they may not be set where it is pasted.
func (d chosenDrill) rerun(dialect string) []string {
	args := slices.Concat([]string{"drill"}, d.words, []string{"--dialect", dialect})
	for _, arming := range d.armed.Faults {
		args = append(args, "--fault", arming.String())
	}
	if window := d.armed.Squeeze.Window; window > 0 {
		args = append(args, "--window", strconv.Itoa(window))
	}
	return args
}

func drillIDs(drills []drill.Drill) []string {
	var ids []string
	for _, d := range drills {
		for _, dialect := range d.Dialects() {
			ids = append(ids, d.ID(dialect))
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
