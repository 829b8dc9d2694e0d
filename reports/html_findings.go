package reports

import (
	"maps"
	"slices"

	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/inert"
	"github.com/turndrill/turndrill/internal/spec"
)

// pageOverview is what the page opens on.
type pageOverview struct {
	Heading, Totals string
	Findings        []pageCause
	Unjudged        []unjudgedGap
}

// pageCause is one row of the ranked findings.
type pageCause struct {
	Cause
	Rank int
	// Key names it in the page's address.
	Key, Dialects, Why, Fix, Rule string
	// Example is the harm in the case ExampleID, and Rerun runs that case again.
	Example, ExampleID, Rerun string
	Consequences              []string
	// Known counts its cases that a baseline excuses. New counts the others, if the run has a baseline.
	Known, New int
}

func (r *Report) pageOverview() pageOverview {
	overview := pageOverview{Heading: "No findings", Totals: r.totals(), Unjudged: r.unjudgedGaps()}
	groups := groupCauses(r.Cases)
	if len(groups) > 0 {
		overview.Heading = plural(len(groups), "finding") + ", worst first: " + severityCounts(groups)
	}
	for i, group := range groups {
		cause := r.pageCause(group)
		cause.Rank = i + 1
		overview.Findings = append(overview.Findings, cause)
	}
	return overview
}

func (r *Report) pageCause(group causeGroup) pageCause {
	example := group.example()
	// A new failure is a better example than one that the baseline excuses.
	fresh := slices.DeleteFunc(slices.Clone(group.sightings), sighting.known)
	if len(fresh) > 0 {
		example = newCauseGroup(fresh).example()
	}
	kind := pageKind(group.Kind)
	requirement, _ := spec.FindRequirement(group.Requirement)
	cause := pageCause{
		Cause: group.Cause, Key: example.finding.key(), Why: kind.Why, Fix: kind.Fix, Rule: requirement.Rule,
		Example: inert.Clip(example.finding.Harm, maxExampleChars), ExampleID: example.ID,
		Rerun: inert.Command(example.Rerun),
	}
	if r.Baselined {
		cause.Known, cause.New = len(group.sightings)-len(fresh), len(fresh)
	}
	dialects, consequences := map[string]bool{}, map[string]bool{}
	for _, s := range group.sightings {
		dialects[s.column()] = true
		for i, f := range s.Findings {
			if root := s.rootCause(i); root != i && s.Findings[root].Kind == group.Kind {
				f = f.classified()
				consequences[f.Title+" ("+string(f.Severity)+")"] = true
			}
		}
	}
	cause.Dialects = dialectList(slices.Sorted(maps.Keys(dialects)))
	cause.Consequences = slices.Sorted(maps.Keys(consequences))
	return cause
}

// pageKind is the catalogue's entry for a kind, or an empty one.
func pageKind(id string) spec.Kind {
	kind, _ := check.FindKind(id)
	return kind
}
