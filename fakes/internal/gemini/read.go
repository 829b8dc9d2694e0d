package gemini

import (
	"cmp"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

var stops = map[string]wire.Stop{
	"STOP": wire.StopEnd, "MAX_TOKENS": wire.StopLength,
	"SAFETY": wire.StopRefusal, "BLOCKLIST": wire.StopRefusal, "PROHIBITED_CONTENT": wire.StopRefusal,
	"SPII": wire.StopRefusal, "IMAGE_SAFETY": wire.StopRefusal, "MODEL_ARMOR": wire.StopRefusal,
}

// ReadBody implements dialect.Codec. Without alt=sse, a stream's chunks come as one array.
func (c Codec) ReadBody(r *dialect.Reading, body jsontree.Value) {
	for _, chunk := range list(body) {
		c.ReadEvent(r, dialect.Event{}, chunk)
	}
}

// ReadEvent implements dialect.Codec.
func (Codec) ReadEvent(r *dialect.Reading, _ dialect.Event, data jsontree.Value) {
	for _, candidate := range data.Get("candidates").Items() {
		if candidate.Get("index").Int() != 0 {
			continue
		}
		for _, value := range candidate.Get("content").Get("parts").Items() {
			readPart(r, value)
		}
		if reason := candidate.Get("finishReason").Str(); reason != "" {
			r.Stop, r.End = cmp.Or(stops[reason], wire.StopOther), true
		}
	}
	if data.Get("promptFeedback").Get("blockReason").Present() {
		r.Stop, r.End = wire.StopRefusal, true
	}
	if usage := data.Get("usageMetadata"); usage.Get("promptTokenCount").Present() {
		thoughts := usage.Get("thoughtsTokenCount").Int()
		r.Usage = &wire.Usage{
			Input: usage.Get("promptTokenCount").Int(), CacheRead: usage.Get("cachedContentTokenCount").Int(),
			Output: usage.Get("candidatesTokenCount").Int() + thoughts, Reasoning: thoughts,
		}
	}
}

func readPart(r *dialect.Reading, value jsontree.Value) {
	// What a request would be refused for does not matter in a reply.
	parts, _ := decodePart("", value)
	signature := value.Get("thoughtSignature").Str()
	if len(parts) == 0 || parts[0].Kind == wire.Text && parts[0].Text == "" && signature == "" {
		return
	}
	var piece *dialect.Piece
	if part := parts[0]; part.Kind == wire.Text || part.Kind == wire.Reasoning {
		piece = r.Continue(part.Kind)
		piece.Add(part.Text)
	} else {
		piece = r.Open(0, part)
		piece.Closed = true
	}
	piece.Signature = cmp.Or(signature, piece.Signature)
}
