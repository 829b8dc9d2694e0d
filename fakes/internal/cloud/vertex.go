package cloud

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

type vertex struct{ dialect.Codec }

// fromGoogle is an error that Vertex gives before the model sees the request. It comes in
// Google's envelope, whoever's model it is.
func fromGoogle(status int, errorType, message string) wire.Error {
	return wire.Error{Status: status, Type: errorType, Message: message, Envelope: wire.Gemini}
}

func (v vertex) Key(r *http.Request) string {
	return cmp.Or(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), v.Codec.Key(r))
}

func (v vertex) Errors() dialect.Errors {
	vendor := v.Codec.Errors()
	return overlaid(vendor, dialect.Errors{
		wire.BadKey: func(wire.Facts) wire.Error {
			return fromGoogle(401, "UNAUTHENTICATED", "Request had invalid authentication credentials. "+
				"Expected OAuth 2 access token, login cookie or other valid authentication credential.")
		},
		wire.NoModel: func(f wire.Facts) wire.Error {
			return fromGoogle(404, "NOT_FOUND",
				"Publisher Model `"+f.Model+"` was not found or your project does not have access to it.")
		},
		wire.RateLimit: func(f wire.Facts) wire.Error {
			if f.Wait > 0 {
				return vendor[wire.RateLimit](f)
			}
			return fromGoogle(429, "RESOURCE_EXHAUSTED", "Resource exhausted. Please try again later.")
		},
		wire.Overflow: func(f wire.Facts) wire.Error {
			if f.Dialect == wire.Anthropic {
				return wire.Error{Status: 413, Type: "invalid_request_error", Message: "Prompt is too long"}
			}
			return vendor[wire.Overflow](f)
		},
	})
}

// Stamp leaves the vendor's headers off Google's errors.
func (v vertex) Stamp(header http.Header, requestID string, failure *wire.Error) {
	if failure == nil || failure.Envelope == "" {
		v.Codec.Stamp(header, requestID, failure)
	}
}
