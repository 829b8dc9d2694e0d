package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/inert"
)

// maxPageChars keeps one enormous line from stalling the browser.
const maxPageChars = 4000

// pageCase is a Case as the script draws it, with every text made inert. page/script/types.d.ts describes it.
type pageCase struct {
	ID           string         `json:"id"`
	Group        string         `json:"group"`
	Dialect      string         `json:"dialect"`
	Verdict      string         `json:"verdict"`
	Title        string         `json:"title,omitempty"`
	Message      string         `json:"message,omitempty"`
	Requirements []string       `json:"requirements,omitempty"`
	Facts        []string       `json:"facts,omitempty"`
	Scenario     []string       `json:"scenario,omitempty"`
	Findings     []pageFinding  `json:"findings,omitempty"`
	Causes       []string       `json:"causes,omitempty"`
	Unjudged     []string       `json:"unjudged,omitempty"`
	NotJudged    []string       `json:"not_judged,omitempty"`
	Timeline     []Entry        `json:"timeline,omitempty"`
	Readings     []Reading      `json:"readings,omitempty"`
	Exchanges    []pageExchange `json:"exchanges,omitempty"`
	TrafficFile  string         `json:"traffic_file,omitempty"`
	Stderr       string         `json:"stderr,omitempty"`
	SharedStderr string         `json:"shared_stderr,omitempty"`
	Rerun        string         `json:"rerun,omitempty"`
}

type pageFinding struct {
	Number      int    `json:"number"`
	At          int    `json:"at"`
	Kind        string `json:"kind,omitempty"`
	Severity    string `json:"severity,omitempty"`
	Title       string `json:"title,omitempty"`
	Requirement string `json:"requirement,omitempty"`
	Harm        string `json:"harm"`
	Diff        string `json:"diff,omitempty"`
	Fix         string `json:"fix,omitempty"`
	Follows     int    `json:"follows,omitempty"`
}

// pageCases puts the worst verdict first, and within one verdict the worst harm.
func (r *Report) pageCases() []pageCase {
	sorted := slices.Clone(r.Cases)
	slices.SortStableFunc(sorted, func(a, b Case) int {
		return cmp.Or(a.Verdict.rank()-b.Verdict.rank(), a.worstHarm().Compare(b.worstHarm()))
	})
	cases := make([]pageCase, len(sorted))
	room := maxPageTraffic
	for i, c := range sorted {
		cases[i] = r.pageCase(c)
		cases[i].Exchanges = c.pageExchanges(&room)
	}
	return cases
}

// worstHarm is Minor for a case with no finding too.
func (c Case) worstHarm() Severity {
	worst := []Severity{Minor}
	for _, f := range c.Defects() {
		worst = append(worst, f.Severity)
	}
	return slices.MinFunc(worst, Severity.Compare)
}

func (r *Report) pageCase(c Case) pageCase {
	shown := pageCase{
		ID: pageText(c.ID), Group: pageText(r.group(c)), Dialect: pageText(c.column()), Verdict: pageText(c.Verdict),
		Title: pageLine(c.Title), Requirements: pageLines(c.Requirements), Facts: pageLines(c.pageFacts()),
		Scenario: pageLines(c.Scenario), Findings: c.pageFindings(), Readings: c.Readings,
		Stderr: pageBlock(c.Stderr), SharedStderr: pageBlock(c.SharedStderr), Rerun: inert.Command(c.Rerun),
	}
	if !slices.ContainsFunc(c.Findings, func(f Finding) bool { return f.Harm == c.Message }) {
		shown.Message = pageBlock(c.Message)
	}
	for _, f := range c.Defects() {
		shown.Causes = append(shown.Causes, pageText(f.key()))
	}
	for _, gap := range c.unjudgedGaps() {
		shown.Unjudged = append(shown.Unjudged, pageText(gap.Key))
	}
	for _, kind := range c.NotJudged {
		shown.NotJudged = append(shown.NotJudged, pageLine(cmp.Or(pageKind(kind).Title, kind)))
	}
	for _, e := range c.Timeline {
		e.Lane, e.Actor, e.Text = Lane(pageLine(string(e.Lane))), pageLine(e.Actor), pageLine(e.Text)
		shown.Timeline = append(shown.Timeline, e)
	}
	if len(c.Traffic) > 0 {
		shown.TrafficFile = trafficDir + "/" + trafficName(c.ID)
	}
	return shown
}

// pageFindings numbers the findings in the order in which they are shown: each cause, and then its consequences.
func (c Case) pageFindings() []pageFinding {
	var findings []pageFinding
	add := func(i, follows int) {
		f := c.Findings[i]
		findings = append(findings, pageFinding{
			Number: len(findings) + 1, At: c.harmAt(i), Follows: follows,
			Kind: pageLine(f.Kind), Severity: pageLine(string(f.classified().Severity)), Title: pageLine(f.Title),
			Requirement: pageLine(f.Requirement), Harm: pageBlock(f.Harm), Diff: pageBlock(inert.Spaces(f.Diff)),
			Fix: pageKind(f.Kind).Fix,
		})
	}
	for cause := range c.Findings {
		if c.rootCause(cause) != cause {
			continue
		}
		add(cause, 0)
		number := len(findings)
		for i := range c.Findings {
			if i != cause && c.rootCause(i) == cause {
				add(i, number)
			}
		}
	}
	return findings
}

// rootCause is the index of the finding that c.Findings[i] follows from, directly or through others.
// It is i itself for a cause, and for a consequence whose cause the case does not hold.
func (c Case) rootCause(i int) int {
	at := i
	// A chain is no longer than the list, so a loop in a report cannot hold this up.
	for range c.Findings {
		follows := c.Findings[at].FollowsFrom
		cause := slices.IndexFunc(c.Findings, func(f Finding) bool { return f.Kind == follows })
		if follows == "" || cause < 0 {
			return at
		}
		at = cause
	}
	return i
}

func (c Case) pageFacts() []string {
	facts := []string{duration(c.DurationMS)}
	if c.Repeats != nil {
		facts = append(facts, fmt.Sprintf("failed in %d of %s", c.Repeats.Failed, plural(c.Repeats.Runs, "run")))
	}
	if c.Source != "" {
		facts = append(facts, strings.TrimSuffix(fmt.Sprintf("%s:%d", c.Source, c.Line), ":0"))
	}
	if c.Custom {
		facts = append(facts, "custom, so not part of a certificate")
	}
	if c.exempt() {
		facts = append(facts, "does not apply to this subject")
	}
	return facts
}

func pageLine(text string) string { return inert.Line(inert.Clip(text, maxPageChars)) }

func pageBlock(text string) string { return strings.Join(pageLines(inert.Lines(text)), "\n") }

func pageLines(lines []string) []string {
	shown := make([]string, len(lines))
	for i, line := range lines {
		shown[i] = pageLine(line)
	}
	return shown
}
