package sdktest

import (
	"encoding/base64"
	"strconv"
	"testing"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// The contents are: user; model with a thought, text and two calls; user with two responses.
func TestGeminiHistories(t *testing.T) {
	const (
		reply, results = "contents.1.parts", "contents.2.parts"
		signature      = reply + ".2.thoughtSignature"

		user        = `{"role":"user","parts":[{"text":"More."}]}`
		model       = `{"role":"model","parts":[{"text":"Done."}]}`
		placeholder = "skip_thought_signature_validator"
		mismatch    = "Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn."
		orphan      = "Please ensure that function response turn comes immediately after a function call turn."
		unsigned    = "Function call is missing a thought_signature in functionCall parts. This is required for tools to work correctly, and missing " +
			"thought_signature may lead to degraded model performance. Additional data, function call `default_api:weather` , position 2."
	)
	signed := fakes.Strict{ThoughtSignatures: true}
	judge(t, wire.Gemini, []history{
		{name: "as the SDK built it"},
		{name: "one response missing", edit: arrange(results, 0), refusal: mismatch},
		{name: "one response too many", edit: arrange(results, 0, 1, 1), refusal: mismatch},
		{name: "text in place of responses", edit: arrange("contents", 0, 1, user), refusal: mismatch},
		{name: "responses reversed", edit: arrange(results, 1, 0)},
		{name: "text after responses", edit: arrange(results, 0, 1, `{"text":"Also this."}`)},
		{name: "no ids", edit: remove(reply+".2.functionCall.id", reply+".3.functionCall.id", results+".0.functionResponse.id", results+".1.functionResponse.id")},
		{
			name: "responses in two contents", edit: all(arrange("contents", 0, 1, 2, 2), arrange(results, 0), arrange("contents.3.parts", 1)),
			option: fakes.Strict{ResultsTogether: true}, refusal: mismatch,
		},
		{name: "orphan responses", edit: arrange("contents", 0, model, 2), refusal: orphan},
		{name: "opens with responses", edit: arrange("contents", 2), refusal: orphan},
		{name: "opens with calls", edit: arrange("contents", 1, 2), refusal: "Please ensure that function call turn comes immediately after a user turn or after a function response turn."},
		{name: "calls after responses", edit: arrange("contents", 0, 1, 2, 1, 2)},
		{name: "two user contents", edit: arrange("contents", user, 0, 1, 2, user)},
		{name: "model last", edit: arrange("contents", 0, 1, 2, model), option: fakes.Strict{NoPrefill: true}, refusal: "Requests ending with a model turn are not supported."},

		{name: "signature dropped", edit: remove(signature), option: signed, refusal: unsigned},
		{name: "signature dropped in an earlier step", edit: all(arrange("contents", 0, 1, 2, 1, 2), remove(signature)), option: signed, refusal: unsigned},
		{name: "signature on the second call", edit: all(duplicate(signature, reply+".3.thoughtSignature"), remove(signature)), option: signed, refusal: unsigned},
		{name: "signature dropped in an old turn", edit: all(remove(signature), arrange("contents", 0, 1, 2, model, user)), option: signed},
		{name: "thought dropped", edit: remove(reply + ".0"), option: signed},
		{name: "forged signature", edit: setEach(`"AAAA"`, signature), refusal: "Corrupted thought signature."},
		{name: "placeholder", edit: setEach(strconv.Quote(placeholder), signature), option: signed},
		{name: "placeholder as bytes", edit: setEach(strconv.Quote(base64.StdEncoding.EncodeToString([]byte(placeholder))), signature), option: signed},
		{name: "snake case", edit: all(duplicate(signature, reply+".2.thought_signature"), remove(signature)), option: signed},

		{name: "no parts", edit: arrange("contents.0.parts"), refusal: "* GenerateContentRequest.contents[0].parts: contents.parts must not be empty."},
		{name: "empty part", edit: set(reply+".-1", "{}"), refusal: "* GenerateContentRequest.contents[1].parts[4].data: required oneof field 'data' must have one initialized field"},
		{name: "empty text", edit: set(reply+".-1", `{"text":""}`)},
		{name: "no role", edit: remove("contents.0.role")},
		{name: "assistant role", edit: setEach(`"assistant"`, "contents.1.role"), refusal: "role"},
		{name: "response as a string", edit: setEach(`"sunny"`, results+".0.functionResponse.response"), refusal: "function_response.response"},
		{name: "unknown field", edit: set(reply+".1.type", `"text"`), refusal: `Unknown name "type" at 'contents[1].parts[1]'`},
	})
}
