// Package trial plays a plan on the rig and gives its verdict. Features, drills, exploration and probes all go through
// it, so that a pass means the same for each.
package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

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
}

// Options say how to run the cases.
type Options struct {
	// Scale multiplies every limit on the subject's time.
	Scale float64
	// Seed decides the markers and keys.
	Seed uint64
	// Control, if set, gives the control of a dialect in place of the usual one. It is asked once for each.
	Control func(protocol.Dialect) Control
}

// Harness runs cases against one subject. It is safe for concurrent use.
type Harness struct {
	subject  driver.Driver
	options  Options
	controls *controls
	crashes  crashes
}

// NewHarness prepares to run cases until ctx ends.
func NewHarness(ctx context.Context, subject driver.Driver, options Options) *Harness {
	h := &Harness{subject: subject, options: options}
	run := options.Control
	if run == nil {
		run = func(dialect protocol.Dialect) Control { return h.toolExchange(ctx, dialect) }
	}
	h.controls = newControls(run)
	return h
}

// Declared is what the subject said of itself.
func (h *Harness) Declared() protocol.Declaration { return h.subject.Declaration() }

// Traits are those of the subject's driver.
func (h *Harness) Traits() driver.Traits { return h.subject.Traits() }

// Problems are the faults of the subject as a whole, in the cases run so far. They belong to no one case, so no
// baseline excuses them.
func (h *Harness) Problems() []string {
	problems := h.crashes.unexplained()
	if h.controls.allFail(h.Declared().Dialects) {
		problems = append(problems,
			"the subject fails its fault-free control on every dialect, which no baseline excuses; try `turndrill doctor`")
	}
	return problems
}

// Run plays and judges a case. Runs of one id that may overlap need different rounds.
func (h *Harness) Run(ctx context.Context, spec Spec, round int) Result {
	plan, err := spec.Plan()
	if err != nil {
		return unplayed(spec.Case, reports.Error, err.Error())
	}
	spec.Case.Needs = plan.Needs().Capabilities
	if result, unsupported := h.unsupported(spec.Case, plan); unsupported {
		return result
	}
	var control *Control
	if !spec.Control {
		control = h.controls.firstFailed(plan.Chain(h.Declared()))
	}
	if control != nil && control.Fatal {
		return control.standIn(spec.Case)
	}
	name := fmt.Sprintf("%d %s %d", h.options.Seed, spec.Case.ID, round)
	options := rig.Options{Driver: h.subject, Name: name, Scale: h.options.Scale}
	run := ended{spec: spec, plan: plan, control: control}
	result, lost := run.try(ctx, options)
	if lost == nil || !lost.Shared || ctx.Err() != nil {
		return result
	}
	options.Exclusive = true
	result, _ = run.try(ctx, options)
	result.Crash = lost.Process
	if ctx.Err() == nil {
		h.crashes.add(lost, spec.Case.ID, result.Lost)
	}
	return result
}

func unplayed(c reports.Case, verdict reports.Verdict, message string) Result {
	c.Verdict, c.Message = verdict, message
	return Result{Case: c, Timeline: &timeline.Timeline{}}
}

// unsupported gives the result of a case that does not apply to the subject, or needs what it did not declare.
func (h *Harness) unsupported(c reports.Case, plan *Plan) (Result, bool) {
	declared := h.Declared()
	reason := plan.Exemption(declared)
	if reason == "" && h.subject.Traits().Gateway {
		reason = plan.BeyondAGateway(declared)
	}
	if reason != "" {
		c.Exempt = true
		return unplayed(c, reports.Unsupported, reason), true
	}
	if missing := slices.DeleteFunc(slices.Clone(c.Needs), declared.Has); len(missing) > 0 {
		return unplayed(c, reports.Unsupported, undeclared(missing...)), true
	}
	if reason := h.beyondDriver(plan); reason != "" {
		return unplayed(c, reports.Unsupported, reason), true
	}
	return Result{}, false
}

func undeclared(capabilities ...protocol.Capability) string {
	message := "the subject does not declare " + string(capabilities[0])
	for _, capability := range capabilities[1:] {
		message += " or " + string(capability)
	}
	return message
}

// try plays the case once, and judges it. It also returns the loss of the subject's process, if there was one.
func (e ended) try(ctx context.Context, options rig.Options) (Result, *driver.Lost) {
	started := time.Now()
	r := rig.New(ctx, e.plan.Plan, options)
	e.err = e.plan.play(r.Play, func(sentence string) error { return e.expect(r.Timeline(), sentence) })
	if e.err == nil && !options.Driver.Traits().OnePrompt {
		e.err = r.FollowUp()
	}
	var closeErr error
	e.timeline, closeErr = r.Close()
	lost, _ := errors.AsType[*driver.Lost](errors.Join(e.err, closeErr))
	// Once a subject is stuck, trouble in closing it says nothing new.
	if e.err == nil {
		e.err = closeErr
	}
	if first, ok := errors.AsType[*driver.Lost](e.err); ok && !first.Violation && len(e.timeline.Prompts) > 0 {
		e.timeline.Lost = &timeline.Loss{At: time.Now(), Cause: first.Cause}
	}
	proveOutages(e.timeline)
	if e.spec.Observe != nil {
		e.spec.Observe(e.timeline)
	}
	e.log = r.Log()
	result := e.judge()
	result.Lost = lost != nil
	result.Case.DurationMS = time.Since(started).Milliseconds()
	return result, lost
}

// expect notes a sentence that does not hold. Its error is for one that cannot be judged.
func (e *ended) expect(record *timeline.Timeline, sentence string) error {
	expectation, ok := check.FindExpectation(sentence)
	if !ok {
		return check.UnknownExpectation(sentence)
	}
	if err := expectation.Misuse(record, sentence); err != nil {
		return err
	}
	var requirement string
	if len(e.spec.Case.Requirements) > 0 {
		requirement = e.spec.Case.Requirements[0]
	}
	if finding, unmet := expectation.Judge(record, sentence, requirement); unmet {
		e.unmet = append(e.unmet, finding)
	}
	return nil
}
