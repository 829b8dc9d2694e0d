package mutants

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func TestEveryPatchApplies(t *testing.T) {
	if _, err := overlayFiles(os.DirFS("../..")); err != nil {
		t.Fatal(err)
	}
}

func TestCatalogue(t *testing.T) {
	names := map[string]bool{}
	for _, s := range subjects() {
		if names[s.name] || len(s.patches) == 0 {
			t.Errorf("%s is listed twice, or changes nothing", s.name)
		}
		names[s.name] = true
	}
	requirements, fieldFaults := map[string]bool{}, map[string]bool{}
	for _, m := range All() {
		if m.Bug == "" || len(m.Requirements) == 0 {
			t.Errorf("%s must say what its bug is and what that breaks", m.Name)
		}
		for _, id := range m.Requirements {
			requirements[id] = true
			if !slices.Contains(spec.RequirementIDs(), id) {
				t.Errorf("%s breaks %s, which is no requirement", m.Name, id)
			}
		}
		for _, dialect := range m.OccursOn() {
			if _, known := check.FindKind(m.MustRaise(dialect)); !known {
				t.Errorf("%s must raise %q on %s, which is no kind", m.Name, m.MustRaise(dialect), dialect)
			}
		}
		if m.FieldFault != "" {
			fieldFaults[m.FieldFault] = true
		}
	}
	for _, id := range spec.RequirementIDs() {
		if !requirements[id] {
			t.Errorf("no mutant breaks %s", id)
		}
	}
	if len(fieldFaults) < 38 {
		t.Errorf("the mutants cover %d kinds of field fault, want at least 38", len(fieldFaults))
	}
}

func TestPatching(t *testing.T) {
	tree := fstest.MapFS{"f.go": {Data: []byte("if a > b {\r\n\tx++\r\n}\r\ny++; y++")}}
	for name, test := range map[string]struct {
		first, second patch
		want, problem string
	}{
		"nested": {
			first: value("f.go", "if «a» >", "c"), second: condition("f.go", "a > b", "d"),
			want: `if (subjectIs("two") && (d) || !subjectIs("two") && (pick(subjectIs("one"), c, a) > b)) {`,
		},
		"same text": {
			first: instead("f.go", "{\n\t«x++»", "x--"), second: after("f.go", "x++", "z()"),
			want: `if subjectIs("one") { x-- } else { x++; if subjectIs("two") { z() } }`,
		},
		"gone":      {first: before("f.go", "z++", ""), problem: "one: f.go must hold this text once, but holds it 0 times"},
		"ambiguous": {second: before("f.go", "y++", ""), problem: "two: f.go must hold this text once, but holds it 2 times"},
		"crossing":  {first: value("f.go", "a >", ""), second: value("f.go", "> b", ""), problem: "two: its text in f.go overlaps part of one's"},
	} {
		t.Run(name, func(t *testing.T) {
			files, err := patchedFiles(tree, []subject{{"one", with(test.first)}, {"two", with(test.second)}})
			if (err != nil) != (test.problem != "") || err != nil && !strings.Contains(err.Error(), test.problem) {
				t.Fatalf("got the error %v, want %q", err, test.problem)
			}
			if !strings.Contains(files["f.go"], test.want) {
				t.Errorf("got\n%s\nwant it to hold\n%s", files["f.go"], test.want)
			}
		})
	}
}

