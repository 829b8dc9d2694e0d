package preset

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/turndrill/turndrill/runtime/protocol"
)

func loadText(t *testing.T, text string) (*Preset, error) {
	path := filepath.Join(t.TempDir(), "agent.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestACopySavedOnWindowsIsTheSamePreset(t *testing.T) {
	for _, name := range Names() {
		want, err := Load(name)
		if err != nil {
			t.Fatal(err)
		}
		text, _ := Builtin(name)
		got, err := loadText(t, "\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		if got.Source = name; !cmp.Equal(want, got) {
			t.Errorf("%s: %s", name, cmp.Diff(want, got))
		}
	}
}

func TestAWrongPresetIsRefusedWithItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"comand: [a]":                                         `the nearest is "command"`,
		"command: a":                                          "command must be a list",
		"env:\n\tA: b":                                        "indent with spaces",
		"env:\n  A: {{home}}":                                 "put quotes around",
		`env: {A: "{{.URL}}"}`:                                "unknown placeholder",
		"dialects: {antropic: {models: [a]}}":                 `the nearest is "anthropic"`,
		"dialects: {gemini: {models: []}}":                    "one or two different ids",
		"capabilities: [valve]":                               `cannot list the capability "valve"`,
		"capabilities: [retry]":                               "retry needs {{attempts}}",
		"{capabilities: [retry], attempts: 3}":                "fixed_backoff_ms",
		"capabilities: [idle_timeout]":                        "needs {{idle-ms}}",
		"capabilities: [switch]":                              "listed under dialects",
		`{attempts: 3, env: {A: "{{retries}}"}}`:              "cannot be told",
		`env: {A: "{{ url }}"}`:                               `the nearest is "{{url}}"`,
		"files: {../outside: a}":                              "inside the scratch home",
		"files: {~/.config: a}":                               "inside the scratch home",
		`command: [a, "{{model}}"]`:                           "takes no placeholders",
		`notices: [""]`:                                       "empty notice",
		"dialects: {gemini: &m {models: [a]}, anthropic: *m}": "must choose among them",
	} {
		if _, err := loadText(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestTheHomeHoldsTheSettings(t *testing.T) {
	p, err := Load("gemini-cli")
	if err != nil {
		t.Fatal(err)
	}
	dir, settings := t.TempDir(), Settings{Model: "m", Retry: protocol.Retry{MaxAttempts: 3}}
	env, err := p.Furnish(settings, Place{Home: dir})
	if err != nil || !slices.Contains(env, "HOME="+dir) || !slices.Contains(env, "GEMINI_MODEL=m") {
		t.Fatal(env, err)
	}
	var saved struct{ General struct{ MaxAttempts int } }
	text, _ := os.ReadFile(filepath.Join(dir, ".gemini", "settings.json"))
	if err := json.Unmarshal(text, &saved); err != nil || saved.General.MaxAttempts != 3 {
		t.Errorf("%v in %s", err, text)
	}
	unused, used := settings, settings
	unused.Timeouts.IdleMS, used.Retry.MaxAttempts = 5, 1
	if p.Fingerprint(settings) != p.Fingerprint(unused) || p.Fingerprint(settings) == p.Fingerprint(used) {
		t.Error("only a setting that reaches the agent should call for another process")
	}
}
