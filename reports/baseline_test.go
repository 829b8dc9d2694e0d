package reports_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/reports/internal/sample"
)

func apply(t testing.TB, r *reports.Report, path string, allIDs ...string) {
	t.Helper()
	b, err := reports.ReadBaseline(path)
	must(t, err)
	r.ApplyBaseline(b, allIDs)
}

func TestApplyBaseline(t *testing.T) {
	for _, test := range []struct {
		name, baseline, cases, notRun string
		code                          int
		problem                       string
	}{
		{"excuses", "core/**", "core/a/x=fail core/b/x=inconclusive core/c/x=unsupported", "", 0, ""},
		{"new failure", "core/a/*", "core/a/x=fail core/b/x=fail", "", 1, ""},
		{"error", "core/a/x", "core/a/x=error", "", 2, ""},
		{"fixed", "# why\ncore/a/x", "core/a/x=pass", "", 1, "known:2: core/a/x now passes; remove the entry"},
		{"too wide", "core/*/{x,y}", "core/a/x=fail core/a/y=pass", "", 1, `known:1: core/a/y now passes; narrow "core/*/{x,y}"`},
		{"misspelt", "core/aa/x", "core/b/y=pass", "core/a/x", 1, `known:1: "core/aa/x" matches no case; the nearest is "core/a/x"`},
		{"undeclared", "valve/**", "core/a/x=pass valve/a/x=unsupported", "", 1, `known:1: "valve/**" matches no case that fails`},
		{"not run", "valve/**", "core/a/x=pass valve/a/x=unsupported", "valve/b/x", 0, ""},
		{"flaky", "core/a/* flaky", "core/a/x=pass core/a/y=fail", "", 0, ""},
		{"flaky under a wide entry", "core/**\ncore/a/x flaky", "core/a/x=pass core/b/x=fail", "", 0, ""},
		{"flaky and gone", "core/z/x flaky", "core/a/x=pass", "", 1, "matches no case"},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := run(strings.Fields(test.cases)...)
			apply(t, r, tempFile(t, "known", test.baseline), strings.Fields(test.notRun)...)
			equal(t, test.code, r.ExitCode())
			equal(t, min(1, len(test.problem)), len(r.Problems))
			contains(t, strings.Join(r.Problems, "\n"), test.problem)
			equal(t, false, r.Profiles[0].Certified)
		})
	}
}

func TestAnEmptyBaselineThatCostsACertificateIsNoted(t *testing.T) {
	noted := func(r *reports.Report, baseline string) bool {
		apply(t, r, tempFile(t, "known", baseline))
		return strings.Contains(summary(r), "without --baseline")
	}
	r := run("core/a/x=pass")
	equal(t, true, noted(r, "# all mended\n"))
	equal(t, false, noted(r, "core/a/x flaky"))
	r.Filtered = true
	equal(t, false, noted(r, ""))
	equal(t, false, noted(run("core/a/x=fail"), ""))
}

func TestASecondBaselineReplacesTheFirst(t *testing.T) {
	r := run("core/a/x=inconclusive", "core/b/x=pass")
	r.Problems = []string{"another kind"}
	apply(t, r, tempFile(t, "known", "core/**"))
	equal(t, reports.KnownFailing, r.Cases[0].Verdict)
	apply(t, r, tempFile(t, "known", ""))
	equal(t, reports.Inconclusive, r.Cases[0].Verdict)
	equal(t, []string{"another kind"}, r.Problems)
}

func TestBaselineAsEditorsSaveIt(t *testing.T) {
	for _, text := range []string{
		"\ufeffcore/a/x\r\n\r\ncore/b/x flaky\r\n",
		"  core/a/x\t# harm\n \n\tcore/b/x\u00a0FLAKY#seen twice",
		"core/a/x\rcore/b/x flaky\r",
	} {
		r := run("core/a/x=fail", "core/b/x=pass")
		apply(t, r, tempFile(t, "known", text))
		if r.ExitCode() != 0 {
			t.Errorf("%q:\n%s", text, summary(r))
		}
	}
}

