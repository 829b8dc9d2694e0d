package chaos

import (
	"fmt"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func overflows() []Fault {
	overflow := func(name, summary string, dialects []wire.Dialect, words func(*wire.Request, int) wording) Fault {
		inject := func(d *fakes.Delivery, p placed) {
			if req := d.Request(); d.Advance(p.position) {
				fail(d, p.landing(""), words(req, p.limitUnder(req.Tokens)).on(req.Dialect))
			}
		}
		return Fault{
			Name: name, Summary: summary, Class: protocol.ClassOverflow, Dialects: dialects, Placeable: true, inject: inject,
		}
	}
	return []Fault{
		overflow("context_overflow", "The input is over the context window (400).", nil, contextOverflow),
		overflow("context_overflow_max_tokens", "The input and max_tokens together are over the window (400).", onlyAnthropic, otherOverflow),
		overflow("context_overflow_configured", "The input is over \"the configured limit\" (400).", onlyChat, otherOverflow),
		overflow("context_overflow_no_count", "The input is over the window, with no count given (400).", onlyGemini, otherOverflow),
		overflow("request_too_large", "The body is too large (413, or 400 on Gemini).", nil, bodyTooLarge),
		overflow("too_large_429", "A request too large for the rate limit (429): waiting never helps.", bothOpenAI, tooLargeForRate),
	}
}

// limitUnder is the limit that an error names. A client may learn from the message how much to
// cut, so the request's size is always given truly, and the limit is under it.
func (f Fault) limitUnder(tokens int) int {
	if f.Limit > 0 && f.Limit < tokens {
		return f.Limit
	}
	return tokens * 3 / 4
}

func bodyTooLarge(req *wire.Request, limit int) wording {
	bytes := len(req.Body) * limit / max(req.Tokens, 1)
	return wording{
		anthropic: wire.Error{Status: 413, Type: "request_too_large", Message: "Request exceeds the maximum size"},
		openAI:    wire.Error{Status: 413, Type: invalidRequest, Code: "request_too_large", Message: "Request too large: the body exceeds the maximum size."},
		gemini:    wire.Error{Status: 400, Type: invalidArgument, Message: fmt.Sprintf("Request payload size exceeds the limit: %d bytes.", bytes)},
	}
}

func contextOverflow(req *wire.Request, window int) wording {
	tokens := req.Tokens
	openAI := wire.Error{
		Status: 400, Type: invalidRequest, Code: "context_length_exceeded", Param: "messages",
		Message: fmt.Sprintf("This model's maximum context length is %d tokens. However, your messages resulted in %d tokens. "+
			"Please reduce the length of the messages.", window, tokens),
	}
	if req.Dialect == wire.OpenAIResponses {
		openAI.Param, openAI.Message = "input", "Your input exceeds the context window of this model. Please adjust your input and try again."
	}
	return wording{
		anthropic: wire.Error{Status: 400, Type: invalidRequest, Message: fmt.Sprintf("prompt is too long: %d tokens > %d maximum", tokens, window)},
		openAI:    openAI,
		gemini: wire.Error{
			Status: 400, Type: invalidArgument,
			Message: fmt.Sprintf("The input token count (%d) exceeds the maximum number of tokens allowed (%d).", tokens, window),
		},
	}
}

// otherOverflow is each vendor's second wording.
func otherOverflow(req *wire.Request, window int) wording {
	tokens := req.Tokens
	output := req.Options.MaxOutputTokens
	words := contextOverflow(req, window)
	words.anthropic.Message = fmt.Sprintf("input length and `max_tokens` exceed context limit: %d + %d > %d, "+
		"decrease input length or `max_tokens` and try again", tokens, output, window+output)
	words.openAI.Message = fmt.Sprintf("Input tokens exceed the configured limit of %d tokens. Your messages resulted in %d tokens. "+
		"Please reduce the length of the messages.", window, tokens)
	words.gemini.Message = fmt.Sprintf("The input token count exceeds the maximum number of tokens allowed %d.", window)
	return words
}

func tooLargeForRate(req *wire.Request, limit int) wording {
	tokens := req.Tokens
	return wording{openAI: wire.Error{
		Status: 429, Type: "tokens", Code: "rate_limit_exceeded",
		Message: fmt.Sprintf("Request too large for %s in organization org-turndrill on tokens per min (TPM): Limit %d, Requested %d. "+
			"The input or output tokens must be reduced in order to run successfully.", req.Model, limit, tokens),
	}}
}
