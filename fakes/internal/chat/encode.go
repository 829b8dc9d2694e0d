package chat

import (
	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

var finishReasons = map[wire.Stop]string{
	wire.StopEnd: "stop", wire.StopCalls: "tool_calls", wire.StopLength: "length", wire.StopRefusal: "content_filter", wire.StopOther: "length",
}

type encoder struct {
	*dialect.Plan
	reply wire.Reply
	// head and tail are the same in every chunk of a stream.
	head, tail string
}

// Encode implements dialect.Codec.
func (Codec) Encode(req *wire.Request, reply wire.Reply, _ dialect.Provider, plan *dialect.Plan) {
	plan.ID = dialect.NewID("chatcmpl-", dialect.MixedCase, 29)
	if e := (encoder{Plan: plan, reply: reply}); req.Stream {
		e.stream((req.Options.StreamUsage || plan.ForceUsage) && !reply.OmitUsage)
	} else {
		e.body()
	}
}

func (e *encoder) open(object string) {
	e.Raw(`{"id":"`).Raw(e.ID).Raw(`","object":"`).Raw(object).Raw(`","created":`).Int(e.Created).
		Raw(`,"model":`).Str(e.Model).Raw(`,"service_tier":"default","system_fingerprint":null,"choices":[`)
}

func (e *encoder) body() {
	parts := e.reply.Parts
	firstCall := dialect.First(parts, wire.Call)
	e.open("chat.completion")
	e.Raw(`{"index":0,"message":{"role":"assistant","content":`)
	if firstCall >= 0 {
		e.StrOrNull(e.Text).Raw(`,"tool_calls":[`)
		for i, call := range parts[firstCall:] {
			e.Comma(i).Raw(`{`)
			e.call(call, call.Arguments)
		}
		e.Raw(`]`)
	} else {
		e.Str(e.Text)
	}
	if i := dialect.First(parts, wire.Reasoning); i >= 0 {
		e.Raw(`,"reasoning_content":`).Str(parts[i].Text)
	}
	e.Raw(`,"refusal":null,"annotations":[]},"logprobs":null,"finish_reason":"`).Raw(finishReasons[e.reply.Stop]).Raw(`"}]`)
	if !e.reply.OmitUsage {
		e.usage()
	}
	e.Raw(`}`)
	e.EndBody()
}

func (e *encoder) call(call wire.Part, arguments string) {
	e.Raw(`"id":`).Str(call.ID).Raw(`,"type":"function","function":{"name":`).Str(call.Name).Raw(`,"arguments":`).Str(arguments).Raw(`}}`)
}

// usage writes OpenAI's accounting, in which prompt_tokens includes cached tokens.
func (e *encoder) usage() {
	u := e.reply.Usage
	e.Now.Usage = true
	e.Raw(`,"usage":{"prompt_tokens":`).Int(u.Input).Raw(`,"completion_tokens":`).Int(u.Output).Raw(`,"total_tokens":`).Int(u.Input + u.Output).
		Raw(`,"prompt_tokens_details":{"cached_tokens":`).Int(u.CacheRead).Raw(`,"cache_write_tokens":`).Int(u.CacheWrite).
		Raw(`},"completion_tokens_details":{"reasoning_tokens":`).Int(u.Reasoning).Raw(`}}`)
}

func (e *encoder) stream(withUsage bool) {
	e.Event("")
	e.open("chat.completion.chunk")
	e.head, e.tail = string(e.Bytes), `}]}`
	if withUsage {
		e.tail = `}],"usage":null}`
	}
	e.Raw(`{"index":0,"delta":{"role":"assistant","content":"","refusal":null`)
	e.closeDelta("")
	e.End()
	e.PreambleAt = len(e.Frames)

	for i, part := range e.reply.Parts {
		if part.Kind == wire.Call {
			e.streamCalls(i)
			break
		}
		e.streamText(i, part)
	}

	e.openDelta()
	e.closeDelta(finishReasons[e.reply.Stop])
	e.Now.Stop = true
	e.End()
	if withUsage {
		e.Raw(e.head).Raw(`]`)
		e.usage()
		e.Raw(`}`)
		e.End()
	}
	e.Event("").Raw("[DONE]")
	e.End()
}

func (e *encoder) openDelta() *dialect.Buffer { return e.Raw(e.head).Raw(`{"index":0,"delta":{`) }

func (e *encoder) closeDelta(finishReason string) {
	e.Raw(`},"logprobs":null,"finish_reason":`).StrOrNull(finishReason).Raw(e.tail)
}

func (e *encoder) streamText(i int, part wire.Part) {
	chunks := dialect.Chunks(part.Text, e.reply.ChunkChars)
	for n, chunk := range chunks {
		last := n == len(chunks)-1
		if part.Kind == wire.Text {
			e.openDelta().Raw(`"content":`).Str(chunk)
			e.closeDelta("")
			e.EndText(i, chunk, last)
			continue
		}
		e.openDelta().Raw(`"content":null,"reasoning_content":`).Str(chunk)
		e.closeDelta("")
		e.Now.Output = true
		if last {
			e.Complete(i)
		}
		e.End()
	}
}

// streamCalls streams the rest of the parts, which are all calls.
func (e *encoder) streamCalls(first int) {
	for from := first; from < len(e.reply.Parts); {
		to := dialect.CallGroup(e.reply, from)
		for i := from; i < to; i++ {
			e.openDelta().Raw(`"tool_calls":[{"index":`).Int(i - first).Raw(`,`)
			e.call(e.reply.Parts[i], "")
			e.Raw(`]`)
			e.closeDelta("")
			e.EndOpening(i)
		}
		for _, fragment := range e.Fragments(from, to) {
			e.openDelta().Raw(`"tool_calls":[{"index":`).Int(fragment.Part - first).Raw(`,"function":{"arguments":`).Str(fragment.Text).Raw(`}}]`)
			e.closeDelta("")
			e.EndFragment(fragment)
		}
		from = to
	}
	e.CallAt = len(e.Frames)
}
