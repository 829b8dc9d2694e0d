package adapter_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/turndrill/turndrill/runtime/adapter"
	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

// obeys hangs on the prompt "hang", makes a call on "call", and otherwise repeats the last part.
func obeys(ctx context.Context, req provider.Request, _ func(provider.Event)) (provider.Reply, error) {
	part := provider.Part{Kind: provider.Text, Text: req.Messages[len(req.Messages)-1].Parts[0].Text}
	switch part.Text {
	case "hang":
		<-ctx.Done()
	case "call":
		part = provider.Part{Kind: provider.Call, CallID: "c1", Name: "lookup"}
	}
	return provider.Reply{Parts: []provider.Part{part}, InputTokens: 1}, nil
}

var obedient = adapter.Options{Backends: provider.Registry{"obeys": obeys}}

type peer struct {
	*testing.T
	in  *io.PipeWriter
	out *json.Decoder
}

// converse runs in a bubble, so a deadlock or a leaked goroutine fails the test at once.
func converse(t *testing.T, test func(peer)) {
	synctest.Test(t, func(t *testing.T) {
		in, send := io.Pipe()
		receive, out := io.Pipe()
		go func() { out.CloseWithError(adapter.Serve(context.Background(), in, out, obedient)) }()
		p := peer{t, send, json.NewDecoder(receive)}
		test(p)
		send.Close()
		if rest, err := io.ReadAll(receive); len(rest) > 0 || err != nil {
			t.Errorf("at the end: %s, %v", rest, err)
		}
	})
}

func (p peer) send(method, params string) {
	fmt.Fprintf(p.in, `{"jsonrpc":"2.0","id":%q,"method":%q,"params":%s}`+"\n", method, method, params)
}

// expect reads as many messages as it has texts to find, in any order.
func (p peer) expect(wants ...string) {
	p.Helper()
	var got string
	for range wants {
		var line json.RawMessage
		if err := p.out.Decode(&line); err != nil {
			p.Fatal(err)
		}
		got += string(line) + "\n"
	}
	for _, want := range wants {
		if !strings.Contains(got, want) {
			p.Fatalf("got %swant %s", got, want)
		}
	}
}

func (p peer) open(name string) {
	p.Helper()
	p.send("session/new", `{"session":"`+name+`","agent_id":"ag","tools":[{"name":"lookup"}],"providers":[{"name":"p","dialect":"obeys","model":{"id":"m"}}]}`)
	p.expect(`"result":{}`)
}

func TestZeroOptionsDeclareEverything(t *testing.T) {
	var out strings.Builder
	err := adapter.Serve(context.Background(), strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize"}`), &out, adapter.Options{})
	var response struct{ Result protocol.Declaration }
	if err := errors.Join(err, json.Unmarshal([]byte(out.String()), &response)); err != nil {
		t.Fatal(err)
	}
	if d := response.Result; d.Name == "" || len(d.Dialects) != len(protocol.Dialects()) || len(d.Capabilities) != len(protocol.Capabilities()) || d.MaxSessions != 256 {
		t.Fatalf("got %+v", d)
	}
}

func TestToolRoundTrip(t *testing.T) {
	converse(t, func(p peer) {
		p.open("s")
		p.send("session/prompt", `{"session":"s","text":"call"}`)
		p.expect(`{"session":"s","agent_id":"ag","call_id":"c1","name":"lookup","arguments":{}}`)
		fmt.Fprintln(p.in, `{"jsonrpc":"2.0","id":1,"result":{"content":"found"}}`)
		p.expect(`"type":"text","text":"found"`)
		p.expect(`"status":"completed","text":"found"`)
	})
}

func TestOtherWorkGoesOnWhileAPromptRuns(t *testing.T) {
	converse(t, func(p peer) {
		p.open("s")
		p.send("session/prompt", `{"session":"s","text":"hang"}`)
		p.send("session/state", `{"session":"s"}`)
		p.expect(`"history":[{"role":"user","text":"hang"}]`)
		p.send("session/configure", `{"session":"s","effort":"low"}`)
		p.expect(`"code":-32000,"message":"a prompt is running","data":{"type":"busy"}`)
		p.open("other")
		p.send("session/prompt", `{"session":"other","text":"hi"}`)
		p.expect(`"session":"other","type":"text"`, `"completed"`)
		p.send("session/close", `{"session":"s"}`)
		p.expect(`"cancelled"`)
		p.expect(`"id":"session/close","result":{}`)
	})
}

func TestCancelRightBehindItsPromptAndWithNone(t *testing.T) {
	converse(t, func(p peer) {
		p.open("s")
		for range 50 {
			p.send("session/prompt", `{"session":"s","text":"hang"}`)
			p.send("session/cancel", `{"session":"s"}`)
			p.expect(`"cancelled"`, `"result":{}`)
		}
		p.send("session/cancel", `{"session":"s"}`)
		p.expect(`"result":{}`)
		p.send("session/prompt", `{"session":"s","text":"hi"}`)
		p.expect(`"type":"text"`, `"completed"`)
	})
}

func TestTheEndOfInputCancelsAndAnswers(t *testing.T) {
	converse(t, func(p peer) {
		p.open("s")
		p.send("session/prompt", `{"session":"s","text":"call"}`)
		p.expect("tool/call")
		p.in.Close()
		p.expect(`"cancelled"`)
	})
}

func TestBadRequests(t *testing.T) {
	converse(t, func(p peer) {
		p.open("s")
		for _, c := range [][3]string{
			{"session/new", `{"session":"s"}`, `"field":"session"`},
			{"session/new", `{"session":"t","context":{"ceiling":"abc"}}`, `"data":{"type":"config","field":"context.ceiling"}`},
			{"session/new", `{"session":"t","providers":[{"name":"p","dialect":"obey"}]}`, `the nearest is \"obeys\"`},
			{"session/configure", `{"session":"s","model":{"id":"b","provider":"p2"}}`, `"model":"b","model_provider":"p2","session_provider":"p"`},
			{"session/prompt", `{"session":"s","text":" "}`, `"field":"text"`},
			{"session/prompt", `{"session":"t","text":"hi"}`, `no session \"t\"`},
			{"session/prompt", `[]`, "-32602"},
			{"session/dance", `{}`, "-32601"},
		} {
			p.send(c[0], c[1])
			p.expect(c[2])
		}
	})
}

func TestServeReturnsOnJunkAndOnCancel(t *testing.T) {
	if err := adapter.Serve(context.Background(), strings.NewReader("hello\n"), io.Discard, obedient); err == nil {
		t.Error("junk gave no error")
	}
	in, send := io.Pipe()
	defer send.Close()
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if err := adapter.Serve(ctx, in, io.Discard, obedient); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
