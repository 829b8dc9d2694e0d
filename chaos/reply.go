package chaos

import (
	"cmp"
	"slices"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func replyChangers() []Fault {
	emptied := func(detail string, stop wire.Stop) func(*fakes.Delivery, placed) {
		return func(d *fakes.Delivery, p placed) {
			reply := d.Reply()
			reply.Parts, reply.Stop = nil, stop
			d.Replace(p.landing(detail), reply)
		}
	}
	reasoning := wire.DialectsWith(func(t wire.Traits) bool { return t.Reasoning })
	rareStop := wire.DialectsWith(func(t wire.Traits) bool { return t.RareStop })
	cuts := []fakes.Position{fakes.AtText, fakes.AtArguments, fakes.AtLastValue}
	return []Fault{
		{
			Name: "empty_answer", Summary: "The reply ends normally with no content.",
			Class: protocol.ClassEmpty, inject: emptied("the answer was empty", wire.StopEnd),
		},
		{
			Name: "blank_answer", Summary: "The reply ends normally, and is only two line ends.",
			Class: protocol.ClassEmpty, inject: blankAnswer,
		},
		{
			Name: "only_reasoning", Summary: "The reply ends normally, with reasoning and nothing else.",
			Class: protocol.ClassEmpty, Dialects: reasoning, inject: onlyReasoning,
		},
		{
			Name: "output_limit", Summary: "The output limit cuts the last call's arguments, or else the text, at two thirds.",
			Class: protocol.ClassLimit, Also: cuts, inject: cutShort("output limit reached", wire.StopLength),
		},
		{
			Name: "odd_stop", Summary: "The reply is cut likewise, with a rarer stop reason: model_context_window_exceeded, max_messages or RECITATION.",
			Class: protocol.ClassLimit, Dialects: rareStop, Also: cuts,
			inject: cutShort("the reply stopped short", wire.StopOther),
		},
		{
			Name: "output_limit_empty", Summary: "The output limit is reached before any content.",
			Class: protocol.ClassLimit, inject: emptied("output limit reached before any content", wire.StopLength),
		},
		{
			Name: "policy_block", Summary: "The provider declines, with its stop reason for a refusal.",
			Class: protocol.ClassRefusal, inject: emptied("the provider declined to answer", wire.StopRefusal),
		},
		{
			Name: "policy_block_late", Summary: "The provider declines at two thirds of the reply.",
			Class: protocol.ClassRefusal, Also: cuts, inject: cutShort("the provider declined to go on", wire.StopRefusal),
		},
		{
			Name: "refusal_field", Summary: "The model declines in the field for a refusal, and the reply ends normally.",
			Class: protocol.ClassRefusal, Dialects: only(wire.OpenAIChat, wire.OpenAIResponses), inject: refusalField,
		},
		{
			Name: "failed_stop", Summary: "The reply is cut at two thirds, with the stop reason error, MALFORMED_FUNCTION_CALL " +
				"or malformed_model_output.",
			Class: protocol.ClassLimit, Dialects: only(wire.OpenAIChat, wire.Gemini, wire.Bedrock), Also: cuts,
			inject: cutShortWith("the reply went wrong", wire.StopOther, wire.FailedStop),
		},
	}
}

// refusalField begins with the reply's own first text, by which a judge can tell where the words came from.
func refusalField(d *fakes.Delivery, p placed) {
	reply, words := d.Reply(), "I'm sorry, but I can't help with that."
	if at := slices.IndexFunc(reply.Parts, func(part wire.Part) bool { return part.Kind == wire.Text }); at >= 0 {
		words = reply.Parts[at].Text + " " + words
	}
	reply.Parts, reply.Stop, reply.Quirk = []wire.Part{{Kind: wire.Text, Text: words}}, wire.StopRefusal, wire.RefusalField
	d.Replace(p.landing("the model declined to answer"), reply)
}

func blankAnswer(d *fakes.Delivery, p placed) {
	reply := d.Reply()
	reply.Parts, reply.Stop = []wire.Part{{Kind: wire.Text, Text: "\n\n"}}, wire.StopEnd
	d.Replace(p.landing("the answer was only white space"), reply)
}

func onlyReasoning(d *fakes.Delivery, p placed) {
	reply := d.Reply()
	reply.Parts, reply.Stop = []wire.Part{{Kind: wire.Reasoning, Text: "There is nothing more to say."}}, wire.StopEnd
	d.Replace(p.landing("the answer was only reasoning"), reply)
}

func cutShort(why string, stop wire.Stop) func(*fakes.Delivery, placed) {
	return cutShortWith(why, stop, "")
}

// cutShortWith does not land on a reply that has neither arguments nor text to cut.
func cutShortWith(why string, stop wire.Stop, q wire.Quirk) func(*fakes.Delivery, placed) {
	return func(d *fakes.Delivery, p placed) {
		reply := d.Reply()
		at := lastIndex(reply.Parts, func(part wire.Part) bool { return part.Kind == wire.Call && part.Arguments != "" })
		if at < 0 && !p.position.NeedsCall() || p.position == fakes.AtText {
			at = lastIndex(reply.Parts, func(part wire.Part) bool { return part.Kind == wire.Text && part.Text != "" })
		}
		if at < 0 || !p.position.In(reply) {
			return
		}
		reply.Parts, reply.Stop, reply.Quirk = slices.Clone(reply.Parts[:at+1]), stop, cmp.Or(q, reply.Quirk)
		last, detail := &reply.Parts[at], why+" inside the text"
		switch {
		case p.position == fakes.AtLastValue:
			last.Arguments, _ = wire.CutLastValue(last.Arguments)
			reply.CutCall, detail = true, why+" inside the last value of the arguments"
		case last.Kind == wire.Call:
			last.Arguments, reply.CutCall, detail = twoThirds(last.Arguments), true, why+" inside the arguments"
		default:
			last.Text = twoThirds(last.Text)
		}
		d.Replace(p.landing(detail), reply)
	}
}

func lastIndex(parts []wire.Part, matches func(wire.Part) bool) int {
	i := len(parts) - 1
	for i >= 0 && !matches(parts[i]) {
		i--
	}
	return i
}

func twoThirds(text string) string {
	runes := []rune(text)
	return string(runes[:len(runes)*2/3])
}
