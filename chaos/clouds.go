package chaos

import (
	"net/http"
	"slices"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// cloudFaults are what Azure and Vertex add to the dialects that they host. They strike on the
// vendor's own paths too, so that a subject meets them with no change to its address.
func cloudFaults() []Fault {
	chat, openAI := only(wire.OpenAIChat), only(wire.OpenAIChat, wire.OpenAIResponses)
	gemini, anthropic := only(wire.Gemini), only(wire.Anthropic)
	hosted := func(cloud wire.Cloud, f Fault) Fault {
		f.Cloud = cloud
		return f
	}
	refusing := func(f Fault, problem wire.Problem, edits ...edit) Fault {
		f = providerError(f, problem, edits...)
		f.Placeable = false
		return f
	}
	// The two headers disagree, so either wait is right.
	twoWaits := func(e *wire.Error, _ *fakes.Delivery, _ placed) {
		e.Header = http.Header{"Retry-After": {"1"}, "Retry-After-Ms": {"0"}}
	}
	return []Fault{
		hosted(wire.Azure, streamQuirk("azure_first_chunk", wire.FilterPreamble, chat,
			"The first chunk has the filter's verdict on the prompt, no choices, and an empty id and model.")),
		hosted(wire.Azure, streamQuirk("azure_annotations", wire.FilterAnnotations, chat,
			"After the stop reason comes a choice with the filter's verdict and no delta.")),
		refusing(Fault{
			Name: "azure_prompt_filter", Summary: "The content filter refuses the prompt (400).",
			Class: protocol.ClassRefusal, Dialects: openAI, Cloud: wire.Azure,
		}, wire.Filtered),
		{
			Name: "azure_output_filter", Summary: "The content filter stops the reply at two thirds.",
			Class: protocol.ClassRefusal, Dialects: chat, Cloud: wire.Azure,
			inject: cutShort("the content filter stopped the reply", wire.StopRefusal),
		},
		refusing(Fault{
			Name: "azure_rate_limit", Summary: "RateLimitReached (429), with Retry-After 1 and retry-after-ms 0.",
			Class: protocol.ClassRateLimit, Dialects: openAI, Cloud: wire.Azure,
		}, wire.RateLimit, twoWaits),
		hosted(wire.Vertex, blocked("vertex_prompt_blocked", wire.PromptBlocked, gemini,
			"The prompt is blocked: the reply has promptFeedback and no candidates.")),
		hosted(wire.Vertex, blocked("vertex_model_armor", wire.Guardrail, gemini,
			"The reply has no content, and the stop reason MODEL_ARMOR.")),
		refusing(Fault{
			Name: "vertex_rate_limit", Summary: "A rate limit (429) for Anthropic's model, in Google's words and envelope.",
			Class: protocol.ClassRateLimit, Dialects: anthropic, Cloud: wire.Vertex,
		}, wire.RateLimit),
		refusing(Fault{
			Name: "vertex_overflow", Summary: `The input is over the window: "Prompt is too long", with the status 413.`,
			Class: protocol.ClassOverflow, Dialects: anthropic, Cloud: wire.Vertex,
		}, wire.Overflow),
	}
}

// bedrockFaults are those of Bedrock's binary frames and guardrails.
func bedrockFaults() []Fault {
	bedrock := only(wire.Bedrock)
	return []Fault{
		{
			Name: "cut_frame", Summary: "The response ends cleanly halfway through a binary frame.",
			Class: protocol.ClassBrokenStream, Dialects: bedrock, StreamOnly: true, Default: fakes.AtText,
			Also:   []fakes.Position{fakes.AtArguments, fakes.AtCall, fakes.AtEnd},
			inject: breaking("stream ended in the middle of a frame", (*fakes.Delivery).CutFrame),
		},
		{
			Name:    "bad_checksum",
			Summary: "One frame's text is changed, so that its checksum is wrong. The stream runs on to its normal end.",
			Class:   protocol.ClassBrokenStream, Dialects: bedrock, StreamOnly: true, Default: fakes.AtText,
			Traits: fakes.Traits{Hole: true}, inject: breaking("one frame had a bad checksum", (*fakes.Delivery).Damage),
		},
		{
			Name: "guardrail", Class: protocol.ClassRefusal, Dialects: bedrock, inject: guardrail,
			Summary: "A guardrail's own words follow the model's first text, with the stop reason guardrail_intervened.",
		},
	}
}

// guardrail lets some of the model's text out first, as one that checks a stream while it flows does.
func guardrail(d *fakes.Delivery, p placed) {
	reply := d.Reply()
	parts := reply.Parts
	reply.Parts, reply.Stop, reply.Quirk = nil, wire.StopRefusal, wire.Guardrail
	if at := slices.IndexFunc(parts, func(part wire.Part) bool { return part.Kind == wire.Text }); at >= 0 {
		reply.Parts = []wire.Part{{Kind: wire.Text, Text: parts[at].Text + " Sorry, the model cannot answer this question."}}
	}
	d.Replace(p.landing("a guardrail blocked the answer"), reply)
}

// blocked is a refusal by a filter that stands outside the model.
func blocked(name string, q wire.Quirk, dialects []wire.Dialect, summary string) Fault {
	return Fault{
		Name: name, Summary: summary, Class: protocol.ClassRefusal, Dialects: dialects,
		inject: func(d *fakes.Delivery, p placed) {
			reply := d.Reply()
			reply.Parts, reply.Stop, reply.Quirk = nil, wire.StopRefusal, q
			d.Replace(p.landing("a filter blocked the answer"), reply)
		},
	}
}
