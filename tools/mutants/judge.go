package mutants

import (
	"fmt"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Selection is the flags that pick the cases which should catch the mutant.
func (m Mutant) Selection() []string {
	var flags []string
	for _, id := range m.Requirements {
		flags = append(flags, "--requirement", id)
	}
	return append(flags, m.dialectFlags()...)
}

func (m Mutant) dialectFlags() (flags []string) {
	for _, dialect := range m.Dialects {
		flags = append(flags, "--dialect", string(dialect))
	}
	return flags
}

// CaughtBy returns the failed cases that raised the mutant's kind, among those that set out to
// check one of its requirements. An inconclusive case or an error catches nothing: neither tells
// an author what is wrong.
func (m Mutant) CaughtBy(run Run) []reports.Case {
	return slices.DeleteFunc(slices.Clone(run.Cases), func(c reports.Case) bool {
		kind := m.MustRaise(protocol.Dialect(c.Dialect))
		raised := slices.ContainsFunc(c.Findings, func(f reports.Finding) bool { return f.Kind == kind })
		aimed := slices.ContainsFunc(m.Requirements, func(id string) bool { return slices.Contains(c.Requirements, id) })
		return c.Verdict != reports.Fail || !raised || !aimed
	})
}

// MostCauses is how many causes a report may give for one bug and still point at it.
const MostCauses = 3

// Pinpointed reports whether the planted bug heads the run's causes, and those are few.
func (m Mutant) Pinpointed(run Run) bool {
	return len(run.Findings) > 0 && len(run.Findings) <= MostCauses &&
		slices.ContainsFunc(m.OccursOn(), func(d protocol.Dialect) bool { return run.Findings[0].Kind == m.MustRaise(d) })
}

// Escapes says how the mutant got past the suite, if it did.
func (m Mutant) Escapes(run Run) []string {
	caught := m.CaughtBy(run)
	if len(caught) == 0 {
		return []string{"no case raised " + m.Kind}
	}
	var escapes []string
	for _, dialect := range m.OccursOn() {
		if !slices.ContainsFunc(caught, func(c reports.Case) bool { return c.Dialect == string(dialect) }) {
			escapes = append(escapes, fmt.Sprintf("no case raised %s on %s", m.MustRaise(dialect), dialect))
		}
	}
	for _, id := range m.Requirements {
		if !slices.ContainsFunc(caught, func(c reports.Case) bool { return slices.Contains(c.Requirements, id) }) {
			escapes = append(escapes, fmt.Sprintf("no case of %s caught it", id))
		}
	}
	for _, scenario := range m.FoundBy {
		if !slices.ContainsFunc(caught, func(c reports.Case) bool { return Scenario(c) == scenario }) {
			escapes = append(escapes, scenario+" exists to find it, and did not")
		}
	}
	// No mutant is meant to crash, so a case that saw one failed for a fault in the patch.
	crashed := func(c reports.Case) bool { return strings.Contains(c.Stderr+c.SharedStderr, "\ngoroutine ") }
	if at := slices.IndexFunc(run.Cases, crashed); at >= 0 {
		escapes = append(escapes, "its patch crashed the process in "+run.Cases[at].ID)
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
