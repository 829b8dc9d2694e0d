package check

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// fellBack is a prompt that got a 500 from the primary, and then a tool run and an answer from the fallback.
func fellBack() *timeline.Timeline {
	at := func(ms int) time.Time { return time.Unix(1, 0).Add(time.Duration(ms) * time.Millisecond) }
	request := func(number int, provider string) *timeline.Request {
		asked := wire.Message{Role: wire.User, Parts: []wire.Part{{Kind: wire.Text, Text: "refund order 7"}}}
		return &timeline.Request{Number: number, Prompt: 1, Provider: provider, Exchange: fakes.Exchange{
			Received: at(10 * number), Status: 200, Sent: fakes.Sent{Stop: true, End: true},
			Request: &wire.Request{Model: "a", Messages: []wire.Message{asked}},
		}}
	}
	failed := request(1, "primary")
	failed.Status, failed.Class, failed.Sent = 500, protocol.ClassServer, fakes.Sent{}
	outcome := timeline.Outcome{At: at(1500), Outcome: protocol.Outcome{Status: protocol.Completed, Text: "Refunded 1250."}}
	return &timeline.Timeline{
		Observed:  []timeline.Evidence{timeline.Wire, timeline.Tools, timeline.Declared},
		Providers: []timeline.Provider{{Name: "primary", Model: protocol.Model{ID: "a"}}, {Name: "fallback"}, {Name: "third"}},
		Prompts:   []*timeline.Prompt{{Number: 1, At: at(0), Outcomes: []timeline.Outcome{outcome}}},
		Requests:  []*timeline.Request{failed, request(2, "fallback")},
		Runs:      []timeline.ToolRun{{Name: "refund", Arguments: json.RawMessage(`{"order":7,"cents":1250}`)}},
		Events: []timeline.Event{{
			Stamp: timeline.Stamp{Prompt: 1}, Event: protocol.Event{Type: protocol.EventWarning, Code: "no_usage"},
		}},
		Switches: []timeline.Switch{{Refused: true}},
		States: []timeline.State{{State: protocol.State{
			Model: protocol.Model{Window: 200}, Trigger: 130, MidturnBreaks: 2, NeedsRebuild: true,
		}}},
	}
}

func failedPrompt() *timeline.Timeline {
	t := fellBack()
	t.Requests, t.Runs, t.States = t.Requests[:1], nil, nil
	t.Subject.Policy.NoFallbackOn = []protocol.ErrorClass{protocol.ClassServer}
	t.Prompts[0].Outcomes[0].Outcome = protocol.Outcome{Status: protocol.Failed, Error: &protocol.Error{
		Message: "Internal error", Class: protocol.ClassServer, MidturnBreaks: new(1), ProviderCompactions: new(0),
	}}
	return t
}

func TestExpectationsHoldOnlyWhereTheyAreTrue(t *testing.T) {
	twoLayers := fellBack()
	twoLayers.Subject.Policy.InnerAttempts, twoLayers.Requests[1].Provider = 2, "primary"
	for _, c := range []struct {
		timeline     *timeline.Timeline
		holds, fails string
	}{
		{fellBack(), "the prompt completes", "the prompt does not complete"},
		{fellBack(), "the fallback answers", "the primary answers"},
		{failedPrompt(), "the fallback answers, unless the declared policy is to fail", "the fallback answers"},
		{fellBack(), "the primary gets exactly one request", "the primary gets exactly two requests"},
		{fellBack(), "the primary gets at most two requests", "the primary gets at most no requests"},
		{fellBack(), "the primary gets at least one request", "the primary gets at least two requests"},
		{twoLayers, "the primary gets exactly one request", "the primary gets exactly three requests"},
		{fellBack(), "the third is not contacted", "the fallback is not contacted"},
		{fellBack(), "the primary sees the models A, with no listing", "the primary sees the models A-B, with no listing"},
		{fellBack(), "one tool call runs in all", "the providers see no traffic"},
		{failedPrompt(), "no tool runs on unfinished arguments", "one tool call runs in all"},
		{fellBack(), "the history is not compacted", "the history is compacted"},
		{fellBack(), "the turn does not break", "the turn breaks after step 1"},
		{fellBack(), "the turn breaks no times", "the turn breaks once for each crossing"},
		{fellBack(), "the subject warns no_usage", "the subject warns torn_record"},
		{fellBack(), "the state gives a window of 200 and a trigger of 130", "the state gives a window of 200 and a trigger of 1"},
		{fellBack(), "the state counts two breaks and no provider compactions", "the error counts two breaks and no provider compactions"},
		{failedPrompt(), "the error counts one break and no provider compactions", "the state counts one break and no provider compactions"},
		{fellBack(), "a rebuild is pending", "a continuation is pending"},
		{fellBack(), "the switch is refused", "the switch is taken"},
		{fellBack(), "the prompt ends within 2 seconds", "the prompt ends within 1,400 ms"},
		{fellBack(), "the prompt takes at least 1 second", "the prompt takes at least 2 seconds"},
		{failedPrompt(), "the error is classed as server", "the error is classed as auth"},
		{failedPrompt(), `the error contains "internal"`, `the answer does not contain "x"`},
		{fellBack(), `the answer contains "1250"`, `the answer does not contain "refunded"`},
		{fellBack(), "the tool refund runs once", "the tool refund runs at least twice"},
		{fellBack(), `the tool refund runs with {"cents":1250}`, `the tool refund runs with {"cents":12}`},
		{fellBack(), `every request contains "order 7"`, `no request contains "order 7"`},
		{fellBack(), `the first request contains "refund"`, `the last request contains "order 8"`},
	} {
		for sentence, wantUnmet := range map[string]bool{c.holds: false, c.fails: true} {
			expectation, known := FindExpectation(sentence)
			if !known {
				t.Fatal(UnknownExpectation(sentence))
			}
			finding, unmet := expectation.Judge(c.timeline, sentence, "TEAM-1")
			if unmet != wantUnmet || (unmet && (!finding.Unmet() || finding.Requirement != "TEAM-1")) {
				t.Errorf("%s: unmet is %t: %+v", sentence, unmet, finding)
			}
			if err := expectation.Misuse(c.timeline, sentence); err != nil {
				t.Errorf("%s: %v", sentence, err)
			}
		}
	}
}

func TestASentenceAboutWhatTheCaseLacksIsItsAuthorsSlip(t *testing.T) {
	for sentence, want := range map[string]string{
		"the prompt completes":        "none has been sent",
		"the switch is taken":         "none was asked for",
		"the backup is not contacted": `no provider "backup"`,
	} {
		expectation, _ := FindExpectation(sentence)
		if err := expectation.Misuse(&timeline.Timeline{}, sentence); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", sentence, err)
		}
	}
	if err := UnknownExpectation("the prompt complete"); !strings.Contains(err.Error(), "the prompt completes") {
		t.Error(err)
	}
}
