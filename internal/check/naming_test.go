package check

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Each test here has a real subject's defect that is easily given the name, or the words, of another.

func wantHarm(t *testing.T, record *timeline.Timeline, kind spec.Kind, words string) {
	t.Helper()
	if harm := wantKind(t, record, kind, true).Harm; !strings.Contains(harm, words) {
		t.Errorf("%s says %q, without %q", kind.ID, harm, words)
	}
}

func assistantMessage(parts ...wire.Part) wire.Message {
	return wire.Message{Role: wire.Assistant, Parts: parts}
}

func TestAFindingFollowsOnlyFromWhatCanCauseIt(t *testing.T) {
	for _, c := range []struct {
		earlier, later spec.Kind
		follows        bool
	}{
		{toolRanWithWrongArguments, endlessRequests, true},
		{attemptsJoined, fallbackAgainstPolicy, true},
		{failedTextKept, fallbackAgainstPolicy, true},
		{toolRanTwice, fallbackAgainstPolicy, true},
		{toolRanOnCutArguments, fallbackAgainstPolicy, true},
		{historyLost, tooManyAttempts, true},
		{historyLost, hopelessRetried, false},
		{answerAltered, historyLost, true},
		{historyLost, answerAltered, false},
	} {
		ranked := Rank([]Finding{{Kind: c.earlier, At: time.Unix(1, 0)}, {Kind: c.later, At: time.Unix(2, 0)}}, nil)
		if ranked[0].FollowsFrom != "" || (ranked[1].FollowsFrom != "") != c.follows || (c.follows && ranked[1].Kind != c.later) {
			t.Errorf("%s and then %s: %s follows from %q", c.earlier.ID, c.later.ID, ranked[1].Kind.ID, ranked[1].FollowsFrom)
		}
	}
}

func TestAFailureThatCompletesWithNoTextIsNoCutAnswer(t *testing.T) {
	for text, kind := range map[string]spec.Kind{"": errorPassedOff, "The pr": cutAnswerPassedOff} {
		record := &load(t, cutAnswerPassedOff.ID, "raises").Timeline
		record.Requests[0].Class, record.Requests[0].Sent.Output = protocol.ClassServer, true
		record.Prompts[0].Outcomes[0].Text = text
		wantKind(t, record, kind, true)
	}
}

// failedOnPrimary is a prompt that ends after one 500, with two attempts allowed at each provider.
func failedOnPrimary() *timeline.Timeline {
	record, first := oneRequest(protocol.OpenAIChat)
	record.Observed, record.Session.Retry.MaxAttempts = append(record.Observed, timeline.Outcomes), 2
	failWith500(first)
	record.Prompts[0].Outcomes = []timeline.Outcome{{At: time.Unix(60, 0), Outcome: protocol.Outcome{
		Status: protocol.Failed, Error: &protocol.Error{Message: "unsupported content block"},
	}}}
	return record
}

func TestTheFallbackIsOwedAttemptsOfItsOwn(t *testing.T) {
	record := failedOnPrimary()
	for _, raised := range []bool{true, false} {
		r := appendRequest(record, time.Second)
		r.Provider = "fallback"
		failWith500(r)
		wantKind(t, record, gaveUpEarly, raised)
	}
}

func TestAFallbackThatWasNeverAskedComesWithTheSubjectsError(t *testing.T) {
	wantHarm(t, failedOnPrimary(), noFallback, "unsupported content block")
}

func TestAGatewayIsNotSaidToHaveDeclaredAPolicy(t *testing.T) {
	record, first := oneRequest(protocol.OpenAIChat)
	record.Subject.Policy.AfterOutput = protocol.FailPrompt
	first.Class, first.Sent, first.Marker = protocol.ClassServer, fakes.Sent{Output: true}, "[tdabc123 r1]"
	record.Events = []timeline.Event{{
		Stamp: timeline.Stamp{Prompt: 1}, Event: protocol.Event{Type: protocol.EventText, Text: first.Marker},
	}}
	appendRequest(record, time.Second).Provider = "fallback"
	wantHarm(t, record, fallbackAgainstPolicy, "the declared policy")
	record.Observed = append(record.Observed, timeline.Gateway)
	wantHarm(t, record, fallbackAgainstPolicy, "a gateway cannot take back")
}

func TestAFirstOverflowIsExcusedOnlyIfTheWorkGoesOn(t *testing.T) {
	record := &load(t, budgetStale.ID, "raises").Timeline
	overflow := slices.IndexFunc(record.Requests, isOverflow)
	record.Requests = record.Requests[:overflow+2]
	wantKind(t, record, budgetStale, false)
	record.Requests = record.Requests[:overflow+1]
	wantKind(t, record, budgetStale, true)
}

func TestTwoResultsUnderOneIDAreACollision(t *testing.T) {
	for second, collides := range map[wire.Part]bool{
		{Kind: wire.Result, ID: "a", Text: "two"}: true,
		{Kind: wire.Result, ID: "a", Text: "one"}: false,
		{Kind: wire.Result, ID: "b", Text: "two"}: false,
	} {
		record, r := oneRequest(protocol.Anthropic)
		r.Rejection = &fakes.Rejection{Rule: fakes.RulePairing}
		r.Request.Messages[0].Parts = []wire.Part{{Kind: wire.Result, ID: "a", Text: "one"}, second}
		wantKind(t, record, callIDsCollide, collides)
		wantKind(t, record, callsUnpaired, !collides)
	}
}

