// Package anthropic is the Messages API.
package anthropic

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

// Codec implements dialect.Codec.
type Codec struct{}

// Route implements dialect.Codec. Some clients take the base URL to end in /v1, and so leave that out.
func (Codec) Route(r *http.Request, path string, req *wire.Request) bool {
	switch endpoint := strings.TrimPrefix(path, "/v1"); {
	case r.Method != http.MethodPost:
		return dialect.RouteListing(r, path, "/v1/models", req)
	case endpoint == "/messages/count_tokens":
		req.Listing, req.Counting = true, true
		return true
	default:
		return endpoint == "/messages"
	}
}

// Recognizes implements dialect.Codec.
func (Codec) Recognizes(r *http.Request) bool {
	return r.Header.Get("Anthropic-Version") != "" || r.Header.Get("X-Api-Key") != ""
}

// Key takes either style of authentication.
func (Codec) Key(r *http.Request) string {
	return cmp.Or(r.Header.Get("X-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
}

// Framer implements dialect.Codec.
func (Codec) Framer(*wire.Request) dialect.Framer { return dialect.SSE{} }

const ping = `{"type": "ping"}`

// Keepalive implements dialect.Codec.
func (Codec) Keepalive(int) dialect.Event { return dialect.Event{Name: "ping", Data: []byte(ping)} }

// UnknownEvent implements dialect.Codec.
func (Codec) UnknownEvent(int) dialect.Event {
	return dialect.Event{Name: "message_notice", Data: []byte(`{"type":"message_notice","notice":{}}`)}
}

// Count implements dialect.Codec.
func (Codec) Count(tokens int) []byte {
	return new(dialect.Buffer).Raw(`{"input_tokens":`).Int(tokens).Raw(`}`).Bytes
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
