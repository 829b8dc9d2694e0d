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

// oneRequest is a prompt on a chain of two, whose one request went to the primary.
func oneRequest(dialect protocol.Dialect) (*timeline.Timeline, *timeline.Request) {
	model := protocol.Model{ID: "m", Window: 10_000}
	r := &timeline.Request{Number: 1, Prompt: 1, Provider: "primary", Exchange: fakes.Exchange{
		Received: time.Unix(2, 0), Status: 200, Sent: fakes.Sent{Stop: true, End: true},
		Request: &wire.Request{Dialect: wire.Dialect(dialect), Model: "m", Messages: []wire.Message{{Role: wire.User}}},
	}}
	return &timeline.Timeline{
		Observed: []timeline.Evidence{timeline.Wire, timeline.Chain, timeline.Declared},
		Subject: protocol.Declaration{Capabilities: map[protocol.Capability]protocol.Support{
			protocol.CanOptions: protocol.Native, protocol.CanRetry: protocol.Native,
		}},
		Providers: []timeline.Provider{
			{Name: "primary", Dialect: dialect, Model: model, Listed: 1}, {Name: "fallback", Dialect: dialect, Model: model, Listed: 1},
		},
		Prompts:  []*timeline.Prompt{{Number: 1, At: time.Unix(1, 0), Settings: timeline.Settings{Model: model}}},
		Requests: []*timeline.Request{r},
	}, r
}

func wantKind(t *testing.T, record *timeline.Timeline, kind spec.Kind, raised bool) Finding {
	t.Helper()
	findings := Judge(record).Findings
	at := slices.IndexFunc(findings, func(f Finding) bool { return f.Kind == kind })
	if at < 0 {
		if raised {
			t.Errorf("%s was not raised, only %v", kind.ID, ids(findings))
		}
		return Finding{}
	}
	if !raised {
		t.Errorf("%s was raised: %s\n%s", kind.ID, findings[at].Harm, findings[at].Diff)
	}
	return findings[at]
}

func TestAHealthyPrimaryIsSkippedOnlyForARequestThatCannotFit(t *testing.T) {
	for tokens, raised := range map[int]bool{5_001: true, 9_000: true, 9_001: false} {
		record, r := oneRequest(protocol.OpenAIChat)
		r.Provider, r.Request.Tokens, r.Request.Options.MaxOutputTokens = "fallback", tokens, 1_000
		wantKind(t, record, healthyProviderSkipped, raised)
	}
}

func TestADefaultSummaryIsTheSubjectsOwnChoice(t *testing.T) {
	for _, c := range []struct {
		earlier, sent string
		raised        bool
	}{{"", "auto", false}, {"", "detailed", false}, {"detailed", "auto", false}, {"detailed", "detailed", true}} {
		record, r := oneRequest(protocol.OpenAIResponses)
		record.Session.Reasoning.Summary, record.Prompts[0].Settings.Reasoning.Effort = c.earlier, "low"
		r.Request.Options = wire.Options{Effort: "low", Summary: c.sent}
		wantKind(t, record, optionsLost, c.raised)
	}
}

func TestASubjectIsHeldOnlyToTheOptionsAndEffortThatItDeclares(t *testing.T) {
	record, r := oneRequest(protocol.OpenAIChat)
	record.Prompts[0].Settings.Reasoning.Effort, record.Session.Options.ServiceTier = "max", "flex"
	r.Request.Options.Effort = "high"
	const want = "options (-expected +observed):\n" +
		"- effort: \"max\"\n+ effort: \"high\"\n- service_tier: \"flex\"\n+ service_tier: \"\"\n"
	if diff := wantKind(t, record, optionsLost, true).Diff; diff != want {
		t.Errorf("the diff is:\n%s", diff)
	}
	record.Subject.MaxEfforts = map[string]string{"m": "high"}
	wantKind(t, record, optionsLost, true)
	record.Subject.SentOptions = map[protocol.Dialect][]protocol.Option{protocol.OpenAIChat: {protocol.OptionEffort}}
	wantKind(t, record, optionsLost, false)
}

func TestABackoffIsMeasuredAgainstTheDeclaredOne(t *testing.T) {
	record, failed := oneRequest(protocol.OpenAIChat)
	retry := *failed
	retry.Number, retry.Received = 2, failed.Received.Add(500*time.Millisecond)
	failed.Status, failed.Class, failed.Fault = 500, protocol.ClassServer, &fakes.Landing{At: failed.Received}
	record.Requests, record.Session.Retry = append(record.Requests, &retry), protocol.Retry{MaxAttempts: 1, BackoffMS: 8000}
	if harm := wantKind(t, record, noBackoff, true).Harm; !strings.Contains(harm, "after 500ms, and the backoff is 8s") {
		t.Error(harm)
	}
	wantKind(t, record, tooManyAttempts, true)
	record.Subject.Policy = protocol.Policy{FixedBackoffMS: 500, InnerAttempts: 2}
	wantKind(t, record, noBackoff, false)
	wantKind(t, record, tooManyAttempts, false)
}

