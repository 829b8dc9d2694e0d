package gateway_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/drill"
	"github.com/turndrill/turndrill/internal/explore"
	"github.com/turndrill/turndrill/internal/gateway"
	"github.com/turndrill/turndrill/internal/steps"
	"github.com/turndrill/turndrill/internal/suite"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const (
	routeJSON = `{"Attempts": {{.Attempts}}, "BackoffMS": {{.BackoffMS}}, "Targets": [{{range $i, $p := .Providers}}` +
		`{{if $i}},{{end}}{"URL": "{{.URL}}", "Key": "{{.Key}}", "Model": "{{.Model}}"}{{end}}]}`
	// The toy takes its routes from a file or from a header.
	inFile = "files:\n  config: '{ {{range .Routes}}\"{{.Name}}\": " + routeJSON + ", {{end}} \"\": {} }'\n" +
		"request:\n  model: '{{.Name}}'\n"
	inHeader = "request:\n  headers:\n    Route: '" + routeJSON + "'\n"
)

func toyFile(t *testing.T, bug, routing string) (text, pids string) {
	pids = t.TempDir()
	self, _ := os.Executable()
	return fmt.Sprintf("name: toy\ncommand: ['%s', toy]\nenv: {BUG: '%s', PIDS: '%s', CONFIG: '{{.Dir}}/config'}\n"+
		"dialects: {openai-chat: }\ncapabilities: [fallback, retry]\n%s", self, bug, pids, routing), pids
}

func load(t *testing.T, text string) (*gateway.File, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "gateway.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return gateway.Load(path)
}

type running struct {
	*trial.Harness
	// pids has a file for each process that was started.
	pids string
}

// startToy also checks that no process outlives the driver.
func startToy(t *testing.T, bug, routing string) running {
	t.Helper()
	text, pids := toyFile(t, bug, routing)
	file, err := load(t, text)
	if err != nil {
		t.Fatal(err)
	}
	scale := 1.0
	if bug == "freezes" {
		// The wait for a sign of life is most of that test.
		scale, file.StartTimeout = 0.25, time.Minute
	}
	driver, err := gateway.New(file, gateway.Options{Scale: scale})
	if err != nil {
		t.Fatal(err)
	}
	toy := running{trial.NewHarness(t.Context(), driver, trial.Options{Scale: 1}), pids}
	t.Cleanup(func() {
		driver.Close()
		toy.wantNoProcess(t)
	})
	return toy
}

func (r running) started() (pids []int) {
	entries, _ := os.ReadDir(r.pids)
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		pids = append(pids, pid)
	}
	return pids
}

func (r running) wantNoProcess(t *testing.T) {
	for _, pid := range r.started() {
		if process, err := os.FindProcess(pid); err == nil && process.Signal(syscall.Signal(0)) == nil {
			t.Errorf("process %d is left behind", pid)
		}
	}
}

var builtin = sync.OnceValues(steps.Builtin)

func cases(t *testing.T, ids ...string) (specs []trial.Spec) {
	t.Helper()
	all, err := builtin()
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range ids {
		found, err := suite.Selection{Globs: []string{id + "/openai-chat"}}.Apply(all.Specs)
		if err != nil {
			t.Fatal(err)
		}
		specs = append(specs, found...)
	}
	return specs
}

func (r running) certify(t *testing.T, ids ...string) []reports.Case {
	t.Helper()
	specs := cases(t, ids...)
	if err := r.Foresee(t.Context(), specs, 1); err != nil {
		t.Fatal(err)
	}
	return suite.Run(t.Context(), r.Harness, specs, suite.Options{Jobs: 16})
}

func wantPasses(t *testing.T, done ...reports.Case) {
	t.Helper()
	for _, c := range done {
		if c.Verdict != reports.Pass {
			t.Errorf("%s: %s: %s", c.ID, c.Verdict, c.Message)
		}
	}
}

