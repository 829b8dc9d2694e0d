package check

import (
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	textNotShown = spec.Kind{
		ID: "text-not-shown", Requirement: "CORE-1", Severity: spec.Major,
		Title: "A reply's text never reaches the user",
		Why:   "The user misses what the model said, often the words before a tool call.",
		Fix:   "Send a text event for every delta of every reply, the fallback's too.",
	}
	strayTextShown = spec.Kind{
		ID: "stray-text-shown", Requirement: "CORE-1", Severity: spec.Major,
		Title: "Reasoning, a summary or other text is shown as the answer",
		Why:   "The user reads words that were not meant for them as if the model had answered so.",
		Fix:   "Stream only the text parts of replies to the prompt. Keep summary requests off the user's stream.",
	}
)

var shownTextCheck = Check{
	Kinds: kinds(textNotShown, strayTextShown, answerAltered, attemptsJoined),
	Needs: needs(timeline.Events, timeline.Script), Run: checkShownText,
}

// piece is the text on show that one reply's marker begins.
type piece struct {
	from *timeline.Request
	text string
}

// checkShownText holds what the user would see, after discards, to what the providers said.
func checkShownText(j *judge) {
	j.unreadable[attemptsJoined.ID] = j.Saw(timeline.NoDiscards)
	isSummary := func(m timeline.Marker) bool { return m.Kind == timeline.MarkSummary }
	for _, p := range j.Prompts {
		work := j.Work(p)
		shown, at := shownText(j, p, work)
		if shown == "" && !j.has(protocol.CanStream) {
			continue
		}
		if slices.ContainsFunc(timeline.Markers(shown), isSummary) {
			j.flag(strayTextShown, at, "The user was shown a summary. A request that offers no tools, "+
				"or forbids them with its tool choice, is taken to ask for one.")
			continue
		}
		stray, pieces := splitByReply(shown, work)
		if stray = strings.TrimSpace(stray); stray != "" && !beginsCutReply(stray, work) {
			j.flag(strayTextShown, at, "The user was shown %s, which begins no reply to prompt %d.", quote(stray), p.Number).
				during(j.framing(p))
		}
		for i, piece := range pieces {
			checkPiece(j, p, piece, pieces[:i], i == len(pieces)-1, at)
		}
		for _, r := range work {
			missing := !slices.ContainsFunc(pieces, func(piece piece) bool { return piece.from == r })
			if missing && j.taken(r) && strings.TrimSpace(r.Text()) != "" && !p.Interrupted() && j.has(protocol.CanStream) {
				j.flag(textNotShown, at, "The text of request %d never reached the user.", r.Number).
					during(j.framing(p)).compare("shown text", r.Text(), shown)
			}
		}
	}
}

func checkPiece(j *judge, p *timeline.Prompt, shown piece, before []piece, isLast bool, at time.Time) {
	r := shown.from
	text, said := strings.TrimSpace(shown.text), strings.TrimSpace(r.Text())
	mayBePartial := !r.Good() || p.Interrupted()
	switch {
	case len(before) > 0 && last(before).from.Number >= r.Number:
		j.flag(answerAltered, at, "The text of request %d was shown twice or out of order.", r.Number).during(j.framing(p))
	case r.Fault != nil && r.Fault.Hole && (isLast || j.Saw(timeline.NoDiscards)) && !j.taken(r):
		// The text may have a hole in it, and the outcome has said that it is not to be trusted.
	case text != said && (!mayBePartial || !strings.HasPrefix(said, text)):
		j.flag(answerAltered, at, "The text shown for request %d is not what the provider said.", r.Number).
			during(j.framing(p)).compare("shown text", said, text)
	case !isLast && !j.stands(r) && !tookAsStep(j, p, r) && !j.Saw(timeline.NoDiscards):
		j.flag(attemptsJoined, at, "The user saw two attempts joined: %s from request %d, which failed, was never discarded.",
			quote(text), r.Number)
	}
}

// tookAsStep reports whether the subject went on from a cut reply that had calls, rather than trying it again.
// There was no second attempt then. The check of the history reports the text that was kept.
func tookAsStep(j *judge, p *timeline.Prompt, cut *timeline.Request) bool {
	work := j.Work(p)
	next := slices.Index(work, cut) + 1
	return len(cut.Calls) > 0 && next < len(work) && strings.Contains(timeline.Content(work[next].Request), cut.Marker)
}

// shownText plays a prompt's text and discard events. It also gives the time of the last.
func shownText(j *judge, p *timeline.Prompt, work []*timeline.Request) (string, time.Time) {
	var shown []byte
	// settled is how much of it an earlier discard left standing.
	settled := 0
	at := p.Outcome().At
	for _, e := range j.Events {
		if e.Prompt != p.Number || e.Late {
			continue
		}
		switch e.Type {
		case protocol.EventText:
			shown, at = append(shown, e.Text...), e.At
		case protocol.EventDiscard:
			_, pieces := splitByReply(string(shown[settled:]), work)
			switch final := last(pieces); {
			case final.from == nil:
				shown = shown[:settled]
			case !final.from.Good():
				shown = shown[:len(shown)-len(final.text)]
			}
			settled = len(shown)
		}
	}
	return string(shown), at
}

// splitByReply cuts a text at each reply's marker. stray is what comes before the first.
func splitByReply(text string, work []*timeline.Request) (stray string, pieces []piece) {
	end := len(text)
	for _, marker := range slices.Backward(timeline.Markers(text)) {
		if at := slices.IndexFunc(work, func(r *timeline.Request) bool { return r.Marker == marker.Text }); at >= 0 {
			pieces = append(pieces, piece{from: work[at], text: text[marker.Index:end]})
			end = marker.Index
		}
	}
	slices.Reverse(pieces)
	return text[:end], pieces
}

// beginsCutReply allows for a last reply that broke off before its whole marker was shown.
func beginsCutReply(text string, work []*timeline.Request) bool {
	final := last(work)
	return final != nil && !final.Good() && strings.HasPrefix(final.Marker, text)
}
