package runtime

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

// tester is what testing.T and rapid.T have in common.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// rig runs a session on scripted backends, and records what they and the host saw.
type rig struct {
	t      tester
	config protocol.NewSession
	// overWire uses the built-in backends in place of the scripts.
	overWire bool
	// summarizer answers the requests that offer no tools.
	summarizer provider.Backend
	tool       func(context.Context, protocol.ToolCall) (protocol.ToolResult, error)
	approve    func(context.Context, protocol.ToolCall) (protocol.Approval, error)
	*Session

	mu       sync.Mutex
	scripts  map[string][]provider.Backend
	requests []provider.Request
	events   []protocol.Event
	ran      []string
}

func newRig(t tester, providers ...string) *rig {
	r := &rig{t: t, scripts: map[string][]provider.Backend{}, summarizer: says("the gist"), tool: returns(strings.Repeat("found ", 50))}
	r.config = protocol.NewSession{
		Session: "s", AgentID: "agent", Tools: []protocol.Tool{{Name: "lookup"}},
		Retry: protocol.Retry{BackoffMS: 1}, Context: protocol.Context{Ceiling: 45_000},
	}
	for _, name := range providers {
		r.config.Providers = append(r.config.Providers, protocol.Provider{
			Name: name, Dialect: "script", APIKey: "key-of-" + name, Model: protocol.Model{ID: name + "-1", Window: 250_000},
		})
	}
	return r
}

// script gives a provider's next replies. The last one repeats.
func (r *rig) script(name string, replies ...provider.Backend) *rig {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.scripts[name] = replies
	return r
}

func (r *rig) host() Host {
	backends := provider.Registry{"script": r.serve}
	if r.overWire {
		// A shared client could still hold a dead connection to an earlier test's server on the same port.
		backends = provider.Builtin()
	}
	return Host{
		Backends: backends, Approve: r.approve,
		RunTool: func(ctx context.Context, call protocol.ToolCall) (protocol.ToolResult, error) {
			r.mu.Lock()
			r.ran = append(r.ran, string(call.Arguments))
			r.mu.Unlock()
			return r.tool(ctx, call)
		},
		OnEvent: func(e protocol.Event) { r.events = append(r.events, e) },
	}
}

func (r *rig) serve(ctx context.Context, req provider.Request, emit func(provider.Event)) (provider.Reply, error) {
	r.mu.Lock()
	r.requests = append(r.requests, req)
	next := r.summarizer
	if script := r.scripts[req.Provider.Name]; len(req.Tools) > 0 {
		next, r.scripts[req.Provider.Name] = script[0], script[min(1, len(script)-1):]
	}
	r.mu.Unlock()
	return next(ctx, req, emit)
}

func (r *rig) open() *rig {
	r.t.Helper()
	s, err := Open(r.config, r.host())
	if err != nil {
		r.t.Fatalf("Open: %v", err)
	}
	r.t.Cleanup(func() { s.Close() })
	r.Session = s
	return r
}

func (r *rig) resume() *rig {
	r.t.Helper()
	r.Close()
	r.config.Resume = true
	return r.open()
}

func (r *rig) prompt(text string, want protocol.Status) protocol.Outcome {
	r.t.Helper()
	if r.Session == nil {
		r.open()
	}
	outcome, err := r.Prompt(context.Background(), text)
	if err != nil || outcome.Status != want {
		r.t.Fatalf("prompt %.20q: %s, %+v, %v; want %s", text, outcome.Status, outcome.Error, err, want)
	}
	return outcome
}

// asked names the provider of each request, with a star for a summary request.
func (r *rig) asked() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	var names []string
	for _, req := range r.requests {
		names = append(names, req.Provider.Name+strings.Repeat("*", 1-min(1, len(req.Tools))))
	}
	return strings.Join(names, " ")
}

func (r *rig) last() provider.Request { return r.requests[len(r.requests)-1] }

// shown lists the events in short.
func (r *rig) shown() (out []string) {
	for _, e := range r.events {
		out = append(out, strings.TrimSpace(string(e.Type)+" "+e.Text+e.To+e.Code))
	}
	return out
}

func (r *rig) eventsOf(kind protocol.EventType) []protocol.Event {
	return slices.DeleteFunc(slices.Clone(r.events), func(e protocol.Event) bool { return e.Type != kind })
}

// sketch lists a request's parts in short.
func sketch(req provider.Request) (out []string) {
	for _, m := range req.Messages {
		for _, p := range m.Parts {
			out = append(out, fmt.Sprintf("%s %.40s%s", p.Kind, p.Text, p.Arguments))
		}
	}
	return out
}

func replies(reply provider.Reply) provider.Backend {
	return func(_ context.Context, _ provider.Request, emit func(provider.Event)) (provider.Reply, error) {
		for _, p := range partsOf(provider.Message{Parts: reply.Parts}, provider.Text) {
			emit(provider.Event{Text: p.Text})
		}
		return reply, nil
	}
}

func text(s string) provider.Part { return provider.Part{Kind: provider.Text, Text: s} }

func call(n int) provider.Part {
	return provider.Part{Kind: provider.Call, Name: "lookup", Arguments: fmt.Appendf(nil, `{"n":%d}`, n)}
}

func reads(tokens int, parts ...provider.Part) provider.Backend {
	return replies(provider.Reply{Parts: parts, InputTokens: tokens})
}

func says(s string) provider.Backend { return reads(1, text(s)) }

func fails(class protocol.ErrorClass) provider.Backend {
	return failsWith(&provider.Error{Class: class, Message: "it was " + string(class)})
}

func failsWith(err error) provider.Backend {
	return func(context.Context, provider.Request, func(provider.Event)) (provider.Reply, error) {
		return provider.Reply{}, err
	}
}

// after emits an event and then goes on as next does.
func after(e provider.Event, next provider.Backend) provider.Backend {
	return func(ctx context.Context, req provider.Request, emit func(provider.Event)) (provider.Reply, error) {
		emit(e)
		return next(ctx, req, emit)
	}
}

func hangs(ctx context.Context, _ provider.Request, _ func(provider.Event)) (provider.Reply, error) {
	<-ctx.Done()
	return provider.Reply{}, ctx.Err()
}

func returns(content string) func(context.Context, protocol.ToolCall) (protocol.ToolResult, error) {
	return func(context.Context, protocol.ToolCall) (protocol.ToolResult, error) {
		return protocol.ToolResult{Content: content}, nil
	}
}

func equal[T any](t tester, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t tester, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Fatalf("%.600q lacks %q", got, want)
		}
	}
}

func refusal(t *testing.T, err error) protocol.Refusal {
	t.Helper()
	refused, ok := errors.AsType[*RefusedError](err)
	if !ok {
		t.Fatalf("got %v, want a refusal", err)
	}
	return refused.Refusal
}
