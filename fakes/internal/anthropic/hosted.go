package anthropic

import (
	"cmp"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

// CheckForClaude applies the model's own rules to a request that another dialect has decoded.
func CheckForClaude(req *wire.Request, thinking jsontree.Value, p dialect.Provider) *dialect.Refusal {
	var turns []turn
	for i, message := range req.Messages {
		if len(turns) == 0 || turns[len(turns)-1].role != message.Role {
			turns = append(turns, turn{role: message.Role, first: i})
		}
		last := &turns[len(turns)-1]
		for j, part := range message.Parts {
			last.blocks = append(last.blocks, block{part, i, j})
		}
		if len(message.Parts) > 0 && !slices.ContainsFunc(message.Parts, isSubstantial) {
			return refuse(dialect.Shape, blankText)
		}
	}
	return cmp.Or(checkMarkers(req), checkTurns(req, turns, thinking, p))
}

func isSubstantial(part wire.Part) bool {
	return part.Kind != wire.Text || strings.TrimSpace(part.Text) != ""
}

// checkHosted checks what a cloud wants in the body in place of the version header and the model.
func checkHosted(req *wire.Request, body jsontree.Value) *dialect.Refusal {
	if req.Cloud == "" || req.Counting {
		return nil
	}
	if !body.Get("anthropic_version").IsString() {
		return refuse(dialect.Shape, "anthropic_version: Field required")
	}
	if name, found := body.Foreign("model", "stream"); found && req.Cloud == wire.AWS {
		return refuse(dialect.Shape, "%s: Extra inputs are not permitted", name)
	}
	return nil
}
