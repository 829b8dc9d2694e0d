package main

import (
	"context"
	"fmt"
	"runtime"

	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/internal/buildinfo"
	"github.com/turndrill/turndrill/internal/steps"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func versionCommand() command {
	return command{
		name: "version", summary: "Show the version of this binary, its suite and its formats",
		examples: []string{"turndrill version"},
		define: func(*pflag.FlagSet) action {
			return func(context.Context, arguments) (int, error) {
				builtin, err := steps.Builtin()
				if err != nil {
					return 0, err
				}
				fmt.Printf("turndrill %s (%s, %s/%s)\n", buildinfo.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
				fmt.Printf("suite %s, %d cases\n", builtin.Digest, len(builtin.Specs))
				fmt.Printf("adapter protocol %d, report format %d\n", protocol.Version, reports.Format)
				return exitHeld, nil
			}
		},
	}
}
