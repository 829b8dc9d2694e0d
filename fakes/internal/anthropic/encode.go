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
	// beta means that the client wants the beta API, whose messages have more fields.
	beta bool
}

// Encode implements dialect.Codec.
func (Codec) Encode(req *wire.Request, reply wire.Reply, _ dialect.Provider, plan *dialect.Plan) {
	plan.ID = dialect.NewID("msg_01", dialect.MixedCase, 22)
	beta := strings.Contains(req.URL, "beta=true") || req.Header.Get("Anthropic-Beta") != ""
	if e := (encoder{plan, reply, beta}); req.Stream {
		e.stream()
	} else {
		e.body()
	}
}

func (e encoder) openMessage() {
	e.Raw(`{"id":`).Str(e.ID).Raw(`,"type":"message","role":"assistant","model":`).Str(e.Model).Raw(`,"diagnostics":null`)
	e.inBeta(`,"context_management":null`)
	e.Raw(`,"content":[`)
}

func (e encoder) inBeta(fields string) {
	if e.beta {
		e.Raw(fields)
	}
}

func (e encoder) body() {
	e.openMessage()
	for i, part := range e.reply.Parts {
		e.Comma(i)
		e.block(part)
	}
	e.Raw(`],`)
	e.stop()
	e.usage(e.reply.Usage.Output, true)
	e.Raw(`}`)
	e.EndBody()
}

func (e encoder) stop() {
	e.Raw(`"stop_reason":`).Str(stopReasons[e.reply.Stop]).Raw(`,"stop_sequence":null,"stop_details":null,"container":null`)
}

func (e encoder) block(part wire.Part) {
	switch {
	case part.Kind == wire.Text:
		e.Raw(`{"type":"text","text":`).Str(part.Text).Raw(`,"citations":null`)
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
func (e encoder) usage(output int, full bool) {
	if e.reply.OmitUsage {
		return
	}
	u := e.reply.Usage
	e.Now.Usage = true
	e.Raw(`,"usage":{"input_tokens":`).Int(max(0, u.Input-u.CacheRead-u.CacheWrite)).
		Raw(`,"cache_creation_input_tokens":`).Int(u.CacheWrite).Raw(`,"cache_read_input_tokens":`).Int(u.CacheRead).
		Raw(`,"output_tokens":`).Int(output).Raw(`,"output_tokens_details":{"thinking_tokens":`).Int(min(output, u.Reasoning)).
		Raw(`},"server_tool_use":null`)
	e.inBeta(`,"iterations":null,"fallback_credit":null`)
	if full {
		e.Raw(`,"cache_creation":{"ephemeral_5m_input_tokens":`).Int(u.CacheWrite).Raw(`,"ephemeral_1h_input_tokens":0}`).
			Raw(`,"service_tier":"standard","inference_geo":null,"speed":null`)
	}
	e.Raw(`}`)
}

func (e encoder) stream() {
	e.Event("message_start").Raw(`{"type":"message_start","message":`)
	e.openMessage()
	e.Raw(`],"stop_reason":null,"stop_sequence":null,"stop_details":null,"container":null`)
	e.usage(min(1, e.reply.Usage.Output), true)
	e.Raw(`}}`)
	e.End()
	e.PreambleAt = len(e.Frames)

	for i, part := range e.reply.Parts {
		e.streamBlock(i, part)
		e.Event("content_block_stop").Raw(`{"type":"content_block_stop","index":`).Int(i).Raw(`}`)
		e.End()
		if part.Kind == wire.Call {
			e.CallAt = len(e.Frames)
		}
	}

	e.Event("message_delta").Raw(`{"type":"message_delta","delta":{`)
	e.stop()
	e.Raw(`}`)
	e.usage(e.reply.Usage.Output, false)
	e.inBeta(`,"context_management":null`)
	e.Raw(`}`)
	e.Now.Stop = true
	e.End()
	e.Event("message_stop").Raw(`{"type":"message_stop"}`)
	e.End()
}

func (e encoder) streamBlock(i int, part wire.Part) {
	opening := wire.Part{Kind: part.Kind, ID: part.ID, Name: part.Name}
	if part.Redacted {
		opening = part
	}
	e.Event("content_block_start").Raw(`{"type":"content_block_start","index":`).Int(i).Raw(`,"content_block":`)
	e.block(opening)
	e.Raw(`}`)
	chunks := dialect.Chunks(part.Text, e.reply.ChunkChars)
	switch {
	case part.Kind == wire.Text:
		e.End()
		for n, chunk := range chunks {
			e.delta(i, `"text_delta","text":`).Str(chunk).Raw(`}}`)
			e.EndText(i, chunk, n == len(chunks)-1)
		}
	case part.Kind == wire.Call:
		e.EndOpening(i)
		e.delta(i, `"input_json_delta","partial_json":""}}`)
		e.End()
		for _, fragment := range e.Fragments(i, i+1) {
			e.delta(i, `"input_json_delta","partial_json":`).Str(fragment.Text).Raw(`}}`)
			e.EndFragment(fragment)
		}
	case part.Kind == wire.Compaction:
		e.End()
		e.delta(i, `"compaction_delta","content":`).Str(part.Text).Raw(`,"encrypted_content":`).Str(part.Signature).Raw(`}}`)
		e.Complete(i)
		e.End()
	case part.Redacted:
		e.Now.Output = true
		e.Complete(i)
		e.End()
	default:
		e.End()
		e.Now.Output = true
		for _, chunk := range chunks {
			e.delta(i, `"thinking_delta","thinking":`).Str(chunk).Raw(`}}`)
			e.End()
		}
		e.delta(i, `"signature_delta","signature":`).Str(part.Signature).Raw(`}}`)
		e.Complete(i)
		e.End()
	}
}

func (e encoder) delta(index int, start string) *dialect.Buffer {
	return e.Event("content_block_delta").Raw(`{"type":"content_block_delta","index":`).Int(index).Raw(`,"delta":{"type":`).Raw(start)
}
