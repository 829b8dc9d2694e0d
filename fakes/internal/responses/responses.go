// Package responses is OpenAI's Responses API.
package responses

import (
	"cmp"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/openai"
	"github.com/turndrill/turndrill/fakes/wire"
)

// The types of item that the fake issues.
const (
	messageItem    = "message"
	callItem       = "function_call"
	reasoningItem  = "reasoning"
	compactionItem = "compaction"
)

var (
	itemTypes  = map[wire.Kind]string{wire.Text: messageItem, wire.Call: callItem, wire.Reasoning: reasoningItem, wire.Compaction: compactionItem}
	idPrefixes = map[string]string{messageItem: "msg", callItem: "fc", reasoningItem: "rs", compactionItem: "cmp"}
)

// Codec implements dialect.Codec.
type Codec struct{ openai.Shared }

// Overflow implements dialect.Errors.
func (Codec) Overflow(int, int) wire.Error {
	return openai.Refuse(dialect.Shape, "input", "context_length_exceeded",
		"Your input exceeds the context window of this model. Please adjust your input and try again.").Error
}

func event(b *dialect.Buffer, name string, seq int) *dialect.Buffer {
	return b.Event(name).Raw(`{"type":"`).Raw(name).Raw(`","sequence_number":`).Int(seq)
}

// ErrorFrame implements dialect.Codec. In a stream the code is never null.
func (Codec) ErrorFrame(e wire.Error, plan *dialect.Plan, seq int) []byte {
	b := new(dialect.Buffer)
	e.Code = cmp.Or(e.Code, e.Type)
	switch e.Form {
	case wire.FormFlat:
		event(b, "error", seq).Raw(`,"code":`).Str(e.Code).Raw(`,"message":`).Str(e.Message).Raw(`,"param":`).StrOrNull(e.Param)
	case wire.FormFailed:
		event(b, "response.failed", seq).Raw(`,"response":`)
		openResponse(b, plan, "failed").Raw(`,"parallel_tool_calls":true,"error":{"code":`).Str(e.Code).Raw(`,"message":`).Str(e.Message).
			Raw(`},"incomplete_details":null,"output":[],"usage":null}`)
	default:
		openai.AppendError(event(b, "error", seq).Raw(`,"error":`), e)
	}
	return b.Raw("}\n\n").Bytes
}

// Keepalive implements dialect.Codec.
func (Codec) Keepalive(seq int) []byte {
	return event(new(dialect.Buffer), "keepalive", seq).Raw("}\n\n").Bytes
}

// UnknownEvent implements dialect.Codec.
func (Codec) UnknownEvent(seq int) []byte {
	return event(new(dialect.Buffer), "response.notice", seq).Raw(",\"notice\":{}}\n\n").Bytes
}

// claim leaves the summary out: encrypted content stands for itself.
func claim(kind wire.Kind) dialect.Claim { return dialect.Claim{Purpose: "responses " + string(kind)} }

// Issue implements dialect.Codec.
func (Codec) Issue(_ *wire.Request, reply wire.Reply, p dialect.Provider) []wire.Part {
	for i := range reply.Parts {
		switch part := &reply.Parts[i]; part.Kind {
		case wire.Call:
			part.ID = p.CallID(part.ID, "call_", 24)
		case wire.Reasoning, wire.Compaction:
			if part.Redacted || part.Kind == wire.Compaction {
				part.Text, part.Redacted = "", false
			}
			part.Signature = p.Sign(part.Signature, claim(part.Kind))
		}
	}
	return reply.Parts
}

// newItems gives each part an item id, and stores the response unless the request said not to.
func newItems(req *wire.Request, responseID string, parts []wire.Part, p dialect.Provider) []dialect.Item {
	items := make([]dialect.Item, len(parts))
	// The messages hold on to the body, a decoded copy of it, and any earlier conversation.
	total := len(req.Body) + max(len(req.Body), req.Tokens*dialect.BytesPerToken)
	for i, part := range parts {
		kind := itemTypes[part.Kind]
		items[i] = dialect.Item{ID: dialect.NewID(idPrefixes[kind]+"_", dialect.Hex, 50), Type: kind, Part: part}
		if i > 0 && items[i-1].Type == reasoningItem && (kind == messageItem || kind == callItem) {
			items[i].Follows = items[i-1].ID
		}
		size := len(part.Text) + len(part.Arguments) + len(part.Signature)
		total += size
		if !req.Options.NoStore {
			p.Items.Put(items[i].ID, items[i], size)
		}
	}
	if !req.Options.NoStore {
		const requestOverhead, messageOverhead = 1024, 256
		p.Conversations.Put(responseID, dialect.Conversation{Request: req, Output: items}, total+requestOverhead+messageOverhead*len(req.Messages))
	}
	return items
}
