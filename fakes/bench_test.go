package fakes_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// BenchmarkChat includes Go's HTTP client, which shares the processors.
func BenchmarkChat(b *testing.B) {
	const d = wire.OpenAIChat
	var history []string
	for range 200 {
		line := strings.Repeat("\t\tlog(\"a line of a long history\")\n", 26)
		history = append(history, user(d, line), `{"role":"assistant","content":`+quote(line)+`}`)
	}
	for name, body := range map[string]string{
		"small": envelope(d, false, hi), "streamed": envelope(d, true, hi), "history": envelope(d, false, append(history, hi)...),
	} {
		b.Run(name, func(b *testing.B) {
			server := start(b, fakes.Config{JournalBytes: 24 << 20, Respond: replying(text(strings.Repeat("0123456789", 100)))})
			keeping := &http.Client{Transport: &http.Transport{}}
			defer keeping.CloseIdleConnections()
			b.ReportAllocs()
			b.SetBytes(int64(len(body)))
			for b.Loop() {
				response, err := keeping.Do(newRequest(b.Context(), server, d, false, body))
				if err != nil || response.StatusCode != http.StatusOK {
					b.Fatal(response, err)
				}
				_, _ = io.Copy(io.Discard, response.Body)
				response.Body.Close()
			}
		})
	}
}

func BenchmarkListenAndClose(b *testing.B) {
	for b.Loop() {
		server, err := fakes.Listen("127.0.0.1:0", fakes.Config{})
		if err != nil {
			b.Fatal(err)
		}
		_ = server.Close()
	}
}
