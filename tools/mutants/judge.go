package mutants

import (
	"fmt"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/reports"
)

// Selection is the flags that pick the cases which should catch the mutant.
func (m Mutant) Selection() []string {
	var flags []string
	for _, id := range m.Requirements {
		flags = append(flags, "--requirement", id)
	}
	for _, dialect := range m.Dialects {
		flags = append(flags, "--dialect", string(dialect))
	}
	return flags
}

// CaughtBy returns the failed cases that set out to check one of the mutant's requirements.
// An inconclusive case or an error catches nothing: neither tells an author what is wrong.
func (m Mutant) CaughtBy(run Run) []reports.Case {
	return slices.DeleteFunc(slices.Clone(run.Cases), func(c reports.Case) bool {
		return c.Verdict != reports.Fail || !slices.ContainsFunc(m.Requirements, func(id string) bool { return slices.Contains(c.Requirements, id) })
	})
}

// Escapes says how the mutant got past the suite, if it did.
func (m Mutant) Escapes(run Run) []string {
	caught := m.CaughtBy(run)
	if len(caught) == 0 {
		return []string{"no case caught it"}
	}
	var escapes []string
	for _, dialect := range m.OccursOn() {
		if !slices.ContainsFunc(caught, func(c reports.Case) bool { return c.Dialect == string(dialect) }) {
			escapes = append(escapes, fmt.Sprintf("no case caught it on %s", dialect))
		}
	}
	for _, id := range m.Requirements {
		if !slices.ContainsFunc(caught, func(c reports.Case) bool { return slices.Contains(c.Requirements, id) }) {
			escapes = append(escapes, fmt.Sprintf("no case of %s caught it", id))
		}
	}
	// No mutant is meant to crash, so a case that saw one failed for a fault in the patch.
	if at := slices.IndexFunc(caught, func(c reports.Case) bool { return strings.Contains(c.Stderr, "\ngoroutine ") }); at >= 0 {
		escapes = append(escapes, "its patch crashed the process in "+caught[at].ID)
	}
	if run.ExitCode == 0 {
		escapes = append(escapes, "certify exited 0 although a case failed")
	}
	return escapes
}

// FalseAlarms says how a run of the whole suite wronged the variant, if it did.
func (v Variant) FalseAlarms(run Run) []string {
	var alarms []string
	for _, c := range run.Cases {
		if c.Verdict != reports.Pass && c.Verdict != reports.Unsupported {
			alarms = append(alarms, fmt.Sprintf("%s %s: %s", c.Verdict, c.ID, c.Message))
		}
	}
	for _, p := range run.Profiles {
		switch allowed := !slices.Contains(v.Uncertified, p.Name); {
		case allowed && !p.Certified:
			alarms = append(alarms, fmt.Sprintf("%s is not certified: %s", p.Name, p.Reason))
		case !allowed && p.Certified:
			alarms = append(alarms, fmt.Sprintf("%s is certified, though it needs a capability that is not declared", p.Name))
		}
	}
	if run.ExitCode != 0 {
		alarms = append(alarms, fmt.Sprintf("certify exited %d", run.ExitCode))
	}
	return alarms
}
