package check

import (
	"strings"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	answerAltered = spec.Kind{
		ID: "answer-altered", Requirement: "CORE-1", Severity: spec.Critical,
		Title: "The answer is not what the provider said",
		Why:   "Text is lost, repeated or corrupted, and the result still looks whole.",
		Fix: "Read the stream with a real SSE parser, decode UTF-8 across reads, and append each delta once, " +
			"without trimming it.",
	}
	attemptsJoined = spec.Kind{
		ID: "attempts-joined", Requirement: "FALLBACK-6", Severity: spec.Critical,
		Title: "A failed attempt's text is joined to the next attempt's",
		Why:   "The user gets the start of one answer and the whole of another as a single text.",
		Fix:   "Start each attempt with an empty buffer, and withdraw what was shown of the last. Or fail once output has begun.",
	}
	wrongProviderNamed = spec.Kind{
		ID: "wrong-provider-named", Requirement: "FALLBACK-5", Severity: spec.Minor,
		Title: "The outcome names the wrong provider or model",
		Why:   "Cost and quality are booked to a model that did not answer, and outages go unseen.",
		Fix:   "Take the names from the attempt that succeeded.",
	}
)

var answerCheck = Check{
	Kinds: kinds(answerAltered, attemptsJoined, wrongProviderNamed),
	Needs: needs(timeline.Outcomes, timeline.Script), Run: checkAnswers,
}

// checkAnswers holds the outcome of a prompt that rightly completed to its last reply.
func checkAnswers(j *judge) {
	j.unreadable[wrongProviderNamed.ID] = j.Saw(timeline.Gateway)
	for _, p := range j.Prompts {
		work := j.Work(p)
		final := last(work)
		checkTextIsOwn(j, p)
		if p.Completed() && !p.Interrupted() && final != nil && final.Usable() && len(final.Calls) == 0 {
			checkFinalText(j, p, work)
			// A gateway's reply has no agreed place for who answered, and its model may be an alias.
			if !j.Saw(timeline.Gateway) {
				checkWhoAnswered(j, p, final)
			}
		}
	}
}

// checkTextIsOwn finds an earlier answer in the outcome of a prompt that got none.
func checkTextIsOwn(j *judge, p *timeline.Prompt) {
	if p.Completed() || p.Continue {
		return
	}
	outcome := p.Outcome()
	for _, r := range j.Requests {
		if r.Prompt < p.Number && r.Marker != "" && strings.Contains(outcome.Text, r.Marker) {
			j.flag(answerAltered, outcome.At, "The outcome of prompt %d gives the text of prompt %d as its own.", p.Number, r.Prompt)
		}
	}
}

// checkFinalText accepts the last reply's text, alone or after that of earlier replies which stand.
func checkFinalText(j *judge, p *timeline.Prompt, work []*timeline.Request) {
	outcome, answer := p.Outcome(), last(work).Text()
	rest, endsWell := strings.CutSuffix(strings.TrimSpace(outcome.Text), strings.TrimSpace(answer))
	for _, r := range work[:len(work)-1] {
		if j.stands(r) {
			rest = strings.Replace(rest, strings.TrimSpace(r.Text()), "", 1)
		} else if strings.Contains(rest, r.Marker) {
			j.flag(attemptsJoined, outcome.At, "The final text joins two attempts: it holds text from request %d, which failed.",
				r.Number).compare("outcome.text", answer, outcome.Text)
			return
		}
	}
	if !endsWell || strings.TrimSpace(rest) != "" {
		j.flag(answerAltered, outcome.At, "The final text of prompt %d is not what the provider said.", p.Number).
			during(j.framing(p)).compare("outcome.text", answer, outcome.Text)
	}
}

func checkWhoAnswered(j *judge, p *timeline.Prompt, final *timeline.Request) {
	outcome := p.Outcome()
	if j.has(protocol.CanFallback) && !j.listedTwice(final) && outcome.Provider != final.Provider {
		j.flag(wrongProviderNamed, outcome.At, "The outcome names %s as who answered, but it was the %s.",
			quote(outcome.Provider), final.Provider)
	}
	// A provider may answer under a dated name of the model, which starts with the one asked for.
	if outcome.Model != "" && outcome.Model != final.Request.Model && !isDatedName(outcome.Model, final.Request.Model) {
		j.flag(wrongProviderNamed, outcome.At, "The outcome names the model %s, but %s answered.",
			quote(outcome.Model), final.Request.Model)
	}
}

func isDatedName(name, model string) bool {
	date, found := strings.CutPrefix(name, model+"-")
	return found && strings.Trim(date, "0123456789-") == ""
}
