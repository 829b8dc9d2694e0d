package runtime

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

func TestRebuiltRequest(t *testing.T) {
	for name, c := range map[string]struct {
		summarizer provider.Backend
		want       string
	}{
		"summary": {says("the gist"), "the gist"},
		"failed":  {fails(protocol.ClassServer), `called lookup {"n":1}`},
		"empty":   {says(""), `called lookup {"n":1}`},
		"cut":     {replies(provider.Reply{Parts: []provider.Part{text("the gi")}, Truncated: true}), `called lookup {"n":1}`},
	} {
		t.Run(name, func(t *testing.T) {
			secret := provider.Part{Kind: provider.Reasoning, Text: "secret", Bound: true}
			r := newRig(t, "a", "b").script("a", reads(35_000, secret, call(1)), reads(60_000, secret, call(2)), says("done"))
			r.summarizer = c.summarizer
			r.prompt("the task", protocol.Completed)
			equal(t, "requests", r.asked(), "a a a* a")
			equal(t, "events", r.shown(), []string{"context_break", "text done"})
			contains(t, r.requests[2].Messages[0].Text(), "the task", `lookup {"n":1}`, "found found")
			contains(t, r.last().Messages[0].Text(), summaryHeading+c.want)
			equal(t, "rest", sketch(r.last())[1:], []string{
				"text the task", `call {"n":2}`, "result found found found found found found foun", "text " + continuationPrompt,
			})
			for _, req := range r.requests[2:] {
				if all := fmt.Sprint(req.Messages); strings.Contains(all, "secret") || strings.Contains(all, "it was") {
					t.Fatalf("holds reasoning or an error: %s", all)
				}
			}
		})
	}
}

func TestARequestIsFittedToTheModelAboutToBeUsed(t *testing.T) {
	r := newRig(t, "a", "b").script("a", reads(1, call(1)), reads(1, call(2)), fails(protocol.ClassAuth)).script("b", says("done"))
	r.config.Providers[1].Model.Window = 4000
	r.tool = returns("head" + strings.Repeat("é", 40_000) + "tail")
	r.prompt("go", protocol.Completed)
	equal(t, "requests", r.asked(), "a a a b* b")
	for _, req := range r.requests[3:] {
		if size := requestSize(req); size > 4*4000 {
			t.Fatalf("sent %d bytes to a 4,000 token window", size)
		}
	}
	contains(t, r.last().Messages[3].Parts[0].Text, "headé", "é"+clipMark+"é", "étail")
	equal(t, "breaks", r.State().MidturnBreaks, 0)
	equal(t, "stored result", len(r.State().History[4].Text), 80_008)
}

func TestOverflowShrinksUntilTheRequestFits(t *testing.T) {
	limited := func(next provider.Backend) provider.Backend {
		return func(ctx context.Context, req provider.Request, emit func(provider.Event)) (provider.Reply, error) {
			if requestSize(req) > 5000 {
				return fails(protocol.ClassOverflow)(ctx, req, emit)
			}
			return next(ctx, req, emit)
		}
	}
	r := newRig(t, "a").script("a", reads(1, call(1)), reads(1, call(2)), limited(says("done")))
	r.config.Providers[0].Model.Window, r.config.Retry.MaxAttempts = 0, 1
	r.tool, r.summarizer = returns(strings.Repeat("x", 400_000)), limited(says("the gist"))
	r.prompt("go", protocol.Completed)
	for i := 2; i < len(r.requests)-1; i++ {
		if refused, next := requestSize(r.requests[i]), requestSize(r.requests[i+1]); refused > 5000 && next >= refused {
			t.Fatalf("request %d overflowed at %d bytes, and the next has %d", i, refused, next)
		}
	}
	equal(t, "events", r.shown(), []string{"text done"})
}

func TestEndlessOverflowFailsClearly(t *testing.T) {
	r := newRig(t, "a").script("a", reads(1, call(1)), fails(protocol.ClassOverflow))
	r.config.Providers[0].Model.Window, r.tool = 0, returns(strings.Repeat("x", 4<<20))
	equal(t, "class", r.prompt("go", protocol.Failed).Error.Class, protocol.ClassOverflow)
	equal(t, "requests", len(r.requests), 2+maxOverflowRebuilds)
}

func TestPropertyClip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole, limit := rapid.StringN(0, 60, -1).Draw(t, "text"), rapid.IntRange(0, 80).Draw(t, "limit")
		got := clip(whole, limit)
		if len(got) > limit || !utf8.ValidString(got) || len(whole) <= limit && got != whole {
			t.Fatalf("got %q", got)
		}
	})
}
