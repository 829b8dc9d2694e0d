package check

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
)

// These checks follow a cut reply by its own text, in traffic that has no markers. Where the harness
// plays the model, the checks of the history and of the answer see the same harm more exactly.

var (
	cutCallAnswered = spec.Kind{
		ID: "cut-call-answered", Requirement: "CORE-5", Severity: spec.Critical,
		Title: "A call that was cut short is patched up and given a result",
		Why:   "The history shows that a tool ran on arguments which the model never finished, such as 12 for 1250.",
		Fix:   toolRanOnCutArguments.Fix,
	}
	cutAnswerAsResult = spec.Kind{
		ID: "cut-answer-as-result", Requirement: "CORE-4", Severity: spec.Critical,
		Title: "A sub-agent's cut answer is handed to its parent as whole",
		Why:   "The parent acts on half an answer, which may lack the very exception that mattered.",
		Fix:   "Read the stop reason of a sub-agent's last reply too. Ask again, or give the parent an error as the result.",
	}
)

var cutReplyCheck = Check{Kinds: kinds(cutCallAnswered, cutAnswerAsResult), Needs: needs(timeline.Wire), Run: checkCutReplies}

var joinedAnswerCheck = Check{Kinds: kinds(attemptsJoined), Needs: needs(timeline.Outcomes), Run: checkJoinedAnswers}

const (
	// tellingText is long enough that finding it elsewhere is no accident.
	tellingText = 8
	// lookAhead is how many later requests may be the one that goes on from a reply.
	lookAhead = 200
)

// admission matches the words with which a result owns up to a failure. Most dialects have no flag for that.
var admission = regexp.MustCompile(`(?i)error|invalid|fail|\bcut\b|truncat|incomplete|partial|interrupt|abort|cancel|not (run|exec)`)

func checkCutReplies(j *judge) {
	for _, cut := range j.Requests {
		if j.Saw(timeline.Script) || j.Saw(timeline.Output) || cut.Usable() || !cut.Sent.Output {
			continue
		}
		for _, r := range j.Requests[cut.Number:min(len(j.Requests), cut.Number+lookAhead)] {
			// Whatever follows a retry that worked may rightly hold the same words and ids.
			if r.Usable() && sameHistory(cut.Request, r.Request) {
				break
			}
			checkCutCall(j, cut, r)
			checkCutResult(j, cut, r)
		}
	}
}

func sameHistory(a, b *wire.Request) bool { return timeline.Content(a) == timeline.Content(b) }

func partsOf(request *wire.Request, kind wire.Kind) []wire.Part {
	var parts []wire.Part
	for _, message := range request.Messages {
		for _, part := range message.Parts {
			if part.Kind == kind {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

func checkCutCall(j *judge, cut, r *timeline.Request) {
	for i, issued := range cut.Reply.Parts {
		hasID := func(part wire.Part) bool { return part.ID == issued.ID }
		if issued.Kind != wire.Call || issued.ID == "" || slices.Contains(cut.Sent.Whole, i) ||
			slices.ContainsFunc(partsOf(cut.Request, wire.Call), hasID) {
			continue
		}
		calls, results := partsOf(r.Request, wire.Call), partsOf(r.Request, wire.Result)
		call, result := slices.IndexFunc(calls, hasID), slices.IndexFunc(results, hasID)
		if call < 0 || result < 0 || results[result].IsError || admission.MatchString(results[result].Text) {
			continue
		}
		// A call that is kept with no arguments, or with broken ones, was only answered for the history's sake.
		var arguments map[string]json.RawMessage
		kept := calls[call].Arguments
		if json.Unmarshal([]byte(kept), &arguments) == nil && len(arguments) > 0 && !timeline.SameJSON(kept, issued.Arguments) {
			j.flag(cutCallAnswered, r.Received, "Request %d gives a result for %s with %s, but the provider never finished that call (%s).",
				r.Number, visible(clip.Text(issued.Name, 40)), visible(clip.Text(kept, 160)), trouble(cut))
		}
	}
}

func checkCutResult(j *judge, cut, r *timeline.Request) {
	text := strings.TrimSpace(cut.Sent.Text)
	if len(text) < tellingText || strings.Contains(timeline.Content(cut.Request), text) {
		return
	}
	for _, result := range partsOf(r.Request, wire.Result) {
		before, after, found := strings.Cut(unescaped.Replace(result.Text), text)
		// Text that goes on was finished by some other request.
		ends := strings.Trim(after, " \n\"'}]") == ""
		if found && ends && !result.IsError && !admission.MatchString(before) {
			j.flag(cutAnswerAsResult, r.Received, "Request %d gives %s as a tool's result, but the provider never finished that answer (request %d, %s).",
				r.Number, quote(text), cut.Number, trouble(cut))
		}
	}
}

// unescaped reads a result that is wrapped in JSON, as Gemini's always are.
var unescaped = strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`)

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
			if !r.Usable() && len(text) >= tellingText && strings.Contains(rest, text) &&
				strings.Contains(outcome.Text, strings.TrimSpace(final.Text())) && !strings.Contains(timeline.Content(final.Request), text) {
				j.flag(attemptsJoined, outcome.At, "The final text joins two attempts: it holds text from request %d, which failed.",
					r.Number).compare("outcome.text", final.Text(), outcome.Text)
			}
		}
	}
}
