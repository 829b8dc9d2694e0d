package chat

import (
	"bytes"
	"cmp"
	"encoding/json"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

var stops = map[string]wire.Stop{"length": wire.StopLength, "content_filter": wire.StopRefusal, "error": wire.StopOther}

// ReadBody implements dialect.Codec.
func (Codec) ReadBody(r *dialect.Reading, body jsontree.Value) { read(r, body, "message") }

// ReadEvent implements dialect.Codec.
func (Codec) ReadEvent(r *dialect.Reading, event dialect.Event, data jsontree.Value) {
	r.End = r.End || string(event.Data) == endMarker
	read(r, data, "delta")
}

// read reads a completion or a chunk, whose first choice has its content in the given field.
func read(r *dialect.Reading, data jsontree.Value, field string) {
	for _, choice := range data.Get("choices").Items() {
		if choice.Get("index").Int() != 0 {
			continue
		}
		message := choice.Get(field)
		if thought := message.Get("reasoning_content").Str(); thought != "" {
			r.Continue(wire.Reasoning).Add(thought)
		}
		if text := message.Get("content").Str() + message.Get("refusal").Str(); text != "" {
			r.Continue(wire.Text).Add(text)
		}
		if message.Get("refusal").Str() != "" {
			r.Stop = wire.StopRefusal
		}
		for _, call := range message.Get("tool_calls").Items() {
			readCall(r, call, field == "message")
		}
		if reason := choice.Get("finish_reason").Str(); reason != "" && r.Stop != wire.StopRefusal {
			r.Stop = cmp.Or(stops[reason], wire.StopEnd)
		}
	}
	if usage := data.Get("usage"); usage.IsObject() {
		input := usage.Get("prompt_tokens_details")
		r.Usage = &wire.Usage{
			Input: usage.Get("prompt_tokens").Int(), Output: usage.Get("completion_tokens").Int(),
			CacheRead: input.Get("cached_tokens").Int(), CacheWrite: input.Get("cache_write_tokens").Int(),
			Reasoning: usage.Get("completion_tokens_details").Get("reasoning_tokens").Int(),
		}
	}
}

// readCall takes a new id for a new call, since some vendors give every call the same index.
func readCall(r *dialect.Reading, call jsontree.Value, whole bool) {
	index, id := call.Get("index").Int(), call.Get("id").Str()
	function := cmp.Or(call.Get("function"), call.Get("custom"))
	piece := r.At(index)
	if whole || piece == nil || id != "" && id != piece.ID {
		piece = r.Open(index, wire.Part{Kind: wire.Call, ID: id})
	}
	piece.Name, piece.Signature = cmp.Or(piece.Name, function.Get("name").Str()), cmp.Or(piece.Signature, signature(call))
	// Some vendors follow the fragments with the whole arguments again.
	if more := function.Get("arguments").Str() + function.Get("input").Str(); more != string(piece.Content) || !isObject(piece.Content) {
		piece.Add(more)
	}
}

func isObject(text []byte) bool { return bytes.HasPrefix(text, []byte("{")) && json.Valid(text) }

// signature is the one that Google's endpoint puts on a call.
func signature(call jsontree.Value) string {
	return call.Get("extra_content").Get("google").Get("thought_signature").Str()
}
