// Package evidence turns a timeline into what a report shows of a case: entries in words, the size of
// each request, raw traffic and stderr. It keeps enough to read a failure, however much a subject sends.
package evidence

import (
	"slices"
	"sort"
	"time"

	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/reports"
)

const (
	// mostEntries are kept around the first finding, and nearHarm on each side of every other one.
	mostEntries = 400
	nearHarm    = 8
)

// Findings gives findings the form that reports hold.
func Findings(findings []check.Finding) []reports.Finding {
	var converted []reports.Finding
	for _, f := range findings {
		converted = append(converted, reports.Finding{
			Kind: f.Kind.ID, Severity: f.Kind.Severity, Title: f.Kind.Title,
			Requirement: f.Requirement, Harm: f.Harm, Diff: f.Diff, FollowsFrom: f.FollowsFrom,
		})
	}
	return converted
}

// Add fills in the findings, timeline and readings of a case that has its verdict, and its traffic if it did not pass.
func Add(c *reports.Case, t *timeline.Timeline, rebuilt map[*timeline.Request]bool, findings []check.Finding) {
	c.Findings = Findings(findings)
	s := tell(t, rebuilt)
	harms := make([]int, len(c.Findings))
	for i := range harms {
		harms[i] = s.lastBy(findings[i].At)
	}
	c.Timeline = nil
	skipped := 0
	for at, m := range s {
		if !kept(at, harms) {
			skipped++
			continue
		}
		m.Skipped, skipped = skipped, 0
		m.Here = len(harms) > 0 && harms[0] == at
		c.Timeline = append(c.Timeline, m.Entry)
		for i, harm := range harms {
			if harm == at {
				c.Findings[i].Entry = len(c.Timeline)
			}
		}
	}
	c.Readings = readings(t, rebuilt)
	if c.Verdict != reports.Pass && c.Verdict != reports.Unsupported {
		c.Traffic = append(traffic(t.Requests, s.requestsBefore(harms)), relayTraffic(t)...)
	}
}

// Prepend puts entries before a case's timeline, and keeps each finding at the entry that it marks.
func Prepend(c *reports.Case, entries []reports.Entry) {
	c.Timeline, c.Findings = slices.Concat(entries, c.Timeline), slices.Clone(c.Findings)
	for i, f := range c.Findings {
		if f.Entry > 0 {
			c.Findings[i].Entry += len(entries)
		}
	}
}

// lastBy is the index of the last moment that is not after the given time, or -1.
func (s story) lastBy(at time.Time) int {
	return sort.Search(len(s), func(i int) bool { return s[i].at.After(at) }) - 1
}

func kept(at int, harms []int) bool {
	from := 0
	if len(harms) > 0 {
		from = max(0, harms[0]-mostEntries/2)
	}
	return from <= at && at < from+mostEntries ||
		slices.ContainsFunc(harms, func(harm int) bool { return harm-nearHarm <= at && at <= harm+nearHarm })
}

// requestsBefore gives the number of the request that each harm is in, or follows.
func (s story) requestsBefore(harms []int) []int {
	var numbers []int
	for _, harm := range harms {
		for _, m := range slices.Backward(s[:harm+1]) {
			if m.Request > 0 {
				numbers = append(numbers, m.Request)
				break
			}
		}
	}
	return numbers
}
