package reports_test

import (
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/reports/internal/sample"
)

// format1 is never regenerated: every later release has to read it.
const format1 = "testdata/format-1/report.json"

func TestFormat1LosesNothing(t *testing.T) {
	r, err := reports.Read(format1)
	must(t, err)
	var before, after any
	must(t, json.Unmarshal([]byte(fileText(t, format1)), &before))
	must(t, json.Unmarshal([]byte(fileText(t, written(t, r), "report.json")), &after))
	// Profiles are worked out from the cases on every read.
	delete(before.(map[string]any), "profiles")
	equal(t, before, withoutAdditions(after, before))
	equal(t, 2, r.ExitCode())
}

// withoutAdditions removes from a JSON value the fields that the original does not have.
func withoutAdditions(value, original any) any {
	switch value := value.(type) {
	case map[string]any:
		fields, _ := original.(map[string]any)
		for name := range value {
			if field, found := fields[name]; found {
				value[name] = withoutAdditions(value[name], field)
			} else {
				delete(value, name)
			}
		}
	case []any:
		items, _ := original.([]any)
		for i := range min(len(value), len(items)) {
			value[i] = withoutAdditions(value[i], items[i])
		}
	}
	return value
}

func TestReadTakesAByteOrderMarkAndUnknownFields(t *testing.T) {
	r, err := reports.Read(tempFile(t, "r.json", "\ufeff{\"format\": 1, \"later\": {},\r\n"+`"cases": [{"id": "a", "verdict": "pass"}]}`))
	must(t, err)
	equal(t, []reports.Case{{ID: "a", Verdict: reports.Pass}}, r.Cases)
}

func TestReadWorksOutCertificatesFromTheCases(t *testing.T) {
	r, err := reports.Read(tempFile(t, "r.json", `{"format": 1, "command": "certify",
		"profiles": [{"name": "core", "certified": true}, {"name": "valve", "certified": true}],
		"cases": [{"id": "a", "profile": "core", "verdict": "pass"}, {"id": "b", "profile": "core", "verdict": "known_failing"}]}`))
	must(t, err)
	equal(t, []reports.Profile{{Name: "core", Dialects: []string{}, Reason: "1 known failing"}}, r.Profiles)
}

func TestReadRefuses(t *testing.T) {
	for text, message := range map[string]string{
		"":                              "not a turndrill report: line 1",
		"{\"format\": 1,\n\"cases\": [": "not a turndrill report: line 2",
		"<testsuites/>":                 "not a turndrill report",
		"[]":                            "not a turndrill report",
		`{"name": "a-package"}`:         "not a turndrill report",
		`{"format": 1}`:                 "not a turndrill report",
		`{"format": 1, "seed": "x", "cases": []}`:                                              "seed",
		`{"cases": {}, "format": 2}`:                                                           "the report has format 2",
		`{"format": 1, "cases": [{"verdict": "pass"}]}`:                                        "case 1 has no id",
		`{"format": 1, "cases": [{"id": "a", "verdict": "passed"}]}`:                           `case "a": unknown verdict "passed"`,
		`{"format": 1, "cases": [], "shard": {"index": 3, "count": 2}}`:                        "no shard 3/2",
		`{"format": 1, "cases": [{"id": "a", "verdict": "known_failing", "excused": "pass"}]}`: "cannot excuse",
	} {
		_, err := reports.Read(tempFile(t, "r.json", text))
		refused(t, err, "r.json: ", message)
	}
	huge := tempFile(t, "r.json", "")
	must(t, os.Truncate(huge, 513<<20))
	_, err := reports.Read(huge)
	refused(t, err, "limit of 512 MB")
	_, err = reports.Read(t.TempDir())
	refused(t, err, "is a folder")
}

func filesIn(t *testing.T, dir string) (names []string) {
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func TestRenderRebuildsEveryFile(t *testing.T) {
	for _, r := range []*reports.Report{sample.Full(), sample.Poisoned()} {
		// JSON cannot hold the invalid byte, which a quoted command would show.
		r.Subject.Command = nil
		for i := range r.Cases {
			r.Cases[i].Rerun, r.Cases[i].ID = nil, strings.ToValidUTF8(r.Cases[i].ID, "")
		}
		first := written(t, r)
		read, err := reports.Read(filepath.Join(first, "report.json"))
		must(t, err)
		second := written(t, read)
		equal(t, filesIn(t, first), filesIn(t, second))
		for _, name := range filesIn(t, first) {
			equal(t, strings.ReplaceAll(fileText(t, first, name), `\ufffd`, "\ufffd"), fileText(t, second, name))
		}
	}
}

func TestWriteDirRemovesOnlyItsOwnTraffic(t *testing.T) {
	dir := written(t, sample.Full())
	copied := fileText(t, dir, "traffic/core_cut-arguments_anthropic.txt")
	must(t, os.WriteFile(filepath.Join(dir, "traffic/kept.txt"), []byte(copied), 0o666))
	must(t, os.WriteFile(filepath.Join(dir, "traffic/core_mine_x.txt"), []byte("mine"), 0o666))
	must(t, sample.Large(1).WriteDir(dir))
	equal(t, []string{"badge.svg", "junit.xml", "report.html", "report.json", "summary.md", "traffic/core_mine_x.txt", "traffic/kept.txt"}, filesIn(t, dir))
	info, err := os.Stat(filepath.Join(dir, "report.json"))
	must(t, err)
	if runtime.GOOS != "windows" {
		equal(t, 0o644, info.Mode().Perm())
	}
}

func TestTrafficNamesAreSafeAndDistinct(t *testing.T) {
	r := run()
	for _, id := range []string{"a/b", "a_b", "A/b", "a b", "../../up", `..\up`, "con", "c:/x", sample.Hostile, "a/" + strings.Repeat("b", 400), "a/" + strings.Repeat("b", 401)} {
		r.Cases = append(r.Cases, reports.Case{ID: id, Verdict: reports.Fail, Traffic: []reports.Traffic{{}}})
	}
	distinct := map[string]bool{}
	for _, name := range filesIn(t, filepath.Join(written(t, r), "traffic")) {
		if strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789._-") != "" || len(name) > 130 || name == "con.txt" {
			t.Errorf("unsafe name %q", name)
		}
		distinct[name] = true
	}
	equal(t, len(r.Cases), len(distinct))
}

func TestPrepareDir(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a", "b")
	must(t, reports.PrepareDir(dir))
	equal(t, nil, filesIn(t, dir))
	must(t, os.Mkdir(filepath.Join(dir, "junit.xml"), 0o777))
	refused(t, reports.PrepareDir(dir), "junit.xml is a folder")
	refused(t, reports.PrepareDir(filepath.Join(tempFile(t, "file", ""), "out")), "cannot write reports to")
	refused(t, reports.PrepareDir(filepath.Dir(tempFile(t, "traffic", ""))), "traffic is a file")
}

func BenchmarkWriteFiveThousandCases(b *testing.B) {
	r, dir := sample.Large(5000), b.TempDir()
	for b.Loop() {
		r.WriteSummary(io.Discard, false)
		must(b, r.WriteDir(dir))
	}
}
