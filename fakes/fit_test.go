package fakes_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

func answerFor(schema string) string {
	req := &wire.Request{Options: wire.Options{JSONAnswer: true, AnswerSchema: schema}}
	return fakes.Fit(req, wire.Reply{Parts: []wire.Part{text("Hello there")}}).Parts[0].Text
}

func TestAnAnswerFitsItsSchema(t *testing.T) {
	for _, source := range []string{
		`{"type":"object","properties":{"why":{"type":"string"},"score":{"type":"integer","minimum":10,"maximum":100}},"required":["why","score"],"additionalProperties":false}`,
		`{"type":"array","minItems":3,"uniqueItems":true,"items":{"type":"string","maxLength":4}}`,
		`{"properties":{"a":{"enum":["x","y"]},"b":{"const":7},"c":{"type":["null","boolean"]},"d":{"type":"string","minLength":40}},"required":["a","b","c","d"]}`,
		`{"type":"array","prefixItems":[{"type":"number","exclusiveMinimum":0,"exclusiveMaximum":1},{"type":"integer","multipleOf":5,"minimum":7},{"type":"integer","maximum":-3}]}`,
		`{"type":"string","pattern":"^[A-Z]{2}-\\d+(a|bc)$","minLength":9}`,
		`{"$ref":"#/$defs/node","$defs":{"node":{"type":"object","required":["next","all"],"properties":{"next":{"anyOf":[{"$ref":"#/$defs/node"},{"type":"null"}]},"all":{"type":"array","items":{"$ref":"#/$defs/node"}}}}}}`,
		`{"allOf":[{"properties":{"a":{"type":"string"}},"required":["a"]},{"$ref":"#/$defs/b"}],"$defs":{"b":{"properties":{"b":{"type":"number"}},"required":["b"]}}}`,
	} {
		var schema jsonschema.Schema
		if err := json.Unmarshal([]byte(source), &schema); err != nil {
			t.Fatal(err)
		}
		resolved, err := schema.Resolve(nil)
		if err != nil {
			t.Fatal(err)
		}
		var value any
		answer := answerFor(source)
		if err := json.Unmarshal([]byte(answer), &value); err != nil {
			t.Errorf("%s is not JSON", answer)
		} else if err := resolved.Validate(value); err != nil {
			t.Errorf("%s: %v", answer, err)
		}
	}
}

func TestASchemaThatNothingSmallFitsGetsABoundedAnswer(t *testing.T) {
	for _, schema := range []string{
		`{"$ref":"#"}`, `{"type":"array","minItems":1e12,"items":{"$ref":"#"}}`, `{"type":"string","minLength":1e15,"pattern":"a*"}`,
		`{"properties":{"a":{"$ref":"#"},"b":{"$ref":"#"}},"required":["a","b"]}`, `{"type":"number","multipleOf":1e-320,"minimum":5}`,
	} {
		if answer := answerFor(schema); len(answer) > 4<<20 || !json.Valid([]byte(answer)) {
			t.Errorf("%s got %d bytes: %.80s", schema, len(answer), answer)
		}
	}
}

func TestEachDialectAsksForASchemaInItsOwnWay(t *testing.T) {
	const schema = `{"type":"object","properties":{"why":{"type":"string"},"n":{"type":"integer"}}}`
	server := start(t, fakes.Config{})
	for d, settings := range map[wire.Dialect]string{
		wire.Anthropic:       `"output_config":{"format":{"type":"json_schema","schema":` + schema + `}}`,
		wire.OpenAIChat:      `"response_format":{"type":"json_schema","json_schema":{"name":"x","schema":` + schema + `}}`,
		wire.OpenAIResponses: `"text":{"format":{"type":"json_schema","name":"x","schema":` + schema + `}}`,
		wire.Gemini: `"generationConfig":{"responseMimeType":"application/json","responseSchema":` +
			strings.NewReplacer("object", "OBJECT", "string", "STRING", "integer", "INTEGER").Replace(schema) + `}`,
	} {
		if _, e := post(t, server, d, false, with(d, settings)); e.Sent.Text != `{"why":"Hello from turndrill.","n":1}` {
			t.Errorf("%s answered %s, %v", d, e.Sent.Text, e.Rejection)
		}
	}
}

func TestFit(t *testing.T) {
	offered := []wire.Tool{{Name: "search", BuiltIn: true}, {Name: "f"}, {Name: "g", Parameters: `{"properties":{"q":{"type":"string"}}}`}}
	f, g, answer := call("f", `{"a":"0123456789"}`), call("g", `{}`), text("Grüße aus 東京")
	parts := func(parts ...wire.Part) wire.Reply { return wire.Reply{Parts: parts} }
	for name, c := range map[string]struct {
		options     wire.Options
		given, want wire.Reply
	}{
		"nothing asked":     {wire.Options{MaxOutputTokens: 99}, parts(answer, f, g), parts(answer, f, g)},
		"no tools":          {wire.Options{ToolsOff: true}, parts(f), parts(text(fakes.DefaultText))},
		"one at a time":     {wire.Options{SerialCalls: true}, parts(f, g), parts(f)},
		"any tool":          {wire.Options{MustCall: true}, parts(answer), parts(call("f", `{}`))},
		"one tool":          {wire.Options{MustCall: true, CallOneOf: []string{"g"}}, parts(answer, f), parts(call("g", `{"q":"Grüße aus 東京"}`))},
		"JSON already":      {wire.Options{JSONAnswer: true, AnswerSchema: `{"type":"object"}`}, parts(text(`[1]`)), parts(text(`[1]`))},
		"JSON of any shape": {wire.Options{JSONAnswer: true}, parts(text("Hi")), parts(text(`{"answer":"Hi"}`))},
		"limit in text":     {wire.Options{MaxOutputTokens: 4}, parts(answer, f), wire.Reply{Parts: []wire.Part{text("Grüße aus 東")}, Stop: wire.StopLength}},
		"limit in a call":   {wire.Options{MaxOutputTokens: 2}, parts(f), wire.Reply{Parts: []wire.Part{call("f", `{"a":"0`)}, Stop: wire.StopLength, CutCall: true}},
	} {
		req := &wire.Request{Options: c.options, Tools: []string{"search", "f", "g"}, Offered: offered}
		if diff := cmp.Diff(c.want, fakes.Fit(req, c.given)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}
