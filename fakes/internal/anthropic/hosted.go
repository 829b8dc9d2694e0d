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
		if allTextIsBlank(message.Parts) {
			return refuse(dialect.Shape, blankText)
		}
	}
	return cmp.Or(checkMarkers(req), checkTurns(req, turns, thinking, p))
}

// allTextIsBlank is false for a message with no text. White space is accepted only beside other text.
func allTextIsBlank(parts []wire.Part) bool {
	isText := func(part wire.Part) bool { return part.Kind == wire.Text }
	hasWords := func(part wire.Part) bool { return isText(part) && strings.TrimSpace(part.Text) != "" }
	return slices.ContainsFunc(parts, isText) && !slices.ContainsFunc(parts, hasWords)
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
