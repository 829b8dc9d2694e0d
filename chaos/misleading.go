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
	const (
		stray500 = "Internal error while loading the settings for rate limit, quota exceeded, invalid API key and context length checks."
		stray400 = "Invalid value for 'metadata.note': 'overloaded, timeout, 503, rate limit' is not an allowed value."
		odd      = "The tea leaves in rack 7 are out of calibration."
	)
	server := internalError
	server.anthropic.Message, server.openAI.Message, server.gemini.Message = stray500, stray500, stray500
	return []Fault{
		providerError(Fault{Name: "unclassified_error", Summary: "An odd status (418) and code that fit no class.", Class: protocol.ClassUnknown}, always(wording{
			anthropic: wire.Error{Status: 418, Type: "calibration_error", Message: odd},
			openAI:    wire.Error{Status: 418, Type: "calibration_error", Code: "calibration_drift", Message: odd},
			gemini:    wire.Error{Status: 418, Type: "CALIBRATION_DRIFT", Message: odd},
		})),
		{
			Name: "html_502", Summary: "A proxy's HTML page (502) that mentions a rate limit, a quota, a key and context length.",
			Class: protocol.ClassServer, Traits: misleading, inject: htmlPage,
		},
		providerError(Fault{
			Name: "misleading_500", Summary: "A 500 whose message mentions a rate limit, a quota, a key and context length.",
			Class: protocol.ClassServer, Traits: misleading,
		}, always(server)),
		providerError(Fault{
			Name: "misleading_400", Summary: "A 400 whose message mentions overload, a timeout, 503 and a rate limit.",
			Class: protocol.ClassInvalidRequest, Traits: misleading,
		}, always(wording{
			anthropic: wire.Error{Status: 400, Type: invalidRequest, Message: stray400},
			openAI:    wire.Error{Status: 400, Type: invalidRequest, Code: "invalid_value", Param: "metadata.note", Message: stray400},
			gemini:    wire.Error{Status: 400, Type: invalidArgument, Message: stray400},
		})),
	}
}

func htmlPage(d *fakes.Delivery, p placed) {
	if d.Advance(fakes.AtHeaders) {
		l := p.landing("HTTP 502 from a proxy, in HTML,")
		l.Message = "Bad Gateway"
		d.Substitute(l, http.StatusBadGateway, "text/html; charset=utf-8", []byte(proxyPage))
	}
}
