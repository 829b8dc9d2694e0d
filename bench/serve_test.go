package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/turndrill/turndrill/chaos/script"
)

func TestCheckReplyWantsTheWholeReply(t *testing.T) {
	rule := func(text string, chunk int, fault string) string {
		return fmt.Sprintf(`rules: [{reply: {text: %q, chunk_chars: %d}, fault: [%s]}]`, text, chunk, fault)
	}
	for name, c := range map[string]struct {
		script                         string
		passesUnstreamed, passesAlways bool
	}{
		"whole":        {rule(replyText, chunkChars, ""), true, true},
		"short":        {rule(replyText[1:], chunkChars, ""), false, false},
		"fewer chunks": {rule(replyText, 2*chunkChars, ""), true, false},
		"no end":       {rule(replyText, chunkChars, "early_end@end"), false, false},
		"error":        {rule(replyText, chunkChars, "overloaded"), false, false},
	} {
		url := "http://" + script.Start(t, c.script).Addr()
		for _, w := range workloads() {
			_, err := checkReply(t.Context(), url, w)
			if want := c.passesAlways || c.passesUnstreamed && !w.stream; (err == nil) != want {
				t.Errorf("%s, %s: %v", name, w.name, err)
			}
		}
	}
}

func TestCheckStrictnessNoticesALaxServer(t *testing.T) {
	for status, want := range map[int]string{http.StatusOK: "validation is off", http.StatusBadRequest: "journal is off"} {
		lax := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			w.WriteHeader(status)
		}))
		if err := checkStrictness(t.Context(), lax.URL); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		lax.Close()
	}
}

func TestRateRefusesAFlawedRun(t *testing.T) {
	if rate, err := (wrkSummary{Requests: 10, Bytes: 1000, Microseconds: 2e6}).rate(100); rate != 5 || err != nil {
		t.Errorf("got %v, %v", rate, err)
	}
	for _, flawed := range []wrkSummary{
		{}, {Requests: 10, Bytes: 999}, {Requests: 10, Bytes: 1000, SocketErrors: 1}, {Requests: 10, Bytes: 1000, ErrorStatuses: 1},
	} {
		if _, err := flawed.rate(100); err == nil {
			t.Errorf("%+v gave a rate", flawed)
		}
	}
}
