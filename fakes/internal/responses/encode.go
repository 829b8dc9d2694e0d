package responses

import (
	"cmp"
	"strconv"
	"strings"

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
	e := encoder{plan, req, reply, newItems(reply.Parts), "completed"}
	store(req, plan.ID, e.items, p)
	bindReasoning(e.items, p)
	if e.incompleteReason() != "" {
		e.status = "incomplete"
	}
	if req.Stream {
		e.stream()
		return
	}
	e.finalResponse()
	e.EndBody()
}

func (e *encoder) incompleteReason() string {
	if e.reply.Quirk == wire.RefusalField {
		return ""
	}
	return incompleteReasons[e.reply.Stop]
}

const (
	// unfinished ends a response that has no output yet.
	unfinished = `,"completed_at":null,"incomplete_details":null,"output":[],"usage":null}`
	// padding stands for the random text that hides the length of a delta.
	padding = `,"obfuscation":"x7Qm2"`
)

// openResponse writes the fields that echo the request's settings, or give the usual ones.
func openResponse(b *dialect.Buffer, plan *dialect.Plan, status string, req *wire.Request) *dialect.Buffer {
	options := req.Options
	b.Raw(`{"id":"`).Raw(plan.ID).Raw(`","object":"response","created_at":`).Int(plan.Created).
		Raw(`,"status":"`).Raw(status).Raw(`","model":`).Str(plan.Model).Raw(`,"max_output_tokens":`)
	if options.MaxOutputTokens > 0 {
		b.Int(options.MaxOutputTokens)
	} else {
		b.Raw("null")
	}
	return b.Raw(`,"background":false,"frequency_penalty":0.0,"instructions":null,"max_tool_calls":null,"metadata":{},` +
		`"moderation":null,"presence_penalty":0.0,"previous_response_id":null,"prompt_cache_retention":"in_memory",` +
		`"safety_identifier":null,"temperature":1.0,"text":{"format":{"type":"text"},"verbosity":"medium"},` +
		`"tool_choice":"auto","tools":[],"top_logprobs":0,"top_p":1.0,"truncation":"disabled","user":null`).
		Raw(`,"service_tier":`).Str(cmp.Or(options.ServiceTier, "default")).
		Raw(`,"prompt_cache_key":`).StrOrNull(options.PromptCacheKey).
		Raw(`,"parallel_tool_calls":`).Raw(strconv.FormatBool(!options.SerialCalls)).
		Raw(`,"store":`).Raw(strconv.FormatBool(!options.NoStore)).
		Raw(`,"reasoning":{"effort":`).StrOrNull(options.Effort).Raw(`,"summary":`).StrOrNull(options.Summary).Raw(`}`)
}

func (e *encoder) openResponse(status string) *dialect.Buffer {
	return openResponse(&e.Buffer, e.Plan, status, e.req).Raw(`,"error":null`)
}

func (e *encoder) finalResponse() {
	e.openResponse(e.status).Raw(`,"completed_at":`).Int(e.Created)
	if !e.req.Stream {
		e.Raw(`,"billing":{"payer":"developer"}`)
	}
	e.Raw(`,"incomplete_details":`)
	if reason := e.incompleteReason(); reason != "" {
		e.Raw(`{"reason":`).Str(reason).Raw(`}`)
	} else {
		e.Raw(`null`)
	}
	e.Raw(`,"output":[`)
	if e.reply.Quirk != wire.SlimEnding || !e.req.Stream {
		for i := range e.items {
			e.Comma(i)
			e.item(i, final)
		}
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

func (e *encoder) event(name string) *dialect.Buffer { return openEvent(e.Event(name), name, e.Seq()) }

func (e *encoder) inner(name string, i int) *dialect.Buffer {
	id := e.items[i].ID
	if e.reply.Quirk == wire.ChangingItemIDs {
		kind, random, _ := strings.Cut(id, "_")
		id = dialect.NewID(kind+"_", dialect.MixedCase, len(random))
	}
	return e.event(name).Raw(`,"item_id":"`).Raw(id).Raw(`","output_index":`).Int(i)
}

// close ends the event being built.
func (e *encoder) close() {
	e.Raw(`}`)
	e.End()
}

func (e *encoder) stream() {
	opening := []string{"response.created", "response.in_progress"}
	if e.reply.Quirk == wire.Phases {
		opening = []string{"response.created", "response.queued", "response.in_progress"}
	}
	for _, name := range opening {
		e.event(name).Raw(`,"response":`)
		e.openResponse("in_progress").Raw(unfinished)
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
	name, when := "response.output_item.added", added
	if done {
		name, when = "response.output_item.done", finished
	}
	e.event(name).Raw(`,"output_index":`).Int(i).Raw(`,"item":`)
	e.item(i, when)
	e.Raw(`}`)
}

func (e *encoder) streamText(i int) {
	text, events, field, logprobs := e.items[i].Part.Text, "response.output_text", `"text":`, `,"logprobs":[]`
	if e.reply.Quirk == wire.RefusalField {
		events, field, logprobs = "response.refusal", `"refusal":`, ""
	}
	delta := events + ".delta"
	e.inner("response.content_part.added", i).Raw(`,"content_index":0,"part":`)
	e.outputText("")
	e.close()
	chunks := dialect.Chunks(text, e.reply.ChunkChars)
	for n, chunk := range chunks {
		e.inner(delta, i).Raw(`,"content_index":0,"delta":`).Str(chunk).Raw(logprobs).Raw(padding + `}`)
		e.EndText(i, chunk, n == len(chunks)-1)
	}
	e.inner(events+".done", i).Raw(`,"content_index":0,`).Raw(field).Str(text).Raw(logprobs)
	e.close()
	e.inner("response.content_part.done", i).Raw(`,"content_index":0,"part":`)
	e.outputText(text)
	e.close()
}

func (e *encoder) streamSummary(i int) {
	for n, text := range e.summaries(e.items[i].Part) {
		event := func(name string) *dialect.Buffer { return e.inner(name, i).Raw(`,"summary_index":`).Int(n) }
		event("response.reasoning_summary_part.added").Raw(`,"part":`)
		e.summaryText("")
		e.close()
		e.Now.Output = true
		for _, chunk := range dialect.Chunks(text, e.reply.ChunkChars) {
			event("response.reasoning_summary_text.delta").Raw(`,"delta":`).Str(chunk).Raw(padding)
			e.close()
		}
		event("response.reasoning_summary_text.done").Raw(`,"text":`).Str(text)
		e.close()
		event("response.reasoning_summary_part.done").Raw(`,"part":`)
		e.summaryText(text)
		e.close()
	}
}

func (e *encoder) streamCalls(from, to int) {
	for i := from; i < to; i++ {
		e.itemEvent(i, false)
		e.EndOpening(i)
	}
	fragments := e.Fragments(from, to)
	if e.reply.Quirk == wire.CallsAtOnce {
		fragments = nil
	}
	for _, fragment := range fragments {
		e.inner("response.function_call_arguments.delta", fragment.Part).Raw(`,"delta":`).Str(fragment.Text).
			Raw(padding + `}`)
		e.EndFragment(fragment)
	}
	for i := from; i < to; i++ {
		call := e.items[i].Part
		if fragments == nil && call.Arguments != "" {
			e.Complete(i)
		}
		e.inner("response.function_call_arguments.done", i).Raw(`,"arguments":`).Str(call.Arguments)
		e.close()
		e.itemEvent(i, true)
		e.End()
	}
	e.CallAt = len(e.Frames)
}
