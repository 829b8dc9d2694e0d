package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// verdicts runs from the worst to the least notable.
var verdicts = []Verdict{Error, Fail, Inconclusive, KnownFailing, Pass, Unsupported}

func (v Verdict) rank() int       { return slices.Index(verdicts, v) }
func (v Verdict) excusable() bool { return v == Fail || v == Inconclusive }
func (v Verdict) label() string   { return strings.ReplaceAll(string(v), "_", " ") }

// failsGate is true of a case that never got a verdict too.
func (v Verdict) failsGate() bool { return v != Pass && v != Unsupported && v != KnownFailing }

// Unexcused is the verdict that the case would have with no baseline.
func (c Case) Unexcused() Verdict {
	if c.Verdict == KnownFailing {
		return cmp.Or(c.Excused, Fail)
	}
	return c.Verdict
}

// Flaky reports whether the case both passed and failed in this run.
func (c Case) Flaky() bool {
	return c.Repeats != nil && 0 < c.Repeats.Failed && c.Repeats.Failed < c.Repeats.Runs
}

// harm is the one sentence that stands for the case.
func (c Case) harm() string {
	if c.Message == "" && len(c.Findings) > 0 {
		return c.Findings[0].Harm
	}
	return c.Message
}

// requirement names the rule that was broken first, or else those that the case checks.
func (c Case) requirement() string {
	if len(c.Findings) > 0 && c.Findings[0].Requirement != "" {
		return c.Findings[0].Requirement
	}
	return strings.Join(c.Requirements, " ")
}

// tally counts cases by verdict.
type tally map[Verdict]int

func count(cases []Case) tally {
	t := tally{}
	for _, c := range cases {
		t[c.Verdict]++
	}
	return t
}

func (t tally) total() (n int) {
	for _, cases := range t {
		n += cases
	}
	return n
}

func (t tally) ran() int { return t.total() - t[Unsupported] }

// unjudged counts cases whose verdict is none of ours, such as one that was never set.
func (t tally) unjudged() int {
	n := t.total()
	for _, v := range verdicts {
		n -= t[v]
	}
	return n
}

func (t tally) worst() Verdict {
	for _, v := range verdicts {
		if t[v] > 0 {
			return v
		}
	}
	return Unsupported
}

// list reads "3 pass, 1 fail", for those of the given verdicts that occur.
func (t tally) list(of ...Verdict) string {
	var parts []string
	for _, v := range of {
		if t[v] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", t[v], v.label()))
		}
	}
	return strings.Join(parts, ", ")
}

// totals reads "4 cases in 1.2 s: 3 pass, 1 fail".
func (r *Report) totals() string {
	text := plural(len(r.Cases), "case") + " in " + duration(r.DurationMS)
	if list := count(r.Cases).list(Pass, Fail, Inconclusive, Error, KnownFailing, Unsupported); list != "" {
		text += ": " + list
	}
	return text
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func duration(ms int64) string {
	switch {
	case ms < 1000:
		return fmt.Sprintf("%d ms", ms)
	case ms < 60_000:
		return fmt.Sprintf("%.1f s", float64(ms)/1000)
	}
	return (time.Duration(ms) * time.Millisecond).Round(time.Second).String()
}
