package reports

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Causes groups the findings of the cases by kind: the worst severity first, and within one
// severity the kind with the most cases. Consequences are left out. Every output takes its list
// of findings from here, so that no two disagree.
//
// Unclassified findings have no kind to go by, and are grouped by requirement.
func Causes(cases []Case) []Cause {
	causes := []Cause{}
	for _, g := range groupCauses(cases) {
		causes = append(causes, g.Cause)
	}
	return causes
}

// causeGroup is a Cause with what the outputs need to describe it.
type causeGroup struct {
	Cause
	sightings []sighting
}

// sighting is a cause as one case shows it.
type sighting struct {
	Case
	finding Finding
}

func groupCauses(cases []Case) []causeGroup {
	byKey := map[string][]sighting{}
	for _, c := range cases {
		for _, f := range c.Defects() {
			byKey[f.key()] = append(byKey[f.key()], sighting{c, f})
		}
	}
	var groups []causeGroup
	for _, sightings := range byKey {
		groups = append(groups, newCauseGroup(sightings))
	}
	slices.SortFunc(groups, func(a, b causeGroup) int {
		return cmp.Or(a.Severity.Compare(b.Severity), len(b.Cases)-len(a.Cases),
			strings.Compare(a.Kind, b.Kind), strings.Compare(a.Requirement, b.Requirement))
	})
	return groups
}

func newCauseGroup(sightings []sighting) causeGroup {
	slices.SortStableFunc(sightings, func(a, b sighting) int { return strings.Compare(a.ID, b.ID) })
	first := sightings[0].finding
	g := causeGroup{Cause{Kind: first.Kind, Severity: first.Severity, Title: first.Title}, sightings}
	broken := map[string]int{}
	for _, s := range sightings {
		g.Cases = append(g.Cases, s.ID)
		broken[s.finding.Requirement]++
		if s.finding.Severity.Compare(g.Severity) < 0 {
			g.Severity = s.finding.Severity
		}
	}
	requirements := slices.Sorted(maps.Keys(broken))
	g.Requirement = slices.MaxFunc(requirements, func(a, b string) int { return broken[a] - broken[b] })
	return g
}

func (f Finding) key() string {
	if f.Kind == Unclassified {
		return f.Kind + " " + f.Requirement
	}
	return f.Kind
}

// classified fills in what a finding of the first release lacks.
func (f Finding) classified() Finding {
	f.Kind, f.Severity = cmp.Or(f.Kind, Unclassified), cmp.Or(f.Severity, Unrated)
	if f.Title == "" {
		f.Title = cmp.Or(f.Requirement, "A requirement") + " is broken"
	}
	return f
}

// Defects are the case's findings that follow from no other, one of each kind. Summaries list them
// and gates judge them. A failed case always has one, so that no failure can go missing.
//
// A critical finding is never passed over as the consequence of a lesser one.
func (c Case) Defects() []Finding {
	if c.Verdict == Pass || c.Verdict == Unsupported {
		return nil
	}
	var causes []Finding
	critical := func(f Finding) bool { return f.Severity == Critical }
	criticalCause := slices.ContainsFunc(c.Findings, func(f Finding) bool { return f.FollowsFrom == "" && critical(f) })
	for _, f := range c.Findings {
		f = f.classified()
		counts := f.FollowsFrom == "" || critical(f) && !criticalCause
		if counts && !slices.ContainsFunc(causes, func(seen Finding) bool { return seen.key() == f.key() }) {
			causes = append(causes, f)
		}
	}
	switch {
	case len(causes) > 0:
		return causes
	case len(c.Findings) > 0:
		return []Finding{c.Findings[0].classified()}
	case c.Unexcused() == Fail:
		return []Finding{Finding{Requirement: c.requirement(), Harm: c.Message}.classified()}
	}
	return nil
}
