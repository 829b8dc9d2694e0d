package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/serve"
)

func serveCommand() command {
	return command{
		name: "serve", usage: "[flags]", summary: "Run the fake providers on one port, at their real paths",
		examples: []string{"turndrill serve --listen 127.0.0.1:8787 --fault overloaded:2"},
		define: func(flags *pflag.FlagSet) action {
			var options serve.Options
			flags.StringVar(&options.Listen, "listen", serve.DefaultListen, "listen on `HOST:PORT`; port 0 is any free one")
			flags.StringVar(&options.Script, "script", "", "answer as the YAML or JSON `FILE` says")
			armed := defineFaults(flags)
			return func(ctx context.Context, args arguments) (int, error) {
				if len(args.words) > 0 {
					return 0, fmt.Errorf("unexpected argument %q; a script goes after --script", args.words[0])
				}
				var err error
				if options.Armed, err = armed(); err != nil {
					return 0, err
				}
				return exitHeld, serve.Run(ctx, options, os.Stdout, os.Stderr)
			}
		},
	}
}

// defineFaults adds --fault and --window, and returns what they and their variables arm.
func defineFaults(flags *pflag.FlagSet) func() (chaos.Armed, error) {
	faults := flags.StringArray("fault", nil,
		"arm `FAULT`, as in reset@text:2, overloaded:3s or quota:always (repeatable; or TURNDRILL_FAULT, with commas)")
	window := flags.Int("window", 0, "squeeze the context window to `N` tokens (or TURNDRILL_FAULT_WINDOW)")
	return func() (chaos.Armed, error) {
		if flags.Changed("window") && *window <= 0 {
			return chaos.Armed{}, errors.New("--window must be a positive number of tokens")
		}
		return chaos.Arm(*faults, *window, os.Getenv)
	}
}
