// Package turndrilltest runs turndrill's fake providers in your own tests, and fails a test in which they find
// a defect. It starts the turndrill binary, so it adds nothing to your module's requirements.
package turndrilltest

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// Fakes are the providers of one test.
type Fakes struct {
	Key      string                      `json:"key"`
	BaseURLs map[protocol.Dialect]string `json:"base_urls"`
	// Env holds the variables that point the vendors' SDKs at the fakes.
	Env map[string]string `json:"env"`
	URL string            `json:"url"`
	t   testing.TB
}

// Outcome is how one prompt ended.
type Outcome struct {
	Status protocol.Status `json:"status,omitempty"`
	Text   string          `json:"text,omitempty"`
	Error  string          `json:"error,omitempty"`
	// ToolRuns are not judged if nil. An empty slice says that none ran.
	ToolRuns []ToolRun `json:"tool_runs,omitzero"`
}

// ToolRun is one run of a tool. Its arguments are anything that encodes as a JSON object.
type ToolRun struct {
	Name      string `json:"name"`
	Arguments any    `json:"arguments"`
}

// Verdict is what the fakes make of the traffic and the outcomes so far.
type Verdict struct {
	OK        bool      `json:"ok"`
	Findings  []Finding `json:"findings"`
	Problems  []string  `json:"problems"`
	NotJudged []string  `json:"not_judged"`
	Summary   string    `json:"summary"`
}

// Finding is one defect.
type Finding struct{ Kind, Severity, Title, Requirement, Harm string }

// Start serves a script, in YAML or JSON, until the test ends.
// The variable TURNDRILL names the binary, if it is not on the PATH.
func Start(t testing.TB, script string) *Fakes {
	t.Helper()
	f := &Fakes{URL: serve(t), t: t}
	f.send(http.MethodPost, "sessions", []byte(script), f)
	t.Cleanup(func() {
		if verdict := f.Verdict(); !verdict.OK {
			t.Error(verdict.Summary)
		}
	})
	return f
}

// Setenv points the SDKs' variables at the fakes until the test ends. A parallel test cannot use it.
func (f *Fakes) Setenv() {
	for name, value := range f.Env {
		f.t.Setenv(name, value)
	}
}

// Script replaces the script.
func (f *Fakes) Script(script string) {
	f.t.Helper()
	f.send(http.MethodPut, "script", []byte(script), nil)
}

// Outcome says how a prompt ended, so that more can be judged than the requests. Call it after each prompt.
func (f *Fakes) Outcome(outcome Outcome) {
	f.t.Helper()
	body, err := json.Marshal(outcome)
	must(f.t, err)
	f.send(http.MethodPost, "outcome", body, nil)
}

// Requests gives the journal's record of each request so far.
func (f *Fakes) Requests() []json.RawMessage {
	f.t.Helper()
	var journal struct{ Exchanges []json.RawMessage }
	f.send(http.MethodGet, "journal", nil, &journal)
	return journal.Exchanges
}

// Verdict judges what has happened so far.
func (f *Fakes) Verdict() (verdict Verdict) {
	f.t.Helper()
	f.send(http.MethodGet, "verdict", nil, &verdict)
	return verdict
}

func (f *Fakes) send(method, route string, body []byte, result any) {
	f.t.Helper()
	request, err := http.NewRequest(method, f.URL+"/turndrill/"+route, bytes.NewReader(body))
	must(f.t, err)
	response, err := http.DefaultClient.Do(request)
	must(f.t, err)
	defer response.Body.Close()
	said, err := io.ReadAll(response.Body)
	must(f.t, err)
	if response.StatusCode >= http.StatusBadRequest {
		f.t.Fatalf("turndrill: %s", said)
	}
	if result != nil {
		must(f.t, json.Unmarshal(said, result))
	}
}

var address = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

func serve(t testing.TB) (url string) {
	t.Helper()
	var log bytes.Buffer
	server := exec.Command(cmp.Or(os.Getenv("TURNDRILL"), "turndrill"), "serve", "--listen", "127.0.0.1:0")
	server.Stderr = &log
	output, err := server.StdoutPipe()
	must(t, err)
	if err := server.Start(); err != nil {
		t.Fatalf("%v: put turndrill on the PATH, or its path in TURNDRILL", err)
	}
	stop := func() { _, _ = server.Process.Kill(), server.Wait() }
	t.Cleanup(stop)
	for lines := bufio.NewScanner(output); url == "" && lines.Scan(); {
		url = address.FindString(lines.Text())
	}
	if url == "" {
		stop()
		t.Fatalf("turndrill serve did not start: %s", &log)
	}
	return url
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("turndrill: %v", err)
	}
}
