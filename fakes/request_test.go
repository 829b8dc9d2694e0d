package fakes_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// with is a greeting with more settings.
func with(d wire.Dialect, settings string) string {
	return "{" + settings + "," + envelope(d, false, user(d, "hi"))[1:]
}

func postTo(t *testing.T, server *fakes.Server, d wire.Dialect, path, body string) (string, fakes.Exchange) {
	t.Helper()
	req := newRequest(t.Context(), server, d, false, body)
	req.URL.Path = path
	_, response := do(t, req)
	return response, last(server)
}

func TestSettingsThatAreRefused(t *testing.T) {
	const schema = `{"type":"object","properties":{"a":{"type":"object","additionalProperties":false}}}`
	server := start(t, fakes.Config{})
	for d, cases := range map[wire.Dialect]map[string]string{
		wire.Anthropic: {
			`"reasoning_effort":"low"`:                 "reasoning_effort: Extra inputs",
			`"newer_than_the_fakes":1`:                 "",
			`"tools":[{"type":"function"}]`:            "tools.0: Input tag 'function'",
			`"tools":[{"name":"f","parameters":{}}]`:   "tools.0.custom.input_schema: Field required",
			`"tool_choice":"auto"`:                     "valid dictionary",
			`"tool_choice":{"type":"required"}`:        "Input tag 'required'",
			`"tool_choice":{"type":"tool","name":"f"}`: "Tool 'f' not found",
			`"tool_choice":{"type":"any"},"thinking":{"type":"enabled","budget_tokens":1024}`: "Thinking may not be enabled",
		},
		wire.OpenAIChat: {
			`"max_output_tokens":50`:                  "Unknown parameter: 'max_output_tokens'",
			`"thinking":{}`:                           "",
			`"stream_options":{"include_usage":true}`: "only allowed when 'stream' is enabled",
			`"tool_choice":"none"`:                    "only allowed when 'tools' are specified",
			`"tools":[{"function":{"name":"f"}}],"tool_choice":{"type":"any"}`:            "Invalid value: 'any'",
			`"tools":[{"function":{"name":"f"}}],"tool_choice":{"function":{"name":"g"}}`: "'g' not found",
		},
		wire.OpenAIResponses: {
			`"max_tokens":50`:                         "Unknown parameter: 'max_tokens'",
			`"max_output_tokens":15`:                  ">= 16, but got 15",
			`"tool_choice":"auto"`:                    "",
			`"tool_choice":"required"`:                "must be specified with 'tools'",
			`"tool_choice":{"function":{"name":"f"}}`: "tool_choice.name",
		},
		wire.Gemini: {
			`"temperature":1`:               `Unknown name "temperature": Cannot find field.`,
			`"tools":[{"type":"function"}]`: `Unknown name "type" at 'tools[0]'`,
			`"tools":{"functionDeclarations":{"name":"f","parameters":` + schema + `}}`:           "parameters.properties[0].value'",
			`"tools":{"functionDeclarations":{"name":"f","parametersJsonSchema":` + schema + `}}`: "",
			`"toolConfig":{"functionCallingConfig":{"mode":"ANY","allowedFunctionNames":["f"]}}`:  "should be a subset",
			`"generationConfig":{"thinkingConfig":{"thinkingLevel":"low","thinkingBudget":9}}`:    "only one of",
		},
	} {
		for settings, words := range cases {
			t.Run(string(d)+"/"+settings, func(t *testing.T) {
				_, e := post(t, server, d, false, with(d, settings))
				wantRejection(t, e, map[bool]fakes.Rule{true: fakes.RuleShape}[words != ""], words)
			})
		}
	}
}

func TestGeminiGoesByTheModelsGeneration(t *testing.T) {
	const d = wire.Gemini
	server := start(t, fakes.Config{Respond: replying(call("f", `{}`))})
	thinking := with(d, `"generationConfig":{"thinkingConfig":{"thinkingLevel":"low"}}`)
	_, e := postTo(t, server, d, "/v1beta/models/gemini-2.5-flash:generateContent", thinking)
	wantRejection(t, e, fakes.RuleShape, "Thinking level is not supported")
	for model, newer := range map[string]bool{"gemini-2.5-flash": false, "gemini-3-flash-preview": true} {
		req := newRequest(t.Context(), server, d, true, envelope(d, true, user(d, "hi")))
		req.URL.Path = "/v1beta/models/" + model + ":streamGenerateContent"
		_, body := do(t, req)
		if e := last(server); (len(e.Frames) == 2) != newer || (e.Reply.Parts[0].ID != "") != newer || !e.Sent.Stop {
			t.Errorf("%s sent %s", model, body)
		}
	}
}

