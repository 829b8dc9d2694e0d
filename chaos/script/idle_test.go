package script_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/turndrill/turndrill/chaos/script"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// play serves a script, and leaves its problems to the caller.
func play(t *testing.T, text string) (*script.Run, *fakes.Server) {
	t.Helper()
	s, err := script.Read("script", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	run := s.Begin()
	server, err := fakes.Listen("127.0.0.1:0", run.Config)
	if err != nil {
		t.Fatal(err)
	}
	return run, server
}

func TestAFaultThatNeverStrikesIsAProblem(t *testing.T) {
	const mistyped = "{when: {last_user_contains: helo}, fault: reset}"
	for text, want := range map[string]string{
		"rules: [" + mistyped + ", {reply: Hi}]":           "rule 1 answered no request",
		"rules: [" + mistyped + ", {fault: server_error}]": "",
		"rules: [{fault: cut_frame}]":                      "only on [bedrock], and the client spoke openai-responses",
		"incident: vertex_overflow":                        "only on [anthropic]",
		"incident: crlf":                                   "needs a stream",
	} {
		run, server := play(t, text)
		ask(server.BaseURL(wire.OpenAIResponses), "hello")
		_ = server.Close()
		if got := strings.Join(run.Problems(), "\n"); (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: want %q, got %q", text, want, got)
		}
	}
}

func TestARepeatedIDMustStrikeTwice(t *testing.T) {
	for _, c := range []struct {
		text     string
		requests int
		want     string
	}{
		{"rules: [{fault: same_reply_id}]", 1, "needs a second strike"},
		{"rules: [{fault: same_reply_id}]", 2, ""},
		{"incident: same_reply_id:once", 2, "needs a second strike"},
		{"incident: same_reply_id", 2, ""},
		{"rules: [{fault: [same_reply_id:once, server_error]}]", 2, "needs a second strike"},
		{"rules: [{times: 1, fault: same_reply_id}, {fault: same_reply_id}]", 2, ""},
	} {
		run, server := play(t, c.text)
		for range c.requests {
			body := strings.NewReader(`{"model":"small","messages":[{"role":"user","content":"hello"}]}`)
			response, err := http.Post(server.BaseURL(wire.OpenAIChat)+"/chat/completions", "application/json", body)
			if err != nil {
				t.Fatal(err)
			}
			response.Body.Close()
		}
		_ = server.Close()
		if got := strings.Join(run.Problems(), "\n"); (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s, after %d requests: want %q, got %q", c.text, c.requests, c.want, got)
		}
	}
}
