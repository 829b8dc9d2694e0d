package openai

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

const (
	invalidRequest = "invalid_request_error"
	noQuota        = "insufficient_quota"
	longString     = "string_above_max_length"
	// OverflowCode is the code of an input that is over the context window.
	OverflowCode = "context_length_exceeded"
)

var sharedWords = dialect.Errors{
	wire.BadKey: badKey,
	wire.BadJSON: func(f wire.Facts) wire.Error {
		return Invalid("", "", "We could not parse the JSON body of your request. (%s)", f.Cause)
	},
	wire.NoRoute: func(f wire.Facts) wire.Error {
		return wire.Error{Status: 404, Type: invalidRequest, Message: "Invalid URL (" + f.Method + " " + f.Cause + ")"}
	},
	wire.BadParameter: func(wire.Facts) wire.Error { return Unknown("metadata.trace").Error },
	wire.BadToolSchema: func(f wire.Facts) wire.Error {
		tool := "tool"
		if len(f.Tools) > 0 {
			tool = f.Tools[0]
		}
		return Invalid("tools[0]", "invalid_function_parameters",
			"Invalid schema for function '%s': schema must be a JSON Schema of 'type: \"object\"'.", tool)
	},
	wire.LongSetting: func(wire.Facts) wire.Error { return TooLong("metadata.note", 640, 512) },

	wire.BodyTooLarge: func(f wire.Facts) wire.Error {
		e := Invalid("", "request_too_large", "Request too large: the body exceeds the maximum size of %d bytes.", f.Limit)
		e.Status = 413
		return e
	},
	wire.TooLargeForRate: func(f wire.Facts) wire.Error {
		return tokensPerMinute("Request too large", f.Model, fmt.Sprintf("Limit %d, Requested %d. "+
			"The input or output tokens must be reduced in order to run successfully.", f.Limit, f.Tokens))
	},
	wire.LongString: longestString,

	wire.RateLimit: rateLimit,
	wire.SlowDown: dialect.Fixed(429, "rate_limit_error", "slow_down",
		"Your request rate increased too quickly. Please slow down."),
	wire.NoCredit:     quota(noQuota, "You exceeded your current quota, please check your plan and billing details."),
	wire.SpendLimit:   quota("organization_spend_limit_exceeded", "Your organization has reached its spend limit."),
	wire.TierCap:      quota("organization_usage_limit_exceeded", "Your organization has reached its usage limit."),
	wire.Billing:      quota("credit_balance_exhausted", "You have no credits remaining."),
	wire.ProjectLimit: quota("project_spend_limit_exceeded", "Your project has reached its spend limit."),
	wire.KeyLimit:     quota("api_key_spend_limit_exceeded", "This API key has reached its spend limit."),

	wire.InternalError: dialect.Fixed(500, "server_error", "",
		"The server had an error while processing your request. Sorry about that!"),
	wire.Overloaded: dialect.Fixed(503, "service_unavailable_error", "server_is_overloaded",
		"Our servers are currently overloaded. Please try again later."),
	wire.Unclassifiable: dialect.Fixed(418, "calibration_error", "calibration_drift", dialect.OddMessage),
}

// WithSharedErrors adds to one API's own errors those that both APIs word alike.
func WithSharedErrors(own dialect.Errors) dialect.Errors {
	maps.Copy(own, sharedWords)
	return own
}

// Invalid is a 400 about a parameter.
func Invalid(param, code, format string, args ...any) wire.Error {
	return wire.Error{Status: 400, Type: invalidRequest, Param: param, Code: code, Message: fmt.Sprintf(format, args...)}
}

// TooLong is the error for a string of more characters than a limit.
func TooLong(param string, length, limit int) wire.Error {
	return Invalid(param, longString, "Invalid '%s': string too long. Expected a string with maximum length %d, "+
		"but got a string with length %d instead.", param, limit, length)
}

func quota(code, message string) dialect.Wording { return dialect.Fixed(429, noQuota, code, message) }

// badKey echoes the key with its middle starred out, or whole if it is short.
func badKey(f wire.Facts) wire.Error {
	if f.Key == "" {
		return wire.Error{Status: 401, Type: invalidRequest, Message: "You didn't provide an API key. You need to " +
			"provide your API key in an Authorization header using Bearer auth (i.e. Authorization: Bearer YOUR_KEY)."}
	}
	return wire.Error{
		Status: 401, Type: invalidRequest, Code: "invalid_api_key",
		Message: "Incorrect API key provided: " + wire.MaskKey(f.Key) +
			". You can find your API key at https://platform.openai.com/account/api-keys.",
	}
}

func tokensPerMinute(what, model, figures string) wire.Error {
	return wire.Error{
		Status: 429, Type: "tokens", Code: "rate_limit_exceeded",
		Message: what + " for " + model + " in organization org-turndrill on tokens per min (TPM): " + figures,
	}
}