func TestAStringOverOpenAIsLimitIsAnOverflow(t *testing.T) {
	server := start(t, fakes.Config{})
	for _, d := range []wire.Dialect{wire.OpenAIChat, wire.OpenAIResponses} {
		_, e := post(t, server, d, false, envelope(d, false, user(d, strings.Repeat("x", 10<<20+1))))
		wantRejection(t, e, fakes.RuleWindow, "maximum length 10485760, but got a string with length 10485761")
	}
}

func TestTokensAreCountedAsTheWindowCountsThem(t *testing.T) {
	server := start(t, fakes.Config{Window: 1})
	for d, c := range map[wire.Dialect]struct{ path, body, want string }{
		wire.Anthropic:       {"/v1/messages/count_tokens", `{"model":"m","messages":[` + hi + `]}`, `{"input_tokens":%d}`},
		wire.OpenAIResponses: {"/v1/responses/input_tokens", `{"model":"m","input":"hi"}`, `"input_tokens":%d}`},
		wire.Gemini:          {"/v1beta/models/m:countTokens", `{"generateContentRequest":{"contents":{"parts":{"text":"hi"}}}}`, `{"totalTokens":%d,`},
	} {
		_, asked := post(t, server, d, false, envelope(d, false, user(d, "hi")))
		body, e := postTo(t, server, d, c.path, c.body)
		if !strings.Contains(body, fmt.Sprintf(c.want, asked.Request.Tokens)) || !e.Request.Listing || e.Request.Messages != nil {
			t.Errorf("%s: %s", d, body)
		}
	}
}

func TestCompressedBodies(t *testing.T) {
	const d = wire.OpenAIResponses
	server, valid := start(t, fakes.Config{}), envelope(d, false, hi)
	send := func(encoding string, body io.Reader) fakes.Exchange {
		plain, _ := io.ReadAll(body)
		req := newRequest(t.Context(), server, d, false, string(plain))
		req.Header.Set("Content-Encoding", encoding)
		do(t, req)
		return last(server)
	}
	for encoding, writer := range map[string]func(io.Writer) io.WriteCloser{
		"gzip":    func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
		"deflate": func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) },
		"zstd":    func(w io.Writer) io.WriteCloser { z, _ := zstd.NewWriter(w); return z },
	} {
		compress := func(text string) io.Reader {
			var compressed bytes.Buffer
			w := writer(&compressed)
			_, _ = io.WriteString(w, text)
			_ = w.Close()
			return &compressed
		}
		if e := send(encoding, compress(valid)); e.Rejection != nil || string(e.Request.Body) != valid {
			t.Errorf("%s: %+v", encoding, e.Rejection)
		}
		wantRejection(t, send(encoding, compress(valid+strings.Repeat(" ", fakes.MaxBodyBytes))), fakes.RuleWindow, "maximum size")
		wantRejection(t, send(encoding, strings.NewReader(valid)), fakes.RuleShape, encoding)
	}
	wantRejection(t, send("br", strings.NewReader(valid)), fakes.RuleShape, "only gzip, deflate and zstd")
}

func TestRoutesThatCodingAgentsTry(t *testing.T) {
	server := start(t, fakes.Config{})
	if status, _ := get(t, server.BaseURL(wire.OpenAIResponses)+"/responses", "Upgrade", "websocket"); status != http.StatusUpgradeRequired {
		t.Errorf("an upgrade got %d", status)
	}
	_, e := postTo(t, server, wire.Anthropic, "/messages", envelope(wire.Anthropic, false, hi))
	if wantRejection(t, e, "", ""); e.Seq != 1 {
		t.Error("the upgrade was journaled")
	}
}

func TestToolsInNamespacesAndInTheInput(t *testing.T) {
	const d, tools = wire.OpenAIResponses, `"tools":[{"type":"namespace","name":"mcp__td","tools":[{"type":"function","name":"lookup","description":"Finds.","parameters":{}}]}]`
	server := start(t, fakes.Config{Respond: replying(call("lookup", `{}`))})
	for _, request := range []string{with(d, tools), envelope(d, false, `{"type":"additional_tools","role":"developer",`+tools+`}`, hi)} {
		body, e := post(t, server, d, false, request)
		want := []wire.Tool{{Name: "lookup", Namespace: "mcp__td", Description: "Finds.", Parameters: "{}", Strict: true}}
		if !cmp.Equal(e.Request.Offered, want) || len(e.Request.Messages) != 1 || !strings.Contains(body, `"name":"lookup","namespace":"mcp__td"`) {
			t.Errorf("offered %+v, and got %s", e.Request.Offered, body)
		}
	}
}

