package chaos

import (
	"net/http"
	"strconv"
	"time"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const defaultWait = time.Second

func rateLimits() []Fault {
	inHeader := wire.DialectsWith(func(t wire.Traits) bool { return t.WaitInHeader })
	anyhow := wire.DialectsWith(func(t wire.Traits) bool { return t.WaitInHeader || t.WaitInDetails })
	limit := classed(protocol.ClassRateLimit)
	askingToWait := func(name, summary string, dialects []wire.Dialect, header waitForm) Fault {
		return providerError(Fault{
			Name: name, Summary: summary, Class: protocol.ClassRateLimit, Dialects: dialects, Wait: defaultWait, header: header,
		}, wire.RateLimit)
	}
	overloaded := providerError(Fault{
		Name: "overloaded_retry_after", Summary: "The provider is overloaded (529 or 503), with Retry-After in seconds.",
		Class: protocol.ClassOverloaded, Dialects: inHeader, Wait: defaultWait, header: inSeconds,
	}, wire.Overloaded)
	overloaded.Placeable = false
	return []Fault{
		limit("rate_limit", "A rate limit (429) that asks for no wait.", wire.RateLimit),
		limit("slow_down", "Traffic rose too fast (429).", wire.SlowDown),
		askingToWait("retry_after", "A rate limit with Retry-After in seconds, or RetryInfo on Gemini.", anyhow, inSeconds),
		askingToWait("retry_after_ms", "A rate limit with retry-after-ms.", inHeader, inMilliseconds),
		askingToWait("retry_after_date", "A rate limit with Retry-After as a date.", inHeader, asDate),
		askingToWait("retry_in_words", `A rate limit whose only wait is in its message: "Please try again in 1s."`,
			only(wire.OpenAIChat, wire.OpenAIResponses), nil),
		overloaded,
	}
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
