// Package probe tests a command or a service that has no adapter. It is the harness's exec driver, with the model and
// the list of cases that suit such a program.
package probe

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/chaos/script"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/secret"
	"github.com/turndrill/turndrill/internal/suite"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Options say what to run, and what to hold it to.
type Options struct {
	Subject
	// Script is the healthy conversation. Without one the model answers Answer or a sentence, after calling Tool if
	// that is set.
	Script              *script.Script
	Answer              string
	Tool, ToolArguments string

	// Armed chooses the faults, each a case of its own. With none, the built-in list runs.
	Armed chaos.Armed
	// On, unless zero, is the one request on which faults land. Only, if set, is the one of Extras to run.
	On   int
	Only string
	// Sweep adds a case for every frame of every reply.
	Sweep bool
	// Redeliver gives a job again if it failed, and adds a case that does so after a success.
	Redeliver bool

	Jobs int
	// Timeout is how long a program may go with no request and no end.
	Timeout time.Duration
	// StallLimit is the program's own limit on a stalled response, or zero if that is unknown.
	StallLimit time.Duration
	// StallWatch is how long a stall is watched when the limit is unknown.
	StallWatch  time.Duration
	MaxAttempts int
	// Quiet is how long a service must make no request to count as done. It may go on after it has responded, as
	// one does that asks for a title in the background.
	Quiet time.Duration

	// Rerun gives the command line with the flags that choose a case.
	Rerun func(flags ...string) []string
	// Progress is called after each case, one at a time.
	Progress func(done, total int)
}

// squeeze is the armed one, less any attempt to enlarge the window.
func (o *Options) squeeze() chaos.Squeeze {
	return chaos.Squeeze{Window: min(o.Armed.Squeeze.Window, chaos.DefaultWindow)}
}

// stallLimit is how long a stalled response may stay open.
func (o *Options) stallLimit() time.Duration {
	if o.StallLimit > 0 {
		return o.StallLimit + grace
	}
	return o.StallWatch
}

func (o *Options) providers() int {
	if o.hasFallback() {
		return 2
	}
	return 1
}

// prober is one probe of one program.
type prober struct {
	options *Options
	driver  *execDriver
	harness *trial.Harness
	// These are known once the control has run. dialect is empty if no request reached an endpoint.
	control trial.Control
	dialect string

	mu sync.Mutex
	// masker knows the keys that the program has sent from its own settings.
	masker secret.Masker
	// sightings has, for each case id, what its latest run showed besides its verdict.
	sightings map[string]sighting
}

type sighting struct {
	check.Reservations
	// missed means that no fault struck.
	missed bool
}

// begin runs the control. An error means that the program could not be run at all. Otherwise the caller must close
// the driver.
func begin(ctx context.Context, options *Options) (*prober, error) {
	d, err := newDriver(options)
	if err != nil {
		return nil, err
	}
	p := &prober{options: options, driver: d, sightings: map[string]sighting{}}
	control := func(protocol.Dialect) trial.Control { return p.control }
	p.harness = trial.NewHarness(ctx, d, trial.Options{Scale: 1, Control: control})
	if err := p.runControl(ctx); err != nil {
		d.close()
		return nil, err
	}
	return p, nil
}

// Run probes the program. The caller adds what identifies the harness to the report.
func Run(ctx context.Context, options Options) (*reports.Report, error) {
	started := time.Now()
	p, err := begin(ctx, &options)
	if err != nil {
		return nil, err
	}
	var scenarios []scenario
	if p.dialect != "" {
		scenarios, err = plan(&options, p.driver.healthy)
	}
	var cases []reports.Case
	if err == nil && ctx.Err() == nil {
		cases = append([]reports.Case{p.control.Case}, p.runScenarios(ctx, scenarios)...)
	}
	p.driver.close()
	if err != nil {
		return nil, err
	}
	report := p.report(cases, started)
	report.Command, report.Incomplete = "probe", len(cases) <= len(scenarios)
	report.Filtered = len(options.Armed.Faults) > 0 || options.On != 0 || options.Only != ""
	report.Notes, report.Problems = p.notes(scenarios, cases), append(report.Problems, unrun(&options, scenarios)...)
	p.masker.Record(report)
	return report, nil
}