// rateLimit names a limit that the request would fit in, were it not for earlier ones.
func rateLimit(f wire.Facts) wire.Error {
	limit := max(30_000, 2*f.Tokens)
	e := tokensPerMinute("Rate limit reached", f.Model,
		fmt.Sprintf("Limit %d, Used %d, Requested %d.", limit, limit-f.Tokens/2, f.Tokens))
	if e.Wait = dialect.RoundUp(f.Wait, time.Millisecond); e.Wait > 0 {
		e.Message += " Please try again in " + e.Wait.String() + "."
	}
	return e
}

// longestString blames the longest text in the conversation.
func longestString(f wire.Facts) wire.Error {
	param, length := "messages[0].content", 0
	for _, message := range f.Messages {
		for _, part := range message.Parts {
			if n := utf8.RuneCountInString(part.Text); n > length {
				param, length = message.Path+".content", n
				if message.Path == "input" {
					param = message.Path
				} else if part.Kind == wire.Result && f.Dialect == wire.OpenAIResponses {
					param = message.Path + ".output"
				}
			}
		}
	}
	// A real limit stays put, and a text that is cut to it passes. So this one leaves room for the rest of the request.
	const charsPerToken = 3
	if most := f.Limit * charsPerToken; most < length {
		return TooLong(param, length, most)
	}
	// No text is that long, so the longest is blamed for its share of the excess.
	return TooLong(param, length, length*f.Limit/max(f.Tokens, 1))
}

// AppendError writes the object that goes under "error".
func AppendError(b *dialect.Buffer, e wire.Error) *dialect.Buffer {
	return b.Raw(`{"message":`).Str(e.Message).Raw(`,"type":`).Str(e.Type).
		Raw(`,"param":`).StrOrNull(e.Param).Raw(`,"code":`).StrOrNull(e.Code).Raw(`}`)
}

// ErrorBody implements dialect.Codec.
func (Shared) ErrorBody(e wire.Error, _ string) []byte {
	// Azure's own errors have a code and no type.
	if e.Type == "" && e.Code != "" {
		b := new(dialect.Buffer).Raw(`{"error":{"code":`).Str(e.Code).Raw(`,"message":`).Str(e.Message)
		if e.Details != "" {
			b.Raw(`,"type":null,"param":`).Str(e.Param).Raw(`,"status":`).Int(e.Status).Raw(`,"innererror":`).Raw(e.Details)
		}
		return b.Raw(`}}`).Bytes
	}
	return AppendError(new(dialect.Buffer).Raw(`{"error":`), e).Raw(`}`).Bytes
}

var waitWords = regexp.MustCompile(`try again in ((?:[\d.]+(?:ms|h|m|s))+)`)

// ReadError implements dialect.Codec. It reads all three shapes of Responses.
func (Shared) ReadError(_ dialect.Event, data jsontree.Value) (wire.Error, bool) {
	inner := cmp.Or(data.Get("response"), data).Get("error")
	if !inner.Present() && data.Get("type").Str() == "error" {
		inner = data
	}
	e := wire.Error{
		Type: inner.Get("type").Str(), Code: inner.Get("code").Str(), Param: inner.Get("param").Str(),
		Message: cmp.Or(inner.Get("message").Str(), inner.Str()),
		// Gateways put a status where the code goes.
		Status: inner.Get("code").Int(),
	}
	if match := waitWords.FindStringSubmatch(e.Message); match != nil {
		e.Wait, _ = time.ParseDuration(match[1])
	}
	// An error with a status in words is Google's.
	return e, inner.Present() && !inner.Get("status").IsString()
}

var (
	// classes go by an error's code, or else its type. A 400's type says too little to be here.
	classes = map[string]dialect.Class{
		OverflowCode: dialect.ClassOverflow, "request_too_large": dialect.ClassOverflow,
		"invalid_api_key": dialect.ClassAuth, noQuota: dialect.ClassQuota,
		"rate_limit_exceeded": dialect.ClassRateLimit, "slow_down": dialect.ClassRateLimit,
		"RateLimitReached": dialect.ClassRateLimit, "401": dialect.ClassAuth, "DeploymentNotFound": dialect.ClassInvalidRequest,
		"server_is_overloaded": dialect.ClassOverloaded, "server_error": dialect.ClassServer,
		"content_filter": dialect.ClassRefusal, "content_policy_violation": dialect.ClassRefusal,
		"invalid_prompt": dialect.ClassRefusal,
	}
	overflowWords = regexp.MustCompile(`(?i)maximum context length|exceeds the (context window|available context size)|^prompt is too long`)
	contentParam  = regexp.MustCompile(`^(input|messages)(\[\d+\]\.(content|output).*)?$`)
)

// Classify implements dialect.Codec.
func (Shared) Classify(_ *wire.Request, e wire.Error) dialect.Class {
	class := cmp.Or(classes[e.Code], classes[e.Type], dialect.ClassOfStatus(e.Status))
	if class == dialect.ClassUnknown && e.Type == invalidRequest {
		class = dialect.ClassInvalidRequest
	}
	switch {
	case class == dialect.ClassRateLimit && strings.HasPrefix(e.Message, "Request too large"),
		class == dialect.ClassInvalidRequest && overflowWords.MatchString(e.Message),
		e.Code == longString && contentParam.MatchString(e.Param):
		return dialect.ClassOverflow
	}
	return class
}
