package fakes_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

func get(t *testing.T, url string, header ...string) (int, string) {
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if header != nil {
		req.Header.Set(header[0], header[1])
	}
	return do(t, req)
}

func TestListingTellsVendorsApart(t *testing.T) {
	server := start(t, fakes.Config{Models: []fakes.Model{{ID: "m", Window: 77}}})
	for _, c := range []struct{ path, header, want string }{
		{"/v1/models", "Anthropic-Version", `"max_input_tokens":77`},
		{"/v1/models", "Authorization", `"object":"list"`},
		{"/v1/models/m", "Authorization", `{"id":"m"`},
		{"/v1beta/models", "X-Goog-Api-Key", `"inputTokenLimit":77`},
	} {
		if _, body := get(t, "http://"+server.Addr()+c.path, c.header, "x"); !strings.Contains(body, c.want) || !last(server).Request.Listing {
			t.Errorf("%s with %s: %s", c.path, c.header, body)
		}
	}
}

func TestOnlyStraysGoUnjournaled(t *testing.T) {
	ended := make(chan fakes.Exchange, 5)
	server := start(t, fakes.Config{Prefix: "/td-1a", OnEnd: func(e fakes.Exchange) { ended <- e }})
	for _, path := range []string{"/td-1a2/v1/models", "/td-9/v1/models", "/v1/models", "/td-1a/v1/v1/models"} {
		if status, _ := get(t, "http://"+server.Addr()+path); status != http.StatusNotFound {
			t.Errorf("%s: %d", path, status)
		}
	}
	post(t, server, wire.OpenAIChat, false, envelope(wire.OpenAIChat, false, hi))
	_ = server.Close()
	if len(ended) != 3 || len(server.Journal()) != 3 {
		t.Fatalf("%d exchanges ended, and %d are journaled", len(ended), len(server.Journal()))
	}
	wantRejection(t, <-ended, fakes.RuleRoute, "/v1/models")
	wantRejection(t, <-ended, fakes.RuleRoute, "/v1/v1/models")
	wantRejection(t, <-ended, "", "")
}

func TestRefuseAndAccept(t *testing.T) {
	server := start(t, fakes.Config{})
	for range 3 {
		if err := errors.Join(server.Refuse(), server.Refuse()); err != nil {
			t.Fatal(err)
		}
		if conn, err := net.Dial("tcp", server.Addr()); err == nil {
			conn.Close()
			t.Fatal("the port took a connection")
		}
		if err := errors.Join(server.Accept(), server.Accept()); err != nil {
			t.Fatal(err)
		}
		_, e := post(t, server, wire.OpenAIChat, false, envelope(wire.OpenAIChat, false, hi))
		wantRejection(t, e, "", "")
	}
	if err := errors.Join(server.Refuse(), server.Close()); err != nil || server.Accept() == nil {
		t.Errorf("closing gave %v, or the server listened again", err)
	}
}

// gated serves three chunks, held after two. It reports what was sent then, and how it ended.
func gated(t *testing.T, release <-chan struct{}) (*fakes.Server, <-chan fakes.Sent, <-chan fakes.Exchange) {
	held, ended := make(chan fakes.Sent, 1), make(chan fakes.Exchange, 1)
	gate := &fakes.Gate{At: fakes.AtText, Wait: func(ctx context.Context, sent fakes.Sent) {
		held <- sent
		select {
		case <-release:
		case <-ctx.Done():
		}
	}}
	return start(t, fakes.Config{OnEnd: func(e fakes.Exchange) { ended <- e }, Respond: func(*wire.Request) fakes.Response {
		return fakes.Response{Reply: wire.Reply{Parts: []wire.Part{text("AA!BB!CC!")}, ChunkChars: 3}, Gate: gate}
	}}), held, ended
}

