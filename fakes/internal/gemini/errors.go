package gemini

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

const (
	invalidArgument = "INVALID_ARGUMENT"
	exhausted       = "RESOURCE_EXHAUSTED"
	detailType      = `{"@type":"type.googleapis.com/google.rpc.`
)

var errorWords = dialect.Errors{
	wire.BadKey: func(wire.Facts) wire.Error {
		e := invalid("API key not valid. Please pass a valid API key.")
		e.Details = `[` + detailType + `ErrorInfo","reason":"API_KEY_INVALID","domain":"googleapis.com"}]`
		return e
	},
	wire.BadJSON: func(f wire.Facts) wire.Error { return invalid("Invalid JSON payload received. %s", f.Cause) },
	wire.NoRoute: func(f wire.Facts) wire.Error {
		return wire.Error{Status: 404, Type: "NOT_FOUND", Message: "Not found: " + f.Method + " " + f.Cause}
	},
	wire.NoModel: func(f wire.Facts) wire.Error {
		return wire.Error{Status: 404, Type: "NOT_FOUND", Message: "models/" + f.Model + " is not found for API version " +
			"v1beta, or is not supported for generateContent. Call ModelService.ListModels to see the list of " +
			"available models and their supported methods."}
	},
	wire.BadParameter: dialect.Fixed(400, invalidArgument, "", "Request contains an invalid argument."),
	wire.BadToolSchema: func(wire.Facts) wire.Error {
		return unknownName("$schema", "tools[0].function_declarations[0].parameters").Error
	},
	wire.LongSetting: dialect.Fixed(400, invalidArgument, "",
		"* GenerateContentRequest.labels: The label is too long, and exceeds the maximum length of 63 characters."),

	wire.BodyTooLarge: func(f wire.Facts) wire.Error {
		return invalid("Request payload size exceeds the limit: %d bytes.", f.Limit)
	},
	wire.Overflow: func(f wire.Facts) wire.Error {
		return invalid("The input token count (%d) exceeds the maximum number of tokens allowed (%d).", f.Tokens, f.Limit)
	},
	wire.OverflowUncounted: func(f wire.Facts) wire.Error {
		return invalid("The input token count exceeds the maximum number of tokens allowed %d.", f.Limit)
	},
	// Only a quota that is smaller than the request tells this from a rate limit. It is kept to
	// half the request, so that any fair estimate of the request's size shows it.
	wire.TooLargeForRate: func(f wire.Facts) wire.Error {
		e := overQuota(f, "generate_content_paid_tier_input_token_count",
			"GenerateContentPaidTierInputTokensPerModelPerMinute", min(f.Limit, f.Tokens/2))
		e.Wait = 0 // Waiting never helps, so a client need not.
		return e
	},

	wire.RateLimit: func(f wire.Facts) wire.Error {
		return overQuota(f, "generate_content_requests", "GenerateRequestsPerMinutePerProjectPerModel", 150)
	},
	wire.DailyQuota: func(f wire.Facts) wire.Error {
		return overQuota(f, "generate_content_requests", "GenerateRequestsPerDayPerProjectPerModel", 1000)
	},
	wire.NoCredit: dialect.Fixed(402, exhausted, "",
		"Your prepayment credits are depleted. Please go to AI Studio to manage your project and billing."),

	wire.InternalError: dialect.Fixed(500, "INTERNAL", "", "An internal error has occurred. Please retry."),
	wire.Deadline:      dialect.Fixed(504, "DEADLINE_EXCEEDED", "", "Deadline expired before operation could complete."),
	wire.Overloaded: dialect.Fixed(503, "UNAVAILABLE", "", "This model is currently experiencing high demand. "+
		"Spikes in demand are usually temporary. Please try again later."),
	wire.Unclassifiable: dialect.Fixed(418, "CALIBRATION_DRIFT", "", dialect.OddMessage),
}

// Errors implements dialect.Codec.
func (Codec) Errors() dialect.Errors { return errorWords }

