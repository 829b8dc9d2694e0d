package drill

import (
	"strings"
	"testing"
)

func TestADrillHoldsItsScriptAndRequest(t *testing.T) {
	d := mustParse(t, "model talk.yaml\nrequest POST /jobs @job.json\narm reset on=fallback\n"+
		"prompt\nexpect the prompt completes\n"+
		"-- talk.yaml -- \nrules: [{reply: Hello}]\n-- job.json --\n{\"id\": \"{{job}}\"}\n")
	if p := d.Program; p.Script == nil || p.Request != "POST /jobs" || p.Body != "{\"id\": \"{{job}}\"}\n" ||
		!p.NamesFallback {
		t.Errorf("got %+v", p)
	}
}

func TestWhatADrillForAProgramMayNotSay(t *testing.T) {
	const ending = "prompt\nexpect the prompt completes\n"
	for text, want := range map[string]string{
		"model\nprompt steps=2\nexpect the prompt completes\n":        `:2: "prompt steps=2" needs an adapter`,
		"model\nprompt\nexpect the history is not compacted\n":        "needs an adapter",
		"model\ncancel stream\n" + ending:                             `:2: "cancel stream" needs an adapter`,
		"model\narm reset summary\n" + ending:                         "needs an adapter",
		"model\nrequest POST http://example.test/\n" + ending:         "with no host",
		"model\nrequest POST / @../secret\n" + ending:                 "in the drill's folder",
		"model\nrequest POST / {\"id\": 1}\n" + ending:                "single quotes",
		"model absent.yaml\n" + ending:                                "absent.yaml",
		"request POST /\n" + ending:                                   "a model line must come first",
		"arm reset after=refund\n" + ending:                           "a model line must come first",
		"model\n" + ending + "-- talk.yaml --\nrules: []\n":           `:4: a drill takes no archive entries but`,
		"model t\n" + ending + "-- t --\nrules:\n  - replie: Hello\n": ":6: ",
	} {
		if _, err := Parse("d.txtar", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\nwant %q, got %v", text, want, err)
		}
	}
}
