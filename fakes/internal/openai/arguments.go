package openai

import (
	"encoding/json"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

// CheckArguments refuses an earlier call whose arguments are not a JSON object, as vendors do that parse them
// for a chat template. Empty arguments pass, since only some of those vendors mind them.
func CheckArguments(req *wire.Request, strict dialect.Strict) *dialect.Refusal {
	if !strict.ObjectArguments {
		return nil
	}
	for _, message := range req.Messages {
		for _, part := range message.Parts {
			text := strings.TrimSpace(part.Arguments)
			if part.Kind == wire.Call && text != "" && (text[0] != '{' || !json.Valid([]byte(text))) {
				return Refuse(dialect.Shape, message.Path, "", "%s: arguments must be a valid JSON object string", message.Path)
			}
		}
	}
	return nil
}
