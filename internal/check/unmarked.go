package check

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/printed"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
)

// These checks follow a cut reply by its own text, in traffic that has no markers. Where the harness
// plays the model, the checks of the history and of the answer see the same harm more exactly.

var cutCallAnswered = spec.Kind{
	ID: "cut-call-answered", Requirement: "CORE-5", Severity: spec.Critical,
	Title: "A call that was cut short is given a result, as if it had run",
	Why:   "The history shows that a tool ran on arguments which the model never finished, such as 12 for 1250.",
	Fix:   toolRanOnCutArguments.Fix,
}

var cutCallCheck = Check{Kinds: kinds(cutCallAnswered), Needs: needs(timeline.Wire), Run: checkCutCalls}

var joinedAnswerCheck = Check{Kinds: kinds(attemptsJoined), Needs: needs(timeline.Outcomes), Run: checkJoinedAnswers}

func checkCutCalls(j *judge) {
	for _, p := range j.Prompts {
		for _, thread := range j.Threads(p) {
			for i := 1; i < len(thread) && !j.Saw(timeline.Script); i++ {
				if cut := thread[i-1]; !cut.Usable() && cut.Sent.Output {
					checkCutCall(j, cut, thread[i])
				}
			}
		}
	}
}

func checkCutCall(j *judge, cut, r *timeline.Request) {
	for i, issued := range cut.Reply.Parts {
		hasID := func(part wire.Part) bool { return part.ID == issued.ID }
		if issued.Kind != wire.Call || issued.ID == "" || slices.Contains(cut.Sent.Whole, i) ||
			slices.ContainsFunc(timeline.Parts(cut.Request, wire.Call), hasID) {
			continue
		}
		calls, results := timeline.Parts(r.Request, wire.Call), timeline.Parts(r.Request, wire.Result)
		call, result := slices.IndexFunc(calls, hasID), slices.IndexFunc(results, hasID)
		if call < 0 || result < 0 || saysNotRun(results[result]) {
			continue
		}
		// Only the end of the call was lost if all its arguments came. Whatever else the history keeps, be it
		// patched, emptied or as it came, the result says that the tool ran.
		kept := calls[call].Arguments
		if !json.Valid([]byte(issued.Arguments)) || !timeline.SameJSON(kept, issued.Arguments) {
			j.flag(cutCallAnswered, r.Received,
				"Request %d gives a result for %s with %s, but the provider never finished that call (%s).",
				r.Number, visible(clip.Text(issued.Name, 40)), visible(clip.Text(kept, 160)), trouble(cut))
		}
	}
}

// standIn matches the results that clients make up for a call which they did not run, where those name no error.
var standIn = regexp.MustCompile(`(?i)abort|cancell?ed|interrupt|skipp|discard|ignored|rejected|denied|n't|never`)

func saysNotRun(result wire.Part) bool {
	return result.IsError || printed.TellsOfTrouble(result.Text, "", "") || standIn.MatchString(result.Text)
}

func checkJoinedAnswers(j *judge) {
	for _, p := range j.Prompts {
		work := j.Work(p)
		if j.Saw(timeline.Script) || !p.Completed() || len(work) == 0 || !last(work).Usable() {
			continue
		}
		final, outcome := last(work), p.Outcome()
		rest := outcome.Text
		for _, r := range work {
			if r.Usable() {
				rest = strings.Replace(rest, strings.TrimSpace(r.Text()), "", 1)
			}
		}
		for _, r := range work {
			// A runtime may ask the model to go on from a cut, and then rightly joins the two.
			text := strings.TrimSpace(r.Sent.Text)
			if !r.Usable() && len(text) >= leastRelayed && strings.Contains(rest, text) &&
				strings.Contains(outcome.Text, strings.TrimSpace(final.Text())) &&
				!strings.Contains(timeline.Content(final.Request), text) {
				j.flag(attemptsJoined, outcome.At,
					"The final text joins two attempts: it holds text from request %d, which failed.",
					r.Number).compare("outcome.text", final.Text(), outcome.Text)
			}
		}
	}
}
