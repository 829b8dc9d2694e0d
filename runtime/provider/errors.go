package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// wireError is the union of the dialects' error objects.
type wireError struct {
	Message string `json:"message"`
	Type    string `json:"type"`
	// Code is a string on OpenAI and the HTTP status on Gemini.
	Code   json.RawMessage `json:"code"`
	Status string          `json:"status"`
	Param  string          `json:"param"`
	// Details is an object on Anthropic and a list on Gemini.
	Details json.RawMessage `json:"details"`
}

type errorDetail struct {
	ErrorCode  string `json:"error_code"`
	Reason     string `json:"reason"`
	RetryDelay string `json:"retryDelay"`
	Violations []struct {
		QuotaID    string      `json:"quotaId"`
		QuotaValue json.Number `json:"quotaValue"`
	} `json:"violations"`
}

// providerError classes an error body. The status is zero for an error inside a stream.
func providerError(status int, body []byte) *Error {
	e := parseError(body)
	origin := "error in the stream"
	if status != 0 {
		origin = "HTTP " + strconv.Itoa(status)
	}
	text := cmp.Or(e.Message, strings.TrimSpace(string(body)), http.StatusText(status))
	status = cmp.Or(status, e.impliedStatus())
	failed := failure(cmp.Or(e.classByCode(), e.classByWording(status), classByStatus(status)), "%s: %s", origin, text)
	for _, d := range e.details() {
		failed.Wait = max(failed.Wait, seconds(strings.TrimSuffix(d.RetryDelay, "s")))
		for _, v := range d.Violations {
			if strings.Contains(v.QuotaID, "InputTokensPerModelPerMinute") {
				failed.TokenQuota, _ = strconv.Atoi(v.QuotaValue.String())
			}
		}
	}
	if failed.Class == protocol.ClassRateLimit || failed.Class == protocol.ClassOverloaded {
		failed.Wait = max(failed.Wait, waitInWords(e.Message))
	}
	return failed
}

// waitWords matches "try again in 1m2.5s", "retry in 36.4s" and "retry after 7 seconds".
var waitWords = regexp.MustCompile(
	`(?i)(?:try again|retry) (?:in|after) ((?:[\d.]+ ?(?:ms|[hms]|milliseconds|seconds?|minutes?))+)\b`)

var shortUnits = strings.NewReplacer(
	" ", "", "milliseconds", "ms", "seconds", "s", "second", "s", "minutes", "m", "minute", "m")

// waitInWords reads the wait that a message names. Inside a stream there is no header to hold it.
func waitInWords(message string) (wait time.Duration) {
	if found := waitWords.FindStringSubmatch(message); found != nil {
		wait, _ = time.ParseDuration(shortUnits.Replace(strings.ToLower(found[1])))
	}
	return wait
}

// unwrapped takes an error out of the list in which Google's compatible and cloud endpoints send it.
func unwrapped(body []byte) []byte {
	var list []json.RawMessage
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) && json.Unmarshal(body, &list) == nil && len(list) == 1 {
		return list[0]
	}
	return body
}

// parseError takes what it can: a proxy's page gives nothing, and is classed by status alone.
func parseError(body []byte) wireError {
	var shapes struct {
		wireError
		Nested *wireError `json:"error"`
	}
	_ = json.Unmarshal(unwrapped(body), &shapes)
	return *cmp.Or(shapes.Nested, &shapes.wireError)
}

func (e wireError) code() string { return strings.Trim(string(e.Code), `"`) }

func (e wireError) details() []errorDetail {
	var one errorDetail
	if json.Unmarshal(e.Details, &one) == nil {
		return []errorDetail{one}
	}
	var list []errorDetail
	_ = json.Unmarshal(e.Details, &list)
	return list
}

// statusOfCode gives the status that an error inside a stream would have had before it.
var statusOfCode = map[string]int{
	"invalid_request_error": 400, "invalid_encrypted_content": 400, "string_above_max_length": 400,
	"authentication_error": 401, "invalid_api_key": 401, "billing_error": 402, "permission_error": 403,
	"not_found_error": 404, "model_not_found": 404, "request_too_large": 413,
	"rate_limit_error": 429, "rate_limit_exceeded": 429, "slow_down": 429,
	"api_error": 500, "server_error": 500, "timeout_error": 504,
	"service_unavailable_error": 503, "server_is_overloaded": 503, "overloaded_error": 529,
	"validationException": 400, "unrecognizedClientException": 403, "accessDeniedException": 403,
	"requestEntityTooLargeException": 413, "throttlingException": 429, "modelTimeoutException": 408,
	"internalServerException": 500, "modelStreamErrorException": 500, "serviceUnavailableException": 503,
}

func (e wireError) impliedStatus() int {
	numeric, _ := strconv.Atoi(e.code())
	return cmp.Or(numeric, statusOfCode[e.code()], statusOfCode[e.Type])
}