func TestAConversationHoldsItsHistory(t *testing.T) {
	const d = wire.OpenAIResponses
	server := start(t, fakes.Config{Respond: replying(call("f", `{}`))})
	_, first := post(t, server, d, false, `{"model":"m","conversation":"conv_1","input":"start"}`)
	_, e := post(t, server, d, false, `{"model":"m","conversation":{"id":"conv_1"},"input":[`+answers(d, first.Reply)[0]+`]}`)
	if wantRejection(t, e, "", ""); !cmp.Equal(assistantParts(e.Request), first.Reply.Parts) {
		t.Errorf("the history is %+v", e.Request.Messages)
	}
}

func TestImagesInPromptsAndResults(t *testing.T) {
	const address = "data:image/png;base64,AA+/"
	const block, part = `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AA+/"}}`, `{"inline_data":{"mime_type":"image/png","data":"AA-_"}}`
	const item = `{"type":"input_image","image_url":"` + address + `"}`
	server := start(t, fakes.Config{})
	for d, messages := range map[wire.Dialect][]string{
		wire.Anthropic: {
			`{"role":"user","content":[` + block + `]}`, `{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f","input":{}}]}`,
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":[` + block + `]}]}`,
		},
		wire.OpenAIChat: {`{"role":"user","content":[{"type":"image_url","image_url":{"url":"` + address + `"}}]}`},
		wire.OpenAIResponses: {
			`{"role":"user","content":[` + item + `]}`, `{"type":"function_call","call_id":"a","name":"f","arguments":"{}"}`,
			`{"type":"function_call_output","call_id":"a","output":[` + item + `]}`,
		},
		wire.Gemini: {
			`{"parts":[` + part + `]}`, `{"role":"model","parts":[{"functionCall":{"id":"a","name":"f"}}]}`,
			`{"parts":[{"functionResponse":{"id":"a","name":"f","response":{},"parts":[` + part + `]}}]}`,
		},
	} {
		_, e := post(t, server, d, false, envelope(d, false, messages...))
		var got []string
		for _, message := range e.Request.Messages {
			for _, part := range message.Parts {
				if part.Kind == wire.Media {
					got = append(got, part.MediaType+" "+part.Data+" "+part.ID)
				}
			}
		}
		if want := []string{"image/png AA+/ ", "image/png AA+/ a"}[:(len(messages)+1)/2]; !cmp.Equal(got, want) || e.Rejection != nil {
			t.Errorf("%s: %q, %v", d, got, e.Rejection)
		}
	}
}

func TestCacheMarkersAreListedInOrder(t *testing.T) {
	const d, marker = wire.Anthropic, `"cache_control":{"type":"ephemeral"}`
	const block = `{"type":"text","text":"x",` + marker + `}`
	body := envelope(d, false, `{"role":"user","content":[{"type":"text","text":"x"},`+block+`]}`, hi)
	_, e := post(t, start(t, fakes.Config{}), d, false,
		`{`+marker+`,"system":[`+block+`],"tools":[{"name":"f","input_schema":{},`+marker+`}],`+body[1:])
	want := []wire.CacheMarker{{Path: "tools[0]", Message: -1}, {Path: "system[0]", Message: -1}, {Path: "messages[0].content[1]"}, {Message: 1}}
	if diff := cmp.Diff(want, e.Request.CacheMarkers); diff != "" {
		t.Error(diff)
	}
}

func TestHalfACharacterIsNotedOnEveryDialect(t *testing.T) {
	server := start(t, fakes.Config{})
	for _, d := range wire.Dialects() {
		for escaped, broken := range map[string]bool{`\ud83d\ude42`: false, `\\ud83d`: false, `\ud83d.`: true, `\ude42`: true} {
			_, e := post(t, server, d, false, strings.Replace(envelope(d, false, user(d, "HERE")), "HERE", escaped, 1))
			if e.Request.BrokenUnicode != broken {
				t.Errorf("%s: %s is broken: %t", d, escaped, !broken)
			}
		}
	}
}
