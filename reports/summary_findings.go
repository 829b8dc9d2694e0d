package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/inert"
)

const (
	// findingLines is the room for the findings, which keeps a whole summary within 150 lines.
	findingLines = 90
	// detailLines is what a finding in full takes, beyond the one line that every finding gets.
	detailLines = 4
	// maxUnjudged is how many reasons for errors and inconclusive cases a summary spells out.
	maxUnjudged     = 3
	maxExampleChars = 220
)

// causes prints each cause, worst first. Those that are new, or were just excused, come with an
// example while there is room.
func (t *terminal) causes(r *Report, justExcused []string) {
	isRecent := func(s sighting) bool { return slices.Contains(justExcused, s.ID) }
	fresh := r.newCauses()
	recent := r.causesWhere(func(s sighting) bool { return s.known() && isRecent(s) })
	known := r.causesWhere(func(s sighting) bool { return s.known() && !isRecent(s) })
	unjudged := r.unjudgedGroups()

	room := findingLines - len(fresh) - len(recent) - len(known) - min(len(unjudged), maxUnjudged)*detailLines
	details := max(1, room/detailLines)
	heading := "Findings"
	if r.Baselined {
		heading = "Findings that the baseline does not excuse"
	}
	t.causeList(heading, fresh, details)
	t.causeList("Findings that the baseline excuses from now on", recent, details-len(fresh))
	t.causeList("Known findings", known, 0)
	t.unjudged(unjudged)
	if len(fresh)+len(recent) > 0 {
		t.line()
		t.line(span{"`turndrill explain KIND` gives the usual fix. A rerun command prints its case's timeline.", dim})
	}
}

func (g causeGroup) style() style {
	switch g.Severity {
	case Major:
		return yellow
	case Minor:
		return dim
	}
	return red
}

func (t *terminal) causeList(heading string, groups []causeGroup, details int) {
	if len(groups) == 0 {
		return
	}
	t.line()
	t.line(span{heading + ", worst first: " + severityCounts(groups), bold})
	for i, g := range groups {
		if i <= max(details, 0) {
			t.line()
		}
		severity := span{pad(strings.ToUpper(string(g.Severity)), len(Critical)), bold + ";" + g.style()}
		title := []span{severity, plain("  "), {g.Kind, bold}, plain("  " + inert.Clip(g.Title, maxExampleChars))}
		if i >= details {
			t.line(append(title, span{" (" + g.spread() + ")", dim})...)
			continue
		}
		example := g.example()
		t.line(title...)
		which := g.spread() + ". " + example.ID
		if example.finding.Requirement != "" {
			which += " breaks " + example.finding.Requirement
		}
		t.line(span{"  " + which + ":", dim})
		t.example(example.Case, example.finding.Harm, maxExampleChars)
	}
}

func (t *terminal) example(c Case, harm string, maxChars int) {
	t.line(plain("  " + inert.Clip(strings.Join(strings.Fields(harm), " "), maxChars)))
	if len(c.Rerun) > 0 {
		t.line(span{"  rerun: ", dim}, plain(inert.Command(c.Rerun)))
	}
}

func (t *terminal) unjudged(groups [][]Case) {
	for i, cases := range groups {
		t.line()
		if i == maxUnjudged {
			rest := plural(len(slices.Concat(groups[i:]...)), "case")
			t.line(span{fmt.Sprintf("… and %s with other reasons. --verbose prints them.", rest), dim})
			return
		}
		c := cases[0]
		t.line(span{strings.ToUpper(c.Verdict.label()), bold + ";" + c.Verdict.style()}, plain("  "), span{c.ID, bold},
			span{"  (" + spread(cases) + ")", dim})
		t.example(c, c.Message, maxLineChars)
	}
}
