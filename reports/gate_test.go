package reports_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/turndrill/turndrill/reports"
)

func TestCasesDecideTheCertificate(t *testing.T) {
	for cases, reason := range map[string]string{
		"core/a/x=pass":                        "",
		"core/a/x=pass core/a/y=exempt":        "",
		"core/a/x=pass custom/b/x=fail":        "",
		"core/a/x=pass core/b/x=fail":          "1 fail",
		"core/a/x=pass core/b/x=known_failing": "1 known failing",
		"core/a/x=pass core/b/x=unsupported":   "1 unsupported",
		"core/a/x=error core/b/x=inconclusive": "1 inconclusive, 1 error",
		"core/a/x=pass core/b/x=":              "1 case without a verdict",
		"core/a/x=exempt":                      "no case applies to the subject",
		"core/a/x=unsupported core/a/y=exempt": "not declared by the subject",
	} {
		t.Run(cases, func(t *testing.T) {
			equal(t, []reports.Profile{{Name: "core", Certified: reason == "", Reason: reason}},
				run(strings.Fields(cases)...).Profiles, cmpopts.IgnoreFields(reports.Profile{}, "Dialects"))
		})
	}
}

func TestOnlyAWholeCertifyRunCertifies(t *testing.T) {
	for reason, change := range map[string]func(*reports.Report){
		"":                                func(r *reports.Report) { r.Shard = &reports.Shard{Index: 1, Count: 1} },
		"only shard 1 of 2":               func(r *reports.Report) { r.Shard = &reports.Shard{Index: 1, Count: 2} },
		"only certify gives certificates": func(r *reports.Report) { r.Command = "drill" },
		"the run was filtered":            func(r *reports.Report) { r.Filtered = true },
		"a baseline was applied":          func(r *reports.Report) { r.Baselined = true },
		"the run is incomplete":           func(r *reports.Report) { r.Incomplete = true },
		"1 fail":                          func(r *reports.Report) { r.Cases[0].Verdict, r.Cases[0].Exempt = reports.Fail, true },
	} {
		r := run("core/a/y=pass", "core/b/x=pass", "core/b/z=exempt")
		change(r)
		r.Certify()
		equal(t, []reports.Profile{{Name: "core", Certified: reason == "", Dialects: []string{"x", "y"}, Reason: reason}}, r.Profiles)
	}
}

func TestProfileOrder(t *testing.T) {
	var names []string
	for _, p := range run("zoo/a=pass", "resume/a=pass", "alpha/a=pass", "context/a=pass", "fallback/a=pass", "core/a=pass").Profiles {
		names = append(names, p.Name)
	}
	equal(t, []string{"core", "fallback", "context", "resume", "alpha", "zoo"}, names)
}

func TestRequire(t *testing.T) {
	r := run("core/a/x=fail", "core/a/y=exempt", "valve/a/x=pass", "valve/b/x=unsupported", "replay/a/x=exempt")
	r.Require([]string{"core", "valve", "valve", "replay", "resume"})
	want := []string{
		`profile "replay" is required, but none of its cases ran`,
		`profile "resume" is required, but none of its cases ran`,
		`profile "valve" is required, but the subject does not declare all that its cases need`,
	}
	equal(t, want, r.Problems)

	r.Problems, r.Shard = nil, &reports.Shard{Index: 1, Count: 2}
	r.Require([]string{"core", "valve", "replay", "resume"})
	equal(t, want[2:], r.Problems)
}

func TestMissingCapabilitiesAreNamed(t *testing.T) {
	r := run("context/a/x=unsupported", "context/b/x=unsupported", "context/c/x=unsupported", "context/d/y=exempt", "context/e/x=pass")
	for i, missing := range []string{"switch", "cancel", "switch", "the y dialect"} {
		r.Cases[i].Message = "the subject does not declare " + missing
	}
	r.Certify()
	r.Require([]string{"context"})
	equal(t, "3 unsupported (needs cancel, switch)", r.Profiles[0].Reason)
	equal(t, []string{
		`profile "context" is required, but the subject does not declare cancel, which its cases need`,
		`profile "context" is required, but the subject does not declare switch, which its cases need`,
	}, r.Problems)
}

