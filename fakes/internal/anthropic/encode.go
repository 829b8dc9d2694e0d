package anthropic

import (
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

var stopReasons = map[wire.Stop]string{
	wire.StopEnd: "end_turn", wire.StopCalls: "tool_use", wire.StopLength: "max_tokens", wire.StopRefusal: "refusal",
	wire.StopOther: "model_context_window_exceeded",
}

type encoder struct {
	*dialect.Plan
	reply wire.Reply
	// managed means that the request asked for context management, which the reply then reports on.
	managed bool
	// cloud decides the ping: Vertex sends it before the first block, and Bedrock sends none.
	cloud wire.Cloud
	// blocks counts the content blocks so far.
	blocks int
}

// Encode implements dialect.Codec.
func (Codec) Encode(req *wire.Request, reply wire.Reply, _ dialect.Provider, plan *dialect.Plan) {
	plan.Identify("msg_01", dialect.MixedCase, 22)
	managed := strings.Contains(req.Header.Get("Anthropic-Beta"), "context-management")
	if e := (encoder{Plan: plan, reply: reply, managed: managed, cloud: req.Cloud}); req.Stream {
		e.stream()
	} else {
		e.body()
	}
}

func (e *encoder) openMessage() {
	e.Raw(`{"model":`).Str(e.Model).Raw(`,"id":`).Str(e.ID).Raw(`,"type":"message","role":"assistant","content":[`)
}

func (e *encoder) management() {
	if e.managed {
		e.Raw(`,"context_management":{"applied_edits":[]}`)
	}
}

func (e *encoder) body() {
	e.openMessage()
	parts := e.reply.Parts
	if e.reply.Quirk == wire.EmptyTextBlock {
		parts = append([]wire.Part{{Kind: wire.Text}}, parts...)
	}
	for i, part := range parts {
		e.Comma(i)
		e.block(part)
	}
	e.Raw(`],`)
	e.stop()
	e.usage(e.reply.Usage.Output, true)
	e.management()
	e.Raw(`}`)
	e.EndBody()
}

func (e *encoder) stop() {
	e.Raw(`"stop_reason":`).Str(stopReasons[dialect.StopSaid(e.reply)]).Raw(`,"stop_sequence":null,"stop_details":null`)
}

func (e *encoder) block(part wire.Part) {
	switch {
	case part.Kind == wire.Text:
		e.Raw(`{"type":"text","text":`).Str(part.Text)
	case part.Kind == wire.Call:
		e.Raw(`{"type":"tool_use","id":`).Str(part.ID).Raw(`,"name":`).Str(part.Name).
			Raw(`,"input":`).Raw(dialect.ArgumentsObject(part.Arguments)).Raw(`,"caller":{"type":"direct"}`)
	case part.Kind == wire.Compaction:
		e.Raw(`{"type":"compaction","content":`).StrOrNull(part.Text).Raw(`,"encrypted_content":`).StrOrNull(part.Signature)
	case part.Redacted:
		e.Raw(`{"type":"redacted_thinking","data":`).Str(part.Signature)
	default:
		e.Raw(`{"type":"thinking","thinking":`).Str(part.Text).Raw(`,"signature":`).Str(part.Signature)
	}
	e.Raw(`}`)
}

// usage writes Anthropic's accounting, in which input_tokens leaves out cached tokens.
func (e *encoder) usage(output int, full bool) {
	if e.reply.OmitUsage {
		return
	}
	u := e.reply.Usage
	e.Now.Usage = true
	e.Raw(`,"usage":{"input_tokens":`).Int(max(0, u.Input-u.CacheRead-u.CacheWrite)).
		Raw(`,"cache_creation_input_tokens":`).Int(u.CacheWrite).Raw(`,"cache_read_input_tokens":`).Int(u.CacheRead).
		Raw(`,"output_tokens":`).Int(output)
	if u.Reasoning > 0 && output == u.Output {
		e.Raw(`,"output_tokens_details":{"thinking_tokens":`).Int(u.Reasoning).Raw(`}`)
	}
	if full {
		e.Raw(`,"cache_creation":{"ephemeral_5m_input_tokens":`).Int(u.CacheWrite).Raw(`,"ephemeral_1h_input_tokens":0}`).
			Raw(`,"service_tier":"standard","inference_geo":"not_available"`)
	}
	e.Raw(`}`)
}

func (e *encoder) stream() {
	e.Event("message_start").Raw(`{"type":"message_start","message":`)
	e.openMessage()
	e.Raw(`],"stop_reason":null,"stop_sequence":null,"stop_details":null`)
	if e.reply.Quirk == wire.LateUsage {
		e.Raw(`,"usage":{"input_tokens":0,"output_tokens":0}`)
	} else {
		e.usage(min(1, e.reply.Usage.Output), true)
	}
	e.Raw(`}}`)
	e.End()
	if e.cloud == wire.Vertex {
		e.Event("ping").Raw(ping)
		e.End()
	}
	e.PreambleAt = len(e.Frames)

	if e.reply.Quirk == wire.EmptyTextBlock {
		e.streamBlock(-1, wire.Part{Kind: wire.Text})
	}
	for i, part := range e.reply.Parts {
		e.streamBlock(i, part)
		if part.Kind == wire.Call {
			e.CallAt = len(e.Frames)
		}
	}

	e.Event("message_delta").Raw(`{"type":"message_delta","delta":{`)
	e.stop()
	e.Raw(`}`)
	switch {
	case e.reply.OmitUsage:
	case e.reply.Quirk == wire.OutputUsageOnly:
		e.Raw(`,"usage":{"output_tokens":`).Int(e.reply.Usage.Output).Raw(`}`)
	case e.reply.Quirk == wire.NullUsage:
		e.Raw(`,"usage":{"input_tokens":null,"cache_creation_input_tokens":null,"cache_read_input_tokens":null,` +
			`"output_tokens":`).Int(e.reply.Usage.Output).Raw(`}`)
	default:
		e.usage(e.reply.Usage.Output, false)
	}
	e.management()
	e.Raw(`}`)
	e.Now.Stop = true
	e.End()
	e.Event("message_stop").Raw(`{"type":"message_stop"}`)
	e.End()
}

func (e *encoder) streamBlock(i int, part wire.Part) {
	e.openBlock(i, part)
	if e.blocks == 0 && e.cloud == "" {
		e.Event("ping").Raw(ping)
		e.End()
	}
	e.streamDeltas(i, part)
	e.Event("content_block_stop").Raw(`{"type":"content_block_stop","index":`).Int(e.blocks).Raw(`}`)
	e.End()
	e.blocks++
}

func (e *encoder) openBlock(i int, part wire.Part) {
	opening := wire.Part{Kind: part.Kind, ID: part.ID, Name: part.Name}
	whole := part.Redacted || part.Kind == wire.Call && e.reply.Quirk == wire.CallsAtOnce
	if whole {
		opening, e.Now.Output = part, true
		e.Complete(i)
	}
	e.Event("content_block_start").Raw(`{"type":"content_block_start","index":`).Int(e.blocks).Raw(`,"content_block":`)
	e.block(opening)
	e.Raw(`}`)
	if part.Kind == wire.Call && !whole {
		e.EndOpening(i)
	} else {
		e.End()
	}
}

func (e *encoder) streamDeltas(i int, part wire.Part) {
	chunks := dialect.Chunks(part.Text, e.reply.ChunkChars)
	switch {
	case part.Kind == wire.Text:
		for n, chunk := range chunks {
			e.delta(`"text_delta","text":`).Str(chunk).Raw(`}}`)
			e.EndText(i, chunk, n == len(chunks)-1)
		}
	case part.Kind == wire.Call && e.reply.Quirk == wire.CallsAtOnce:
	case part.Kind == wire.Call:
		e.delta(`"input_json_delta","partial_json":""}}`)
		e.End()
		for _, fragment := range e.Fragments(i, i+1) {
			e.delta(`"input_json_delta","partial_json":`).Str(fragment.Text).Raw(`}}`)
			e.EndFragment(fragment)
		}
	case part.Kind == wire.Compaction:
		e.delta(`"compaction_delta","content":`).Str(part.Text).Raw(`,"encrypted_content":`).Str(part.Signature).Raw(`}}`)
		e.Complete(i)
		e.End()
	case !part.Redacted:
		e.Now.Output = true
		for _, chunk := range chunks {
			e.delta(`"thinking_delta","thinking":`).Str(chunk).Raw(`}}`)
			e.End()
		}
		e.delta(`"signature_delta","signature":`).Str(part.Signature).Raw(`}}`)
		e.Complete(i)
		e.End()
	}
}

func (e *encoder) delta(start string) *dialect.Buffer {
	return e.Event("content_block_delta").Raw(`{"type":"content_block_delta","index":`).Int(e.blocks).
		Raw(`,"delta":{"type":`).Raw(start)
}