func TestBadBaseline(t *testing.T) {
	for line, message := range map[string]string{
		"core/[a":                 `bad glob "core/[a"`,
		"core/{a, b}":             `unexpected "b}"`,
		"core/a flakey":           `unexpected "flakey"`,
		strings.Repeat("{,}", 40): "the glob has more than the limit of 8",
		strings.Repeat("a", 5000): "the glob is longer than the limit",
	} {
		_, err := reports.ReadBaseline(tempFile(t, "known", "# first\n"+line))
		refused(t, err, "known:2: "+message)
	}
}

func TestUpdateBaseline(t *testing.T) {
	path := tempFile(t, "known", `# Upstream bugs.
core/holds/*   # ticket 12
core/fixed/x  # ticket 13

core/wide/*  # ticket 14
core/gone/x
core/random/x
core/lucky/x flaky
core/broken/x
valve/**
`)
	r := run("core/holds/x=fail", "core/fixed/x=pass", "core/wide/x=pass", "core/wide/y=fail", "core/random/x=flaky",
		"core/lucky/x=pass", "core/broken/x=error", "core/new/x=fail", "core/new/y=flaky", "core/new/z=error")
	must(t, r.UpdateBaseline(path, []string{"valve/a/x", "core/wide/z"}))
	equal(t, `# Upstream bugs.
core/holds/*   # ticket 12

core/wide/y  # ticket 14
core/wide/z  # ticket 14
core/random/x flaky  # harm
core/lucky/x flaky
core/broken/x
valve/**
core/new/x  # harm
core/new/y flaky  # harm
`, fileText(t, path))
}

func TestUpdateBaselineCreatesAFileThatReadsBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ci", "known")
	r := run("#odd id/{a}[*]\\=fail", "core/b=pass")
	r.Cases[0].Message = sample.Hostile + "\n**"
	must(t, r.UpdateBaseline(path, nil))
	apply(t, r, path)
	equal(t, 0, r.ExitCode())
}

func TestUpdateBaselineLeavesABadFileAlone(t *testing.T) {
	path := tempFile(t, "known", "core/[")
	refused(t, run("core/a=fail").UpdateBaseline(path, nil), "known:1")
	equal(t, "core/[", fileText(t, path))
}

func TestUpdateBaselineWritesThroughALink(t *testing.T) {
	target, link := tempFile(t, "known", ""), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	must(t, run("core/a=fail").UpdateBaseline(link, nil))
	equal(t, "core/a  # harm\n", fileText(t, target))
}

func TestAnUpdatedBaselinePassesAndIsStable(t *testing.T) {
	must(t, flag.Set("rapid.seed", "1"))
	ids := []string{"core/a/x", "core/a/y", "core/b/x", "valve/a/x", "valve/a/y"}
	entries := rapid.SampledFrom(append([]string{"**", "core/**", "*/a/*", "**/x flaky", "core/a/y flaky", "gone", "# note"}, ids...))
	path := tempFile(t, "known", "")
	rapid.Check(t, func(rt *rapid.T) {
		cases := []string{"switch/a/x=pass"}
		for _, id := range ids {
			if verdict := rapid.SampledFrom([]string{"pass", "fail", "flaky", "inconclusive", "unsupported", ""}).Draw(rt, id); verdict != "" {
				cases = append(cases, id+"="+verdict)
			}
		}
		must(t, os.WriteFile(path, []byte(strings.Join(rapid.SliceOfN(entries, 0, 4).Draw(rt, "entries"), "\n")), 0o666))
		r := run(cases...)
		must(t, r.UpdateBaseline(path, ids))
		first := fileText(t, path)
		apply(t, r, path, ids...)
		must(t, r.UpdateBaseline(path, ids))
		if second := fileText(t, path); r.ExitCode() != 0 || first != second {
			rt.Fatalf("%s\nthen\n%s\n%s", first, second, summary(r))
		}
	})
}
