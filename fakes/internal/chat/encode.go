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
	// head is the same in every chunk of a stream, and carried is what the next delta must begin with.
	head, carried string
	// late is the end of the text, while it waits for the first call to go out.
	late      string
	withUsage bool
}

// Encode implements dialect.Codec.
func (Codec) Encode(req *wire.Request, reply wire.Reply, _ dialect.Provider, plan *dialect.Plan) {
	plan.Identify("chatcmpl-", dialect.MixedCase, 29)
	if req.Cloud == wire.Azure && reply.Quirk == "" {
		reply.Quirk = wire.FilterPreamble
	}
	if e := (encoder{Plan: plan, reply: reply}); req.Stream {
		e.stream((req.Options.StreamUsage || plan.ForceUsage) && !reply.OmitUsage)
	} else {
		e.body()
	}
}

func (e *encoder) finishReason() string {
	switch e.reply.Quirk {
	case wire.RefusalField:
		return "stop"
	case wire.FailedStop:
		return "error"
	default:
		return finishReasons[dialect.StopSaid(e.reply)]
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
	refusal := ""
	switch {
	case e.reply.Quirk == wire.RefusalField:
		e.Raw(`null`)
		refusal = e.Text
	case firstCall >= 0:
		e.StrOrNull(e.Text).Raw(`,"tool_calls":[`)
		for i, call := range parts[firstCall:] {
			e.Comma(i).Raw(`{`)
			e.call(call, call.Arguments)
		}
		e.Raw(`]`)
	default:
		e.Str(e.Text)
	}
	if i := dialect.First(parts, wire.Reasoning); i >= 0 {
		e.Raw(`,"reasoning_content":`).Str(parts[i].Text)
	}
	e.Raw(`,"refusal":`).StrOrNull(refusal).Raw(`,"annotations":[]},"logprobs":null,"finish_reason":"`).Raw(e.finishReason()).Raw(`"}]`)
	if !e.reply.OmitUsage {
		e.usage(e.reply.Usage.Output)
	}
	e.Raw(`}`)
	e.EndBody()
}

func (e *encoder) call(call wire.Part, arguments string) {
	if call.Signature != "" {
		e.Raw(`"extra_content":{"google":{"thought_signature":`).Str(call.Signature).Raw(`}},`)
	}
	e.Raw(`"id":`).Str(call.ID).Raw(`,"type":"function","function":{"name":`).Str(call.Name).Raw(`,"arguments":`).Str(arguments).Raw(`}}`)
}

// usage writes OpenAI's accounting, in which prompt_tokens includes cached tokens.
func (e *encoder) usage(output int) {
	u := e.reply.Usage
	e.Now.Usage = true
	e.Raw(`,"usage":{"prompt_tokens":`).Int(u.Input).Raw(`,"completion_tokens":`).Int(output).
		Raw(`,"total_tokens":`).Int(u.Input + output).
		Raw(`,"prompt_tokens_details":{"cached_tokens":`).Int(u.CacheRead)
	if u.CacheWrite > 0 {
		e.Raw(`,"cache_write_tokens":`).Int(u.CacheWrite)
	}
	e.Raw(`,"audio_tokens":0},"completion_tokens_details":{"reasoning_tokens":`).Int(min(output, u.Reasoning)).
		Raw(`,"audio_tokens":0,"accepted_prediction_tokens":0,"rejected_prediction_tokens":0}}`)
}
