package serve

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/journal"
)

type lines chan string

func (l lines) Write(p []byte) (int, error) {
	l <- string(p)
	return len(p), nil
}

// start returns the server's origin and what it printed for the shell.
func start(t *testing.T, options Options) (origin, exports string) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	stdout, done := make(lines, 1), make(chan error, 1)
	go func() { done <- Run(ctx, options, stdout, io.Discard) }()
	select {
	case exports = <-stdout:
	case err := <-done:
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stop()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(exports), exports
}

func send(t *testing.T, method, url, body string, header ...string) (int, string) {
	t.Helper()
	req, _ := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	req.Header.Set("Authorization", "Bearer sk-test")
	if header != nil {
		req.Header.Set(header[0], header[1])
		req.Host = req.Header.Get("Host")
	}
	response, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	raw, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(raw)
}

func ask(t *testing.T, origin, text string) (int, string) {
	return send(t, http.MethodPost, origin+"/v1/responses", `{"model":"small","input":"`+text+`"}`)
}

func readJournal(t *testing.T, origin string) (view journal.Journal, body string) {
	_, body = send(t, http.MethodGet, origin+"/turndrill/journal", "")
	if err := json.Unmarshal([]byte(body), &view); err != nil {
		t.Fatal(err, body)
	}
	return view, body
}

func TestScriptFaultsAndControl(t *testing.T) {
	armed, _ := chaos.Arm([]string{"auth_401"}, 0, nil)
	origin, exports := start(t, Options{Listen: ":0", Script: "../../chaos/script/testdata/weather.yaml", Armed: armed})
	if !strings.Contains(exports, "export OPENAI_BASE_URL="+origin+"/v1\n") || !strings.Contains(exports, "export OPENAI_API_KEY=sk-test\n") {
		t.Error(exports)
	}
	expect := func(want string) {
		t.Helper()
		if _, body := ask(t, origin, "hello"); !strings.Contains(body, want) {
			t.Errorf("got %s; want %s", body, want)
		}
	}
	expect("invalid_api_key")
	expect("Hello there")
	if status, body := send(t, http.MethodPut, origin+"/turndrill/script", "rulez: []"); status != http.StatusBadRequest || !strings.Contains(body, `script:1:`) {
		t.Errorf("a wrong script gave %d %s", status, body)
	}
	expect("Hello there")
	send(t, http.MethodPut, origin+"/turndrill/script", "rules: [{times: 1, reply: Replaced}]")
	expect("Replaced")
	send(t, http.MethodPost, origin+"/v1/responses", "not JSON")
	view, body := readJournal(t, origin)
	if len(view.Exchanges) != 5 || view.Exchanges[0].Fault.Name != "auth_401" || view.Exchanges[4].Rejection == nil || strings.Contains(body, "sk-test") {
		t.Errorf("the journal is %s", body)
	}
	send(t, http.MethodPost, origin+"/turndrill/reset", "")
	if view, body := readJournal(t, origin); len(view.Exchanges) != 0 {
		t.Errorf("after a reset the journal is %s", body)
	}
	expect("invalid_api_key")
}

func TestControlRefusesOtherOrigins(t *testing.T) {
	origin, _ := start(t, Options{})
	for header, want := range map[[2]string]int{
		{"Origin", origin}: http.StatusOK, {"Host", "localhost:1"}: http.StatusOK, {"Sec-Fetch-Site", "none"}: http.StatusOK,
		{"Origin", "http://other.test"}: http.StatusForbidden, {"Origin", "null"}: http.StatusForbidden,
		{"Sec-Fetch-Site", "same-site"}: http.StatusForbidden, {"Host", "other.test"}: http.StatusForbidden,
	} {
		if status, _ := send(t, http.MethodGet, origin+"/turndrill/journal", "", header[:]...); status != want {
			t.Errorf("%v gave %d", header, status)
		}
	}
}

func TestSqueezeIsEnforcedAndExported(t *testing.T) {
	origin, exports := start(t, Options{Armed: chaos.Armed{Squeeze: chaos.Squeeze{Window: 100}}})
	if status, _ := ask(t, origin, "short"); status != http.StatusOK || !strings.Contains(exports, "TURNDRILL_CONTEXT_WINDOW=100\n") {
		t.Errorf("got %d after %s", status, exports)
	}
	if _, body := ask(t, origin, strings.Repeat("long", 100)); !strings.Contains(body, "context_length_exceeded") {
		t.Error(body)
	}
}

func TestAnIneligibleWindowIsExplained(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	stop()
	for window, want := range map[int]bool{100: true, chaos.DefaultSqueeze: false} {
		var stderr strings.Builder
		err := Run(ctx, Options{Armed: chaos.Armed{Squeeze: chaos.Squeeze{Window: window}}}, io.Discard, &stderr)
		if err != nil || strings.Contains(stderr.String(), "still enforce") != want {
			t.Errorf("%d gave %v and:\n%s", window, err, &stderr)
		}
	}
}

func TestJournalSaysWhatItDropped(t *testing.T) {
	origin, _ := start(t, Options{})
	ask(t, origin, strings.Repeat("x", journalBytes/2))
	ask(t, origin, "short")
	if view, _ := readJournal(t, origin); view.Dropped != 1 || len(view.Exchanges) != 1 {
		t.Errorf("dropped %d, kept %d", view.Dropped, len(view.Exchanges))
	}
}
