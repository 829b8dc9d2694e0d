package main

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/tools/mutants"
)

func printSubjects(bugs []mutants.Mutant, variants []mutants.Variant) {
	for _, m := range bugs {
		fmt.Printf("%-32s %-22s %s\n", m.Name, strings.Join(m.Requirements, " "), m.Bug)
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
	fmt.Printf("%s  %s (%s): %s\n", result, m.Name, strings.Join(m.Requirements, " "), m.Bug)
	shown := ""
	for _, group := range byScenario(cases) {
		first := group[0]
		fmt.Printf("           %s on %s: %s\n", path.Dir(first.ID), dialects(group), label(first))
		// One harm for each finding is enough to see that it names the bug.
		if label(first) != shown {
			shown = label(first)
			fmt.Printf("             %s\n", first.Message)
		}
	}
}

// label is the requirement of a case's first finding, or its verdict if it has none.
func label(c reports.Case) string {
	if len(c.Findings) == 0 {
		return string(c.Verdict)
	}
	return c.Findings[0].Requirement
}

// byScenario groups the cases of one scenario that have the same label.
func byScenario(cases []reports.Case) [][]reports.Case {
	var groups [][]reports.Case
	for _, c := range cases {
		at := slices.IndexFunc(groups, func(g []reports.Case) bool { return path.Dir(g[0].ID) == path.Dir(c.ID) && label(g[0]) == label(c) })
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

func printSummary(bugs, variants int, problems []string, took time.Duration) {
	fmt.Println()
	slices.Sort(problems)
	for _, problem := range problems {
		fmt.Println(problem)
	}
	fmt.Printf("%d mutants and %d sound subjects in %v: %d problems\n", bugs, variants, took.Round(time.Second), len(problems))
}
