package gateway_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/turndrill/turndrill/internal/gateway"
)

func TestTheExamplesLoad(t *testing.T) {
	for _, name := range []string{"litellm", "portkey"} {
		if _, err := gateway.Load(filepath.Join("../../examples", name, "gateway.yaml")); err != nil {
			t.Error(err)
		}
	}
}

func TestAMistakeInTheFileIsNamed(t *testing.T) {
	sound, _ := toyFile(t, "", inHeader)
	for _, mistake := range []struct{ old, new, want string }{
		{sound, "# nothing\n", "the file is empty"},
		{"name: toy", "name: [toy", "not valid YAML"},
		{"  headers:", "\theaders:", "indent with spaces, not tabs"},
		{"name: toy", "", "name is missing"},
		{"command:", "comand:", `line 2: unknown key "comand"; the nearest is "command"`},
		{"command: [", "command: toy #", "line 2: command must be a list"},
		{"toy]", "{{.Port}}]", "put quotes around a value that begins with {"},
		{"name: toy", "name: toy\nstart_timeout: 30", "start_timeout must be a time with its unit"},
		{"name: toy", "name: toy\nfiles: {../config: x}", "inside the scratch folder"},
		{"name: toy", "name: toy\npolicy: {no_fallback_on: [server]}", "no_fallback_on cannot list"},
		{"openai-chat", "openai-chats", `unknown dialect "openai-chats"`},
		{"retry]", "retry, cancel]", `unknown capability "cancel"`},
		{"{{.URL}}", "{{.Url}}", "there is no .Url here; a provider has .Name"},
		{"{{.Dir}}", "{{.Primary}}", "a launch has .Port, .Dir, .Routes"},
		{"{{.URL}}", "{{url}}", `"url" not defined`},
		{"{{.URL}}", "", "would ask a real provider"},
		{"{{.Key}}", "", "primary's .Key"},
		{":= .Providers", ":= slice .Providers 0 1", "has fallback, but no template"},
		{"{{.Attempts}}", "2", "has retry, but no template"},
		{"{{.BackoffMS}}", "2", "fixed_backoff_ms"},
		{"retry]", "retry, idle_timeout]", "has idle_timeout, but no template"},
		{"request:", "request:\n  path: '@elsewhere/v1'", "path must begin with /"},
		{"request:", "request:\n  body: '[1]'", "must give a JSON object"},
		{"request:", "request:\n  body: '{\"stream\": false}'", "cannot set stream"},
		{"Route:", "My Route:", "cannot be the name of a header"},
	} {
		_, err := load(t, strings.Replace(sound, mistake.old, mistake.new, 1))
		if err == nil || !strings.Contains(err.Error(), mistake.want) || !strings.Contains(err.Error(), "gateway.yaml") {
			t.Errorf("%q: got %v, want %q", mistake.new, err, mistake.want)
		}
	}
}
