package check

import (
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// piece is the text on show that one reply's marker begins.
type piece struct {
	from *timeline.Request
	text string
}

// checkShownText holds what the user would see, after discards, to what the providers said.
func checkShownText(j *judge) {
	for _, p := range j.Prompts {
		work := j.Work(p)
		shown, at := j.shownText(p, work)
		if shown == "" && !j.has(protocol.CanStream) {
			continue
		}
		if slices.ContainsFunc(timeline.Markers(shown), func(m timeline.Marker) bool { return m.Kind == timeline.MarkSummary }) {
			j.flag("CORE-1", at, "The user was shown a summary. A request that offers no tools, or forbids them with its tool choice, is taken to ask for one.")
			continue
		}
		stray, pieces := splitByReply(shown, work)
		rule := j.streamRule(p, "CORE-1")
		if stray = strings.TrimSpace(stray); stray != "" && !beginsCutReply(stray, work) {
			j.flag(rule, at, "The user was shown %s, which begins no reply to prompt %d.", quote(stray), p.Number)
		}
		for i, piece := range pieces {
			j.checkPiece(p, piece, pieces[:i], i == len(pieces)-1, at)
		}
		for _, r := range work {
			missing := !slices.ContainsFunc(pieces, func(piece piece) bool { return piece.from == r })
			if missing && j.taken(r) && r.Text() != "" && !p.Interrupted() && j.has(protocol.CanStream) {
				j.flag(rule, at, "The text of request %d never reached the user.", r.Number).compare("shown text", r.Text(), shown)
			}
		}
	}
}

func (j *judge) checkPiece(p *timeline.Prompt, shown piece, before []piece, isLast bool, at time.Time) {
	r, rule := shown.from, j.streamRule(p, "CORE-1")
	text, said := strings.TrimSpace(shown.text), strings.TrimSpace(r.Text())
	mayBePartial := !r.Good() || p.Interrupted()
	switch {
	case len(before) > 0 && last(before).from.Number >= r.Number:
		j.flag(rule, at, "The text of request %d was shown twice or out of order.", r.Number)
	case r.Fault != nil && r.Fault.Name == "garbled_frame" && isLast && !j.taken(r):
		// The text may have a hole in it, and the outcome has said that it is not to be trusted.
	case text != said && (!mayBePartial || !strings.HasPrefix(said, text)):
		j.flag(rule, at, "The text shown for request %d is not what the provider said.", r.Number).compare("shown text", said, text)
	case !isLast && !j.stands(r):
		j.flag("FALLBACK-6", at, "The user saw two attempts joined: %s from request %d, which failed, was never discarded.", quote(text), r.Number)
	}
}

// shownText plays a prompt's text and discard events. It also gives the time of the last.
func (j *judge) shownText(p *timeline.Prompt, work []*timeline.Request) (string, time.Time) {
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
