package provider

import (
	"cmp"
	"strings"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// bedrockFrame has the fields of every event. No two kinds of event could be taken for each other.
type bedrockFrame struct {
	Role  string `json:"role"`
	Index *int   `json:"contentBlockIndex"`
	Start *struct {
		ToolUse struct{ ToolUseID, Name, Type string }
	} `json:"start"`
	Delta *struct {
		Text             string
		ToolUse          struct{ Input string }
		ReasoningContent struct{ Text, Signature, RedactedContent string }
	} `json:"delta"`
	StopReason string `json:"stopReason"`
	// Usage counts cached tokens apart from the other input.
	Usage *struct {
		InputTokens, CacheReadInputTokens, CacheWriteInputTokens int
	} `json:"usage"`
	Metrics *struct{} `json:"metrics"`
}

// bedrockDraft is a block under way. Its text, reasoning or arguments collect in body.
type bedrockDraft struct {
	Part
	index               int
	body                []byte
	signature, redacted string
	closed              bool
}

type bedrockDecoder struct {
	blocks []*bedrockDraft
	input  int
	stop   string
	done   bool
}

func (d *bedrockDecoder) owns(event string) bool {
	return strings.HasPrefix(event, "contentBlock") || strings.HasPrefix(event, "messageSt") || event == "metadata"
}

func (d *bedrockDecoder) finished() bool { return d.done }

func (d *bedrockDecoder) frame(data []byte, emit func(Event)) error {
	var f bedrockFrame
	if err := parseFrame(data, &f); err != nil {
		return err
	}
	switch {
	case f.Index != nil:
		d.draft(*f.Index).add(f, emit)
	case f.Role != "", f.StopReason != "":
		d.stop = f.StopReason
		emit(Event{})
	case f.Usage != nil:
		d.input = f.Usage.InputTokens + f.Usage.CacheReadInputTokens + f.Usage.CacheWriteInputTokens
	}
	d.done = d.done || f.Usage != nil || f.Metrics != nil
	return nil
}

// draft finds a block or begins it, since text and reasoning have no event for their start.
func (d *bedrockDecoder) draft(index int) *bedrockDraft {
	for _, b := range d.blocks {
		if b.index == index {
			return b
		}
	}
	d.blocks = append(d.blocks, &bedrockDraft{index: index})
	return d.blocks[len(d.blocks)-1]
}

func (b *bedrockDraft) add(f bedrockFrame, emit func(Event)) {
	switch {
	case f.Start != nil:
		// The provider runs its built-in tools itself, so their blocks get no kind and are left out.
		if call := f.Start.ToolUse; call.Name != "" && call.Type != "server_tool_use" {
			b.Part = Part{Kind: Call, CallID: call.ToolUseID, Name: call.Name}
		}
		emit(Event{})
	case f.Delta != nil:
		thought := f.Delta.ReasoningContent
		b.body = append(b.body, f.Delta.Text+thought.Text+f.Delta.ToolUse.Input...)
		b.signature, b.redacted = b.signature+thought.Signature, b.redacted+thought.RedactedContent
		switch {
		case f.Delta.Text != "":
			b.Kind = Text
		case cmp.Or(thought.Text, thought.Signature, thought.RedactedContent) != "":
			b.Kind = Reasoning
		case f.Delta.ToolUse.Input == "":
			return
		}
		emit(Event{Text: f.Delta.Text})
	default:
		b.closed = true
	}
}

func (d *bedrockDecoder) reply() (Reply, error) {
	reply := Reply{InputTokens: d.input, Truncated: d.stop == "max_tokens"}
	switch d.stop {
	case "end_turn", "tool_use", "stop_sequence", "max_tokens":
	case "content_filtered", "guardrail_intervened", "refusal":
		return Reply{}, refused(d.stop)
	case "model_context_window_exceeded":
		return Reply{}, failure(protocol.ClassOverflow, "the reply stopped for the reason %q", d.stop)
	default:
		return Reply{}, oddStop(d.stop)
	}
	for _, b := range d.blocks {
		if !b.closed && !reply.Truncated {
			return Reply{}, failure(protocol.ClassBrokenStream, "block %d never finished", b.index)
		}
		if b.Kind != "" {
			reply.Parts = append(reply.Parts, b.part())
		}
	}
	return reply, nil
}

// bedrockReasoning is a block of reasoning as it is sent back.
type bedrockReasoning struct {
	Readable struct {
		Text      string `json:"text"`
		Signature string `json:"signature,omitempty"`
	} `json:"reasoningText,omitzero"`
	Redacted string `json:"redactedContent,omitempty"`
}

func (b *bedrockDraft) part() Part {
	p := b.Part
	if p.Kind == Call {
		p.Arguments = []byte(cmp.Or(string(b.body), "{}"))
		return p
	}
	if p.Text = string(b.body); p.Kind == Reasoning {
		block := bedrockReasoning{Redacted: b.redacted}
		block.Readable.Text, block.Readable.Signature = p.Text, b.signature
		p.Private, p.Bound = private(block), true
	}
	return p
}
