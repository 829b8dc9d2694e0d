// Package responses is OpenAI's Responses API.
package responses

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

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

// Route implements dialect.Codec.
func (Codec) Route(r *http.Request, path string, req *wire.Request) bool {
	switch {
	case r.Method != http.MethodPost:
		return dialect.RouteListing(r, path, "/v1/models", req)
	case path == "/v1/responses/input_tokens":
		req.Listing, req.Counting = true, true
		return true
	}
	return path == "/v1/responses"
}

var errorWords = openai.WithSharedErrors(dialect.Errors{
	wire.NoModel: func(f wire.Facts) wire.Error {
		return openai.Invalid("model", "model_not_found", "The requested model '%s' does not exist.", f.Model)
	},
	wire.Overflow: func(wire.Facts) wire.Error {
		return openai.Invalid("input", openai.OverflowCode,
			"Your input exceeds the context window of this model. Please adjust your input and try again.")
	},
})

// Errors implements dialect.Codec.
func (Codec) Errors() dialect.Errors { return errorWords }

// openEvent begins an event's JSON.
func openEvent(b *dialect.Buffer, name string, seq int) *dialect.Buffer {
	return b.Raw(`{"type":"`).Raw(name).Raw(`","sequence_number":`).Int(seq)
}

// ErrorEvent implements dialect.Codec. In a stream the code is never null.
func (Codec) ErrorEvent(e wire.Error, plan *dialect.Plan, seq int) dialect.Event {
	name := "error"
	if e.Form == wire.FormFailed {
		name = "response.failed"
	}
	b := openEvent(new(dialect.Buffer), name, seq)
	e.Code = cmp.Or(e.Code, e.Type)
	switch e.Form {
	case wire.FormFlat:
		b.Raw(`,"code":`).Str(e.Code).Raw(`,"message":`).Str(e.Message).Raw(`,"param":`).StrOrNull(e.Param)
	case wire.FormFailed:
		openResponse(b.Raw(`,"response":`), plan, "failed", &wire.Request{}).
			Raw(`,"error":{"code":`).Str(e.Code).Raw(`,"message":`).Str(e.Message).Raw(`}` + unfinished)
	default:
		openai.AppendError(b.Raw(`,"error":`), e)
	}
	return dialect.Event{Name: name, Data: b.Raw("}").Bytes, Kind: dialect.Failure}
}

// Keepalive implements dialect.Codec.
func (Codec) Keepalive(seq int) dialect.Event {
	return dialect.Event{Name: "keepalive", Data: openEvent(new(dialect.Buffer), "keepalive", seq).Raw("}").Bytes}
}

// UnknownEvent implements dialect.Codec.
func (Codec) UnknownEvent(seq int) dialect.Event {
	const name = "response.notice"
	return dialect.Event{Name: name, Data: openEvent(new(dialect.Buffer), name, seq).Raw(`,"notice":{}}`).Bytes}
}

// claim leaves the summary out: encrypted content stands for itself.
func claim(kind wire.Kind) dialect.Claim { return dialect.Claim{Purpose: "responses " + string(kind)} }

// leastSummaryPart keeps a few words together.
const leastSummaryPart = 20

// Issue implements dialect.Codec.
func (Codec) Issue(req *wire.Request, reply wire.Reply, p dialect.Provider) []wire.Part {
	for i := range reply.Parts {
		switch part := &reply.Parts[i]; part.Kind {
		case wire.Call:
			part.ID = p.CallID(part.ID, "call_", 24)
			if part.Arguments == "" && !reply.CutCall {
				part.Arguments = "{}"
			}
			if at := slices.Index(req.Tools, part.Name); at >= 0 {
				part.Namespace = cmp.Or(part.Namespace, req.Offered[at].Namespace)
			}
		case wire.Reasoning, wire.Compaction:
			if part.Redacted || part.Kind == wire.Compaction {
				part.Text, part.Redacted = "", false
			}
			if reply.Quirk == wire.SummaryParts {
				// Each line goes out as a part, and parts are read back as lines.
				part.Text = strings.Join(dialect.Chunks(part.Text, max(leastSummaryPart, len(part.Text)/2)), "\n")
			}
			part.Signature = p.Sign(part.Signature, claim(part.Kind))
			if reply.Quirk == wire.PlainReasoning && part.Kind == wire.Reasoning {
				part.Signature = ""
			}
		}
	}
	return reply.Parts
}

// newItems gives each part an item id.
func newItems(parts []wire.Part) []dialect.Item {
	items := make([]dialect.Item, len(parts))
	for i, part := range parts {
		kind := itemTypes[part.Kind]
		items[i] = dialect.Item{ID: dialect.NewID(idPrefixes[kind]+"_", dialect.Hex, 50), Type: kind, Part: part}
	}
	return items
}

// itemNote records the id of the item that each encrypted content came in.
const itemNote = "responses item"

// bindReasoning ties encrypted content to its item. Content that a responder chose may come in many.
func bindReasoning(items []dialect.Item, p dialect.Provider) {
	for _, item := range items {
		if item.Type != reasoningItem || item.Part.Signature == "" {
			continue
		}
		if _, preset := p.Recall(claim(wire.Reasoning).Purpose, item.Part.Signature); !preset {
			p.Note(itemNote, item.Part.Signature, item.ID)
		}
	}
}

// store keeps a response and its items, unless the request said not to.
func store(req *wire.Request, responseID string, items []dialect.Item, p dialect.Provider) {
	if req.Options.NoStore {
		return
	}
	const requestOverhead, messageOverhead = 1024, 256
	// The messages hold on to the body, a decoded copy of it, and any earlier conversation.
	total := len(req.Body) + max(len(req.Body), req.Tokens*dialect.BytesPerToken) +
		requestOverhead + messageOverhead*len(req.Messages)
	for i, item := range items {
		if i > 0 && items[i-1].Type == reasoningItem && (item.Type == messageItem || item.Type == callItem) {
			item.Follows = items[i-1].ID
		}
		size := len(item.Part.Text) + len(item.Part.Arguments) + len(item.Part.Signature)
		total += size
		p.Items.Put(item.ID, item, size)
	}
	p.Conversations.Put(responseID, dialect.Conversation{Request: req, Output: items}, total)
	if id := req.Options.Conversation; id != "" {
		p.Conversations.Put(id, dialect.Conversation{Request: req, Output: items}, total)
	}
}
