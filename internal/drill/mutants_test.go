package drill

import (
	"slices"
	"testing"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/subject"
	"github.com/turndrill/turndrill/internal/suite"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/tools/mutants"
)

// unguarded names, for each built-in drill, a subject that lacks the guard which it exercises.
var unguarded = map[string]string{
	"all_providers_down":       "two-retry-layers",
	"auth_401":                 "retries-bad-key",
	"cancel_in_backoff":        "sleeps-through-cancel",
	"context_crossing":         "stops-after-break",
	"context_squeeze":          "never-breaks",
	"context_unsqueezed":       "growth-alone-breaks",
	"continuation_outage":      "continuation-never-runs",
	"cut_answer":               "accepts-cut-stream",
	"cut_arguments":            "repairs-cut-arguments",
	"dead_lane":                "fallback-needs-a-status",
	"empty_finish":             "accepts-empty-answer",
	"error_in_stream":          "ignores-error-event",
	"flapping_primary":         "sticks-to-fallback",
	"keepalive_stall":          "keepalives-are-progress",
	"kill_before_continuation": "resume-loses-continuation",
	"kill_during_tool":         "resume-reruns-tool",
	"policy_block":             "refusal-is-success",
	"rate_limit_storm":         "ignores-retry-after",
	"reset_after_call":         "loses-early-result",
	"smaller_fallback":         "fallback-keeps-window",
	"smaller_model":            "switch-keeps-budget",
	"stale_tool_schema":        "retries-invalid-request",
	"summary_failure":          "failed-summary-replaces-task",
	"tool_wedge":               "no-tool-limit",
	"transport_death":          "no-retry-on-dead-connection",
	"unclassified_error":       "hides-unknown-error",
}

func builtin(t *testing.T) []Drill {
	t.Helper()
	drills, err := Builtin()
	if err != nil {
		t.Fatal(err)
	}
	return drills
}

func mutantFor(t *testing.T, d Drill) mutants.Mutant {
	t.Helper()
	all := mutants.All()
	at := slices.IndexFunc(all, func(m mutants.Mutant) bool { return m.Name == unguarded[d.Name] })
	if at < 0 {
		t.Fatalf("%s has no mutant: %q is not one", d.Name, unguarded[d.Name])
	}
	return all[at]
}

func TestEveryDrillHasAMutant(t *testing.T) {
	drills := builtin(t)
	for _, d := range drills {
		mutantFor(t, d)
	}
	if len(unguarded) != len(drills) {
		t.Errorf("%d mutants are named for %d drills", len(unguarded), len(drills))
	}
}

func TestDrillsAgainstMutants(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the mutants")
	}
	binary, err := mutants.Build(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Run("each fails with its guard removed", func(t *testing.T) { testUnguarded(t, binary) })
	t.Run("one made from a recording fails a mutant and passes the reference", func(t *testing.T) { testRecorded(t, binary) })
	t.Run("none fails a sound variant", func(t *testing.T) { testVariants(t, binary) })
}

func testUnguarded(t *testing.T, binary string) {
	for _, d := range builtin(t) {
		t.Run(d.Name, func(t *testing.T) {
			t.Parallel()
			mutant := mutantFor(t, d)
			dialects := slices.DeleteFunc(d.Dialects(), func(d protocol.Dialect) bool { return !slices.Contains(mutant.OccursOn(), d) })
			for _, c := range runSpecs(t, specsOf(d, dialects), binary, mutant.Name) {
				onPoint := slices.ContainsFunc(c.Findings, func(f reports.Finding) bool { return slices.Contains(c.Requirements, f.Requirement) })
				if c.Verdict != reports.Fail || !onPoint {
					t.Errorf("%s against %s: want a failure of %v, got %s: %s %v", c.ID, mutant.Name, c.Requirements, c.Verdict, c.Message, c.Findings)
				}
			}
		})
	}
}

func testVariants(t *testing.T, binary string) {
	var specs []trial.Spec
	for _, d := range builtin(t) {
		specs = append(specs, specsOf(d, d.Dialects())...)
	}
	for _, variant := range mutants.Variants() {
		t.Run(variant.Name, func(t *testing.T) {
			t.Parallel()
			for _, c := range runSpecs(t, specs, binary, variant.Name) {
				if c.Verdict != reports.Pass && c.Verdict != reports.Unsupported {
					t.Errorf("%s: %s %s", c.ID, c.Verdict, c.Message)
				}
			}
		})
	}
}

func specsOf(d Drill, dialects []protocol.Dialect) (specs []trial.Spec) {
	for _, dialect := range dialects {
		specs = append(specs, d.Spec(dialect, chaos.Armed{}))
	}
	return specs
}

func runSpecs(t *testing.T, specs []trial.Spec, command ...string) []reports.Case {
	t.Helper()
	pool, err := subject.Start(t.Context(), subject.Options{Command: command})
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	cases := suite.Run(t.Context(), trial.NewHarness(t.Context(), pool, trial.Options{Scale: 1, Seed: 1}), specs, suite.Options{Jobs: 32})
	if len(cases) == 0 || len(cases) != len(specs) {
		t.Fatalf("%d of %d cases ran", len(cases), len(specs))
	}
	return cases
}
