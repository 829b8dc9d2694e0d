package reports

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRefusalMarksWhatTheProviderNames(t *testing.T) {
	const body = `{"max_tokens":0,"messages":[{"role":"user","content":[]},{"content":[{"n":1},{"id":"a.b"}]}],
		"input":[{"id":"rs_12345678"},{"id":"rs_87654321"}],"contents":[{"role":"user"},{"thoughtSignature":"x"}]}`
	for _, test := range []struct{ message, param, marked string }{
		{"messages.1.content.1.tool_use.id: String should match pattern", "", `"id":"a.b"`},
		{"Invalid 'messages[1].content[0].n': too long.", "", `"n":1`},
		{"Invalid value.", "messages.[0].role", `"role":"user",`},
		{"Missing `reasoning_content` field at message index 0.", "", `{"role":"user","content":[]},`},
		{"Item 'rs_87654321' of type 'reasoning' lacks its following item.", "input", `"id":"rs_87654321"`},
		{"Function call is missing a signature, position 1. Please refer", "", `{"role":"user"},`},
		{"Corrupted thought signature.", "", `"thoughtSignature":"x"`},
		{"max_tokens: Input should be greater than 0", "", `"max_tokens":0,`},
		{"Unsupported parameter.", "max_tokens", `"max_tokens":0,`},
		{"The conversation must end with a user message.", "", ""},
	} {
		response, _ := json.Marshal(map[string]complaint{"error": {test.message, test.param}})
		var shown pageExchange
		shown.fill(Traffic{Request: "POST /\n\n" + body, Refused: true, Frames: []string{string(response)}})
		lines, marked := strings.Split(shown.Body, "\n"), ""
		for _, line := range shown.Marked {
			marked += strings.ReplaceAll(lines[line], " ", "")
		}
		if marked != test.marked || shown.Refusal != test.message {
			t.Errorf("%q marks %s, want %s", shown.Refusal, marked, test.marked)
		}
	}
}

func TestARefusedRequestIsShownAfterTheCasesShareIsSpent(t *testing.T) {
	large := Traffic{Request: "POST /\n\n" + strings.Repeat("x", maxCaseTraffic)}
	c := Case{Traffic: []Traffic{large, large, {Request: large.Request, Refused: true}}}
	for room, want := range map[int][]bool{maxPageTraffic: {false, true, false}, 1: {false, true, true}} {
		var omitted []bool
		for _, exchange := range c.pageExchanges(&room) {
			omitted = append(omitted, exchange.Omitted)
		}
		if diff := cmp.Diff(want, omitted); diff != "" {
			t.Error(diff)
		}
	}
}

func TestConsequencesGoUnderTheirRootCause(t *testing.T) {
	c := Case{Findings: []Finding{
		{Kind: "c", FollowsFrom: "b"}, {Kind: "a"}, {Kind: "orphan", FollowsFrom: "gone"}, {Kind: "b", FollowsFrom: "a"},
		{Kind: "loop", FollowsFrom: "loop"},
	}}
	var kinds []string
	var follows []int
	for _, f := range c.pageFindings() {
		kinds, follows = append(kinds, f.Kind), append(follows, f.Follows)
	}
	diff := cmp.Diff([]string{"a", "c", "b", "orphan", "loop"}, kinds) + cmp.Diff([]int{0, 1, 1, 0, 0}, follows)
	if diff != "" {
		t.Error(diff)
	}
}
