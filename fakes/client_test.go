package fakes_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// client keeps no idle connections, which would outlive a test.
var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

func text(s string) wire.Part { return wire.Part{Kind: wire.Text, Text: s} }

func thought(s string) wire.Part { return wire.Part{Kind: wire.Reasoning, Text: s} }

func call(name, arguments string) wire.Part {
	return wire.Part{Kind: wire.Call, Name: name, Arguments: arguments}
}

func replying(parts ...wire.Part) fakes.Responder {
	return func(*wire.Request) fakes.Response { return fakes.Response{Reply: wire.Reply{Parts: parts}} }
}

func start(t testing.TB, cfg fakes.Config) *fakes.Server {
	t.Helper()
	server, err := fakes.Listen("127.0.0.1:0", cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	return server
}

func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}

func user(d wire.Dialect, s string) string {
	if d == wire.Gemini {
		return `{"role":"user","parts":[{"text":` + quote(s) + `}]}`
	}
	if d == wire.Bedrock {
		return `{"role":"user","content":[{"text":` + quote(s) + `}]}`
	}
	return `{"role":"user","content":` + quote(s) + `}`
}

// envelope is a request body around the given messages.
func envelope(d wire.Dialect, stream bool, messages ...string) string {
	list := "[" + strings.Join(messages, ",") + "]"
	switch d {
	case wire.Gemini:
		return `{"contents":` + list + `}`
	case wire.Bedrock:
		if len(messages) == 1 {
			return `{"messages":` + list + `}`
		}
		return `{"toolConfig":{"tools":[{"toolSpec":{"name":"f","inputSchema":{"json":{}}}}]},"messages":` + list + `}`
	case wire.OpenAIResponses:
		return fmt.Sprintf(`{"model":"m","stream":%t,"input":%s}`, stream, list)
	}
	return fmt.Sprintf(`{"model":"m","max_tokens":2000,"stream":%t,"messages":%s}`, stream, list)
}

func newRequest(ctx context.Context, server *fakes.Server, d wire.Dialect, stream bool, body string) *http.Request {
	path := map[wire.Dialect]string{
		wire.Bedrock:   "/model/m/converse" + map[bool]string{true: "-stream"}[stream],
		wire.Anthropic: "/v1/messages", wire.OpenAIChat: "/chat/completions", wire.OpenAIResponses: "/responses",
		wire.Gemini: "/v1beta/models/m:generateContent",
	}[d]
	if d == wire.Gemini && stream {
		path = "/v1beta/models/m:streamGenerateContent?alt=sse"
	}
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, server.BaseURL(d)+path, strings.NewReader(body))
	if d == wire.Gemini {
		req.Header.Set("X-Goog-Api-Key", "sk-dummy-0123456789")
	} else {
		req.Header.Set("Authorization", "Bearer sk-dummy-0123456789")
	}
	if d == wire.Anthropic {
		req.Header.Set("Anthropic-Version", "2026-10-21")
	}
	return req
}

func do(t testing.TB, req *http.Request) (status int, body string) {
	t.Helper()
	response, err := client.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	raw, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(raw)
}

func last(server *fakes.Server) fakes.Exchange {
	journal := server.Journal()
	return journal[len(journal)-1]
}

// post returns the response's body and the journal's record of it.
func post(t testing.TB, server *fakes.Server, d wire.Dialect, stream bool, body string) (string, fakes.Exchange) {
	t.Helper()
	status, response := do(t, newRequest(t.Context(), server, d, stream, body))
	exchange := last(server)
	if status != exchange.Status {
		t.Fatalf("the client got %d, but the journal has %d", status, exchange.Status)
	}
	return response, exchange
}

// echo turns a response that is not a stream into the messages that replay it, byte for byte.
func echo(t testing.TB, d wire.Dialect, body string) []string {
	t.Helper()
	if d == wire.Bedrock {
		var response struct {
			Output struct{ Message json.RawMessage }
		}
		if err := json.Unmarshal([]byte(body), &response); err != nil {
			t.Fatal(err, body)
		}
		return []string{string(response.Output.Message)}
	}
	var response struct {
		Content    json.RawMessage
		Choices    []struct{ Message json.RawMessage }
		Output     []json.RawMessage
		Candidates []struct{ Content json.RawMessage }
	}
	if err := json.Unmarshal([]byte(body), &response); err != nil {
		t.Fatal(err, body)
	}
	switch d {
	case wire.Anthropic:
		return []string{`{"role":"assistant","content":` + string(response.Content) + `}`}
	case wire.OpenAIChat:
		return []string{string(response.Choices[0].Message)}
	case wire.Gemini:
		return []string{string(response.Candidates[0].Content)}
	}
	var items []string
	for _, item := range response.Output {
		items = append(items, string(item))
	}
	return items
}

// answers are the results of a reply's calls, or a user's message if it has none.
func answers(d wire.Dialect, reply wire.Reply) []string {
	var results []string
	for _, part := range reply.Parts {
		if part.Kind == wire.Call {
			results = append(results, fmt.Sprintf(map[wire.Dialect]string{
				wire.Anthropic:       `{"type":"tool_result","tool_use_id":%q,"content":"ok"}`,
				wire.OpenAIChat:      `{"role":"tool","tool_call_id":%q,"content":"ok"}`,
				wire.OpenAIResponses: `{"type":"function_call_output","call_id":%q,"output":"ok"}`,
				wire.Bedrock:         `{"toolResult":{"toolUseId":%q,"content":[{"text":"ok"}]}}`,
				wire.Gemini:          `{"functionResponse":{"id":%q,"name":"f","response":{"output":"ok"}}}`,
			}[d], part.ID))
		}
	}
	switch {
	case len(results) == 0:
		return []string{user(d, "go on")}
	case d == wire.Anthropic, d == wire.Bedrock:
		return []string{`{"role":"user","content":[` + strings.Join(results, ",") + `]}`}
	case d == wire.Gemini:
		return []string{`{"role":"user","parts":[` + strings.Join(results, ",") + `]}`}
	}
	return results
}

// secondRequest asks once, and returns the faithful request that follows and what was issued.
func secondRequest(t testing.TB, server *fakes.Server, d wire.Dialect) (string, wire.Reply) {
	t.Helper()
	body, first := post(t, server, d, false, envelope(d, false, user(d, "start")))
	messages := append(append([]string{user(d, "start")}, echo(t, d, body)...), answers(d, first.Reply)...)
	return envelope(d, false, messages...), first.Reply
}

func assistantParts(req *wire.Request) []wire.Part {
	var parts []wire.Part
	for _, message := range req.Messages {
		if message.Role == wire.Assistant {
			parts = append(parts, message.Parts...)
		}
	}
	return parts
}

func wantRejection(t *testing.T, e fakes.Exchange, rule fakes.Rule, words string) {
	t.Helper()
	switch {
	case rule == "" && e.Rejection != nil:
		t.Errorf("refused: %+v", *e.Rejection)
	case rule == "":
	case e.Rejection == nil:
		t.Errorf("accepted; want a %s rejection with %q", rule, words)
	case e.Rejection.Rule != rule || !strings.Contains(e.Rejection.Message, words) || e.Status < 400:
		t.Errorf("got %d %+v; want a %s rejection with %q", e.Status, *e.Rejection, rule, words)
	}
}
