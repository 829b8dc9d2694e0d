package anthropic

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strconv"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

const (
	invalidRequest = "invalid_request_error"
	tierCap        = "enforced_spend_limit_reached"
)

var errorWords = dialect.Errors{
	wire.BadKey: dialect.Fixed(401, "authentication_error", "", "invalid x-api-key"),
	wire.BadJSON: func(f wire.Facts) wire.Error {
		return invalid("The request body is not valid JSON: %s", f.Cause)
	},
	wire.NoRoute: func(f wire.Facts) wire.Error {
		return wire.Error{Status: 404, Type: "not_found_error", Message: "Not found: " + f.Method + " " + f.Cause}
	},
	wire.NoModel: func(f wire.Facts) wire.Error {
		return wire.Error{Status: 404, Type: "not_found_error", Message: "model: " + f.Model}
	},
	wire.BadParameter: dialect.Fixed(400, invalidRequest, "", "metadata.trace: Extra inputs are not permitted"),
	wire.BadToolSchema: dialect.Fixed(400, invalidRequest, "",
		"tools.0.custom.input_schema: JSON schema is invalid. It must match JSON Schema draft 2020-12."),
	wire.LongSetting: dialect.Fixed(400, invalidRequest, "",
		"metadata.user_id: String is too long: it should have at most 256 characters, and exceeds that maximum"),

	wire.BodyTooLarge: dialect.Fixed(413, "request_too_large", "", "Request exceeds the maximum size"),
	wire.Overflow: func(f wire.Facts) wire.Error {
		return invalid("prompt is too long: %d tokens > %d maximum", f.Tokens, f.Limit)
	},
	wire.OverflowWithOutput: func(f wire.Facts) wire.Error {
		output := f.Options.MaxOutputTokens
		return invalid("input length and `max_tokens` exceed context limit: %d + %d > %d, "+
			"decrease input length or `max_tokens` and try again", f.Tokens, output, f.Limit+output)
	},

	wire.RateLimit: dialect.Fixed(429, "rate_limit_error", "",
		"This request would exceed the rate limit for your organization of 30,000 input tokens per minute."),
	wire.NoCredit: dialect.Fixed(400, invalidRequest, "", "Your credit balance is too low to access the Anthropic API. "+
		"Please go to Plans & Billing to upgrade or purchase credits."),
	wire.SpendLimit: dialect.Fixed(400, invalidRequest, "",
		"You have reached your specified API usage limits. You will regain access on the first of next month."),
	wire.TierCap: dialect.Fixed(429, "rate_limit_error", tierCap,
		"Your organization has reached the monthly spend limit of its usage tier."),
	wire.Billing: dialect.Fixed(402, "billing_error", "", "There is an issue with your billing or payment information."),

	wire.InternalError:  dialect.Fixed(500, "api_error", "", "Internal server error"),
	wire.Overloaded:     dialect.Fixed(dialect.StatusOverloaded, "overloaded_error", "", "Overloaded"),
	wire.Unclassifiable: dialect.Fixed(418, "calibration_error", "", dialect.OddMessage),
}

// Errors implements dialect.Codec.
func (Codec) Errors() dialect.Errors { return errorWords }

func invalid(format string, args ...any) wire.Error {
	return wire.Error{Status: http.StatusBadRequest, Type: invalidRequest, Message: fmt.Sprintf(format, args...)}
}

func refuse(rule dialect.Rule, format string, args ...any) *dialect.Refusal {
	return &dialect.Refusal{Rule: rule, Error: invalid(format, args...)}
}

// Stamp implements dialect.Codec.
func (Codec) Stamp(header http.Header, requestID string, failure *wire.Error) {
	header["Request-Id"] = []string{requestID}
	// Nothing attests the header's value on errors that carry a code, such as a spent tier.
	if failure != nil && failure.Code == "" {
		transient := failure.Status == http.StatusTooManyRequests || failure.Status == http.StatusRequestTimeout ||
			failure.Status >= http.StatusInternalServerError
		header.Set("X-Should-Retry", strconv.FormatBool(transient))
	}
}

// ErrorBody implements dialect.Codec.
func (Codec) ErrorBody(e wire.Error, requestID string) []byte {
	b := new(dialect.Buffer).Raw(`{"type":"error","error":{"type":`).Str(e.Type).Raw(`,"message":`).Str(e.Message)
	if e.Code != "" {
		b.Raw(`,"details":{"error_code":`).Str(e.Code).Raw(`}`)
	}
	return b.Raw(`},"request_id":`).Str(requestID).Raw(`}`).Bytes
}

// ErrorEvent implements dialect.Codec.
func (c Codec) ErrorEvent(e wire.Error, _ *dialect.Plan, _ int) dialect.Event {
	body := c.ErrorBody(e, dialect.NewID("req_", dialect.MixedCase, 24))
	return dialect.Event{Name: "error", Data: body, Kind: dialect.Failure}
}

// ReadError implements dialect.Codec.
func (Codec) ReadError(_ dialect.Event, data jsontree.Value) (wire.Error, bool) {
	inner := data.Get("error")
	return wire.Error{
		Type: inner.Get("type").Str(), Code: inner.Get("details").Get("error_code").Str(),
		Message: inner.Get("message").Str(),
	}, data.Get("type").Str() == "error" && inner.IsObject()
}

var (
	// statuses stand in for the status that an error inside a stream does not have.
	statuses = map[string]int{
		invalidRequest: 400, "authentication_error": 401, "billing_error": 402, "permission_error": 403,
		"not_found_error": 404, "request_too_large": 413, "rate_limit_error": 429, "api_error": 500,
		"timeout_error": 504, "overloaded_error": dialect.StatusOverloaded,
	}
	overflowWords = regexp.MustCompile(`(?i)prompt is too long|exceed context limit`)
	quotaWords    = regexp.MustCompile(`credit balance is too low|API usage limits`)
)

// Classify implements dialect.Codec.
func (Codec) Classify(_ *wire.Request, e wire.Error) dialect.Class {
	switch {
	case e.Code == tierCap, e.Type == invalidRequest && quotaWords.MatchString(e.Message):
		return dialect.ClassQuota
	case e.Type == invalidRequest && overflowWords.MatchString(e.Message):
		return dialect.ClassOverflow
	}
	return dialect.ClassOfStatus(cmp.Or(e.Status, statuses[e.Type]))
}
