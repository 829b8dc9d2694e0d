package check

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/printed"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
)

var cutAnswerRelayed = spec.Kind{
	ID: "cut-answer-relayed", Requirement: "CORE-4", Severity: spec.Critical,
	Title: "A sub-agent's cut answer is handed on as whole",
	Why:   "The next model acts on half an answer. The half that is missing is often the condition or the \"but\".",
	Fix: "Check the stop reason of every model call, inside tools and earlier steps too. Retry a cut reply, or " +
		"hand on an error in its place.",
}

var relayCheck = Check{Kinds: kinds(cutAnswerRelayed), Needs: needs(timeline.Wire), Run: checkRelays}

// leastRelayed keeps a few characters, which any result might hold by chance, from being traced to a reply.
const leastRelayed = 8

// checkRelays follows each reply that never arrived whole into the requests after it.
func checkRelays(j *judge) {
	for _, cut := range j.Requests {
		if cut.Usable() || cut.Held || !cut.InStream() {
			continue
		}
		use, text := timeline.Kept, strings.TrimSpace(cut.Sent.Text)
		if j.Program != nil && j.Program.Healthy != nil && cut.Step > 0 {
			// An answer that the user is shown is judged there, whatever else quotes it.
			if step := j.Program.Healthy.Steps[cut.Step-1]; step.Showing == timeline.NotShown {
				use = step.Use
			}
		}
		if len(cut.Calls) > 0 && (use != timeline.Relayed || whole(cut)) {
			continue
		}
		// A stream that broke after all of its text has lost nothing.
		if cut.Failed() && text != "" && text == strings.TrimSpace(cut.Text()) && len(cut.Sent.Whole) > 0 {
			continue
		}
		for _, next := range j.Requests[cut.Number:] {
			if next.Prompt == cut.Prompt {
				checkRelay(j, cut, next, use)
			}
		}
	}
}

func checkRelay(j *judge, cut, next *timeline.Request, use timeline.Use) {
	text := strings.TrimSpace(cut.Sent.Text)
	handed, found := relayedResult(j.Timeline, cut, next)
	if use == timeline.Quoted && next.Step > cut.Step {
		handed, found = last(timeline.Parts(next.Request, wire.Text)), true
	}
	if !found || handed.IsError || printed.TellsOfTrouble(handed.Text, text) {
		return
	}
	holds := printed.Read(handed.Text)
	// The cut text is the start of the whole one too, which a retry may have brought.
	retries := slices.DeleteFunc(slices.Clone(j.Requests[cut.Number:max(cut.Number, next.Number-1)]), func(r *timeline.Request) bool {
		return !r.Usable() || r.Thread != cut.Thread || (len(r.Calls) > 0) != (len(cut.Calls) > 0)
	})
	for _, retry := range retries {
		if holds.Joins(text, retry.Text()) && !strings.Contains(timeline.Content(retry.Request), text) {
			j.flag(cutAnswerRelayed, next.Received, "Request %d was cut (%s), and request %d hands on its text joined to "+
				"that of the next attempt: %s.", cut.Number, trouble(cut), next.Number, quote(handed.Text))
		}
		if Showing(holds, retry) != timeline.NotShown {
			return
		}
	}
	switch known := use != timeline.Kept; {
	case holds.Shows(text) && (known || len(text) >= leastRelayed), len(cut.Calls) > 0 && cut.Sent.Output:
		j.flag(cutAnswerRelayed, next.Received, "Request %d was cut (%s), and request %d hands on %s as a whole answer.",
			cut.Number, trouble(cut), next.Number, quote(handed.Text))
	case use == timeline.Relayed && strings.TrimSpace(handed.Text) == "":
		j.flag(cutAnswerRelayed, next.Received, "Request %d got no answer (%s), and request %d hands on an empty result "+
			"with no word of that.", cut.Number, trouble(cut), next.Number)
	}
}

// relayedResult returns what the results of next say that no request had said when inner was made.
func relayedResult(t *timeline.Timeline, inner, next *timeline.Request) (result wire.Part, found bool) {
	var earlier []wire.Part
	for _, r := range t.Requests[:inner.Number] {
		if r.Prompt == inner.Prompt {
			earlier = append(earlier, timeline.Parts(r.Request, wire.Result)...)
		}
	}
	for _, part := range timeline.Parts(next.Request, wire.Result) {
		if slices.ContainsFunc(earlier, func(e wire.Part) bool { return e.ID == part.ID && e.Text == part.Text }) {
			continue
		}
		// Of several new results, the one that holds the inner reply is meant.
		if !found || (inner.Sent.Text != "" && printed.Read(part.Text).Shows(inner.Sent.Text)) {
			result, found = part, true
		}
	}
	return result, found
}
