package gating_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/turndrill/turndrill/reports"
)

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
		{"its kind", "core/a/x leak crash", "core/a/x=leak+crash", "", 0, ""},
		{"a new kind", "core/a/x leak", "core/a/x=leak+crash", "", 1, ""},
		{"kinds on two lines", "core/a/x leak\ncore/** crash", "core/a/x=leak+crash", "", 0, ""},
		{"a bare glob", "core/a/x", "core/a/x=leak+crash", "", 0, ""},
		{"a consequence", "core/a/x leak", "core/a/x=leak+>crash", "", 0, ""},
		{"a consequence that is worse", "core/a/x waste", "core/a/x=waste+>leak", "", 1, ""},
		{"no longer judged", "core/a/* leak", "core/a/x=inconclusive core/a/y=leak", "", 1, ""},
		{"an error under a kind", "core/a/x crash", "core/a/x=error", "", 2, ""},
		{"one kind is fixed", "core/a/x leak crash", "core/a/x=leak", "", 1, `known:1: "core/a/x" no longer shows crash`},
		{"a kind may be elsewhere", "core/** leak crash", "core/a/x=leak", "core/b/x", 0, ""},
		{"a kind comes and goes", "core/a/x leak crash flaky", "core/a/x=leak", "", 0, ""},
		{"flaky and gone", "core/z/x flaky", "core/a/x=pass", "", 1, "matches no case"},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := run(strings.Fields(test.cases)...)
			apply(t, r, baselineFile(t, test.baseline), strings.Fields(test.notRun)...)
			equal(t, test.code, r.ExitCode())
			equal(t, min(1, len(test.problem)), len(r.Problems))
			contains(t, strings.Join(r.Problems, "\n"), test.problem)
			equal(t, false, r.Profiles[0].Certified)
		})
	}
}

