package explore

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/drill"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/subject"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/adapter"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "adapter" {
		_ = adapter.Serve(context.Background(), os.Stdin, os.Stdout, adapter.Options{})
		return
	}
	goleak.VerifyTestMain(m)
}

func reference(t testing.TB) *trial.Harness {
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	pool, err := subject.Start(t.Context(), subject.Options{Command: []string{os.Args[0], "adapter"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return trial.NewHarness(t.Context(), pool, trial.Options{Scale: 1, Seed: 1})
}

func options(runs, jobs int) Options {
	return Options{Seed: 3, Runs: runs, Jobs: jobs, Dialects: protocol.Dialects(), Progress: func(string) {}}
}

func TestTheReferenceSurvivesASmallSearch(t *testing.T) {
	outcome := Run(t.Context(), reference(t), options(80, 16))
	for _, c := range outcome.Cases {
		if c.Verdict != reports.Pass {
			t.Errorf("%s %s: %s\n%s", c.Verdict, c.ID, c.Message, outcome.Drills[c.ID])
		}
	}
}

// Each of these once failed on the reference: those in mended for a bug in it, and those in
// sound for a check that asked too much.
func TestWhatWasFoundStaysMended(t *testing.T) {
	harness := reference(t)
	paths, _ := filepath.Glob("testdata/*/*.txtar")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		parsed, err := drill.Parse(path, string(text))
		if err != nil {
			t.Fatal(err)
		}
		dialect := regexp.MustCompile(`(?m)^dialect (\S+)`).FindSubmatch(text)[1]
		if c := harness.Run(t.Context(), parsed.Spec(protocol.Dialect(dialect), chaos.Armed{}), 0).Case; c.Verdict != reports.Pass {
			t.Errorf("%s: %s: %s", path, c.Verdict, c.Message)
		}
	}
	if len(paths) == 0 {
		t.Error("no drills were found")
	}
}

func TestOneSeedGivesTheSameSchedulesWhateverTheJobsOrShards(t *testing.T) {
	harness := reference(t)
	played := func(seed uint64, jobs int, shards ...*reports.Shard) []string {
		var mu sync.Mutex
		var drills []string
		for _, shard := range shards {
			e := newExplorer(harness, options(60, jobs))
			e.Seed, e.Shard = seed, shard
			e.search(t.Context(), e.Runs, func(run int) {
				mu.Lock()
				defer mu.Unlock()
				drills = append(drills, e.generated(run).drill())
			})
		}
		slices.Sort(drills)
		return drills
	}
	whole := played(3, 1, nil)
	if len(slices.Compact(slices.Clone(whole))) < 55 {
		t.Errorf("the %d schedules are too much alike", len(whole))
	}
	if !slices.Equal(whole, played(3, 32, nil)) {
		t.Error("--jobs changed the schedules")
	}
	if !slices.Equal(whole, played(3, 7, &reports.Shard{Index: 1, Count: 3}, &reports.Shard{Index: 2, Count: 3}, &reports.Shard{Index: 3, Count: 3})) {
		t.Error("--shard changed the schedules")
	}
	if slices.Equal(whole, played(4, 1, nil)) {
		t.Error("the seed changed nothing")
	}
}

func TestEveryScheduleIsADrillWithinTheDeclaration(t *testing.T) {
	bare := protocol.Declaration{Dialects: []protocol.Dialect{protocol.Gemini}}
	for _, declared := range []protocol.Declaration{reference(t).Declared(), bare} {
		for run := range 1000 {
			text := generate(1, run, declared, declared.Dialects).drill()
			if _, err := drill.Parse("generated", text); err != nil {
				t.Fatalf("%v\n%s", err, text)
			}
			for _, word := range []string{"providers", "cancel", "kill", "wedge", "switch", "stall", "window", "crlf", "anthropic"} {
				if declared.Capabilities == nil && strings.Contains(text, word) {
					t.Fatalf("a subject that declares nothing got %s:\n%s", word, text)
				}
			}
		}
	}
}

func TestShrinkingKeepsOnlyWhatMatters(t *testing.T) {
	declared := reference(t).Declared()
	reset, _ := chaos.Lookup("reset")
	breaks := func(s schedule) bool {
		return len(s.setup.Fallbacks) > 0 && s.any(func(r round) bool {
			return r.ask.Steps > 0 && slices.ContainsFunc(r.faults, func(f fault) bool { return f.Fault.Name == reset.Name })
		})
	}
	shrunk := 0
	for run := range 200 {
		if s := generate(1, run, declared, declared.Dialects); breaks(s) {
			shrunk++
			small := shrink(s, breaks)
			r := small.rounds[0]
			if !breaks(small) || len(small.rounds) != 1 || small.faultCount() != 1 || r.ask.Steps != 1 || r.change != (rig.Switch{}) {
				t.Errorf("run %d shrank only to:\n%s", run, small.drill())
			}
		}
	}
	if shrunk == 0 {
		t.Error("no schedule had what the test looks for")
	}
}

func TestASearchInWhichFewFaultsLandIsInconclusive(t *testing.T) {
	for landed, want := range map[int]reports.Verdict{0: reports.Inconclusive, 49: reports.Inconclusive, 50: reports.Pass} {
		var outcome Outcome
		(&explorer{runs: 100, armed: 100, landed: landed}).sumUp(&outcome, 100, 1)
		if got := outcome.Cases[0].Verdict; got != want {
			t.Errorf("%d of 100 landed: %s, want %s", landed, got, want)
		}
	}
}

func TestASearchThatIsTooShortSaysSo(t *testing.T) {
	for armed, want := range map[int]string{0: "raise --runs", 1: "raise --runs", 100: "turndrill doctor"} {
		var outcome Outcome
		(&explorer{runs: armed, armed: armed}).sumUp(&outcome, armed, 1)
		if c := outcome.Cases[0]; c.Verdict != reports.Inconclusive || !strings.Contains(c.Message, want) {
			t.Errorf("none of %d landed: %s: %s", armed, c.Verdict, c.Message)
		}
	}
}

func TestAnInterruptedFindingClaimsNoShrinkingOrReplays(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	e := newExplorer(reference(t), options(1, 1))
	found, _ := e.examineGroup(ctx, &group{met: 2, schedule: e.generated(0), result: reports.Case{Verdict: reports.Fail}})
	if !strings.Contains(found.Title, "stopped before it was fully shrunk") || found.Repeats != nil || found.Verdict != reports.Fail {
		t.Errorf("%s: %s, with repeats %v", found.Verdict, found.Title, found.Repeats)
	}
}

func BenchmarkSearch(b *testing.B) {
	Run(b.Context(), reference(b), options(b.N, 64))
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "runs/s")
}
