// Package probe drills a program that has no adapter. It runs the program once for each fault,
// and judges it by the wire, its exit status and its output.
package probe

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Options say what to run, and what to hold it to.
type Options struct {
	Command []string
	KeepEnv []string
	// Armed chooses the faults, each a case of its own. With none, the built-in list runs.
	Armed chaos.Armed
	Jobs  int
	// Timeout bounds one run, apart from its stalls.
	Timeout time.Duration
	// StallLimit is the program's own limit on a stalled response, or zero if that is unknown.
	StallLimit time.Duration
	// StallWatch is how long a stall is watched when the limit is unknown.
	StallWatch  time.Duration
	MaxAttempts int
	// Answer replaces the model's text.
	Answer string
	// Tool is the one tool that the model may call, with ToolArguments.
	Tool, ToolArguments string
	// Rerun gives the command line that runs one fault again, or every fault if given none.
	Rerun func(fault string) []string
	// Progress is called after each case, one at a time.
	Progress func(done, total int)
}

// Run probes the program. The caller adds what identifies the harness to the report. An error
// means that the program could not be started at all.
func Run(ctx context.Context, options Options) (*reports.Report, error) {
	started := time.Now()
	healthy, err := play(ctx, options, scenario{}, nil)
	if err != nil {
		return nil, err
	}
	c := learn(options, healthy)
	report := &reports.Report{
		Format: reports.Format, Command: "probe", Started: started.UTC(), Filtered: len(options.Armed.Faults) > 0,
		Subject: reports.Subject{Declaration: healthy.Subject, Command: options.Command},
	}
	if ctx.Err() == nil {
		results := append([]result{c.result}, runFaults(ctx, options, c)...)
		for _, r := range results {
			report.Cases = append(report.Cases, r.Case)
		}
		report.Notes = notes(options, c, results)
		if c.unfit != "" {
			report.Problems = []string{"the program fails its fault-free control, which no baseline excuses"}
		} else if len(results) > 1 && !slices.ContainsFunc(results[1:], func(r result) bool { return r.Verdict != reports.Unsupported }) {
			report.Problems = []string{"none of the chosen faults applies to this program, so only the control ran"}
		}
	}
	report.Incomplete, report.DurationMS = ctx.Err() != nil, time.Since(started).Milliseconds()
	return report, nil
}

// runFaults returns the cases that finished, which are all of them unless ctx ended.
func runFaults(ctx context.Context, options Options, c *control) []result {
	if c.dialect == "" {
		return nil
	}
	scenarios := plan(options)
	// Stalls go first, so that their waiting overlaps the other cases.
	rank := func(s scenario) int {
		if s.Fault.Class == protocol.ClassStall {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(scenarios, func(a, b scenario) int { return rank(a) - rank(b) })

	var mu sync.Mutex
	var results []result
	var group errgroup.Group
	group.SetLimit(options.Jobs)
	for _, s := range scenarios {
		group.Go(func() error {
			if ctx.Err() != nil {
				return nil
			}
			r := runFault(ctx, options, s, c)
			mu.Lock()
			defer mu.Unlock()
			if ctx.Err() == nil {
				results = append(results, r)
				options.Progress(len(results), len(scenarios))
			}
			return nil
		})
	}
	_ = group.Wait() // no case returns an error
	return results
}

func runFault(ctx context.Context, options Options, s scenario, c *control) result {
	r := result{Case: s.describe(options, c.dialect), name: s.name()}
	if c.unfit != "" {
		r.Verdict, r.Message = reports.Inconclusive, "No fault was tried, since the program did not finish its work without one. See "+c.result.ID+"."
		return r
	}
	target := c.target(s)
	if target != nil {
		r.Case = s.describe(options, target.Request.Dialect)
	}
	if reason := s.inapplicable(target); reason != "" {
		r.Verdict, r.Message, r.Exempt = reports.Unsupported, reason, true
		return r
	}
	faulted, err := play(ctx, options, s, newAim(c.work, target))
	if err != nil {
		r.Verdict, r.Message = reports.Error, err.Error()
		return r
	}
	j := judge{run: faulted, options: options, control: c}
	j.faulted(s)
	return j.conclude(r)
}
