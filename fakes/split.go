package fakes

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

// splitText gives the reply as wire.SeveralTexts sends it, and the index of the part that is now
// two, or -1. The second half begins with a space if it can, which a client must not trim.
func splitText(d wire.Dialect, reply wire.Reply) (wire.Reply, int) {
	at := dialect.Last(reply.Parts, wire.Text)
	// A client may take the last message on Responses for the whole answer, so an answer there stays in one.
	answerInMessage := d == wire.OpenAIResponses && dialect.First(reply.Parts, wire.Call) < 0
	if reply.Quirk != wire.SeveralTexts || at < 0 || answerInMessage {
		return reply, -1
	}
	text := reply.Parts[at].Text
	cut := len(text) / 2
	for cut > 0 && !utf8.RuneStart(text[cut]) {
		cut--
	}
	cut += max(0, strings.Index(text[cut:], " "))
	if strings.TrimSpace(text[:cut]) == "" || strings.TrimSpace(text[cut:]) == "" {
		return reply, -1
	}
	reply.Parts = slices.Insert(slices.Clone(reply.Parts), at, wire.Part{Kind: wire.Text, Text: text[:cut]})
	reply.Parts[at+1].Text = text[cut:]
	return reply, at
}

// rejoinText makes a plan count the parts of the reply as it was issued, which is what the journal holds.
func rejoinText(plan *dialect.Plan, split int) {
	firstHalf := slices.Index(plan.Whole, split)
	if firstHalf < 0 {
		return
	}
	plan.Whole = slices.Delete(plan.Whole, firstHalf, firstHalf+1)
	for i, part := range plan.Whole {
		if part > split {
			plan.Whole[i]--
		}
	}
	for i, frame := range plan.Frames {
		if frame.Whole > firstHalf {
			plan.Frames[i].Whole--
		}
	}
}