func TestEveryFormatAgreesWithTheExitCode(t *testing.T) {
	for _, test := range []struct {
		cases       string
		change      func(*reports.Report)
		code        int
		gate, badge string
	}{
		{"core/a=pass valve/b=unsupported", nil, 0, "Gate passed.", "1 profile certified"},
		{"core/a=pass", func(r *reports.Report) { r.Command = "drill" }, 0, "Gate passed.", "1 passed"},
		{"core/a=known_failing", nil, 0, "Gate passed: 1 known failure, none new.", "1 known failure"},
		{"core/a=pass custom/b=fail", nil, 1, "Gate failed: 1 case failed.", "1 of 2 failing"},
		{"core/a=inconclusive", nil, 1, "Gate failed: 1 inconclusive case.", "1 of 1 failing"},
		{"core/a=fail core/b=error", nil, 2, "1 case could not be run; 1 case failed", "error"},
		{"core/a=pass core/b=", nil, 2, "1 case could not be run", "error"},
		{"", nil, 1, "no case was judged", "nothing judged"},
		{"core/a=unsupported core/b=exempt", nil, 1, "no case was judged", "nothing judged"},
		{"core/a=unsupported", func(r *reports.Report) { r.Shard = &reports.Shard{Index: 1, Count: 2} }, 0, "Gate passed.", "nothing judged"},
		{"core/a=pass", func(r *reports.Report) { r.Incomplete = true }, 1, "stopped before its last case", "incomplete"},
		{"core/a=pass", func(r *reports.Report) { r.Problems = []string{"stale"} }, 1, "Gate failed: 1 problem.", "gate failed"},
	} {
		t.Run(test.cases+" "+test.gate, func(t *testing.T) {
			r := run(strings.Fields(test.cases)...)
			if test.change != nil {
				test.change(r)
			}
			r.Certify()
			dir := written(t, r)
			equal(t, test.code, r.ExitCode())
			contains(t, summary(r), test.gate)
			contains(t, fileText(t, dir, "summary.md"), test.gate)
			contains(t, fileText(t, dir, "badge.svg"), "turndrill: "+test.badge+"<")
			junit := fileText(t, dir, "junit.xml")
			equal(t, test.code != 0, strings.Contains(junit, "<failure") || strings.Contains(junit, "<error"))
			equal(t, test.code != 0, strings.Contains(fileText(t, dir, "report.html"), "Gate failed"))
			equal(t, test.code != 0, onGitHub(t, r, filepath.Join(dir, "step.md")) != "")
		})
	}
}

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
		{"fail", "pass", "Better:"},
		{"known_failing", "fail", "Changed:"},
		{"error", "fail", "Changed:"},
		{"fail", "unsupported", "Changed:"},
		{"absent", "pass", "Changed:"},
	} {
		with := func(verdict string) *reports.Report {
			if verdict == "absent" {
				return run("core/other=fail")
			}
			return run("core/other=fail", "core/a="+verdict)
		}
		var out strings.Builder
		worse := reports.Diff(&out, with(test.before), with(test.after))
		if worse != (test.heading == "Worse:") || !strings.HasPrefix(out.String(), test.heading) {
			t.Errorf("%v: worse is %v, with:\n%s", test, worse, &out)
		}
	}
}

func TestDiffAcrossSuites(t *testing.T) {
	before, after := run("core/a=pass", "core/b=pass"), run("core/a=pass")
	after.Suite.Digest = "new"
	var out strings.Builder
	equal(t, false, reports.Diff(&out, before, after))
	contains(t, out.String(), `suite digest: "" -> "new"`, "core/b: pass -> absent")

	after.Filtered = true
	after.Certify()
	equal(t, true, reports.Diff(&out, before, after))
	contains(t, out.String(), "profile core: no longer certified")
}
