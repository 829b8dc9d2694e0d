package provider

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// anthropicUsage is cumulative: each report overwrites the fields that it has.
type anthropicUsage struct {
	Input      int `json:"input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
}

func (u anthropicUsage) wholeInput() int { return u.Input + u.CacheRead + u.CacheWrite }

// anthropicDraft is a block under way. Its text, thinking or arguments collect in body.
type anthropicDraft struct {
	anthropicBlock
	body   []byte
	closed bool
}

type anthropicDecoder struct {
	blocks []*anthropicDraft
	usage  anthropicUsage
	stop   string
	done   bool
}

func (d *anthropicDecoder) owns(event string) bool {
	return strings.HasPrefix(event, "message_") || strings.HasPrefix(event, "content_block_")
}

func (d *anthropicDecoder) finished() bool { return d.done }

func (d *anthropicDecoder) frame(data []byte, emit func(Event)) error {
	kind, err := frameType(data)
	if err != nil || d.done || !d.owns(kind) {
		return err
	}
	var f struct {
		Index   int             `json:"index"`
		Block   anthropicBlock  `json:"content_block"`
		Delta   anthropicBlock  `json:"delta"`
		Usage   *anthropicUsage `json:"usage"`
		Message struct {
			Usage *anthropicUsage `json:"usage"`
		} `json:"message"`
	}
	f.Usage, f.Message.Usage = &d.usage, &d.usage
	if err := parseFrame(data, &f); err != nil {
		return err
	}
	switch kind {
	case "message_start":
		emit(Event{})
	case "content_block_start":
		if f.Index != len(d.blocks) {
			return failure(protocol.ClassBrokenStream, "block %d started out of order", f.Index)
		}
		b := f.Block
		d.blocks = append(d.blocks, &anthropicDraft{anthropicBlock: b, body: []byte(b.fragment())})
		emit(Event{Text: b.Text})
	case "content_block_delta", "content_block_stop":
		if f.Index < 0 || f.Index >= len(d.blocks) {
			return failure(protocol.ClassBrokenStream, "block %d never started", f.Index)
		}
		d.blocks[f.Index].closed = kind == "content_block_stop"
		if d.blocks[f.Index].add(f.Delta) {
			emit(Event{Text: f.Delta.Text})
		}
	case "message_delta":
		d.stop = cmp.Or(f.Delta.StopReason, d.stop)
		emit(Event{})
	case "message_stop":
		d.done = true
	}
	return nil
}

func (b anthropicBlock) fragment() string {
	if b.Thinking != nil {
		return *b.Thinking
	}
	return b.Text + b.PartialJSON
}

// add reports whether the delta held anything.
func (b *anthropicDraft) add(delta anthropicBlock) bool {
	b.body = append(b.body, delta.fragment()...)
	b.Signature += delta.Signature
	if len(delta.Content) > 0 && string(delta.Content) != "null" {
		b.Content = delta.Content
	}
	b.EncryptedContent = cmp.Or(delta.EncryptedContent, b.EncryptedContent)
	return cmp.Or(delta.fragment(), delta.Signature, string(delta.Content), delta.EncryptedContent) != ""
}

func (d *anthropicDecoder) reply() (Reply, error) {
	reply := Reply{InputTokens: d.usage.wholeInput()}
	switch d.stop {
	case "end_turn", "tool_use", "stop_sequence":
	case "max_tokens":
		reply.Truncated = true
	case "refusal":
		return Reply{}, refused(d.stop)
	case "model_context_window_exceeded":
		return Reply{}, failure(protocol.ClassOverflow, "the reply stopped for the reason %q", d.stop)
	default:
		return Reply{}, oddStop(d.stop)
	}
	for i, b := range d.blocks {
		if !b.closed && !reply.Truncated {
			return Reply{}, failure(protocol.ClassBrokenStream, "block %d never finished", i)
		}
		if part, known := b.part(); known {
			reply.Parts = append(reply.Parts, part)
		}
	}
	return reply, nil
}

// part knows no block of the provider's built-in tools: the provider has run those itself.
func (b *anthropicDraft) part() (p Part, known bool) {
	body := string(b.body)
	switch b.Type {
	case "text":
		return Part{Kind: Text, Text: body}, true
	case "tool_use":
		return Part{Kind: Call, CallID: b.ID, Name: b.Name, Arguments: []byte(cmp.Or(body, string(b.Input)))}, true
	case "thinking":
		b.Thinking = &body
		fallthrough
	case "redacted_thinking":
		return Part{Kind: Reasoning, Text: body, Private: private(b.anthropicBlock), Bound: true}, true
	case "compaction":
		_ = json.Unmarshal(b.Content, &body) // it is null if the compaction failed
		return Part{Kind: Compaction, Text: body, Private: private(b.anthropicBlock)}, true
	}
	return Part{}, false
}
