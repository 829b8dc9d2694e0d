package chaos

import (
	"slices"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// quirk is a variation in the shape of a healthy reply.
func quirk(name string, q wire.Quirk, dialects []wire.Dialect, summary string) Fault {
	detail, _, _ := strings.Cut(strings.TrimSuffix(summary, "."), ". ")
	detail = strings.ToLower(detail[:1]) + detail[1:]
	return Fault{Name: name, Summary: summary, Dialects: dialects, inject: func(d *fakes.Delivery, p placed) {
		reply := d.Reply()
		reply.Quirk = q
		d.Replace(p.landing(detail), reply)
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
		quirk("empty_text_block", wire.EmptyTextBlock, only(wire.Anthropic, wire.Bedrock),
			"An empty text block comes first. The service refuses it if it is sent back.").needing(bedrockStream),
		{
			Name: "blank_text_first", Summary: "A text block of two line ends comes before the thinking.",
			Dialects: anthropic, Needs: &someReasoning, inject: blankTextFirst,
		},
		streamQuirk("output_usage_only", wire.OutputUsageOnly, anthropic, "Only message_start has the input's token counts."),
		quirk("summary_parts", wire.SummaryParts, responses, "A reasoning summary has several parts.").needing(someReasoning),
		quirk("phases", wire.Phases, responses, "Messages have a phase, and the response is queued before it starts.").
			needing(textOrAStream),
		quirk("several_texts", wire.SeveralTexts, only(wire.Anthropic, wire.OpenAIResponses, wire.Bedrock),
			"The text comes in two blocks, which part in mid-sentence.").
			needing(textToSplit),
		{
			Name: "tiny_chunks", Summary: "Text and arguments come a character at a time, so that some deltas repeat.",
			StreamOnly: true, Needs: &somethingInPieces, inject: tinyChunks,
		},
		streamQuirk("packed_parts", wire.PackedParts, only(wire.Gemini), "One chunk has the thoughts, the text and the calls."),
		streamQuirk("sparse_chunks", wire.SparseChunks, only(wire.Gemini),
			"Some chunks have no candidates or no parts, only the last has token counts, and a call may have no args."),
		streamQuirk("slim_ending", wire.SlimEnding, responses, "The response in the last event has an empty output."),
		quirk("plain_reasoning", wire.PlainReasoning, responses,
			"Reasoning has no encrypted content, so it cannot be sent back unless it was stored.").needing(someReasoning),
	}
}

// vendorQuirks are the ways in which compatible vendors and gateways differ from the API that they copy.
func vendorQuirks() []Fault {
	anthropic, chat, gateways := only(wire.Anthropic), only(wire.OpenAIChat), only(wire.Anthropic, wire.OpenAIChat)
	sameReplyID := quirk("same_reply_id", wire.SameReplyID, gateways, "Every reply has the same id.")
	sameReplyID.Repeats = true
	return []Fault{
		quirk("swapped_stop", wire.SwappedStop, gateways,
			"A reply with calls has the stop reason of an answer, and an answer has that of calls."),
		quirk("zero_usage", wire.ZeroUsage, nil, "Every token count is zero.").needing(askedUsage),
		streamQuirk("running_usage", wire.RunningUsage, chat, "Every chunk has the usage so far, and none has usage alone.").
			needing(askedUsage),
		streamQuirk("calls_at_once", wire.CallsAtOnce, only(wire.Anthropic, wire.OpenAIChat, wire.OpenAIResponses, wire.Gemini),
			"Calls come whole: in one chunk, which on Chat has the stop reason too. On Anthropic only the start of a block "+
				"has the arguments, and on Responses only the done events.").needing(callsToJoin),
		streamQuirk("same_index", wire.SameIndex, chat, "Each call comes whole, with its own id and the index 0.").needing(twoCalls),
		streamQuirk("index_from_one", wire.IndexFromOne, chat, "The indexes of calls begin at 1.").needing(aCall),
		streamQuirk("repeated_names", wire.RepeatedNames, chat, "Every fragment of a call repeats its id and name.").needing(aCall),
		streamQuirk("blank_names", wire.BlankNames, chat, "The later fragments of a call have an empty id and name.").
			needing(aCall),
		sameReplyID,
		{
			Name: "reused_call_ids", Summary: "Calls are numbered afresh in each reply, so call_0 comes again and again.",
			Dialects: chat, Needs: &aCall, Repeats: true, inject: numberedCalls(1, "calls numbered from call_0"),
		},
		{
			Name: "same_call_id", Summary: "Every call has the id call_0, so only the index tells two calls apart.",
			Dialects: chat, Needs: &twoCalls, inject: numberedCalls(0, "every call had the id call_0"),
		},
		streamQuirk("no_index", wire.NoIndex, chat, "Each call comes whole, with its own id and no index.").needing(aCall),
		streamQuirk("late_names", wire.LateNames, chat, "A call's name comes in its second fragment.").needing(aCall),
		streamQuirk("arguments_again", wire.ArgumentsAgain, chat, "After a call's fragments, one more has its whole arguments.").
			needing(aCall),
		streamQuirk("call_again", wire.CallAgain, chat, "After a call's fragments, one more has its id, name and whole arguments.").
			needing(aCall),
		quirk("blank_call_ids", wire.BlankCallIDs, chat, "Every call has an empty id.").needing(aCall),
		streamQuirk("empty_fields", wire.EmptyFields, chat,
			"Every delta has the role, and empty or null fields: tool_calls beside text, content beside calls, and "+
				"finish_reason. An empty fragment follows each call."),
		streamQuirk("mixed_deltas", wire.MixedDeltas, chat,
			"One delta ends the reasoning and begins the text, and one ends the text and begins a call.").needing(twoKindsOfPart),
		streamQuirk("late_text", wire.LateText, chat, "The end of the text comes after the first call.").needing(textAndACall),
		streamQuirk("stop_twice", wire.StopTwice, chat, "The chunk with the usage has a choice, which repeats the stop reason."),
		signedCalls(),
		streamQuirk("late_usage", wire.LateUsage, anthropic, "Only message_delta has token counts. Those in message_start are zero."),
		streamQuirk("null_usage", wire.NullUsage, anthropic, "The input's token counts in message_delta are null."),
		streamQuirk("done_marker", wire.DoneMarker, only(wire.Anthropic, wire.OpenAIResponses),
			"A [DONE] line follows the last event, as on Chat."),
		streamQuirk("changing_item_ids", wire.ChangingItemIDs, only(wire.OpenAIResponses),
			"Each delta has another item_id, so only output_index tells which item it belongs to."),
	}
}

func signedCalls() Fault {
	f := quirk("signed_calls", wire.SignedCalls, only(wire.OpenAIChat),
		"Under reasoning_content, the first call has Gemini's signature in extra_content, which must be sent back.")
	sign := f.inject
	f.inject = func(d *fakes.Delivery, p placed) {
		if d.ReasoningContent() {
			sign(d, p)
		}
	}
	return f.needing(aCallToSign)
}

func tinyChunks(d *fakes.Delivery, p placed) {
	reply := d.Reply()
	reply.ChunkChars = 1
	d.Replace(p.landing("one character a frame"), reply)
}

func blankTextFirst(d *fakes.Delivery, p placed) {
	if reply := d.Reply(); len(reply.Parts) > 0 && reply.Parts[0].Kind == wire.Reasoning {
		reply.Parts = slices.Concat([]wire.Part{{Kind: wire.Text, Text: "\n\n"}}, reply.Parts)
		d.Replace(p.landing("blank text before the thinking"), reply)
	}
}

// numberedCalls counts the calls of a reply from zero, by a step.
func numberedCalls(step int, detail string) func(*fakes.Delivery, placed) {
	return func(d *fakes.Delivery, p placed) {
		reply, calls := d.Reply(), 0
		reply.Parts = slices.Clone(reply.Parts)
		for i, part := range reply.Parts {
			if part.Kind == wire.Call {
				reply.Parts[i].ID = "call_" + strconv.Itoa(calls*step)
				calls++
			}
		}
		d.Replace(p.landing(detail), reply)
	}
}
