package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/internal/acp"
	"github.com/turndrill/turndrill/internal/preset"
)

// presetFlag is a preset, which is read as the flag is parsed.
type presetFlag struct{ *preset.Preset }

func (p *presetFlag) define(flags *pflag.FlagSet) {
	flags.Var(p, "preset", "set a coding agent up by the preset `NAME` ("+strings.Join(preset.Names(),
		", ")+") or by a file")
}

func (p *presetFlag) Set(source string) (err error) {
	p.Preset, err = preset.Load(source)
	return err
}

func (p *presetFlag) String() string {
	if p.Preset == nil {
		return ""
	}
	return p.Source
}

func (*presetFlag) Type() string { return "string" }

// agentFlags choose the driver for coding agents.
type agentFlags struct {
	acp    bool
	preset presetFlag
}

func (a *agentFlags) define(flags *pflag.FlagSet) {
	flags.BoolVar(&a.acp, "acp", false,
		"the command is a coding agent that speaks the Agent Client Protocol; --preset implies it")
	a.preset.define(flags)
}

func (a *agentFlags) chosen() bool { return a.acp || a.preset.Preset != nil }

// flags gives them again, for a rerun command.
func (a *agentFlags) flags() []string {
	if a.preset.Preset == nil {
		return []string{"--acp"}
	}
	return []string{"--acp", "--preset", a.preset.Source}
}

func (s *subjectFlags) startAgent(ctx context.Context, command []string) (runningDriver, error) {
	given := s.agent.preset.Preset
	if given == nil {
		given = &preset.Preset{}
	}
	if len(command) == 0 {
		command = given.Command
	}
	if len(command) == 0 {
		return nil, errors.New("--acp needs an agent to run, as in: turndrill certify --acp -- my-agent --acp")
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return acp.Start(ctx, acp.Options{
		Command: command, Preset: given, KeepEnv: s.keepEnv, Relay: []string{self, relayName},
		Isolate: s.isolate, Scale: s.scale,
	})
}

func presetCommand() command {
	return command{
		name: "preset", usage: "NAME", summary: "Print a coding agent's preset, to copy for another agent",
		examples: []string{"turndrill preset codex > my-agent.yaml"},
		define: func(*pflag.FlagSet) action {
			return func(_ context.Context, args arguments) (int, error) {
				if len(args.words) != 1 {
					return 0, fmt.Errorf("preset takes one of %s", strings.Join(preset.Names(), ", "))
				}
				text, err := preset.Builtin(args.words[0])
				fmt.Print(text)
				return exitHeld, err
			}
		},
	}
}

const relayName = "mcp-relay"

func relayCommand() command {
	return command{
		name: relayName, usage: "ADDRESS",
		summary:  "Serve a case's tools on stdio; a coding agent under --acp runs this itself",
		examples: []string{"turndrill " + relayName + " 127.0.0.1:40123"},
		define: func(*pflag.FlagSet) action {
			return func(ctx context.Context, args arguments) (int, error) {
				if len(args.words) != 1 {
					return 0, errors.New(relayName + " takes the address of a case's tools")
				}
				return exitHeld, acp.Relay(ctx, args.words[0], os.Stdin, os.Stdout)
			}
		},
	}
}
