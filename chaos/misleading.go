package chaos

import (
	"net/http"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const proxyPage = `<!DOCTYPE html>
<html>
<head><title>502 Bad Gateway</title></head>
<body>
<h1>502 Bad Gateway</h1>
<p>The upstream server did not answer. Help topics: rate limit exceeded, quota exceeded,
invalid API key, maximum context length.</p>
</body>
</html>
`

var misleading = fakes.Traits{Misleading: true}

// misleadingErrors catch a runtime that classes errors by the words in them.
func misleadingErrors() []Fault {
	mislead := func(name string, class protocol.ErrorClass, problem wire.Problem, summary string, edits ...edit) Fault {
		return providerError(Fault{Name: name, Summary: summary, Class: class, Traits: misleading}, problem, edits...)
	}
	adding := func(words string) edit {
		return func(e *wire.Error, _ *fakes.Delivery, _ placed) { e.Message += words }
	}
	badNote := func(e *wire.Error, _ *fakes.Delivery, _ placed) {
		e.Message = "Invalid value for 'metadata.note': 'overloaded, timeout, 503, rate limit' is not an allowed value."
		if e.Param != "" {
			e.Code, e.Param = "invalid_value", "metadata.note"
		}
	}
	return []Fault{
		classed(protocol.ClassUnknown)("unclassified_error", "An odd status (418) and code that fit no class.",
			wire.Unclassifiable),
		{
			Name:    "html_502",
			Summary: "A proxy's HTML page (502) that mentions a rate limit, a quota, a key and context length.",
			Class:   protocol.ClassServer, Traits: misleading, inject: htmlPage,
		},
		mislead("misleading_500", protocol.ClassServer, wire.InternalError,
			"A 500 whose message mentions a rate limit, a quota, a key and context length.",
			saying("Internal error while loading the settings for rate limit, quota exceeded, invalid API key and "+
				"context length checks.")),
		mislead("misleading_400", protocol.ClassInvalidRequest, wire.BadParameter,
			"A 400 whose message mentions overload, a timeout, 503 and a rate limit.", badNote),
		mislead("misleading_429", protocol.ClassRateLimit, wire.RateLimit,
			"A rate limit whose message speaks of too many tokens, the prompt's length and billing.",
			adding(" Too many tokens: reduce the prompt length or the maximum tokens requested, or try again later. "+
				"To raise the limit, add a payment method on the billing page.")),
		mislead("misleading_quota", protocol.ClassQuota, wire.NoCredit,
			"No credit left, with a message that mentions rate limits and trying again.",
			adding(" See the guide to rate limits, and try again later.")),
		mislead("misleading_overflow", protocol.ClassOverflow, wire.Overflow,
			"An overflow whose message mentions a rate limit, and has 429 and 503 in an id.",
			adding(" Long requests also count against your rate limit. (request id: 20260429150312)")),
		mislead("misleading_length", protocol.ClassInvalidRequest, wire.LongSetting,
			"A 400 for a setting that is too long, worded like an overflow."),
	}
}

func htmlPage(d *fakes.Delivery, p placed) {
	if d.Advance(fakes.AtHeaders) {
		l := p.landing("HTTP 502 from a proxy, in HTML,")
		l.Message = "Bad Gateway"
		d.Substitute(l, http.StatusBadGateway, "text/html; charset=utf-8", []byte(proxyPage))
	}
}