func TestAnEmptyBaselineThatCostsACertificateIsNoted(t *testing.T) {
	noted := func(r *reports.Report, baseline string) bool {
		apply(t, r, baselineFile(t, baseline))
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
	apply(t, r, baselineFile(t, "core/**"))
	equal(t, reports.KnownFailing, r.Cases[0].Verdict)
	apply(t, r, baselineFile(t, ""))
	equal(t, reports.Inconclusive, r.Cases[0].Verdict)
	equal(t, []string{"another kind"}, r.Problems)
}

func TestBaselineAsEditorsSaveIt(t *testing.T) {
	for _, text := range []string{
		"\ufeffcore/a/x\r\n\r\ncore/b/x flaky\r\n",
		"  core/a/x\t# harm\n \n\tcore/b/x\u00a0FLAKY#seen twice",
		"core/a/x\rcore/b/x flaky\r",
		"core/a/x\tWaste\ncore/b/x flaky, leak,crash\n@Dialects: gemini, anthropic",
	} {
		r := run("core/a/x=fail", "core/b/x=pass")
		apply(t, r, baselineFile(t, text))
		if r.ExitCode() != 0 {
			t.Errorf("%q:\n%s", text, summary(r))
		}
	}
}

func TestBadBaseline(t *testing.T) {
	for line, message := range map[string]string{
		"core/[a":                 `bad glob "core/[a"`,
		"core/{a, b}":             `bad glob "core/{a,"`,
		"core/a flakey":           `unexpected "flakey" after "core/a"; the nearest kind or mark is "flaky"`,
		"core/a lek":              `unexpected "lek" after "core/a"; the nearest kind or mark is "leak"`,
		"@dialects gemeni":        `unknown dialect "gemeni"`,
		"@dialect gemini":         `unknown line "@dialect"`,
		strings.Repeat("a", 5000): "the glob is longer than the limit",
	} {
		_, err := read(baselineFile(t, "# first\n"+line))
		refused(t, err, "known:2: "+message)
	}
}

func TestUpdateBaseline(t *testing.T) {
	path := baselineFile(t, `# Upstream bugs.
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
	update(t, r, path, "valve/a/x", "core/wide/z")
	equal(t, `# Upstream bugs.
core/holds/* waste  # ticket 12

core/wide/y waste  # ticket 14
core/wide/z  # ticket 14
core/random/x waste flaky  # harm
core/lucky/x flaky
core/broken/x
valve/**
core/new/x waste  # harm
core/new/y waste flaky  # harm
`, fileText(t, path))
}

func TestUpdateBaselineCreatesAFileThatReadsBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ci", "known")
	r := run("#odd id/{a}[*]\\=fail", "core/b=pass")
	r.Cases[0].Message = "\x00\xff\r#\n**"
	update(t, r, path)
	apply(t, r, path)
	equal(t, 0, r.ExitCode())
}

func TestUpdateWritesKinds(t *testing.T) {
	path := baselineFile(t, `core/old/x  # mine
core/changed/x leak
core/wide/* leak
core/half/*
core/odd/x crash flaky
`)
	update(t, run("core/old/x=leak+crash+>waste", "core/changed/x=crash", "core/wide/x=leak", "core/wide/y=leak+crash",
		"core/half/x=leak", "core/odd/x=leak", "core/void/x=inconclusive"), path, "core/half/y")
	equal(t, `core/old/x crash leak  # mine
core/changed/x crash
core/wide/* leak
core/half/*
core/odd/x crash leak flaky
core/void/x inconclusive
core/wide/y crash leak  # harm
`, fileText(t, path))
}

func TestABaselineNoticesWhatIsNoLongerDeclared(t *testing.T) {
	path := baselineFile(t, "# Ours.\n\n")
	update(t, declaring(run("core/a/gemini=pass"), "gemini anthropic", "retry cancel"), path)
	equal(t, "# Ours.\n\n@dialects anthropic gemini\n@capabilities cancel retry\n\n", fileText(t, path))

	more := declaring(run("core/a/gemini=pass"), "gemini anthropic", "retry cancel state")
	probed := declaring(run("probe/a/gemini=pass"), "gemini", "")
	probed.Command = "probe"
	less := declaring(run("core/a/gemini=pass"), "gemini", "retry")
	for _, r := range []*reports.Report{more, probed, less} {
		apply(t, r, path)
	}
	equal(t, []int{0, 0, 1}, []int{more.ExitCode(), probed.ExitCode(), less.ExitCode()})
	contains(t, summary(less), "known:3: the subject no longer declares anthropic", "known:4: the subject no longer declares cancel")
	equal(t, []string{"anthropic", "cancel"}, update(t, less, path))
}

func TestFailOnLooksAtWhatIsNew(t *testing.T) {
	for cases, code := range map[string]int{"leak+waste": 0, "leak+crash": 1} {
		r := run("core/a/x=" + cases)
		r.FailOn = reports.Major
		apply(t, r, baselineFile(t, "core/a/x leak"))
		equal(t, code, r.ExitCode())
	}
}

func TestWildcardsAreLimited(t *testing.T) {
	_, err := read(baselineFile(t, strings.Repeat(strings.Repeat("*a", 500)+"\n", 101)))
	refused(t, err, "known:101: ", "limit of 100 KB")
}

func TestUpdateBaselineWritesThroughALink(t *testing.T) {
	target, link := baselineFile(t, ""), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	update(t, run("core/a=fail"), link)
	equal(t, "core/a waste  # harm\n", fileText(t, target))
}

func TestAnUpdatedBaselinePassesAndIsStable(t *testing.T) {
	must(t, flag.Set("rapid.seed", "1"))
	ids := []string{"core/a/x", "core/a/y", "core/b/x", "valve/a/x", "valve/a/y"}
	entries := rapid.SampledFrom(append([]string{"**", "core/**", "*/a/*", "**/x flaky", "core/a/y flaky", "gone", "# note",
		"core/** leak", "*/a/x waste crash", "valve/a/y leak flaky", "** inconclusive", "@dialects gemini"}, ids...))
	path := baselineFile(t, "")
	rapid.Check(t, func(rt *rapid.T) {
		cases := []string{"switch/a/x=pass"}
		for _, id := range ids {
			if verdict := rapid.SampledFrom([]string{"pass", "fail", "flaky", "inconclusive", "unsupported", "", "leak", "leak+crash", "waste+>leak"}).Draw(rt, id); verdict != "" {
				cases = append(cases, id+"="+verdict)
			}
		}
		must(t, os.WriteFile(path, []byte(strings.Join(rapid.SliceOfN(entries, 0, 4).Draw(rt, "entries"), "\n")), 0o666))
		r := declaring(run(cases...), "anthropic", "retry")
		update(t, r, path, ids...)
		first := fileText(t, path)
		apply(t, r, path, ids...)
		update(t, r, path, ids...)
		if second := fileText(t, path); r.ExitCode() != 0 || first != second {
			rt.Fatalf("%s\nthen\n%s\n%s", first, second, summary(r))
		}
	})
}
