package fakes_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// history is a list of messages, and the rule that refuses it, if any does.
type history struct {
	name     string
	messages []string
	rule     fakes.Rule
	words    string
}

func list(messages ...string) []string { return messages }

const hi = `{"role":"user","content":"hi"}`

func anthropicHistories() []history {
	const use, result, words = `{"type":"tool_use","id":"a","name":"f","input":{}}`, `{"type":"tool_result","tool_use_id":"a","content":"ok"}`, `{"type":"text","text":"x"}`
	const marked = `{"type":"text","text":"x","cache_control":{"type":"ephemeral"}}`
	from := func(role string, blocks ...string) string {
		return `{"role":"` + role + `","content":[` + strings.Join(blocks, ",") + `]}`
	}
	named := func(block, id string) string { return strings.Replace(block, `"a"`, quote(id), 1) }
	long := strings.Repeat("x", 80)
	return []history{
		{"results in any order, then text", list(hi, from("assistant", use, named(use, long)), from("user", named(result, long), result, words)), "", ""},
		{"merged messages", list(hi, hi, from("assistant", use), from("assistant", named(use, "b")), from("user", result), from("user", named(result, "b"))), "", ""},
		{"system role, image, empty last assistant", list(hi, from("system", words), from("user", `{"type":"image","source":{}}`), from("assistant")), "", ""},
		{"empty earlier assistant", list(hi, from("assistant"), hi), fakes.RuleShape, "messages.1: all messages must have non-empty content"},
		{"lone surrogate", list(`{"role":"user","content":"cut \ud83d"}`), fakes.RuleShape, "no low surrogate"},
		{"half a character", list(`{"role":"user","content":"cut ` + "🙂"[:2] + `"}`), fakes.RuleShape, "not valid UTF-8"},
		{"four cache markers", list(from("user", marked, marked, marked, marked)), "", ""},
		{"five cache markers", list(from("user", marked, marked, marked, marked, marked)), fakes.RuleShape, "maximum of 4 blocks with cache_control may be provided. Found 5."},
		{"image as a data URL", list(from("user", `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"data:image/png;base64,AA=="}}`)), fakes.RuleShape, "invalid base64"},
		{"missing result", list(hi, from("assistant", use), hi), fakes.RulePairing, "messages.1: `tool_use` ids were found without `tool_result` blocks immediately after: a."},
		{"text before result", list(hi, from("assistant", use), from("user", words, result)), fakes.RulePairing, "immediately after"},
		{"orphan result", list(from("user", result)), fakes.RulePairing, "messages.0.content.0: unexpected `tool_use_id`"},
		{"duplicate result", list(hi, from("assistant", use), from("user", result, result)), fakes.RulePairing, "single result"},
		{"duplicate call", list(hi, from("assistant", use), from("user", result), from("assistant", use), from("user", result)), fakes.RuleID, "must be unique"},
		{"id characters", list(hi, from("assistant", named(use, "f.x:0")), from("user", named(result, "f.x:0"))), fakes.RuleID, "should match pattern"},
		{"arguments as text", list(hi, from("assistant", strings.Replace(use, "{}", `"{}"`, 1)), from("user", result)), fakes.RuleShape, "valid dictionary"},
		{"empty text", list(from("user", words, `{"type":"text","text":""}`)), fakes.RuleShape, "must be non-empty"},
		{"blank message", list(`{"role":"user","content":" \n"}`), fakes.RuleShape, "non-whitespace"},
		{"empty user", list(from("user")), fakes.RuleShape, "non-empty content"},
		{"unknown field", list(`{"role":"user","content":"x","name":"n"}`), fakes.RuleShape, "messages.0.name: Extra inputs"},
		{"unknown block field", list(from("user", `{"type":"text","text":"x","index":0}`)), fakes.RuleShape, "messages.0.content.0.text.index: Extra inputs"},
		{"foreign block", list(from("user", `{"type":"input_text","text":"x"}`)), fakes.RuleShape, "Input tag 'input_text'"},
		{"foreign role", list(from("tool", words)), fakes.RuleShape, "role"},
		{"no messages", nil, fakes.RuleShape, "at least one"},
	}
}

