package fakes_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

func TestAGatheredStreamArrivesWhole(t *testing.T) {
	// Each stream is longer than the HTTP server's buffer. The second is too long to be gathered.
	for _, chars := range []int{200, 4000} {
		for name, c := range map[string]struct {
			// batches says how many requests go out in each write.
			batches []int
			closes  bool
		}{
			"keep-alive": {batches: []int{1, 1}},
			"close":      {batches: []int{1}, closes: true},
			"pipelined":  {batches: []int{2}},
		} {
			t.Run(fmt.Sprint(name, "/", chars), func(t *testing.T) {
				server := start(t, fakes.Config{Respond: func(*wire.Request) fakes.Response {
					return fakes.Response{Reply: wire.Reply{Parts: []wire.Part{text(strings.Repeat("x", chars))}, ChunkChars: 4}}
				}})
				request := newRequest(t.Context(), server, wire.OpenAIChat, true, envelope(wire.OpenAIChat, true, hi))
				request.Close = c.closes
				var raw bytes.Buffer
				if err := request.Write(&raw); err != nil {
					t.Fatal(err)
				}
				conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", request.URL.Host)
				if err != nil {
					t.Fatal(err)
				}
				defer conn.Close()
				_ = conn.SetDeadline(time.Now().Add(10 * time.Second))
				reader, answered := bufio.NewReader(conn), 0
				for _, batch := range c.batches {
					if _, err := conn.Write(bytes.Repeat(raw.Bytes(), batch)); err != nil {
						t.Fatal(err)
					}
					for range batch {
						body := readBodyFrom(t, reader)
						wantAllFrames(t, body, server.Journal()[answered])
						answered++
					}
				}
			})
		}
	}
}

func readBodyFrom(t *testing.T, reader *bufio.Reader) string {
	t.Helper()
	response, err := http.ReadResponse(reader, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

func wantAllFrames(t *testing.T, body string, e fakes.Exchange) {
	t.Helper()
	var sent []byte
	for _, frame := range e.Frames {
		sent = append(sent, frame.Data...)
	}
	if body != string(sent) || !e.Sent.End {
		t.Errorf("the client has %d bytes of the %d sent; the stream ended: %t", len(body), len(sent), e.Sent.End)
	}
}
