package trial

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Control is a run with no fault. What a subject does under a fault means little if it cannot work without one.
type Control struct {
	Result
	// Worked means that the subject did the work, though perhaps with a flaw. One small flaw must not hide all others.
	Worked bool
	// Fatal means that the subject hung, crashed or could not run, so that no case is worth starting.
	Fatal bool
}

// controlSpec is the usual control: one call, and an answer.
func controlSpec(dialect protocol.Dialect) Spec {
	return Spec{
		Case: reports.Case{ID: "control/" + string(dialect), Dialect: string(dialect),
			Title: "A tool exchange with no fault"},
		Build:   func(plan *Plan) error { return plan.Prompt(rig.Ask{Steps: 1}) },
		Control: true,
	}
}

func (h *Harness) toolExchange(ctx context.Context, dialect protocol.Dialect) Control {
	result := h.Run(ctx, controlSpec(dialect), 0)
	control, t := Control{Result: result}, result.Timeline
	if result.Case.Verdict != reports.Error && len(t.Prompts) > 0 && t.Prompts[0].Completed() && len(t.Runs) > 0 {
		control.Worked = slices.ContainsFunc(t.Work(t.Prompts[0]), func(r *timeline.Request) bool {
			return r.Good() && len(r.Calls) == 0
		})
	}
	hung := slices.ContainsFunc(t.Prompts, func(p *timeline.Prompt) bool { return !p.GaveUp.IsZero() })
	control.Fatal = !control.Worked && (hung || result.Lost || result.Case.Verdict == reports.Error)
	return control
}

// Control returns a dialect's control, which runs when it is first asked for.
func (h *Harness) Control(dialect protocol.Dialect) Control { return h.controls.byDialect[dialect]() }

func (c *Control) failure() string {
	return fmt.Sprintf("The fault-free control on %s failed: %s", c.Case.Dialect, c.Case.Message)
}

// standIn is the result of a case that was not started, because its control was fatal.
func (c *Control) standIn(unstarted reports.Case) Result {
	verdict := reports.Inconclusive
	if c.Case.Verdict == reports.Error {
		verdict = reports.Error
	}
	result := unplayed(unstarted, verdict, c.failure())
	result.Uncontrolled = c.failure()
	return result
}

// controls runs each dialect's control once, for all the cases.
type controls struct {
	byDialect  map[protocol.Dialect]func() Control
	metFailure atomic.Bool
}

func newControls(run func(protocol.Dialect) Control) *controls {
	c := &controls{byDialect: map[protocol.Dialect]func() Control{}}
	// A case has no dialect if its subject chooses one for itself.
	for _, dialect := range append(protocol.Dialects(), "") {
		c.byDialect[dialect] = sync.OnceValue(func() Control { return run(dialect) })
	}
	return c
}

// firstFailed returns the first control of a chain that did not work, or nil.
func (c *controls) firstFailed(chain []protocol.Dialect) *Control {
	for _, dialect := range chain {
		if control := c.byDialect[dialect](); !control.Worked {
			c.metFailure.Store(true)
			return &control
		}
	}
	return nil
}

// allFail runs no control unless a case has already met one that failed.
func (c *controls) allFail(dialects []protocol.Dialect) bool {
	worked := func(d protocol.Dialect) bool { return c.byDialect[d]().Worked }
	return c.metFailure.Load() && !slices.ContainsFunc(dialects, worked)
}
