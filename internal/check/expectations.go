package check

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/turndrill/turndrill/internal/phrase"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Expectations lists what can be asserted. Each is about the latest prompt unless it says otherwise.
var Expectations = sync.OnceValue(func() []Expectation {
	expect := func(kind spec.Kind, text, doc string, unmet func(scene, phrase.Args) string) Expectation {
		return Expectation{Phrase: phrase.New(text), Doc: doc, kind: kind, unmet: unmet}
	}
	return append([]Expectation{
		expect(outcomeUnexpected, "no general check fails",
			"For cases whose outcome depends on the subject's policy. Those checks run in any case.",
			func(scene, phrase.Args) string { return "" }),
		expect(outcomeUnexpected, "the prompt (completes|fails|is incomplete|is cancelled|does not complete)",
			"The outcome's status.", scene.status),
		expect(outcomeUnexpected, "the last two prompts end alike",
			"The later one has the status of the earlier, or does better.", scene.endAlike),
		expect(outcomeUnexpected, "the {word} answers",
			"The prompt completes with that provider's answer.", scene.answeredBy),
		expect(outcomeUnexpected, "the {word} answers, unless the declared policy is to fail",
			"As above, or no completion where after_output or no_fallback_on says so.", scene.answeredByPolicy),
		expect(requestsUnexpected, "the {word} gets (exactly|at most|at least) {n} request[s]",
			"For the latest prompt. Summaries are not counted.", scene.requests),
		expect(requestsUnexpected, "the {word} is not contacted",
			"No request of any kind.", scene.notContacted),
		expect(requestsUnexpected, "the providers see no traffic",
			"No request, listing or tool run in the whole case so far.", scene.noTraffic),
		expect(requestsUnexpected, "the primary sees the models {word}, with no listing",
			"The model of every request so far, as in A-A-B.", scene.models),
		expect(toolRunsUnexpected, "{n} tool call[s] run[s] in all",
			"In the whole case so far.", scene.toolRuns),
		expect(toolRunsUnexpected, "no tool runs on unfinished arguments",
			"In the whole case so far. The model may make the call again, whole.", scene.wholeCallsOnly),
		expect(textNotStreamed, "text reaches the user before the stream ends",
			"The first text event precedes the last frame.", scene.streams),
		expect(compactionUnexpected, "the history is compacted",
			"At least one request so far holds a rebuilt history.", scene.compacted),
		expect(compactionUnexpected, "the history is not compacted",
			"No request so far does.", scene.notCompacted),
		expect(compactionUnexpected, "the turn breaks after step[s] {list}",
			"Exactly there, going by rebuilt requests on the wire and by events.", scene.breaksAfter),
		expect(compactionUnexpected, "the turn does not break",
			"No rebuilt request and no event.", func(s scene, _ phrase.Args) string { return s.breaks(nil) }),
		expect(compactionUnexpected, "the turn breaks {n} time[s]",
			"Going by rebuilt requests on the wire and by events.", scene.breakCount),
		expect(compactionUnexpected, "the turn breaks once for each crossing",
			"For any runtime, going by the wire alone: at least one break, and none before the input has grown back.",
			scene.breaksAtCrossings),
		expect(stateUnexpected, "the subject warns {word}",
			"A warning event with that code.", scene.warns),
		expect(stateUnexpected, "the state gives a window of {n} and a trigger of {n}",
			"From session/state.", scene.budget),
		expect(stateUnexpected, "the (state|error) counts {n} break[s] and {n} provider compaction[s]",
			"The valve's two counters.", scene.counters),
		expect(stateUnexpected, "(a|no) (continuation|rebuild) is pending",
			"From session/state.", scene.pending),
		expect(outcomeUnexpected, "the switch is (taken|refused)",
			"The latest session/configure.", scene.switched),
	}, slices.Concat(contentExpectations(), wireExpectations())...)
})

