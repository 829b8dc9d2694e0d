package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/tools/mutants"
)

func printSubjects(bugs []mutants.Mutant, variants []mutants.Variant) {
	for _, m := range bugs {
		fmt.Printf("%-32s %-22s %-30s %s\n", m.Name, strings.Join(m.Requirements, " "), m.Kind, m.Bug)
	}
	for _, v := range variants {
		fmt.Printf("%-32s %-22s It %s.\n", v.Name, "sound", strings.Join(v.Differences, "; "))
	}
}

func printMutant(m mutants.Mutant, run mutants.Run) {
	result, cases := "caught ", m.CaughtBy(run)
	if len(m.Escapes(run)) > 0 {
		// The cases that were not judged may say why.
		result = "ESCAPED"
		cases = slices.DeleteFunc(slices.Clone(run.Cases), func(c reports.Case) bool { return c.Verdict == reports.Pass })
	}
	fmt.Printf("%s  %s (%s): %s\n", result, m.Name, m.Kind, m.Bug)
	shown := ""
	for _, group := range byScenario(cases) {
		first := group[0]
		fmt.Printf("           %s on %s: %s\n", mutants.Scenario(first), dialects(group), label(first))
		// One harm for each finding is enough to see that it names the bug.
		if label(first) != shown {
			shown = label(first)
			fmt.Printf("             %s\n", first.Message)
		}
	}
}

// label is the kind of a case's first finding, or its verdict if it has none.
func label(c reports.Case) string {
	if len(c.Findings) == 0 {
		return string(c.Verdict)
	}
	return c.Findings[0].Kind
}

// byScenario groups the cases of one scenario that have the same label.
func byScenario(cases []reports.Case) [][]reports.Case {
	var groups [][]reports.Case
	for _, c := range cases {
		at := slices.IndexFunc(groups, func(g []reports.Case) bool {
			return mutants.Scenario(g[0]) == mutants.Scenario(c) && label(g[0]) == label(c)
		})
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], c)
	}
	return groups
}

func dialects(cases []reports.Case) string {
	var names []string
	for _, c := range cases {
		names = append(names, c.Dialect)
	}
	return strings.Join(names, ", ")
}

func printVariant(v mutants.Variant, run mutants.Run) {
	result := "passed "
	if len(v.FalseAlarms(run)) > 0 {
		result = "WRONGED"
	}
	var certified []string
	for _, p := range run.Profiles {
		if p.Certified {
			certified = append(certified, p.Name)
		}
	}
	fmt.Printf("%s  %s: It %s.\n", result, v.Name, strings.Join(v.Differences, "; "))
	fmt.Printf("           certified: %s\n", strings.Join(certified, ", "))
}

// describeCauses lists a run's causes in order, each with one of its cases.
func describeCauses(m mutants.Mutant, run mutants.Run) string {
	var causes []string
	for _, cause := range run.Findings {
		causes = append(causes, fmt.Sprintf("%s (%s)", cause.Kind, cause.Cases[0]))
	}
	return fmt.Sprintf("%s plants %s, and its causes are: %s", m.Name, m.Kind, strings.Join(causes, ", "))
}

func printSummary(t *tally, bugs, variants int, took time.Duration) {
	for _, lines := range [][]string{t.blurred, t.problems} {
		fmt.Println()
		for _, line := range slices.Sorted(slices.Values(lines)) {
			fmt.Println(line)
		}
	}
	fmt.Printf("For %d of %d mutants, the planted bug is the first cause of at most %d.\n",
		bugs-len(t.blurred), bugs, mutants.MostCauses)
	if t.whole < bugs {
		fmt.Printf("%d ran only their shortcuts, which show fewer causes; --thorough runs all their cases.\n", bugs-t.whole)
	}
	fmt.Printf("%d mutants and %d sound subjects in %v: %d problems\n", bugs, variants, took.Round(time.Second), len(t.problems))
}
