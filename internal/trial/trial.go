// Package trial turns a play on the rig into a verdict. Features, drills and exploration
// all go through it, so that a pass means the same for each.
package trial

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/subject"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Spec is a case that has yet to run.
type Spec struct {
	// Case has the id, dialect and description. A run fills in the rest.
	Case reports.Case
	// Play drives the rig. It returns the first error that the rig or Expect gave it.
	Play func(*Trial) error
	// Control marks a case that is itself a fault-free control, and so waits for none.
	Control bool
	// Slow marks a case that mostly waits. Those start first, so that their waits overlap other work.
	Slow bool
	// Crowded has a case that holds the subject to a short limit step aside before it starts,
	// since a process that is busy with other cases cannot keep time. So does one that lag may have passed.
	Crowded bool
}

// Trial is a case while it plays.
type Trial struct {
	*rig.Rig
	requirement string
	unmet       []check.Finding
	doubt       string
}

// Inconclusive is the error for a play whose setting can prove nothing.
type Inconclusive string

func (i Inconclusive) Error() string { return string(i) }

// Expect judges a sentence of check.Expectations against the timeline so far. One that does not
// hold fails the case, which goes on so that the record is whole.
func (t *Trial) Expect(sentence string) error {
	expectation, ok := check.FindExpectation(sentence)
	if !ok {
		return check.UnknownExpectation(sentence)
	}
	record := t.Timeline()
	if err := expectation.Misuse(record, sentence); err != nil {
		return err
	}
	if finding, unmet := expectation.Judge(record, sentence, t.requirement); unmet {
		t.unmet = append(t.unmet, finding)
	}
	return nil
}

// DoubtExpectations makes a case inconclusive, for that reason, if only its expectations fail.
func (t *Trial) DoubtExpectations(reason string) { t.doubt = reason }

// Result is a judged case.
type Result struct {
	Case     reports.Case
	Findings []check.Finding
	Timeline *timeline.Timeline
	// Crash is the number of a shared process that was lost under the first try, or 0.
	// The result is then that of a second try, alone in a process.
	Crash int
	// Lost means that the process was lost in the try that counts.
	Lost bool
	// Uncontrolled says how a control that the case relies on failed, if one did.
	Uncontrolled string
	// Deferred means that a Crowded case stepped aside, and has no verdict.
	Deferred bool
}

var errDeferred = errors.New("the case waits for a quieter moment")

// Harness runs cases against one subject. It is safe for concurrent use.
type Harness struct {
	pool     *subject.Pool
	scale    float64
	seed     uint64
	controls map[protocol.Dialect]func() Result

	metFailedControl atomic.Bool
}

// NewHarness prepares to run cases until ctx ends. scale multiplies every limit on the
// subject's time, and seed decides the markers and keys.
func NewHarness(ctx context.Context, pool *subject.Pool, scale float64, seed uint64) *Harness {
	h := &Harness{pool: pool, scale: scale, seed: seed}
	h.controls = h.newControls(ctx)
	return h
}

// Declared is what the subject said of itself.
func (h *Harness) Declared() protocol.Declaration { return h.pool.Declaration() }

// Run plays and judges a case. Runs of one id that may overlap need different rounds.
func (h *Harness) Run(ctx context.Context, spec Spec, round int) Result {
	name := fmt.Sprintf("%d %s %d", h.seed, spec.Case.ID, round)
	result, lost := h.try(ctx, spec, name, false)
	if lost != nil && lost.Shared && ctx.Err() == nil {
		result, _ = h.try(ctx, spec, name, true)
		result.Crash = lost.Process
	}
	return result
}

func (h *Harness) try(ctx context.Context, spec Spec, name string, alone bool) (Result, *subject.Lost) {
	started := time.Now()
	run := ended{spec: spec}
	options := rig.Options{Pool: h.pool, Name: name, Dialect: protocol.Dialect(spec.Case.Dialect), Scale: h.scale, Exclusive: alone}
	t := &Trial{}
	options.BeforeOpen = func(dialects []protocol.Dialect) error {
		if spec.Crowded && t.Timed() {
			return errDeferred
		}
		if !spec.Control {
			run.control = h.failedControl(dialects)
		}
		return run.control.fatal()
	}
	t.Rig = rig.New(ctx, options)
	if len(spec.Case.Requirements) > 0 {
		t.requirement = spec.Case.Requirements[0]
	}
	if run.err = t.NeedDialect(options.Dialect); run.err == nil {
		run.err = spec.Play(t)
	}
	if run.err == nil {
		run.err = t.FollowUp()
	}
	var closeErr error
	run.timeline, closeErr = t.Close()
	lost, _ := errors.AsType[*subject.Lost](errors.Join(run.err, closeErr))
	// Once a subject is stuck, trouble in closing it says nothing new.
	if run.err == nil {
		run.err = closeErr
	}
	run.unmet, run.doubt, run.stderr = t.unmet, t.doubt, t.Stderr()
	result := run.judge()
	result.Lost, result.Deferred = lost != nil, errors.Is(run.err, errDeferred)
	if spec.Crowded && result.Case.Verdict == reports.Pass && lagCouldPassForAWait(run.timeline) {
		result.Deferred = true
	}
	result.Case.DurationMS = time.Since(started).Milliseconds()
	return result, lost
}
