// Package anthropic is the Messages API.
package anthropic

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

const invalidRequest = "invalid_request_error"

// Codec implements dialect.Codec.
type Codec struct{}

// Key takes either style of authentication.
func (Codec) Key(r *http.Request) string {
	return cmp.Or(r.Header.Get("X-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
}

// Stamp implements dialect.Codec.
func (Codec) Stamp(header http.Header, requestID string, failure *wire.Error) {
	header["Request-Id"] = []string{requestID}
	// Nothing attests the header's value on errors that carry a code, such as a spent tier.
	if failure != nil && failure.Code == "" {
		passing := failure.Status == http.StatusTooManyRequests || failure.Status >= http.StatusInternalServerError
		header.Set("X-Should-Retry", strconv.FormatBool(passing))
	}
}

// ErrorBody implements dialect.Codec.
func (Codec) ErrorBody(e wire.Error, requestID string) []byte {
	b := new(dialect.Buffer).Raw(`{"type":"error","error":{"type":`).Str(e.Type).Raw(`,"message":`).Str(e.Message)
	if e.Code != "" {
		b.Raw(`,"details":{"error_code":`).Str(e.Code).Raw(`}`)
	}
	return b.Raw(`},"request_id":`).Str(requestID).Raw(`}`).Bytes
}

// ErrorFrame implements dialect.Codec.
func (c Codec) ErrorFrame(e wire.Error, _ *dialect.Plan, _ int) []byte {
	body := c.ErrorBody(e, dialect.NewID("req_", dialect.MixedCase, 24))
	return new(dialect.Buffer).Event("error").Raw(string(body)).Raw("\n\n").Bytes
}

// Keepalive implements dialect.Codec.
func (Codec) Keepalive(int) []byte { return []byte("event: ping\ndata: {\"type\": \"ping\"}\n\n") }

// UnknownEvent implements dialect.Codec.
func (Codec) UnknownEvent(int) []byte {
	return []byte("event: message_notice\ndata: {\"type\":\"message_notice\",\"notice\":{}}\n\n")
}

// Model implements dialect.Codec.
func (Codec) Model(model dialect.Model) []byte {
	b := new(dialect.Buffer).Raw(`{"type":"model","id":`).Str(model.ID).Raw(`,"display_name":`).Str(model.ID)
	if model.Window > 0 {
		b.Raw(`,"max_input_tokens":`).Int(model.Window)
	} else {
		b.Raw(`,"max_input_tokens":null`)
	}
	return b.Raw(`,"max_tokens":null,"capabilities":null,"line":null,"lifecycle":"active",` +
		`"created_at":"2026-01-01T00:00:00Z","deprecated_at":null,"retires_at":null}`).Bytes
}

// Models implements dialect.Codec.
func (c Codec) Models(models []dialect.Model) []byte {
	b := new(dialect.Buffer).Raw(`{"data":[`)
	for i, model := range models {
		b.Comma(i).Raw(string(c.Model(model)))
	}
	return b.Raw(`],"has_more":false,"first_id":`).Str(models[0].ID).Raw(`,"last_id":`).Str(models[len(models)-1].ID).Raw(`}`).Bytes
}

// BadKey implements dialect.Errors.
func (Codec) BadKey(string) wire.Error {
	return wire.Error{Status: http.StatusUnauthorized, Type: "authentication_error", Message: "invalid x-api-key"}
}

// BadJSON implements dialect.Errors.
func (Codec) BadJSON(cause error) wire.Error {
	return refuse(dialect.Shape, "The request body is not valid JSON: %v", cause).Error
}

// NoRoute implements dialect.Errors.
func (Codec) NoRoute(method, path string) wire.Error {
	return wire.Error{Status: http.StatusNotFound, Type: "not_found_error", Message: fmt.Sprintf("Not found: %s %s", method, path)}
}

// NoModel implements dialect.Errors.
func (Codec) NoModel(model string) wire.Error {
	return wire.Error{Status: http.StatusNotFound, Type: "not_found_error", Message: "model: " + model}
}

// TooLarge implements dialect.Errors.
func (Codec) TooLarge(int) wire.Error {
	return wire.Error{Status: http.StatusRequestEntityTooLarge, Type: "request_too_large", Message: "Request exceeds the maximum size"}
}

// Overflow implements dialect.Errors.
func (Codec) Overflow(tokens, window int) wire.Error {
	return refuse(dialect.Shape, "prompt is too long: %d tokens > %d maximum", tokens, window).Error
}

func refuse(rule dialect.Rule, format string, args ...any) *dialect.Refusal {
	return dialect.Refuse(rule, invalidRequest, format, args...)
}
