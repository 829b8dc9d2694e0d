package trial

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// The control is one fault-free tool exchange on each dialect, run once and shared. It asks only
// whether the subject can do that work at all, so that one small flaw does not hide all others.

func (h *Harness) newControls(ctx context.Context) map[protocol.Dialect]func() Result {
	controls := map[protocol.Dialect]func() Result{}
	for _, dialect := range protocol.Dialects() {
		controls[dialect] = sync.OnceValue(func() Result {
			return h.Run(ctx, Spec{
				Case:    reports.Case{ID: "control/" + string(dialect), Dialect: string(dialect), Title: "A tool exchange with no fault"},
				Play:    func(t *Trial) error { return t.Prompt(rig.Ask{Steps: 1}) },
				Control: true,
			}, 0)
		})
	}
	return controls
}

// Control returns the result of a dialect's control, and whether cases may rely on it.
func (h *Harness) Control(dialect protocol.Dialect) (Result, bool) {
	result := h.controls[dialect]()
	t := result.Timeline
	if result.Case.Verdict == reports.Error || len(t.Prompts) == 0 {
		return result, false
	}
	work := t.Work(t.Prompts[0])
	answered := slices.ContainsFunc(work, func(r *timeline.Request) bool { return r.Good() && len(r.Calls) == 0 })
	return result, answered && t.Prompts[0].Completed() && len(t.Runs) > 0
}

// Unworkable reports whether the control fails on every dialect. It runs no control unless a case
// has already met one that failed.
func (h *Harness) Unworkable() bool {
	return h.metFailedControl.Load() && !slices.ContainsFunc(h.Declared().Dialects, func(dialect protocol.Dialect) bool {
		_, ok := h.Control(dialect)
		return ok
	})
}

type failedControl struct{ Result }

func (h *Harness) failedControl(dialects []protocol.Dialect) *failedControl {
	for _, dialect := range dialects {
		if result, ok := h.Control(dialect); !ok {
			h.metFailedControl.Store(true)
			return &failedControl{result}
		}
	}
	return nil
}

var errControl = errors.New("the control could not run")

// fatal stops a case whose subject hangs or crashes on healthy work, since each would only
// wait for the same end.
func (c *failedControl) fatal() error {
	if c == nil {
		return nil
	}
	hung := slices.ContainsFunc(c.Timeline.Prompts, func(p *timeline.Prompt) bool { return !p.GaveUp.IsZero() })
	if hung || c.Lost || c.Case.Verdict == reports.Error {
		return errControl
	}
	return nil
}
