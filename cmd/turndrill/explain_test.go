package main

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/turndrill/turndrill/internal/explain"
	"github.com/turndrill/turndrill/internal/probe"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func TestExplainKnowsEveryIDThatIsPrinted(t *testing.T) {
	catalogue, err := explainable("")
	if err != nil {
		t.Fatal(err)
	}
	ids := slices.Concat(kindIDs(), spec.RequirementIDs(), probe.IDs(nil), drillIDs(catalogue.Drills))
	// One dialect and one request stand for the others.
	alike := regexp.MustCompile(`/(anthropic|openai-\w+)$|/request-([2-9]|\d\d)`)
	ids = slices.DeleteFunc(ids, alike.MatchString)
	for _, list := range []any{protocol.Capabilities(), protocol.Dialects(), spec.Severities(), protocol.Mishaps()} {
		ids = append(ids, strings.Fields(strings.Trim(fmt.Sprint(list), "[]"))...)
	}
	for field := range reflect.TypeFor[protocol.Policy]().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		ids = append(ids, key)
	}
	for _, id := range ids {
		if text, err := catalogue.Explain(id); err != nil || strings.HasPrefix(text, "No built-in") || strings.Contains(text, ", .") {
			t.Errorf("%s: %v %s", id, err, text)
		}
	}
	for id, want := range map[string][]string{
		"Tool-Ran-Twice":               {"critical finding", "Why it matters: ", "The usual fix: "},
		"explore/key-leaked":           {"key-leaked (critical finding)", "CORE-9: "},
		"explore/core-2-79b03a":        {"answered-twice ("},
		"explore/coverage":             {"a whole search"},
		"explore/error-123abc":         {"could not be judged"},
		"core/cut-arguments":           {"Given ", "CORE-5: "},
		"fallback/outright-500/gemini": {"if the subject declares: fallback"},
		"fallback":                     {"fallback (profile)", "fallback (capability)"},
		"context_squeeze":              {"(drill)", "(fault)"},
		"reset@text:2":                 {`"text"`, "2 times"},
		"probe/quota:always/gemini":    {"turndrill probe", "every request"},
		"doctor/cancel/gemini":         {"session/cancel"},
		"check/monday":                 {"recorded traffic"},
		"control/gemini":               {"no fault"},
		"gate/problem-2":               {"stale line"},
		"known failing":                {"A verdict"},
		"recovers_from":                {"(policy field)", "bad_call"},
		"broken_stream":                {"(mishap)", "recovers_from"},
		"cancel":                       {"switch, resume."},
		"safe":                         {"critical finding"},
	} {
		text, err := catalogue.Explain(id)
		for _, part := range want {
			if !strings.Contains(strings.ReplaceAll(text, "\n", " "), part) {
				t.Errorf("%s: %q is missing: %v\n%s", id, part, err, text)
			}
		}
	}
	if _, err := catalogue.Explain("tool-run-twice"); err == nil || !strings.Contains(err.Error(), `"tool-ran-twice"`) {
		t.Errorf("a typing mistake gave %v", err)
	}
}

func TestExplainPointsToAWorkedFixWhereThereIsOne(t *testing.T) {
	const guide = "examples/ai-sdk-hardened/README.md"
	catalogue := explain.Catalogue{Guides: fstest.MapFS{guide: {Data: []byte("### `key-leaked`\r\n\ntool-ran-twice\n")}}}
	for kind, want := range map[string]bool{"key-leaked": true, "tool-ran-twice": false} {
		if text, err := catalogue.Explain(kind); err != nil || strings.Contains(text, guide+"#"+kind) != want {
			t.Errorf("%s: want a link: %v. Got %v\n%s", kind, want, err, text)
		}
	}
}
