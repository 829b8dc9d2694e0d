package fakes

import (
	"github.com/turndrill/turndrill/fakes/internal/anthropic"
	"github.com/turndrill/turndrill/fakes/internal/bedrock"
	"github.com/turndrill/turndrill/fakes/internal/chat"
	"github.com/turndrill/turndrill/fakes/internal/cloud"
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
	wire.Bedrock:         bedrock.Codec{},
}

var dialects = wire.Dialects()

func codecOf(req *wire.Request) dialect.Codec { return cloud.Hosting(req.Cloud, codecs[req.Dialect]) }

// HasProblem reports whether a dialect has words for a problem.
func HasProblem(d wire.Dialect, problem wire.Problem) bool { return HasProblemOn("", d, problem) }

// HasProblemOn reports whether a dialect has words for a problem when a cloud hosts it.
func HasProblemOn(host wire.Cloud, d wire.Dialect, problem wire.Problem) bool {
	return codecs[d] != nil && cloud.Hosting(host, codecs[d]).Errors()[problem] != nil
}

// ErrorFor puts a problem in a dialect's words, or in those of the cloud that the request came to.
// They must have it: see HasProblem.
func ErrorFor(d wire.Dialect, problem wire.Problem, facts wire.Facts) wire.Error {
	if facts.Request != nil && facts.Dialect == d {
		return codecOf(facts.Request).Errors()[problem](facts)
	}
	return codecs[d].Errors()[problem](facts)
}
