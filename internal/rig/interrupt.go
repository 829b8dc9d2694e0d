package rig

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Interruption is something done to a prompt while the rig holds it still.
type Interruption struct {
	Action Action
	During Moment
	// Step is the step of the task, from 1. Zero is the first chance.
	Step int
	// Later passes over the summary requests of the session's first compaction.
	Later bool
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
	// DuringApproval is while the subject waits for the user's decision on a call.
	DuringApproval Moment = "approval"
	// DuringFirstTool finds the step's other calls still to come, if the subject runs them in turn.
	DuringFirstTool Moment = "first tool"

	// These are the other phases of a reply. DuringStream is inside its text.

	DuringWait      Moment = "wait"      // the request is out, and no response has begun
	DuringReasoning Moment = "reasoning" // some reasoning has come
	DuringPause     Moment = "pause"     // the reasoning is whole, and no text has come
	DuringArguments Moment = "arguments" // the last call's arguments are under way
	DuringEnding    Moment = "ending"    // the calls are whole, and no stop reason has come
)

// phases gives the place at which each holds a reply.
var phases = map[Moment]fakes.Position{
	DuringWait: fakes.AtHeaders, DuringReasoning: fakes.AtReasoning, DuringPause: fakes.AtReasoned,
	DuringArguments: fakes.AtArguments, DuringEnding: fakes.AtCall,
}

// Moments lists those at which a prompt can be cancelled or killed, and that one word names.
func Moments() []Moment {
	return []Moment{
		DuringStream, DuringTool, DuringApproval, DuringBackoff, DuringSummary,
		DuringWait, DuringReasoning, DuringPause, DuringArguments, DuringEnding,
	}
}

func (i Interruption) String() string {
	if _, isPhase := phases[i.During]; isPhase {
		return fmt.Sprintf("%s during a reply's %s", i.Action, i.During)
	}
	if i.Later {
		return fmt.Sprintf("%s during a later %s", i.Action, i.During)
	}
	return fmt.Sprintf("%s during a %s", i.Action, i.During)
}

// interrupter finds the moment for the latest prompt's interruption.
type interrupter struct {
	Interruption
	// reached means that the moment has come.
	reached bool
	// holds tells the goroutine that waits for the prompt.
	holds chan hold
}

// hold is a stream, tool or backoff that is waiting to be interrupted.
type hold struct {
	// after is how long to wait before acting.
	after time.Duration
	// release lets it go on.
	release chan struct{}
}

func newHold(after time.Duration) hold { return hold{after: after, release: make(chan struct{}, 1)} }

// wait returns when the hold is released, or ctx ends.
func (h hold) wait(ctx context.Context) {
	select {
	case <-h.release:
	case <-ctx.Done():
	}
}

// take reports, once, that this is the moment. A step of zero is unknown, and matches any.
func (i *interrupter) take(moment Moment, step int) bool {
	if i.reached || i.During != moment || (i.Step != 0 && step != 0 && i.Step != step) {
		return false
	}
	i.reached = true
	return true
}

// takeReply reports, once, that a reply is the one to hold, and gives the place.
func (i *interrupter) takeReply(answer Answer, asked purpose) (fakes.Position, bool) {
	if at, isPhase := phases[i.During]; isPhase {
		return at, !asked.summary && at.In(answer.Reply) && i.take(i.During, answer.Step)
	}
	at, moment := fakes.AtText, DuringStream
	if !at.In(answer.Reply) {
		at = fakes.AtPreamble
	}
	if asked.summary {
		moment = DuringSummary
	}
	return at, (asked.later || !i.Later) && i.take(moment, answer.Step)
}

// interrupt acts on a held prompt, and reports whether that has ended it.
func (r *Rig) interrupt(prompt *timeline.Prompt, held hold) (over bool, err error) {
	pause(r.ctx, held.after)
	switch r.stage.beginInterruption(prompt) {
	case Cancel:
		if err = r.cancel(); err != nil {
			r.stage.abandon(prompt)
		}
		return err != nil, err
	case Kill:
		return true, r.restart()
	case TrySwitch:
		err = r.configure(Switch{Model: SecondModel}, true)
		held.release <- struct{}{}
	case Neighbour:
		err = r.overlap()
		r.stage.locked(r.stage.watchdog.sawProgress)
		held.release <- struct{}{}
	}
	return false, err
}

// beginInterruption records the time of the interruption, and returns its action. That is empty if the prompt has
// ended meanwhile.
func (s *stage) beginInterruption(prompt *timeline.Prompt) Action {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := &s.interrupter
	if len(prompt.Outcomes) > 0 {
		i.reached = false
		return ""
	}
	switch i.Action {
	case Cancel:
		prompt.Cancelled = time.Now()
		s.watchdog.endWithin(s.limits.cancelGrace(i.During))
	case Kill:
		prompt.Killed = time.Now()
	}
	return i.Action
}

// endInterruption lets go of what was held, watches for work that should have stopped, and records whether the moment
// ever came. held is nil if nothing was held.
func (r *Rig) endInterruption(prompt *timeline.Prompt, held *hold) {
	s := r.stage
	if s.interrupter.Action == "" {
		return
	}
	// A subject that never took the cancel would simply work on, and how far it got would be a matter of chance.
	untaken := !prompt.GaveUp.IsZero() && slices.ContainsFunc(s.recorder.Ignored, func(i timeline.Ignored) bool {
		return i.Method == protocol.MethodCancel
	})
	if held != nil && !untaken {
		close(held.release)
	}
	if !prompt.Cancelled.IsZero() {
		pause(r.ctx, s.limits.afterCancel)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	i := &s.interrupter
	acted := held != nil || i.Action == Wedge || i.Action == Watch
	s.recorder.Armed = append(s.recorder.Armed, timeline.Armed{Name: i.String(), Landed: i.reached && acted})
	i.Interruption = Interruption{}
	select {
	case unused := <-i.holds:
		close(unused.release)
	default:
	}
}
