package fakes_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream"
	"github.com/google/go-cmp/cmp"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

var (
	strictest = fakes.Strict{ReasoningContent: true, ThoughtSignatures: true, ThinkingKept: true, NoPrefill: true, PrefixBinding: true, ResultsTogether: true, UniqueResults: true}
	forms     = map[string][]wire.Part{
		"text":            {text("héllo \"世界\" 🌍\n<done> and some more words")},
		"signed text":     {thought("let me think it over for a while"), text("an answer")},
		"parallel calls":  {thought("hm"), text("looking"), call("f", `{"topic":"alpha 🌍"}`), call("g", `{"n":1.0}`)},
		"thinking twice":  {thought("one"), call("f", `{"a":1}`), thought("two"), call("g", `{"b":2}`)},
		"redacted":        {{Kind: wire.Reasoning, Redacted: true}, call("f", `{}`)},
		"empty reasoning": {thought(""), text("an answer")},
		"compaction":      {{Kind: wire.Compaction}, text("an answer")},
		"odd id":          {{Kind: wire.Call, ID: "functions.lookup:0-" + strings.Repeat("x", 60), Name: "f", Arguments: `{}`}},
	}
)

func eachForm(t *testing.T, test func(t *testing.T, server *fakes.Server, d wire.Dialect)) {
	for name, parts := range forms {
		for _, d := range wire.Dialects() {
			t.Run(name+"/"+string(d), func(t *testing.T) {
				test(t, start(t, fakes.Config{Strict: strictest, Respond: replying(parts...)}), d)
			})
		}
	}
}

func TestFaithfulReplayDecodesToWhatWasIssued(t *testing.T) {
	eachForm(t, func(t *testing.T, server *fakes.Server, d wire.Dialect) {
		body, issued := secondRequest(t, server, d)
		_, second := post(t, server, d, false, body)
		wantRejection(t, second, "", "")
		if diff := cmp.Diff(issued.Parts, assistantParts(second.Request)); diff != "" || len(issued.Parts) == 0 {
			t.Errorf("issued %d parts; the replay differs:\n%s", len(issued.Parts), diff)
		}
	})
}

func TestStreamsAreWellFormedAndJournaled(t *testing.T) {
	eachForm(t, func(t *testing.T, server *fakes.Server, d wire.Dialect) {
		body, e := post(t, server, d, true, envelope(d, true, user(d, "start")))
		var journaled string
		for i, frame := range e.Frames {
			journaled += string(frame.Data)
			head, data, _ := strings.Cut(string(frame.Data), "data: ")
			if d == wire.Bedrock {
				message, _ := eventstream.NewDecoder().Decode(bytes.NewReader(frame.Data), nil) // A bad frame has no JSON.
				head, data = "", string(message.Payload)
			}
			var event struct {
				Type string
				Seq  int `json:"sequence_number"`
			}
			if err := json.Unmarshal([]byte(data), &event); err != nil && data != "[DONE]\n\n" {
				t.Errorf("frame %d: %v: %s", i, err, data)
			}
			if (head != "" && head != "event: "+event.Type+"\n") || (d == wire.OpenAIResponses && event.Seq != i) {
				t.Errorf("frame %d is mislabelled: %s", i, frame.Data)
			}
		}
		if journaled != body || len(e.Frames) != e.PlannedFrames {
			t.Errorf("the journal has %d of %d frames, or other bytes than the client got", len(e.Frames), e.PlannedFrames)
		}
		if !e.Sent.End || !e.Sent.Stop || len(e.Sent.Whole) != len(e.Reply.Parts) || e.Sent.Usage == (d == wire.OpenAIChat) {
			t.Errorf("sent %+v of %d parts", e.Sent, len(e.Reply.Parts))
		}
		for _, part := range e.Reply.Parts {
			if !strings.Contains(body, part.Signature) || !strings.Contains(body, part.ID) {
				t.Errorf("the stream lacks the id or signature of %+v", part)
			}
		}
	})
}

func TestInterleavedFragmentsAlternateAndAddUp(t *testing.T) {
	reply := wire.Reply{Parts: []wire.Part{call("f", `{"a":"1234"}`), call("g", `{"b":"5678"}`)}, ChunkChars: 4, Interleave: true}
	server := start(t, fakes.Config{Respond: func(*wire.Request) fakes.Response { return fakes.Response{Reply: reply} }})
	for d, pattern := range map[wire.Dialect]string{
		wire.OpenAIChat:      `"index":(\d),"function":\{"arguments":("(?:[^"\\]|\\.)*")`,
		wire.OpenAIResponses: `"output_index":(\d),"delta":("(?:[^"\\]|\\.)*")`,
	} {
		body, _ := post(t, server, d, true, envelope(d, true, user(d, "go")))
		order, arguments := "", map[string]string{}
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(body, -1) {
			var fragment string
			_ = json.Unmarshal([]byte(match[2]), &fragment)
			order, arguments[match[1]] = order+match[1], arguments[match[1]]+fragment
		}
		if order != "010101" || arguments["0"] != `{"a":"1234"}` || arguments["1"] != `{"b":"5678"}` {
			t.Errorf("%s: fragments came as %s and made %v", d, order, arguments)
		}
	}
}

