package chaos

import (
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

const defaultDrip = 20 * time.Millisecond

// variations are legal ways to send a healthy reply. A sound client does not notice them.
func variations() []Fault {
	styled := func(detail string, style fakes.Style) func(*fakes.Delivery, placed) {
		return func(d *fakes.Delivery, p placed) { d.Restyle(p.landing(detail), style) }
	}
	sse := wire.DialectsWith(func(t wire.Traits) bool { return t.SSE })
	comments := wire.DialectsWith(func(t wire.Traits) bool { return t.Comments })
	namedEvents := wire.DialectsWith(func(t wire.Traits) bool { return t.NamedEvents })
	keepalives := wire.DialectsWith(func(t wire.Traits) bool { return t.NamedEvents && t.Keepalives })
	return []Fault{
		{
			Name: "missing_usage", Summary: "No usage is reported.",
			Dialects: wire.DialectsWith(func(t wire.Traits) bool { return t.OptionalUsage }), inject: missingUsage,
		},
		{
			Name: "slow_drip", Summary: "A pause of 20 ms between frames.",
			Wait: defaultDrip, Traits: fakes.Traits{Slow: true}, inject: slowDrip,
		},
		{
			Name: "one_byte_writes", Summary: "Each byte is written alone, which splits characters.",
			inject: styled("one byte a write", fakes.Style{OneByte: true}),
		},
		{
			Name: "crlf", Summary: "Lines end in CRLF.", Dialects: sse,
			StreamOnly: true, inject: styled("lines ended in CRLF", fakes.Style{CRLF: true}),
		},
		{
			Name: "lf", Summary: "Lines end in LF, where the service itself sends CRLF.", Dialects: only(wire.Gemini),
			StreamOnly: true, inject: styled("lines ended in LF", fakes.Style{LF: true}),
		},
		{
			Name: "no_space", Summary: "No space follows \"data:\" and \"event:\".", Dialects: sse,
			StreamOnly: true, inject: styled("no space after \"data:\"", fakes.Style{NoSpace: true}),
		},
		{
			Name: "comments", Summary: "Comment lines come between frames.", Dialects: comments,
			StreamOnly: true, inject: styled("comments between frames", fakes.Style{Between: fakes.Comment}),
		},
		{
			Name: "keepalives", Summary: "Keepalive events come between frames.", Dialects: keepalives,
			StreamOnly: true, inject: styled("keepalives between frames", fakes.Style{Between: fakes.Keepalive}),
		},
		{
			Name: "unknown_events", Summary: "Events of a new type come between frames.", Dialects: namedEvents,
			StreamOnly: true, inject: styled("unknown events between frames", fakes.Style{Between: fakes.UnknownEvent}),
		},
		{
			Name: "usage_only_chunk", Summary: "A last chunk has usage and no choices, even if the client did not ask.",
			Dialects: only(wire.OpenAIChat), StreamOnly: true, inject: usageOnlyChunk,
		},
		{
			Name: "event_ids", Summary: `Each event begins with "id:" and "retry:" lines.`, Dialects: comments,
			StreamOnly: true, inject: styled("events had ids", fakes.Style{EventIDs: true}),
		},
		{
			Name: "two_data_lines", Summary: `Each event's JSON is spread over two "data:" lines.`, Dialects: comments,
			StreamOnly: true, inject: styled("two lines of data in each event", fakes.Style{TwoLines: true}),
		},
		{
			Name: "no_event_names", Summary: `No event has an "event:" line, so only its JSON gives its type.`,
			Dialects: only(wire.OpenAIResponses), StreamOnly: true, inject: styled("events had no names", fakes.Style{NoNames: true}),
		},
		{
			Name: "gzip", Summary: "The stream is compressed.", Dialects: sse, Needs: &acceptedGzip,
			StreamOnly: true, inject: func(d *fakes.Delivery, p placed) { d.Compress(p.landing("the stream was in gzip")) },
		},
		{
			Name: "held_open", Summary: "The response stays open for a second after its last event.", Dialects: comments,
			StreamOnly: true, Wait: defaultWait, inject: heldOpen,
		},
	}
}

func missingUsage(d *fakes.Delivery, p placed) {
	reply := d.Reply()
	reply.OmitUsage = true
	d.Replace(p.landing("no usage reported"), reply)
}

func slowDrip(d *fakes.Delivery, p placed) {
	d.Restyle(p.landing("a pause of "+p.Wait.String()+" between frames"), fakes.Style{Pause: p.Wait})
}

func usageOnlyChunk(d *fakes.Delivery, p placed) {
	if !d.Reply().OmitUsage {
		d.Restyle(p.landing("a last chunk with usage and no choices"), fakes.Style{ForceUsage: true})
	}
}

func heldOpen(d *fakes.Delivery, p placed) {
	d.Linger(p.landing("the response stayed open after its last event"), p.Wait)
}