func (p *prober) runScenarios(ctx context.Context, scenarios []scenario) []reports.Case {
	specs := make([]trial.Spec, len(scenarios))
	for i, s := range scenarios {
		specs[i] = p.adopt(trial.Spec{
			Case: s.describe(p.options, p.dialect), Slow: s.Fault.Class == protocol.ClassStall || s.Fault.Wait > 0,
			Build: func(plan *trial.Plan) error { return s.build(plan, p.options.Redeliver) },
		}, s.extra == scriptFaults)
	}
	options := suite.Options{Jobs: p.options.Jobs}
	if p.options.runsAlone() {
		options.Jobs = 1
	}
	var cases []reports.Case
	elsewhere := false
	options.Done = func(c reports.Case) bool {
		cases = append(slices.DeleteFunc(cases, func(earlier reports.Case) bool { return earlier.ID == c.ID }), c)
		p.options.Progress(len(cases), len(specs))
		elsewhere = elsewhere || p.sighting(c.ID).Elsewhere
		return !elsewhere
	}
	run := func(specs []trial.Spec) {
		if !elsewhere {
			suite.Run(ctx, p.harness, specs, options)
		}
	}
	// One lasting outage goes first and alone. If the program has a real fallback, only one job then reaches it.
	first := scout(scenarios)
	run(specs[first:min(first+1, len(specs))])
	run(slices.Concat(specs[:first], specs[min(first+1, len(specs)):]))
	if p.options.isService() {
		// A service may have been avoiding its provider because of an earlier case.
		p.driver.isolate = true
		run(slices.DeleteFunc(slices.Clone(specs), func(spec trial.Spec) bool { return !p.sighting(spec.Case.ID).missed }))
	}
	return cases
}

// scout returns the index of the case that is likeliest to make a program fall back: at best a lasting outage of
// the request for the answer.
func scout(scenarios []scenario) int {
	fails := func(s scenario) bool { return s.misfit == "" && s.Fault.Class != "" }
	lasting := func(s scenario) bool { return fails(s) && (s.Endless() || lasts(s.Arming)) }
	outage := func(s scenario) bool { return lasting(s) && s.Fault.Class == protocol.ClassOverloaded && !s.numbered }
	for _, fits := range []func(scenario) bool{outage, lasting, fails} {
		if at := slices.IndexFunc(scenarios, fits); at >= 0 {
			return at
		}
	}
	return 0
}

// adopt makes a case play against the program.
func (p *prober) adopt(spec trial.Spec, playsFaults bool) trial.Spec {
	build := spec.Build
	spec.Build = func(plan *trial.Plan) error {
		plan.Model = func(stage rig.Stage) rig.Model {
			return &model{options: p.options, stage: stage, known: p.driver.healthy.landmarks, playsFaults: playsFaults}
		}
		err := cmp.Or(p.setUp(plan), build(plan))
		plan.Doubt = p.doubt
		return err
	}
	spec.Observe = func(t *timeline.Timeline) {
		p.observeKeys(t)
		if t.Program == nil {
			return
		}
		seen := sighting{Reservations: check.ProgramReservations(t), missed: missed(t)}
		seen.Caveat = cmp.Or(seen.Caveat, caveat(t))
		p.mu.Lock()
		defer p.mu.Unlock()
		p.sightings[spec.Case.ID] = seen
	}
	return spec
}

func (p *prober) setUp(plan *trial.Plan) error {
	plan.OwnLimits = true
	if p.options.Script != nil {
		// The program has its key from the probe, so the script's keys do not count.
		own := p.options.Script.Config()
		plan.Fakes = func(config *fakes.Config) {
			config.Strict, config.Models, config.Dialects = own.Strict, own.Models, own.Dialects
			config.Window = min(cmp.Or(own.Window, config.Window), config.Window)
		}
	}
	return plan.Set(func(setup *rig.Setup) {
		setup.Squeeze, setup.Fallbacks = p.options.squeeze(), make([]rig.Fallback, p.options.providers()-1)
	})
}

func (p *prober) observeKeys(t *timeline.Timeline) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range t.Requests {
		if len(r.Request.Key) >= leastKey {
			p.masker.Learn("the program's own key", r.Request.Key)
		}
	}
}

func (p *prober) sighting(id string) sighting {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.sightings[id]
}
