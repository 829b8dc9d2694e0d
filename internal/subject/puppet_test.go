package subject

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// The test binary is its own subject: a puppet that does what each prompt's text says.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "puppet" {
		puppet(os.Args[2])
		syscall.Exit(0) // os.Exit lingers under the race detector
	}
	goleak.VerifyTestMain(m)
}

func puppetCommand(opening string) []string { return []string{os.Args[0], "puppet", opening} }

func declaring(fields string) []string {
	return puppetCommand(`say {"jsonrpc":"2.0","id":$ID,"result":{"protocol_version":1,` + fields + `}}`)
}

const (
	plain     = `"name":"puppet","dialects":["gemini"]`
	completed = `say {"jsonrpc":"2.0","id":$ID,"result":{"status":"completed"}}`
	textEvent = `{"jsonrpc":"2.0","method":"session/event","params":{"session":"$S","type":"text","text":"hi"}}`
	toolCall  = `{"jsonrpc":"2.0","id":"t","method":"tool/call","params":{"session":"$S","name":"lookup","arguments":{}}}`
)

func puppet(opening string) {
	for lines := bufio.NewReader(os.Stdin); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		var m message
		var params protocol.Prompt
		_ = json.Unmarshal([]byte(line), &m)
		_ = json.Unmarshal(m.Params, &params)
		script := `say {"jsonrpc":"2.0","id":$ID,"result":{}}`
		switch {
		case m.Method == "":
			// Shows the test a response, as an event of the session "s".
			event, _ := json.Marshal(protocol.Event{Session: "s", Type: protocol.EventWarning, Message: strings.TrimSpace(line)})
			script = `say {"jsonrpc":"2.0","method":"session/event","params":` + string(event) + `}`
		case m.Method == protocol.MethodInitialize:
			script = opening
		case m.Method == protocol.MethodPrompt:
			script = params.Text
		case m.Method == protocol.MethodState:
			script = `say {"jsonrpc":"2.0","id":$ID,"result":{"session":"$S","trigger":7}}`
		case m.Method == protocol.MethodNew && params.Session == "refused":
			script = `say {"jsonrpc":"2.0","id":$ID,"error":{"code":-32000,"message":"no","data":{"type":"config","field":"x"}}}`
		}
		names := strings.NewReplacer("$ID", string(m.ID), "$S", params.Session, "$NL", "\n", "$LINE", strings.TrimSpace(line), "$MB", strings.Repeat("x", megabyte*strings.Count(script, "$MB")))
		for step := range strings.SplitSeq(script, "\n") {
			verb, text, _ := strings.Cut(step, " ")
			perform(verb, names.Replace(text))
		}
	}
}

func perform(verb, text string) {
	switch verb {
	case "say":
		fmt.Println(text)
	case "mumble":
		fmt.Print(text)
	case "log":
		fmt.Fprintln(os.Stderr, text)
	case "flood-say", "flood-mumble", "flood-log":
		// Bounded, so that a missing limit fails the test and not the machine.
		for range min(4*maxMessages, 4*maxStderr/(len(text)+1)) {
			perform(strings.TrimPrefix(verb, "flood-"), text)
		}
	case "spawn":
		child := exec.Command(os.Args[0], "puppet", "dial "+text+"\nhang")
		child.Stdin, child.Stdout, child.Stderr = strings.NewReader(`{"method":"initialize"}`+"\n"), os.Stdout, os.Stderr
		_ = child.Start()
	case "dial":
		dial(text)
	case "close-stdout":
		os.Stdout.Close()
	case "hang":
		signal.Ignore(syscall.SIGTERM)
		time.Sleep(5 * time.Minute)
	case "exit":
		syscall.Exit(3)
	}
}

// recorder is a Host that notes what it gets.
type recorder struct {
	mu      sync.Mutex
	seen    []string
	arrived chan string
	// blocks makes tools wait for their context.
	blocks bool
}

func newRecorder() *recorder { return &recorder{arrived: make(chan string, 100)} }

func (r *recorder) note(what string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seen = append(r.seen, what[:min(len(what), 200)])
	select {
	case r.arrived <- what:
	default:
	}
}

func (r *recorder) String() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Join(r.seen, " ")
}

func (r *recorder) await(t *testing.T, part string) {
	t.Helper()
	for timeout := time.After(time.Minute); ; {
		select {
		case what := <-r.arrived:
			if strings.Contains(what, part) {
				return
			}
		case <-timeout:
			t.Fatalf("no %s in: %s", part, r)
		}
	}
}

func (r *recorder) Event(e protocol.Event) {
	r.note(strings.Clone(e.Text[:min(len(e.Text), 9)]) + e.Message)
}

func (r *recorder) answered(o protocol.Outcome) { r.note(string(o.Status)) }

func (r *recorder) Approve(context.Context, protocol.ToolCall) func() protocol.Approval {
	return func() protocol.Approval { return protocol.Approval{} }
}

func (r *recorder) Tool(ctx context.Context, call protocol.ToolCall) func() protocol.ToolResult {
	r.note(call.Name)
	return func() protocol.ToolResult {
		if r.blocks {
			<-ctx.Done()
			r.note("released")
		}
		return protocol.ToolResult{Content: "found"}
	}
}

// patient keeps deadlines out of the tests that are not about them.
const patient = 10

func startPool(t *testing.T, command []string) *Pool {
	t.Helper()
	pool, err := Start(context.Background(), Options{Command: command, Scale: patient})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return pool
}

func open(t *testing.T, pool *Pool, handle string, exclusive bool) (*Session, *recorder) {
	t.Helper()
	r := newRecorder()
	s, err := pool.Open(bounded(t), opening(handle, r, exclusive))
	if err != nil {
		t.Fatal(err)
	}
	return s.(*Session), r
}

func opening(handle string, host driver.Host, exclusive bool) driver.Opening {
	return driver.Opening{Params: protocol.NewSession{Session: handle}, Host: host, Exclusive: exclusive}
}

func bounded(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func run(t *testing.T, s driver.Session, r *recorder, steps ...string) error {
	return s.Prompt(bounded(t), protocol.Prompt{Text: strings.Join(steps, "\n")}, r.answered)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("want an error with %q, got: %v", part, err)
		}
	}
	if text := err.Error(); len(text) > 2*stderrKept || strings.Contains(text, "\x1b") {
		t.Errorf("the error is not fit to print: %.300q", text)
	}
}
