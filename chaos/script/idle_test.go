package script_test

import (
	"strings"
	"testing"

	"github.com/turndrill/turndrill/chaos/script"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

func TestAFaultThatNeverStrikesIsAProblem(t *testing.T) {
	const mistyped = "{when: {last_user_contains: helo}, fault: reset}"
	for text, want := range map[string]string{
		"rules: [" + mistyped + ", {reply: Hi}]":           "rule 1 answered no request",
		"rules: [" + mistyped + ", {fault: server_error}]": "",
		"rules: [{fault: cut_frame}]":                      "only on [bedrock], and the client spoke openai-responses",
		"incident: vertex_overflow":                        "only on [anthropic]",
		"incident: crlf":                                   "needs a stream",
	} {
		s, err := script.Read("script", strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		run := s.Begin()
		server, err := fakes.Listen("127.0.0.1:0", run.Config)
		if err != nil {
			t.Fatal(err)
		}
		ask(server.BaseURL(wire.OpenAIResponses), "hello")
		_ = server.Close()
		if got := strings.Join(run.Problems(), "\n"); (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: want %q, got %q", text, want, got)
		}
	}
}
