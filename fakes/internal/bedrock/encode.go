package bedrock

import (
	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

// padding is the text of which each event carries some, to hide its length.
const padding = "abcdefghijklmnopqrstuvwxyz"

var stopReasons = map[wire.Stop]string{
	wire.StopEnd: "end_turn", wire.StopCalls: "tool_use", wire.StopLength: "max_tokens",
	wire.StopRefusal: "content_filtered", wire.StopOther: "model_context_window_exceeded",
}

type encoder struct {
	*dialect.Plan
	reply wire.Reply
	// skipped counts the blocks of a stream that come before the reply's parts.
	skipped int
}

// Encode implements dialect.Codec.
func (Codec) Encode(req *wire.Request, reply wire.Reply, _ dialect.Provider, plan *dialect.Plan) {
	if e := (encoder{Plan: plan, reply: reply}); req.Stream {
		e.stream()
	} else {
		e.body()
	}
}

func (e encoder) stopReason() string {
	if e.reply.Quirk == wire.Guardrail {
		return "guardrail_intervened"
	}
	if e.reply.Quirk == wire.FailedStop {
		return "malformed_model_output"
	}
	return stopReasons[dialect.StopSaid(e.reply)]
}

func (e encoder) body() {
	e.Raw(`{"output":{"message":{"role":"assistant","content":[`)
	for i, part := range e.reply.Parts {
		switch e.Comma(i); {
		case part.Kind == wire.Text:
			e.Raw(`{"text":`).Str(part.Text).Raw(`}`)
		case part.Kind == wire.Call:
			e.Raw(`{`)
			e.openCall(part).Raw(`,"input":`).Raw(dialect.ArgumentsObject(part.Arguments)).Raw(`}}`)
		case part.Redacted:
			e.Raw(`{"reasoningContent":{"redactedContent":`).Str(part.Signature).Raw(`}}`)
		default:
			e.Raw(`{"reasoningContent":{"reasoningText":{"text":`).Str(part.Text).
				Raw(`,"signature":`).Str(part.Signature).Raw(`}}}`)
		}
	}
	e.Raw(`]}},"stopReason":`).Str(e.stopReason()).Raw(`,`)
	e.metadata()
	e.Raw(`}`)
	e.EndBody()
}

func (e encoder) openCall(call wire.Part) *dialect.Buffer {
	return e.Raw(`"toolUse":{"toolUseId":`).Str(call.ID).Raw(`,"name":`).Str(call.Name)
}

// metadata writes Bedrock's accounting: inputTokens leaves out cached tokens, and totalTokens has them.
func (e encoder) metadata() {
	if e.Raw(`"metrics":{"latencyMs":1}`); e.reply.OmitUsage {
		return
	}
	u := e.reply.Usage
	e.Now.Usage = true
	e.Raw(`,"usage":{"inputTokens":`).Int(max(0, u.Input-u.CacheRead-u.CacheWrite)).
		Raw(`,"cacheReadInputTokens":`).Int(u.CacheRead).Raw(`,"cacheWriteInputTokens":`).Int(u.CacheWrite).
		Raw(`,"outputTokens":`).Int(u.Output).Raw(`,"totalTokens":`).Int(u.Input + u.Output).
		Raw(`,"serverToolUsage":{}}`)
}

func (e encoder) open(name string) *dialect.Buffer {
	return e.Event(name).Raw(`{"p":"`).Raw(padding[:1+len(e.Frames)*7%len(padding)]).Raw(`",`)
}

func (e encoder) delta(block int) *dialect.Buffer {
	return e.open("contentBlockDelta").Raw(`"contentBlockIndex":`).Int(e.skipped + block).Raw(`,"delta":{`)
}

func (e encoder) stream() {
	e.open("messageStart").Raw(`"role":"assistant"}`)
	e.End()
	e.PreambleAt = len(e.Frames)
	if e.reply.Quirk == wire.EmptyTextBlock {
		e.delta(0).Raw(`"text":""}}`)
		e.End()
		e.open("contentBlockStop").Raw(`"contentBlockIndex":0}`)
		e.End()
		e.skipped++
	}
	for i, part := range e.reply.Parts {
		e.streamBlock(i, part)
		e.open("contentBlockStop").Raw(`"contentBlockIndex":`).Int(e.skipped + i).Raw(`}`)
		if e.End(); part.Kind == wire.Call {
			e.CallAt = len(e.Frames)
		}
	}
	e.open("messageStop").Raw(`"stopReason":`).Str(e.stopReason()).Raw(`}`)
	e.Now.Stop = true
	e.End()
	e.open("metadata")
	e.metadata()
	e.Raw(`}`)
	e.End()
}

// streamBlock sends all of a block but its end. Only a call has an event for its start.
func (e encoder) streamBlock(i int, part wire.Part) {
	chunks := dialect.Chunks(part.Text, e.reply.ChunkChars)
	switch part.Kind {
	case wire.Text:
		for n, chunk := range chunks {
			e.delta(i).Raw(`"text":`).Str(chunk).Raw(`}}`)
			e.EndText(i, chunk, n == len(chunks)-1)
		}
	case wire.Call:
		e.open("contentBlockStart").Raw(`"contentBlockIndex":`).Int(e.skipped + i).Raw(`,"start":{`)
		e.openCall(part).Raw(`}}}`)
		if e.EndOpening(i); part.Arguments == "" {
			e.delta(i).Raw(`"toolUse":{"input":""}}}`)
			e.End()
		}
		for _, fragment := range e.Fragments(i, i+1) {
			e.delta(i).Raw(`"toolUse":{"input":`).Str(fragment.Text).Raw(`}}}`)
			e.EndFragment(fragment)
		}
	default:
		e.Now.Output = true
		for _, chunk := range chunks {
			e.delta(i).Raw(`"reasoningContent":{"text":`).Str(chunk).Raw(`}}}`)
			e.End()
		}
		field := "signature"
		if part.Redacted {
			field = "redactedContent"
		}
		e.delta(i).Raw(`"reasoningContent":{`).Str(field).Raw(`:`).Str(part.Signature).Raw(`}}}`)
		e.Complete(i)
		e.End()
	}
}
