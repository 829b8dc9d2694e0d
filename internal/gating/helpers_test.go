package gating_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/turndrill/turndrill/internal/gating"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// severities are those of the kinds that these tests make up.
var severities = map[string]reports.Severity{"leak": reports.Critical, "crash": reports.Major, "waste": reports.Minor}

// run makes a certify report from cases written as "profile/name/dialect=verdict". In place of the
// verdict may stand kinds joined by +, "exempt", or "flaky" for a case that failed in some repeats.
// "fail" is a failure of the kind waste, and a kind after > follows from the first.
func run(cases ...string) *reports.Report {
	r := &reports.Report{Format: reports.Format, Command: "certify"}
	r.Subject.Capabilities = map[protocol.Capability]protocol.Support{}
	for _, capability := range protocol.Capabilities() {
		r.Subject.Capabilities[capability] = protocol.Native
	}
	for _, text := range cases {
		id, verdict, _ := strings.Cut(text, "=")
		parts := strings.Split(id, "/")
		c := reports.Case{
			ID: id, Profile: parts[0], Dialect: parts[len(parts)-1], Verdict: reports.Verdict(verdict), Custom: parts[0] == "custom",
		}
		switch verdict {
		case "exempt":
			c.Verdict, c.Exempt = reports.Unsupported, true
		case "flaky":
			verdict, c.Repeats = "waste", &reports.Repeats{Runs: 3, Failed: 1}
		case "fail", "known_failing":
			verdict = "waste"
		}
		for word := range strings.SplitSeq(verdict, "+") {
			kind, follows := strings.CutPrefix(word, ">")
			if severities[kind] == "" {
				continue
			}
			f := reports.Finding{Kind: kind, Severity: severities[kind], Title: kind, Requirement: "CORE-1", Harm: "harm"}
			if follows {
				f.FollowsFrom = c.Findings[0].Kind
			}
			if c.Findings, c.Message = append(c.Findings, f), "harm"; c.Verdict != reports.KnownFailing {
				c.Verdict = reports.Fail
			}
		}
		r.Cases = append(r.Cases, c)
	}
	r.Certify()
	return r
}

// declaring makes the subject an adapter with just these dialects and capabilities.
func declaring(r *reports.Report, dialects, capabilities string) *reports.Report {
	r.Subject.Declaration = protocol.Declaration{ProtocolVersion: 1, Capabilities: map[protocol.Capability]protocol.Support{}}
	for name := range strings.FieldsSeq(dialects) {
		r.Subject.Dialects = append(r.Subject.Dialects, protocol.Dialect(name))
	}
	for name := range strings.FieldsSeq(capabilities) {
		r.Subject.Capabilities[protocol.Capability(name)] = protocol.Native
	}
	r.Certify()
	return r
}

func read(path string) (*gating.Baseline, error) {
	return gating.ReadBaseline(path, []string{"leak", "crash", "waste"})
}

func apply(t testing.TB, r *reports.Report, path string, allIDs ...string) {
	t.Helper()
	b, err := read(path)
	must(t, err)
	b.Apply(r, allIDs)
}

func update(t testing.TB, r *reports.Report, path string, allIDs ...string) (dropped []string) {
	t.Helper()
	b, err := read(path)
	if os.IsNotExist(err) {
		b, err = gating.NewBaseline(path), nil
	}
	must(t, err)
	dropped, err = b.Update(r, allIDs)
	must(t, err)
	return dropped
}

func require(t testing.TB, r *reports.Report, demands ...string) {
	t.Helper()
	for _, text := range demands {
		demand, err := gating.ParseDemand(text)
		must(t, err)
		demand.Enforce(r)
	}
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

func baselineFile(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "known")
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
