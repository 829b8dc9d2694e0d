package main

import (
	"context"
	"os"

	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/internal/buildinfo"
	"github.com/turndrill/turndrill/runtime/adapter"
)

func adapterCommand() command {
	return command{
		name: "adapter", summary: "Serve the reference runtime over the adapter protocol, on stdin and stdout",
		examples: []string{"turndrill certify -- turndrill adapter"},
		define: func(*pflag.FlagSet) action {
			return func(ctx context.Context, args arguments) (int, error) {
				if err := args.noWords(); err != nil {
					return 0, err
				}
				return exitHeld, adapter.Serve(ctx, os.Stdin, os.Stdout, adapter.Options{Version: buildinfo.Version()})
			}
		},
	}
}
