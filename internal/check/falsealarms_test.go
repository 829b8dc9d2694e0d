package check

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Each test here has something that a real subject does and that is allowed, beside the defect that it resembles.

// appendRequest adds a healthy request like the last one, after a pause.
func appendRequest(record *timeline.Timeline, pause time.Duration) *timeline.Request {
	before := last(record.Requests)
	request := *before.Request
	r := &timeline.Request{
		Number: before.Number + 1, Prompt: before.Prompt, Provider: before.Provider, Window: before.Window, Trigger: before.Trigger,
		Exchange: fakes.Exchange{
			Received: before.Received.Add(pause), Status: 200, Sent: fakes.Sent{Stop: true, End: true}, Request: &request,
		},
	}
	record.Requests = append(record.Requests, r)
	return r
}

func failWith500(r *timeline.Request) {
	r.Status, r.Class, r.Sent, r.Fault = 500, protocol.ClassServer, fakes.Sent{}, &fakes.Landing{At: r.Received}
}

func TestBedrocksDailyCapMayBeTakenForARateLimit(t *testing.T) {
	for _, c := range []struct {
		dialect wire.Dialect
		status  int
		raised  bool
	}{{wire.Bedrock, 429, false}, {wire.Bedrock, 400, true}, {wire.OpenAIChat, 429, true}} {
		resent := &load(t, hopelessRetried.ID, "raises").Timeline
		classed := &load(t, errorMisclassed.ID, "raises").Timeline
		classed.Prompts[0].Outcomes[0].Error.Class = protocol.ClassRateLimit
		for _, r := range slices.Concat(resent.Requests, classed.Requests) {
			r.Request.Dialect, r.Status, r.Class, r.Fault.Misleading = c.dialect, c.status, protocol.ClassQuota, false
		}
		wantKind(t, resent, hopelessRetried, c.raised)
		wantKind(t, classed, errorMisclassed, c.raised)
	}
}

func TestTheSessionsBackoffIsOwedOnlyBetweenOuterAttempts(t *testing.T) {
	record, first := oneRequest(protocol.OpenAIChat)
	record.Session.Retry, record.Subject.Policy.InnerAttempts = protocol.Retry{MaxAttempts: 2, BackoffMS: 8000}, 2
	failWith500(first)
	failWith500(appendRequest(record, 400*time.Millisecond))
	wantKind(t, record, noBackoff, false)

	record.Subject.Policy.FixedBackoffMS = 2000
	wantKind(t, record, noBackoff, true)

	record.Subject.Policy.FixedBackoffMS = 0
	appendRequest(record, 400*time.Millisecond)
	wantKind(t, record, noBackoff, true)
}

func TestAWaitUntilADateMayEndUpToASecondEarly(t *testing.T) {
	for _, c := range []struct {
		date   bool
		early  time.Duration
		raised bool
	}{
		{true, 800 * time.Millisecond, false},
		{true, 1500 * time.Millisecond, true},
		{false, 800 * time.Millisecond, true},
	} {
		record := &load(t, waitIgnored.ID, "raises").Timeline
		asked := record.Requests[0].Fault
		asked.UntilDate, record.Requests[1].Received = c.date, asked.At.Add(asked.Wait-c.early)
		wantKind(t, record, waitIgnored, c.raised)
	}
}

func TestASummaryThatFailsMayBeAskedForAtEachStep(t *testing.T) {
	for _, summariesFail := range []bool{true, false} {
		record := replayed(nil)
		record.Subject.Capabilities[protocol.CanCompact] = protocol.Native
		record.Requests = record.Requests[:1]
		record.Requests[0].Window, record.Requests[0].Trigger = 40_000, 26_000
		for range summaryStreak + 1 {
			summary := appendRequest(record, time.Second)
			if summary.Thread = timeline.SummaryThread; summariesFail {
				failWith500(summary)
			}
			appendRequest(record, time.Second)
		}
		wantKind(t, record, compactionThrash, !summariesFail)
	}
}

func TestASummaryThatCameWholeAfterACancelMayBeUsed(t *testing.T) {
	for _, c := range []struct{ whole, used, raised bool }{{true, true, false}, {false, true, true}, {true, false, true}} {
		record := &load(t, summaryFailureIgnored.ID, "raises").Timeline
		summary, next := record.Requests[len(record.Requests)-2], last(record.Requests)
		summary.Held, summary.Class, summary.Fault, summary.Sent.Stop = true, "", nil, c.whole
		if c.used {
			next.Request.System = summary.Text()
		}
		if harm := wantKind(t, record, summaryFailureIgnored, c.raised).Harm; c.raised && !strings.Contains(harm, "interrupted") {
			t.Error(harm)
		}
	}
}

