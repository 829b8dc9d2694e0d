package reports_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var update = flag.Bool("update", false, "rewrite report.schema.json and testdata/golden")

// run makes a certify report from cases written as "profile/name/dialect=verdict".
// The verdict "exempt" is an exempt unsupported case, and "flaky" one that failed in some repeats.
func run(cases ...string) *reports.Report {
	r := &reports.Report{Format: reports.Format, Command: "certify"}
	r.Subject.Capabilities = map[protocol.Capability]protocol.Support{}
	for _, capability := range protocol.Capabilities() {
		r.Subject.Capabilities[capability] = protocol.Native
	}
	for _, spec := range cases {
		id, verdict, _ := strings.Cut(spec, "=")
		parts := strings.Split(id, "/")
		c := reports.Case{ID: id, Profile: parts[0], Dialect: parts[len(parts)-1], Verdict: reports.Verdict(verdict), Custom: parts[0] == "custom"}
		switch verdict {
		case "exempt":
			c.Verdict, c.Exempt = reports.Unsupported, true
		case "flaky":
			c.Verdict, c.Repeats = reports.Fail, &reports.Repeats{Runs: 3, Failed: 1}
		}
		if c.Verdict == reports.Fail {
			c.Message = "harm"
		}
		r.Cases = append(r.Cases, c)
	}
	r.Certify()
	return r
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, want, got T, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, options...); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func refused(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", parts)
	}
	contains(t, err.Error(), parts...)
}

func tempFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

func fileText(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(data)
}

func written(t testing.TB, r *reports.Report) (dir string) {
	t.Helper()
	dir = t.TempDir()
	must(t, r.WriteDir(dir))
	return dir
}

func summary(r *reports.Report) string {
	var out strings.Builder
	r.WriteSummary(&out, false)
	return out.String()
}

func golden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		must(t, os.WriteFile(path, []byte(got), 0o666))
	}
	if diff := cmp.Diff(fileText(t, path), got); diff != "" {
		t.Errorf("%s is out of date; if the change is meant, run go test ./reports -update\n%s", path, diff)
	}
}
