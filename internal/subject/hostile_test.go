package subject

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func TestViolationsCostOnlyTheirProcess(t *testing.T) {
	pool := startPool(t, declaring(plain))
	bystander, seen := open(t, pool, "bystander", false)
	edit := func(line, from, to string) string { return strings.Replace(line, from, to, 1) }
	for name, c := range map[string]struct{ script, want string }{
		"text":             {"say hello", "not a protocol message"},
		"cut JSON":         {`say {"jsonrpc":`, "not a JSON-RPC message"},
		"deep JSON":        {`say {"params":` + strings.Repeat("[", 20_000), "depth"},
		"unknown status":   {edit(completed, "completed", "complete"), `nearest is "completed"`},
		"no result":        {`say {"jsonrpc":"2.0","id":$ID}`, "no method, result or error"},
		"id never sent":    {edit(completed, "$ID", "99"), "never sent"},
		"id as a string":   {edit(completed, "$ID", `"$ID"`), "never sent"},
		"new twice":        {edit(completed, "$ID", "2"), "twice"},
		"stranger's event": {"say " + edit(textEvent, "$S", "who"), "never opened"},
		"stranger's tool":  {"say " + edit(toolCall, "$S", "who"), "never opened"},
		"event type":       {"say " + edit(textEvent, `"text"`, `"txt"`), `nearest is "text"`},
		"event params":     {"say " + edit(textEvent, `"hi"`, "1"), "malformed params"},
		"tool without id":  {"say " + edit(toolCall, `"id":"t",`, ""), "no id"},
		"string arguments": {"say " + edit(toolCall, "{}", `"{}"`), "not a JSON object"},
		"endless line":     {"flood-mumble $MB", "limit of 16 MB"},
		"blank lines":      {"flood-say", "100000 lines that belong to no open session"},
		"unknown methods":  {`flood-say {"jsonrpc":"2.0","id":1,"method":"x"}`, "no open session"},
		"events":           {"flood-say " + textEvent, "100000 lines in one session"},
		"large events":     {"flood-say " + edit(textEvent, "hi", "$MB"), "64 MB in one session"},
		"tool calls":       {"flood-say " + toolCall, "1000 tool calls"},
		"stderr":           {"flood-log $MB", "flooded stderr"},
	} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && strings.HasPrefix(c.script, "flood-say") && name != "tool calls" {
				t.Skip("the long floods are slow under the race detector")
			}
			s, r := open(t, pool, "s", false)
			r.blocks = true
			err := run(t, s, r, c.script)
			wantError(t, err, c.want)
			if lost, ok := errors.AsType[*driver.Lost](err); !ok || !lost.Violation || lost.Shared {
				t.Errorf("got %+v", lost)
			}
			if len(s.Stderr()) > stderrKept {
				t.Errorf("kept %d bytes of stderr", len(s.Stderr()))
			}
			wantError(t, s.Close(), c.want)
		})
	}
	must(t, run(t, bystander, seen, completed))
}

func TestACrashReachesEverySessionOfTheProcess(t *testing.T) {
	pool := startPool(t, declaring(plain+`,"max_sessions":2`))
	s, r := open(t, pool, "s", false)
	neighbour, _ := open(t, pool, "neighbour", false)
	want := driver.Lost{Process: 1, Shared: true, Cause: "exited with status 3"}
	for _, err := range []error{run(t, s, r, "exit"), neighbour.Cancel(t.Context()), neighbour.Close()} {
		if lost, ok := errors.AsType[*driver.Lost](err); !ok || *lost != want {
			t.Errorf("got %#v", err)
		}
	}
	next, r := open(t, pool, "next", false)
	must(t, run(t, next, r, completed))
}

// hurried opens a session on a process whose deadlines are short once it is up.
func hurried(t *testing.T) (*Session, *recorder) {
	s, r := open(t, startPool(t, declaring(plain)), "s", false)
	s.process.opts.Scale = 0.01
	return s, r
}

func TestASubjectThatStopsReadingBlocksNobody(t *testing.T) {
	s, r := hurried(t)
	must(t, run(t, s, r, completed, "hang"))
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := s.Prompt(ctx, protocol.Prompt{Text: strings.Repeat("x", megabyte)}, r.answered); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	wantError(t, s.Cancel(t.Context()), "no answer to session/cancel")
	err := s.Close()
	wantError(t, err, "session/close", "hung")
	if lost, ok := errors.AsType[*driver.Lost](err); !ok || lost.Violation {
		t.Errorf("got %#v", err)
	}
}

func TestUnreadInputIsBounded(t *testing.T) {
	s, r := open(t, startPool(t, declaring(plain)), "s", false)
	must(t, run(t, s, r, completed, "hang"))
	filler := make([]byte, megabyte)
	for range 2 * maxUnread / megabyte {
		s.process.outbox.put(filler)
	}
	wantError(t, s.Cancel(t.Context()), "stopped reading")
}

func TestNoLineFollowsARefusedOne(t *testing.T) {
	o, filler := newOutbox(), make([]byte, megabyte)
	for o.put(filler) {
		continue
	}
	if o.next(); o.put(filler) {
		t.Error("a line was queued after a gap")
	}
}

func TestClosingStdoutEndsTheProcess(t *testing.T) {
	s, r := hurried(t)
	wantError(t, run(t, s, r, "close-stdout", "hang"), "closed its stdout")
}

// lifeline stays open for as long as a puppet that dialled lives.
var lifeline net.Conn //nolint:unused // held so that it is not collected

func dial(address string) { lifeline, _ = net.Dial("tcp", address) }

func TestNothingOutlivesThePool(t *testing.T) {
	for _, ending := range []string{"close", "cancel", "crash"} {
		t.Run(ending, func(t *testing.T) {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			must(t, err)
			defer listener.Close()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			pool, err := Start(ctx, Options{Command: declaring(plain), Scale: 2})
			must(t, err)
			defer pool.Close()
			s, r := open(t, pool, "s", false)
			must(t, run(t, s, r, "spawn "+listener.Addr().String(), completed))
			grandchild, err := listener.Accept()
			must(t, err)
			defer grandchild.Close()

			switch ending {
			case "close":
				must(t, run(t, s, r, completed, "hang"))
				pool.Close()
			case "cancel":
				must(t, run(t, s, r, completed, "hang"))
				cancel()
			case "crash":
				wantError(t, run(t, s, r, "exit"), "status 3")
			}
			must(t, grandchild.SetReadDeadline(time.Now().Add(time.Minute)))
			if _, err := io.ReadAll(grandchild); err != nil {
				t.Errorf("the grandchild lives: %v", err)
			}
		})
	}
}