func chatHistories() []history {
	calls := func(id string) string {
		return `{"role":"assistant","content":null,"tool_calls":[{"id":"` + id + `","type":"function","function":{"name":"f","arguments":""}}]}`
	}
	result := func(id string) string { return `{"role":"tool","tool_call_id":"` + id + `","content":""}` }
	long := strings.Repeat("x", 41)
	return []history{
		{"id of 40, result twice", list(hi, hi, calls(long[1:]), result(long[1:]), result(long[1:])), "", ""},
		{"unknown field, image", list(`{"role":"user","extra":1,"content":[{"type":"image_url","image_url":{"url":"data:,"}}]}`), "", ""},
		{"missing result", list(hi, calls("a"), hi), fakes.RulePairing, "did not have response messages: a"},
		{"missing last result", list(hi, calls("a")), fakes.RulePairing, "did not have response messages: a"},
		{"orphan result", list(hi, result("a")), fakes.RulePairing, "preceeding"},
		{"result of an earlier call", list(hi, calls("a"), result("a"), calls("b"), result("a")), fakes.RulePairing, "not found in 'tool_calls'"},
		{"long id", list(hi, calls(long), result(long)), fakes.RuleID, "maximum length 40, but got a string with length 41"},
		{"image in a result", list(hi, calls("a"), `{"role":"tool","tool_call_id":"a","content":[{"type":"image_url","image_url":{"url":"data:,"}}]}`), fakes.RuleShape, "only allowed for messages with role 'user'"},
		{"no calls", list(hi, `{"role":"assistant","content":"x","tool_calls":[]}`), fakes.RuleShape, "empty array"},
		{"null content", list(hi, `{"role":"assistant","content":null}`), fakes.RuleShape, "got null"},
		{"foreign block", list(`{"role":"assistant","content":[{"type":"thinking","thinking":"x"}]}`), fakes.RuleShape, "Invalid value: 'thinking'"},
		{"arguments as an object", list(hi, strings.Replace(calls("a"), `""}`, `{}}`, 1), result("a")), fakes.RuleShape, "function.arguments"},
	}
}

func responsesHistories() []history {
	calls := func(id, more string) string {
		return `{"type":"function_call","call_id":"` + id + `","name":"f","arguments":"{}"` + more + `}`
	}
	result := func(id string) string { return `{"type":"function_call_output","call_id":"` + id + `","output":"ok"}` }
	long := strings.Repeat("x", 65)
	return []history{
		{"late result, id of 64", list(hi, calls(long[1:], `,"id":"fc_1"`), hi, result(long[1:])), "", ""},
		{"built-in tool, file", list(`{"type":"web_search_call","id":"ws_1"}`, `{"role":"user","content":[{"type":"input_file","file_id":"f"}]}`), "", ""},
		{"missing result", list(hi, calls("a", "")), fakes.RulePairing, "No tool output found for function call a."},
		{"orphan result", list(hi, result("a")), fakes.RulePairing, "No tool call found"},
		{"long id", list(hi, calls(long, ""), result(long)), fakes.RuleID, "maximum length 64"},
		{"id prefix", list(hi, calls("a", `,"id":"toolu_1"`), result("a")), fakes.RuleID, "begins with 'fc'"},
		{"duplicate item", list(hi, calls("a", `,"id":"fc_1"`), calls("b", `,"id":"fc_1"`), result("a"), result("b")), fakes.RuleID, "Duplicate item"},
		{"unknown field", list(`{"role":"assistant","content":"x","tool_calls":[]}`), fakes.RuleShape, "Unknown parameter: 'input[0].tool_calls'"},
		{"input text from the model", list(`{"role":"assistant","content":[{"type":"input_text","text":"x"}]}`), fakes.RuleShape, "'output_text'"},
		{"a field of OpenAI's own client", list(`{"role":"user","content":"x","internal_chat_message_metadata_passthrough":{}}`), "", ""},
		{"result of a tool search", list(hi, `{"type":"tool_search_call","call_id":"a"}`, result("a")), "", ""},
		{"no summary", list(`{"type":"reasoning","id":"rs_1"}`), fakes.RuleShape, "input[0].summary"},
	}
}

func geminiHistories() []history {
	const use, result, words = `{"functionCall":{"name":"f","args":{}}}`, `{"function_response":{"name":"f","response":{}}}`, `{"text":"x"}`
	from := func(role string, parts ...string) string {
		return `{"role":"` + role + `","parts":[` + strings.Join(parts, ",") + `]}`
	}
	ask := from("user", words)
	return []history{
		{"a content per chunk", list(ask, from("model", use), from("model", use), from("model", `{"text":""}`), from("user", result, result, words)), "", ""},
		{"results apart", list(ask, from("model", use, use), from("user", result), from("user", result)), "", ""},
		{"no role, image", list(`{"parts":[{"inline_data":{"data":""}}]}`), "", ""},
		{"too few results", list(ask, from("model", use, use), from("user", result)), fakes.RulePairing, "number of function response parts"},
		{"too few, and on", list(ask, from("model", use, use), from("user", result), from("model", words), from("user", result)), fakes.RulePairing, "number of"},
		{"no result", list(ask, from("model", use), ask), fakes.RulePairing, "number of function response parts"},
		{"orphan result", list(ask, from("user", result)), fakes.RulePairing, "function response turn comes immediately"},
		{"call first", list(from("model", use), from("user", result)), fakes.RulePairing, "function call turn comes immediately"},
		{"no parts", list(ask, from("model"), ask), fakes.RuleShape, "contents[1].parts: contents.parts must not be empty"},
		{"empty part", list(from("user", `{}`)), fakes.RuleShape, "required oneof field 'data'"},
		{"unknown field", list(from("user", `{"type":"text","text":"x"}`)), fakes.RuleShape, `Unknown name "type" at 'contents[0].parts[0]'`},
		{"foreign role", list(from("assistant", words)), fakes.RuleShape, "valid role"},
		{"result as text", list(ask, from("model", use), from("user", strings.Replace(result, "{}", `"ok"`, 1))), fakes.RuleShape, "protobuf.Struct"},
	}
}

