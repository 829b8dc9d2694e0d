// Package openai is what Chat Completions and Responses share: keys, errors and the model list.
package openai

import (
	"cmp"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

// Shared implements the part of dialect.Codec that is the same for both APIs.
type Shared struct{}

// Recognizes implements dialect.Codec. OpenAI's clients need send nothing but a bearer token.
func (Shared) Recognizes(*http.Request) bool { return false }

// Framer implements dialect.Codec.
func (Shared) Framer(*wire.Request) dialect.Framer { return dialect.SSE{} }

// Key implements dialect.Codec.
func (Shared) Key(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

// Stamp implements dialect.Codec.
func (Shared) Stamp(header http.Header, requestID string, _ *wire.Error) {
	header["X-Request-Id"] = []string{requestID}
}

// Model implements dialect.Codec.
func (Shared) Model(model dialect.Model) []byte {
	return new(dialect.Buffer).Raw(`{"id":`).Str(model.ID).Raw(`,"object":"model","created":1767225600,"owned_by":"system"}`).Bytes
}

// Models implements dialect.Codec.
func (s Shared) Models(models []dialect.Model) []byte {
	b := new(dialect.Buffer).Raw(`{"object":"list","data":[`)
	for i, model := range models {
		b.Comma(i).Raw(string(s.Model(model)))
	}
	return b.Raw(`]}`).Bytes
}

// Count implements dialect.Codec. Only Responses has a route for it.
func (Shared) Count(tokens int) []byte {
	return new(dialect.Buffer).Raw(`{"object":"response.input_tokens","input_tokens":`).Int(tokens).Raw(`}`).Bytes
}

// Refuse is a 400 about a parameter.
func Refuse(rule dialect.Rule, param, code, format string, args ...any) *dialect.Refusal {
	return &dialect.Refusal{Rule: rule, Error: Invalid(param, code, format, args...)}
}

// Unknown refuses a parameter that the API does not have.
func Unknown(param string) *dialect.Refusal {
	return Refuse(dialect.Shape, param, "unknown_parameter", "Unknown parameter: '%s'.", param)
}

// Missing refuses a request that lacks a parameter.
func Missing(param string) *dialect.Refusal {
	return Refuse(dialect.Shape, param, "missing_required_parameter", "Missing required parameter: '%s'.", param)
}

// WrongType refuses a parameter that is absent or not of the expected type.
func WrongType(param, expected string, got jsontree.Value) *dialect.Refusal {
	if got.Raw() == nil {
		return Missing(param)
	}
	return Refuse(dialect.Shape, param, "invalid_type", "Invalid type for '%s': expected %s.", param, expected)
}

// WrongValue refuses a parameter that is none of the supported values.
func WrongValue(param, got string, supported ...string) *dialect.Refusal {
	return Refuse(dialect.Shape, param, "invalid_value", "Invalid value: '%s'. Supported values are: '%s'.", got, strings.Join(supported, "', '"))
}

// EmptyArray refuses an array with no elements.
func EmptyArray(param string) *dialect.Refusal {
	return Refuse(dialect.Shape, param, "empty_array",
		"Invalid '%s': empty array. Expected an array with minimum length 1, but got an empty array instead.", param)
}

// LongID refuses an id over the limit.
func LongID(param, id string, limit int) *dialect.Refusal {
	return &dialect.Refusal{Rule: dialect.ID, Error: TooLong(param, utf8.RuneCountInString(id), limit)}
}

// LongestText is the most characters in one string of a conversation.
const LongestText = 10 << 20

// CheckLength refuses a string of the conversation that is over the limit. param names it.
func CheckLength(text string, param ...string) *dialect.Refusal {
	if len(text) <= LongestText || utf8.RuneCountInString(text) <= LongestText {
		return nil
	}
	tooLong := TooLong(strings.Join(param, ""), utf8.RuneCountInString(text), LongestText)
	return &dialect.Refusal{Rule: dialect.Window, Error: tooLong}
}

// CheckToolChoice refuses a choice that is in another API's form, or that no tool on offer can meet.
func CheckToolChoice(req *wire.Request, choice jsontree.Value) *dialect.Refusal {
	kind := cmp.Or(choice.Str(), choice.Get("type").Str())
	name, unoffered := dialect.Unoffered(req)
	switch {
	case choice.IsString() && kind != "none" && kind != "auto" && kind != "required",
		choice.IsObject() && (kind == "auto" || kind == "any" || kind == "tool"):
		return WrongValue("tool_choice", kind, "none", "auto", "required")
	case unoffered:
		return Refuse(dialect.Shape, "tool_choice", "", "Tool choice '%s' not found in 'tools' parameter.", name)
	case req.Options.MustCall && len(req.Tools) == 0:
		return Refuse(dialect.Shape, "tool_choice", "", "Tool choice 'required' must be specified with 'tools' parameter.")
	}
	return nil
}

// DecodeFormat reads the format that an answer must have. Chat nests the schema one level deeper.
func DecodeFormat(req *wire.Request, format jsontree.Value) {
	req.Options.JSONAnswer = strings.HasPrefix(format.Get("type").Str(), "json_")
	req.Options.AnswerSchema = cmp.Or(format.Get("json_schema"), format).Get("schema").JSON()
}

// decodeToolChoice reads either API's form. Chat nests names, and the allowed tools, one level deeper.
func decodeToolChoice(options *wire.Options, choice jsontree.Value) {
	addName := func(tool jsontree.Value) {
		if name := cmp.Or(tool.Get("function"), tool.Get("custom"), tool).Get("name").Str(); name != "" {
			options.MustCall, options.CallOneOf = true, append(options.CallOneOf, name)
		}
	}
	options.ToolsOff, options.MustCall = choice.Str() == "none", choice.Str() == "required"
	addName(choice)
	if allowed := cmp.Or(choice.Get("allowed_tools"), choice); allowed.Get("mode").Str() == "required" {
		for _, tool := range allowed.Get("tools").Items() {
			addName(tool)
		}
	}
}

// DecodeSettings reads the settings that both APIs spell alike.
func DecodeSettings(req *wire.Request, body jsontree.Value) {
	// On Azure, a deployment in the path outranks the model in the body.
	req.Model = cmp.Or(req.Model, body.Get("model").Str())
	req.Stream, req.RawTools = body.Get("stream").True(), body.Get("tools").Raw()
	req.Options.SerialCalls = body.Get("parallel_tool_calls").False()
	decodeToolChoice(&req.Options, body.Get("tool_choice"))
	req.Options.ServiceTier = body.Get("service_tier").Str()
	req.Options.PromptCacheKey = body.Get("prompt_cache_key").Str()
}

// BelowMinimum refuses a whole number that is too small.
func BelowMinimum(param string, least, got int) *dialect.Refusal {
	return Refuse(dialect.Shape, param, "integer_below_min_value",
		"Invalid '%s': integer below minimum value. Expected a value >= %d, but got %d instead.", param, least, got)
}