func TestGate(t *testing.T) {
	for _, d := range wire.Dialects() {
		for _, ending := range []string{"release", "hang up", "close"} {
			t.Run(string(d)+"/"+ending, func(t *testing.T) {
				release := make(chan struct{})
				server, held, ended := gated(t, release)
				response, err := client.Do(newRequest(t.Context(), server, d, true, envelope(d, true, user(d, "go"))))
				if err != nil {
					t.Fatal(err)
				}
				defer response.Body.Close()
				sent, inFlight := <-held, last(server)
				size := 0
				for _, frame := range inFlight.Frames {
					size += len(frame.Data)
				}
				got := make([]byte, size)
				if _, err := io.ReadFull(response.Body, got); err != nil || !strings.Contains(string(got), "BB!") || sent.Text != "AA!BB!" || !inFlight.Ended.IsZero() {
					t.Fatalf("held at %+v; the client has %q, %v", sent, got, err)
				}
				switch ending {
				case "release":
					close(release)
				case "hang up":
					response.Body.Close()
				case "close":
					_ = server.Close()
				}
				if e := <-ended; e.Sent.End != (ending == "release") || e.Abandoned != (ending == "hang up") {
					t.Errorf("sent %+v, abandoned %t", e.Sent, e.Abandoned)
				}
			})
		}
	}
}

func TestGateHoldsABodyBeforeItsHeaders(t *testing.T) {
	release := make(chan struct{})
	server, held, _ := gated(t, release)
	var status int
	var waiting sync.WaitGroup
	waiting.Go(func() {
		<-held
		status = last(server).Status
		close(release)
	})
	_, e := post(t, server, wire.OpenAIChat, false, envelope(wire.OpenAIChat, false, hi))
	if waiting.Wait(); status != 0 || !e.Sent.End {
		t.Errorf("status %d at the gate; sent %+v", status, e.Sent)
	}
}

func TestJournalIsBoundedUnderConcurrentUse(t *testing.T) {
	server := start(t, fakes.Config{JournalBytes: 100_000})
	body := envelope(wire.OpenAIChat, true, user(wire.OpenAIChat, strings.Repeat("x", 10_000)))
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			for range 10 {
				do(t, newRequest(t.Context(), server, wire.OpenAIChat, true, body))
				server.Journal()
			}
		})
	}
	clients.Wait()
	if kept := len(server.Journal()); kept < 2 || kept > 5 || kept+server.Dropped() != 40 || last(server).Seq != 40 {
		t.Errorf("kept %d, dropped %d", kept, server.Dropped())
	}
}

func TestPositionsReadBack(t *testing.T) {
	for _, p := range []fakes.Position{fakes.AtHeaders, fakes.AtPreamble, fakes.AtText, fakes.AtArguments, fakes.AtCall, fakes.AtEnd, fakes.AtFrame(0), fakes.AtFrame(12)} {
		if got, err := fakes.ParsePosition(p.String()); got != p || err != nil {
			t.Errorf("%s read back as %s, %v", p, got, err)
		}
	}
	for text, words := range map[string]string{"preambel": `"preamble"`, "frame:-1": "number of frames", "frame": "number of frames"} {
		if _, err := fakes.ParsePosition(text); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestAPartWithNoKindIsServed(t *testing.T) {
	parts := []wire.Part{{Text: "Hello"}, {Name: "weather", Arguments: "{}"}}
	server := start(t, fakes.Config{Respond: replying(parts...)})
	for _, d := range wire.Dialects() {
		_, e := post(t, server, d, true, envelope(d, true, user(d, "go")))
		if e.Sent.Text != "Hello" || e.Reply.Stop != wire.StopCalls || parts[0].Kind != "" {
			t.Errorf("%s served %+v from %+v", d, e.Reply, parts)
		}
	}
}

func TestFreePortsHoldNoStatus(t *testing.T) {
	for range 300 {
		server, err := fakes.Listen("127.0.0.1:0", fakes.Config{})
		if err != nil {
			t.Fatal(err)
		}
		for _, status := range []string{"401", "429", "500", "503"} {
			if strings.Contains(server.Addr(), status) {
				t.Errorf("an error that quotes %s reads as a %s", server.Addr(), status)
			}
		}
		if err := server.Close(); err != nil {
			t.Fatal(err)
		}
	}
}
