package anthropic

import (
	"regexp"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

var idPattern = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

func checkPairing(turns []turn, p dialect.Provider) *dialect.Refusal {
	seen := map[string]bool{}
	var calls []block
	for _, t := range turns {
		if t.role == wire.User {
			if refusal := checkResults(calls, t.blocks); refusal != nil {
				return refusal
			}
			calls = calls[:0]
			continue
		}
		for _, b := range t.blocks {
			switch {
			case b.Kind != wire.Call:
				continue
			case !idPattern.MatchString(b.ID) && !p.IssuedID(b.ID):
				return refuse(dialect.ID, "%s.tool_use.id: String should match pattern '%s'", b.path(), idPattern)
			case seen[b.ID]:
				return refuse(dialect.ID, "%s: `tool_use` ids must be unique", b.path())
			}
			seen[b.ID] = true
			calls = append(calls, b)
		}
	}
	return checkResults(calls, nil)
}

// checkResults checks that a user's turn opens with one result for each call, and has no others.
func checkResults(calls, blocks []block) *dialect.Refusal {
	type state struct{ answered, inTime bool }
	states := make(map[string]state, len(calls))
	for _, call := range calls {
		states[call.ID] = state{}
	}
	leading := true
	for _, b := range blocks {
		if b.Kind != wire.Result {
			leading = leading && b.Kind != wire.Text
			continue
		}
		switch s, called := states[b.ID]; {
		case !called:
			return refuse(dialect.Pairing, "%s: unexpected `tool_use_id` found in `tool_result` blocks: %s. "+
				"Each `tool_result` block must have a corresponding `tool_use` block in the previous message.", b.path(), b.ID)
		case s.answered:
			return refuse(dialect.Pairing, "%s: each tool_use must have a single result. Found multiple `tool_result` blocks with id: %s", b.path(), b.ID)
		}
		states[b.ID] = state{answered: true, inTime: leading}
	}
	var missing []string
	for _, call := range calls {
		if !states[call.ID].inTime {
			missing = append(missing, call.ID)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return refuse(dialect.Pairing, "messages.%d: `tool_use` ids were found without `tool_result` blocks immediately after: %s. "+
		"Each `tool_use` block must have a corresponding `tool_result` block in the next message.", calls[0].message, strings.Join(missing, ", "))
}
