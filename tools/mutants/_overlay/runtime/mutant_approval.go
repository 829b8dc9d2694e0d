package runtime

import (
	"context"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

const editNote = "[the user changed the arguments to "

func says(start string) func(string) bool {
	return func(result string) bool { return strings.HasPrefix(result, start) }
}

func wasEdited(result string) bool { return strings.Contains(result, editNote) }

// runAgain runs, without asking, the latest step's calls that need approval and whose result is due.
// It keeps to the user's edit, so that the run itself is all that is wrong.
func (r *run) runAgain(ctx context.Context, due func(result string) bool) {
	for i, m := range slices.Backward(r.log.messages) {
		if m.Role != protocol.RoleTool {
			continue
		}
		for j, call := range partsOf(r.log.messages[i-1], provider.Call) {
			if result := m.Parts[j].Text; slices.Contains(r.config.NeedsApproval, call.Name) && due(result) {
				if _, edited, ok := strings.Cut(result, editNote); ok {
					call.Arguments = []byte(strings.TrimSuffix(edited, "]"))
				}
				r.execute(ctx, call)
			}
		}
		return
	}
}

// decideForStep settles the first call that needs approval, and returns the calls that are still to run.
func (r *run) decideForStep(ctx context.Context, calls []provider.Part) []provider.Part {
	at := slices.IndexFunc(calls, func(p provider.Part) bool { return slices.Contains(r.config.NeedsApproval, p.Name) })
	if at < 0 {
		return calls
	}
	result := r.runTool(ctx, calls[at])
	settled, left := calls[at:at+1], slices.Concat(calls[:at], calls[at+1:])
	if says("denied")(result.Content) {
		settled, left = calls, nil
	}
	for _, call := range settled {
		_ = r.commit(record{Result: &toolResult{call.CallID, result}})
	}
	return left
}
