package rig

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/turndrill/turndrill/internal/driver"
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

func (c Cue) play(r *Rig) error { return r.prompt(c) }

func (r *Rig) prompt(cue Cue) error {
	if err := r.openSession(); err != nil {
		return err
	}
	if err := errors.Join(r.noteSavedFiles(), r.stage.beginOutages(1)); err != nil {
		return err
	}
	prompt := r.stage.beginPrompt(cue)
	params := protocol.Prompt{Text: prompt.Text, Images: prompt.Images}
	if cue.Continue {
		params = protocol.Prompt{Continue: true}
	}
	answered := func(outcome protocol.Outcome) {
		r.stage.locked(func() { prompt.Outcomes = append(prompt.Outcomes, timeline.Outcome{Outcome: outcome, At: time.Now()}) })
	}
	ctx, stop := context.WithCancel(r.ctx)
	defer stop()
	done := make(chan error, 1)
	go func(session driver.Session) { done <- session.Prompt(ctx, params, answered) }(r.session)
	if err := errors.Join(r.await(prompt, done), r.neighbour.finish()); err != nil {
		return err
	}
	return r.readState()
}

// await waits for the prompt to end, and carries out its interruption on the way.
func (r *Rig) await(prompt *timeline.Prompt, done <-chan error) error {
	var held *hold
	defer func() {
		r.awaitHangUps(prompt)
		r.endInterruption(prompt, held)
	}()
	for {
		timeLeft, err := r.stage.patience(prompt)
		if err != nil {
			return err
		}
		select {
		case err := <-done:
			return r.stage.promptEnded(prompt, err)
		case h := <-r.stage.interrupter.holds:
			held = &h
			if over, err := r.interrupt(prompt, h); over || err != nil {
				return err
			}
		case <-r.stage.watchdog.changed:
		case <-time.After(timeLeft):
		}
	}
}

// patience says how much longer to wait for a prompt. When it is time to give up, it records that and returns an error.
func (s *stage) patience(prompt *timeline.Prompt) (time.Duration, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	timeLeft := s.watchdog.timeLeft()
	prompt.Runaway = s.watchdog.runaway()
	switch {
	case s.recorder.full():
		prompt.GaveUp = time.Now()
		return 0, s.recorder.errFull()
	case len(prompt.Outcomes) > 0:
		// The driver is about to return.
		return time.Second, nil
	case timeLeft <= 0:
		prompt.GaveUp = time.Now()
		return 0, ErrStopped
	}
	return timeLeft, nil
}

// promptEnded takes an error in place of an outcome as the subject's own fault if the subject has made a request. If it
// has made none, the adapter probably does not run at all.
func (s *stage) promptEnded(prompt *timeline.Prompt, err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A quick subject can overstep and end before the watchdog's call is heard.
	prompt.Runaway = s.watchdog.runaway()
	if refused, ok := errors.AsType[*driver.Refused](err); ok && len(s.recorder.requests) > 0 {
		prompt.GaveUp, prompt.Refusal = time.Now(), refused.Error()
		return ErrStopped
	}
	if err != nil {
		return fmt.Errorf("%s: %w", protocol.MethodPrompt, err)
	}
	return nil
}
