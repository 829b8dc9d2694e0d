package runtime

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

// timed runs a test on a simulated clock, where waits are exact and take no time.
func timed(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func TestEachFailureGetsItsRecovery(t *testing.T) {
	panics := func(context.Context, provider.Request, func(provider.Event)) (provider.Reply, error) { panic("boom") }
	nilError := func(ctx context.Context, req provider.Request, emit func(provider.Event)) (provider.Reply, error) {
		reply, _ := says("hi")(ctx, req, emit)
		return reply, (*provider.Error)(nil)
	}
	unfinished := provider.Part{Kind: provider.Call, Name: "lookup", Arguments: []byte(`{"n":`)}
	for name, c := range map[string]struct {
		primary provider.Backend
		asked   string
		status  protocol.Status
	}{
		"healthy":         {says("hi"), "a", protocol.Completed},
		"nil error":       {nilError, "a", protocol.Completed},
		"plain error":     {failsWith(errors.New("odd")), "a b", protocol.Completed},
		"panic":           {panics, "a b", protocol.Completed},
		"error event":     {after(provider.Event{Err: errors.New("odd")}, says("ignored")), "a b", protocol.Completed},
		"connection":      {fails(protocol.ClassConnection), "a a a b", protocol.Completed},
		"server":          {fails(protocol.ClassServer), "a a a b", protocol.Completed},
		"wrapped":         {failsWith(fmt.Errorf("x: %w", failure(protocol.ClassServer, "y"))), "a a a b", protocol.Completed},
		"overloaded":      {fails(protocol.ClassOverloaded), "a a a b", protocol.Completed},
		"rate limit":      {fails(protocol.ClassRateLimit), "a a a b", protocol.Completed},
		"stall":           {hangs, "a a a b", protocol.Completed},
		"unfinished call": {reads(1, call(1), unfinished), "a a a b", protocol.Completed},
		"no retry":        {failsWith(&provider.Error{Class: protocol.ClassServer, NoRetry: true}), "a b", protocol.Completed},
		"auth":            {fails(protocol.ClassAuth), "a b", protocol.Completed},
		"quota":           {fails(protocol.ClassQuota), "a b", protocol.Completed},
		"invalid":         {fails(protocol.ClassInvalidRequest), "a b", protocol.Completed},
		"bare overflow":   {fails(protocol.ClassOverflow), "a b", protocol.Completed},
		"refusal":         {fails(protocol.ClassRefusal), "a", protocol.Incomplete},
		"empty":           {says(" \n"), "a a a", protocol.Incomplete},
		"output limit":    {replies(provider.Reply{Parts: []provider.Part{call(1)}, Truncated: true}), "a", protocol.Incomplete},
	} {
		timed(t, name, func(t *testing.T) {
			r := newRig(t, "a", "b").script("a", c.primary).script("b", says("hi"))
			outcome := r.prompt("go", c.status)
			equal(t, "requests", r.asked(), c.asked)
			equal(t, "tool runs", len(r.ran), 0)
			want := []protocol.Message{{Role: protocol.RoleUser, Text: "go"}}
			if c.status == protocol.Completed {
				want = append(want, protocol.Message{Role: protocol.RoleAssistant, Text: "hi"})
				equal(t, "who answered", outcome.Provider, c.asked[len(c.asked)-1:])
			}
			equal(t, "history", r.State().History, want)
		})
	}
}

func TestEmptyAnswersAreBoundedWhateverTheAttempts(t *testing.T) {
	for attempts, asked := range map[int]string{1: "a", 2: "a a", 9: "a a a"} {
		r := newRig(t, "a").script("a", reads(1))
		r.config.Retry.MaxAttempts = attempts
		equal(t, "class", r.prompt("go", protocol.Incomplete).Error.Class, protocol.ClassEmpty)
		equal(t, "requests", r.asked(), asked)
	}
}

func TestFailedTextIsWithdrawn(t *testing.T) {
	r := newRig(t, "a", "b").script("a", after(provider.Event{Text: "half"}, fails(protocol.ClassAuth))).script("b", says("whole"))
	equal(t, "text", r.prompt("go", protocol.Completed).Text, "whole")
	equal(t, "events", r.shown(), []string{"text half", "discard", "fallback b", "text whole"})
}

func TestTextThatDisagreesWithItsReplyIsABrokenStream(t *testing.T) {
	r := newRig(t, "a").script("a", after(provider.Event{Text: "one"}, says("two")))
	equal(t, "class", r.prompt("go", protocol.Failed).Error.Class, protocol.ClassBrokenStream)
}

func TestFallbackLastsForThePromptAndRepeatsNoTool(t *testing.T) {
	r := newRig(t, "a", "b").script("a", reads(1, call(1)), fails(protocol.ClassQuota), says("back"))
	r.script("b", reads(1, call(2)), says("done"))
	r.prompt("go", protocol.Completed)
	r.prompt("again", protocol.Completed)
	equal(t, "requests", r.asked(), "a a b b a")
	equal(t, "tool runs", r.ran, []string{`{"n":1}`, `{"n":2}`})
}

func TestFailureQuotesEveryProviderButNoKey(t *testing.T) {
	r := newRig(t, "a", "ab")
	r.script("a", failsWith(errors.New("first saw key-of-ab"))).script("ab", failsWith(errors.New("second saw key-of-a"+strings.Repeat(".", 1e5))))
	message := r.prompt("go", protocol.Failed).Error.Message
	contains(t, message, "a: first saw [redacted];", "ab: second saw [redacted].")
	if all := fmt.Sprint(message, r.events); strings.Contains(all, "key-of") || len(all) > 3000 {
		t.Fatalf("shows a key, or too much: %.300s", all)
	}
}

func TestWaits(t *testing.T) {
	asksFor := func(wait time.Duration) provider.Backend {
		return failsWith(&provider.Error{Class: protocol.ClassRateLimit, Message: "slow down", Wait: wait})
	}
	timed(t, "backoff doubles", func(t *testing.T) {
		r, start := newRig(t, "a").script("a", fails(protocol.ClassServer)), time.Now()
		r.config.Retry = protocol.Retry{MaxAttempts: 4, BackoffMS: 1000}
		r.prompt("go", protocol.Failed)
		if took := time.Since(start); took < 7*time.Second || took > 8750*time.Millisecond {
			t.Fatalf("took %v", took)
		}
	})
	timed(t, "a wait outlasts the backoff", func(t *testing.T) {
		r, start := newRig(t, "a").script("a", asksFor(9*time.Second), says("hi")), time.Now()
		r.prompt("go", protocol.Completed)
		equal(t, "time", time.Since(start), 9*time.Second)
	})
	timed(t, "a wait holds across prompts and entries of one address", func(t *testing.T) {
		r, start := newRig(t, "a", "b").script("a", asksFor(9*time.Second), says("hi")).script("b", asksFor(5*time.Second)), time.Now()
		r.config.Retry.MaxAttempts, r.config.Providers[0].BaseURL, r.config.Providers[1].BaseURL = 1, "x", "x/"
		r.prompt("go", protocol.Failed)
		r.prompt("again", protocol.Completed)
		equal(t, "time", time.Since(start), 14*time.Second)
	})
	timed(t, "a summary request's wait holds", func(t *testing.T) {
		r, start := newRig(t, "a").script("a", reads(35_000, call(1)), reads(60_000, call(2)), says("done")), time.Now()
		r.summarizer, r.config.Retry.MaxAttempts = asksFor(9*time.Second), 1
		r.prompt("go", protocol.Completed)
		equal(t, "time", time.Since(start), 9*time.Second)
	})
	timed(t, "a long wait is spent elsewhere", func(t *testing.T) {
		r, start := newRig(t, "a", "b").script("a", asksFor(time.Hour), says("back")).script("b", says("hi")), time.Now()
		r.prompt("go", protocol.Completed)
		r.prompt("again", protocol.Completed)
		equal(t, "time", time.Since(start), 0)
		time.Sleep(time.Hour)
		r.prompt("later", protocol.Completed)
		equal(t, "requests", r.asked(), "a b b a")
	})
	timed(t, "progress restarts the idle limit", func(t *testing.T) {
		r := newRig(t, "a").script("a", func(ctx context.Context, req provider.Request, emit func(provider.Event)) (provider.Reply, error) {
			for range 5 {
				time.Sleep(req.Idle - 1)
				emit(provider.Event{})
			}
			return says("hi")(ctx, req, emit)
		})
		r.prompt("go", protocol.Completed)
	})
}

func TestCancel(t *testing.T) {
	for name, c := range map[string]struct {
		script  []provider.Backend
		asked   string
		history int
	}{
		"stream":  {[]provider.Backend{after(provider.Event{Text: "half"}, hangs)}, "a", 1},
		"backoff": {[]provider.Backend{fails(protocol.ClassServer)}, "a", 1},
		"tool":    {[]provider.Backend{reads(1, call(0))}, "a", 3},
		"summary": {[]provider.Backend{reads(35_000, call(1)), reads(60_000, call(2))}, "a a a*", 5},
	} {
		timed(t, name, func(t *testing.T) {
			r := newRig(t, "a", "b").script("a", c.script...)
			r.config.Retry.BackoffMS, r.summarizer = 5000, hangs
			quick := r.tool
			r.tool = func(ctx context.Context, call protocol.ToolCall) (protocol.ToolResult, error) {
				if string(call.Arguments) == `{"n":0}` {
					<-ctx.Done()
					return protocol.ToolResult{}, ctx.Err()
				}
				return quick(ctx, call)
			}
			time.AfterFunc(time.Second, r.open().Cancel)
			r.prompt("go", protocol.Cancelled)
			equal(t, "requests", r.asked(), c.asked)
			equal(t, "messages", len(r.State().History), c.history)
			equal(t, "discards", len(r.eventsOf(protocol.EventDiscard)), len(r.eventsOf(protocol.EventText)))
			r.Cancel()
			r.summarizer = says("the gist")
			r.script("a", says("hi")).prompt("again", protocol.Completed)
			equal(t, "continuation", r.State().Continuation, "")
		})
	}
}

func TestEveryCallGetsAResultInCallOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stranger := provider.Part{Kind: provider.Call, Name: "nope"}
		r, start := newRig(t, "a").script("a", reads(1, call(1), call(2), call(3), call(4), stranger), says("done")), time.Now()
		r.config.Timeouts.ToolMS = 1000
		release := make(chan struct{})
		defer close(release)
		r.tool = func(_ context.Context, call protocol.ToolCall) (protocol.ToolResult, error) {
			switch string(call.Arguments) {
			case `{"n":1}`:
				<-release
			case `{"n":2}`:
				time.Sleep(900 * time.Millisecond)
				return protocol.ToolResult{Content: call.AgentID + " " + call.CallID}, nil
			case `{"n":3}`:
				panic("boom")
			}
			return protocol.ToolResult{}, errors.New("no luck")
		}
		r.prompt("go", protocol.Completed)
		equal(t, "time", time.Since(start), time.Second)
		equal(t, "results", sketch(r.last())[6:], []string{
			"result timeout: the tool gave no result within ", "result agent call_local_2", "result panic: boom",
			"result no luck", `result there is no tool named "nope"`,
		})
	})
}

func TestStepLimit(t *testing.T) {
	r := newRig(t, "a").script("a", reads(1, call(1)))
	r.config.MaxSteps = 3
	equal(t, "class", r.prompt("go", protocol.Incomplete).Error.Class, protocol.ClassLimit)
	equal(t, "requests", r.asked(), "a a a")
}

func TestTurnStateStaysWithItsProviderAndPrompt(t *testing.T) {
	r := newRig(t, "a", "b").script("b", says("done"))
	r.script("a", after(provider.Event{TurnState: "t1"}, reads(1, call(1))), reads(1, call(2)), fails(protocol.ClassAuth))
	r.config.SessionOptions.StickyTurnState = true
	r.prompt("go", protocol.Completed)
	r.prompt("again", protocol.Completed)
	var states []string
	for _, req := range r.requests {
		states = append(states, req.TurnState)
	}
	equal(t, "states", states, []string{"", "t1", "t1", "", "", ""})
}
