package runtime

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

// longestErrorText keeps a proxy's whole page out of an outcome.
const longestErrorText = 2000

// request has the session's settings for the entry in use, and no conversation yet.
func (r *run) request() provider.Request {
	return provider.Request{
		Provider: r.current(), Reasoning: r.log.Reasoning, Options: r.config.Options,
		Session: r.config.SessionOptions, TurnState: r.turnState, Idle: millis(r.config.Timeouts.IdleMS),
	}
}

func (r *run) workRequest() provider.Request {
	req := r.request()
	req.System, req.Tools, req.Messages = r.config.System, r.config.Tools, r.log.view(r.current())
	return req
}

// attemptAloud makes one attempt at the next reply. It shows the text as it comes, and
// withdraws it if the attempt fails.
func (r *run) attemptAloud(ctx context.Context) (provider.Reply, *provider.Error) {
	var shown strings.Builder
	show := func(text string) {
		if text != "" {
			shown.WriteString(text)
			r.emit(protocol.Event{Type: protocol.EventText, Text: text})
		}
	}
	reply, failed := r.attempt(ctx, r.workRequest(), show)
	unshown, agrees := strings.CutPrefix(provider.Message{Parts: reply.Parts}.Text(), shown.String())
	if failed == nil && !agrees {
		failed = failure(protocol.ClassBrokenStream, "the finished reply differs from the text that was streamed")
	}
	if failed != nil {
		r.discard(shown.String())
		return provider.Reply{}, failed
	}
	show(unshown)
	return reply, nil
}

func (r *run) discard(shown string) {
	if shown != "" {
		r.emit(protocol.Event{Type: protocol.EventDiscard})
	}
}

// attempt makes one request. Its reply is fit to use, and its error is fit to show.
func (r *run) attempt(ctx context.Context, req provider.Request, show func(string)) (provider.Reply, *provider.Error) {
	req.Reasoning.Effort = cappedEffort(req.Reasoning.Effort, req.Provider.Model)
	reply, err := r.watch(ctx, req, show)
	if err == nil && !reply.Truncated {
		reply.Parts, err = checkedParts(reply.Parts)
	}
	if err == nil {
		return reply, nil
	}
	var failed provider.Error
	if classed, ok := errors.AsType[*provider.Error](err); ok {
		failed = *classed
	}
	failed.Class = cmp.Or(failed.Class, protocol.ClassUnknown)
	if failed.TokenQuota > 0 && tokensIn(requestSize(req)) > failed.TokenQuota {
		failed.Class, failed.Wait = protocol.ClassOverflow, 0 // no wait makes room for more than the whole quota
	}
	failed.Message = clip(redact(err.Error(), r.chain), longestErrorText)
	r.noteHold(&failed)
	return provider.Reply{}, &failed
}

// cappedEffort is for one request. The session keeps the user's effort, for a model that takes it.
func cappedEffort(effort string, model protocol.Model) string {
	if model.MaxEffort != "" && slices.Index(efforts, effort) > slices.Index(efforts, model.MaxEffort) {
		return model.MaxEffort
	}
	return effort
}

// watch runs the backend in a goroutine of its own, so that the idle limit and cancelling
// hold even for one that ignores its context.
func (r *run) watch(ctx context.Context, req provider.Request, show func(string)) (provider.Reply, error) {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	backend := r.host.Backends[req.Provider.Dialect]
	events, done := make(chan provider.Event), make(chan error, 1)
	var reply provider.Reply
	go func() {
		var err error
		reply, err = guarded(func() (provider.Reply, error) {
			return backend(ctx, req, func(e provider.Event) {
				select {
				case events <- e:
				case <-ctx.Done():
				}
			})
		})
		if errors.Is(err, (*provider.Error)(nil)) {
			err = nil // a nil pointer in an interface, which the backend meant as no error
		}
		done <- err
	}()
	idle := time.NewTimer(req.Idle)
	defer idle.Stop()
	for ctx.Err() == nil {
		select {
		case e := <-events:
			if e.Err != nil {
				return provider.Reply{}, e.Err
			}
			r.noteTurnState(e.TurnState)
			show(e.Text)
			idle.Reset(req.Idle)
		case err := <-done:
			return reply, cmp.Or(err, ctx.Err())
		case <-idle.C:
			return provider.Reply{}, failure(protocol.ClassStall, "the response made no progress for %v", req.Idle)
		case <-ctx.Done():
		}
	}
	return provider.Reply{}, ctx.Err()
}

func (r *run) noteTurnState(state string) {
	if r.config.SessionOptions.StickyTurnState {
		r.turnState = cmp.Or(state, r.turnState)
	}
}

// checkedParts refuses a finished reply that says nothing, or holds a call that is not whole.
func checkedParts(parts []provider.Part) ([]provider.Part, error) {
	if !hasContent(provider.Message{Parts: parts}) {
		return nil, failure(protocol.ClassEmpty, "the model gave an empty answer")
	}
	parts = slices.Clone(parts)
	for i, p := range parts {
		if p.Kind != provider.Call {
			continue
		}
		arguments, ok := compactObject(p.Arguments)
		if !ok || p.Name == "" {
			return nil, failure(protocol.ClassBrokenStream, "the call to %q lacks a name or a whole JSON object of arguments", p.Name)
		}
		parts[i].Arguments = arguments
	}
	return parts, nil
}

// compactObject takes nothing, or null, for the empty object: that is how a call with no
// parameters arrives.
func compactObject(data []byte) (json.RawMessage, bool) {
	data = bytes.TrimSpace(data)
	if len(data) == 0 || string(data) == "null" {
		return json.RawMessage("{}"), true
	}
	var out bytes.Buffer
	if data[0] != '{' || json.Compact(&out, data) != nil {
		return nil, false
	}
	return out.Bytes(), true
}

// redact removes the chain's keys, which providers quote in their errors. The longest goes
// first, in case one key holds another.
func redact(text string, chain []protocol.Provider) string {
	byLength := func(a, b protocol.Provider) int { return len(b.APIKey) - len(a.APIKey) }
	for _, p := range slices.SortedFunc(slices.Values(chain), byLength) {
		if p.APIKey != "" {
			text = strings.ReplaceAll(text, p.APIKey, "[redacted]")
		}
	}
	return text
}
