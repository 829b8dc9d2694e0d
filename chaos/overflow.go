package chaos

import (
	"cmp"
	"fmt"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// quotedWindow is the window that an overflow error names for a model that has none.
const quotedWindow = 200_000

func overflows() []Fault {
	overflow := func(name, summary string, dialects []wire.Dialect, words func(*fakes.Delivery) wording) Fault {
		return providerError(Fault{Name: name, Summary: summary, Class: protocol.ClassOverflow, Dialects: dialects}, words)
	}
	return []Fault{
		overflow("context_overflow", "The input is over the context window (400).", nil, contextOverflow),
		overflow("context_overflow_max_tokens", "The input and max_tokens together are over the window (400).", onlyAnthropic, otherOverflow),
		overflow("context_overflow_configured", "The input is over \"the configured limit\" (400).", onlyChat, otherOverflow),
		overflow("context_overflow_no_count", "The input is over the window, with no count given (400).", onlyGemini, otherOverflow),
		overflow("request_too_large", "The body is too large (413, or 400 on Gemini).", nil, always(wording{
			anthropic: wire.Error{Status: 413, Type: "request_too_large", Message: "Request exceeds the maximum size"},
			openAI:    wire.Error{Status: 413, Type: invalidRequest, Code: "request_too_large", Message: "Request too large: the body exceeds the maximum size."},
			gemini:    wire.Error{Status: 400, Type: invalidArgument, Message: fmt.Sprintf("Request payload size exceeds the limit: %d bytes.", fakes.MaxBodyBytes)},
		})),
		overflow("too_large_429", "A request too large for the rate limit (429): waiting never helps.", bothOpenAI, tooLargeForRate),
	}
}

// excess names the model's true window, since a client may learn it from the message, and a
// count that is over it.
func excess(d *fakes.Delivery) (tokens, window int) {
	window = cmp.Or(d.Window(), quotedWindow)
	return max(d.Request().Tokens, window+window/20+1), window
}

func contextOverflow(d *fakes.Delivery) wording {
	tokens, window := excess(d)
	openAI := wire.Error{
		Status: 400, Type: invalidRequest, Code: "context_length_exceeded", Param: "messages",
		Message: fmt.Sprintf("This model's maximum context length is %d tokens. However, your messages resulted in %d tokens. "+
			"Please reduce the length of the messages.", window, tokens),
	}
	if d.Request().Dialect == wire.OpenAIResponses {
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
func otherOverflow(d *fakes.Delivery) wording {
	tokens, window := excess(d)
	output := d.Request().Options.MaxOutputTokens
	words := contextOverflow(d)
	words.anthropic.Message = fmt.Sprintf("input length and `max_tokens` exceed context limit: %d + %d > %d, "+
		"decrease input length or `max_tokens` and try again", max(tokens-output, 1), output, window)
	words.openAI.Message = fmt.Sprintf("Input tokens exceed the configured limit of %d tokens. Your messages resulted in %d tokens. "+
		"Please reduce the length of the messages.", window, tokens)
	words.gemini.Message = fmt.Sprintf("The input token count exceeds the maximum number of tokens allowed %d.", window)
	return words
}

func tooLargeForRate(d *fakes.Delivery) wording {
	tokens, limit := excess(d)
	return wording{openAI: wire.Error{
		Status: 429, Type: "tokens", Code: "rate_limit_exceeded",
		Message: fmt.Sprintf("Request too large for %s in organization org-turndrill on tokens per min (TPM): Limit %d, Requested %d. "+
			"The input or output tokens must be reduced in order to run successfully.", d.Request().Model, limit, tokens),
	}}
}