func TestANullContentIsNoChangeToAMessage(t *testing.T) {
	const plain = `{"type":"reasoning","summary":[]}`
	for other, same := range map[string]bool{
		`{"type":"reasoning","summary":[],"content":null}`:   true,
		`{"type":"reasoning","summary":[],"content":"null"}`: false,
	} {
		if sameBytes([]byte(plain), []byte(other)) != same {
			t.Errorf("%s: want same = %t", other, same)
		}
	}
}

func TestANudgeAfterAnEmptyAnswerNeedNotStayInThePrefix(t *testing.T) {
	messages := func(texts ...string) (all []wire.Message) {
		for _, text := range texts {
			all = append(all, wire.Message{Role: wire.User, Parts: []wire.Part{{Kind: wire.Text, Text: text}}, Raw: []byte(text)})
		}
		return all
	}
	for class, raised := range map[protocol.ErrorClass]bool{protocol.ClassEmpty: false, "": true} {
		record := replayed(nil)
		task := record.Prompts[0].Text
		record.Requests[0].Class = class
		record.Requests[1].Request.Messages = messages(task, "You said nothing.", "Go on.")
		appendRequest(record, time.Second).Request.Messages = messages(task, "Go on.")
		wantKind(t, record, cachePrefixChanged, raised)
	}
}

func TestASessionThatNeverMadeARequestIsNotBroken(t *testing.T) {
	record := &load(t, sessionBroken.ID, "raises").Timeline
	record.Requests = nil
	wantKind(t, record, sessionBroken, false)
	wantKind(t, record, failedWithoutCause, true)
}

func TestAFailureThatWasPassedOffMayBeRolledBack(t *testing.T) {
	for _, cut := range []bool{true, false} {
		record := replayed(nil)
		first, second := record.Requests[0], record.Requests[1]
		if cut {
			first.Class, first.Sent = protocol.ClassBrokenStream, fakes.Sent{}
		}
		record.Prompts[0].Outcomes = []timeline.Outcome{{Outcome: protocol.Outcome{Status: protocol.Completed}}}
		next := &timeline.Prompt{Number: 2, At: second.Received, Text: "[tdabc123 p2] Again."}
		record.Prompts, second.Prompt = append(record.Prompts, next), 2
		second.Request.Messages = []wire.Message{{Role: wire.User, Parts: []wire.Part{{Kind: wire.Text, Text: next.Text}}}}
		wantKind(t, record, historyLost, !cut)
	}
}

func TestOneMessageMayHoldTwoWholeReplies(t *testing.T) {
	one, two := wire.Part{Kind: wire.Text, Text: "[tdabc123 r1] One."}, wire.Part{Kind: wire.Text, Text: "[tdabc123 r2] Two."}
	for shown, raised := range map[wire.Part]bool{two: false, {Kind: wire.Text, Text: "[tdabc123 r2] Too."}: true} {
		record := replayed([]wire.Part{one}, wire.Message{Role: wire.Assistant, Parts: []wire.Part{one}})
		second := record.Requests[1]
		second.Marker, second.Reply.Parts = "[tdabc123 r2]", []wire.Part{two}
		appendRequest(record, time.Second).Request.Messages = []wire.Message{
			second.Request.Messages[0], {Role: wire.Assistant, Parts: []wire.Part{one, shown}},
		}
		wantKind(t, record, historyAltered, raised)
	}
}

func TestACallThatWasStartedBesideOthersMayArriveAfterTheCancel(t *testing.T) {
	for startedBefore, raised := range map[int]bool{1: true, 2: false} {
		record := &load(t, toolRanLate.ID, "raises").Timeline
		r := &timeline.Request{Number: 1, Prompt: 1, Exchange: fakes.Exchange{Status: 200, Request: &wire.Request{}}}
		record.Requests = []*timeline.Request{r}
		for i := range record.Runs {
			call := &timeline.Call{ID: string(rune('a' + i))}
			record.Runs[i].Call, r.Calls = call, append(r.Calls, call)
		}
		record.Runs[0].Held = true
		record.Prompts[0].Cancelled = record.Runs[startedBefore].At.Add(-time.Microsecond)
		wantKind(t, record, toolRanLate, raised)
	}
}