func TestASoundGatewayPassesInOneProcess(t *testing.T) {
	t.Parallel()
	for name, routing := range map[string]string{"file": inFile, "header": inHeader} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			toy := startToy(t, "", routing)
			wantPasses(t, toy.certify(t,
				"core/streamed-text", "core/conversation", "core/cut-*", "core/unfinished-*", "core/garbled-frame",
				"core/parallel-calls", "core/no-arguments", "core/tool-error", "core/awkward-text", "core/unknown-tool",
				"core/bad-arguments", "core/vendor-*", "core/key-in-error", "core/two-sessions", "core/provider-fails-*",
				"fallback/outright-*", "fallback/bad-key", "fallback/error-event", "fallback/after-t*", "fallback/after-whole-*",
				"fallback/chain-order",
				"fallback/same-backend", "fallback/primary-down", "recovery/bounded-attempts", "recovery/empty-answer-*",
				"replay/exact-transcript", "replay/reasoning-content", "replay/signed-calls",
				"recovery/refusal-field", "core/other-vendor-blank-call-ids", "core/unknown-tool-again",
			)...)
			if starts := len(toy.started()); starts != 1 {
				t.Errorf("it was started %d times", starts)
			}
		})
	}
}

func TestAClientThatDoesNotStreamWorksToo(t *testing.T) {
	t.Parallel()
	toy := startToy(t, "", inHeader+"  stream: false\n")
	wantPasses(t, toy.certify(t, "core/conversation", "core/parallel-calls", "core/unfinished-output-limit", "fallback/outright-500")...)
}

func TestAnyVisibleBreakIsHonest(t *testing.T) {
	t.Parallel()
	for _, manner := range []string{"honest-reset", "honest-silence"} {
		wantPasses(t, startToy(t, manner, inHeader).certify(t, "core/cut-text", "core/cut-arguments", "fallback/after-text-cut")...)
	}
}

func TestARefusalMayBePassedOnAsContent(t *testing.T) {
	t.Parallel()
	wantPasses(t, startToy(t, "refusal-as-content", inHeader).certify(t, "recovery/refusal-field")...)
}

func TestPlantedBugsAreCaught(t *testing.T) {
	t.Parallel()
	for _, planted := range []struct{ bug, id, kind string }{
		{"finishes-cut-streams", "core/cut-text", "cut-answer-passed-off"},
		// The client refuses half a call, which must not hide what the gateway claimed.
		{"finishes-cut-streams", "core/cut-arguments", "cut-answer-passed-off"},
		{"hides-errors", "core/provider-fails-500", "error-passed-off"},
		{"joins-attempts", "fallback/after-text-cut", "attempts-joined"},
		{"drops-refusals", "recovery/refusal-field", "empty-answer-passed-off"},
		{"drops-signatures", "replay/signed-calls", "reasoning-not-returned"},
		{"quotes-key", "core/key-in-error", "key-leaked"},
		{"one-key", "fallback/own-keys", "key-sent-elsewhere"},
		{"no-fallback", "fallback/outright-500", "no-fallback"},
		{"drops-system-text", "core/tool-exchange", "system-text-missing"},
	} {
		t.Run(planted.bug+" "+planted.id, func(t *testing.T) {
			t.Parallel()
			c := startToy(t, planted.bug, inFile).certify(t, planted.id)[0]
			if !slices.ContainsFunc(c.Findings, func(f reports.Finding) bool { return f.Kind == planted.kind && f.FollowsFrom == "" }) {
				t.Errorf("%s with %+v", c.Verdict, c.Findings)
			}
			if !slices.ContainsFunc(c.Traffic, func(e reports.Traffic) bool { return e.Provider == "gateway" }) {
				t.Error("the traffic lacks what the gateway told its client")
			}
		})
	}
}

func TestTheClientsNextStepIsNotTakenForARetry(t *testing.T) {
	t.Parallel()
	c := startToy(t, "finishes-cut-streams", inHeader).certify(t, "fallback/after-whole-call-reset")[0]
	if len(c.Findings) != 1 || c.Findings[0].Kind != "cut-answer-passed-off" {
		t.Errorf("%+v", c.Findings)
	}
}

