package reports

import (
	"github.com/turndrill/turndrill/internal/inert"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func (r *Report) pageFacts() []fact {
	return []fact{
		{"Command", inert.Command(r.Subject.Command)},
		{"Dialects", joined(r.Subject.Dialects)},
		{"Suite", r.Suite.Version},
		{"Digest", r.Suite.Digest},
		{"Started", r.Started.UTC().Format("2006-01-02 15:04:05 UTC")},
		{"Took", duration(r.DurationMS)},
	}
}

// policyFacts puts the declared policy into words, defaults included.
func (s Subject) policyFacts() []fact {
	p := s.Policy
	choose := func(when bool, yes, no string) string {
		if when {
			return yes
		}
		return no
	}
	facts := []fact{{
		"Failure after output",
		choose(p.AfterOutput == protocol.FailPrompt, "fails the prompt", "discards the text, tries again"),
	}}
	if s.Has(protocol.CanFallback) {
		next := choose(p.NextPrompt == protocol.StayOnFallback, "stays on the fallback", "returns to the primary")
		facts = append(facts, fact{"After a fallback", next}, fact{"No fallback on", joined(p.NoFallbackOn)})
	}
	facts = append(facts,
		fact{"Hopeless errors", choose(p.HopelessRetries > 0, "resent once", "never resent")},
		fact{"Failed prompts", choose(p.DropsFailedPrompts, "dropped from the history", "kept in the history")},
		fact{"Tool results", choose(p.WrapsResults, "wrapped in other text", "sent as they are")},
		fact{"Partial text", choose(p.KeepsPartialText, "kept in the history", "dropped from the history")})
	if s.Has(protocol.CanCompact) || s.Has(protocol.CanValve) {
		facts = append(facts, fact{"Compaction", choose(p.Summarizes, "asks for a summary", "asks for no summary")})
	}
	return facts
}
