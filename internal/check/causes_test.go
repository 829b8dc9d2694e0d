package check

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/turndrill/turndrill/internal/spec"
)

func TestEachKindIsFullyDeclared(t *testing.T) {
	var seen []string
	for _, kind := range Kinds() {
		_, known := spec.FindRequirement(kind.Requirement)
		switch {
		case !regexp.MustCompile(`^[a-z]+(-[a-z]+)+$`).MatchString(kind.ID) || slices.Contains(seen, kind.ID):
			t.Errorf("the id %q is ill-formed or taken", kind.ID)
		case !known || !slices.Contains(spec.Severities(), kind.Severity):
			t.Errorf("%s has the requirement %q and the severity %q", kind.ID, kind.Requirement, kind.Severity)
		case kind.Title == "" || !strings.HasSuffix(kind.Why, ".") || !strings.HasSuffix(kind.Fix, "."):
			t.Errorf("%s needs a title, and sentences that say why it matters and how to fix it", kind.ID)
		}
		seen = append(seen, kind.ID)
	}
}

func TestNoKindLeadsBackToItself(t *testing.T) {
	done := map[string]bool{}
	var walk func(path []string)
	walk = func(path []string) {
		for _, next := range consequences()[last(path)] {
			if slices.Contains(path, next) {
				t.Fatalf("%v leads to %s again", path, next)
			}
			if !done[next] {
				walk(append(slices.Clone(path), next))
			}
		}
		done[last(path)] = true
	}
	for _, kind := range Kinds() {
		walk([]string{kind.ID})
	}
}

func TestRankPutsTheWorstCauseFirstAndMarksConsequences(t *testing.T) {
	in := func(prompt int, kind spec.Kind) Finding {
		return Finding{Kind: kind, Prompt: prompt, At: time.Unix(int64(prompt), 0)}
	}
	for want, findings := range map[string][]Finding{
		// A worse harm does not hide behind its cause.
		"session-broken calls-unpaired": {in(1, callsUnpaired), in(2, sessionBroken)},
		// The refusal that shows a session to be broken is the same defect.
		"session-broken calls-unpaired<session-broken": {in(2, callsUnpaired), in(2, sessionBroken)},
		// A consequence names the root of its chain.
		"reasoning-sent-elsewhere reasoning-refused<reasoning-sent-elsewhere no-fallback<reasoning-sent-elsewhere": {
			in(1, reasoningSentElsewhere), in(1, reasoningRefused), in(1, noFallback),
		},
		// Nothing follows from a later prompt.
		"tool-ran-twice failed-text-kept": {in(1, failedTextKept), in(2, toolRanTwice)},
		// A leaked key does not explain why a prompt failed.
		"key-leaked outcome-unexpected": {in(1, keyShown), in(1, outcomeUnexpected)},
	} {
		var got []string
		for _, f := range Rank(findings, nil) {
			got = append(got, strings.TrimSuffix(f.Kind.ID+"<"+f.FollowsFrom, "<"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}
