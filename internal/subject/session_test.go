package subject

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func TestMessagesArriveInWireOrder(t *testing.T) {
	s, r := open(t, startPool(t, declaring(plain)), "s", false)
	r.blocks = true
	must(t, run(t, s, r, "say \uFEFF"+textEvent+"\r", "say", "say "+toolCall, "say "+textEvent, completed, "say "+textEvent))
	state, err := s.State(t.Context())
	must(t, err)
	if got, want := r.String(), "hi lookup hi completed hi"; got != want || state.Session != "s" || state.Trigger != 7 {
		t.Errorf("got %q and %+v, want %q", got, state, want)
	}
	must(t, s.Cancel(t.Context()))
	must(t, s.Configure(t.Context(), protocol.Configure{}))
	must(t, s.Close())
	r.await(t, "released")
	wantError(t, s.Cancel(t.Context()), "closed")
}

func TestRequestsOfTheSubjectAreAnswered(t *testing.T) {
	s, r := open(t, startPool(t, declaring(plain)), "s", false)
	must(t, run(t, s, r, "say "+toolCall, completed))
	r.await(t, `"id":"t","result":{"content":"found"}`)
	must(t, run(t, s, r, `say {"jsonrpc":"2.0","method":"log"}`, `say {"jsonrpc":"2.0","id":9,"method":"dance"}`, completed))
	r.await(t, `"id":9,"error":{"code":-32601`)
}

func TestEverySecondAnswerIsDelivered(t *testing.T) {
	s, r := open(t, startPool(t, declaring(plain)), "s", false)
	must(t, run(t, s, r, completed, completed, `say {"jsonrpc":"2.0","id":$ID,"error":{"code":1,"message":"x"}}`))
	must(t, s.Close())
	if got := r.String(); got != "completed completed failed" {
		t.Errorf("got %q", got)
	}
}

func TestAClosedSessionGetsNothing(t *testing.T) {
	pool := startPool(t, declaring(plain))
	old, before := open(t, pool, "old", false)
	must(t, run(t, old, before, completed))
	must(t, old.Close())
	s, r := open(t, pool, "s", false)
	late := strings.NewReplacer("$S", "old", "$ID", "3")
	must(t, run(t, s, r, late.Replace("say "+textEvent), late.Replace(completed), late.Replace("say "+toolCall), completed))
	r.await(t, "the session is closed")
	if got := before.String(); got != "completed" {
		t.Errorf("the closed session got %q", got)
	}
}

func TestARefusalIsTypedAndFreesTheSlot(t *testing.T) {
	pool := startPool(t, declaring(plain))
	_, err := pool.Open(t.Context(), opening("refused", newRecorder(), false))
	want := driver.Refused{
		Message: "no", Detail: "the subject answered with error -32000: `no`",
		Refusal: protocol.Refusal{Type: protocol.RefusedConfig, Field: "x"},
	}
	if got, ok := errors.AsType[*driver.Refused](err); !ok || *got != want {
		t.Fatalf("got %v", err)
	}
	if s, _ := open(t, pool, "s", false); s.process.serial != 1 {
		t.Error("the refusal cost the process")
	}
}

func TestKillDeliversWhatWasWritten(t *testing.T) {
	s, r := open(t, startPool(t, declaring(plain)), "s", true)
	r.blocks = true
	ended := make(chan error)
	// One write, so that the second event is in the pipe once the first has been seen.
	burst := strings.ReplaceAll(toolCall+"\n"+textEvent+"\n", "$S", "s")
	go func() {
		ended <- run(t, s, r, "log last words", "mumble "+strings.ReplaceAll(burst, "\n", "$NL")+`{"json`, "hang")
	}()
	r.await(t, "lookup")
	s.Kill()
	if !strings.Contains(r.String(), "hi") || s.Stderr() != "last words\n" {
		t.Errorf("got %q and stderr %q", r, s.Stderr())
	}
	if lost, ok := errors.AsType[*driver.Lost](<-ended); !ok || lost.Violation || lost.Shared {
		t.Errorf("got %+v", lost)
	}
	must(t, s.Close())
}

func TestPromptEndsWithItsContext(t *testing.T) {
	s, r := open(t, startPool(t, declaring(plain)), "s", false)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-r.arrived; cancel() }()
	if err := s.Prompt(ctx, protocol.Prompt{Text: "say " + textEvent}, r.answered); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	must(t, s.Close())
}

func TestStderrBeginsWithTheSession(t *testing.T) {
	pool := startPool(t, declaring(plain))
	first, r := open(t, pool, "first", false)
	must(t, run(t, first, r, "log early", completed))
	for first.Stderr() == "" {
		must(t, first.Cancel(t.Context()))
	}
	must(t, first.Close())
	s, r := open(t, pool, "s", false)
	wantError(t, run(t, s, r, "log late", "exit"), "status 3")
	if got := s.Stderr(); got != "late\n" {
		t.Errorf("got %q", got)
	}
}

func TestASessionKnowsWhetherItSharedItsProcess(t *testing.T) {
	pool := startPool(t, declaring(plain+`,"max_sessions":2`))
	first, _ := open(t, pool, "first", false)
	if first.Shared() {
		t.Error("the only session is shared")
	}
	second, _ := open(t, pool, "second", false)
	must(t, first.Close())
	must(t, second.Close())
	later, _ := open(t, pool, "later", false)
	if !first.Shared() || !second.Shared() || later.Shared() {
		t.Errorf("shared: first %v, second %v, later %v", first.Shared(), second.Shared(), later.Shared())
	}
}
