package fakes

import (
	"net/http"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/cloud"
	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

const strayPrefix = "/td-"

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
func (c *Config) route(r *http.Request, path string, req *wire.Request) bool {
	if cloud.Route(r, path, req) {
		return c.serves(req.Dialect)
	}
	// The likeliest goes first, since several vendors list their models at one path.
	likeliest := c.guess(r)
	if req.Dialect = likeliest; codecs[likeliest].Route(r, path, req) {
		return c.serves(likeliest)
	}
	for _, req.Dialect = range dialects {
		if codecOf(req).Route(r, path, req) {
			return c.serves(req.Dialect)
		}
	}
	req.Dialect = likeliest
	return false
}

// guess tells the vendor by its headers. Without telling ones it takes a dialect that is served,
// OpenAI's for choice, whose clients send only a bearer token.
func (c *Config) guess(r *http.Request) wire.Dialect {
	if len(c.Dialects) == 1 && codecs[c.Dialects[0]] != nil {
		return c.Dialects[0]
	}
	for _, d := range dialects {
		if codecs[d].Recognizes(r) {
			return d
		}
	}
	if c.serves(wire.OpenAIChat) {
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

// listing is the body for a request that asks the model nothing.
func (c *Config) listing(req *wire.Request) []byte {
	codec := codecOf(req)
	if req.Counting {
		return codec.Count(req.Tokens)
	}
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
