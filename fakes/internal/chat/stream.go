package chat

import (
	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

const (
	endMarker = "[DONE]"
	// closeChunk has what stands for the random text that hides the length of a chunk.
	closeChunk = `,"obfuscation":"x7Qm2"}`
	// nullNames begins a later fragment of a call, up to its arguments.
	nullNames = `"id":null,"type":null,"function":{"name":null,"arguments":`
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
		e.openDelta().Raw(e.ifEmptyFields(`"content":"","tool_calls":[]`))
		e.closeDelta(true)
		e.End()
	}
	if e.reply.Quirk == wire.FilterAnnotations {
		e.Raw(filterHead + `"choices":[{"index":0,"finish_reason":null,` + filterVerdict).
			Raw(`,"content_filter_offsets":{"check_offset":0,"start_offset":0,"end_offset":`).Int(len(e.Text)).Raw(`}}]}`)
		e.End()
	}
	switch {
	case e.reply.Quirk == wire.StopTwice:
		e.openDelta().Raw(`"role":"assistant","content":""},"finish_reason":`).Str(e.finishReason()).Raw(`}]`)
		if !e.reply.OmitUsage {
			e.usage(e.reply.Usage.Output)
		}
		e.Raw(closeChunk)
		e.End()
	case withUsage && e.reply.Quirk != wire.RunningUsage:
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
	case opensWithCall && (together || len(parts) == 1) && e.reply.Quirk != wire.EmptyFields:
		e.carried = `"role":"assistant","content":null,"refusal":null,`
		return
	case together && len(parts) > 0:
		e.carried = `"role":"assistant",`
		return
	case e.reply.Quirk == wire.EmptyFields:
		e.openDelta().Raw(`"content":"","tool_calls":[]`)
	case opensWithCall:
		e.openDelta().Raw(`"role":"assistant","content":null`)
	default:
		e.openDelta().Raw(`"role":"assistant","content":"","refusal":null`)
	}
	e.closeDelta(false)
	e.End()
}

func (e *encoder) openDelta() *dialect.Buffer {
	e.Raw(e.head).Raw(`{"index":0,"delta":{`).Raw(e.carried).Raw(e.ifEmptyFields(`"role":"assistant","refusal":null,`))
	e.carried = ""
	return &e.Buffer
}

func (e *encoder) ifEmptyFields(fields string) string {
	if e.reply.Quirk == wire.EmptyFields {
		return fields
	}
	return ""
}

// openCalls begins a delta, and its list of calls.
func (e *encoder) openCalls() {
	e.openDelta().Raw(e.ifEmptyFields(`"content":"",`)).Raw(`"tool_calls":[`)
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
	if e.Raw(`},"logprobs":null,"finish_reason":`); e.reply.Quirk == wire.EmptyFields {
		e.Str(reason).Raw(`}]`)
	} else {
		e.StrOrNull(reason).Raw(`}]`)
	}
	switch {
	case e.withUsage && e.reply.Quirk == wire.RunningUsage:
		e.usage(output)
	case e.withUsage:
		e.Raw(`,"usage":null`)
	}
	e.Raw(closeChunk)
}

func (e *encoder) streamText(i int, part wire.Part) {
	chunks, field := dialect.Chunks(part.Text, e.reply.ChunkChars), `"content":`
	if e.reply.Quirk == wire.RefusalField {
		field = `"refusal":`
	}
	for n, chunk := range chunks {
		last := n == len(chunks)-1
		if last && e.reply.Quirk == wire.MixedDeltas && i < len(e.reply.Parts)-1 {
			e.carry(i, chunk)
			return
		}
		if last && e.reply.Quirk == wire.LateText && part.Kind == wire.Text && i < len(e.reply.Parts)-1 {
			e.late = chunk
			return
		}
		if part.Kind == wire.Text {
			e.openDelta().Raw(field).Str(chunk).Raw(e.ifEmptyFields(`,"reasoning_content":"","tool_calls":[]`))
			e.closeContent(last && i == len(e.reply.Parts)-1)
			e.EndText(i, chunk, last)
			continue
		}
		e.openDelta().Raw(`"content":null,"reasoning_content":`).Str(chunk).Raw(e.ifEmptyFields(`,"tool_calls":[]`))
		e.closeDelta(false)
		e.Now.Output = true
		if last {
			e.Complete(i)
		}
		e.End()
	}
}