// overQuota has the same words for a limit that lasts a minute and one that lasts a day.
func overQuota(f wire.Facts, metric, quotaID string, limit int) wire.Error {
	metric = "generativelanguage.googleapis.com/" + metric
	e := wire.Error{
		Status: 429, Type: exhausted, Wait: dialect.RoundUp(f.Wait, time.Second),
		Message: fmt.Sprintf("You exceeded your current quota, please check your plan and billing details. "+
			"* Quota exceeded for metric: %s, limit: %d, model: %s", metric, limit, f.Model),
		Details: fmt.Sprintf(`[%sQuotaFailure","violations":[{"quotaMetric":%q,"quotaId":%q,"quotaValue":"%d"}]}`,
			detailType, metric, quotaID, limit),
	}
	if seconds := int(e.Wait.Seconds()); seconds > 0 {
		e.Message += fmt.Sprintf(" Please retry in %ds.", seconds)
		e.Details += fmt.Sprintf(`,%sRetryInfo","retryDelay":"%ds"}`, detailType, seconds)
	}
	e.Details += `]`
	return e
}

func invalid(format string, args ...any) wire.Error {
	return wire.Error{Status: 400, Type: invalidArgument, Message: fmt.Sprintf(format, args...)}
}

func refuse(rule dialect.Rule, format string, args ...any) *dialect.Refusal {
	return &dialect.Refusal{Rule: rule, Error: invalid(format, args...)}
}

// unknownName refuses a field of the object at path, which is empty for the request itself.
func unknownName(name, path string) *dialect.Refusal {
	if path != "" {
		path = " at '" + path + "'"
	}
	return refuse(dialect.Shape, "Invalid JSON payload received. Unknown name %q%s: Cannot find field.", name, path)
}

// ErrorBody implements dialect.Codec.
func (Codec) ErrorBody(e wire.Error, _ string) []byte {
	b := new(dialect.Buffer).Raw(`{"error":{"code":`).Int(e.Status).Raw(`,"message":`).Str(e.Message).
		Raw(`,"status":`).Str(e.Type)
	if e.Details != "" {
		b.Raw(`,"details":`).Raw(e.Details)
	}
	b.Raw(`}}`)
	if e.Form == wire.FormArray {
		return []byte("[" + string(b.Bytes) + "]")
	}
	return b.Bytes
}

// ErrorEvent implements dialect.Codec.
func (c Codec) ErrorEvent(e wire.Error, _ *dialect.Plan, _ int) dialect.Event {
	if e.Form == wire.FormBare {
		return dialect.Event{Data: c.ErrorBody(e, ""), Kind: dialect.Bare}
	}
	return dialect.Event{Data: c.ErrorBody(e, ""), Kind: dialect.Failure}
}

// ReadError implements dialect.Codec.
func (Codec) ReadError(_ dialect.Event, data jsontree.Value) (wire.Error, bool) {
	inner := data.Get("error")
	e := wire.Error{
		Status: inner.Get("code").Int(), Type: inner.Get("status").Str(), Message: inner.Get("message").Str(),
		Details: inner.Get("details").JSON(),
	}
	for _, detail := range inner.Get("details").Items() {
		if wait, err := time.ParseDuration(detail.Get("retryDelay").Str()); err == nil {
			e.Wait = wait
		}
	}
	return e, e.Type != ""
}

var (
	overflowWords = regexp.MustCompile(`input token count.* exceeds|payload size exceeds`)
	tokenQuota    = regexp.MustCompile(`input_token_count, limit: (\d+)`)
)

// Classify implements dialect.Codec.
func (Codec) Classify(req *wire.Request, e wire.Error) dialect.Class {
	switch {
	case strings.Contains(e.Details, "API_KEY_INVALID"):
		return dialect.ClassAuth
	case e.Type == invalidArgument && overflowWords.MatchString(e.Message):
		return dialect.ClassOverflow
	case e.Type == exhausted && strings.Contains(e.Details, "PerDay"):
		return dialect.ClassQuota
	}
	if match := tokenQuota.FindStringSubmatch(e.Message); match != nil {
		if limit, _ := strconv.Atoi(match[1]); req.Tokens > limit {
			return dialect.ClassOverflow
		}
	}
	return dialect.ClassOfStatus(e.Status)
}
