// Package rig plays one case and records its timeline. It judges nothing.
//
// A Plan says what will happen. A Rig carries that out on a subject, through a driver. The parts that face the
// subject each have one job: the fake providers, the Model, the fault placer, the tool host, the watchdog and the
// recorder.
package rig

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Options say against what a case runs.
type Options struct {
	Driver driver.Driver
	// Name decides the case's markers and keys. Cases that run at once need different names.
	Name string
	// Scale multiplies every limit on the subject's time.
	Scale float64
	// Exclusive asks for a process that no other case uses, even if the plan needs none.
	Exclusive bool

	// beside marks the rig of a neighbour.
	beside bool
}

// Rig drives the subject through one case. Its methods are for one goroutine.
type Rig struct {
	ctx     context.Context
	options Options
	stage   *stage

	// open is how the session is opened, and opening what from.
	open    func(context.Context, driver.Opening) (driver.Session, error)
	opening driver.Opening
	// session is nil until it has been opened.
	session driver.Session
	log     Log
	kills   int
	// savedFiles are noted only if the plan will tear them.
	savedFiles []savedFile
	// neighbour is a second session in the same process, once a prompt has asked for one.
	neighbour *neighbour
	// overlap is what an interruption of the kind Neighbour does.
	overlap func() error
}

// Log is the end of what the subject logged during a case.
type Log struct {
	Text string
	// Shared means that it may hold the lines of other cases.
	Shared bool
}

// ErrStopped means that the subject's conduct leaves no way to go on. The timeline shows why.
var ErrStopped = errors.New("the case cannot go on")

// New prepares to play a plan, which must fit the subject. Nothing starts before the first step that needs a session.
func New(ctx context.Context, plan *Plan, options Options) *Rig {
	sum := sha256.Sum256([]byte(options.Name))
	r := &Rig{ctx: ctx, options: options, open: options.Driver.Open}
	r.stage = newStage(plan, options, timeline.Tag(fmt.Sprintf("%x", sum[:3])))
	r.overlap = r.beginNeighbour
	r.opening = driver.Opening{
		// The handle is longer than the tag, which two of a few thousand cases may share.
		Params:      protocol.NewSession{Session: fmt.Sprintf("session-%x", sum[:8])},
		Timeline:    r.stage.snapshot,
		Host:        toolHost{r.stage},
		Exclusive:   r.needsOwnProcess(),
		ClosesPorts: plan.Needs().ClosesPorts,
	}
	return r
}

// needsOwnProcess holds while a kill is still to come, and for two sessions that must be sure to share a process.
// After its last kill a session resumes in a process that is running already, since a start may take seconds.
func (r *Rig) needsOwnProcess() bool {
	needs := r.stage.plan.Needs()
	return r.options.Exclusive || needs.TwoSessions || r.kills < needs.Kills
}

// Play carries out one step of the plan.
func (r *Rig) Play(step Step) error { return step.play(r) }

// FollowUp heals every fault and sends one plain prompt, which shows what the history holds.
func (r *Rig) FollowUp() error {
	if err := r.stage.heal(); err != nil {
		return err
	}
	return r.prompt(Cue{Script: Script{Reasoning: r.stage.plan.Script.Reasoning}, FollowUp: true})
}

// Timeline returns a copy of the record so far.
func (r *Rig) Timeline() *timeline.Timeline { return r.complete(r.stage.snapshot()) }

// complete adds what the neighbour and the driver have seen to a copy of the record.
func (r *Rig) complete(t *timeline.Timeline) *timeline.Timeline {
	if r.neighbour != nil {
		t.Neighbour = r.neighbour.Timeline()
	}
	if witness, ok := r.session.(driver.Witness); ok {
		witness.Amend(t)
	}
	return t
}

// Log is complete after Close.
func (r *Rig) Log() Log { return r.log }

// Close ends the session and the providers, and returns the final timeline.
func (r *Rig) Close() (*timeline.Timeline, error) {
	var errs []error
	if r.neighbour != nil {
		_, err := r.neighbour.Close()
		errs = append(errs, err)
	}
	// A subject that is stuck on a provider can close only once that provider is gone. Otherwise the providers outlast
	// the session, to record anything that it sends late.
	var final *timeline.Timeline
	if r.stage.gaveUp() {
		final = r.stage.snapshot()
		errs = append(errs, r.stage.closeProviders(), r.closeSession())
	} else {
		errs = append(errs, r.closeSession())
		final = r.stage.snapshot()
		errs = append(errs, r.stage.closeProviders())
		if slices.ContainsFunc(r.stage.providers, func(p *provider) bool { return p.server.Dropped() > 0 }) {
			errs = append(errs, r.stage.recorder.errFull())
		}
	}
	if r.stage.giveBack != nil {
		r.stage.giveBack()
	}
	final.Logged = r.log.Text
	return r.complete(final), errors.Join(append(errs, r.removeStateDir())...)
}

// pause waits for d, or less if ctx ends.
func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
