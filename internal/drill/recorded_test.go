package drill

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/turndrill/turndrill/chaos/script"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/recording"
	"github.com/turndrill/turndrill/internal/review"
	"github.com/turndrill/turndrill/reports"
)

// recordedIncidents pairs what a provider did with a runtime that mishandles it.
var recordedIncidents = []struct{ incident, reply, mutant string }{
	{"overloaded:2, early_end", "The refund is on its way.", "accepts-cut-stream"},
	{"early_end@arguments", "{call: {name: refund, arguments: {order: A-1001, amount: 1250}}}",
		"repairs-cut-arguments"},
	{"server_error@text", "The refund is on its way.", "ignores-error-event"},
	{"auth_401:3", "Hello", "retries-bad-key"},
	{"html_502, retry_after", "Hello", "ignores-retry-after"},
	{"policy_block", "Hello", "refusal-is-success"},
}

// record plays an incident to a client that asks four times, and keeps what a cassette would.
func record(t *testing.T, incident, reply string) (r recording.Recording) {
	server := script.Start(t, "incident: ["+incident+"]\nrules: {reply: "+reply+"}")
	for range 4 {
		var e recording.Entry
		e.URL = server.BaseURL(wire.OpenAIChat) + "/chat/completions"
		e.Body = []byte(`{"model":"m","stream":true,"messages":[{"role":"user","content":"my private words"}]}`)
		response, err := http.Post(e.URL, "application/json", strings.NewReader(string(e.Body)))
		if err != nil {
			t.Fatal(err)
		}
		e.Status, e.ResponseHeader = response.StatusCode, response.Header
		e.Response, _ = io.ReadAll(response.Body)
		_ = response.Body.Close()
		r.Entries = append(r.Entries, e)
	}
	return r
}

func testRecorded(t *testing.T, binary string) {
	for _, c := range recordedIncidents {
		t.Run(c.mutant, func(t *testing.T) {
			t.Parallel()
			drills := review.Judge("incident", "incident.yaml", record(t, c.incident, c.reply)).Drills()
			if len(drills) != 1 || strings.Contains(drills[0].Text, "private") {
				t.Fatalf("got the drills %q", drills)
			}
			if mustParse(t, drills[0].ServiceText).Program == nil {
				t.Errorf("not for a service:\n%s", drills[0].ServiceText)
			}
			d := mustParse(t, drills[0].Text)
			for want, command := range map[reports.Verdict][]string{reports.Pass: {binary},
				reports.Fail: {binary, c.mutant}} {
				if got := runSpecs(t, specsOf(d, d.Dialects()), command...)[0]; got.Verdict != want {
					t.Errorf("want %s, got %s: %s\n%s", want, got.Verdict, got.Message, d.Text)
				}
			}
		})
	}
}
