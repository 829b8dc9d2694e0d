package gemini

import (
	"encoding/base64"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

var (
	// claim covers no text, since clients may split or join the part that carries a signature.
	claim = dialect.Claim{Purpose: "gemini thought"}
	// placeholders are what Google tells clients to send with calls from another model.
	placeholders = []string{"skip_thought_signature_validator", "context_engineering_is_the_way_to_go"}
	// toStandard undoes URL-safe base64, which spells the same bytes.
	toStandard = strings.NewReplacer("-", "+", "_", "/")
)

// Issue makes reasoning into unsigned thoughts, and signs the first call, or else the text.
func (Codec) Issue(req *wire.Request, reply wire.Reply, p dialect.Provider) []wire.Part {
	var parts []wire.Part
	reasoned, preset := false, ""
	for i, part := range reply.Parts {
		if part.Signature != "" && part.Kind != wire.Compaction {
			reasoned, preset, part.Signature = true, part.Signature, ""
		}
		switch {
		case part.Kind == wire.Reasoning:
			reasoned = true
			if part.Text == "" || part.Redacted {
				continue
			}
		case part.Kind == wire.Compaction, reply.CutCall && i == len(reply.Parts)-1:
			continue
		case part.Kind == wire.Call && reply.NoCallIDs:
			part.ID = ""
		case part.Kind == wire.Call && part.ID == "" && !isOlder(req.Model):
			part.ID = dialect.NewID("", dialect.LowerCase, 8)
		}
		parts = append(parts, part)
	}
	if call := dialect.First(parts, wire.Call); call >= 0 && (reasoned || p.Strict.ThoughtSignatures) {
		parts[call].Signature = p.Sign(preset, claim)
	} else if text := dialect.Last(parts, wire.Text); text >= 0 && reasoned {
		parts[text].Signature = p.Sign(preset, claim)
	}
	return parts
}

// verify returns a signature as it was issued.
func verify(signature string, p dialect.Provider) (string, *dialect.Refusal) {
	if signature == "" || p.Verify(signature, claim) == dialect.Valid {
		return signature, nil
	}
	standard := toStandard.Replace(signature)
	if p.Verify(standard, claim) == dialect.Valid {
		return standard, nil
	}
	for _, placeholder := range placeholders {
		// An SDK that holds signatures as bytes sends the placeholder encoded, or respelt.
		if standard == toStandard.Replace(placeholder) || standard == base64.StdEncoding.EncodeToString([]byte(placeholder)) {
			return signature, nil
		}
	}
	return "", refuse(dialect.Reasoning, "Corrupted thought signature.")
}

// checkSigned checks the first call of each step since the last ordinary user message.
func checkSigned(messages []wire.Message) *dialect.Refusal {
	var refusal *dialect.Refusal
	firstOfStep := true
	for i, message := range messages {
		if message.Role == wire.User {
			firstOfStep = true
			if count(message, wire.Result) == 0 {
				refusal = nil
			}
			continue
		}
		at := dialect.First(message.Parts, wire.Call)
		if at < 0 || !firstOfStep {
			continue
		}
		firstOfStep = false
		if call := message.Parts[at]; call.Signature == "" && refusal == nil {
			refusal = refuse(dialect.Reasoning, "Function call is missing a thought_signature in functionCall parts. This is required for tools "+
				"to work correctly, and missing thought_signature may lead to degraded model performance. Additional data, function call "+
				"`default_api:%s` , position %d. Please refer to https://ai.google.dev/gemini-api/docs/thought-signatures for more details.", call.Name, i+1)
		}
	}
	return refusal
}
