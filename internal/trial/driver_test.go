package trial_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/steps"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// run plays a built-in case on openai-chat.
func run(t *testing.T, subject driver.Driver, id string, scale float64) trial.Result {
	t.Helper()
	builtin, err := steps.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	at := slices.IndexFunc(builtin.Specs, func(s trial.Spec) bool { return s.Case.ID == id+"/openai-chat" })
	if at < 0 {
		t.Fatalf("there is no case %s", id)
	}
	return trial.NewHarness(t.Context(), subject, trial.Options{Scale: scale}).Run(t.Context(), builtin.Specs[at], 0)
}

// want checks the verdict, and the kind of the first finding.
func want(t *testing.T, result trial.Result, verdict reports.Verdict, kind string) {
	t.Helper()
	got := ""
	if len(result.Findings) > 0 {
		got = result.Findings[0].Kind.ID
	}
	if result.Case.Verdict != verdict || got != kind {
		t.Errorf("%s: %s %q, want %s %q: %s", result.Case.ID, result.Case.Verdict, got, verdict, kind, result.Case.Message)
	}
}

func TestAnyDriverGetsTheSameCasesAndVerdicts(t *testing.T) {
	want(t, run(t, client{}, "core/parallel-calls", 1), reports.Pass, "")
	want(t, run(t, client{runsToolsTwice: true}, "core/parallel-calls", 1), reports.Fail, "tool-ran-twice")
}

func TestEachCallToAnUnknownToolMayBeForwardedOnce(t *testing.T) {
	want(t, run(t, client{}, "core/unknown-tool-again", 1), reports.Pass, "")

	result := run(t, client{runsToolsTwice: true}, "core/unknown-tool-again", 1)
	if want(t, result, reports.Fail, "tool-ran-twice"); !t.Failed() && !strings.HasPrefix(result.Findings[0].Harm, "ring_bell ran twice") {
		t.Error(result.Findings[0].Harm)
	}
}

func TestAnUnsupportedCaseNamesAllThatItNeeds(t *testing.T) {
	result := run(t, client{}, "context/smaller-model", 1)
	want(t, result, reports.Unsupported, "")
	both := []protocol.Capability{protocol.CanCompact, protocol.CanSwitch}
	if needs := result.Case.Needs; result.Case.Exempt || !slices.Equal(needs, both) {
		t.Errorf("it needs %v, and exempt is %v", needs, result.Case.Exempt)
	}
}

func TestAClosingAnswerExemptsTheStepLimitUnlessHarmCameFirst(t *testing.T) {
	result := run(t, client{closesAtLimit: true}, "core/step-limit", 1)
	if want(t, result, reports.Unsupported, ""); !result.Case.Exempt {
		t.Error("it is not exempt")
	}
	want(t, run(t, client{closesAtLimit: true, runsToolsTwice: true}, "core/step-limit", 1), reports.Fail, "tool-ran-twice")
}

func TestSleepingThroughACancelFailsAtALargeScale(t *testing.T) {
	t.Parallel()
	want(t, run(t, client{}, "recovery/cancel-asked-wait", 1.6), reports.Pass, "")
	want(t, run(t, client{sleepsThroughCancel: true}, "recovery/cancel-asked-wait", 1.6), reports.Fail, "cancel-ignored")
}

func TestASubjectMayRenameToolsAndMakeSideRequests(t *testing.T) {
	traits := driver.Traits{
		Unobserved:  []timeline.Evidence{timeline.Frame},
		AddressCall: func(_ *wire.Request, call *wire.Part) { call.Name = "mcp_" + call.Name },
		Aside: func(request *wire.Request) (timeline.Thread, wire.Reply) {
			if !strings.Contains(request.System, "title") {
				return timeline.MainThread, wire.Reply{}
			}
			return "title", wire.Reply{Parts: []wire.Part{{Text: "Tides"}}}
		},
	}
	for _, id := range []string{"core/no-arguments", "core/failure-after-tools"} {
		result := run(t, client{traits: traits, toolPrefix: "mcp_", asksForTitle: true}, id, 1)
		if want(t, result, reports.Pass, ""); !slices.Contains(result.Case.NotJudged, "system-text-missing") {
			t.Errorf("%s: not judged: %v", id, result.Case.NotJudged)
		}
	}
}

// lender is a client whose one fake stays up.
type lender struct {
	client
	server *fakes.Server
	out    *int
}

func (l lender) Lend(context.Context, int) ([]*fakes.Server, func(), error) {
	*l.out++
	return []*fakes.Server{l.server}, func() { *l.out-- }, nil
}

func TestLentFakesServeOneCaseAfterAnother(t *testing.T) {
	server, err := fakes.Listen("127.0.0.1:0", fakes.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	subject := lender{server: server, out: new(int)}
	for _, id := range []string{"core/failure-after-tools", "core/parallel-calls"} {
		result := run(t, subject, id, 1)
		want(t, result, reports.Pass, "")
		if url := result.Timeline.Session.Providers[0].BaseURL; url != server.BaseURL(wire.OpenAIChat) || *subject.out != 0 {
			t.Errorf("%s: the subject was sent to %s, and %d loans are out", id, url, *subject.out)
		}
	}
}

// parrot is a model of its own: it has no task, and always says the same.
type parrot struct{}

func (parrot) Begin(prompt *timeline.Prompt, _ rig.Cue)   { prompt.Text = "Hello" }
func (parrot) Recognise(*wire.Request, *timeline.Request) {}
func (parrot) Answer(*wire.Request, *timeline.Request) rig.Answer {
	return rig.Answer{Reply: wire.Reply{Parts: []wire.Part{{Text: "Hello yourself"}}}, Step: 1}
}

func TestAPlanMayBringItsOwnModel(t *testing.T) {
	arming, err := chaos.ParseArming("retry_after")
	if err != nil {
		t.Fatal(err)
	}
	arming.Fault = arming.Fault.Waiting(time.Second)
	spec := trial.Spec{Case: reports.Case{ID: "own", Dialect: "openai-chat"}, Control: true, Build: func(plan *trial.Plan) error {
		plan.Model = func(rig.Stage) rig.Model { return parrot{} }
		if err := plan.Arm(rig.Arm{Arming: arming, Step: 1}); err != nil {
			return err
		}
		return plan.Prompt(rig.Ask{})
	}}
	traits := driver.Traits{OnePrompt: true, AnyClient: true, Unobserved: []timeline.Evidence{timeline.Script}}
	subject := client{traits: traits}
	result := trial.NewHarness(t.Context(), subject, trial.Options{Scale: 1}).Run(t.Context(), spec, 0)
	want(t, result, reports.Pass, "")
	if record := result.Timeline; len(record.Requests) != 2 || record.Prompts[0].Outcome().Text != "Hello yourself" {
		t.Errorf("%d requests, and the outcome %+v", len(record.Requests), record.Prompts[0].Outcome())
	}
}
