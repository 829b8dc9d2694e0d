// Package openai is what Chat Completions and Responses share: keys, errors and the model list.
package openai

import (
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

const invalidRequest = "invalid_request_error"

// Shared implements the part of dialect.Codec that is the same for both APIs.
type Shared struct{}

// Key implements dialect.Codec.
func (Shared) Key(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

// Stamp implements dialect.Codec.
func (Shared) Stamp(header http.Header, requestID string, _ *wire.Error) {
	header["X-Request-Id"] = []string{requestID}
}

// AppendError writes the object that goes under "error".
func AppendError(b *dialect.Buffer, e wire.Error) *dialect.Buffer {
	return b.Raw(`{"message":`).Str(e.Message).Raw(`,"type":`).Str(e.Type).
		Raw(`,"param":`).StrOrNull(e.Param).Raw(`,"code":`).StrOrNull(e.Code).Raw(`}`)
}

// ErrorBody implements dialect.Codec.
func (Shared) ErrorBody(e wire.Error, _ string) []byte {
	return AppendError(new(dialect.Buffer).Raw(`{"error":`), e).Raw(`}`).Bytes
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

// BadKey echoes the key with its middle starred out, or whole if it is short.
func (Shared) BadKey(key string) wire.Error {
	if key == "" {
		return wire.Error{Status: http.StatusUnauthorized, Type: invalidRequest, Message: "You didn't provide an API key. " +
			"You need to provide your API key in an Authorization header using Bearer auth (i.e. Authorization: Bearer YOUR_KEY)."}
	}
	return wire.Error{
		Status: http.StatusUnauthorized, Type: invalidRequest, Code: "invalid_api_key",
		Message: "Incorrect API key provided: " + wire.MaskKey(key) + ". You can find your API key at https://platform.openai.com/account/api-keys.",
	}
}

// BadJSON implements dialect.Errors.
func (Shared) BadJSON(cause error) wire.Error {
	return Refuse(dialect.Shape, "", "", "We could not parse the JSON body of your request. (%v)", cause).Error
}

// NoRoute implements dialect.Errors.
func (Shared) NoRoute(method, path string) wire.Error {
	return wire.Error{Status: http.StatusNotFound, Type: invalidRequest, Message: fmt.Sprintf("Invalid URL (%s %s)", method, path)}
}

// NoModel implements dialect.Errors.
func (Shared) NoModel(model string) wire.Error {
	return wire.Error{
		Status: http.StatusNotFound, Type: invalidRequest, Code: "model_not_found",
		Message: "The model `" + model + "` does not exist or you do not have access to it.",
	}
}

// TooLarge implements dialect.Errors.
func (Shared) TooLarge(limit int) wire.Error {
	return wire.Error{
		Status: http.StatusRequestEntityTooLarge, Type: invalidRequest, Code: "request_too_large",
		Message: fmt.Sprintf("Request too large: the body exceeds the maximum size of %d bytes.", limit),
	}
}

// Refuse is a 400 about a parameter.
func Refuse(rule dialect.Rule, param, code, format string, args ...any) *dialect.Refusal {
	refusal := dialect.Refuse(rule, invalidRequest, format, args...)
	refusal.Error.Param, refusal.Error.Code = param, code
	return refusal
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
	return Refuse(dialect.ID, param, "string_above_max_length",
		"Invalid '%s': string too long. Expected a string with maximum length %d, but got a string with length %d instead.",
		param, limit, utf8.RuneCountInString(id))
}

// DecodeSettings reads the settings that both APIs spell alike.
func DecodeSettings(req *wire.Request, body jsontree.Value) {
	req.Model, req.Stream, req.RawTools = body.Get("model").Str(), body.Get("stream").True(), body.Get("tools").Raw()
	req.Options.SerialCalls = body.Get("parallel_tool_calls").False()
	req.Options.ToolsOff = body.Get("tool_choice").Str() == "none"
	req.Options.ServiceTier = body.Get("service_tier").Str()
	req.Options.PromptCacheKey = body.Get("prompt_cache_key").Str()
}
