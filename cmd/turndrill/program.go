package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/internal/probe"
	"github.com/turndrill/turndrill/internal/userfile"
)

const (
	maxProbeAttempts = 100
	// defaultSilence outlasts the longest backoff that was seen in a real program, of about 70 s.
	defaultSilence = 90 * time.Second
	// stallWatch keeps a first probe short. A program with a longer limit needs --stall-limit.
	stallWatch   = 10 * time.Second
	quietService = 500 * time.Millisecond
)

// programFlags say how to run a program that has no adapter, and what to hold it to. probe and drill share them.
type programFlags struct {
	set           *pflag.FlagSet
	options       probe.Options
	request, body string
	headers       []string
}

func (p *programFlags) define(all *pflag.FlagSet) {
	flags, o := pflag.NewFlagSet("", pflag.ContinueOnError), &p.options
	p.set, flags.SortFlags, o.StallWatch, o.Quiet = flags, false, stallWatch, quietService
	flags.StringArrayVar(&o.Env, "env", nil,
		"set `NAME=VALUE` for the program, with {{url}}, {{key}}, {{fallback-url}} or {{fallback-key}} for the fakes "+
			"(repeatable)")
	flags.StringVar(&p.request, "request", "", "the program is a service: give it each job with `'METHOD PATH'`")
	flags.StringVar(&p.body, "body", "", "the body of that request, as `TEXT` or @FILE; {{job}} is the job's id")
	flags.StringArrayVar(&p.headers, "header", nil, "add `'NAME: VALUE'` to that request (repeatable)")
	flags.StringVar(&o.Client, "client", "", "the program is a service: give it each job by running the shell `COMMAND`")
	flags.IntVar(&o.Port, "port", 0, "the service listens on port `N`, and not on the one in $PORT and {{port}}")
	flags.StringVar(&o.EffectsFile, "effects", "", "the tools add a line to `FILE` for each thing that they really do")
	flags.StringVar(&o.EffectsCommand, "effects-command", "", "the shell `COMMAND` prints such lines")
	flags.IntVar(&o.MaxAttempts, "max-attempts", 10, "allow the program `N` attempts at one reply")
	flags.DurationVar(&o.StallLimit, "stall-limit", 0,
		"the program ends a stalled response within `DURATION`; without it, one still open after 10s is inconclusive")
	flags.DurationVar(&o.Timeout, "timeout", defaultSilence,
		"stop a program that neither ends nor makes a request for `DURATION`")
	all.AddFlagSet(flags)
}

// prepare completes the options for a command.
func (p *programFlags) prepare(command []string) (err error) {
	o := &p.options
	o.Command = command
	switch {
	case o.MaxAttempts < 1 || o.MaxAttempts > maxProbeAttempts:
		return fmt.Errorf("--max-attempts must be from 1 to %d", maxProbeAttempts)
	case o.Timeout <= 0 || o.Timeout > time.Hour:
		return errors.New("--timeout must be over 0s and at most 1h")
	case p.set.Changed("stall-limit") && (o.StallLimit <= 0 || o.StallLimit > time.Hour):
		return errors.New("--stall-limit must be over 0s and at most 1h")
	}
	// An empty variable in a CI script must not leave the service or its effects untested.
	for _, name := range []string{"request", "client", "effects", "effects-command"} {
		if flag := p.set.Lookup(name); flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	return nil
}

// readRequest takes the request from the flags, or else the line and body that are given.
func (p *programFlags) readRequest(line, body string) (request *probe.Request, err error) {
	if p.request != "" {
		line, body = p.request, ""
	}
	if line == "" || (p.request == "" && p.options.Client != "") {
		if p.body != "" || len(p.headers) > 0 {
			return nil, errors.New("--body and --header go with --request")
		}
		return nil, nil
	}
	if path, inFile := strings.CutPrefix(p.body, "@"); inFile {
		if body, err = userfile.Read(path); err != nil {
			return nil, fmt.Errorf("--body: %w", err)
		}
	} else if p.body != "" {
		body = p.body
	}
	return probe.ParseRequest(line, body, p.headers)
}

// given repeats the flags that were set, for a rerun command.
func (p *programFlags) given() (line []string) {
	p.set.VisitAll(func(flag *pflag.Flag) { line = append(line, repeatFlag(flag)...) })
	return line
}

func repeatFlag(flag *pflag.Flag) (words []string) {
	values := []string{flag.Value.String()}
	if list, repeatable := flag.Value.(pflag.SliceValue); repeatable {
		values = list.GetSlice()
	}
	switch {
	case !flag.Changed:
		return nil
	case flag.NoOptDefVal != "":
		return []string{strings.TrimSuffix("--"+flag.Name+"="+values[0], "="+flag.NoOptDefVal)}
	}
	for _, value := range values {
		words = append(words, "--"+flag.Name, value)
	}
	return words
}