func TestOnlyAnthropicTakesReasoningFromAnotherServer(t *testing.T) {
	cfg := fakes.Config{Respond: replying(thought("hm"), call("f", `{}`))}
	for _, d := range []wire.Dialect{wire.Anthropic, wire.OpenAIResponses, wire.Gemini} {
		body, _ := secondRequest(t, start(t, cfg), d)
		if _, e := post(t, start(t, cfg), d, false, body); d == wire.Anthropic {
			wantRejection(t, e, "", "")
		} else {
			wantRejection(t, e, fakes.RuleReasoning, "")
		}
	}
}

func TestTamperedReplay(t *testing.T) {
	const thinking, signed = `\{"type":"thinking"[^}]*\},`, `,"thoughtSignature":"[^"]*"`
	for _, c := range []struct {
		d        wire.Dialect
		strict   fakes.Strict
		old, new string
		words    string // empty if it is accepted
	}{
		{wire.Anthropic, fakes.Strict{}, `"one"`, `"uno"`, "cannot be modified"},
		{wire.Anthropic, fakes.Strict{}, `"signature":"....`, `"signature":"AAAA`, "Invalid `signature`"},
		{wire.Anthropic, fakes.Strict{}, `,"signature":"[^"]*"`, ``, "signature: Field required"},
		{wire.Anthropic, fakes.Strict{}, thinking, ``, ""},
		{wire.Anthropic, fakes.Strict{ThinkingKept: true}, thinking, ``, "Expected `thinking`"},
		{wire.Anthropic, fakes.Strict{ThinkingKept: true}, `(\{"type":"tool_use".*?"direct"\}\},)(` + thinking + `)`, `$2$1`, "cannot be modified"},
		{wire.Anthropic, fakes.Strict{}, `"start"`, `"begin"`, ""},
		{wire.Anthropic, fakes.Strict{PrefixBinding: true}, `"start"`, `"begin"`, "different conversation"},
		{wire.Anthropic, fakes.Strict{PrefixBinding: true}, `"start"`, `[{"type":"text","text":"start","cache_control":{"type":"ephemeral"}}]`, ""},
		{wire.OpenAIChat, fakes.Strict{ReasoningContent: true}, `,"reasoning_content":"onetwo"`, ``, "Missing `reasoning_content`"},
		{wire.OpenAIResponses, fakes.Strict{}, `"encrypted_content":"....`, `"encrypted_content":"AAAA`, "could not be verified"},
		{wire.OpenAIResponses, fakes.Strict{}, `\{"id":"rs_.*?\]\},`, ``, "without its required 'reasoning' item"},
		{wire.OpenAIResponses, fakes.Strict{}, `\{"id":"rs_.*?\]\},|"id":"fc_\w+",`, ``, ""},
		{wire.OpenAIResponses, fakes.Strict{}, `,\{"id":"fc_.*`, `,{"role":"user","content":"hi"}]}`, "required following item"},
		{wire.OpenAIResponses, fakes.Strict{}, `"id":"fc_\w+",`, ``, ""},
		{wire.Gemini, fakes.Strict{}, signed, ``, ""},
		{wire.Gemini, fakes.Strict{ThoughtSignatures: true}, signed, ``, "missing a thought_signature"},
		{wire.Gemini, fakes.Strict{ThoughtSignatures: true}, signed, `,"thought_signature":"skip_thought_signature_validator"`, ""},
		{wire.Gemini, fakes.Strict{ThoughtSignatures: true}, signed + `(.*)\]\}$`, `$1,{"role":"user","parts":[{"text":"next"}]}]}`, ""},
	} {
		t.Run(fmt.Sprintf("%s/%s", c.d, c.old), func(t *testing.T) {
			server := start(t, fakes.Config{Strict: c.strict, Respond: replying(forms["thinking twice"]...)})
			body, _ := secondRequest(t, server, c.d)
			tampered := regexp.MustCompile(c.old).ReplaceAllString(body, c.new)
			if tampered == body {
				t.Fatalf("the pattern changed nothing in %s", body)
			}
			rule := fakes.RuleReasoning
			if c.words == "" {
				rule = ""
			}
			_, e := post(t, server, c.d, false, tampered)
			wantRejection(t, e, rule, c.words)
		})
	}
}

func TestGeminiTakesSignaturesInURLSafeBase64(t *testing.T) {
	server := start(t, fakes.Config{Respond: replying(thought("hm"), call("f", `{}`))})
	// One signature in twenty has neither of the two characters that differ.
	for range 20 {
		body, issued := secondRequest(t, server, wire.Gemini)
		_, e := post(t, server, wire.Gemini, false, strings.NewReplacer("+", "-", "/", "_").Replace(body))
		if diff := cmp.Diff(issued.Parts, assistantParts(e.Request)); diff != "" {
			t.Fatal(e.Rejection, diff)
		}
	}
}

