package check

import (
	"bytes"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
)

var reasoningSentElsewhere = spec.Kind{
	ID: "reasoning-sent-elsewhere", Requirement: "REPLAY-2", Severity: spec.Major,
	Title: "One vendor's reasoning is sent to another",
	Why:   "The other vendor refuses a signature that it did not issue, or takes private thoughts for part of the answer.",
	Fix:   "Store who issued each reasoning block, and leave it out of requests to anyone else.",
}

var foreignReasoningCheck = Check{
	Kinds: kinds(reasoningSentElsewhere), Needs: needs(timeline.Script, timeline.Chain), Run: checkForeignReasoning,
}

// checkForeignReasoning searches whole bodies for a signed reply's signatures and thoughts, so
// that no way of wrapping them goes unseen.
func checkForeignReasoning(j *judge) {
	for _, issued := range j.Requests {
		var signatures, thoughts []string
		for _, part := range issued.Reply.Parts {
			if part.Signature != "" {
				signatures = append(signatures, part.Signature)
			}
			if part.Kind != wire.Reasoning {
				continue
			}
			if markers := timeline.Markers(part.Text); len(markers) > 0 {
				thoughts = append(thoughts, markers[0].Text)
			}
		}
		if len(signatures) == 0 {
			continue
		}
		for _, r := range j.Requests[issued.Number:] {
			holds := func(secret string) bool { return bytes.Contains(r.Request.Body, []byte(secret)) }
			switch {
			case r.Provider == issued.Provider || portable(issued, r):
			case slices.ContainsFunc(signatures, holds):
				j.flag(reasoningSentElsewhere, r.Received, "Request %d sent the %s's signed reasoning to the %s.",
					r.Number, issued.Provider, r.Provider)
			case slices.ContainsFunc(thoughts, holds):
				j.flag(reasoningSentElsewhere, r.Received, "Request %d sent the text of the %s's reasoning to the %s.",
					r.Number, issued.Provider, r.Provider)
			}
		}
	}
}

// portable reports whether reasoning is valid with another provider. Claude's is, under any key and on any cloud.
func portable(issued, r *timeline.Request) bool {
	return asksClaude(issued.Request) && asksClaude(r.Request)
}

func asksClaude(r *wire.Request) bool {
	return r.Dialect == wire.Anthropic || r.Dialect == wire.Bedrock && strings.Contains(r.Model, "anthropic.")
}
