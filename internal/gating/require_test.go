package gating_test

import (
	"strings"
	"testing"

	"github.com/turndrill/turndrill/internal/gating"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func TestRequire(t *testing.T) {
	for demand, problem := range map[string]string{
		"core":                           "",
		"Recovery + cancel+gemini+retry": "",
		"recovery+safe+certified":        "",
		"custom":                         "does not declare valve",
		"recovery+fallback":              "does not declare fallback",
		"recovery+all":                   "does not declare fallback",
		"recovery+openai-chat":           "does not declare openai-chat",
		"recovery+anthropic":             "none of its cases ran on anthropic",
		"recovery+streaming":             "streaming is no extension of recovery",
		"core+switch":                    "switch is no extension of core; for the profile of that name, give --require switch",
		"context":                        "does not declare compaction",
		"replay":                         "none of its cases ran",
		"switch":                         "does not support all of its cases",
		"core+safe":                      "it is not safe: it has critical findings (leak)",
		"core+certified":                 "it is not certified: 1 fail",
	} {
		r := run("core/a/gemini=leak", "recovery/retry/gemini=pass", "recovery/cancel/gemini=pass", "replay/a/gemini=exempt",
			"recovery/fallback/gemini=unsupported", "custom/valve/gemini=unsupported", "custom/retry/gemini=pass",
			"switch/retry/gemini=pass", "switch/cancel/gemini=unsupported")
		for i, c := range r.Cases {
			r.Cases[i].Needs = []protocol.Capability{protocol.Capability(strings.Split(c.ID, "/")[1])}
		}
		require(t, declaring(r, "gemini anthropic", "retry cancel streaming switch"), demand)
		if got := strings.Join(r.Problems, "\n"); (got == "") != (problem == "") || !strings.Contains(got, problem) {
			t.Errorf("%s: want %q, got %q", demand, problem, got)
		}
	}
}

func TestRequireRefusesWhatCanNeverHold(t *testing.T) {
	for demand, message := range map[string]string{
		"": "unknown profile", "cor": `the nearest is "core"`, "core+": "unknown extension",
		"core+cancle": `the nearest is "cancel"`, "custom+certified": `or grade "certified"`,
	} {
		_, err := gating.ParseDemand(demand)
		refused(t, err, message)
	}
}
