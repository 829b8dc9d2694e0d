package anthropic

import (
	"cmp"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

var stops = map[string]wire.Stop{
	"max_tokens": wire.StopLength, "refusal": wire.StopRefusal, "model_context_window_exceeded": wire.StopOther,
}

// ReadBody implements dialect.Codec.
func (Codec) ReadBody(r *dialect.Reading, body jsontree.Value) {
	readEnding(r, body, body.Get("usage"))
	last := body.Get("content").Len() - 1
	for i, block := range body.Get("content").Items() {
		piece := r.Open(i, readBlock(block))
		piece.Add(block.Get("input").JSON())
		piece.Cut = i == last && r.Stop == wire.StopLength
	}
}

// ReadEvent implements dialect.Codec.
func (Codec) ReadEvent(r *dialect.Reading, _ dialect.Event, data jsontree.Value) {
	index, delta := data.Get("index").Int(), data.Get("delta")
	switch kind, piece := data.Get("type").Str(), r.At(index); {
	case kind == "message_start":
		readEnding(r, delta, data.Get("message").Get("usage"))
	case kind == "message_delta":
		readEnding(r, delta, data.Get("usage"))
	case kind == "message_stop":
		r.End = true
	case kind == "content_block_start":
		block := data.Get("content_block")
		piece = r.Open(index, readBlock(block))
		// An empty input only holds the place of the deltas.
		if input := block.Get("input").JSON(); piece.Kind == wire.Call && dialect.ArgumentsObject(input) != "{}" {
			piece.Add(input)
		}
	case piece == nil:
	case kind == "content_block_stop":
		piece.Closed = true
	case kind == "content_block_delta" && piece.Kind != wire.Media:
		for _, field := range []string{"text", "thinking", "partial_json", "content"} {
			piece.Add(delta.Get(field).Str())
		}
		piece.Signature += delta.Get("signature").Str() + delta.Get("encrypted_content").Str()
	}
}

// readBlock reads all of a block but a call's arguments. Built-in tools' blocks are media.
func readBlock(value jsontree.Value) wire.Part {
	switch kind := value.Get("type").Str(); kind {
	case "text":
		return wire.Part{Kind: wire.Text, Text: value.Get("text").Str()}
	case "tool_use":
		return wire.Part{Kind: wire.Call, ID: value.Get("id").Str(), Name: value.Get("name").Str()}
	case "thinking":
		return wire.Part{Kind: wire.Reasoning, Text: value.Get("thinking").Str(), Signature: value.Get("signature").Str()}
	case "redacted_thinking":
		return wire.Part{Kind: wire.Reasoning, Signature: value.Get("data").Str(), Redacted: true}
	case "compaction":
		signature := value.Get("encrypted_content").Str()
		return wire.Part{Kind: wire.Compaction, Text: value.Get("content").Str(), Signature: signature}
	default:
		return wire.Part{Kind: wire.Media, Name: kind}
	}
}

func readEnding(r *dialect.Reading, ending, usage jsontree.Value) {
	if reason := ending.Get("stop_reason").Str(); reason != "" {
		r.Stop = cmp.Or(stops[reason], wire.StopEnd)
	}
	if !usage.IsObject() {
		return
	}
	// A later count replaces an earlier one, but message_delta may leave some out.
	u := *cmp.Or(r.Usage, &wire.Usage{})
	fresh := cmp.Or(usage.Get("input_tokens").Int(), u.Input-u.CacheRead-u.CacheWrite)
	u.CacheRead = cmp.Or(usage.Get("cache_read_input_tokens").Int(), u.CacheRead)
	u.CacheWrite = cmp.Or(usage.Get("cache_creation_input_tokens").Int(), u.CacheWrite)
	u.Input, u.Output = fresh+u.CacheRead+u.CacheWrite, usage.Get("output_tokens").Int()
	u.Reasoning = usage.Get("output_tokens_details").Get("thinking_tokens").Int()
	r.Usage = &u
}
