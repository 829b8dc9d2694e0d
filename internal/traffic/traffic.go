// Package traffic makes a timeline from exchanges that the harness did not script: those of serve,
// and those of a recording. They carry no markers, so it works out threads, prompts and repeated
// tool calls from what the requests hold.
package traffic

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Exchange is an exchange and where it went.
type Exchange struct {
	fakes.Exchange
	// Endpoint tells providers apart where dialect, model and key do not. It may be empty.
	Endpoint string
}

// Account is what a test says of one prompt, which ended at a time.
type Account struct {
	At time.Time
	// Outcome has no status if the test gave none.
	Outcome protocol.Outcome
	// Runs is nil if the test did not say which tools ran.
	Runs []Run
}

// Run is one run of a tool. Its Arguments are empty if the test gave none.
type Run struct {
	Name      string
	Arguments json.RawMessage
}

// Timeline makes a timeline of exchanges and accounts, each oldest first. Each account closes a
// prompt. Exchanges that no account follows are divided into prompts by what they ask.
func Timeline(exchanges []Exchange, accounts []Account) *timeline.Timeline {
	t := &timeline.Timeline{
		Observed: []timeline.Evidence{timeline.Wire},
		Subject:  protocol.Declaration{ProtocolVersion: protocol.Version},
	}
	addRequests(t, exchanges)
	rest, work := t.Requests, newWork()
	for _, account := range accounts {
		n := slices.IndexFunc(rest, func(r *timeline.Request) bool { return r.Received.After(account.At) })
		if n < 0 {
			n = len(rest)
		}
		addAccountedPrompt(t, rest[:n], account)
		work.add(t, rest[:n], account)
		rest = rest[n:]
	}
	addInferredPrompts(t, rest)
	for _, r := range rest {
		work.forget()
		work.nameCalls(r)
	}
	if slices.ContainsFunc(accounts, func(a Account) bool { return a.Outcome.Status != "" }) {
		t.Observed = append(t.Observed, timeline.Outcomes)
	}
	if slices.ContainsFunc(accounts, func(a Account) bool { return a.Runs != nil }) {
		t.Observed = append(t.Observed, timeline.Tools)
	}
	if len(t.Prompts) > 0 {
		t.Start = t.Prompts[0].At
	}
	return t
}

// route is what makes a second request a retry, and not a fallback.
type route struct{ endpoint, dialect, model, key string }

func addRequests(t *timeline.Timeline, exchanges []Exchange) {
	names := map[route]string{}
	for _, e := range exchanges {
		// A client may use endpoints that the fakes lack, which does not make it invalid.
		if e.Request.Listing || e.Rejection != nil && e.Rejection.Rule == fakes.RuleRoute {
			continue
		}
		to := route{e.Endpoint, string(e.Request.Dialect), e.Request.Model, e.Request.Key}
		dialect := protocol.Dialect(to.dialect)
		if names[to] == "" {
			if names[to] = "provider"; len(names) > 1 {
				names[to] = fmt.Sprintf("provider #%d", len(names))
			}
			t.Providers = append(t.Providers, timeline.Provider{
				Name: names[to], Dialect: dialect, Model: protocol.Model{ID: to.model}, Listed: 1,
			})
		}
		if isTelling(e) {
			_, at := t.Provider(names[to])
			t.Providers[at].Key = to.key
		}
		if !slices.Contains(t.Subject.Dialects, dialect) {
			t.Subject.Dialects = append(t.Subject.Dialects, dialect)
		}
		e.Ended = cmp.Or(e.Ended, e.Received)
		t.Requests = append(t.Requests, &timeline.Request{
			Exchange: e.Exchange, Number: len(t.Requests) + 1, Provider: names[to], Class: timeline.ClassOf(e.Exchange),
		})
	}
}

// isTelling reports whether to find a request's key in an outcome would prove a leak. A key such as
// "test" is also a word, and proves one only if the provider has quoted it.
func isTelling(e Exchange) bool {
	const shortest = 12
	key := e.Request.Key
	return len(key) >= shortest || key != "" && e.Fault != nil && strings.Contains(e.Fault.Message, ": "+key)
}
