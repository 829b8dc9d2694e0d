package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/internal/gating"
	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/steps"
	"github.com/turndrill/turndrill/internal/suite"
	"github.com/turndrill/turndrill/reports"
)

func reportCommand() command {
	return command{
		name: "report", usage: "merge --out DIR FILE... | diff OLD NEW | render --out DIR FILE",
		summary: "Merge shards, compare two reports, or rebuild every format from report.json",
		examples: []string{
			"turndrill report merge --out out shard-*/report.json",
			"turndrill report diff old/report.json out/report.json",
			"turndrill report render --out site out/report.json",
		},
		define: func(flags *pflag.FlagSet) action {
			var g gate
			g.define(flags)
			g.defineRequire(flags)
			verbose := flags.BoolP("verbose", "v", false, "with merge, print the timeline of every case")
			return func(_ context.Context, args arguments) (int, error) { return g.report(args.words, *verbose) }
		},
	}
}

func (g *gate) report(words []string, verbose bool) (int, error) {
	if len(words) == 0 {
		return 0, errors.New("report needs merge, diff or render (see `turndrill report --help`)")
	}
	verb, paths := words[0], words[1:]
	switch {
	case verb != "merge" && verb != "diff" && verb != "render":
		return 0, nearest.Unknown("report command", verb, []string{"merge", "diff", "render"})
	case verb != "merge" && (g.baselinePath != "" || g.update || g.failOn != "" || len(g.require) > 0):
		return 0, fmt.Errorf("report %s applies no gate; --baseline, --fail-on and --require are for merge", verb)
	case verb == "merge" && len(paths) == 0:
		return 0, errors.New("report merge needs the report.json of each shard")
	case verb == "diff" && len(paths) != 2:
		return 0, errors.New("report diff needs two files: OLD and NEW")
	case verb == "render" && (len(paths) != 1 || g.out == ""):
		return 0, errors.New("report render needs --out DIR and one report.json")
	}
	read := make([]*reports.Report, len(paths))
	for i, path := range paths {
		var err error
		if read[i], err = reports.Read(path); err != nil {
			return 0, err
		}
		// An older report may hold a secret.
		maskSecrets(read[i])
	}
	switch verb {
	case "merge":
		return g.merge(read, verbose)
	case "render":
		if err := reports.PrepareDir(g.out); err != nil {
			return 0, err
		}
		return exitHeld, read[0].WriteDir(g.out)
	}
	if worse := gating.Diff(os.Stdout, read[0], read[1]); worse {
		return exitFellShort, nil
	}
	return exitHeld, nil
}

func (g *gate) merge(parts []*reports.Report, verbose bool) (int, error) {
	merged, err := gating.Merge(parts)
	if err != nil {
		return 0, err
	}
	builtin, err := steps.Builtin()
	if err != nil {
		return 0, err
	}
	ids := suite.IDs(builtin.Specs)
	for _, c := range merged.Cases {
		ids = append(ids, c.ID)
	}
	if err := g.prepare(ids); err != nil {
		return 0, err
	}
	return g.finish(merged, verbose)
}
