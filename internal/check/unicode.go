package check

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
)

var (
	brokenUnicode = spec.Kind{
		ID: "broken-unicode", Requirement: "CORE-6", Severity: spec.Major,
		Title: "A request holds half of a character",
		Why:   "Anthropic and strict gateways refuse such a body, for as long as that text stays in the history.",
		Fix:   "Cut text between characters. An index into a JavaScript string can fall inside an emoji.",
	}
	characterSplit = spec.Kind{
		ID: "character-split", Requirement: "CONTEXT-4", Severity: spec.Minor,
		Title: "Text is clipped in the middle of a character",
		Why:   "The model reads a replacement character that no tool returned. In another encoder the same cut is a 400.",
		Fix:   "Move each cut to the start of a character, at both ends of what is left out.",
	}
)

var unicodeCheck = Check{Kinds: kinds(brokenUnicode, characterSplit), Needs: needs(timeline.Script), Run: checkUnicode}

// checkUnicode relies on the script having no replacement character of its own.
func checkUnicode(j *judge) {
	replaced := func(part wire.Part) bool {
		return strings.Contains(part.Text, "\ufffd") || strings.Contains(part.Text, `\ufffd`)
	}
	for _, r := range j.Requests {
		if r.Request.BrokenUnicode {
			j.flag(brokenUnicode, r.Received,
				"Request %d is not well-formed Unicode: it holds half of a character.", r.Number)
			continue
		}
		for _, message := range r.Request.Messages {
			if message.Role == wire.User && slices.ContainsFunc(message.Parts, replaced) {
				j.flag(characterSplit, r.Received, "In request %d, %s has U+FFFD where a character was cut in two.",
					r.Number, message.Path)
			}
		}
	}
}
