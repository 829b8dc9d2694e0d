package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func measureOne(t *testing.T, messages string) (string, error) {
	t.Helper()
	line, _ := json.Marshal(recording{
		Source: "made up", Path: "/v1/chat/completions", Status: 200,
		Request: json.RawMessage(`{"model":"m","stream":true,"messages":` + messages + `}`),
		Response: `data: {"object":"chat.completion.chunk","novel":1,"choices":[{"delta":{"content":"Hi"},"finish_reason":"stop"}]}` +
			"\n\ndata: [DONE]\n\n",
	})
	path := filepath.Join(t.TempDir(), "one.jsonl")
	if err := os.WriteFile(path, line, 0o600); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	err := run(path, &out)
	return out.String(), err
}

func TestDisagreementsAreCountedAndListed(t *testing.T) {
	out, err := measureOne(t, `[{"role":"user","content":"Hi"}]`)
	for _, want := range []string{
		string(accepted) + " | 0 of 0 | 1 of 1 |", string(referenceRead) + " | 0 of 0 | 1 of 1 |",
		string(variedOrder) + " | 0 of 0 | 0 of 1 |", "(chat.completion.chunk).novel", "(chat.completion.chunk).obfuscation",
	} {
		if err != nil || !strings.Contains(out, want) {
			t.Errorf("%v, and no %q in\n%s", err, want, out)
		}
	}
	if out, err := measureOne(t, `[]`); err == nil || !strings.Contains(out, "made up: Invalid 'messages': empty array") {
		t.Errorf("a refused request gave %v and\n%s", err, out)
	}
}
