package runtime

import (
	"slices"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

// latestByID keeps, of the replies that share an id, only the last and its results.
func latestByID(messages []provider.Message) (kept []provider.Message) {
	replaced := false
	for i, m := range messages {
		if m.Role != protocol.RoleTool {
			replaced = m.ID != "" && slices.ContainsFunc(messages[i+1:], func(later provider.Message) bool { return later.ID == m.ID })
		}
		if !replaced {
			kept = append(kept, m)
		}
	}
	return kept
}

// resultsByID gives each call the first result in the transcript that has its id.
func (t *transcript) resultsByID(messages []provider.Message) []provider.Message {
	first := map[string]string{}
	for _, m := range slices.Backward(t.messages) {
		for _, p := range partsOf(m, provider.Result) {
			first[p.CallID] = p.Text
		}
	}
	return editParts(messages, func(_ provider.Message, p *provider.Part) bool {
		if p.Kind == provider.Result {
			p.Text = first[p.CallID]
		}
		return true
	})
}

// withoutResultsOf takes out of kept each result that has the id of a dropped call.
func withoutResultsOf(dropped, kept []provider.Message) []provider.Message {
	gone := map[string]bool{}
	for _, m := range dropped {
		for _, call := range partsOf(m, provider.Call) {
			gone[call.CallID] = true
		}
	}
	return editParts(kept, func(_ provider.Message, p *provider.Part) bool { return p.Kind != provider.Result || !gone[p.CallID] })
}
