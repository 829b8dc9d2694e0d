package check

import (
	"cmp"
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
		usual, text := timeline.Step{}, strings.TrimSpace(cut.Sent.Text)
		if j.Program != nil && j.Program.Healthy != nil && cut.Step > 0 {
			// An answer that the user is shown is judged there, whatever else quotes it.
			if step := j.Program.Healthy.Steps[cut.Step-1]; step.Showing == timeline.NotShown {
				usual = step
			}
		}
		if len(cut.Calls) > 0 && (usual.Use != timeline.Relayed || whole(cut)) {
			continue
		}
		// A stream that broke after all of its text has lost nothing.
		if cut.Failed() && text != "" && text == strings.TrimSpace(cut.Text()) && len(cut.Sent.Whole) > 0 {
			continue
		}
		for _, next := range j.Requests[cut.Number:] {
			if next.Prompt == cut.Prompt {
				checkRelay(j, cut, next, usual)
			}
		}
	}
}

// checkRelay takes what a healthy run does with the same reply, if that is known.
func checkRelay(j *judge, cut, next *timeline.Request, usual timeline.Step) {
	use, text := usual.Use, strings.TrimSpace(cut.Sent.Text)
	handed, found := relayedResult(j.Timeline, cut, next)
	if use == timeline.Quoted {
		handed, found = wire.Part{Text: timeline.Content(next.Request)}, next.Step == usual.HandedTo
	}
	if !found || handed.IsError {
		return
	}
	// Looking for words of trouble is slow on a long result, so it is left until there is something to excuse.
	flag := func(format string, args ...any) {
		if !printed.TellsOfTrouble(handed.Text, usual.Handed, text) {
			j.flag(cutAnswerRelayed, next.Received, format, args...)
		}
	}
	holds := printed.Read(handed.Text)
	// The cut text is the start of the whole one too, which a retry may have brought.
	between := slices.Clone(j.Requests[cut.Number:max(cut.Number, next.Number-1)])
	retries := slices.DeleteFunc(between, func(r *timeline.Request) bool {
		return !r.Usable() || r.Thread != cut.Thread || (len(r.Calls) > 0) != (len(cut.Calls) > 0)
	})
	for _, retry := range retries {
		if holds.Joins(text, retry.Text()) && !strings.Contains(timeline.Content(retry.Request), text) {
			flag("Request %d was cut (%s), and request %d hands on its text joined to "+
				"that of the next attempt: %s.", cut.Number, trouble(cut), next.Number, quote(handed.Text))
		}
		if Showing(holds, retry) != timeline.NotShown {
			return
		}
	}
	switch known := use != timeline.Kept; {
	case holds.Shows(text) && (known || len(text) >= leastRelayed), len(cut.Calls) > 0 && cut.Sent.Output:
		flag("Request %d was cut (%s), and request %d hands on %s as a whole answer.",
			cut.Number, trouble(cut), next.Number, quote(cmp.Or(text, handed.Text)))
	case use == timeline.Relayed && saysNothing(handed):
		flag("Request %d got no answer (%s), and request %d hands on an empty result "+
			"with no word of that.", cut.Number, trouble(cut), next.Number)
	}
}

// saysNothing allows for a result that is wrapped in JSON with its tool's name, as Gemini's are.
func saysNothing(result wire.Part) bool {
	if text := strings.TrimSpace(result.Text); !strings.HasPrefix(text, "{") || !strings.Contains(text, `""`) {
		return text == ""
	}
	gist := printed.Gist(result.Text)
	return gist == "" || gist == result.Name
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