func TestStoredItems(t *testing.T) {
	const d = wire.OpenAIResponses
	server := start(t, fakes.Config{Respond: replying(thought("hm"), call("f", `{"a":1}`))})
	ask := func(settings string) (id, reasoning, item, result string, issued wire.Reply) {
		body, e := post(t, server, d, false, `{"model":"m","input":"start"`+settings+`}`)
		ids := regexp.MustCompile(`(resp|rs|fc)_\w+`).FindAllString(body, -1)
		return ids[0], ids[1], ids[2], answers(d, e.Reply)[0], e.Reply
	}
	id, reasoning, item, result, issued := ask("")
	reference := func(id string) string { return `{"type":"item_reference","id":"` + id + `"}` }
	for _, body := range []string{
		envelope(d, false, user(d, "start"), reference(reasoning), reference(item), result),
		envelope(d, false, user(d, "start"), `{"type":"reasoning","summary":[],"id":"`+reasoning+`"}`, `{"id":"`+item+`"}`, result),
		`{"model":"m","previous_response_id":"` + id + `","input":[` + result + `]}`,
	} {
		_, e := post(t, server, d, false, body)
		if diff := cmp.Diff(issued.Parts, assistantParts(e.Request)); diff != "" || e.Rejection != nil || e.Request.Messages[0].Parts[0].Text != "start" {
			t.Errorf("%s: %v\n%s", body, e.Rejection, diff)
		}
	}
	_, e := post(t, server, d, false, `{"model":"m","previous_response_id":"`+id+`","input":"and now?"}`)
	wantRejection(t, e, fakes.RulePairing, "No tool output found")

	id, reasoning, item, result, _ = ask(`,"store":false`)
	_, e = post(t, server, d, false, `{"model":"m","store":false,"input":[`+reference(reasoning)+`,`+reference(item)+`,`+result+`]}`)
	wantRejection(t, e, fakes.RuleReasoning, "Items are not persisted")
	_, e = post(t, server, d, false, `{"model":"m","previous_response_id":"`+id+`","input":[`+result+`]}`)
	wantRejection(t, e, fakes.RuleShape, "Previous response with id")
}

func TestUsageInEachDialectsAccounting(t *testing.T) {
	reply := wire.Reply{Parts: []wire.Part{text("hi")}, Usage: &wire.Usage{Input: 1000, CacheRead: 700, CacheWrite: 200, Output: 50, Reasoning: 20}}
	server := start(t, fakes.Config{Window: 100, Respond: func(*wire.Request) fakes.Response { return fakes.Response{Reply: reply} }})
	for d, want := range map[wire.Dialect]string{
		wire.Anthropic:       `"input_tokens":100,"cache_creation_input_tokens":200,"cache_read_input_tokens":700,"output_tokens":50`,
		wire.OpenAIChat:      `"prompt_tokens":1000,"completion_tokens":50,"total_tokens":1050,"prompt_tokens_details":{"cached_tokens":700`,
		wire.OpenAIResponses: `"input_tokens":1000,"input_tokens_details":{"cached_tokens":700,"cache_write_tokens":200},"output_tokens":50`,
		wire.Gemini:          `"promptTokenCount":1000,"cachedContentTokenCount":700,"candidatesTokenCount":30,"thoughtsTokenCount":20,"totalTokenCount":1050`,
	} {
		for _, stream := range []bool{false, true} {
			request := envelope(d, stream, user(d, "go"))
			if d == wire.OpenAIChat && stream {
				request = `{"stream_options":{"include_usage":true},` + request[1:]
			}
			if body, e := post(t, server, d, stream, request); !strings.Contains(body, want) || !e.Sent.Usage {
				t.Errorf("%s lacks %s:\n%s", d, want, body)
			}
		}
	}
}

func TestEstimateIsAlikeAcrossDialectsAndEscapes(t *testing.T) {
	arguments := `{"q":"` + strings.Repeat("<é>", 1000) + `"}`
	server := start(t, fakes.Config{Respond: replying(text("looking"), call("f", arguments))})
	want := fakes.EstimateTokens(arguments)
	for _, d := range wire.Dialects() {
		body, _ := secondRequest(t, server, d)
		_, plain := post(t, server, d, false, body)
		escape := `\u003c`
		if d == wire.OpenAIChat || d == wire.OpenAIResponses {
			escape = `\\u003c`
		}
		_, escaped := post(t, server, d, false, strings.NewReplacer("<", escape, "é", `\u00e9`).Replace(body))
		if got := plain.Request.Tokens; got != escaped.Request.Tokens || got < want || got > want+40 {
			t.Errorf("%s: %d tokens, or %d escaped; want a little over %d", d, got, escaped.Request.Tokens, want)
		}
	}
}
