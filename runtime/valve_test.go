package runtime

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

// TestMain seeds the properties. Pass -rapid.seed=0 for a random seed.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
	}
	// Fuzzing leaves the signal goroutine running.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("os/signal.NotifyContext.func1"))
}

func TestTrigger(t *testing.T) {
	for _, c := range []struct{ window, ceiling, percent, want int }{
		{1_000_000, 0, 0, 180_000}, {200_000, 0, 0, 130_000}, {312_000, 0, 0, 180_000}, {276_923, 0, 0, 179_999},
		{250_000, 45_000, 0, 45_000}, {450_000, 81_000, 0, 81_000}, {0, 0, 0, 180_000}, {32_768, 0, 50, 16_384},
	} {
		equal(t, fmt.Sprint(c), Trigger(c.window, protocol.Context{Ceiling: c.ceiling, TriggerPercent: c.percent}), c.want)
	}
}

// In breaks, x marks each reading that breaks a turn.
var readingSequences = map[string]struct {
	ceiling  int
	readings []int
	breaks   string
}{
	"crossing":            {45_000, []int{35_000, 60_000, 90_000}, ".x."},
	"control":             {180_000, []int{35_000, 60_000, 90_000}, "..."},
	"growth":              {45_000, []int{90_000, 120_000, 150_000, 200_000, 400_000}, ".x..."},
	"two turns":           {45_000, []int{35_000, 60_000, 20_000, 60_000}, ".x.x"},
	"at the trigger":      {45_000, []int{44_999, 45_000}, ".x"},
	"under the trigger":   {45_000, []int{1, 44_999}, ".."},
	"too little growth":   {45_000, []int{50_000, 69_999}, ".."},
	"enough growth":       {45_000, []int{50_000, 70_000}, ".x"},
	"dips under":          {45_000, []int{50_000, 40_000, 46_000}, "..x"},
	"nothing shrank":      {45_000, []int{35_000, 60_000, 60_000, 10_000, 99_000}, ".x..."},
	"shrank a little":     {45_000, []int{35_000, 60_000, 59_999, 79_998, 79_999}, ".x..x"},
	"first reading alone": {45_000, []int{240_000}, "."},
}

func TestValveReadingSequences(t *testing.T) {
	for name, c := range readingSequences {
		var valve Valve
		var got string
		for _, reading := range c.readings {
			if valve.Observe(reading, c.ceiling) {
				got, valve = got+"x", Valve{Cause: reading}
			} else {
				got += "."
			}
		}
		equal(t, name, got, c.breaks)
	}
}

func TestSessionReadingSequences(t *testing.T) {
	for name, c := range readingSequences {
		t.Run(name, func(t *testing.T) {
			var script []provider.Backend
			want := []protocol.Event{}
			for i, reading := range c.readings {
				script = append(script, reads(reading, call(i)))
				if c.breaks[i] == 'x' {
					want = append(want, protocol.Event{Session: "s", Type: protocol.EventContextBreak, Reading: reading, Continuation: continuationPrompt})
				}
			}
			r := newRig(t, "a").script("a", append(script, says("done"))...)
			r.config.Providers[0].Model.Window, r.config.Context.Ceiling = 1_000_000, c.ceiling
			r.prompt("go", protocol.Completed)
			equal(t, "breaks", r.eventsOf(protocol.EventContextBreak), want)
			equal(t, "count", r.State().MidturnBreaks, len(want))
			equal(t, "requests", strings.ReplaceAll(r.asked(), " ", ""), strings.NewReplacer(".", "a", "x", "aa*").Replace(c.breaks)+"a")
			equal(t, "whole history", len(r.State().History), 2*len(c.readings)+2)
		})
	}
}

func TestPropertyATurnBreaksAtMostOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tokens := rapid.Map(rapid.IntRange(1, 40), func(n int) int { return n * 5000 })
		valve, trigger := Valve{Cause: rapid.OneOf(rapid.Just(0), tokens).Draw(t, "cause")}, tokens.Draw(t, "trigger")
		broken := false
		for _, reading := range rapid.SliceOfN(tokens, 2, 20).Draw(t, "readings") {
			if valve.Observe(reading, trigger) {
				if broken || reading < trigger {
					t.Fatalf("broke again, or under the trigger, at %d", reading)
				}
				broken = true
			}
		}
	})
}

func TestPropertyABreakHasAContinuationOrAFinalAnswer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := newRig(t, "a").open()
		for range rapid.IntRange(1, 3).Draw(t, "prompts") {
			steps := rapid.IntRange(1, 12).Draw(t, "steps")
			var script []provider.Backend
			for i := range steps {
				part := call(i)
				if i == steps-1 {
					part = text("done")
				}
				// The last two digits of a reading tell its step.
				script = append(script, reads(rapid.IntRange(1, 9).Draw(t, "reading")*10_000+i, part))
			}
			r.events, r.requests = nil, nil
			r.script("a", script...).prompt("go", protocol.Completed)
			var work []provider.Request
			for _, req := range r.requests {
				if len(req.Tools) > 0 {
					work = append(work, req)
				}
			}
			pending := false
			for _, e := range r.eventsOf(protocol.EventContextBreak) {
				step := e.Reading % 100
				pending = step == steps-1
				equal(t, "no continuation", e.Continuation == "", pending)
				if !pending {
					next := work[step+1].Messages
					equal(t, "next request's last message", next[len(next)-1].Text(), e.Continuation)
				}
			}
			equal(t, "needs rebuild", r.State().NeedsRebuild, pending)
		}
	})
}

func TestBreakAtAFinalAnswerRebuildsForTheNextPrompt(t *testing.T) {
	r := newRig(t, "a").script("a", reads(35_000, call(1)), reads(60_000, text("done")))
	r.prompt("first", protocol.Completed)
	equal(t, "requests", r.asked(), "a a")
	r.prompt("second", protocol.Completed)
	equal(t, "rebuilt", sketch(r.last()), []string{"text Earlier work:\nthe gist", "text second"})
	equal(t, "breaks", r.State().MidturnBreaks, 1)
}

func TestContinuationCapLeavesTheContinuationPending(t *testing.T) {
	low, high := reads(35_000, call(1)), reads(60_000, call(2), provider.Part{Kind: provider.Compaction})
	r := newRig(t, "a").script("a", low, high, low, high, says("done"))
	r.config.Context.MaxContinuations = 1
	equal(t, "error", *r.prompt("go", protocol.Incomplete).Error, protocol.Error{
		Message: "the prompt reached its limit of 1 continuations", Class: protocol.ClassLimit,
		MidturnBreaks: new(2), ProviderCompactions: new(2), NeedsRebuild: true,
	})
	equal(t, "events", r.shown(), []string{"context_break", "context_break", "warning continuation_cap"})
	outcome, err := r.Start(context.Background(), protocol.Prompt{Continue: true})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "text", (<-outcome).Text, "done")
	_, err = r.Start(context.Background(), protocol.Prompt{Continue: true})
	equal(t, "field", refusal(t, err).Field, "continue")
}

func TestTheEstimateStandsInForMissingUsage(t *testing.T) {
	r := newRig(t, "a").script("a", reads(0, call(1)), reads(0, call(2)), reads(0, call(3)), reads(0, text("done")))
	r.tool = returns(strings.Repeat("word", 25_000))
	r.prompt("go", protocol.Completed)
	equal(t, "events", r.shown(), []string{"warning no_usage", "context_break", "text done", "warning no_usage"})
}

func TestAReadingIsJudgedAgainstTheModelThatGaveIt(t *testing.T) {
	r := newRig(t, "a", "b").script("a", reads(5000, call(1)), fails(protocol.ClassAuth)).script("b", reads(7000, call(2)), says("done"))
	r.config.Providers[1].Model.Window = 10_000
	r.prompt("go", protocol.Completed)
	equal(t, "requests", r.asked(), "a a b b* b")
}
