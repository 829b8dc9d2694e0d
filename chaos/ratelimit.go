package chaos

import (
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const (
	defaultWait = time.Second
	// quotaMessage is OpenAI's for a spent quota, and Gemini's for a passing rate limit too.
	quotaMessage = "You exceeded your current quota, please check your plan and billing details."
	perMinute    = "GenerateRequestsPerMinutePerProjectPerModel"
	perDay       = "GenerateRequestsPerDayPerProjectPerModel"
)

func rateLimits() []Fault {
	return []Fault{
		providerError(Fault{Name: "rate_limit", Summary: "A rate limit (429) that asks for no wait.", Class: protocol.ClassRateLimit}, rateLimit),
		providerError(Fault{Name: "slow_down", Summary: "Traffic rose too fast (429).", Class: protocol.ClassRateLimit, Dialects: bothOpenAI}, always(wording{
			openAI: wire.Error{Status: 429, Type: "rate_limit_error", Code: "slow_down", Message: "Your request rate increased too quickly. Please slow down."},
		})),
		askingToWait("retry_after", "A rate limit with Retry-After in seconds, or RetryInfo on Gemini.", nil, inSeconds),
		askingToWait("retry_after_ms", "A rate limit with retry-after-ms.", allButGemini, inMilliseconds),
		askingToWait("retry_after_date", "A rate limit with Retry-After as a date.", allButGemini, asDate),
		{
			Name: "overloaded_retry_after", Summary: "The provider is overloaded (529 or 503), with Retry-After in seconds.",
			Class: protocol.ClassOverloaded, Dialects: allButGemini, Wait: defaultWait, inject: overloadedForAWhile,
		},
	}
}

func rateLimit(d *fakes.Delivery) wording {
	return wording{
		anthropic: wire.Error{
			Status: 429, Type: "rate_limit_error",
			Message: "This request would exceed the rate limit for your organization of 30,000 input tokens per minute.",
		},
		openAI: wire.Error{
			Status: 429, Type: "tokens", Code: "rate_limit_exceeded",
			Message: "Rate limit reached for " + d.Request().Model + " in organization org-turndrill on tokens per min (TPM): Limit 30000, Used 29500, Requested 1200.",
		},
		gemini: geminiQuota(perMinute, 0),
	}
}

// geminiQuota has RetryInfo unless wait, in whole seconds, is zero.
func geminiQuota(quotaID string, wait time.Duration) wire.Error {
	e := wire.Error{Status: 429, Type: exhausted, Message: quotaMessage}
	retryInfo := ""
	if seconds := int(wait.Seconds()); seconds > 0 {
		e.Message += fmt.Sprintf(" Please retry in %ds.", seconds)
		retryInfo = fmt.Sprintf(`,{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"%ds"}`, seconds)
	}
	e.Details = `[{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{"quotaMetric":` +
		`"generativelanguage.googleapis.com/generate_content_requests","quotaId":"` + quotaID + `"}]}` + retryInfo + `]`
	return e
}

// waitForm spells a wait as a header, and returns the wait that this really asks for.
type waitForm func(now time.Time, wait time.Duration) (http.Header, time.Duration)

func roundUp(wait, unit time.Duration) time.Duration { return (max(wait, 0) + unit - 1).Truncate(unit) }

func inSeconds(_ time.Time, wait time.Duration) (http.Header, time.Duration) {
	wait = roundUp(wait, time.Second)
	return http.Header{"Retry-After": {strconv.Itoa(int(wait.Seconds()))}}, wait
}

func inMilliseconds(_ time.Time, wait time.Duration) (http.Header, time.Duration) {
	wait = roundUp(wait, time.Millisecond)
	return http.Header{"Retry-After-Ms": {strconv.FormatInt(wait.Milliseconds(), 10)}}, wait
}

func asDate(now time.Time, wait time.Duration) (http.Header, time.Duration) {
	until := now.Add(wait + time.Second - 1).Truncate(time.Second)
	return http.Header{"Retry-After": {until.UTC().Format(http.TimeFormat)}}, until.Sub(now)
}

func askingToWait(name, summary string, dialects []wire.Dialect, form waitForm) Fault {
	inject := func(d *fakes.Delivery, p placed) {
		if !d.Advance(p.position) {
			return
		}
		l, dialect := p.landing(""), d.Request().Dialect
		e := rateLimit(d).on(dialect)
		switch {
		case dialect == wire.Gemini:
			l.Wait = roundUp(p.Wait, time.Second)
			e = geminiQuota(perMinute, l.Wait)
		case !d.Begun():
			l.At = time.Now()
			e.Header, l.Wait = form(l.At, p.Wait)
		}
		fail(d, l, e)
	}
	return Fault{Name: name, Summary: summary, Class: protocol.ClassRateLimit, Dialects: dialects, Placeable: true, Wait: defaultWait, inject: inject}
}

func overloadedForAWhile(d *fakes.Delivery, p placed) {
	if d.Advance(p.position) {
		l, e := p.landing(""), overloaded.on(d.Request().Dialect)
		e.Header, l.Wait = inSeconds(l.At, p.Wait)
		fail(d, l, e)
	}
}
