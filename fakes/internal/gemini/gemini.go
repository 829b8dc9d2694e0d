// Package gemini is the Gemini API's generateContent.
package gemini

import (
	"net/http"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

// Codec implements dialect.Codec.
type Codec struct{}

// Route implements dialect.Codec.
func (Codec) Route(r *http.Request, path string, req *wire.Request) bool {
	version, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	base := "/" + version + "/models"
	if version != "v1" && version != "v1beta" && version != "v1alpha" {
		return false
	}
	if r.Method != http.MethodPost {
		return dialect.RouteListing(r, path, base, req)
	}
	name, found := strings.CutPrefix(path, base+"/")
	colon := strings.LastIndexByte(name, ':')
	if !found || colon < 1 {
		return false
	}
	switch name[colon+1:] {
	case "generateContent":
	case "streamGenerateContent":
		req.Stream = r.URL.Query().Get("alt") == "sse"
	case "countTokens":
		req.Listing, req.Counting = true, true
	default:
		return false
	}
	req.Model = name[:colon]
	return true
}

// Recognizes implements dialect.Codec.
func (Codec) Recognizes(r *http.Request) bool {
	return r.Header.Get("X-Goog-Api-Key") != "" || r.URL.Query().Has("key")
}

// isOlder reports whether a model is from before Gemini 3. One of another name counts as current.
func isOlder(model string) bool {
	return strings.HasPrefix(model, "gemini-1.") || strings.HasPrefix(model, "gemini-2.")
}

// Key implements dialect.Codec.
func (Codec) Key(r *http.Request) string {
	if key := r.Header.Get("X-Goog-Api-Key"); key != "" {
		return key
	}
	return r.URL.Query().Get("key")
}

// Stamp implements dialect.Codec. Gemini sends no request id.
func (Codec) Stamp(http.Header, string, *wire.Error) {}

// Framer implements dialect.Codec.
func (Codec) Framer(*wire.Request) dialect.Framer { return dialect.SSE{CRLF: true} }

// Keepalive implements dialect.Codec.
func (Codec) Keepalive(int) dialect.Event { return dialect.Event{} }

// UnknownEvent implements dialect.Codec.
func (Codec) UnknownEvent(int) dialect.Event { return dialect.Event{} }

// Count implements dialect.Codec.
func (Codec) Count(tokens int) []byte {
	return promptDetails(new(dialect.Buffer).Raw(`{"totalTokens":`).Int(tokens), tokens).Raw(`}`).Bytes
}

// Model implements dialect.Codec.
func (Codec) Model(model dialect.Model) []byte {
	b := new(dialect.Buffer).Raw(`{"name":`).Str("models/" + model.ID).Raw(`,"version":"001","displayName":`).Str(model.ID)
	if model.Window > 0 {
		b.Raw(`,"inputTokenLimit":`).Int(model.Window)
	}
	return b.Raw(`,"supportedGenerationMethods":["generateContent","countTokens"]}`).Bytes
}

// Models implements dialect.Codec.
func (c Codec) Models(models []dialect.Model) []byte {
	b := new(dialect.Buffer).Raw(`{"models":[`)
	for i, model := range models {
		b.Comma(i).Raw(string(c.Model(model)))
	}
	return b.Raw(`]}`).Bytes
}
