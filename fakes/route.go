package fakes

import (
	"net/http"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/anthropic"
	"github.com/turndrill/turndrill/fakes/internal/chat"
	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/gemini"
	"github.com/turndrill/turndrill/fakes/internal/responses"
	"github.com/turndrill/turndrill/fakes/wire"
)

const strayPrefix = "/td-"

var (
	codecs = map[wire.Dialect]dialect.Codec{
		wire.Anthropic:       anthropic.Codec{},
		wire.OpenAIChat:      chat.Codec{},
		wire.OpenAIResponses: responses.Codec{},
		wire.Gemini:          gemini.Codec{},
	}
	endpoints = map[string]wire.Dialect{
		"/v1/messages":         wire.Anthropic,
		"/v1/chat/completions": wire.OpenAIChat,
		"/v1/responses":        wire.OpenAIResponses,
	}
)

func (c *Config) serves(d wire.Dialect) bool {
	return len(c.Dialects) == 0 || slices.Contains(c.Dialects, d)
}

// ownPath strips the prefix from a path.
func (c *Config) ownPath(path string) (string, bool) {
	rest, found := strings.CutPrefix(path, c.Prefix)
	return rest, found && (rest == "" || rest[0] == '/')
}

func (c *Config) isStray(path string) bool {
	_, own := c.ownPath(path)
	return strings.HasPrefix(path, strayPrefix) && (c.Prefix == "" || !own)
}

// route fills in what the URL says. If it names no endpoint, req still gets the likeliest
// dialect, so that the client can read the error.
func (c *Config) route(r *http.Request, req *wire.Request) bool {
	path, own := c.ownPath(r.URL.Path)
	if d, found := endpoints[path]; found {
		req.Dialect = d
		return own && r.Method == http.MethodPost && c.serves(d)
	}
	req.Dialect = c.guess(r)
	version, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	collection, name, _ := strings.Cut(rest, "/")
	beta := version == "v1beta" || version == "v1alpha"
	if !own || collection != "models" || (version != "v1" && !beta) {
		return false
	}
	if beta || r.Method != http.MethodGet {
		req.Dialect = wire.Gemini
	}
	if r.Method == http.MethodGet {
		req.Listing, req.Model = true, name
		return c.serves(req.Dialect)
	}
	model, plain := strings.CutSuffix(name, ":generateContent")
	model, streamed := strings.CutSuffix(model, ":streamGenerateContent")
	req.Model, req.Stream = model, streamed && r.URL.Query().Get("alt") == "sse"
	return r.Method == http.MethodPost && plain != streamed && model != "" && c.serves(wire.Gemini)
}

// guess tells the vendor by its headers, since Anthropic and OpenAI list models at one path.
func (c *Config) guess(r *http.Request) wire.Dialect {
	switch {
	case len(c.Dialects) == 1:
		return c.Dialects[0]
	case r.Header.Get("Anthropic-Version") != "" || r.Header.Get("X-Api-Key") != "":
		return wire.Anthropic
	case r.Header.Get("X-Goog-Api-Key") != "" || r.URL.Query().Has("key"):
		return wire.Gemini
	case c.serves(wire.OpenAIChat):
		return wire.OpenAIChat
	}
	return wire.OpenAIResponses
}

// window returns a model's context window, and whether the model is offered.
func (c *Config) window(id string) (int, bool) {
	for _, model := range c.Models {
		if model.ID == id {
			return model.Window, true
		}
	}
	return c.Window, len(c.Models) == 0
}

// listing is the body for a request for the model list, or for one model.
func (c *Config) listing(req *wire.Request) []byte {
	codec := codecs[req.Dialect]
	if req.Model != "" {
		window, _ := c.window(req.Model)
		return codec.Model(dialect.Model{ID: req.Model, Window: window})
	}
	var models []dialect.Model
	for _, model := range c.Models {
		models = append(models, dialect.Model(model))
	}
	if len(models) == 0 {
		models = []dialect.Model{{ID: "turndrill-fake", Window: c.Window}}
	}
	return codec.Models(models)
}