func histories() map[wire.Dialect][]history {
	return map[wire.Dialect][]history{
		wire.Anthropic: anthropicHistories(), wire.OpenAIChat: chatHistories(), wire.OpenAIResponses: responsesHistories(), wire.Gemini: geminiHistories(),
	}
}

func TestHistories(t *testing.T) {
	server := start(t, fakes.Config{})
	for d, cases := range histories() {
		for _, c := range cases {
			t.Run(string(d)+"/"+c.name, func(t *testing.T) {
				body, e := post(t, server, d, false, envelope(d, false, c.messages...))
				wantRejection(t, e, c.rule, c.words)
				var response struct{ Error struct{ Message string } }
				if err := json.Unmarshal([]byte(body), &response); err != nil || !strings.Contains(response.Error.Message, c.words) {
					t.Errorf("the client got %s", body)
				}
			})
		}
	}
}

func TestRulesThatAreOptions(t *testing.T) {
	tools := `{"reasoning_effort":"low","tools":[{"type":"function","function":{"name":"f"}}],`
	for _, c := range []struct {
		d      wire.Dialect
		strict fakes.Strict
		body   string
		rule   fakes.Rule
	}{
		{wire.Anthropic, fakes.Strict{NoPrefill: true}, envelope(wire.Anthropic, false, hi, `{"role":"assistant","content":"x"}`), fakes.RuleShape},
		{wire.Gemini, fakes.Strict{NoPrefill: true}, `{"contents":{"role":"model","parts":{"text":"x"}}}`, fakes.RuleShape},
		{wire.Gemini, fakes.Strict{ResultsTogether: true}, envelope(wire.Gemini, false, geminiHistories()[1].messages...), fakes.RulePairing},
		{wire.OpenAIChat, fakes.Strict{NoEmptyMessages: true}, envelope(wire.OpenAIChat, false, hi, `{"role":"assistant","content":""}`, hi), fakes.RuleShape},
		{wire.OpenAIChat, fakes.Strict{ToolSettingsNeedTools: true}, `{"tools":[],` + envelope(wire.OpenAIChat, false, hi)[1:], fakes.RuleShape},
		{wire.OpenAIResponses, fakes.Strict{ToolSettingsNeedTools: true}, `{"model":"m","input":"hi","tool_choice":"none"}`, fakes.RuleShape},
		{wire.OpenAIResponses, fakes.Strict{ObjectArguments: true}, `{"model":"m","input":[` +
			`{"type":"function_call","call_id":"c","name":"f","arguments":"[1]"},{"type":"function_call_output","call_id":"c","output":"x"}]}`,
			fakes.RuleShape},
		{wire.OpenAIChat, fakes.Strict{UniqueResults: true}, envelope(wire.OpenAIChat, false, chatHistories()[0].messages...), fakes.RulePairing},
		{wire.OpenAIChat, fakes.Strict{NoToolsWithReasoning: true}, tools + envelope(wire.OpenAIChat, false, hi)[1:], fakes.RuleShape},
	} {
		_, e := post(t, start(t, fakes.Config{}), c.d, false, c.body)
		wantRejection(t, e, "", "")
		_, e = post(t, start(t, fakes.Config{Strict: c.strict}), c.d, false, c.body)
		wantRejection(t, e, c.rule, "")
	}
}

func TestAnthropicSettings(t *testing.T) {
	server := start(t, fakes.Config{})
	for settings, words := range map[string]string{
		`"temperature":1`: "temperature",
		`"thinking":{"type":"enabled","budget_tokens":100}`:              "1024",
		`"thinking":{"type":"enabled","budget_tokens":2000}`:             "must be greater than",
		`"tool_choice":{"type":"none","disable_parallel_tool_use":true}`: "disable_parallel_tool_use",
	} {
		_, e := post(t, server, wire.Anthropic, false, "{"+settings+","+envelope(wire.Anthropic, false, hi)[1:])
		wantRejection(t, e, fakes.RuleShape, words)
	}
}

