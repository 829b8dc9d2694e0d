package gemini

import (
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

var finishReasons = map[wire.Stop]string{
	wire.StopEnd: "STOP", wire.StopCalls: "STOP", wire.StopLength: "MAX_TOKENS", wire.StopRefusal: "SAFETY",
	wire.StopOther: "RECITATION",
}

// noCounts is the usage in each chunk but the last, on Vertex.
const noCounts = `"usageMetadata":{"trafficType":"ON_DEMAND"}`

type encoder struct {
	*dialect.Plan
	reply wire.Reply
	// older streams as models before Gemini 3 do: a text's signature comes on its first chunk, and
	// the finish reason with the last content. Newer ones put both in a last chunk with empty text.
	older bool
	// answered counts the bytes of text and arguments so far, by which the usage grows.
	answered int
}

// Encode implements dialect.Codec.
func (Codec) Encode(req *wire.Request, reply wire.Reply, _ dialect.Provider, plan *dialect.Plan) {
	plan.Identify("", dialect.MixedCase, 23)
	older := reply.Quirk == wire.StopWithContent || isOlder(req.Model) && reply.Quirk != wire.StopAlone
	e := encoder{Plan: plan, reply: reply, older: older}
	switch {
	case req.Stream && reply.Quirk == wire.PackedParts:
		e.streamPacked()
		return
	case req.Stream:
		e.stream()
		return
	case strings.Contains(req.URL, ":streamGenerateContent"):
		// Without alt=sse the chunks come as one JSON array.
		e.Raw(`[`)
		e.response(true, reply.Parts...)
		e.Raw(`]`)
	default:
		e.response(true, reply.Parts...)
	}
	e.EndBody()
}

// response writes a whole response object. A final one has the finish reason.
func (e *encoder) response(final bool, parts ...wire.Part) {
	switch e.reply.Quirk {
	case wire.PromptBlocked:
		e.Now.Stop = true
		e.Raw(`{"promptFeedback":{"blockReason":"MODEL_ARMOR","blockReasonMessage":"The prompt violated a filter."}`)
	case wire.Guardrail:
		e.Now.Stop = true
		e.Raw(`{"candidates":[{"finishReason":"MODEL_ARMOR","finishMessage":"The response violated a filter."}]`)
	default:
		e.candidate(final, parts)
	}
	switch {
	case e.reply.OmitUsage:
	case e.reply.Quirk == wire.SparseChunks && !final:
		e.Raw(`,` + noCounts)
	default:
		e.usage(final)
	}
	e.Raw(`,"modelVersion":`).Str(e.Model).Raw(`,"responseId":"`).Raw(e.ID).Raw(`"}`)
}

func (e *encoder) candidate(final bool, parts []wire.Part) {
	e.Raw(`{"candidates":[{"content":{`)
	if len(parts) > 0 {
		e.Raw(`"parts":[`)
		for i, part := range parts {
			e.Comma(i)
			e.part(part)
		}
		e.Raw(`],`)
	}
	e.Raw(`"role":"model"}`)
	if final {
		e.Now.Stop = true
		e.Raw(`,"finishReason":"`).Raw(e.finishReason()).Raw(`"`)
		if dialect.First(parts, wire.Call) >= 0 && e.reply.Stop == wire.StopCalls {
			e.Raw(`,"finishMessage":"Model generated function call(s)."`)
		}
	}
	e.Raw(`,"index":0}]`)
}

func (e *encoder) finishReason() string {
	if e.reply.Quirk == wire.FailedStop {
		return "MALFORMED_FUNCTION_CALL"
	}
	return finishReasons[e.reply.Stop]
}

func (e *encoder) part(part wire.Part) {
	switch part.Kind {
	case wire.Call:
		e.answered += len(part.Name) + len(part.Arguments)
		e.Raw(`{"functionCall":{"name":`).Str(part.Name)
		if arguments := dialect.ArgumentsObject(part.Arguments); arguments != "{}" || e.reply.Quirk != wire.SparseChunks {
			e.Raw(`,"args":`).Raw(arguments)
		}
		if part.ID != "" {
			e.Raw(`,"id":`).Str(part.ID)
		}
		e.Raw(`}`)
	case wire.Reasoning:
		e.Raw(`{"text":`).Str(part.Text).Raw(`,"thought":true`)
	default:
		e.answered += len(part.Text)
		e.Raw(`{"text":`).Str(part.Text)
	}
	if part.Signature != "" {
		e.Raw(`,"thoughtSignature":`).Str(part.Signature)
	}
	e.Raw(`}`)
}

// usage writes Gemini's accounting: the prompt count includes cached tokens, and the candidates'
// count leaves out thoughts. Each chunk has the counts so far, once the thinking is over.
func (e *encoder) usage(final bool) {
	u := e.reply.Usage
	e.Now.Usage = true
	e.Raw(`,"usageMetadata":{"promptTokenCount":`).Int(u.Input)
	if u.CacheRead > 0 {
		e.Raw(`,"cachedContentTokenCount":`).Int(u.CacheRead)
	}
	total := u.Input
	if final || e.answered > 0 {
		answer := max(0, u.Output-u.Reasoning)
		if !final {
			answer = min(answer, dialect.Tokens(e.answered))
		}
		total += answer + u.Reasoning
		if e.Raw(`,"candidatesTokenCount":`).Int(answer); u.Reasoning > 0 {
			e.Raw(`,"thoughtsTokenCount":`).Int(u.Reasoning)
		}
	}
	promptDetails(e.Raw(`,"totalTokenCount":`).Int(total), u.Input).Raw(`}`)
}

func promptDetails(b *dialect.Buffer, tokens int) *dialect.Buffer {
	return b.Raw(`,"promptTokensDetails":[{"modality":"TEXT","tokenCount":`).Int(tokens).Raw(`}]`)
}

func (e *encoder) streamPacked() {
	e.response(true, e.reply.Parts...)
	for i := range e.reply.Parts {
		e.Complete(i)
	}
	e.Now.Output, e.Now.Text = len(e.reply.Parts) > 0, len(e.Text)
	e.End()
}

func (e *encoder) stream() {
	sparse := e.reply.Quirk == wire.SparseChunks
	if sparse {
		e.Raw(`{` + noCounts + `}`)
		e.End()
		e.response(false)
		e.End()
	}
	closing, parts := wire.Part{Kind: wire.Text}, e.reply.Parts
	for from, to := 0, 1; from < len(parts); from, to = to, to+1 {
		part := parts[from]
		for e.reply.Quirk == wire.CallsAtOnce && part.Kind == wire.Call && to < len(parts) && parts[to].Kind == wire.Call {
			to++
		}
		e.Now.Output = true
		stops := e.older && !e.StopApart && to == len(parts)
		if part.Kind == wire.Call {
			e.streamCalls(from, to, stops)
			continue
		}
		if !e.older && to == len(parts) {
			closing.Signature, part.Signature = part.Signature, ""
		}
		e.streamText(from, part, stops)
	}
	switch {
	case e.Now.Stop:
		return
	case len(e.reply.Parts) == 0, sparse && closing.Signature == "":
		e.response(true)
	default:
		e.response(true, closing)
	}
	e.End()
}

func (e *encoder) streamCalls(from, to int, stops bool) {
	e.ArgumentsAt, e.InsideFrame = len(e.Frames), true
	e.response(stops, e.reply.Parts[from:to]...)
	for i := from; i < to; i++ {
		e.Complete(i)
	}
	e.End()
	e.CallAt = len(e.Frames)
}

func (e *encoder) streamText(i int, part wire.Part, stops bool) {
	chunks := dialect.Chunks(part.Text, e.reply.ChunkChars)
	for n, text := range chunks {
		last := n == len(chunks)-1
		e.response(stops && last, wire.Part{Kind: part.Kind, Text: text, Signature: part.Signature})
		if part.Signature = ""; part.Kind == wire.Text {
			e.EndText(i, text, last)
			continue
		}
		if last {
			e.Complete(i)
		}
		e.End()
	}
}
