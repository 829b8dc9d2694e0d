package script_test

import (
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/turndrill/turndrill/chaos/script"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

func read(t *testing.T, text string) fakes.Config {
	t.Helper()
	s, err := script.Read("s.yaml", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return s.Config()
}

func says(role wire.Role, part wire.Part) wire.Message {
	return wire.Message{Role: role, Parts: []wire.Part{part}}
}

var afterTool = &wire.Request{
	Dialect: wire.Gemini, Model: "m", System: "be kind", Tools: []string{"weather"}, Tokens: 50,
	Messages: []wire.Message{
		says(wire.User, wire.Part{Kind: wire.Text, Text: "first task"}),
		says(wire.Assistant, wire.Part{Kind: wire.Text, Text: "done"}),
		says(wire.User, wire.Part{Kind: wire.Text, Text: "weather in Bern?"}),
		says(wire.Assistant, wire.Part{Kind: wire.Call, Name: "weather"}),
		says(wire.Assistant, wire.Part{Kind: wire.Call, Name: "clock"}),
		says(wire.User, wire.Part{Kind: wire.Result, Text: "21 degrees"}),
		says(wire.User, wire.Part{Kind: wire.Result, Text: "noon"}),
	},
}

func TestConditions(t *testing.T) {
	for key, values := range map[string][2]string{
		"last_user_contains": {"Bern", "first"}, "last_user_matches": {`'\?$'`, "^Bern"}, "last_result_contains": {"21", "Bern"},
		"system_contains": {"kind", "Bern"}, "history_contains": {"first", "kind"}, "after_tool": {"weather", "other"},
		"offers_tool": {"weather", "clock"}, "has_tools": {"true", "false"}, "has_results": {"yes", "no"}, "stream": {"false", "true"},
		"model": {"m", "m2"}, "dialect": {"[anthropic, gemini]", "anthropic"}, "step": {"2", "3"}, "min_tokens": {"50", "51"},
	} {
		for i, want := range []string{"matched", script.NoMatchText} {
			cfg := read(t, fmt.Sprintf("rules: [{when: {%s: %s}, reply: matched}]", key, values[i]))
			if got := cfg.Respond(afterTool).Reply.Parts[0].Text; got != want {
				t.Errorf("%s: %s gave %q", key, values[i], got)
			}
		}
	}
}

func TestTimesThenTheNextRule(t *testing.T) {
	cfg, got := read(t, "rules: [{times: 2, reply: a}, {reply: b}]"), ""
	for range 4 {
		got += cfg.Respond(afterTool).Reply.Parts[0].Text
	}
	if got != "aabb" {
		t.Error(got)
	}
}

func TestOneScriptInManySpellings(t *testing.T) {
	const plain = "rules:\n  - reply:\n      calls: [{name: f, arguments: {z: 1.0, a: [true, null, '/']}}]\n      text: 🌍\n      usage: {cache_read: 30}\n"
	want := wire.Reply{
		Parts: []wire.Part{{Kind: wire.Text, Text: "🌍"}, {Kind: wire.Call, Name: "f", Arguments: `{"z":1.0,"a":[true,null,"/"]}`}},
		Usage: &wire.Usage{Input: 50, CacheRead: 30},
	}
	for _, text := range []string{
		plain,
		"\ufeff---\r\n" + strings.ReplaceAll(plain, "\n", "\r\n") + "---\r\n",
		strings.Replace(plain, "text: 🌍", "<<: {text: 🌍, usage: omit}", 1),
		"{\n\t\"rules\":[{\"reply\":{\"text\":\"\\ud83c\\udf0d\",\"usage\":{\"cache_read\":30},\n\t\t" +
			`"calls":[{"name":"f","arguments":{"z":1.0,"a":[true,null,"\/"]}}]}}]}`,
	} {
		if diff := cmp.Diff(want, read(t, text).Respond(afterTool).Reply); diff != "" {
			t.Errorf("%q:\n%s", text, diff)
		}
	}
}

func aliasBomb() string {
	text := "keys: &a0 [x, x, x, x, x, x, x, x, x]\nrules:\n"
	for i := range 12 {
		text += fmt.Sprintf("  - &a%d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	return text
}

var mistakes = map[string]string{
	"":                                     "s.yaml:1: the script is empty",
	"rule: []":                             `s.yaml:1: in the script: unknown key "rule"; the nearest is "rules"`,
	"rules:\n- when: {last_user: x}":       `s.yaml:2: in when: unknown key "last_user"`,
	"rules:\n- reply: a\n  fault: overlod": `s.yaml:3: unknown fault "overlod"; the nearest is "overloaded"`,
	"rules:\n- fault: {name: reset, at: txt}":             `the nearest is "text"`,
	"rules:\n- fault: {name: reset, wait: 1s}":            "has no wait to set",
	"rules:\n- fault: {name: retry_after, wait: 2}":       "wait must be a duration",
	"rules:\n- when: {step: 1}":                           "s.yaml:2: a rule needs a reply or a fault",
	"rules:\n- reply: a\n  reply: b":                      "s.yaml:3: the key \"reply\" is given twice",
	"rules:\n- reply: {chunk_chars: 0}":                   `chunk_chars must be a whole number from 1, but is "0"`,
	"rules:\n- reply: {calls: [{arguments: {}}]}":         "a call needs a name",
	"rules:\n- reply: {usage: {input: 1, cache_read: 2}}": "includes cached tokens",
	"rules:\n- {reply: a, when: {last_user_matches: (}}":  "missing closing )",
	"rules:\n- {reply: a, headers: {x: \"a\\r\\nb: c\"}}": "on one line",
	"rules:\n\t- reply: a":                                "indent with spaces",
	"{\"rules\": [\n{\"reply\": \"a\"}\n":                 "not valid YAML or JSON",
	"keys: a\n---\nkeys: b":                               "s.yaml:3: a second YAML document",
	"rules: &r [*r]":                                      "s.yaml:1:",
	"```yaml\nrules: []":                                  "Markdown fence",
	"rules:\n- reply:\u00a0a\n  times: 1":                 "no-break space",

	"rules:\n- reply: hi\n  fault: reset@arguments":                                 "s.yaml:3: reset can never strike: it is placed at arguments, and the rule's reply has no call",
	"rules:\n- reply: {call: {name: f}}\n  fault:\n  - reset@call:1\n  - early_end": "s.yaml:5: early_end can never strike: it is placed at text, and the rule's reply has no text",
	"rules:\n- when: {dialect: anthropic}\n  fault: slow_down":                      "s.yaml:3: slow_down can never strike: it occurs only on [openai-chat openai-responses], and the rule matches only [anthropic]",
	"rules:\n- fault: slow_down\ndialects: gemini":                                  "s.yaml:2: slow_down can never strike",
	"rules:\n- {fault: crlf, when: {stream: false}}":                                "s.yaml:2: crlf can never strike: it needs a stream",
	"dialects: gemini\nrules:\n- {reply: a, when: {dialect: anthropic}}":            "s.yaml:3: this rule can never match",
	"rules:\n- reply: a\n- {reply: b, when: {step: 2}}":                             "s.yaml:3: this rule is never reached: the rule on line 2 answers every request",
	"rules:\n- fault: overloaded:2\n- reply: b":                                     "even once its faults are spent",

	"rules:\n- when:\n  last_user_contains: x\n  reply: hi": `s.yaml:3: last_user_contains is a condition; indent it under "when"`,
	"rules:\n- reply: {\"answer\": 42}":                     "text that starts with { or [ needs quotes",
	"rules:\n- reply: [1, 2]":                               "text that starts with { or [ needs quotes",
	"rules:\n- reply:\n    text: {\"answer\": 42}":          "text that starts with { or [ needs quotes",

	"rules:\n- fault: {name: retry_after, at: text, wait: 5s}": "s.yaml:2: the wait would not be sent on anthropic",
	"incident: {name: reset, body: x}":                         "reset has its own body",
	"incident: {status: 200}":                                  "a status from 400 to 599",
	"incident: {name: reset, times: 2, for: 1s}":               "give times or for, not both",
	"incident:\n- reset:always\n- stall":                       "s.yaml:3: this fault is never reached",
	"incident: reset@call":                                     "no rule's reply has any call",

	aliasBomb(): "alias",
}

func TestMistakesAreNamed(t *testing.T) {
	for text, words := range mistakes {
		if _, err := script.Read("s.yaml", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%q gave %v; want %q", text, err, words)
		}
	}
}

func TestRulesThatCanActAreKept(t *testing.T) {
	for _, text := range []string{
		"rules: [{times: 2, fault: overloaded}, {when: {step: 2}, reply: a}, {reply: b}]",
		"rules: [{fault: [early_end, reset@end, stall, 'reset@frame:40']}]",
		"rules: [{reply: {parts: [{call: {name: f}}]}, fault: [reset@arguments, reset@call, output_limit]}]",
		"rules: [{when: {dialect: [anthropic, openai-chat], stream: true}, fault: [slow_down, crlf]}]",
	} {
		read(t, text)
	}
}

func TestAnIncidentPlaysInOrderOverEveryRule(t *testing.T) {
	run, server := play(t, `
incident:
- {status: 503, body: {error: {message: down}}, times: 2}
- {name: server_error, when: {last_user_contains: b}}
- auth_401
rules: [{when: {last_user_contains: a}, reply: A}, {reply: B}]`)
	defer server.Close()
	var got []int
	for _, text := range "abaabaa" {
		body := strings.NewReader(`{"model":"m","input":"` + string(text) + `"}`)
		response, err := http.Post(server.BaseURL(wire.OpenAIResponses)+"/responses", "application/json", body)
		if err != nil {
			t.Fatal(err)
		}
		_ = response.Body.Close()
		got = append(got, response.StatusCode, len(run.Problems()))
	}
	if diff := cmp.Diff([]int{503, 3, 503, 2, 200, 2, 200, 2, 500, 1, 401, 0, 200, 0}, got); diff != "" {
		t.Error(diff)
	}
}

func TestTooManyValuesAreRefusedInLittleMemory(t *testing.T) {
	for _, text := range []string{
		"keys: [" + strings.Repeat("1,", 2_000_000) + "]", "keys:\n" + strings.Repeat("- a\n", 1_000_000),
		"keys:\n" + strings.Repeat("-\n", 2_000_000), `{"keys":[` + strings.Repeat(`"",`, 1_300_000) + "]}",
		"keys: &a !!seq [" + strings.Repeat("[],", 1_300_000) + "]", strings.Repeat("a: 1\n", 800_000),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := script.Read("s.yaml", strings.NewReader(text))
		runtime.ReadMemStats(&after)
		if used := (after.TotalAlloc - before.TotalAlloc) >> 20; err == nil || used > 50 {
			t.Errorf("%.20q took %d MB and gave %v", text, used, err)
		}
	}
}

func TestLongTextIsOneValue(t *testing.T) {
	list := "[" + strings.Repeat("1,", 600_000) + "]"
	for _, reply := range []string{"'it''s, " + list + "'", `"\"` + list + `"`, "|\n    a\n\n    " + list, "a # " + list} {
		read(t, "rules:\n- reply: "+reply)
	}
}

func FuzzRead(f *testing.F) {
	for text := range mistakes {
		f.Add(text)
	}
	f.Add("models: [a, {id: b, window: 9}]\nstrict: {no_prefill: true}\nrules: [{when: {step: 2}, reply: {parts: [{call: {name: f, arguments: {a: 1}}}], usage: {}}}]")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := script.Read("s.yaml", strings.NewReader(text))
		if err == nil {
			s.Config().Respond(afterTool)
		} else if !strings.HasPrefix(err.Error(), "s.yaml:") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
