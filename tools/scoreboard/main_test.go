package main

import (
	"strings"
	"testing"

	"github.com/turndrill/turndrill/reports"
)

func TestPageCountsAndGroupsFailures(t *testing.T) {
	cut := func(dialect string, failed int) reports.Case {
		return reports.Case{
			ID: "core/cut/" + dialect, Profile: "core", Dialect: dialect, Verdict: reports.KnownFailing,
			Message: "[td00ab12 r1] a | <b>", Findings: []reports.Finding{{Requirement: "CORE-4"}},
			Repeats: &reports.Repeats{Runs: 3, Failed: failed},
		}
	}
	report := &reports.Report{
		Profiles: []reports.Profile{{Name: "core"}, {Name: "valve"}},
		Cases: []reports.Case{
			cut("gemini", 3), cut("openai-chat", 1),
			{ID: "core/plain/gemini", Profile: "core", Verdict: reports.Pass},
			{ID: "valve/fires/gemini", Profile: "valve", Verdict: reports.Unsupported},
		},
	}
	report.Subject.Name, report.Subject.Version = "kit", "1.0"
	report.Subject.Command = []string{"node", "my adapter.mjs"}
	var page strings.Builder
	write(&page, []entrant{{Report: report, example: "kit"}})
	for _, want := range []string{
		"| kit 1.0 | 1/3 | – | 1/3 |\n",
		"| `core/cut` | gemini, chat (1 of 3 runs) | CORE-4 | a \\| \\<b\\> |\n",
		"-- node 'my adapter.mjs'\n",
	} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("the page lacks %q:\n%s", want, page.String())
		}
	}
}
