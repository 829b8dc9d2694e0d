package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/internal/starter"
)

const starterFolder = "turndrill-adapter"

func initCommand() command {
	return command{
		name: "init", usage: "python|node|go [FOLDER]",
		summary:  "Write a working adapter to start from, in " + starterFolder + " or the folder named",
		examples: []string{"turndrill init python"},
		define:   func(*pflag.FlagSet) action { return writeStarter },
	}
}

func writeStarter(_ context.Context, args arguments) (int, error) {
	if len(args.words) == 0 || len(args.words) > 2 {
		return 0, errors.New("name a language and perhaps a folder: turndrill init python|node|go [FOLDER]")
	}
	dir := starterFolder
	if len(args.words) == 2 {
		dir = filepath.Clean(args.words[1])
	}
	next, err := starter.Write(args.words[0], dir)
	if err != nil {
		return 0, err
	}
	fmt.Printf("Wrote %s, a tiny agent for it to run, and a copy of the kit. Try it:\n\n  cd %s\n",
		filepath.Join(dir, next.Adapter), shellescape.Quote(dir))
	if next.Build != "" {
		fmt.Printf("  %s\n", next.Build)
	}
	fmt.Printf("  turndrill certify -- %s\n\n"+
		"Then edit %s to call your own runtime, and check it with `turndrill doctor -- %[1]s`.\n"+
		"`%[3]s` runs a sample test against the fake providers, with no adapter.\n",
		next.Subject, next.Adapter, next.Test)
	return exitHeld, nil
}
