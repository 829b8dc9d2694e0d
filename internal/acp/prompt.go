package acp

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// userPause comes after a prompt that did not complete. An agent may report an error before it has wound that turn up,
// and no user is quick enough to type into the gap.
const userPause = 300 * time.Millisecond

// turn is one prompt. The session's lock guards it.
type turn struct {
	// shown joins the model's text, of every reply and every attempt.
	shown strings.Builder
	// told holds all that the agent has said of each of its tool calls, and asked the model's calls that it has
	// asked about.
	told  map[sdk.ToolCallId]string
	asked map[servedCall]bool

	// wanted ends when the user cancels.
	wanted context.Context
	cancel func()
	ended  chan struct{}
	// stoppedShort may be read once ended is closed.
	stoppedShort bool
}

func (t *turn) running() bool {
	select {
	case <-t.ended:
		return false
	default:
		return true
	}
}

// Prompt sends a prompt, and waits for its end.
func (s *session) Prompt(ctx context.Context, prompt protocol.Prompt, answered func(protocol.Outcome)) error {
	// Only this method sets the turn, so it can read it without the lock.
	if s.turn != nil && s.turn.stoppedShort {
		endsWithin(ctx.Done(), s.driver.scaled(userPause))
	}
	t := &turn{told: map[sdk.ToolCallId]string{}, asked: map[servedCall]bool{}, ended: make(chan struct{})}
	t.wanted, t.cancel = context.WithCancel(s.ctx)
	s.whileOpen(func() { s.turn = t })
	var err error
	go func() {
		defer close(t.ended)
		var response sdk.PromptResponse
		// The request outlasts ctx, so that Close can tell when the agent has stopped.
		response, err = call[sdk.PromptResponse](s.ctx, s.process, sdk.AgentMethodSessionPrompt,
			sdk.PromptRequest{SessionId: s.id, Prompt: []sdk.ContentBlock{sdk.TextBlock(prompt.Text)}})
		outcome := outcomeOf(response.StopReason)
		// ACP has no stop reason for a failure. It is an error in place of the answer.
		if refused, ok := errors.AsType[*driver.Refused](err); ok {
			outcome, err = protocol.Outcome{Status: protocol.Failed,
				Error: &protocol.Error{Message: refused.Message}}, nil
		}
		t.stoppedShort = outcome.Status != protocol.Completed
		if err == nil && ctx.Err() == nil {
			s.whileOpen(func() {
				outcome.Text = lastReply(t.shown.String())
				answered(outcome)
			})
		}
	}()
	select {
	case <-t.ended:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func outcomeOf(reason sdk.StopReason) protocol.Outcome {
	stopped := &protocol.Error{Message: "stop reason " + string(reason)}
	switch reason {
	case sdk.StopReasonEndTurn:
		return protocol.Outcome{Status: protocol.Completed}
	case sdk.StopReasonCancelled:
		return protocol.Outcome{Status: protocol.Cancelled}
	case sdk.StopReasonMaxTokens, sdk.StopReasonMaxTurnRequests:
		stopped.Class = protocol.ClassLimit
	case sdk.StopReasonRefusal:
		stopped.Class = protocol.ClassRefusal
	}
	return protocol.Outcome{Status: protocol.Incomplete, Error: stopped}
}

// lastReply stands in for a final text, which ACP does not have. Each reply begins with its marker.
func lastReply(shown string) string {
	for _, marker := range slices.Backward(timeline.Markers(shown)) {
		if marker.Kind == timeline.MarkReply {
			return shown[marker.Index:]
		}
	}
	return shown
}

// Cancel also withdraws any open request for permission, as ACP demands of a client.
func (s *session) Cancel(ctx context.Context) error {
	err := s.sendCancel(ctx)
	s.whileOpen(func() {
		if s.turn != nil {
			s.turn.cancel()
		}
	})
	if lost := s.process.lost(); lost != nil {
		return lost
	}
	return err
}

func (s *session) sendCancel(ctx context.Context) error {
	return s.process.conn.SendNotification(ctx, sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: s.id})
}

// update takes a session/update, of which raw is the text.
func (s *session) update(update sdk.SessionUpdate, raw []byte) {
	s.whileOpen(func() {
		s.updates++
		switch chunk := update.AgentMessageChunk; {
		case s.turn == nil:
			// It is a greeting, or the replay of a loaded session.
		case update.ToolCall != nil:
			s.turn.told[update.ToolCall.ToolCallId] += string(raw)
		case update.ToolCallUpdate != nil:
			s.turn.told[update.ToolCallUpdate.ToolCallId] += string(raw)
		case chunk != nil && chunk.Content.Text != nil && chunk.Content.Text.Text != "":
			s.show(chunk.Content.Text.Text)
		}
	})
}

func (s *session) show(text string) {
	begins := func(notice string) bool { return strings.HasPrefix(strings.TrimSpace(text), notice) }
	if slices.ContainsFunc(s.driver.options.Preset.Notices, begins) {
		s.opening.Host.Event(protocol.Event{Type: protocol.EventWarning, Code: "notice", Message: text})
		return
	}
	s.turn.shown.WriteString(text)
	s.opening.Host.Event(protocol.Event{Type: protocol.EventText, Text: text})
}
