package gating_test

import (
	"strings"
	"testing"

	"github.com/turndrill/turndrill/internal/gating"
	"github.com/turndrill/turndrill/reports"
)

func TestDiff(t *testing.T) {
	for _, test := range []struct{ before, after, heading string }{
		{"pass", "pass", "No verdict changed."},
		{"pass", "fail", "Worse:"},
		{"pass", "known_failing", "Worse:"},
		{"pass", "unsupported", "Worse:"},
		{"pass", "absent", "Worse:"},
		{"fail", "error", "Worse:"},
		{"unsupported", "inconclusive", "Worse:"},
		{"absent", "fail", "Worse:"},
		{"leak", "leak+crash", "Worse:"},
		{"leak", "waste", "Worse:"},
		{"leak", "inconclusive", "Worse:"},
		{"waste", "waste+>leak", "Worse:"},
		{"leak", "leak+>waste", "No verdict changed."},
		{"leak+crash", "leak", "Changed:"},
		{"fail", "pass", "Better:"},
		{"known_failing", "fail", "Changed:"},
		{"error", "fail", "Changed:"},
		{"fail", "unsupported", "Changed:"},
		{"absent", "pass", "Changed:"},
	} {
		with := func(verdict string) *reports.Report {
			if verdict == "absent" {
				return run("core/other=leak")
			}
			return run("core/other=leak", "core/a="+verdict)
		}
		var out strings.Builder
		worse := gating.Diff(&out, with(test.before), with(test.after))
		if worse != (test.heading == "Worse:") || !strings.HasPrefix(out.String(), test.heading) {
			t.Errorf("%v: worse is %v, with:\n%s", test, worse, &out)
		}
	}
}

func TestDiffAcrossSuites(t *testing.T) {
	before, after := run("core/a=pass", "core/b=pass"), run("core/a=pass")
	after.Suite.Digest = "new"
	var out strings.Builder
	equal(t, false, gating.Diff(&out, before, after))
	contains(t, out.String(), `suite digest: "" -> "new"`, "core/b: pass -> absent")

	after.Filtered = true
	after.Certify()
	equal(t, true, gating.Diff(&out, before, after))
	contains(t, out.String(), "profile core: no longer certified", "profile core: no longer safe")
}
