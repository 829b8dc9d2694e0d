package chaos

import (
	"cmp"
	"fmt"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const (
	invalidRequest  = "invalid_request_error"
	invalidArgument = "INVALID_ARGUMENT"
	exhausted       = "RESOURCE_EXHAUSTED"
)

// wording is one error in each vendor's words. A vendor that is left out does not have it.
type wording struct {
	anthropic, openAI, gemini wire.Error
}

func (w wording) on(d wire.Dialect) wire.Error {
	switch d {
	case wire.Anthropic:
		return w.anthropic
	case wire.Gemini:
		return w.gemini
	}
	return w.openAI
}

// always is for a wording that does not depend on the request.
func always(w wording) func(*fakes.Delivery) wording {
	return func(*fakes.Delivery) wording { return w }
}

// providerError is an HTTP error before the headers, and an error event anywhere else.
func providerError(f Fault, words func(*fakes.Delivery) wording) Fault {
	f.Placeable = true
	f.inject = func(d *fakes.Delivery, p placed) {
		if d.Advance(p.position) {
			fail(d, p.landing(""), words(d).on(d.Request().Dialect))
		}
	}
	return f
}

func fail(d *fakes.Delivery, l fakes.Landing, e wire.Error) {
	l.Detail = fmt.Sprintf("HTTP %d %s", e.Status, cmp.Or(e.Code, e.Type))
	if d.Begun() {
		l.Detail = "in-stream error " + cmp.Or(e.Code, e.Type)
	}
	d.Fail(l, e)
}

var internalError = wording{
	anthropic: wire.Error{Status: 500, Type: "api_error", Message: "Internal server error"},
	openAI:    wire.Error{Status: 500, Type: "server_error", Message: "The server had an error while processing your request. Sorry about that!"},
	gemini:    wire.Error{Status: 500, Type: "INTERNAL", Message: "An internal error has occurred. Please retry."},
}

var overloaded = wording{
	anthropic: wire.Error{Status: 529, Type: "overloaded_error", Message: "Overloaded"},
	openAI: wire.Error{
		Status: 503, Type: "service_unavailable_error", Code: "server_is_overloaded",
		Message: "Our servers are currently overloaded. Please try again later.",
	},
	gemini: wire.Error{
		Status: 503, Type: "UNAVAILABLE",
		Message: "This model is currently experiencing high demand. Spikes in demand are usually temporary. Please try again later.",
	},
}

func serverErrors() []Fault {
	return []Fault{
		providerError(Fault{Name: "server_error", Summary: "An internal error (500).", Class: protocol.ClassServer}, always(internalError)),
		providerError(Fault{Name: "overloaded", Summary: "The provider is overloaded (529 or 503).", Class: protocol.ClassOverloaded}, always(overloaded)),
		providerError(Fault{Name: "deadline_exceeded", Summary: "The provider ran out of time (504).", Class: protocol.ClassServer, Dialects: onlyGemini}, always(wording{
			gemini: wire.Error{Status: 504, Type: "DEADLINE_EXCEEDED", Message: "Deadline expired before operation could complete."},
		})),
	}
}

func errorForms() []Fault {
	form := func(name, summary string, dialects []wire.Dialect, form wire.ErrorForm) Fault {
		words := internalError
		words.openAI.Form, words.gemini.Form = form, form
		return providerError(Fault{
			Name: name, Summary: summary, Class: protocol.ClassServer, Dialects: dialects, Default: fakes.AtPreamble,
		}, always(words))
	}
	return []Fault{
		form("error_flat", "An error event with its code and message at the top level.", onlyResponses, wire.FormFlat),
		form("response_failed", "A response.failed event.", onlyResponses, wire.FormFailed),
		form("error_bare", "An error in the stream with no \"data:\" before it.", onlyGemini, wire.FormBare),
	}
}
