package serve

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/turndrill/turndrill/verdict"
)

func decoded[T any](t *testing.T, method, url, body string) (value T) {
	t.Helper()
	if _, answer := send(t, method, url, body); json.Unmarshal([]byte(answer), &value) != nil {
		t.Fatalf("%s gave %s", url, answer)
	}
	return value
}

func TestEachSessionHasItsOwnScriptJournalAndVerdict(t *testing.T) {
	origin, _ := start(t, Options{})
	for i := range 6 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			reply, incident := fmt.Sprint("The answer for test number ", i), []string{"crlf", "early_end"}[i%2]
			s := decoded[opened](t, http.MethodPost, origin+"/turndrill/sessions",
				"incident: "+incident+"\nrules: {reply: "+reply+"}")
			if v := decoded[verdict.Verdict](t, http.MethodGet, s.URL+"/turndrill/verdict", ""); v.OK ||
				len(v.Problems) != 2 {
				t.Errorf("before any request: %s", v.Summary)
			}
			send(t, http.MethodPost, s.Env["OPENAI_BASE_URL"]+"/responses", `{"model":"m","input":"hi","stream":true}`)
			view, body := readJournal(t, s.URL)
			if len(view.Exchanges) != 1 || !strings.HasPrefix(reply, view.Exchanges[0].Text) {
				t.Fatal(body)
			}
			send(t, http.MethodPost, s.URL+"/turndrill/outcome", `{"text":"`+view.Exchanges[0].Text+`"}`)
			if v := decoded[verdict.Verdict](t, http.MethodGet, s.URL+"/turndrill/verdict",
				""); len(v.Findings) != i%2 || v.OK != (i%2 == 0) {
				t.Errorf("under %s: %s", incident, v.Summary)
			}
			send(t, http.MethodDelete, origin+"/turndrill/sessions/"+s.ID, "")
			if status, _ := ask(t, s.URL, "late"); status != http.StatusNotFound {
				t.Errorf("a closed session gave %d", status)
			}
		})
	}
}

func TestAWrongOutcomeIsRefused(t *testing.T) {
	origin, _ := start(t, Options{})
	for outcome, want := range map[string]string{
		`{"toolRuns":[]}`: "toolRuns", `{"status":"complete"}`: `the nearest is "completed"`,
		`{"tool_runs":[{}]}`: "needs a name", "": "is JSON",
	} {
		if status, body := send(t, http.MethodPost, origin+"/turndrill/outcome", outcome); status != 400 ||
			!strings.Contains(body, want) {
			t.Errorf("%s gave %d %s", outcome, status, body)
		}
	}
}

func TestTheJournalFitsItsSchemaAndHidesKeys(t *testing.T) {
	origin, _ := start(t, Options{})
	send(t, http.MethodPut, origin+"/turndrill/script",
		"incident: auth_echo:2\nrules: {reply: {call: {name: f, arguments: {n: 1}}}}")
	for _, key := range []string{"hush", "hush-0123456789", "hush-0123456789"} {
		send(t, http.MethodPost, origin+"/v1/responses", `{"model":"m","input":"hi"}`, "Authorization", "Bearer "+key)
	}
	send(t, http.MethodPost, origin+"/v1/responses", `{"model":"m","input":[{"role":"user","content":"my key is hush-0123456789"},
		{"type":"function_call","call_id":"c","name":"f","arguments":"{}"},{"type":"function_call_output","call_id":"c","output":"ok"}]}`)
	send(t, http.MethodPost, origin+"/v1/responses", "not JSON")
	view, body := readJournal(t, origin)
	call, result := view.Exchanges[2].Calls[0], view.Exchanges[3].Results[0]
	if strings.Contains(body, "hush") || call.Name != "f" || string(call.Arguments) != `{"n":1}` || !call.Whole ||
		result.Name != "f" {
		t.Error(body)
	}
	schema := decoded[jsonschema.Schema](t, http.MethodGet, origin+"/turndrill/journal.schema.json", "")
	resolved, err := schema.Resolve(nil)
	if err == nil {
		err = resolved.Validate(decoded[any](t, http.MethodGet, origin+"/turndrill/journal", ""))
	}
	if err != nil || len(schema.Required) == 0 {
		t.Error(err)
	}
}
