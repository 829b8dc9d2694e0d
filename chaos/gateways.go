package chaos

import (
	"fmt"
	"net/http"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const jsonType = "application/json"

// substitute is an HTTP error in no vendor's envelope. words gives its message and its whole body.
func substitute(f Fault, status int, contentType string, words func(wire.Facts) (message, body string)) Fault {
	f.inject = func(d *fakes.Delivery, p placed) {
		if d.Advance(fakes.AtHeaders) {
			l := p.landing(fmt.Sprint("HTTP ", status))
			message, body := words(p.facts(d.Request(), wire.Overflow))
			l.Message = message
			d.Substitute(l, status, contentType, []byte(body))
		}
	}
	return f
}

// within gives the words of an error whose body holds its message at the %s.
func within(body, message string) func(wire.Facts) (string, string) {
	return func(wire.Facts) (string, string) { return message, fmt.Sprintf(body, message) }
}

// gatewayErrors are failures as proxies and compatible vendors report them.
func gatewayErrors() []Fault {
	chat := only(wire.OpenAIChat)
	return []Fault{
		substitute(Fault{Name: "empty_503", Summary: "A 503 with no body.", Class: protocol.ClassOverloaded},
			http.StatusServiceUnavailable, "text/plain", within("%s", "")),
		substitute(Fault{
			Name: "string_error", Summary: `A rate limit (429) whose "error" is a string and not an object.`,
			Class: protocol.ClassRateLimit, Dialects: chat,
		}, http.StatusTooManyRequests, jsonType, within(`{"error":%q}`, "Too many requests, please wait.")),
		substitute(Fault{
			Name: "error_in_200", Summary: "The status is 200, and the body is an error in JSON, not a stream.",
			Class: protocol.ClassServer, Dialects: chat,
		}, http.StatusOK, jsonType, func(wire.Facts) (string, string) {
			// A parser of events is right to skip this body, so a client need not pass its message on.
			return "", `{"error":{"message":"Provider returned error","code":502}}`
		}),
		providerError(Fault{
			Name: "error_chunk", Summary: `A chunk has both an error and a choice that stops for "error", and [DONE] follows.`,
			Class: protocol.ClassServer, Dialects: chat, Default: fakes.AtText,
		}, wire.InternalError, func(e *wire.Error, _ *fakes.Delivery, _ placed) { e.Form = wire.FormChunk }),
		{
			Name: "early_done", Summary: "[DONE] comes before the reply is complete, with no stop reason.",
			Class: protocol.ClassBrokenStream, Dialects: chat, StreamOnly: true, Default: fakes.AtText,
			Also:   []fakes.Position{fakes.AtArguments, fakes.AtLastValue},
			inject: breaking("[DONE] came", (*fakes.Delivery).SkipToEnd),
		},
	}
}

// vendorOverflows have the status where OpenAI has its code for an overflow, so that only their words tell.
func vendorOverflows() []Fault {
	overflow := func(name, vendor, body string, message func(wire.Facts) string) Fault {
		return substitute(Fault{
			Name: name, Summary: "The input is over the window, in " + vendor + "'s words (400).",
			Class: protocol.ClassOverflow, Dialects: only(wire.OpenAIChat),
		}, http.StatusBadRequest, jsonType, func(f wire.Facts) (string, string) { return within(body, message(f))(f) })
	}
	return []Fault{
		overflow("vllm_overflow", "vLLM", `{"error":{"message":%q,"type":"BadRequestError","param":"input_tokens","code":400}}`,
			func(f wire.Facts) string {
				return fmt.Sprintf("This model's maximum context length is %d tokens. However, you requested 0 output tokens and "+
					"your prompt contains at least %[2]d input tokens, for a total of at least %[2]d tokens.", f.Limit, f.Tokens)
			}),
		overflow("llamacpp_overflow", "llama.cpp", `{"error":{"code":400,"message":%q,"type":"exceed_context_size_error"}}`,
			func(f wire.Facts) string {
				return fmt.Sprintf("request (%d tokens) exceeds the available context size (%d tokens), try increasing it",
					f.Tokens, f.Limit)
			}),
		overflow("openrouter_overflow", "OpenRouter", `{"error":{"message":%q,"code":400,"metadata":{"provider_name":null}}}`,
			func(f wire.Facts) string {
				return fmt.Sprintf("This endpoint's maximum context length is %d tokens. However, you requested about %d tokens.",
					f.Limit, f.Tokens)
			}),
	}
}
