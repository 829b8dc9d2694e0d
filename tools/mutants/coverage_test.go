package mutants

import (
	"slices"
	"testing"

	"github.com/turndrill/turndrill/reports"
)

func TestAScenarioIsIdleUntilItCatchesAMutant(t *testing.T) {
	result := func(scenario, dialect, requirement string, verdict reports.Verdict, kind string) reports.Case {
		return reports.Case{
			ID: scenario + "/" + dialect, Dialect: dialect, Requirements: []string{requirement},
			Verdict: verdict, Findings: []reports.Finding{{Kind: kind}},
		}
	}
	run := Run{Report: &reports.Report{Cases: []reports.Case{
		result("core/row-1", "anthropic", "CORE-4", reports.Fail, "cut"),
		result("core/row-1", "gemini", "CORE-4", reports.Pass, ""),
		result("core/row-2", "gemini", "CORE-4", reports.Pass, ""),
		result("core/other-kind", "gemini", "CORE-4", reports.Fail, "hang"),
		result("core/other-requirement", "gemini", "CORE-1", reports.Fail, "cut"),
		result("core/unsure", "gemini", "CORE-4", reports.Inconclusive, "cut"),
	}}}
	suite := Run{Report: &reports.Report{
		Cases: append(slices.Clone(run.Cases), result("valve/never-aimed-at", "gemini", "VALVE-1", reports.Pass, "")),
	}}
	coverage := Coverage{}
	coverage.Credit(Mutant{Kind: "cut", Requirements: breaks("CORE-4")}, run)
	coverage.Credit(Mutant{Kind: "leak", Requirements: breaks("CORE-4")}, run)
	coverage.Played(suite)
	want := []string{"core/other-kind", "core/other-requirement", "core/row-2", "core/unsure", "valve/never-aimed-at"}
	if got := coverage.Idle(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
