package chaos

import (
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
	}
}

func onlyReasoning(d *fakes.Delivery, p placed) {
	reply := d.Reply()
	reply.Parts, reply.Stop = []wire.Part{{Kind: wire.Reasoning, Text: "There is nothing more to say."}}, wire.StopEnd
	d.Replace(p.landing("the answer was only reasoning"), reply)
}

// cutShort does not land on a reply that has neither arguments nor text to cut.
func cutShort(why string, stop wire.Stop) func(*fakes.Delivery, placed) {
	return func(d *fakes.Delivery, p placed) {
		reply := d.Reply()
		at := lastIndex(reply.Parts, func(part wire.Part) bool { return part.Kind == wire.Call && part.Arguments != "" })
		if at < 0 && !p.position.NeedsCall() || p.position == fakes.AtText {
			at = lastIndex(reply.Parts, func(part wire.Part) bool { return part.Kind == wire.Text && part.Text != "" })
		}
		if at < 0 || !p.position.In(reply) {
			return
		}
		reply.Parts, reply.Stop = slices.Clone(reply.Parts[:at+1]), stop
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
