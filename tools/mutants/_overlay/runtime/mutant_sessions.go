package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

// memory holds what mutants wrongly carry from one step or prompt to the next, by owner and key.
var memory sync.Map

type memoryKey struct {
	owner any
	key   string
}

// remembered gives the value that was first worked out for the key.
func remembered[T any](owner any, key string, work func() T) T {
	if value, ok := memory.Load(memoryKey{owner, key}); ok {
		return value.(T)
	}
	value, _ := memory.LoadOrStore(memoryKey{owner, key}, work())
	return value.(T)
}

// tally counts one more, and gives the count.
func tally(owner any, key string) int {
	n := remembered(owner, key, func() *int { return new(int) })
	*n++
	return *n
}

func (t *transcript) lastAnswer() string {
	for _, m := range slices.Backward(t.messages) {
		if m.Role == protocol.RoleAssistant {
			return m.Text()
		}
	}
	return ""
}

func (r *run) hasUnknownTool(calls []provider.Part) bool {
	return slices.ContainsFunc(calls, func(call provider.Part) bool { return !hasTool(r.config.Tools, call.Name) })
}

func (t *transcript) repeatsTool(times int) bool {
	var names []string
	for _, m := range t.messages {
		for _, call := range partsOf(m, provider.Call) {
			names = append(names, call.Name)
		}
	}
	return len(names) >= times && len(slices.Compact(names[len(names)-times:])) == 1
}

func withStringsParsed(arguments json.RawMessage) json.RawMessage {
	var values map[string]any
	_ = json.Unmarshal(arguments, &values)
	for name, value := range values {
		if text := fmt.Sprint(value); value == any(text) && json.Valid([]byte(text)) {
			values[name] = json.RawMessage(text)
		}
	}
	parsed, _ := json.Marshal(values)
	return parsed
}

func isSummaryMessage(m provider.Message) bool { return strings.HasPrefix(m.Text(), summaryHeading) }

func withoutMessages(messages []provider.Message, drop func(provider.Message) bool) []provider.Message {
	return slices.DeleteFunc(slices.Clone(messages), drop)
}

// olderThanStep is the view less its latest steps.
func (o outline) olderThanStep(steps int) []provider.Message {
	return o.view[:max(len(o.view)-2*steps, 1)]
}

// sinceRebuild is the earlier summary, the prompt, and only what was added after the last rebuild.
func (t *transcript) sinceRebuild(o outline) []provider.Message {
	kept := withoutMessages(t.rebuilt, func(m provider.Message) bool { return m.Role != protocol.RoleUser })
	return append(kept, o.olderThanStep(1)[len(t.rebuilt):]...)
}

var everySession sync.Map

func cancelEverySession() {
	for other := range everySession.Range {
		s := other.(*Session)
		s.mu.Lock()
		if s.active != nil {
			s.active.cancel()
		}
		s.mu.Unlock()
	}
}

func isSaid(m provider.Message, words string) bool { return strings.Contains(m.Text(), words) }

// summariseFirstHalf asks about the older half of the messages, throws the answer away, and gives the rest.
func (r *run) summariseFirstHalf(ctx context.Context, messages []provider.Message) []provider.Message {
	half, req := len(messages)/2, r.request()
	req.Messages = []provider.Message{userMessage(summaryInstruction + digest(messages[:half], 8000))}
	_, _ = r.attempt(ctx, req, func(string) {})
	return messages[half:]
}

// plainError has no class, so nothing falls back on it.
func plainError(message string) error { return errors.New(message) }

var approving sync.Mutex

func (r *run) approveOnce(ctx context.Context, call provider.Part, key string) (protocol.Approval, error) {
	approving.Lock()
	defer approving.Unlock()
	approved := remembered(r, "approved "+key, func() *bool { return new(false) })
	if *approved {
		return protocol.Approval{Approved: true}, nil
	}
	approval, err := r.host.Approve(ctx, r.toolCall(call))
	*approved = approval.Approved
	return approval, err
}

func unfenced(text string) string { return strings.ReplaceAll(text, "```", "") }