// carry leaves the last chunk of a part for the next delta.
func (e *encoder) carry(i int, chunk string) {
	field := `"reasoning_content":`
	if e.reply.Parts[i].Kind == wire.Text {
		field = `"content":`
		e.Now.Text += len(chunk)
	}
	e.carried += string(new(dialect.Buffer).Raw(field).Str(chunk).Raw(`,`).Bytes)
	e.Now.Output = true
	e.Complete(i)
}

// openCall begins the element for the nth call of the reply.
func (e *encoder) openCall(nth int) {
	switch e.reply.Quirk {
	case wire.SameIndex:
		nth = 0
	case wire.IndexFromOne:
		nth++
	case wire.NoIndex:
		e.Raw(`{`)
		return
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
	case wire.SameIndex, wire.NoIndex:
		// The vendors that do this send each call whole, so that its id tells it from the others.
		for i := first; i < len(parts); i++ {
			e.streamWhole(first, i, i+1)
		}
	default:
		for from := first; from < len(parts); from = dialect.CallGroup(e.reply, from) {
			e.streamInFragments(first, from, dialect.CallGroup(e.reply, from))
			if from == first && e.late != "" {
				e.openDelta().Raw(`"content":`).Str(e.late)
				e.closeDelta(false)
				e.EndText(first-1, e.late, true)
			}
		}
	}
	e.CallAt = len(e.Frames)
}

// streamWhole sends the calls in parts[from:to] in one chunk. first is the reply's first call.
func (e *encoder) streamWhole(first, from, to int) {
	e.ArgumentsAt, e.InsideFrame, e.Now.Output = len(e.Frames), true, true
	e.openCalls()
	for i := from; i < to; i++ {
		e.Comma(i - from)
		e.openCall(i - first)
		e.call(e.reply.Parts[i], e.reply.Parts[i].Arguments)
		e.Complete(i)
	}
	e.Raw(`]`)
	e.closeDelta(e.reply.Quirk == wire.CallsAtOnce && !e.StopApart)
	e.End()
}

func (e *encoder) streamInFragments(first, from, to int) {
	for i := from; i < to; i++ {
		e.openCalls()
		e.openCall(i - first)
		if call := e.reply.Parts[i]; e.reply.Quirk == wire.LateNames && call.Arguments != "" {
			e.Raw(`"id":`).Str(call.ID).Raw(`,"type":"function","function":{"arguments":""}}`)
		} else {
			e.call(call, "")
		}
		e.Raw(`]`)
		e.closeDelta(false)
		e.EndOpening(i)
	}
	fragments := e.Fragments(from, to)
	for n, fragment := range fragments {
		e.openCalls()
		switch e.openCall(fragment.Part - first); e.reply.Quirk {
		case wire.RepeatedNames:
			e.call(e.reply.Parts[fragment.Part], fragment.Text)
		case wire.BlankNames:
			e.call(wire.Part{}, fragment.Text)
		case wire.EmptyFields:
			e.Raw(nullNames).Str(fragment.Text).Raw(`}}`)
		default:
			// The first fragments of the calls come before any other.
			if e.Raw(`"function":{`); e.reply.Quirk == wire.LateNames && n < to-from {
				e.Raw(`"name":`).Str(e.reply.Parts[fragment.Part].Name).Raw(`,`)
			}
			e.Raw(`"arguments":`).Str(fragment.Text).Raw(`}}`)
		}
		e.Raw(`]`)
		e.closeContent(n == len(fragments)-1 && to == len(e.reply.Parts))
		e.EndFragment(fragment)
	}
	if e.reply.Quirk == wire.ArgumentsAgain || e.reply.Quirk == wire.CallAgain {
		for i := from; i < to; i++ {
			e.streamAgain(i-first, e.reply.Parts[i])
		}
	}
	if e.reply.Quirk == wire.EmptyFields {
		// A client that takes a call as soon as its arguments parse must not take it again here.
		e.openCalls()
		e.openCall(to - 1 - first)
		e.Raw(nullNames + `""}}]`)
		e.closeDelta(false)
		e.End()
	}
}

// streamAgain repeats the nth call whole, as a gateway does that passes on both the deltas and the finished call.
func (e *encoder) streamAgain(nth int, call wire.Part) {
	e.openCalls()
	if e.openCall(nth); e.reply.Quirk == wire.CallAgain {
		e.call(call, call.Arguments)
	} else {
		e.Raw(`"function":{"arguments":`).Str(call.Arguments).Raw(`}}`)
	}
	e.Raw(`]`)
	e.closeDelta(false)
	e.End()
}
