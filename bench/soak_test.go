package main

import (
	"testing"

	"github.com/turndrill/turndrill/reports"
)

func TestTheSoakSeesEveryChangeOfVerdict(t *testing.T) {
	passed := []reports.Case{{ID: "a", Verdict: reports.Pass}}
	exempt := []reports.Case{{ID: "a", Verdict: reports.Unsupported, Exempt: true}}
	failed := []reports.Case{{ID: "a", Verdict: reports.Fail}}
	for name, c := range map[string]struct {
		first, later []reports.Case
		want         int
	}{
		"passed twice":    {passed, passed, 0},
		"exempt twice":    {exempt, exempt, 0},
		"failed twice":    {failed, failed, 1},
		"became exempt":   {passed, exempt, 1},
		"ceased to be so": {exempt, passed, 1},
		"went missing":    {passed, nil, 1},
	} {
		if got := changedVerdicts(&reports.Report{Cases: c.first}, &reports.Report{Cases: c.later}); len(got) != c.want {
			t.Errorf("%s: %q", name, got)
		}
	}
}