func TestOnlyTheCaseThatTakesTheGatewayDownIsBlamed(t *testing.T) {
	t.Parallel()
	for _, bug := range []string{"freezes", "crashes"} {
		t.Run(bug, func(t *testing.T) {
			t.Parallel()
			toy := startToy(t, bug, inFile)
			for _, c := range toy.certify(t, "core/cut-text", "core/conversation", "recovery/backs-off", "core/tool-e*") {
				if c.ID != "core/cut-text/openai-chat" {
					wantPasses(t, c)
				} else if c.Verdict != reports.Fail || c.Findings[0].Kind != "process-crashed" {
					t.Errorf("%s: %s", c.Verdict, c.Message)
				}
			}
			if problems, starts := toy.Problems(), len(toy.started()); len(problems) > 0 || starts > 4 {
				t.Errorf("%d starts, and the problems %q", starts, problems)
			}
		})
	}
}

// The toy benches a URL for good once it has refused a key. Nothing is foreseen here, so the stock runs out as well.
func TestACooldownReachesNoOtherCase(t *testing.T) {
	t.Parallel()
	toy := startToy(t, "", inFile)
	const rounds = 30
	for round := range rounds {
		wantPasses(t, toy.Run(t.Context(), cases(t, "fallback/bad-key")[0], round).Case)
	}
	if starts := len(toy.started()); starts < 2 || starts > 3 {
		t.Errorf("%d cases took %d starts", rounds, starts)
	}
}

func TestAConfigWithRoomForOneRouteGetsAProcessForEachCase(t *testing.T) {
	t.Parallel()
	toy := startToy(t, "", strings.Replace(inFile, "range .Routes", "with index .Routes 0", 1))
	wantPasses(t, toy.certify(t, "core/cut-text", "fallback/outright-500")...)
	toy.wantNoProcess(t)
}

func TestCasesThatWouldTestOnlyTheClientAreExempt(t *testing.T) {
	if c := startToy(t, "", inHeader).certify(t, "core/step-limit")[0]; !c.Exempt {
		t.Errorf("%s: %s", c.Verdict, c.Message)
	}
}

func TestExploreFindsABugAndItsDrillShowsItAgain(t *testing.T) {
	t.Parallel()
	toy := startToy(t, "finishes-cut-streams", inFile)
	options := explore.Options{
		Seed: 1, Runs: 25, Jobs: 16, Dialects: toy.Declared().Dialects, Progress: func(string) {},
	}
	if err := explore.Foresee(t.Context(), toy.Harness, options); err != nil {
		t.Fatal(err)
	}
	found := explore.Run(t.Context(), toy.Harness, options)
	parsed, err := drill.Parse("found", found.Drills["explore/cut-answer-passed-off"])
	if err != nil {
		t.Fatalf("%v: %v", err, found.Drills)
	}
	spec := parsed.Spec(protocol.OpenAIChat, chaos.Armed{})
	if c := toy.Run(t.Context(), spec, 0).Case; c.Verdict != reports.Fail {
		t.Errorf("the drill gives %s on the planted bug", c.Verdict)
	}
	wantPasses(t, startToy(t, "", inHeader).Run(t.Context(), spec, 0).Case)
}

func TestAGatewayThatDoesNotStartIsExplained(t *testing.T) {
	t.Parallel()
	for _, broken := range []struct{ bug, more, want string }{
		{"exits", "", "ended with exit status 3 before it listened"},
		{"exits", "isolate: true\n", "no licence"},
		{"deaf", "start_timeout: 300ms\n", "within 300ms (start_timeout); it must take its port from {{.Port}}"},
		{"", "ready: /health\nstart_timeout: 2s\n", "GET /health gives 404"},
	} {
		t.Run(broken.want, func(t *testing.T) {
			t.Parallel()
			toy := startToy(t, broken.bug, inFile+broken.more)
			err := toy.Foresee(t.Context(), cases(t, "core/cut-text"), 1)
			if err == nil || !strings.Contains(err.Error(), broken.want) {
				t.Errorf("got %v", err)
			}
			toy.wantNoProcess(t)
		})
	}
}
