package reports_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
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
				run(strings.Fields(cases)...).Profiles, cmpopts.IgnoreFields(reports.Profile{}, "Dialects", "Safe"))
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
		equal(t, []reports.Profile{{Name: "core", Certified: reason == "", Dialects: []string{"x", "y"}, Reason: reason}}, r.Profiles,
			cmpopts.IgnoreFields(reports.Profile{}, "Safe"))
		equal(t, reason == "" || r.Baselined, r.Profiles[0].Safe)
	}
}

func TestProfileOrder(t *testing.T) {
	var names []string
	for _, p := range run("zoo/a=pass", "resume/a=pass", "alpha/a=pass", "context/a=pass", "fallback/a=pass", "core/a=pass").Profiles {
		names = append(names, p.Name)
	}
	equal(t, []string{"core", "fallback", "context", "resume", "alpha", "zoo"}, names)
}

// recovery has a base case, one for each of two extensions, and a subject with the given capabilities.
func recovery(capabilities map[protocol.Capability]protocol.Support, cases ...string) *reports.Report {
	r := run(cases...)
	r.Subject.ProtocolVersion, r.Subject.Capabilities = 1, capabilities
	for i, c := range r.Cases {
		r.Cases[i].Needs = []protocol.Capability{protocol.CanRetry, protocol.Capability(strings.Split(c.ID, "/")[1])}
	}
	r.Certify()
	return r
}

func TestACertificateCoversTheBaseAndTheDeclaredExtensions(t *testing.T) {
	declared := map[protocol.Capability]protocol.Support{protocol.CanRetry: protocol.Native, protocol.CanCancel: protocol.Glue}
	const base, undeclared = "recovery/retry/gemini=pass", "recovery/fallback/gemini=unsupported"
	r := recovery(declared, base, undeclared, "recovery/cancel/gemini=pass")
	cancel := []protocol.Capability{protocol.CanCancel}
	equal(t, []reports.Profile{{
		Name: "recovery", Certified: true, Safe: true, Dialects: []string{"gemini"},
		Extensions: cancel, Glue: cancel, Undeclared: []protocol.Capability{protocol.CanFallback},
	}}, r.Profiles)
	dir := written(t, r)
	contains(t, fileText(t, dir, "badge.svg"), "1 profile certified | gemini | glue: cancel")
	for _, text := range []string{summary(r), fileText(t, dir, "summary.md")} {
		contains(t, text, "certified +cancel (glue: cancel)", "dialects: gemini; glue added by the adapter: cancel")
	}
	equal(t, "1 fail", recovery(declared, base, undeclared, "recovery/cancel/gemini=fail").Profiles[0].Reason)
	equal(t, "1 unsupported", recovery(declared, base, "recovery/cancel/gemini=unsupported").Profiles[0].Reason)
	equal(t, "not declared by the subject (needs retry)", recovery(nil, base).Profiles[0].Reason)
}

func TestSafe(t *testing.T) {
	with := func(verdict reports.Verdict, findings ...reports.Finding) bool {
		r := run("core/a/x=pass", "core/b/x="+string(verdict))
		r.Cases[1].Findings, r.Baselined = findings, true
		r.Certify()
		return r.Profiles[0].Safe
	}
	major := reports.Finding{Kind: "a", Severity: reports.Major}
	equal(t, true, with(reports.Fail, major))
	equal(t, true, with(reports.KnownFailing, major))
	equal(t, false, with(reports.KnownFailing, reports.Finding{Kind: "b", Severity: reports.Critical}))
	equal(t, false, with(reports.Fail, major, reports.Finding{Kind: "b", Severity: reports.Critical, FollowsFrom: "a"}))
	equal(t, false, with(reports.Fail, reports.Finding{Requirement: "CORE-1"}))
	for _, verdict := range []reports.Verdict{reports.Fail, reports.Inconclusive, reports.Error, reports.Unsupported} {
		equal(t, false, with(verdict))
	}
}

func TestEveryFormatAgreesWithTheExitCode(t *testing.T) {
	failOn := func(severity reports.Severity) func(*reports.Report) {
		return func(r *reports.Report) {
			r.FailOn, r.Cases[0].Findings = severity, []reports.Finding{{Kind: "waste", Severity: reports.Minor}}
		}
	}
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
		{"core/a=fail", failOn(reports.Major), 0, "Gate passed: 1 failure below --fail-on major.", "1 failure, 1 profile safe"},
		{"core/a=fail", failOn(reports.Minor), 1, "Gate failed: 1 case failed.", "1 of 1 failing"},
		{"core/a=fail core/b=inconclusive", failOn(reports.Major), 1, "Gate failed: 1 inconclusive case.", "2 of 2 failing"},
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
