package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/reports"
)

func failing(id, kind string, severity reports.Severity) reports.Case {
	return reports.Case{ID: id, Verdict: reports.KnownFailing, Findings: []reports.Finding{
		{Kind: kind, Severity: severity, Title: "Title | " + kind},
		{Kind: "leak", Severity: severity, FollowsFrom: kind},
	}}
}

func save(t *testing.T, dir, name string, report reports.Report) {
	t.Helper()
	report.Format, report.Subject.Name = reports.Format, name
	text, err := json.Marshal(report)
	if err == nil {
		err = os.MkdirAll(dir, 0o755)
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "report.json"), text, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheTableHasEachDefectOnceAndWorstFirst(t *testing.T) {
	dir := t.TempDir()
	slow, twice := failing("a/slow/x", "slow", reports.Major), failing("a/twice/x", "twice", reports.Critical)
	save(t, dir+"/1/certify", "one", reports.Report{Command: "certify", Cases: []reports.Case{slow}})
	save(t, dir+"/1/drills", "one", reports.Report{Command: "drill", Cases: []reports.Case{twice}})
	save(t, dir+"/2", "two", reports.Report{Command: "certify", Cases: []reports.Case{
		slow, {ID: twice.ID, Verdict: reports.Pass},
	}})
	save(t, dir+"/3/three", "node", reports.Report{Command: "probe", Cases: []reports.Case{
		failing("probe/leak", "leak", reports.Critical), {ID: twice.ID, Verdict: reports.Unsupported},
		failing("probe/waste", "waste", reports.Minor),
	}})
	save(t, dir+"/4", "glued", reports.Report{Command: "certify", Cases: []reports.Case{slow}})
	subjects, err := readSubjects([]string{dir}, map[string]triage{
		"one":   {Page: "one.md", Reproduce: map[string]reproduction{"twice": {}}},
		"two":   {Design: map[string]string{"slow": "It says so.", "gone": "Once."}},
		"three": {},
		"glued": {Modified: true},
	})
	if err != nil {
		t.Fatal(err)
	}

	page := scoreboardPage(subjects)
	want := `| Defect | [one](../one.md) | two | three |
|---|:-:|:-:|:-:|
| **CRITICAL** | | | |
| Title \| leak 'leak' | (✗) | (✗) | ✗ |
| Title \| twice 'twice' | [✗](reproductions.md#one-twice) | ✓ |  |
| **MAJOR** | | | |
| Title \| slow 'slow' | ✗ | ○ |  |
| **MINOR**: kinds of waste or strictness | 0 | 0 | 1 |

## By design

- two, 'slow': It says so.

## With glue: glued
`
	if !strings.Contains(strings.ReplaceAll(page, "`", "'"), want) {
		t.Errorf("the page is\n%s\nand should hold\n%s", page, want)
	}
	wantGaps := []string{"two no longer shows gone", "three has no reproduction of leak, as in probe/leak"}
	if diff := cmp.Diff(wantGaps, gaps(subjects)); diff != "" {
		t.Error(diff)
	}
}

func TestASelectionIsMarkedAndAStoppedRunIsRefused(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, "one", reports.Report{Command: "certify", Filtered: true, Cases: []reports.Case{}})
	subjects, err := readSubjects([]string{dir}, map[string]triage{"absent": {Design: map[string]string{"a": "b"}}})
	if page := scoreboardPage(subjects); err != nil || !strings.Contains(page, "one ran only a selection") {
		t.Errorf("got %v and\n%s", err, page)
	}
	save(t, dir, "one", reports.Report{Command: "certify", Incomplete: true, Cases: []reports.Case{}})
	if _, err := readSubjects([]string{dir}, nil); err == nil || !strings.Contains(err.Error(), "not a whole run") {
		t.Errorf("got %v", err)
	}
}

func TestAReproductionMustShowItsDefect(t *testing.T) {
	server := filepath.Join(t.TempDir(), "serve")
	if err := os.WriteFile(server, []byte("#!/bin/sh\necho export URL=http://127.0.0.1:9/v1\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	r := reproduction{Run: "echo $FAKES call_0123456789abcdef", Shows: ":9 "}
	if output, err := r.play(t.Context(), server); err != nil || output != "http://127.0.0.1:8787 call_…\n" {
		t.Errorf("got %q, %v", output, err)
	}
	r.Shows = "ran twice"
	if _, err := r.play(t.Context(), server); err == nil || !strings.Contains(err.Error(), "does not show") {
		t.Errorf("got %v", err)
	}
}

func TestTheTriageNamesRealKindsAndFiles(t *testing.T) {
	t.Chdir("../..")
	triages, err := readTriage(triageFile)
	if err != nil {
		t.Fatal(err)
	}
	for name, entry := range triages {
		kinds, files := []string{}, []string{entry.Page}
		for kind := range entry.Design {
			kinds = append(kinds, kind)
		}
		for kind, r := range entry.Reproduce {
			kinds, files = append(kinds, kind), append(files, r.Script)
		}
		for _, kind := range kinds {
			if _, ok := check.FindKind(kind); !ok {
				t.Errorf("%s: no kind %q", name, kind)
			}
		}
		for _, file := range files {
			if _, err := os.Stat(file); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}
