package responses

import (
	"cmp"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

var stops = map[string]wire.Stop{"max_output_tokens": wire.StopLength, "content_filter": wire.StopRefusal}

// ReadBody implements dialect.Codec.
func (Codec) ReadBody(r *dialect.Reading, response jsontree.Value) {
	var items []dialect.Item
	ended := wire.StopEnd
	for i, value := range response.Get("output").Items() {
		part := readItem(value)
		for _, content := range value.Get("content").Items() {
			if content.Get("refusal").Str() != "" {
				ended = wire.StopRefusal
			}
		}
		// A stream has given its items already, with encrypted content that is as good.
		if piece := r.At(i); piece == nil || !piece.Closed {
			closeItem(r, i, value)
		} else {
			part.Signature = piece.Signature
		}
		items = append(items, dialect.Item{ID: value.Get("id").Str(), Type: value.Get("type").Str(), Part: part})
	}
	switch response.Get("status").Str() {
	case "queued", "in_progress":
		// A background response, which the client fetches later.
		return
	case "incomplete":
		r.Stop = cmp.Or(stops[response.Get("incomplete_details").Get("reason").Str()], wire.StopOther)
	default:
		r.Stop = ended
	}
	store(r.Request, response.Get("id").Str(), items, r.Provider)
	if usage := response.Get("usage"); usage.IsObject() {
		input := usage.Get("input_tokens_details")
		r.Usage = &wire.Usage{
			Input: usage.Get("input_tokens").Int(), Output: usage.Get("output_tokens").Int(),
			CacheRead: input.Get("cached_tokens").Int(), CacheWrite: input.Get("cache_write_tokens").Int(),
			Reasoning: usage.Get("output_tokens_details").Get("reasoning_tokens").Int(),
		}
	}
}

// ReadEvent implements dialect.Codec.
func (c Codec) ReadEvent(r *dialect.Reading, _ dialect.Event, data jsontree.Value) {
	switch index := data.Get("output_index").Int(); data.Get("type").Str() {
	case "response.output_item.added":
		r.Open(index, readItem(data.Get("item"))).Signature = ""
	case "response.output_item.done":
		closeItem(r, index, data.Get("item"))
	case "response.output_text.delta", "response.refusal.delta", "response.function_call_arguments.delta",
		"response.reasoning_summary_text.delta":
		r.At(index).Add(data.Get("delta").Str())
	case "response.completed", "response.incomplete":
		c.ReadBody(r, data.Get("response"))
		r.End = true
	}
}

func closeItem(r *dialect.Reading, index int, value jsontree.Value) {
	part, piece := readItem(value), r.At(index)
	if piece == nil {
		piece = r.Open(index, part)
	}
	*piece = dialect.Piece{Part: part, Content: []byte(part.Text + part.Arguments), Closed: true}
}

// readItem reads an output item. Those of built-in tools are media.
func readItem(value jsontree.Value) wire.Part {
	switch kind := value.Get("type").Str(); kind {
	case messageItem:
		part := wire.Part{Kind: wire.Text}
		for _, content := range value.Get("content").Items() {
			part.Text += content.Get("text").Str() + content.Get("refusal").Str()
		}
		return part
	case callItem:
		return wire.Part{
			Kind: wire.Call, ID: value.Get("call_id").Str(), Name: value.Get("name").Str(),
			Namespace: value.Get("namespace").Str(), Arguments: value.Get("arguments").Str(),
		}
	case reasoningItem, compactionItem:
		var summaries []wire.Part
		for _, summary := range value.Get("summary").Items() {
			summaries = dialect.AppendText(summaries, summary.Get("text").Str())
		}
		signature := value.Get("encrypted_content").Str()
		return wire.Part{Kind: wire.Kind(kind), Text: dialect.JoinText(summaries), Signature: signature}
	default:
		return wire.Part{Kind: wire.Media, Name: kind, ID: value.Get("call_id").Str()}
	}
}
