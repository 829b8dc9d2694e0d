// Command turndrill tests LLM agent runtimes against fake providers and injected faults.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/cmd/turndrill/internal/hidepath"
	"github.com/turndrill/turndrill/internal/inert"
	"github.com/turndrill/turndrill/internal/nearest"
)

const (
	exitHeld      = 0
	exitFellShort = 1
	exitCannotRun = 2
)

// command is one subcommand.
type command struct {
	name, usage, summary string
	examples             []string
	// takesSubject means that a command line may follow "--".
	takesSubject bool
	// define adds the flags, and returns what to do once they are parsed.
	define func(*pflag.FlagSet) action
}

// action returns the exit code. An error is reported, and makes it exitCannotRun.
type action func(context.Context, arguments) (int, error)

// arguments are what is left once the flags are parsed.
type arguments struct {
	words []string
	// subject is the command line after "--".
	subject []string
}

func commands() []command {
	return []command{
		certifyCommand(),
		drillCommand(),
		probeCommand(),
		exploreCommand(),
		serveCommand(),
		checkCommand(),
		reportCommand(),
		listCommand(),
		explainCommand(),
		initCommand(),
		doctorCommand(),
		presetCommand(),
		adapterCommand(),
		relayCommand(),
		versionCommand(),
	}
}

func init() { hidepath.Restore() }

func main() {
	// The live heap is small and the garbage is plenty, so collecting less often saves a fifth of the time.
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(300)
	}
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	// A closed stdout, as with `| head`, must not end the harness before it has ended its children.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	code, err := dispatch(ctx, args)
	if err != nil {
		// An error may quote a subject, whose lines a CI runner would obey.
		fmt.Fprintln(inert.Writer(os.Stderr), "turndrill:", masked(err.Error()))
		return exitCannotRun
	}
	return code
}

func dispatch(ctx context.Context, args []string) (int, error) {
	switch {
	case len(args) == 0:
		writeOverview(os.Stderr)
		return exitCannotRun, nil
	case args[0] == "help" && len(args) > 1:
		args = []string{args[1], "--help"}
	case slices.Contains([]string{"help", "-h", "--help"}, args[0]):
		writeOverview(os.Stdout)
		return exitHeld, nil
	case args[0] == "--version":
		args[0] = "version"
	}
	var names []string
	for _, c := range commands() {
		if c.name == args[0] {
			return c.run(ctx, args[1:])
		}
		names = append(names, c.name)
	}
	return 0, nearest.Unknown("command", args[0], names)
}

func (c command) flags() (*pflag.FlagSet, action) {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	return flags, c.define(flags)
}

func (c command) run(ctx context.Context, args []string) (int, error) {
	flags, act := c.flags()
	err := flags.Parse(args)
	if errors.Is(err, pflag.ErrHelp) {
		c.writeHelp(os.Stdout)
		return exitHeld, nil
	}
	if err := c.clearOut(args); err != nil {
		return 0, err
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && flags.HasFlags() {
		var names []string
		flags.VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		err = nearest.Unknown("flag", "--"+unknown.GetSpecifiedName(), names)
	}
	if err != nil {
		return 0, fmt.Errorf("%w (see `turndrill %s --help`)", err, c.name)
	}
	parsed := arguments{words: flags.Args()}
	if dash := flags.ArgsLenAtDash(); dash >= 0 && c.takesSubject {
		parsed.words, parsed.subject = parsed.words[:dash], parsed.words[dash:]
		// An empty variable in a CI script must not certify the reference in the subject's place.
		if len(parsed.subject) == 0 {
			return 0, errors.New(`no command follows "--"`)
		}
	}
	return act(ctx, parsed)
}

// noWords refuses stray arguments, which are most often a subject's command without its "--".
func (a arguments) noWords() error {
	if len(a.words) > 0 {
		return fmt.Errorf(`unexpected argument %q; a subject's command goes after "--"`, a.words[0])
	}
	return nil
}

func writeOverview(w io.Writer) {
	fmt.Fprint(w, "turndrill tests LLM agent runtimes against fake providers and injected faults.\n\nCommands:\n")
	for _, c := range commands() {
		fmt.Fprintf(w, "  %-8s %s\n", c.name, c.summary)
	}
	fmt.Fprint(w, "\nExample:\n  turndrill certify -- node adapter.mjs\n\n"+
		"Exit codes: 0 all held, 1 the subject fell short, 2 wrong usage or nothing could run.\n"+
		"`turndrill COMMAND --help` gives a command's flags.\n")
}

func (c command) writeHelp(w io.Writer) {
	fmt.Fprintf(w, "%s.\n\nUsage:\n  %s\n", c.summary, strings.TrimSpace("turndrill "+c.name+" "+c.usage))
	if flags, _ := c.flags(); flags.HasFlags() {
		fmt.Fprintf(w, "\nFlags:\n%s", flags.FlagUsagesWrapped(110))
	}
	fmt.Fprintf(w, "\nExample:\n  %s\n", strings.Join(c.examples, "\n  "))
}
