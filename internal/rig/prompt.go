package rig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/turndrill/turndrill/internal/subject"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Ask is one prompt.
type Ask struct {
	// Steps is how many rounds of tool calls come before the answer.
	Steps int
	// Again asks in new words for the previous task to be finished.
	Again bool
	// Same sends the previous prompt's very words again.
	Same bool
	// Continue sends no text, and has the subject run its pending continuation.
	Continue  bool
	Interrupt Interruption
}

// turn is the state of the latest prompt. Rig.mu guards it.
type turn struct {
	prompt *timeline.Prompt
	script Script
	// marker is the one in the prompt's instruction.
	marker    string
	interrupt Interruption
	// taken means that the moment for the interruption has come.
	taken bool
	// erred means that the script's mistake has been made.
	erred    bool
	requests int
	deadline time.Time
	// disturbed holds the steps, from 0, of which some reply did not arrive whole.
	disturbed map[int]bool
	// textShown is closed by the next text event.
	textShown chan struct{}
}

func (t *turn) expectText() <-chan struct{} {
	t.textShown = make(chan struct{})
	return t.textShown
}

// overdue brings the deadline forward, since the subject has a limit of its own to keep.
func (t *turn) overdue(after time.Duration) { t.deadline = time.Now().Add(after) }

// Prompt sends a prompt and waits for its end.
func (r *Rig) Prompt(ask Ask) error { return r.prompt(ask, false) }

// FollowUp heals every fault and sends one plain prompt, which shows what the history holds.
func (r *Rig) FollowUp() error {
	if err := r.Heal(); err != nil {
		return err
	}
	r.Script = Script{Reasoning: r.Script.Reasoning}
	return r.prompt(Ask{}, true)
}

func (r *Rig) prompt(ask Ask, followUp bool) error {
	if ask.Again || ask.Same || ask.Continue {
		if r.turn == nil {
			return errors.New("there is no earlier task to go on with")
		}
		ask.Steps = len(r.turn.prompt.Task.Steps) - 1
	}
	if err := cmp.Or(r.Script.Validate(ask.Steps), r.Script.needDialects(r.Dialects()), r.prepare(ask.Interrupt)); err != nil {
		return err
	}
	if err := r.Open(); err != nil {
		return err
	}
	if err := r.beginOutages(1); err != nil {
		return err
	}
	t := r.beginTurn(ask, followUp)
	params := protocol.Prompt{Text: t.prompt.Text}
	if ask.Continue {
		params = protocol.Prompt{Continue: true}
	}
	ctx, stop := context.WithCancel(r.ctx)
	defer stop()
	done := make(chan error, 1)
	session := r.session
	go func() {
		done <- session.Prompt(ctx, params, func(outcome protocol.Outcome) {
			r.mu.Lock()
			defer r.mu.Unlock()
			t.prompt.Outcomes = append(t.prompt.Outcomes, timeline.Outcome{Outcome: outcome, At: time.Now()})
		})
	}()
	err := r.await(t, done)
	if finish := r.finishNeighbour; finish != nil {
		r.finishNeighbour = nil
		err = errors.Join(err, finish())
	}
	if err = cmp.Or(err, r.endScript(t)); err != nil {
		return err
	}
	return r.readState()
}

// endScript records whether the prompt's mistake was made. It returns Unsupported if the subject
// met its step limit by asking for an answer without tools, which is sound but looks like a summary.
func (r *Rig) endScript(t *turn) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if t.script.Mistake != "" {
		r.record.Armed = append(r.record.Armed, timeline.Armed{Name: "the model's mistake, " + string(t.script.Mistake), Landed: t.erred})
	}
	for _, request := range r.served {
		if request.IsSummary() && r.setup.MaxSteps > 0 {
			return &Unsupported{Reason: "at its step limit the subject asks for a closing answer", Exempt: true}
		}
	}
	return nil
}

func (r *Rig) beginTurn(ask Ask, followUp bool) *turn {
	r.mu.Lock()
	defer r.mu.Unlock()
	number := len(r.record.Prompts) + 1
	t := &turn{
		prompt: &timeline.Prompt{Number: number, At: time.Now(), FollowUp: followUp, Continue: ask.Continue, Settings: r.settings},
		script: r.Script, interrupt: ask.Interrupt, disturbed: map[int]bool{},
		marker: r.record.Tag.Mark(timeline.MarkPrompt, number),
	}
	t.deadline = t.prompt.At.Add(r.patience())
	r.Script.Readings, r.Script.CompactAt, r.Script.Mistake = nil, nil, ""
	r.forgetful = r.forgetful || r.Script.Forgetful
	switch {
	case ask.Continue, ask.Same:
		t.prompt.Task, t.prompt.Text, t.marker = r.turn.prompt.Task, r.turn.prompt.Text, r.turn.marker
	case ask.Again:
		t.prompt.Task, t.prompt.Text = r.turn.prompt.Task, t.marker+" Please finish what you were doing."
	default:
		t.prompt.Task = r.newTask(number, ask.Steps)
		t.prompt.Text = fmt.Sprintf("%s Task %d: check the tides for 横浜, s'il vous plaît.", t.marker, number)
		if r.Script.Awkward {
			t.prompt.Text += awkwardText
		}
	}
	r.record.Prompts = append(r.record.Prompts, t.prompt)
	r.turn = t
	return t
}

// await waits for the prompt's answer, carrying out its interruption on the way.
func (r *Rig) await(t *turn, done <-chan error) error {
	lastChance := t.prompt.At.Add(r.scaled(longestPrompt))
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	var release chan struct{}
	defer func() { r.endInterruption(t, release) }()
	for {
		r.mu.Lock()
		now := time.Now()
		t.prompt.Runaway = t.requests > spareRequests+requestsPerStep*len(t.prompt.Task.Steps) || now.After(lastChance)
		deadline := t.deadline
		if cancelled := t.prompt.Cancelled; !cancelled.IsZero() {
			deadline = cancelled.Add(r.record.Grace)
		}
		expired := len(t.prompt.Outcomes) == 0 && (t.prompt.Runaway || now.After(deadline))
		overfull := r.recordedBytes > journalBytes
		if expired || overfull {
			t.prompt.GaveUp = now
		}
		r.mu.Unlock()
		if overfull {
			return errOverfull
		}
		if expired {
			return ErrStopped
		}
		timer.Reset(max(deadline.Sub(now), time.Millisecond))
		select {
		case err := <-done:
			return r.answered(t, err)
		case held := <-r.holds:
			release = held.release
			if over, err := r.interrupt(t, held); over || err != nil {
				return err
			}
		case <-r.activity:
		case <-timer.C:
		}
	}
}

// answered takes a JSON-RPC error from a subject that has shown it can work as its own fault.
// From any other it means that the adapter does not run.
func (r *Rig) answered(t *turn, err error) error {
	if err == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if refused, ok := errors.AsType[*subject.RPCError](err); ok && len(r.served) > 0 {
		t.prompt.GaveUp, t.prompt.Refusal = time.Now(), refused.Error()
		return ErrStopped
	}
	return fmt.Errorf("%s: %w", protocol.MethodPrompt, err)
}

// readState records session/state, for subjects that have it.
func (r *Rig) readState() error {
	if !r.declared.Has(protocol.CanState) {
		return nil
	}
	state, err := r.session.State(r.ctx)
	if err != nil {
		return fmt.Errorf("%s: %w", protocol.MethodState, err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.record.States = append(r.record.States, timeline.State{
		At: time.Now(), Prompts: len(r.record.Prompts), State: state, Want: r.settings,
	})
	return nil
}
