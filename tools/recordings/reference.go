package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

// measureReference serves each recorded stream to the reference runtime's reader. It shares no
// code with the fakes' decoder, so where the two agree both are very likely right.
func measureReference(exchanges []exchange, results *tally) {
	for _, e := range exchanges {
		// The reference asks Bedrock through Converse, and never through InvokeModel.
		if e.Status != http.StatusOK || !e.Request.Stream || e.Request.Cloud == wire.AWS {
			continue
		}
		got, err := readWithReference(e)
		want := summarize(e)
		results.count(referenceRead, e.Request.Dialect,
			unless(err == nil && got == want, "%s: error %v; read %.200s, not %.200s", e.source, err, got, want))
	}
}

// digest is what two readings of a reply must agree on.
func digest(inputTokens int, calls []string, text string) string {
	return fmt.Sprintf("%d tokens in, calls %v, text %s", inputTokens, calls, text)
}

func call(name, arguments string) string {
	var value any = map[string]any{}
	_ = json.Unmarshal([]byte(arguments), &value) // No arguments are an empty object.
	return fmt.Sprint(name, value)
}

func summarize(e exchange) string {
	var calls []string
	for _, part := range e.Reply.Parts {
		if part.Kind == wire.Call {
			calls = append(calls, call(part.Name, part.Arguments))
		}
	}
	tokens := 0
	if e.Reply.Usage != nil {
		tokens = e.Reply.Usage.Input
	}
	return digest(tokens, calls, e.Sent.Text)
}

func readWithReference(e exchange) (string, error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		if e.Request.Dialect == wire.Bedrock {
			w.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
		}
		_, _ = w.Write(e.response)
	}))
	defer server.Close()
	d := protocol.Dialect(e.Request.Dialect)
	reply, err := provider.Builtin()[d](context.Background(), provider.Request{
		Provider: protocol.Provider{Dialect: d, BaseURL: server.URL, APIKey: "sk-dummy", Model: protocol.Model{ID: "m"}},
		Messages: []provider.Message{{Role: protocol.RoleUser, Parts: []provider.Part{{Kind: provider.Text, Text: "Hi"}}}},
		Idle:     time.Minute,
	}, func(provider.Event) {})
	var calls []string
	var text strings.Builder
	for _, part := range reply.Parts {
		switch part.Kind {
		case provider.Call:
			calls = append(calls, call(part.Name, string(part.Arguments)))
		case provider.Text:
			text.WriteString(part.Text)
		default:
		}
	}
	return digest(reply.InputTokens, calls, text.String()), err
}