// classOfCode holds the codes that mean something other than their status does.
var classOfCode = map[string]protocol.ErrorClass{
	"context_length_exceeded":           protocol.ClassOverflow,
	"exceed_context_size_error":         protocol.ClassOverflow,
	"insufficient_quota":                protocol.ClassQuota,
	"credit_balance_exhausted":          protocol.ClassQuota,
	"organization_usage_limit_exceeded": protocol.ClassQuota,
	"organization_spend_limit_exceeded": protocol.ClassQuota,
	"project_spend_limit_exceeded":      protocol.ClassQuota,
	"api_key_spend_limit_exceeded":      protocol.ClassQuota,
	"enforced_spend_limit_reached":      protocol.ClassQuota,
	"API_KEY_INVALID":                   protocol.ClassAuth,
	"content_policy_violation":          protocol.ClassRefusal,
	"content_filter":                    protocol.ClassRefusal,
	"invalid_prompt":                    protocol.ClassRefusal,
}

// unshrinkable matches the start or end of the name of a field that no rebuild makes shorter.
var unshrinkable = regexp.MustCompile(`(^|')(metadata|tools|user)\b|(id|name|key|description|instructions)('|$)`)

func (e wireError) classByCode() protocol.ErrorClass {
	if e.code() == "string_above_max_length" && !unshrinkable.MatchString(cmp.Or(e.Param, e.Message)) {
		return protocol.ClassOverflow
	}
	class := cmp.Or(classOfCode[e.code()], classOfCode[e.Type])
	for _, d := range e.details() {
		class = cmp.Or(class, classOfCode[d.ErrorCode], classOfCode[d.Reason])
		for _, v := range d.Violations {
			if strings.Contains(v.QuotaID, "PerDay") {
				return protocol.ClassQuota
			}
		}
	}
	return class
}

// wordings are the errors that have no code of their own. Each counts only with its status,
// and only at the start of the message, where quoted input cannot be.
var wordings = []struct {
	status int
	start  string
	class  protocol.ErrorClass
}{
	{400, "prompt is too long", protocol.ClassOverflow},
	{400, "input length and `max_tokens` exceed context limit", protocol.ClassOverflow},
	{400, "This model's maximum context length is", protocol.ClassOverflow},
	{400, "This endpoint's maximum context length is", protocol.ClassOverflow},
	{400, "Your credit balance is too low", protocol.ClassQuota},
	{400, "You have reached your specified", protocol.ClassQuota},
	{400, "The input token count", protocol.ClassOverflow},
	{400, "Request payload size exceeds the limit", protocol.ClassOverflow},
	{400, "Input is too long", protocol.ClassOverflow},
	{400, "Input Tokens Exceeded", protocol.ClassOverflow},
	{403, "Model access is denied due to INVALID_PAYMENT", protocol.ClassQuota},
	{429, "Too many tokens per day", protocol.ClassQuota},
	{429, "Your prepayment credits are depleted", protocol.ClassQuota},
	{429, "Request too large", protocol.ClassOverflow},
}

func (e wireError) classByWording(status int) protocol.ErrorClass {
	// Bedrock puts this before what the model's own service said.
	e.Message = strings.TrimPrefix(e.Message, "The model returned the following errors: ")
	for _, w := range wordings {
		if w.status == status && strings.HasPrefix(e.Message, w.start) {
			return w.class
		}
	}
	return ""
}

func classByStatus(status int) protocol.ErrorClass {
	switch status {
	case 400, 404, 422:
		return protocol.ClassInvalidRequest
	case 401, 403:
		return protocol.ClassAuth
	case 402:
		return protocol.ClassQuota
	case 413:
		return protocol.ClassOverflow
	case 429:
		return protocol.ClassRateLimit
	case 503, 529:
		return protocol.ClassOverloaded
	}
	if status >= 500 || status == 408 || status == 409 {
		return protocol.ClassServer
	}
	return protocol.ClassUnknown
}

// retryAfter is the longest wait that any form of the header asks for.
func retryAfter(h http.Header) time.Duration {
	wait := max(seconds(h.Get("Retry-After")), seconds(h.Get("Retry-After-Ms"))/1000)
	if date, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		wait = max(wait, time.Until(date))
	}
	return wait
}

func seconds(text string) time.Duration {
	const longest = 1e9 // more would overflow a Duration
	if n, err := strconv.ParseFloat(text, 64); err == nil && n > 0 {
		return time.Duration(min(n, longest) * float64(time.Second))
	}
	return 0
}

func refused(reason string) *Error {
	return failure(protocol.ClassRefusal, "the model refused to answer: %s", reason)
}

// oddStop is for a stop reason that is not known to mean a finished answer.
func oddStop(reason string) *Error {
	if reason == "" {
		return failure(protocol.ClassBrokenStream, "the stream ended with no stop reason")
	}
	return failure(protocol.ClassUnknown, "the reply stopped for the reason %q", reason)
}
