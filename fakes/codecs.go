package fakes

import (
	"github.com/turndrill/turndrill/fakes/internal/anthropic"
	"github.com/turndrill/turndrill/fakes/internal/chat"
	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/gemini"
	"github.com/turndrill/turndrill/fakes/internal/responses"
	"github.com/turndrill/turndrill/fakes/wire"
)

// A new dialect is a package with a codec, a line here, and a row of traits in package wire.
var codecs = map[wire.Dialect]dialect.Codec{
	wire.Anthropic:       anthropic.Codec{},
	wire.OpenAIChat:      chat.Codec{},
	wire.OpenAIResponses: responses.Codec{},
	wire.Gemini:          gemini.Codec{},
}

var dialects = wire.Dialects()

// HasProblem reports whether a dialect has words for a problem.
func HasProblem(d wire.Dialect, problem wire.Problem) bool {
	return codecs[d] != nil && codecs[d].Errors()[problem] != nil
}

// ErrorFor puts a problem in a dialect's words. The dialect must have it: see HasProblem.
func ErrorFor(d wire.Dialect, problem wire.Problem, facts wire.Facts) wire.Error {
	return codecs[d].Errors()[problem](facts)
}
