package reports

import (
	"fmt"
	"strings"

	"github.com/turndrill/turndrill/internal/inert"
)

// maxPageChars keeps one enormous line from stalling the browser.
const maxPageChars = 4000

// pageCase is a Case as page/case.js draws it: inert, and without its traffic.
type pageCase struct {
	ID           string    `json:"id"`
	Group        string    `json:"group"`
	Dialect      string    `json:"dialect"`
	Verdict      string    `json:"verdict"`
	Requirements []string  `json:"requirements,omitempty"`
	Title        string    `json:"title,omitempty"`
	Facts        []string  `json:"facts,omitempty"`
	Scenario     []string  `json:"scenario,omitempty"`
	Findings     []Finding `json:"findings,omitempty"`
	Timeline     []Entry   `json:"timeline,omitempty"`
	Readings     []Reading `json:"readings,omitempty"`
	Stderr       string    `json:"stderr,omitempty"`
	Rerun        string    `json:"rerun,omitempty"`
	Traffic      string    `json:"traffic,omitempty"`
}

func (r *Report) pageCases() []pageCase {
	cases := make([]pageCase, 0, len(r.Cases))
	for _, c := range worstFirst(r.Cases) {
		shown := pageCase{
			ID: inert.Line(c.ID), Group: inert.Line(r.group(c)), Dialect: inert.Line(c.column()), Verdict: inert.Line(string(c.Verdict)),
			Requirements: pageLines(c.Requirements), Title: pageLine(c.Title), Facts: pageLines(c.pageFacts()), Scenario: pageLines(c.Scenario),
			Findings: c.pageFindings(), Readings: c.Readings, Stderr: pageBlock(c.Stderr), Rerun: inert.Command(c.Rerun),
		}
		for _, e := range c.Timeline {
			e.Lane, e.Actor, e.Text = Lane(pageLine(string(e.Lane))), pageLine(e.Actor), pageLine(e.Text)
			shown.Timeline = append(shown.Timeline, e)
		}
		if len(c.Traffic) > 0 {
			shown.Traffic = trafficDir + "/" + trafficName(c.ID)
		}
		cases = append(cases, shown)
	}
	return cases
}

// pageFindings leads with the case's message, which is all there is if nothing was judged.
func (c Case) pageFindings() []Finding {
	var findings []Finding
	if c.Message != "" && (len(c.Findings) == 0 || c.Findings[0].Harm != c.Message) {
		findings = append(findings, Finding{Harm: pageBlock(c.Message)})
	}
	for _, f := range c.Findings {
		findings = append(findings, Finding{
			Requirement: pageLine(f.Requirement), Harm: pageBlock(f.Harm), Diff: pageBlock(inert.Spaces(f.Diff)),
		})
	}
	return findings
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
