package chaos

import (
	"slices"
	"strconv"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// quirk is a variation in the shape of a healthy reply.
func quirk(name string, q wire.Quirk, dialects []wire.Dialect, summary string) Fault {
	return Fault{Name: name, Summary: summary, Dialects: dialects, inject: func(d *fakes.Delivery, p placed) {
		reply := d.Reply()
		reply.Quirk = q
		d.Replace(p.landing("the reply had a quirk: "+string(q)), reply)
	}}
}

func streamQuirk(name string, q wire.Quirk, dialects []wire.Dialect, summary string) Fault {
	f := quirk(name, q, dialects, summary)
	f.StreamOnly = true
	return f
}

// serviceQuirks are the ways in which the vendors' own replies vary.
func serviceQuirks() []Fault {
	anthropic, chat, responses := only(wire.Anthropic), only(wire.OpenAIChat), only(wire.OpenAIResponses)
	return []Fault{
		quirk("dated_model", wire.DatedModel, only(wire.Anthropic, wire.OpenAIChat, wire.OpenAIResponses),
			"The reply names a dated snapshot, not the model that was asked for."),
		streamQuirk("stop_with_content", wire.StopWithContent, only(wire.OpenAIChat, wire.Gemini),
			"The stop reason comes in the frame of the last text or call, as on Gemini 2."),
		streamQuirk("stop_alone", wire.StopAlone, only(wire.Gemini),
			"The stop reason and a text's signature come in a last frame with empty text, as on Gemini 3."),
		streamQuirk("role_with_content", wire.RoleWithContent, chat,
			"The role comes in the frame of the first text or call."),
		streamQuirk("trailing_chunk", wire.TrailingChunk, chat,
			"After the usage comes a chunk with no choices and no usage."),
		quirk("empty_text_block", wire.EmptyTextBlock, anthropic,
			"An empty text block comes first. The service refuses it if it is sent back."),
		{
			Name: "blank_text_first", Summary: "A text block of two line ends comes before the thinking.",
			Dialects: anthropic, inject: blankTextFirst,
		},
		streamQuirk("output_usage_only", wire.OutputUsageOnly, anthropic, "Only message_start has the input's token counts."),
		quirk("summary_parts", wire.SummaryParts, responses, "A reasoning summary has several parts."),
		quirk("phases", wire.Phases, responses, "Messages have a phase, and the response is queued before it starts."),
	}
}

// vendorQuirks are the ways in which compatible vendors and gateways differ from the API that they copy.
func vendorQuirks() []Fault {
	chat, gateways := only(wire.OpenAIChat), only(wire.Anthropic, wire.OpenAIChat)
	return []Fault{
		quirk("swapped_stop", wire.SwappedStop, gateways,
			"A reply with calls has the stop reason of an answer, and an answer has that of calls."),
		quirk("zero_usage", wire.ZeroUsage, nil, "Every token count is zero."),
		streamQuirk("running_usage", wire.RunningUsage, chat, "Every chunk has the usage so far, and none has usage alone."),
		streamQuirk("calls_at_once", wire.CallsAtOnce, only(wire.OpenAIChat, wire.OpenAIResponses, wire.Gemini),
			"All calls come whole in one chunk. On Responses, only the done events have their arguments."),
		streamQuirk("same_index", wire.SameIndex, chat, "Each call comes whole, with its own id and the index 0."),
		streamQuirk("index_from_one", wire.IndexFromOne, chat, "The indexes of calls begin at 1."),
		streamQuirk("repeated_names", wire.RepeatedNames, chat, "Every fragment of a call repeats its id and name."),
		streamQuirk("blank_names", wire.BlankNames, chat, "The later fragments of a call have an empty id and name."),
		quirk("same_reply_id", wire.SameReplyID, gateways, "Every reply has the same id."),
		{
			Name: "reused_call_ids", Summary: "Calls are numbered afresh in each reply, so call_0 comes again and again.",
			Dialects: chat, inject: reusedCallIDs,
		},
	}
}

func blankTextFirst(d *fakes.Delivery, p placed) {
	if reply := d.Reply(); len(reply.Parts) > 0 && reply.Parts[0].Kind == wire.Reasoning {
		reply.Parts = slices.Concat([]wire.Part{{Kind: wire.Text, Text: "\n\n"}}, reply.Parts)
		d.Replace(p.landing("blank text before the thinking"), reply)
	}
}

func reusedCallIDs(d *fakes.Delivery, p placed) {
	reply, calls := d.Reply(), 0
	reply.Parts = slices.Clone(reply.Parts)
	for i, part := range reply.Parts {
		if part.Kind == wire.Call {
			reply.Parts[i].ID = "call_" + strconv.Itoa(calls)
			calls++
		}
	}
	if calls > 0 {
		d.Replace(p.landing("calls numbered from call_0"), reply)
	}
}
