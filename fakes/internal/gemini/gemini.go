// Package gemini is the Gemini API's generateContent.
package gemini

import (
	"fmt"
	"net/http"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

// Codec implements dialect.Codec.
type Codec struct{}

// Key implements dialect.Codec.
func (Codec) Key(r *http.Request) string {
	if key := r.Header.Get("X-Goog-Api-Key"); key != "" {
		return key
	}
	return r.URL.Query().Get("key")
}

// Stamp implements dialect.Codec. Gemini sends no request id.
func (Codec) Stamp(http.Header, string, *wire.Error) {}

// ErrorBody implements dialect.Codec.
func (Codec) ErrorBody(e wire.Error, _ string) []byte {
	b := new(dialect.Buffer).Raw(`{"error":{"code":`).Int(e.Status).Raw(`,"message":`).Str(e.Message).Raw(`,"status":`).Str(e.Type)
	if e.Details != "" {
		b.Raw(`,"details":`).Raw(e.Details)
	}
	return b.Raw(`}}`).Bytes
}

// ErrorFrame implements dialect.Codec.
func (c Codec) ErrorFrame(e wire.Error, _ *dialect.Plan, _ int) []byte {
	if e.Form == wire.FormBare {
		return append(c.ErrorBody(e, ""), '\n')
	}
	return new(dialect.Buffer).Event("").Raw(string(c.ErrorBody(e, ""))).Raw("\n\n").Bytes
}

// Keepalive implements dialect.Codec.
func (Codec) Keepalive(int) []byte { return nil }

// UnknownEvent implements dialect.Codec.
func (Codec) UnknownEvent(int) []byte { return nil }

// Model implements dialect.Codec.
func (Codec) Model(model dialect.Model) []byte {
	b := new(dialect.Buffer).Raw(`{"name":`).Str("models/" + model.ID).Raw(`,"version":"001","displayName":`).Str(model.ID)
	if model.Window > 0 {
		b.Raw(`,"inputTokenLimit":`).Int(model.Window)
	}
	return b.Raw(`,"supportedGenerationMethods":["generateContent"]}`).Bytes
}

// Models implements dialect.Codec.
func (c Codec) Models(models []dialect.Model) []byte {
	b := new(dialect.Buffer).Raw(`{"models":[`)
	for i, model := range models {
		b.Comma(i).Raw(string(c.Model(model)))
	}
	return b.Raw(`]}`).Bytes
}

// BadKey implements dialect.Errors.
func (Codec) BadKey(string) wire.Error {
	e := refuse(dialect.Shape, "API key not valid. Please pass a valid API key.").Error
	e.Details = `[{"@type":"type.googleapis.com/google.rpc.ErrorInfo","reason":"API_KEY_INVALID","domain":"googleapis.com"}]`
	return e
}

// BadJSON implements dialect.Errors.
func (Codec) BadJSON(cause error) wire.Error {
	return refuse(dialect.Shape, "Invalid JSON payload received. %v", cause).Error
}

// NoRoute implements dialect.Errors.
func (Codec) NoRoute(method, path string) wire.Error {
	return wire.Error{Status: http.StatusNotFound, Type: "NOT_FOUND", Message: fmt.Sprintf("Not found: %s %s", method, path)}
}

// NoModel implements dialect.Errors.
func (Codec) NoModel(model string) wire.Error {
	return wire.Error{Status: http.StatusNotFound, Type: "NOT_FOUND", Message: "models/" + model + " is not found for API version v1beta, " +
		"or is not supported for generateContent. Call ListModels to see the list of available models and their supported methods."}
}

// TooLarge implements dialect.Errors.
func (Codec) TooLarge(limit int) wire.Error {
	return refuse(dialect.Shape, "Request payload size exceeds the limit: %d bytes.", limit).Error
}

// Overflow implements dialect.Errors.
func (Codec) Overflow(tokens, window int) wire.Error {
	return refuse(dialect.Shape, "The input token count (%d) exceeds the maximum number of tokens allowed (%d).", tokens, window).Error
}

func refuse(rule dialect.Rule, format string, args ...any) *dialect.Refusal {
	return dialect.Refuse(rule, "INVALID_ARGUMENT", format, args...)
}
