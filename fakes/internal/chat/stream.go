package chat

import (
	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

const (
	endMarker = "[DONE]"
	// closeChunk has what stands for the random text that hides the length of a chunk.
	closeChunk = `,"obfuscation":"x7Qm2"}`
	// filterHead begins a chunk of Azure's content filter, which names no reply.
	filterHead    = `{"id":"","object":"","created":0,"model":"",`
	filterVerdict = `"content_filter_results":{"hate":{"filtered":false,"severity":"safe"},` +
		`"violence":{"filtered":false,"severity":"safe"}}`
)

func (e *encoder) stream(withUsage bool) {
	e.open("chat.completion.chunk")
	e.head, e.withUsage, e.Bytes = string(e.Bytes), withUsage, e.Bytes[:0]
	if e.reply.Quirk == wire.FilterPreamble {
		e.Raw(filterHead + `"prompt_filter_results":[{"prompt_index":0,` + filterVerdict + `}],"choices":[]}`)
		e.End()
	}
	e.streamRole()
	e.PreambleAt = len(e.Frames)
	for i, part := range e.reply.Parts {
		if part.Kind == wire.Call {
			e.streamCalls(i)
			break
		}
		e.streamText(i, part)
	}
	if !e.Now.Stop {
		e.openDelta()
		e.closeDelta(true)
		e.End()
	}
	if e.reply.Quirk == wire.FilterAnnotations {
		e.Raw(filterHead + `"choices":[{"index":0,"finish_reason":null,` + filterVerdict).
			Raw(`,"content_filter_offsets":{"check_offset":0,"start_offset":0,"end_offset":`).Int(len(e.Text)).Raw(`}}]}`)
		e.End()
	}
	if withUsage && e.reply.Quirk != wire.RunningUsage {
		e.Raw(e.head).Raw(`]`)
		e.usage(e.reply.Usage.Output)
		e.Raw(closeChunk)
		e.End()
	}
	if e.reply.Quirk == wire.TrailingChunk {
		e.Raw(e.head).Raw(`],"usage":null` + closeChunk)
		e.End()
	}
	e.Raw(endMarker)
	e.End()
}

// streamRole sends the role alone, or leaves it for the first content, as OpenAI does before a lone call.
func (e *encoder) streamRole() {
	parts := e.reply.Parts
	opensWithCall := dialect.First(parts, wire.Call) == 0
	switch together := e.reply.Quirk == wire.RoleWithContent; {
	case opensWithCall && (together || len(parts) == 1):
		e.role = `"role":"assistant","content":null,"refusal":null,`
		return
	case together && len(parts) > 0:
		e.role = `"role":"assistant",`
		return
	case opensWithCall:
		e.openDelta().Raw(`"role":"assistant","content":null`)
	default:
		e.openDelta().Raw(`"role":"assistant","content":"","refusal":null`)
	}
	e.closeDelta(false)
	e.End()
}

func (e *encoder) openDelta() *dialect.Buffer {
	e.Raw(e.head).Raw(`{"index":0,"delta":{`).Raw(e.role)
	e.role = ""
	return &e.Buffer
}

// closeContent closes a delta with content. last means that no more content follows it.
func (e *encoder) closeContent(last bool) {
	e.closeDelta(last && e.reply.Quirk == wire.StopWithContent && !e.StopApart)
}

func (e *encoder) closeDelta(stops bool) {
	reason, output := "", min(len(e.Frames), e.reply.Usage.Output)
	if stops {
		reason, output, e.Now.Stop = e.finishReason(), e.reply.Usage.Output, true
	}
	e.Raw(`},"logprobs":null,"finish_reason":`).StrOrNull(reason).Raw(`}]`)
	switch {
	case e.withUsage && e.reply.Quirk == wire.RunningUsage:
		e.usage(output)
	case e.withUsage:
		e.Raw(`,"usage":null`)
	}
	e.Raw(closeChunk)
}

func (e *encoder) streamText(i int, part wire.Part) {
	chunks := dialect.Chunks(part.Text, e.reply.ChunkChars)
	for n, chunk := range chunks {
		last := n == len(chunks)-1
		if part.Kind == wire.Text {
			e.openDelta().Raw(`"content":`).Str(chunk)
			e.closeContent(last && i == len(e.reply.Parts)-1)
			e.EndText(i, chunk, last)
			continue
		}
		e.openDelta().Raw(`"content":null,"reasoning_content":`).Str(chunk)
		e.closeDelta(false)
		e.Now.Output = true
		if last {
			e.Complete(i)
		}
		e.End()
	}
}

// openCall begins the element for the nth call of the reply.
func (e *encoder) openCall(nth int) {
	switch e.reply.Quirk {
	case wire.SameIndex:
		nth = 0
	case wire.IndexFromOne:
		nth++
	default:
	}
	e.Raw(`{"index":`).Int(nth).Raw(`,`)
}

// streamCalls streams the rest of the parts, which are all calls.
func (e *encoder) streamCalls(first int) {
	parts := e.reply.Parts
	switch e.reply.Quirk {
	case wire.CallsAtOnce:
		e.streamWhole(first, first, len(parts))
	case wire.SameIndex:
		// The vendors that do this send each call whole, so that its id tells it from the others.
		for i := first; i < len(parts); i++ {
			e.streamWhole(first, i, i+1)
		}
	default:
		for from := first; from < len(parts); from = dialect.CallGroup(e.reply, from) {
			e.streamInFragments(first, from, dialect.CallGroup(e.reply, from))
		}
	}
	e.CallAt = len(e.Frames)
}

// streamWhole sends the calls in parts[from:to] in one chunk. first is the reply's first call.
func (e *encoder) streamWhole(first, from, to int) {
	e.ArgumentsAt, e.InsideFrame, e.Now.Output = len(e.Frames), true, true
	e.openDelta().Raw(`"tool_calls":[`)
	for i := from; i < to; i++ {
		e.Comma(i - from)
		e.openCall(i - first)
		e.call(e.reply.Parts[i], e.reply.Parts[i].Arguments)
		e.Complete(i)
	}
	e.Raw(`]`)
	e.closeDelta(false)
	e.End()
}

func (e *encoder) streamInFragments(first, from, to int) {
	for i := from; i < to; i++ {
		e.openDelta().Raw(`"tool_calls":[`)
		e.openCall(i - first)
		e.call(e.reply.Parts[i], "")
		e.Raw(`]`)
		e.closeDelta(false)
		e.EndOpening(i)
	}
	fragments := e.Fragments(from, to)
	for n, fragment := range fragments {
		e.openDelta().Raw(`"tool_calls":[`)
		switch e.openCall(fragment.Part - first); e.reply.Quirk {
		case wire.RepeatedNames:
			e.call(e.reply.Parts[fragment.Part], fragment.Text)
		case wire.BlankNames:
			e.call(wire.Part{}, fragment.Text)
		default:
			e.Raw(`"function":{"arguments":`).Str(fragment.Text).Raw(`}}`)
		}
		e.Raw(`]`)
		e.closeContent(n == len(fragments)-1 && to == len(e.reply.Parts))
		e.EndFragment(fragment)
	}
}