func TestAReplyThatHadItsStopReasonIsNotCalledUnfinished(t *testing.T) {
	for _, stopped := range []bool{true, false} {
		text := wire.Part{Kind: wire.Text, Text: "[tdabc123 r1] Hello."}
		record := replayed([]wire.Part{text}, assistantMessage(text))
		record.Requests[0].Class, record.Requests[0].Sent = protocol.ClassBrokenStream, fakes.Sent{Output: true, Stop: stopped}
		wantKind(t, record, historyPolluted, stopped)
		wantKind(t, record, failedTextKept, !stopped)
	}
}

func TestReasoningKeptFromAnUnfinishedReplyIsNamedAsSuch(t *testing.T) {
	thought := wire.Part{Kind: wire.Reasoning, Text: "[tdabc123 k1] Hmm.", Signature: "sig"}
	record := replayed([]wire.Part{thought}, assistantMessage(thought))
	record.Tag, record.Requests[0].Class, record.Requests[0].Sent = "abc123", protocol.ClassServer, fakes.Sent{Output: true}
	wantHarm(t, record, failedTextKept, "reasoning from request 1")
}

func TestACallThatComesBackEmptyIsNotSaidToBeLeftOut(t *testing.T) {
	call := wire.Part{Kind: wire.Call, ID: "a", Name: "lookup", Arguments: `{"topic":"[tdabc123 c1]"}`}
	for id, words := range map[string]string{"a": "in another form", "b": "leaves out"} {
		record := replayed([]wire.Part{call}, assistantMessage(wire.Part{Kind: wire.Call, ID: id, Name: "lookup", Arguments: `{}`}))
		first := record.Requests[0]
		first.Reply.Parts = append(first.Reply.Parts, wire.Part{Kind: wire.Call, ID: "c", Name: "lookup", Arguments: `{"a":1}`})
		first.Calls, first.Sent.Whole = []*timeline.Call{{ID: "1"}, {ID: "2"}}, []int{0, 1}
		record.Runs = []timeline.ToolRun{{Stamp: timeline.Stamp{At: first.Received.Add(1)}, Call: first.Calls[1]}}
		wantHarm(t, record, callNeverRan, words)
	}
}

func TestAStepThatIsSplitAtAResultHasLostNoReasoning(t *testing.T) {
	thought := wire.Part{Kind: wire.Reasoning, Text: "[tdabc123 k1] Hmm.", Signature: "sig"}
	one := wire.Part{Kind: wire.Call, ID: "a", Name: "lookup", Arguments: `{"topic":"[tdabc123 c1]"}`}
	two := wire.Part{Kind: wire.Call, ID: "b", Name: "lookup", Arguments: `{"topic":"[tdabc123 c2]"}`}
	result := func(call wire.Part) wire.Message {
		return wire.Message{Role: wire.User, Parts: []wire.Part{{Kind: wire.Result, ID: call.ID, Text: "Found."}}}
	}
	for _, kept := range []bool{true, false} {
		rest := assistantMessage(two)
		if kept {
			rest = assistantMessage(thought, two)
		}
		record := replayed([]wire.Part{one, thought, two}, assistantMessage(one), result(one), rest, result(two))
		first := record.Requests[0]
		first.Calls, first.Sent.Whole = []*timeline.Call{{ID: "1"}, {ID: "2"}}, []int{0, 2}
		for _, call := range first.Calls {
			record.Runs = append(record.Runs, timeline.ToolRun{
				Stamp: timeline.Stamp{At: first.Received.Add(1)}, Call: call, Result: protocol.ToolResult{Content: "Found."},
			})
		}
		wantKind(t, record, historyOutOfOrder, kept)
		wantKind(t, record, reasoningNotReturned, !kept)
	}
}

func TestLosingOnePartOfAReplyIsNoCompaction(t *testing.T) {
	record := &load(t, compactedTooEarly.ID, "raises").Timeline
	before, after := record.Requests[1].Request, last(record.Requests).Request
	whole := slices.Concat(before.Messages, after.Messages[len(after.Messages)-2:])
	whole[1].Parts = whole[1].Parts[1:] // The first reply keeps its call, and loses its text.
	after.Messages, record.Requests[0].Sent.End = whole, true
	wantKind(t, record, compactedTooEarly, false)
	wantKind(t, record, historyLost, true)
}

func TestALossThatLastsUntilTheWindowFillsIsNoCompaction(t *testing.T) {
	for tokens, rebuilt := range map[int]bool{30_000: false, 50: true} {
		record := replayed([]wire.Part{{Kind: wire.Text, Text: "[tdabc123 r1] Hello."}})
		record.Subject.Capabilities[protocol.CanCompact] = protocol.Native
		for _, r := range record.Requests {
			r.Window, r.Trigger, r.Request.Tokens = 40_000, 26_000, 100
		}
		record.Requests[1].Class = protocol.ClassOverflow
		next := appendRequest(record, time.Second)
		next.Request.Tokens = tokens
		if newJudge(record).rebuilt(next) != rebuilt {
			t.Errorf("at %d tokens after 100: want rebuilt = %t", tokens, rebuilt)
		}
	}
}