func TestRefusalsOnEveryDialect(t *testing.T) {
	for _, d := range wire.Dialects() {
		valid := envelope(d, false, user(d, strings.Repeat("x", 400)))
		keyWord := map[bool]string{true: "security token", false: "key"}[d == wire.Bedrock]
		for _, c := range []struct {
			cfg   fakes.Config
			body  string
			rule  fakes.Rule
			words string
		}{
			{fakes.Config{Keys: []string{"sk-dummy-0123456789"}, Models: []fakes.Model{{ID: "m", Window: 103}}}, valid, "", ""},
			{fakes.Config{Models: []fakes.Model{{ID: "m", Window: 102}}}, valid, fakes.RuleWindow, ""},
			{fakes.Config{Keys: []string{"other"}}, valid, fakes.RuleKey, keyWord},
			{fakes.Config{Models: []fakes.Model{{ID: "other"}}}, valid, fakes.RuleModel, "model"},
			{fakes.Config{Dialects: []wire.Dialect{map[bool]wire.Dialect{true: wire.Anthropic, false: wire.Gemini}[d == wire.Gemini]}}, valid, fakes.RuleRoute, "POST"},
			{fakes.Config{}, valid[:len(valid)-1], fakes.RuleShape, "JSON"},
			{fakes.Config{}, "[]", fakes.RuleShape, "JSON object"},
			{fakes.Config{}, strings.Repeat("[", 100_000), fakes.RuleShape, "nested deeper"},
		} {
			_, e := post(t, start(t, c.cfg), d, false, c.body)
			wantRejection(t, e, c.rule, c.words)
		}
	}
}

func TestBodyOverTheLimitIsRefusedUnread(t *testing.T) {
	server := start(t, fakes.Config{})
	req := newRequest(t.Context(), server, wire.Anthropic, false, "")
	never, closer := io.Pipe()
	defer closer.Close()
	req.Body, req.ContentLength = never, fakes.MaxBodyBytes+1
	if status, _ := do(t, req); status != http.StatusRequestEntityTooLarge {
		t.Errorf("got %d", status)
	}
	wantRejection(t, last(server), fakes.RuleWindow, "maximum size")
}

func TestSettingsAreDecoded(t *testing.T) {
	server := start(t, fakes.Config{})
	for d, c := range map[wire.Dialect]struct {
		settings string
		want     wire.Options
	}{
		wire.Anthropic: {
			`"system":[{"type":"text","text":"be kind"}],"tools":[{"name":"f","input_schema":{}}],"output_config":{"effort":"low"},"thinking":{"type":"adaptive","display":"omitted"},` +
				`"tool_choice":{"type":"auto","disable_parallel_tool_use":true}`,
			wire.Options{MaxOutputTokens: 2000, Effort: "low", Summary: "omitted", SerialCalls: true},
		},
		wire.OpenAIResponses: {
			`"instructions":"be kind","tools":[{"type":"function","name":"f"}],"reasoning":{"effort":"high","summary":"auto"},"parallel_tool_calls":false,` +
				`"include":["x"],"service_tier":"flex","prompt_cache_key":"k","tool_choice":"none"`,
			wire.Options{Effort: "high", Summary: "auto", SerialCalls: true, ToolsOff: true, Include: []string{"x"}, ServiceTier: "flex", PromptCacheKey: "k"},
		},
		wire.Gemini: {
			`"system_instruction":{"parts":[{"text":"be kind"}]},"tools":[{"functionDeclarations":[{"name":"f"}]}],` +
				`"generationConfig":{"maxOutputTokens":9,"thinkingConfig":{"thinkingLevel":"LOW","include_thoughts":true}}`,
			wire.Options{MaxOutputTokens: 9, Effort: "low", IncludeThoughts: true},
		},
	} {
		_, e := post(t, server, d, false, "{"+c.settings+","+envelope(d, false, user(d, "hi"))[1:])
		req := e.Request
		if diff := cmp.Diff(c.want, req.Options); diff != "" || req.System != "be kind" || !cmp.Equal(req.Tools, []string{"f"}) {
			t.Errorf("%s: system %q, tools %v\n%s", d, req.System, req.Tools, diff)
		}
		if string(req.Messages[0].Raw) != user(d, "hi") || !strings.Contains(c.settings, ":"+string(req.RawTools)+",") {
			t.Errorf("%s: raw message %s, raw tools %s", d, req.Messages[0].Raw, req.RawTools)
		}
	}
}
