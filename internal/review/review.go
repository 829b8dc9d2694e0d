// Package review judges recorded traffic, with no subject running, and turns its failures into drills.
package review

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/evidence"
	"github.com/turndrill/turndrill/internal/recording"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/internal/traffic"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Profile is the first part of the id of each recording's case.
const Profile = "check"

// Review is one judged recording.
type Review struct {
	Case     reports.Case
	Timeline *timeline.Timeline
	// Untimed means that the recording has no times, so that the timeline's are made up.
	Untimed bool
	// Keys are those that its requests carried.
	Keys []string
}

// Judge makes a case of a recording. name is the middle of the case's id, and source is its file.
func Judge(name, source string, r recording.Recording) Review {
	d := decode(r.Entries)
	t := traffic.Timeline(d.exchanges, nil)
	review := Review{Timeline: t, Untimed: d.untimed, Keys: d.keys, Case: reports.Case{
		ID: Profile + "/" + name, Profile: Profile, Requirements: []string{}, Source: source, Custom: true,
		Title: fmt.Sprintf("%d of the %d exchanges in %s", len(t.Requests), len(r.Entries), cmp.Or(r.Part, source)),
	}}
	c := &review.Case
	if len(t.Requests) == 0 {
		c.Verdict, c.Message = reports.Error, source+" holds no request to a model provider, so nothing was judged."
		if len(d.unreadable) > 0 {
			c.Message = fmt.Sprintf("Nothing in %s could be judged: %s.", source, d.unreadable[0])
		}
		return review
	}
	c.Dialect = string(t.Providers[0].Dialect)
	for _, p := range t.Providers {
		c.Scenario = append(c.Scenario, fmt.Sprintf("the %s is %s, on %s", p.Name, p.Model.ID, p.Dialect))
	}
	result := check.Judge(t)
	c.Verdict, c.NotJudged = reports.Pass, result.NotJudged
	if d.untimed {
		c.NotJudged = append(c.NotJudged, "wait-ignored")
	}
	if len(result.Findings) > 0 {
		c.Verdict, c.Message = reports.Fail, result.Findings[0].Harm
	} else if len(d.unreadable) > 0 {
		c.Verdict = reports.Inconclusive
		c.Message = fmt.Sprintf("%d of the provider's exchanges could not be judged: %s.", len(d.unreadable),
			d.unreadable[0])
	}
	evidence.Add(c, t, result.Rebuilt, result.Findings)
	return review
}

// decoded is the provider traffic of a recording.
type decoded struct {
	exchanges  []traffic.Exchange
	unreadable []string
	keys       []string
	untimed    bool
}

func decode(entries []recording.Entry) decoded {
	var d decoded
	decoder, clock := fakes.NewDecoder(), time.Unix(0, 0)
	for i, entry := range entries {
		e, err := decoder.Decode(entry.Recording)
		if err != nil || e.Request.Listing {
			continue
		}
		address, _ := url.Parse(entry.URL) // The decoder has read it.
		if !isForProvider(entry, e, address) {
			continue
		}
		if key := e.Request.Key; !slices.Contains(d.keys, key) {
			d.keys = append(d.keys, key)
		}
		if len(entry.Body) == 0 {
			entry.Unreadable = cmp.Or(entry.Unreadable, "its request was saved without a body")
		}
		if entry.Unreadable != "" {
			d.unreadable = append(d.unreadable,
				fmt.Sprintf("exchange %d is of no use, since %s", i+1, entry.Unreadable))
			continue
		}
		if entry.Received.IsZero() {
			d.untimed, clock = true, place(&e, clock)
		}
		attribute(&e, entry.Injected)
		d.exchanges = append(d.exchanges, traffic.Exchange{Exchange: e, Endpoint: cmp.Or(entry.Provider, address.Host)})
	}
	return d
}

// place gives an exchange times, after those of the one before and after any wait that it asked for.
func place(e *fakes.Exchange, clock time.Time) (next time.Time) {
	e.Received, e.Ended = clock, clock.Add(time.Millisecond)
	for i := range e.Frames {
		e.Frames[i].At = e.Received
	}
	if e.Fault == nil {
		return e.Ended.Add(time.Millisecond)
	}
	e.Fault.At = e.Ended
	return e.Ended.Add(e.Fault.Wait + time.Millisecond)
}

// attribute decides whose fault a failure was. Only the provider can say that a request was
// invalid. Where it did, the fakes' validation may know which rule was broken.
func attribute(e *fakes.Exchange, injected string) {
	foreseen := cmp.Or(e.Rejection, &fakes.Rejection{Rule: fakes.RuleShape})
	if e.Rejection = nil; e.Fault == nil {
		return
	}
	invalid := e.Status == http.StatusBadRequest || e.Status == http.StatusUnprocessableEntity
	if invalid && injected == "" && e.Fault.Class == string(protocol.ClassInvalidRequest) {
		e.Rejection, e.Fault = &fakes.Rejection{Rule: foreseen.Rule, Message: e.Fault.Message}, nil
		return
	}
	e.Fault.Name = cmp.Or(injected, e.Fault.Class)
}
