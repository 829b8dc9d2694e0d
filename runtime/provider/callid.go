package provider

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// withAcceptedIDs replaces each call id that came from another provider and that this one would
// refuse. Its own ids go back as it issued them.
func withAcceptedIDs(messages []Message, accepts func(id string) bool) []Message {
	messages = slices.Clone(messages)
	replaced := map[string]bool{}
	for i, m := range messages {
		messages[i].Parts = slices.Clone(m.Parts)
		for j, p := range m.Parts {
			if p.Kind == Call && m.Issuer == "" && !accepts(p.CallID) {
				replaced[p.CallID] = true
			}
			if replaced[p.CallID] {
				messages[i].Parts[j].CallID = substituteID(p.CallID)
			}
		}
	}
	return messages
}

// substituteID depends on the id alone, so it is the same in every request.
func substituteID(id string) string {
	sum := sha256.Sum256([]byte(id))
	return fmt.Sprintf("call_%x", sum[:12])
}
