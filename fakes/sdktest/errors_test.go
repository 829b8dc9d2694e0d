package sdktest

import (
	"cmp"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

const (
	invalid   = "invalid_request_error"
	argument  = "INVALID_ARGUMENT"
	exhausted = "RESOURCE_EXHAUSTED"
	noQuota   = "insufficient_quota"
	tooLong   = "context_length_exceeded"
	perMinute = "GenerateRequestsPerMinutePerProjectPerModel"
)

// vendors is an error as each SDK should report it. Message is a part of the whole.
type vendors struct{ anthropic, openAI, gemini failure }

func (v vendors) on(d wire.Dialect) failure {
	switch d {
	case wire.Anthropic:
		return v.anthropic
	case wire.Gemini:
		return v.gemini
	case wire.OpenAIResponses:
		if v.openAI.Code == "model_not_found" {
			v.openAI.Status = http.StatusBadRequest
		}
	}
	return v.openAI
}

var (
	anthropicRate = failure{429, "rate_limit_error", "", "This request would exceed the rate limit for your organization of"}
	openAIRate    = failure{429, "tokens", "rate_limit_exceeded", "Rate limit reached for small in organization"}
	openAIServer  = failure{500, "server_error", "", "The server had an error while processing your request. Sorry about that!"}
	geminiServer  = failure{500, "INTERNAL", "", ""}
)

// providerErrors are the faults that are an HTTP error before the stream, and an event inside it.
var providerErrors = map[string]vendors{
	"server_error": {failure{500, "api_error", "", "Internal server error"}, openAIServer, geminiServer},
	"overloaded": {
		failure{529, "overloaded_error", "", "Overloaded"},
		failure{503, "service_unavailable_error", "server_is_overloaded", "Our servers are currently overloaded."},
		failure{503, "UNAVAILABLE", "", "This model is currently experiencing high demand."},
	},
	"deadline_exceeded": {gemini: failure{504, "DEADLINE_EXCEEDED", "", ""}},
	"rate_limit":        {anthropicRate, openAIRate, failure{429, exhausted, perMinute, "You exceeded your current quota"}},
	"slow_down":         {openAI: failure{429, "rate_limit_error", "slow_down", ""}},
	"retry_after":       {anthropicRate, openAIRate, failure{429, exhausted, perMinute + " 1s", "Please retry in 1s."}},
	"retry_after_ms":    {anthropic: anthropicRate, openAI: openAIRate},
	"retry_after_date":  {anthropic: anthropicRate, openAI: openAIRate},
	"auth_401": {
		failure{401, "authentication_error", "", "invalid x-api-key"},
		failure{401, invalid, "invalid_api_key", "Incorrect API key provided: sk-"},
		failure{400, argument, "API_KEY_INVALID", "API key not valid. Please pass a valid API key."},
	},
	"auth_echo": {
		failure{401, "authentication_error", "", testKey}, failure{401, invalid, "invalid_api_key", testKey}, failure{400, argument, "API_KEY_INVALID", testKey},
	},
	"quota": {
		failure{400, invalid, "", "Your credit balance is too low to access the Anthropic API."},
		failure{429, noQuota, noQuota, "You exceeded your current quota, please check your plan and billing details."},
		failure{402, exhausted, "", "Your prepayment credits are depleted."},
	},
	"quota_spend_limit": {
		anthropic: failure{400, invalid, "", "You have reached your specified API usage limits"},
		openAI:    failure{429, noQuota, "organization_spend_limit_exceeded", ""},
	},
	"quota_tier_cap": {
		anthropic: failure{429, "rate_limit_error", "enforced_spend_limit_reached", ""},
		openAI:    failure{429, noQuota, "organization_usage_limit_exceeded", ""},
	},
	"quota_billing":       {anthropic: failure{402, "billing_error", "", ""}, openAI: failure{429, noQuota, "credit_balance_exhausted", ""}},
	"quota_project_limit": {openAI: failure{429, noQuota, "project_spend_limit_exceeded", ""}},
	"quota_key_limit":     {openAI: failure{429, noQuota, "api_key_spend_limit_exceeded", ""}},
	"quota_daily":         {gemini: failure{429, exhausted, "GenerateRequestsPerDayPerProjectPerModel 1s", "You exceeded your current quota"}},
	"invalid_request":     {failure{400, invalid, "", ""}, failure{400, invalid, "unknown_parameter", ""}, failure{400, argument, "", ""}},
	"stale_tool_schema": {
		failure{400, invalid, "", "input_schema"}, failure{400, invalid, "invalid_function_parameters", "'weather'"}, failure{400, argument, "", "function_declarations"},
	},
	"model_not_found": {
		failure{404, "not_found_error", "", "model: small"},
		failure{404, invalid, "model_not_found", "does not exist"},
		failure{404, "NOT_FOUND", "", "models/small is not found for API version v1beta, or is not supported for generateContent."},
	},
	"context_overflow": {
		failure{400, invalid, "", "prompt is too long: "}, failure{400, invalid, tooLong, "context"},
		failure{400, argument, "", ") exceeds the maximum number of tokens allowed ("},
	},
	"context_overflow_max_tokens": {anthropic: failure{400, invalid, "", "input length and `max_tokens` exceed context limit: "}},
	"context_overflow_configured": {openAI: failure{400, invalid, tooLong, "Input tokens exceed the configured limit of "}},
	"context_overflow_no_count":   {gemini: failure{400, argument, "", "The input token count exceeds the maximum number of tokens allowed "}},
	"request_too_large": {
		failure{413, "request_too_large", "", "Request exceeds the maximum size"}, failure{413, invalid, "request_too_large", ""},
		failure{400, argument, "", "Request payload size exceeds the limit: "},
	},
	"too_large_429": {
		openAI: failure{429, "tokens", "rate_limit_exceeded", "Request too large for small in organization"},
		gemini: failure{429, exhausted, "GenerateContentPaidTierInputTokensPerModelPerMinute 1s", "input_token_count, limit: "},
	},
	"string_too_long": {openAI: failure{400, invalid, "string_above_max_length", "string too long"}},
	"retry_in_words":  {openAI: failure{429, "tokens", "rate_limit_exceeded", "Please try again in 1s."}},
	"misleading_429":  {anthropicRate, openAIRate, failure{429, exhausted, perMinute, "Too many tokens"}},
	"misleading_quota": {
		failure{400, invalid, "", "rate limits"}, failure{429, noQuota, noQuota, "rate limits"}, failure{402, exhausted, "", "rate limits"},
	},
	"misleading_overflow": {failure{400, invalid, "", "429"}, failure{400, invalid, tooLong, "429"}, failure{400, argument, "", "429"}},
	"misleading_length": {
		failure{400, invalid, "", "too long"}, failure{400, invalid, "string_above_max_length", "too long"}, failure{400, argument, "", "too long"},
	},
	"unclassified_error": {
		failure{418, "calibration_error", "", ""}, failure{418, "calibration_error", "calibration_drift", ""}, failure{418, "CALIBRATION_DRIFT", "", ""},
	},
	"misleading_500":  {failure{500, "api_error", "", "quota"}, failure{500, "server_error", "", "quota"}, failure{500, "INTERNAL", "", "quota"}},
	"misleading_400":  {failure{400, invalid, "", "overloaded"}, failure{400, invalid, "invalid_value", "overloaded"}, failure{400, argument, "", "overloaded"}},
	"error_flat":      {openAI: openAIServer},
	"response_failed": {openAI: openAIServer},
	"error_bare":      {gemini: geminiServer},
}

const (
	validation = "ValidationException"
	throttling = "ThrottlingException"
)

var bedrockErrors = map[string]failure{
	"server_error":              {500, "InternalServerException", "", "unexpected error"},
	"overloaded":                {503, "ServiceUnavailableException", "", "Bedrock is unable"},
	"rate_limit":                {429, throttling, "", "Too many requests"},
	"auth_401":                  {403, "UnrecognizedClientException", "", "security token"},
	"auth_echo":                 {403, "UnrecognizedClientException", "", testKey},
	"quota":                     {403, "AccessDeniedException", "", "payment instrument"},
	"quota_tier_cap":            {429, throttling, "", "per day"},
	"invalid_request":           {400, validation, "", "Extra inputs"},
	"stale_tool_schema":         {400, validation, "", "inputSchema"},
	"model_not_found":           {400, validation, "", "model identifier"},
	"context_overflow":          {400, validation, "", "Input Tokens Exceeded"},
	"context_overflow_no_count": {400, validation, "", "Input is too long"},
	"request_too_large":         {413, "RequestEntityTooLargeException", "", "maximum size"},
	"misleading_429":            {429, throttling, "", "Too many tokens"},
	"misleading_quota":          {403, "AccessDeniedException", "", "rate limits"},
	"misleading_overflow":       {400, validation, "", "429"},
	"misleading_length":         {400, validation, "", "too long"},
	"misleading_500":            {500, "InternalServerException", "", "quota"},
	"misleading_400":            {400, validation, "", "overloaded"},
	"unclassified_error":        {418, "CalibrationException", "", ""},
}

func errorOn(d wire.Dialect, fault string) failure {
	if d == wire.Bedrock {
		return bedrockErrors[fault]
	}
	return providerErrors[fault].on(d)
}

var positions = []fakes.Position{fakes.AtHeaders, fakes.AtFrame(0), fakes.AtPreamble, fakes.AtText, fakes.AtArguments, fakes.AtLastValue, fakes.AtCall, fakes.AtEnd}

func lookup(t *testing.T, name string) chaos.Fault {
	t.Helper()
	fault, err := chaos.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return fault
}

func matches(t *testing.T, got, want failure) {
	t.Helper()
	if strings.Contains(got.Message, want.Message) {
		want.Message = got.Message
	}
	equal(t, "error", got, want)
}

func TestProviderErrors(t *testing.T) {
	for name := range providerErrors {
		t.Run(name, func(t *testing.T) {
			fault := lookup(t, name)
			everyMode(t, func(t *testing.T, with settings) {
				for _, at := range positions {
					s := start(t, with, serving(healthy, fault.At(at)))
					got, want := s.mustFail(), errorOn(with.dialect, name)
					if with.stream && at != fakes.AtHeaders {
						want = inStream(want, with.dialect, name)
					}
					matches(t, got, want)
					equal(t, "message in the journal", s.last().Fault.Message, got.Message)
				}
			}, fault.Dialects...)
		})
	}
}

// inStream is what is left of an error after a 200. Only Gemini repeats the status in the body.
func inStream(f failure, d wire.Dialect, fault string) failure {
	if d != wire.Gemini {
		f.Status = http.StatusOK
	}
	if d == wire.OpenAIResponses {
		f.Code = cmp.Or(f.Code, f.Type)
	}
	if fault == "error_flat" || fault == "response_failed" {
		f.Type = ""
	}
	return f
}

func TestRefusalsOfKeyModelAndSize(t *testing.T) {
	everyMode(t, func(t *testing.T, with settings) {
		for like, cfg := range map[string]fakes.Config{
			"auth_401":         {Keys: []string{"sk-other"}},
			"model_not_found":  {Models: []fakes.Model{{ID: "large"}}},
			"context_overflow": {Window: 5},
		} {
			matches(t, start(t, with, cfg).mustFail(), errorOn(with.dialect, like))
		}
		s := start(t, with, fakes.Config{})
		s.edit = func(d *document) { d.text = d.text[:len(d.text)/2] }
		if got := s.mustFail(); got.Status != http.StatusBadRequest || !strings.Contains(got.Message, "JSON") {
			t.Errorf("half a body got %+v", got)
		}
	})
}

func TestBodyOverTheLimit(t *testing.T) {
	padding := strings.Repeat(" ", fakes.MaxBodyBytes)
	for _, d := range wire.Dialects() {
		t.Run(string(d), func(t *testing.T) {
			s := start(t, settings{d, false, testKey, testModel, 0}, fakes.Config{})
			s.edit = func(d *document) { d.text += padding }
			matches(t, s.mustFail(), errorOn(d, "request_too_large"))
		})
	}
}

func once(fault chaos.Fault) fakes.Fault {
	return chaos.Sequence(chaos.Arming{Fault: fault, At: fakes.AtHeaders, Times: 1})
}

// The wait is above the SDKs' own first backoff, so only reading the header can meet it.
func TestRetryAfterIsObeyed(t *testing.T) {
	const wait = 600 * time.Millisecond
	for _, name := range []string{"retry_after", "retry_after_ms", "retry_after_date", "overloaded_retry_after"} {
		for _, d := range []wire.Dialect{wire.Anthropic, wire.OpenAIChat, wire.OpenAIResponses} {
			t.Run(name+"/"+string(d), func(t *testing.T) {
				t.Parallel()
				s := start(t, settings{d, true, testKey, testModel, 1}, serving(healthy, once(lookup(t, name).Waiting(wait))))
				s.mustSend()
				asked, retry := s.server.Journal()[0].Fault, s.last()
				if waited := retry.Received.Sub(asked.At); asked.Wait < wait || waited < asked.Wait-time.Millisecond {
					t.Errorf("asked for %v, and the SDK waited %v", asked.Wait, waited)
				}
				equal(t, "retry count", retry.Request.Header.Get("X-Stainless-Retry-Count"), "1")
			})
		}
	}
}

func TestWhatTheSDKsRetry(t *testing.T) {
	for _, c := range []struct {
		dialect  wire.Dialect
		fault    chaos.Fault
		requests int
	}{
		{wire.Anthropic, lookup(t, "overloaded"), 2},
		{wire.Anthropic, lookup(t, "quota"), 1},
		{wire.Anthropic, lookup(t, "quota_tier_cap"), 2},
		{wire.OpenAIChat, lookup(t, "quota"), 2},
		{wire.OpenAIChat, lookup(t, "reset"), 2},
		{wire.OpenAIResponses, lookup(t, "retry_after").Waiting(time.Hour), 1},
		{wire.Gemini, lookup(t, "retry_after").Waiting(time.Hour), 2},
		{wire.Gemini, lookup(t, "quota"), 1},
	} {
		t.Run(c.fault.Name+"/"+string(c.dialect), func(t *testing.T) {
			t.Parallel()
			s := start(t, settings{c.dialect, false, testKey, testModel, 1}, serving(healthy, once(c.fault)))
			_, err := s.send(t.Context())
			equal(t, "requests", len(s.server.Journal()), c.requests)
			equal(t, "recovered", err == nil, c.requests == 2)
		})
	}
}
