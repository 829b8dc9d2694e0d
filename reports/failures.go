package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// This file sorts a run's failures into the lists that the console, Markdown and annotations show.

// known reports whether a baseline excuses the finding in this case.
func (s sighting) known() bool { return s.Verdict == KnownFailing || s.finding.Known }

// causesWhere groups the causes, and keeps of each only the sightings of which keep is true.
// The order stays that of the whole run.
func (r *Report) causesWhere(keep func(sighting) bool) (groups []causeGroup) {
	for _, g := range groupCauses(r.Cases) {
		if kept := slices.DeleteFunc(g.sightings, func(s sighting) bool { return !keep(s) }); len(kept) > 0 {
			groups = append(groups, newCauseGroup(kept))
		}
	}
	return groups
}

func (r *Report) newCauses() []causeGroup {
	return r.causesWhere(func(s sighting) bool { return !s.known() })
}

// example is the case that shows the cause most plainly: with the least else going wrong.
func (g causeGroup) example() sighting {
	return slices.MinFunc(g.sightings, func(a, b sighting) int {
		return cmp.Or(len(a.Defects())-len(b.Defects()), len(a.Timeline)-len(b.Timeline))
	})
}

// spread reads "6 cases on anthropic, gemini".
func (g causeGroup) spread() string {
	cases := make([]Case, len(g.sightings))
	for i, s := range g.sightings {
		cases[i] = s.Case
	}
	return spread(cases)
}

func spread(cases []Case) string {
	if dialects := dialectsRun(cases); len(dialects) > 0 {
		return plural(len(cases), "case") + " on " + dialectList(dialects)
	}
	return plural(len(cases), "case")
}

func dialectList(dialects []string) string {
	absent := func(d protocol.Dialect) bool { return !slices.Contains(dialects, string(d)) }
	if slices.ContainsFunc(protocol.Dialects(), absent) {
		return joined(dialects)
	}
	return "all dialects"
}

// unjudgedGroups holds the cases that fail the gate and have no finding, such as errors, with those
// of one verdict and message together. Errors come first, and then the larger groups.
func (r *Report) unjudgedGroups() (groups [][]Case) {
	place := map[[2]string]int{}
	for _, c := range r.Cases {
		if !c.Verdict.failsGate() || len(c.Defects()) > 0 && c.Verdict != Error {
			continue
		}
		key := [2]string{string(c.Verdict), c.Message}
		if _, seen := place[key]; !seen {
			place[key], groups = len(groups), append(groups, nil)
		}
		groups[place[key]] = append(groups[place[key]], c)
	}
	slices.SortStableFunc(groups, func(a, b []Case) int {
		return cmp.Or(a[0].Verdict.rank()-b[0].Verdict.rank(), len(b)-len(a))
	})
	return groups
}

// severityCounts reads "2 critical, 5 major".
func severityCounts(groups []causeGroup) string {
	var parts []string
	for len(groups) > 0 {
		n := 1
		for n < len(groups) && groups[n].Severity == groups[0].Severity {
			n++
		}
		parts, groups = append(parts, fmt.Sprintf("%d %s", n, groups[0].Severity)), groups[n:]
	}
	return strings.Join(parts, ", ")
}

// scope says whose result this is: the dialects that ran, and what the adapter adds to the library.
func (r *Report) scope() string {
	text := "dialects: " + cmp.Or(joined(dialectsRun(r.Cases)), "none")
	// A probed program has no adapter, and nor has a recording.
	if r.Subject.ProtocolVersion > 0 && r.Command != "check" {
		text += "; glue added by the adapter: " + cmp.Or(joined(r.Subject.supported(protocol.Glue)), "none")
	}
	return text
}
