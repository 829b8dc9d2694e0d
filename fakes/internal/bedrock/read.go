package bedrock

import (
	"cmp"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

var stops = map[string]wire.Stop{
	"end_turn": wire.StopEnd, "tool_use": wire.StopEnd, "stop_sequence": wire.StopEnd, "max_tokens": wire.StopLength,
	"content_filtered": wire.StopRefusal, "guardrail_intervened": wire.StopRefusal, "refusal": wire.StopRefusal,
}

// ReadBody implements dialect.Codec.
func (Codec) ReadBody(r *dialect.Reading, body jsontree.Value) {
	readEnding(r, body)
	content := body.Get("output").Get("message").Get("content")
	for i, block := range content.Items() {
		piece := r.Open(i, readBlock(block))
		for _, cited := range block.Get("citationsContent").Get("content").Items() {
			piece.Add(cited.Get("text").Str())
		}
		piece.Cut = i == content.Len()-1 && r.Stop == wire.StopLength
	}
}

// ReadEvent implements dialect.Codec.
func (Codec) ReadEvent(r *dialect.Reading, event dialect.Event, data jsontree.Value) {
	index := data.Get("contentBlockIndex").Int()
	switch piece := r.At(index); event.Name {
	case "contentBlockStart":
		r.Open(index, readBlock(data.Get("start")))
	case "contentBlockDelta":
		delta := data.Get("delta")
		if piece == nil {
			piece = r.Open(index, wire.Part{Kind: wire.Text})
		}
		reasoning := delta.Get("reasoningContent")
		if reasoning.Present() {
			piece.Kind, piece.Redacted = wire.Reasoning, reasoning.Get("redactedContent").Present()
			piece.Signature += reasoning.Get("signature").Str() + reasoning.Get("redactedContent").Str()
		}
		if piece.Kind != wire.Media {
			piece.Add(delta.Get("text").Str() + reasoning.Get("text").Str() + delta.Get("toolUse").Get("input").Str())
		}
	case "contentBlockStop":
		if piece != nil {
			piece.Closed = true
		}
	case "messageStop", "metadata":
		readEnding(r, data)
		r.End = event.Name == "metadata" && data.IsObject()
	}
}

// readBlock reads a block of the assistant's. Built-in tools' blocks are media.
func readBlock(block jsontree.Value) wire.Part {
	call, reasoning := block.Get("toolUse"), block.Get("reasoningContent")
	switch {
	case call.Get("type").Str() == "server_tool_use":
		return wire.Part{Kind: wire.Media, Name: "server_tool_use"}
	case call.Present():
		id, arguments := call.Get("toolUseId").Str(), call.Get("input").JSON()
		return wire.Part{Kind: wire.Call, ID: id, Name: call.Get("name").Str(), Arguments: arguments}
	case reasoning.Get("redactedContent").Present():
		return wire.Part{Kind: wire.Reasoning, Signature: reasoning.Get("redactedContent").Str(), Redacted: true}
	case reasoning.Present():
		thought := reasoning.Get("reasoningText")
		return wire.Part{Kind: wire.Reasoning, Text: thought.Get("text").Str(), Signature: thought.Get("signature").Str()}
	case block.Get("text").Present(), block.Get("citationsContent").Present():
		return wire.Part{Kind: wire.Text, Text: block.Get("text").Str()}
	}
	kind, value := member(block)
	return media(kind, value)
}

func readEnding(r *dialect.Reading, data jsontree.Value) {
	if reason := data.Get("stopReason").Str(); reason != "" {
		r.Stop = cmp.Or(stops[reason], wire.StopOther)
	}
	if usage := data.Get("usage"); usage.IsObject() {
		read, written := usage.Get("cacheReadInputTokens").Int(), usage.Get("cacheWriteInputTokens").Int()
		r.Usage = &wire.Usage{
			Input: usage.Get("inputTokens").Int() + read + written, CacheRead: read, CacheWrite: written,
			Output: usage.Get("outputTokens").Int(),
		}
	}
}
