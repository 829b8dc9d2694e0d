package rig

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/subject"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Interruption is something done to a prompt while the rig holds it still.
type Interruption struct {
	Action Action
	During Moment
	// Step is the step of the task, from 1. Zero is the first chance.
	Step int
}

// Action is what an interruption does.
type Action string

// The actions.
const (
	Cancel Action = "cancel"
	Kill   Action = "kill"
	// TrySwitch asks for a switch, then lets the prompt go on.
	TrySwitch Action = "switch"
	// Wedge keeps a tool from ever returning.
	Wedge Action = "wedge"
	// Neighbour starts a prompt in another session of the same process, so that the two overlap.
	Neighbour Action = "overlap"
	// Watch holds a stream until the subject has shown some of its text.
	Watch Action = "watch"
)

// Moment is where a prompt is held.
type Moment string

// The moments.
const (
	DuringStream  Moment = "stream"
	DuringTool    Moment = "tool"
	DuringBackoff Moment = "backoff"
	DuringSummary Moment = "summary"
	// DuringFirstTool finds the step's other calls still to come, if the subject runs them in turn.
	DuringFirstTool Moment = "first tool"
)

func (i Interruption) String() string { return fmt.Sprintf("%s during a %s", i.Action, i.During) }

// hold tells the running prompt that its moment has come. Closing release lets it go on.
type hold struct {
	after   time.Duration
	release chan struct{}
}

// prepare checks that the subject can take the interruption.
func (r *Rig) prepare(i Interruption) error {
	r.timed = r.timed || i.Action == Cancel || i.Action == Watch
	if i.During == DuringBackoff {
		if err := r.Need(protocol.CanRetry); err != nil {
			return err
		}
	}
	if i.During == DuringSummary {
		if err := r.NeedSummaries(); err != nil {
			return err
		}
	}
	switch i.Action {
	case Cancel:
		return r.Need(protocol.CanCancel)
	case TrySwitch:
		return r.Need(protocol.CanSwitch)
	case Watch:
		return r.Need(protocol.CanStream)
	case Kill:
		return r.needSaved()
	case Neighbour:
		return r.needRoomForTwo()
	case Wedge:
		if !r.setup.ShortTools {
			return r.Set(func(s *Setup) { s.ShortTools = true })
		}
	}
	return nil
}

func (r *Rig) needSaved() error {
	if r.setup.Saved {
		return nil
	}
	if err := r.Set(func(s *Setup) { s.Saved = true }); err != nil {
		return fmt.Errorf("this needs a saved session: %w", err)
	}
	return nil
}

// takeInterruption reports, once, that this is the moment. The caller holds mu.
func (t *turn) takeInterruption(moment Moment, step int) bool {
	i := t.interrupt
	if t.taken || i.During != moment || (i.Step != 0 && step != 0 && i.Step != step) {
		return false
	}
	t.taken = true
	return true
}

// gate holds the reply of a step, from 0, if the interruption is due there. The caller holds mu.
func (r *Rig) gate(t *turn, record *timeline.Request, request *wire.Request, step int) *fakes.Gate {
	moment := DuringStream
	if record.IsSummary() {
		moment = DuringSummary
	}
	if !t.takeInterruption(moment, step+1) {
		return nil
	}
	action := t.interrupt.Action
	record.Held = action == Cancel || action == Kill
	at := fakes.AtText
	if len(record.Calls) > 0 && (t.script.Quiet || t.script.Reasoning == Interleaved) {
		at = fakes.AtPreamble
	}
	shown := t.expectText()
	return &fakes.Gate{At: at, Wait: func(ctx context.Context, sent fakes.Sent) {
		r.awaitText(ctx, shown, request, sent)
		if action == Watch {
			return
		}
		held := hold{release: make(chan struct{}, 1)}
		r.holds <- held
		select {
		case <-held.release:
		case <-ctx.Done():
		}
	}}
}

// interrupt acts on a held prompt, and reports whether that has ended it.
func (r *Rig) interrupt(t *turn, held hold) (over bool, err error) {
	pause(r.ctx, held.after)
	r.mu.Lock()
	if t.taken = len(t.prompt.Outcomes) == 0; !t.taken {
		r.mu.Unlock()
		return false, nil
	}
	switch t.interrupt.Action {
	case Cancel:
		t.prompt.Cancelled = time.Now()
	case Kill:
		t.prompt.Killed = time.Now()
	}
	r.mu.Unlock()
	switch t.interrupt.Action {
	case Cancel:
		if err := r.session.Cancel(r.ctx); err != nil {
			return true, fmt.Errorf("%s: %w", protocol.MethodCancel, err)
		}
	case Kill:
		return true, r.restart()
	case TrySwitch:
		err = r.configure(Switch{Model: SecondModel}, true)
		held.release <- struct{}{}
	case Neighbour:
		err = r.overlap(t)
		held.release <- struct{}{}
	}
	return false, err
}

// endInterruption lets go of what was held, watches for work that should have stopped, and
// records whether the moment ever came.
func (r *Rig) endInterruption(t *turn, release chan struct{}) {
	if t.interrupt.Action == "" {
		return
	}
	if release != nil {
		close(release)
	}
	if !t.prompt.Cancelled.IsZero() {
		pause(r.ctx, r.scaled(afterCancel))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	acted := release != nil || t.interrupt.Action == Wedge || t.interrupt.Action == Watch
	r.record.Armed = append(r.record.Armed, timeline.Armed{Name: t.interrupt.String(), Landed: t.taken && acted})
	t.interrupt = Interruption{}
	select {
	case unused := <-r.holds:
		close(unused.release)
	default:
	}
}

// Restart kills the subject's process between prompts and resumes the session in another.
func (r *Rig) Restart() error {
	if err := r.needSaved(); err != nil {
		return err
	}
	if err := r.Open(); err != nil {
		return err
	}
	if err := r.restart(); err != nil {
		return err
	}
	return r.readState()
}

func (r *Rig) restart() error {
	restart := timeline.Restart{At: time.Now()}
	r.session.Kill()
	r.stderr += r.session.Stderr()
	// The process is gone, so closing can only report that.
	_ = r.session.Close()
	params := r.record.Session
	params.Resume = true
	var err error
	r.session, err = r.options.Pool.Open(r.ctx, params, handler{r}, true)
	if refused, ok := errors.AsType[*subject.RPCError](err); ok {
		restart.Error, err = refused.Message, ErrStopped
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.record.Restarts = append(r.record.Restarts, restart)
	return err
}