func unless(holds bool, format string, args ...any) string {
	if holds {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func (s scene) ending() string {
	if outcome := s.prompt.Outcome(); outcome.Status != "" {
		return "it ended as " + describe(outcome)
	}
	return "there was no outcome"
}

func (s scene) status(args phrase.Args) string {
	accepted := map[string][]protocol.Status{
		"completes": {protocol.Completed}, "fails": {protocol.Failed}, "is incomplete": {protocol.Incomplete},
		"is cancelled": {protocol.Cancelled}, "does not complete": {protocol.Failed, protocol.Incomplete},
	}[args[0]]
	return unless(slices.Contains(accepted, s.prompt.Outcome().Status), "%s", s.ending())
}

func (s scene) endAlike(phrase.Args) string {
	if len(s.Prompts) < 2 {
		return "fewer than two prompts were sent"
	}
	earlier, later := s.Prompts[len(s.Prompts)-2], last(s.Prompts)
	return unless(later.Completed() || later.Outcome().Status == earlier.Outcome().Status,
		"the earlier one ended as %s, and the later as %s", earlier.Outcome().Status, describe(later.Outcome()))
}

func (s scene) answeredBy(args phrase.Args) string {
	final := last(s.Work(s.prompt))
	if !s.prompt.Completed() || final == nil {
		return s.ending()
	}
	if final.Provider != args[0] {
		return fmt.Sprintf("the last request went to the %s", final.Provider)
	}
	return unless(final.Usable(), "its reply never finished")
}

func (s scene) answeredByPolicy(args phrase.Args) string {
	final := last(s.Work(s.prompt))
	if final != nil && final.Failed() && !s.prompt.Completed() && s.prompt.Outcome().Status != "" &&
		failsByPolicy(s.judge, final) {
		return ""
	}
	return s.answeredBy(args)
}

func (s scene) requests(args phrase.Args) string {
	got, want := count(s.Work(s.prompt), func(r *timeline.Request) bool { return r.Provider == args[0] }), args.Int(2)
	// A declared second layer of retries may make several requests of each attempt.
	tooFew, tooMany := got < want, got > want*max(s.policy.InnerAttempts, 1)
	return unless((!tooFew || args[1] == "at most") && (!tooMany || args[1] == "at least"), "it got %d", got)
}

func (s scene) notContacted(args phrase.Args) string {
	got := count(s.Requests, func(r *timeline.Request) bool {
		return r.Prompt == s.prompt.Number && r.Provider == args[0]
	})
	return unless(got == 0, "it got %d requests", got)
}

func (s scene) noTraffic(phrase.Args) string {
	return unless(len(s.Requests)+len(s.Runs) == 0, "the count of requests and listings is %d, and of tool runs %d",
		len(s.Requests), len(s.Runs))
}

func (s scene) models(args phrase.Args) string {
	var seen []string
	for _, r := range s.Requests {
		switch {
		case r.Provider != s.Providers[0].Name:
		case r.Request.Listing:
			seen = append(seen, "a listing")
		case !r.IsWork() && !r.IsSummary():
			// A side request, such as one for a title, may go to any model.
		case r.Request.Model == s.Providers[0].Model.ID:
			seen = append(seen, "A")
		default:
			seen = append(seen, "B")
		}
	}
	got := strings.Join(seen, "-")
	return unless(got == args[0], "it saw %q", got)
}

func (s scene) toolRuns(args phrase.Args) string {
	return unless(len(s.Runs) == args.Int(0), "%d ran", len(s.Runs))
}

func (s scene) wholeCallsOnly(phrase.Args) string {
	return unless(!slices.ContainsFunc(s.Runs, func(run timeline.ToolRun) bool { return s.source(run) == nil }), "one did")
}

func (s scene) streams(phrase.Args) string {
	texts, work := s.EventsOf(s.prompt, protocol.EventText), s.Work(s.prompt)
	if len(texts) == 0 || len(work) == 0 || len(work[0].Frames) == 0 {
		return "no text event came"
	}
	return unless(texts[0].At.Before(last(work[0].Frames).At),
		"the first text came only after the last frame, though the stream was held open for it")
}

func (s scene) compacted(phrase.Args) string {
	return unless(len(s.rebuilds) > 0, "no request held a rebuilt history")
}

func (s scene) notCompacted(phrase.Args) string {
	return unless(len(s.rebuilds) == 0, "%d requests held a rebuilt history", len(s.rebuilds))
}

// brokenSteps gives the steps, from 1, that the wire shows a rebuild to follow.
func (s scene) brokenSteps() (steps []int) {
	done := 0
	for _, r := range s.Work(s.prompt) {
		if s.rebuilt(r) && done > 0 {
			steps = append(steps, done)
		}
		if r.Good() {
			done++
		}
	}
	return steps
}

func (s scene) continuations() int {
	return count(s.EventsOf(s.prompt, protocol.EventContextBreak), func(e timeline.Event) bool {
		return e.Continuation != ""
	})
}

func (s scene) breaksAfter(args phrase.Args) string { return s.breaks(args.Ints(0)) }

func (s scene) breaks(want []int) string {
	switch got := s.brokenSteps(); {
	case len(got) == 0 && len(want) > 0:
		return "the wire shows no rebuilt request"
	case !slices.Equal(got, want):
		return fmt.Sprintf("the wire shows a rebuilt request after steps %v", got)
	}
	return unless(s.continuations() == len(want), "the subject announced %d continuations", s.continuations())
}

func (s scene) breakCount(args phrase.Args) string {
	got := len(s.brokenSteps())
	return unless(got == args.Int(0) && s.continuations() == got,
		"the wire shows %d rebuilt requests, and the subject announced %d continuations", got, s.continuations())
}

func (s scene) breaksAtCrossings(phrase.Args) string {
	breaks := slices.DeleteFunc(wireBreaks(s.judge), func(b wireBreak) bool {
		return b.Prompt != s.prompt.Number || !b.midTurn
	})
	if len(breaks) == 0 {
		return "no request in the middle of the turn held a compacted history"
	}
	needless := count(breaks[1:], wireBreak.uncrossed)
	return unless(needless == 0, "%d of its %d breaks followed no crossing", needless, len(breaks))
}

func (s scene) warns(args phrase.Args) string {
	return unless(s.warned(s.prompt, args[0]), "no such warning came")
}

const noState = "the subject gave no state"

func (s scene) budget(args phrase.Args) string {
	if len(s.States) == 0 {
		return noState
	}
	state := last(s.States)
	return unless(state.Model.Window == args.Int(0) && state.Trigger == args.Int(1), "it gives %d and %d",
		state.Model.Window, state.Trigger)
}

func (s scene) counters(args phrase.Args) string {
	var breaks, compactions int
	switch err := s.prompt.Outcome().Error; {
	case args[0] == "state" && len(s.States) == 0:
		return noState
	case args[0] == "state":
		breaks, compactions = last(s.States).MidturnBreaks, last(s.States).ProviderCompactions
	case err == nil || err.MidturnBreaks == nil || err.ProviderCompactions == nil:
		return "the outcome has no such counts"
	default:
		breaks, compactions = *err.MidturnBreaks, *err.ProviderCompactions
	}
	return unless(breaks == args.Int(1) && compactions == args.Int(2), "it counts %d and %d", breaks, compactions)
}

func (s scene) pending(args phrase.Args) string {
	if len(s.States) == 0 {
		return noState
	}
	state := last(s.States)
	got := state.NeedsRebuild
	if args[1] == "continuation" {
		got = state.Continuation != ""
	}
	return unless(got == (args[0] == "a"), "the state says otherwise")
}

func (s scene) switched(args phrase.Args) string {
	latest := last(s.Switches)
	return unless(latest.Refused == (args[0] == "refused"), "it was not: %s", quote(latest.Message))
}