func TestReasoningIsForeignOnlyToAnotherVendor(t *testing.T) {
	const thought = "[tdabc123 k1] Hmm."
	for _, c := range []struct {
		to         wire.Dialect
		body, harm string
	}{
		{wire.Anthropic, "sig-1", ""},
		{wire.Gemini, "sig-1", "the primary's signed reasoning"},
		{wire.Gemini, thought, "the text of the primary's reasoning"},
	} {
		record, issued := oneRequest(protocol.Anthropic)
		next := *issued
		next.Number, next.Provider, next.Request = 2, "fallback", &wire.Request{Dialect: c.to, Body: []byte(c.body)}
		issued.Reply.Parts = []wire.Part{{Kind: wire.Reasoning, Text: thought, Signature: "sig-1"}}
		record.Requests, record.Observed = append(record.Requests, &next), append(record.Observed, timeline.Script)
		if harm := wantKind(t, record, reasoningSentElsewhere, c.harm != "").Harm; !strings.Contains(harm, c.harm) {
			t.Error(harm)
		}
	}
}

// replayed is a prompt whose second request shows the first reply as given.
func replayed(served []wire.Part, shown ...wire.Message) *timeline.Timeline {
	record, first := oneRequest(protocol.Gemini)
	record.Observed, record.Prompts[0].Text = []timeline.Evidence{timeline.Script}, "[tdabc123 p1] Go."
	first.Request.Messages[0].Parts = []wire.Part{{Kind: wire.Text, Text: record.Prompts[0].Text}}
	second := *first
	second.Number, second.Received = 2, first.Received.Add(time.Second)
	second.Request = &wire.Request{Model: "m", Messages: append(slices.Clone(first.Request.Messages), shown...)}
	first.Reply.Parts, first.Marker = served, "[tdabc123 r1]"
	record.Requests = append(record.Requests, &second)
	return record
}

func TestTheSignatureOnATextMayBeLeftOutButNotChanged(t *testing.T) {
	for signature, raised := range map[string]bool{"sig": false, "": false, "other": true} {
		text := wire.Part{Kind: wire.Text, Text: "[tdabc123 r1] Hello.", Signature: "sig"}
		shown := text
		shown.Signature = signature
		record := replayed([]wire.Part{text}, wire.Message{Role: wire.Assistant, Parts: []wire.Part{shown}})
		wantKind(t, record, reasoningNotReturned, raised)
	}
}

func TestMessagesNameWhatReallyChangedInTheHistory(t *testing.T) {
	call := func(marker string) wire.Part {
		return wire.Part{Kind: wire.Call, Name: "lookup", Arguments: `{"topic":"[tdabc123 ` + marker + `]"}`}
	}
	swapped := replayed([]wire.Part{call("c1"), call("c2")}, wire.Message{Role: wire.Assistant, Parts: []wire.Part{call("c2"), call("c1")}})
	first := swapped.Requests[0]
	first.Calls, first.Sent.Whole = []*timeline.Call{{ID: "1"}, {ID: "2"}}, []int{0, 1}
	for _, c := range first.Calls {
		swapped.Runs = append(swapped.Runs, timeline.ToolRun{Stamp: timeline.Stamp{At: first.Received.Add(1)}, Call: c})
	}
	const want = "the call [tdabc123 c2] of lookup comes before the call [tdabc123 c1] of lookup"
	if harm := wantKind(t, swapped, historyOutOfOrder, true).Harm; !strings.Contains(harm, want) {
		t.Error(harm)
	}

	patched := wire.Part{Kind: wire.Call, Name: "lookup", Arguments: `{"topic":"[td"}`}
	cut := replayed([]wire.Part{call("c1")}, wire.Message{Role: wire.Assistant, Parts: []wire.Part{patched}})
	first = cut.Requests[0]
	first.Class, first.Sent, first.Calls = protocol.ClassBrokenStream, fakes.Sent{Output: true}, []*timeline.Call{{ID: "1", Name: "lookup"}}
	if harm := wantKind(t, cut, failedTextKept, true).Harm; !strings.Contains(harm, "a call of lookup that request 1 never finished") {
		t.Error(harm)
	}
}
