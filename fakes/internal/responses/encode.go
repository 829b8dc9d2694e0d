package responses

import (
	"strconv"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

var incompleteReasons = map[wire.Stop]string{wire.StopLength: "max_output_tokens", wire.StopRefusal: "content_filter", wire.StopOther: "max_messages"}

type encoder struct {
	*dialect.Plan
	req   *wire.Request
	reply wire.Reply
	items []dialect.Item
	// status is the one that the response ends with.
	status string
}

// Encode implements dialect.Codec.
func (Codec) Encode(req *wire.Request, reply wire.Reply, p dialect.Provider, plan *dialect.Plan) {
	plan.ID = dialect.NewID("resp_", dialect.Hex, 50)
	e := encoder{plan, req, reply, newItems(req, plan.ID, reply.Parts, p), "completed"}
	if incompleteReasons[reply.Stop] != "" {
		e.status = "incomplete"
	}
	if req.Stream {
		e.stream()
		return
	}
	e.finalResponse()
	e.EndBody()
}

func openResponse(b *dialect.Buffer, plan *dialect.Plan, status string) *dialect.Buffer {
	return b.Raw(`{"id":"`).Raw(plan.ID).Raw(`","object":"response","created_at":`).Int(plan.Created).
		Raw(`,"status":"`).Raw(status).Raw(`","model":`).Str(plan.Model).
		Raw(`,"access_programs":null,"background":false,"instructions":null,"metadata":{},"service_tier":"default","temperature":1.0,"top_p":1.0,` +
			`"text":{"format":{"type":"text"}},"tool_choice":"auto","tools":[],"truncation":"disabled"`)
}

func (e *encoder) openResponse(status string) *dialect.Buffer {
	options := e.req.Options
	return openResponse(&e.Buffer, e.Plan, status).Raw(`,"parallel_tool_calls":`).Raw(strconv.FormatBool(!options.SerialCalls)).
		Raw(`,"store":`).Raw(strconv.FormatBool(!options.NoStore)).
		Raw(`,"reasoning":{"effort":`).StrOrNull(options.Effort).Raw(`,"summary":`).StrOrNull(options.Summary).Raw(`},"error":null`)
}

func (e *encoder) finalResponse() {
	e.openResponse(e.status).Raw(`,"incomplete_details":`)
	if reason := incompleteReasons[e.reply.Stop]; reason != "" {
		e.Raw(`{"reason":`).Str(reason).Raw(`}`)
	} else {
		e.Raw(`null`)
	}
	e.Raw(`,"output":[`)
	for i := range e.items {
		e.Comma(i)
		e.item(i, true)
	}
	if e.reply.OmitUsage {
		e.Raw(`],"usage":null}`)
		return
	}
	u := e.reply.Usage
	e.Now.Usage = true
	e.Raw(`],"usage":{"input_tokens":`).Int(u.Input).Raw(`,"input_tokens_details":{"cached_tokens":`).Int(u.CacheRead).
		Raw(`,"cache_write_tokens":`).Int(u.CacheWrite).Raw(`},"output_tokens":`).Int(u.Output).
		Raw(`,"output_tokens_details":{"reasoning_tokens":`).Int(u.Reasoning).Raw(`},"total_tokens":`).Int(u.Input + u.Output).Raw(`}}`)
}

// item writes an output item as it is when done, or as it is when just added.
func (e *encoder) item(i int, done bool) {
	part, status := e.items[i].Part, "completed"
	switch {
	case !done:
		part, status = wire.Part{Kind: part.Kind, ID: part.ID, Name: part.Name}, "in_progress"
	case i == len(e.items)-1:
		status = e.status
	}
	e.Raw(`{"id":"`).Raw(e.items[i].ID).Raw(`","type":"`).Raw(e.items[i].Type).Raw(`"`)
	switch part.Kind {
	case wire.Text:
		e.Raw(`,"status":"`).Raw(status).Raw(`","role":"assistant","content":[`)
		if done {
			e.outputText(part.Text)
		}
		e.Raw(`]`)
	case wire.Call:
		e.Raw(`,"status":"`).Raw(status).Raw(`","arguments":`).Str(part.Arguments).Raw(`,"call_id":`).Str(part.ID).Raw(`,"name":`).Str(part.Name)
	case wire.Reasoning:
		if done {
			e.Raw(`,"encrypted_content":`).Str(part.Signature)
		}
		e.Raw(`,"summary":[`)
		if part.Text != "" {
			e.summaryText(part.Text)
		}
		e.Raw(`]`)
	case wire.Compaction:
		e.Raw(`,"encrypted_content":`).Str(e.items[i].Part.Signature)
	}
	e.Raw(`}`)
}

func (e *encoder) outputText(text string) {
	e.Raw(`{"type":"output_text","annotations":[],"logprobs":[],"text":`).Str(text).Raw(`}`)
}

func (e *encoder) summaryText(text string) {
	e.Raw(`{"type":"summary_text","text":`).Str(text).Raw(`}`)
}

func (e *encoder) event(name string) *dialect.Buffer { return event(&e.Buffer, name, e.Seq()) }

func (e *encoder) inner(name string, i int) *dialect.Buffer {
	return e.event(name).Raw(`,"item_id":"`).Raw(e.items[i].ID).Raw(`","output_index":`).Int(i)
}

// close ends the event being built.
func (e *encoder) close() {
	e.Raw(`}`)
	e.End()
}

func (e *encoder) stream() {
	for _, name := range []string{"response.created", "response.in_progress"} {
		e.event(name).Raw(`,"response":`)
		e.openResponse("in_progress").Raw(`,"incomplete_details":null,"output":[],"usage":null}`)
		e.close()
	}
	e.PreambleAt = len(e.Frames)
	for i := 0; i < len(e.items); i++ {
		if e.items[i].Type == callItem {
			to := dialect.CallGroup(e.reply, i)
			e.streamCalls(i, to)
			i = to - 1
			continue
		}
		e.itemEvent(i, false)
		e.End()
		if e.items[i].Type == messageItem {
			e.streamText(i)
		} else {
			e.streamSummary(i)
			e.Now.Output = e.Now.Output || e.items[i].Type == reasoningItem
			e.Complete(i)
		}
		e.itemEvent(i, true)
		e.End()
	}
	e.event("response." + e.status).Raw(`,"response":`)
	e.finalResponse()
	e.Now.Stop = true
	e.close()
}

func (e *encoder) itemEvent(i int, done bool) {
	name := "response.output_item.added"
	if done {
		name = "response.output_item.done"
	}
	e.event(name).Raw(`,"output_index":`).Int(i).Raw(`,"item":`)
	e.item(i, done)
	e.Raw(`}`)
}

func (e *encoder) streamText(i int) {
	text := e.items[i].Part.Text
	e.inner("response.content_part.added", i).Raw(`,"content_index":0,"part":`)
	e.outputText("")
	e.close()
	chunks := dialect.Chunks(text, e.reply.ChunkChars)
	for n, chunk := range chunks {
		e.inner("response.output_text.delta", i).Raw(`,"content_index":0,"delta":`).Str(chunk).Raw(`,"logprobs":[]}`)
		e.EndText(i, chunk, n == len(chunks)-1)
	}
	e.inner("response.output_text.done", i).Raw(`,"content_index":0,"text":`).Str(text).Raw(`,"logprobs":[]`)
	e.close()
	e.inner("response.content_part.done", i).Raw(`,"content_index":0,"part":`)
	e.outputText(text)
	e.close()
}

func (e *encoder) streamSummary(i int) {
	text := e.items[i].Part.Text
	if text == "" {
		return
	}
	e.inner("response.reasoning_summary_part.added", i).Raw(`,"summary_index":0,"part":`)
	e.summaryText("")
	e.close()
	e.Now.Output = true
	for _, chunk := range dialect.Chunks(text, e.reply.ChunkChars) {
		e.inner("response.reasoning_summary_text.delta", i).Raw(`,"summary_index":0,"delta":`).Str(chunk)
		e.close()
	}
	e.inner("response.reasoning_summary_text.done", i).Raw(`,"summary_index":0,"text":`).Str(text)
	e.close()
	e.inner("response.reasoning_summary_part.done", i).Raw(`,"summary_index":0,"part":`)
	e.summaryText(text)
	e.close()
}

func (e *encoder) streamCalls(from, to int) {
	for i := from; i < to; i++ {
		e.itemEvent(i, false)
		e.EndOpening(i)
	}
	for _, fragment := range e.Fragments(from, to) {
		e.inner("response.function_call_arguments.delta", fragment.Part).Raw(`,"delta":`).Str(fragment.Text).Raw(`}`)
		e.EndFragment(fragment)
	}
	for i := from; i < to; i++ {
		call := e.items[i].Part
		e.inner("response.function_call_arguments.done", i).Raw(`,"name":`).Str(call.Name).Raw(`,"arguments":`).Str(call.Arguments)
		e.close()
		e.itemEvent(i, true)
		e.End()
	}
	e.CallAt = len(e.Frames)
}
