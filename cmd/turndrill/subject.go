package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/internal/buildinfo"
	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/subject"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/reports"
)

const (
	defaultSeed = 1
	// defaultJobs is far above the number of cores, since most of a case is waiting.
	defaultJobs = 64
	maxJobs     = 512
)

// subjectFlags say how to run a subject.
type subjectFlags struct {
	jobs    int
	scale   float64
	isolate bool
	seed    uint64
	keepEnv keptVariables
	agent   agentFlags
	gateway gatewayFlag
}

func (s *subjectFlags) define(flags *pflag.FlagSet) {
	flags.IntVar(&s.jobs, "jobs", defaultJobs, "run `N` cases at once")
	flags.Float64Var(&s.scale, "timeout-scale", 1, "multiply every limit on the subject's time by `X`, for slow machines")
	flags.BoolVar(&s.isolate, "isolate", false, "give each case a fresh process")
	flags.Uint64Var(&s.seed, "seed", defaultSeed, "derive order, markers and schedules from `N`")
	flags.Var(&s.gateway, "gateway", "test the gateway that `FILE` describes, in place of an adapter")
	s.agent.define(flags)
	s.keepEnv.define(flags)
}

// keptVariables are the names given with --keep-env, which every command that starts a subject takes.
type keptVariables []string

func (k *keptVariables) define(flags *pflag.FlagSet) {
	flags.StringArrayVar((*[]string)(k), "keep-env", nil,
		"pass on the variable `NAME`, though it may reach a real provider or cloud account (repeatable)")
}

// flags gives them again, for a rerun command.
func (k keptVariables) flags() (line []string) {
	for _, name := range k {
		line = append(line, "--keep-env", name)
	}
	return line
}

func (s *subjectFlags) validate() error {
	if s.jobs < 1 || s.jobs > maxJobs {
		return fmt.Errorf("--jobs must be from 1 to %d", maxJobs)
	}
	if !(s.scale >= 0.1 && s.scale <= 100) {
		return errors.New("--timeout-scale must be from 0.1 to 100")
	}
	return nil
}

// started is a running subject.
type started struct {
	*trial.Harness
	driver runningDriver
	// command is as the user gave it: empty for the reference.
	command []string
	flags   subjectFlags
	at      time.Time
	// problems are about the subject as a whole.
	problems []string
}

// runningDriver is a driver that has processes to end.
type runningDriver interface {
	driver.Driver
	// Close may be called twice.
	Close()
}

// start starts the subject, through the driver that the flags choose.
func (s *subjectFlags) start(ctx context.Context, command []string) (*started, error) {
	if err := s.validate(); err != nil {
		return nil, err
	}
	running := &started{command: command, flags: *s, at: time.Now()}
	var err error
	if running.driver, err = s.startDriver(ctx, command); err != nil {
		return nil, err
	}
	running.Harness = trial.NewHarness(ctx, running.driver, trial.Options{Scale: s.scale, Seed: s.seed})
	return running, nil
}

// startDriver starts the driver that a flag asks for, or else the one for adapters.
func (s *subjectFlags) startDriver(ctx context.Context, command []string) (runningDriver, error) {
	if s.gateway.path != "" && s.agent.chosen() {
		return nil, errors.New("--gateway goes with neither --acp nor --preset")
	}
	if s.gateway.path != "" {
		return s.openGateway(command)
	}
	if s.agent.chosen() {
		return s.startAgent(ctx, command)
	}
	return s.startAdapter(ctx, command)
}

// driverFlags repeats the flags that chose the driver, for a rerun command.
func (s *subjectFlags) driverFlags() []string {
	if s.agent.chosen() {
		return s.agent.flags()
	}
	if s.gateway.path != "" {
		return []string{"--gateway", s.gateway.path}
	}
	return nil
}

// startAdapter runs the user's command, or else this binary's own adapter, as a subprocess like any other.
func (s *subjectFlags) startAdapter(ctx context.Context, command []string) (runningDriver, error) {
	if len(command) == 0 {
		self, err := os.Executable()
		if err != nil {
			return nil, err
		}
		command = []string{self, "adapter"}
	}
	options := subject.Options{Command: command, KeepEnv: s.keepEnv, Isolate: s.isolate, Scale: s.scale}
	options.Waiting = func(limit time.Duration) {
		fmt.Fprintf(os.Stderr, "The adapter has not answered initialize yet; waiting up to %s.\n", limit)
	}
	return subject.Start(ctx, options)
}

// stop ends every process of the subject.
func (s *started) stop() { s.driver.Close() }

// conclude stops a subject whose cases have run, and notes what its report must say of it.
func (s *started) conclude(ctx context.Context) {
	if ctx.Err() == nil {
		s.problems = s.Problems()
	}
	s.stop()
}

// report begins the report of a run that has just ended.
func (s *started) report(command, digest string) *reports.Report {
	return &reports.Report{
		Format: reports.Format, Command: command, Seed: s.flags.seed, TimeoutScale: s.flags.scale, Problems: s.problems,
		Suite:   reports.Suite{Version: buildinfo.Version(), Digest: digest},
		Subject: reports.Subject{Declaration: s.Declared(), Command: s.command},
		Started: s.at.UTC(), DurationMS: time.Since(s.at).Milliseconds(),
	}
}

// rerun completes a command line with what it takes to meet the subject in the same way.
func (s *started) rerun(args ...string) []string {
	line := append([]string{"turndrill"}, args...)
	if s.flags.seed != defaultSeed {
		line = append(line, "--seed", strconv.FormatUint(s.flags.seed, 10))
	}
	if s.flags.scale != 1 {
		line = append(line, "--timeout-scale", strconv.FormatFloat(s.flags.scale, 'g', -1, 64))
	}
	if s.flags.isolate {
		line = append(line, "--isolate")
	}
	line = append(line, s.flags.driverFlags()...)
	line = append(line, s.flags.keepEnv.flags()...)
	if len(s.command) > 0 {
		line = append(append(line, "--"), s.command...)
	}
	return line
}
