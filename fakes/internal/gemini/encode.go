package gemini

import (
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

var finishReasons = map[wire.Stop]string{
	wire.StopEnd: "STOP", wire.StopCalls: "STOP", wire.StopLength: "MAX_TOKENS", wire.StopRefusal: "SAFETY", wire.StopOther: "RECITATION",
}

const openParts = `{"candidates":[{"content":{"parts":[`

type encoder struct {
	*dialect.Plan
	reply wire.Reply
}

// Encode implements dialect.Codec.
func (Codec) Encode(req *wire.Request, reply wire.Reply, _ dialect.Provider, plan *dialect.Plan) {
	plan.ID = dialect.NewID("", dialect.MixedCase, 23)
	e := encoder{plan, reply}
	switch {
	case req.Stream:
		e.stream()
		return
	case strings.Contains(req.URL, ":streamGenerateContent"):
		// Without alt=sse the chunks come as one JSON array.
		e.Raw(`[`)
		e.whole(reply.Parts)
		e.Raw(`]`)
	default:
		e.whole(reply.Parts)
	}
	e.EndBody()
}

// whole writes a response that has the finish reason.
func (e encoder) whole(parts []wire.Part) {
	if len(parts) == 0 {
		e.Raw(`{"candidates":[{"content":{"role":"model"}`)
	} else {
		e.Raw(openParts)
		for i, part := range parts {
			e.Comma(i)
			e.part(part)
		}
		e.Raw(`],"role":"model"}`)
	}
	e.Raw(`,"finishReason":"`).Raw(finishReasons[e.reply.Stop]).Raw(`"`)
	e.closeResponse(true)
}

func (e encoder) part(part wire.Part) {
	switch part.Kind {
	case wire.Call:
		e.Raw(`{"functionCall":{"name":`).Str(part.Name).Raw(`,"args":`).Raw(dialect.ArgumentsObject(part.Arguments))
		if part.ID != "" {
			e.Raw(`,"id":`).Str(part.ID)
		}
		e.Raw(`}`)
	case wire.Reasoning:
		e.Raw(`{"text":`).Str(part.Text).Raw(`,"thought":true`)
	default:
		e.Raw(`{"text":`).Str(part.Text)
	}
	if part.Signature != "" {
		e.Raw(`,"thoughtSignature":`).Str(part.Signature)
	}
	e.Raw(`}`)
}

// closeResponse writes Gemini's accounting: the prompt count includes cached tokens, and the
// candidates' count leaves out thoughts. Chunks before the last report the input alone.
func (e encoder) closeResponse(final bool) {
	e.Raw(`,"index":0}]`)
	if u := e.reply.Usage; !e.reply.OmitUsage {
		e.Now.Usage = true
		total := u.Input
		e.Raw(`,"usageMetadata":{"promptTokenCount":`).Int(u.Input)
		if u.CacheRead > 0 {
			e.Raw(`,"cachedContentTokenCount":`).Int(u.CacheRead)
		}
		if final {
			total += u.Output
			e.Raw(`,"candidatesTokenCount":`).Int(max(0, u.Output-u.Reasoning))
			if u.Reasoning > 0 {
				e.Raw(`,"thoughtsTokenCount":`).Int(u.Reasoning)
			}
		}
		e.Raw(`,"totalTokenCount":`).Int(total).Raw(`}`)
	}
	e.Raw(`,"modelVersion":`).Str(e.Model).Raw(`,"responseId":"`).Raw(e.ID).Raw(`"}`)
}

func (e encoder) chunk(part wire.Part) {
	e.Event("").Raw(openParts)
	e.part(part)
	e.Raw(`],"role":"model"}`)
	e.closeResponse(false)
	e.Now.Output = true
}

func (e encoder) stream() {
	for i, part := range e.reply.Parts {
		if part.Kind != wire.Call {
			e.streamText(i, part)
			continue
		}
		e.ArgumentsAt, e.InsideFrame = len(e.Frames), true
		e.chunk(part)
		e.Complete(i)
		e.End()
		e.CallAt = len(e.Frames)
	}
	e.Event("")
	if len(e.reply.Parts) == 0 {
		e.whole(nil)
	} else {
		e.whole([]wire.Part{{Kind: wire.Text}})
	}
	e.Now.Stop = true
	e.End()
}

func (e encoder) streamText(i int, part wire.Part) {
	chunks := dialect.Chunks(part.Text, e.reply.ChunkChars)
	for n, text := range chunks {
		piece, last := wire.Part{Kind: part.Kind, Text: text}, n == len(chunks)-1
		if last {
			piece.Signature = part.Signature
		}
		e.chunk(piece)
		if part.Kind == wire.Text {
			e.EndText(i, text, last)
			continue
		}
		if last {
			e.Complete(i)
		}
		e.End()
	}
}
