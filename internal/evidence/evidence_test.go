package evidence_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/evidence"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/reports"
)

func at(ms int) time.Time { return time.Unix(1, 0).Add(time.Duration(ms) * time.Millisecond) }

// requests makes a timeline in which request n comes at 10n ms.
func requests(count int) *timeline.Timeline {
	t := &timeline.Timeline{Start: at(0)}
	for n := 1; n <= count; n++ {
		t.Requests = append(t.Requests, &timeline.Request{
			Number: n, Provider: "primary", Trigger: 50_000,
			Exchange: fakes.Exchange{Received: at(10 * n), Status: 200, Request: &wire.Request{Tokens: 100 * n}},
		})
	}
	return t
}

func failedAt(t *timeline.Timeline, rebuilt map[*timeline.Request]bool, times ...int) reports.Case {
	c := reports.Case{Verdict: reports.Fail}
	var findings []check.Finding
	for _, ms := range times {
		findings = append(findings, check.Finding{At: at(ms)})
	}
	evidence.Add(&c, t, rebuilt, findings)
	return c
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestReadingsHaveTheTimelinesNumbersAndBothSizes(t *testing.T) {
	record := requests(4)
	record.Requests[1].Thread = timeline.SummaryThread
	record.Requests[2].Request.Listing = true
	last := record.Requests[3]
	last.Request.Tokens, last.Sent.Usage, last.Reply.Usage = 74, true, &wire.Usage{Input: 90_000}
	c := failedAt(record, map[*timeline.Request]bool{last: true})
	equal(t, []reports.Reading{
		{Request: 1, Sent: 100, Tokens: 100, Trigger: 50_000},
		{Request: 2, Summary: true, Sent: 200, Tokens: 200, Trigger: 50_000, Break: true},
		{Request: 4, Sent: 74, Reported: 90_000, Tokens: 90_000, Trigger: 50_000},
	}, c.Readings)
	entry := c.Timeline[3]
	equal(t, c.Readings[2].Request, entry.Request)
	equal(t, "request 4, rebuilt to 74 tokens", strings.Split(entry.Text, ":")[0])
}

func TestEveryFindingKeepsItsEntryAndRequestInALongCase(t *testing.T) {
	c := failedAt(requests(1000), nil, 5000, 25, 9990)
	var marked []int
	for _, f := range c.Findings {
		marked = append(marked, c.Timeline[f.Entry-1].Request)
	}
	equal(t, []int{500, 2, 999}, marked)
	equal(t, true, c.Timeline[c.Findings[0].Entry-1].Here)

	told := 0
	for _, e := range c.Timeline {
		told += 1 + e.Skipped
	}
	equal(t, 1000, told)
	equal(t, true, len(c.Timeline) < 450)
	equal(t, []int{24, 500, 999}, []int{c.Traffic[23].Number, c.Traffic[24].Number, c.Traffic[25].Number})
}

func TestAPrefaceDoesNotMoveAFindingsMark(t *testing.T) {
	c := failedAt(requests(3), nil, 20)
	evidence.Prepend(&c, []reports.Entry{{Text: "nothing armed"}})
	equal(t, "nothing armed", c.Timeline[0].Text)
	equal(t, 2, c.Timeline[c.Findings[0].Entry-1].Request)
}

func TestTrafficSaysWhereTheFaultLanded(t *testing.T) {
	record := requests(2)
	record.Requests[0].Frames = []fakes.Frame{{At: at(11)}, {At: at(12)}, {At: at(14)}}
	record.Requests[0].Fault = &fakes.Landing{Name: "garbled", Detail: "broken JSON", At: at(13)}
	record.Requests[1].Rejection = &fakes.Rejection{}
	traffic := failedAt(record, nil).Traffic
	equal(t, "garbled: broken JSON after 2", fmt.Sprint(traffic[0].Fault, " after ", traffic[0].FramesBeforeFault))
	equal(t, []bool{false, true}, []bool{traffic[0].Refused, traffic[1].Refused})
}

func TestALargeBodyStaysJSONAndKeepsItsEnd(t *testing.T) {
	record := requests(1)
	texts := []string{strings.Repeat("\"横浜\\ \n", 20_000), strings.Repeat("x", 5000), "the last message"}
	record.Requests[0].Request.Body, _ = json.Marshal(texts)
	_, body, _ := strings.Cut(failedAt(record, nil).Traffic[0].Request, "\n\n")
	if err := json.Unmarshal([]byte(body), &texts); err != nil {
		t.Fatal(err)
	}
	equal(t, []string{" … (turndrill left out 5000 bytes)", "the last message"}, texts[1:])
}

func TestStderrOfASharedProcessIsSortedByMarker(t *testing.T) {
	const own, other, unknown = "failed on [tdaaaaaa p1]\n", "failed on [tdbbbbbb p1]\n", "a warning\n"
	var shared, alone reports.Case
	evidence.AddStderr(&shared, "aaaaaa", other+own+unknown, true)
	equal(t, reports.Case{Stderr: own, SharedStderr: unknown}, shared)
	evidence.AddStderr(&alone, "aaaaaa", own+unknown, false)
	equal(t, reports.Case{Stderr: own + unknown}, alone)
}
