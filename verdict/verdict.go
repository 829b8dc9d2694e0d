// Package verdict judges what a client did against a fake provider, from inside the client's own
// tests. `turndrill serve` gives the same verdict over HTTP.
package verdict

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/journal"
	"github.com/turndrill/turndrill/internal/secret"
	"github.com/turndrill/turndrill/internal/traffic"
)

// Verdict is the judgement of all the requests that a server has had.
type Verdict struct {
	// OK means that there is no finding and no problem.
	OK bool `json:"ok"`
	// Findings are the client's defects, worst first.
	Findings []Finding `json:"findings"`
	// Problems are reasons for which the test proves less than it seems to, such as a fault that never struck.
	Problems []string `json:"problems"`
	// NotJudged are the kinds of finding that could not be looked for, for want of evidence.
	NotJudged []string `json:"not_judged"`
	// Summary says all this in words, for the message of a failed test.
	Summary string `json:"summary"`

	hints []string
}

// Finding is one defect. `turndrill explain KIND` says why it matters and how it is usually fixed.
type Finding struct {
	Kind        string `json:"kind"`
	Severity    string `json:"severity"`
	Title       string `json:"title"`
	Requirement string `json:"requirement"`
	Harm        string `json:"harm"`
	Diff        string `json:"diff,omitempty"`
	// FollowsFrom is the kind of the finding that caused this one, or empty.
	FollowsFrom string `json:"follows_from,omitempty"`
}

// TB is the part of testing.TB that Check uses.
type TB interface {
	Helper()
	Errorf(format string, args ...any)
}

// Check fails the test on any finding or problem. Give it how each prompt ended to have that judged too.
func Check(t TB, server *fakes.Server, outcomes ...Outcome) {
	t.Helper()
	if v := Of(server, outcomes...); !v.OK {
		t.Errorf("%s", v.Summary)
	}
}

// Of judges a server's journal, and the outcomes of the prompts in it, oldest first.
func Of(server *fakes.Server, outcomes ...Outcome) Verdict {
	v := Verdict{Findings: []Finding{}, Problems: []string{}, NotJudged: []string{}}
	var accounts []traffic.Account
	for i, outcome := range outcomes {
		if err := outcome.Validate(); err != nil {
			return v.With(err.Error())
		}
		if outcome.At.IsZero() && i < len(outcomes)-1 {
			return v.With("each outcome but the last needs its At, to tell which requests it follows")
		}
		accounts = append(accounts, outcome.account(time.Now()))
	}
	recorded := server.Journal()
	exchanges := make([]traffic.Exchange, len(recorded))
	for i, e := range recorded {
		exchanges[i].Exchange = e
	}
	t := traffic.Timeline(exchanges, accounts)
	result, hideKeys, masker := check.Judge(t), journal.HideKeys(recorded), secret.OfProcess()
	hide := func(text string) string { return masker.Text(hideKeys(text)) }
	for _, f := range result.Findings {
		v.Findings = append(v.Findings, Finding{
			Kind: f.Kind.ID, Severity: string(f.Kind.Severity), Title: f.Kind.Title, Requirement: f.Requirement,
			Harm: hide(f.Harm), Diff: hide(f.Diff), FollowsFrom: f.FollowsFrom,
		})
	}
	v.NotJudged = append(v.NotJudged, result.NotJudged...)
	if !slices.ContainsFunc(outcomes, func(o Outcome) bool { return o.status() != "" }) {
		v.hints = append(v.hints, "The answer was not judged, since the test gave no outcome with a status.")
	}
	if !slices.ContainsFunc(outcomes, func(o Outcome) bool { return o.ToolRuns != nil }) {
		v.hints = append(v.hints, "Tool runs were not judged, since the test gave none.")
	}
	if len(t.Requests) == 0 {
		v.Problems = append(v.Problems, "no request for a reply came, so nothing was tested; does the "+
			"client use the fake's base URL?")
	}
	if dropped := server.Dropped(); dropped > 0 {
		v.Problems = append(v.Problems, fmt.Sprintf("the journal dropped its oldest %d exchanges, which "+
			"were not judged", dropped))
	}
	return v.With()
}

// With returns the verdict with more problems, such as those of a script's run.
func (v Verdict) With(problems ...string) Verdict {
	v.Problems = append(slices.Clip(v.Problems), problems...)
	v.OK = len(v.Findings)+len(v.Problems) == 0
	var lines []string
	for _, f := range v.Findings {
		lines = append(lines, fmt.Sprintf("%s: %s (%s, %s)", f.Severity, f.Title, f.Kind, f.Requirement), "  "+f.Harm)
	}
	for _, problem := range v.Problems {
		lines = append(lines, "problem: "+problem)
	}
	if v.OK {
		lines = append(lines, "No findings.")
	}
	v.Summary = strings.Join(append(lines, v.hints...), "\n")
	return v
}
