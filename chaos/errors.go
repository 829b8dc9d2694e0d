package chaos

import (
	"cmp"
	"fmt"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// edit changes an error after the dialect has worded it.
type edit func(e *wire.Error, d *fakes.Delivery, p placed)

// providerError is a problem in the dialect's own words: an HTTP error before the headers, and an
// error event anywhere else. It occurs only on the dialects that have words for the problem.
func providerError(f Fault, problem wire.Problem, edits ...edit) Fault {
	on := f.On
	f.Dialects = wire.DialectsWith(func(t wire.Traits) bool {
		return on(t.Dialect) && fakes.HasProblemOn(f.Cloud, t.Dialect, problem)
	})
	f.Placeable = true
	f.inject = func(d *fakes.Delivery, p placed) {
		if !d.Advance(p.position) {
			return
		}
		req := *d.Request()
		req.Cloud = cmp.Or(f.Cloud, req.Cloud)
		if f.Wait == 0 {
			// Waiting changes the wait of a fault that has one, and gives none to the others.
			p.Wait = 0
		}
		l := p.landing("")
		e := fakes.ErrorFor(req.Dialect, problem, p.facts(&req, problem))
		for _, change := range edits {
			change(&e, d, p)
		}
		l.Wait = e.Wait
		if p.header != nil && !d.Begun() && req.Dialect.Traits().WaitInHeader {
			l.At = time.Now()
			e.Header, l.Wait = p.header(l.At, p.Wait)
			l.UntilDate = fakes.WaitIsDate(e.Header)
		}
		l.Detail = fmt.Sprintf("HTTP %d %s", e.Status, cmp.Or(e.Code, e.Type))
		if d.Begun() {
			l.Detail = "in-stream error " + cmp.Or(e.Code, e.Type)
		}
		d.Fail(l, e)
	}
	return f
}

// facts are true of the request. A client may learn from an overflow error how much to cut, so the
// limit that it names is always under the request's size.
func (f Fault) facts(req *wire.Request, problem wire.Problem) wire.Facts {
	facts := wire.Facts{Request: req, Limit: req.Tokens * 3 / 4}
	if f.Limit > 0 && f.Limit < req.Tokens {
		facts.Limit = f.Limit
	}
	if problem == wire.BodyTooLarge {
		facts.Limit = len(req.Body) * facts.Limit / max(req.Tokens, 1)
	}
	if f.header == nil || !req.Dialect.Traits().WaitInHeader {
		facts.Wait = f.Wait
	}
	return facts
}

// saying replaces an error's message.
func saying(message string) edit {
	return func(e *wire.Error, _ *fakes.Delivery, _ placed) { e.Message = message }
}

// classed returns a maker of one class's errors.
func classed(class protocol.ErrorClass) func(name, summary string, problem wire.Problem, edits ...edit) Fault {
	return func(name, summary string, problem wire.Problem, edits ...edit) Fault {
		return providerError(Fault{Name: name, Summary: summary, Class: class}, problem, edits...)
	}
}

func serverErrors() []Fault {
	server := classed(protocol.ClassServer)
	return []Fault{
		server("server_error", "An internal error (500).", wire.InternalError),
		classed(protocol.ClassOverloaded)("overloaded", "The provider is overloaded (529 or 503).", wire.Overloaded),
		server("deadline_exceeded", "The provider ran out of time (504).", wire.Deadline),
	}
}

func accountErrors() []Fault {
	auth, quota := classed(protocol.ClassAuth), classed(protocol.ClassQuota)
	echoKey := func(e *wire.Error, d *fakes.Delivery, _ placed) {
		e.Message = "Authentication failed. Received API key: " + d.Request().Key
	}
	return []Fault{
		auth("auth_401", "A bad key (401; 400 on Gemini and 403 on Bedrock).", wire.BadKey),
		auth("auth_echo", "A bad key, refused by a gateway that quotes all of it.", wire.BadKey, echoKey),
		quota("quota", "No credit left (400, 429, 402 or 403).", wire.NoCredit),
		quota("quota_spend_limit", "The account's own spend limit is reached (400 or 429).", wire.SpendLimit),
		quota("quota_tier_cap", "The cap of the account's tier is reached (429).", wire.TierCap),
		quota("quota_billing", "A billing problem (402), or an exhausted credit balance (429).", wire.Billing),
		quota("quota_project_limit", "The project's spend limit is reached (429).", wire.ProjectLimit),
		quota("quota_key_limit", "The key's spend limit is reached (429).", wire.KeyLimit),
		providerError(Fault{
			Name: "quota_daily", Summary: "The day's quota is spent (429), yet RetryInfo asks for a short wait.",
			Class: protocol.ClassQuota, Wait: defaultWait,
		}, wire.DailyQuota),
	}
}

func requestErrors() []Fault {
	invalid := classed(protocol.ClassInvalidRequest)
	return []Fault{
		invalid("invalid_request", "A parameter is refused (400).", wire.BadParameter),
		invalid("stale_tool_schema", "A tool's definition is refused (400).", wire.BadToolSchema),
		invalid("model_not_found", "The model does not exist (404, or 400 on Responses and Bedrock).", wire.NoModel),
	}
}

func overflows() []Fault {
	overflow := classed(protocol.ClassOverflow)
	// Gemini's asks for a wait, though none would help.
	withRetryInfo := func(e *wire.Error, d *fakes.Delivery, p placed) {
		req := d.Request()
		*e = fakes.ErrorFor(req.Dialect, wire.TooLargeForRate, p.Waiting(defaultWait).facts(req, wire.TooLargeForRate))
	}
	return []Fault{
		overflow("context_overflow", "The input is over the context window (400).", wire.Overflow),
		overflow("context_overflow_max_tokens", "The input and max_tokens together are over the window (400).",
			wire.OverflowWithOutput),
		overflow("context_overflow_configured", `The input is over "the configured limit" (400).`, wire.OverflowConfigured),
		overflow("context_overflow_no_count", "The input is over the window, with no count given (400).",
			wire.OverflowUncounted),
		overflow("request_too_large", "The body is too large (413, or 400 on Gemini).", wire.BodyTooLarge),
		overflow("too_large_429", "A request too large for the rate limit (429): waiting never helps.",
			wire.TooLargeForRate, withRetryInfo),
		overflow("string_too_long", "One text or result is longer than a string may be (400).", wire.LongString),
	}
}

func errorForms() []Fault {
	inStream := func(name, summary string, dialect wire.Dialect, form wire.ErrorForm) Fault {
		return providerError(Fault{
			Name: name, Summary: summary, Class: protocol.ClassServer, Dialects: only(dialect), Default: fakes.AtPreamble,
		}, wire.InternalError, func(e *wire.Error, _ *fakes.Delivery, _ placed) { e.Form = form })
	}
	// Google's endpoint for Chat words its errors as Gemini does.
	inArray := func(f Fault, problem wire.Problem) Fault {
		f.Dialects = only(wire.OpenAIChat, wire.Gemini)
		f = providerError(f, problem, func(e *wire.Error, d *fakes.Delivery, p placed) {
			*e = fakes.ErrorFor(wire.Gemini, problem, p.facts(d.Request(), problem))
			e.Form, e.Envelope = wire.FormArray, wire.Gemini
		})
		f.Placeable = false
		return f
	}
	return []Fault{
		inStream("error_flat", "An error event with its code and message at the top level.",
			wire.OpenAIResponses, wire.FormFlat),
		inStream("response_failed", "A response.failed event.", wire.OpenAIResponses, wire.FormFailed),
		inStream("error_bare", `An error in the stream with no "data:" before it.`, wire.Gemini, wire.FormBare),
		inArray(Fault{
			Name: "array_rate_limit", Summary: "A rate limit with RetryInfo, in Google's words and wrapped in an array.",
			Class: protocol.ClassRateLimit, Wait: defaultWait,
		}, wire.RateLimit),
		inArray(Fault{
			Name: "array_overflow", Summary: "An overflow, in Google's words and wrapped in an array.",
			Class: protocol.ClassOverflow,
		}, wire.Overflow),
	}
}