func TestOnlyAFailedCaseOfItsOwnCatches(t *testing.T) {
	m := Mutant{Kind: "cut", Requirements: breaks("CORE-4"), Dialects: on(anthropic, gemini)}
	result := func(dialect, requirement string, verdict reports.Verdict) reports.Case {
		return reports.Case{
			ID: "c", Dialect: dialect, Requirements: []string{requirement}, Verdict: verdict, Findings: []reports.Finding{{Kind: "cut"}},
		}
	}
	otherKind := result("gemini", "CORE-4", reports.Fail)
	otherKind.Findings[0].Kind = "hang"
	crashed := result("gemini", "CORE-4", reports.Fail)
	crashed.Stderr = "panic: oops\n\ngoroutine 1 [running]:"
	for want, second := range map[string][]reports.Case{
		"": {result("gemini", "CORE-4", reports.Fail)},
		"no case raised cut on gemini": {
			otherKind,
			result("gemini", "CORE-4", reports.Pass), result("gemini", "CORE-4", reports.Inconclusive),
			result("gemini", "CORE-4", reports.Error), result("gemini", "CORE-1", reports.Fail),
		},
		"its patch crashed the process in c": {crashed},
	} {
		run := Run{&reports.Report{Cases: append(second, result("anthropic", "CORE-4", reports.Fail))}, 1}
		if got := strings.Join(m.Escapes(run), "; "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPinpointed(t *testing.T) {
	for causes, want := range map[string]bool{"cut": true, "cut a b": true, "cut a b c": false, "a cut": false, "": false} {
		run := Run{Report: &reports.Report{}}
		for kind := range strings.FieldsSeq(causes) {
			run.Findings = append(run.Findings, reports.Cause{Kind: kind})
		}
		if got := (Mutant{Kind: "cut"}).Pinpointed(run); got != want {
			t.Errorf("%q: got %t", causes, got)
		}
	}
}

func TestAShortcutCoversEveryDialectAndRequirement(t *testing.T) {
	run := Run{Report: &reports.Report{}}
	caught := func(scenario, requirement string, ms int64, dialects ...string) {
		for _, dialect := range dialects {
			run.Cases = append(run.Cases, reports.Case{
				ID: scenario + "/" + dialect, Dialect: dialect, Requirements: []string{requirement},
				Verdict: reports.Fail, Findings: []reports.Finding{{Kind: "cut"}}, DurationMS: ms,
			})
		}
	}
	caught("a/slow", "CORE-4", 5000, "anthropic", "gemini")
	caught("b/narrow", "CORE-4", 1, "gemini")
	caught("c/quick", "CORE-4", 1, "anthropic", "gemini")
	caught("d/other", "CORE-5", 9000, "gemini")
	m := Mutant{Kind: "cut", Requirements: breaks("CORE-4", "CORE-5"), Dialects: on(anthropic, gemini)}
	if got, want := m.Shortcut(run), []string{"c/quick", "d/other"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEachScenarioOfFoundByMustCatch(t *testing.T) {
	run := Run{&reports.Report{}, 1}
	for scenario, ms := range map[string]int64{"a/aimed": 5000, "b/quick": 1} {
		run.Cases = append(run.Cases, reports.Case{
			ID: scenario + "/gemini", Dialect: "gemini", Requirements: []string{"CORE-4"},
			Verdict: reports.Fail, Findings: []reports.Finding{{Kind: "cut"}}, DurationMS: ms,
		})
	}
	m := Mutant{Kind: "cut", Requirements: breaks("CORE-4"), Dialects: on(gemini), FoundBy: scenarios("a/aimed", "c/blind")}
	if got, want := m.Escapes(run), []string{"c/blind exists to find it, and did not"}; !slices.Equal(got, want) {
		t.Errorf("got the escapes %q, want %q", got, want)
	}
	if got, want := m.Shortcut(run), []string{"a/aimed"}; !slices.Equal(got, want) {
		t.Errorf("got the shortcut %q, want %q", got, want)
	}
}

func TestFalseAlarms(t *testing.T) {
	run := Run{&reports.Report{
		Cases: []reports.Case{
			{ID: "a", Verdict: reports.Pass}, {ID: "b", Verdict: reports.Unsupported},
			{ID: "c", Verdict: reports.Inconclusive, Message: "no fault"},
		},
		Profiles: []reports.Profile{{Name: "core", Reason: "1 inconclusive"}, {Name: "replay", Certified: true}, {Name: "valve"}},
	}, 1}
	got := Variant{Uncertified: []string{"valve"}}.FalseAlarms(run)
	if want := []string{"inconclusive c: no fault", "core is not certified: 1 inconclusive", "certify exited 1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMutantsFailOnlyTheirCases(t *testing.T) {
	bench, err := NewBench(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	scenarios := []string{"fallback/primary-down", "core/cut-text", "core/tool-exchange", "fallback/healthy-primary"}
	var flags []string
	for _, scenario := range scenarios {
		flags = append(flags, "--run", scenario)
	}
	for name, fails := range map[string]struct{ scenario, finding string }{
		"":                   {},
		"never-falls-back":   {"fallback/primary-down", "no-fallback"},
		"accepts-cut-stream": {"core/cut-text", "cut-answer-passed-off"},
	} {
		run, err := bench.Certify(t.Context(), name, flags...)
		if err != nil {
			t.Fatal(err)
		}
		if want := len(protocol.Dialects()) * len(scenarios); len(run.Cases) != want || (run.ExitCode == 0) != (name == "") {
			t.Errorf("%q: %d of %d cases ran, and certify exited %d", name, len(run.Cases), want, run.ExitCode)
		}
		for _, c := range run.Cases {
			if c.ID != fails.scenario+"/"+c.Dialect {
				if c.Verdict != reports.Pass {
					t.Errorf("%q: %s is %s, want pass: %s", name, c.ID, c.Verdict, c.Message)
				}
			} else if c.Verdict != reports.Fail || c.Findings[0].Kind != fails.finding {
				t.Errorf("%q: %s is %s with %v, want fail under %s", name, c.ID, c.Verdict, c.Findings, fails.finding)
			}
		}
	}
	off := All()[slices.IndexFunc(All(), func(m Mutant) bool { return m.Name == "trigger-off-by-one" })]
	for shortcut, stale := range map[string]bool{"valve/edge-trigger": false, "core/cut-text": true, "core/renamed": true} {
		if run, whole, err := bench.Try(t.Context(), off, []string{shortcut}); err != nil || whole != stale || off.Escapes(run) != nil {
			t.Errorf("the shortcut %s: ran every case %t, error %v", shortcut, whole, err)
		}
	}
	if _, err := bench.Certify(t.Context(), "never-fall-back", flags...); err == nil || !strings.Contains(err.Error(), "never-falls-back") {
		t.Errorf("a misspelt name gave %v, want the nearest name", err)
	}
}
