package runtime

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

func TestRebuiltRequest(t *testing.T) {
	const digested = `called lookup {"n":1}`
	for name, c := range map[string]struct {
		summarizer  provider.Backend
		want, asked string
	}{
		"summary":        {says("the gist"), "the gist", "a*"},
		"failed":         {fails(protocol.ClassServer), digested, "a* a* a*"},
		"refused":        {fails(protocol.ClassRefusal), digested, "a*"},
		"reasoning only": {reads(1, provider.Part{Kind: provider.Reasoning, Text: "secret"}), digested, "a* a* a*"},
		"a call":         {reads(1, text("Let me see."), call(9)), digested, "a*"},
		"empty":          {says(""), digested, "a* a* a*"},
		"cut":            {replies(provider.Reply{Parts: []provider.Part{text("the gi")}, Truncated: true}), digested, "a*"},
	} {
		t.Run(name, func(t *testing.T) {
			secret := provider.Part{Kind: provider.Reasoning, Text: "secret", Bound: true}
			r := newRig(t, "a", "b").script("a", reads(35_000, secret, call(1)), reads(60_000, secret, call(2)), says("done"))
			r.summarizer = c.summarizer
			r.prompt("the task", protocol.Completed)
			equal(t, "requests", r.asked(), "a a "+c.asked+" a")
			equal(t, "warned", slices.Contains(r.shown(), "warning history_dropped"), name != "summary")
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
	equal(t, "events", slices.Compact(r.shown()), []string{"warning history_dropped", "text done"})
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

// breaking is a task whose second step breaks the turn.
func breaking(r *rig) *rig {
	return r.script("a", reads(35_000, call(1)), reads(60_000, call(2)), says("done"))
}

func TestAFailedSummaryIsAskedForAgain(t *testing.T) {
	r := breaking(newRig(t, "a"))
	r.summarizer = func(ctx context.Context, req provider.Request, emit func(provider.Event)) (provider.Reply, error) {
		r.summarizer = says("the gist")
		return fails(protocol.ClassOverloaded)(ctx, req, emit)
	}
	r.prompt("go", protocol.Completed)
	equal(t, "summary", r.last().Messages[0].Text(), summaryHeading+"the gist")
	equal(t, "events", r.shown(), []string{"context_break", "text done"})
}

func TestTheUsersWordsOutliveEveryFailedSummary(t *testing.T) {
	rule := strings.Repeat("Some background. ", 20) + "Never touch prod. " + strings.Repeat("More background. ", 20)
	for name, c := range map[string]struct {
		summarizer provider.Backend
		result     int
	}{
		"failed":      {fails(protocol.ClassOverloaded), 5000},
		"too long":    {says(strings.Repeat("long ", 50_000)), 5000},
		"little work": {fails(protocol.ClassOverloaded), 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "a").script("a", says("ok"))
			r.summarizer, r.tool = c.summarizer, returns(strings.Repeat("r", c.result))
			r.prompt(rule, protocol.Completed)
			for i := range 3 {
				breaking(r).prompt(fmt.Sprint("task ", i), protocol.Completed)
				contains(t, r.last().Messages[0].Text(), rule)
				equal(t, "warnings", len(r.eventsOf(protocol.EventWarning)), i+1)
			}
		})
	}
}

func TestALongPromptIsCutBeforeAShortOneAndThatIsSaid(t *testing.T) {
	r := newRig(t, "a").script("a", says("ok"))
	r.summarizer = fails(protocol.ClassAuth)
	for _, prompt := range []string{strings.Repeat("log ", 20_000), "Never touch prod.", strings.Repeat("log ", 20_001)} {
		r.prompt(prompt, protocol.Completed)
	}
	breaking(r).prompt("go", protocol.Completed)
	contains(t, r.last().Messages[0].Text(), "Never touch prod.", clipMark)
	contains(t, r.eventsOf(protocol.EventWarning)[0].Message, "it was auth", "earlier prompts were cut")
}

func TestACancelDuringASecondCompactionChangesNothing(t *testing.T) {
	timed(t, "cancel", func(t *testing.T) {
		r := breaking(newRig(t, "a"))
		r.prompt("first", protocol.Completed)
		r.summarizer = hangs
		time.AfterFunc(time.Second, r.Cancel)
		breaking(r).prompt("second", protocol.Cancelled)
		synctest.Wait() // the cancelled request may still be reading the script
		r.summarizer = says("the new gist")
		r.script("a", says("hi")).prompt("third", protocol.Completed)
		contains(t, r.requests[len(r.requests)-2].Messages[0].Text(), "the gist", "first", "second", `{"n":1}`)
	})
}
