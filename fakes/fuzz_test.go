package fakes_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// FuzzDecoders checks that any body gets JSON back, and that no broken JSON is accepted.
func FuzzDecoders(f *testing.F) {
	server := start(f, fakes.Config{Strict: strictest, JournalBytes: 1, Respond: replying(forms["thinking twice"]...)})
	for i, d := range wire.Dialects() {
		replay, _ := secondRequest(f, server, d)
		f.Add(uint8(i), replay)
		for _, c := range histories()[d] {
			f.Add(uint8(i), envelope(d, false, c.messages...))
		}
	}
	// Connections are kept, since a long run would use up the ports.
	keeping := &http.Client{Transport: &http.Transport{}}
	f.Cleanup(keeping.CloseIdleConnections)
	f.Fuzz(func(t *testing.T, which uint8, body string) {
		response, err := keeping.Do(newRequest(t.Context(), server, wire.Dialects()[int(which)%len(wire.Dialects())], false, body))
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		answer, _ := io.ReadAll(response.Body)
		if !json.Valid(answer) && !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
			t.Errorf("the answer is not JSON: %s", answer)
		}
		if response.StatusCode == http.StatusOK && !json.Valid([]byte(body)) {
			t.Error("broken JSON was accepted")
		}
	})
}
