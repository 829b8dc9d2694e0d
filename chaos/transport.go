package chaos

import (
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// keepaliveEvery is well under any idle limit that a test would set.
const keepaliveEvery = 50 * time.Millisecond

func transportFaults() []Fault {
	return []Fault{
		{
			Name: refusedName, Summary: "The port refuses connections. Given to one request, it resets that one at once.",
			Class: protocol.ClassConnection, inject: breaking("connection reset", (*fakes.Delivery).Reset),
		},
		{
			Name: "reset", Summary: "The connection is reset.",
			Class: protocol.ClassBrokenStream, Placeable: true, inject: breaking("connection reset", (*fakes.Delivery).Reset),
		},
		{
			Name: "early_end", Summary: "The response ends cleanly before it is complete.",
			Class: protocol.ClassBrokenStream, Default: fakes.AtText, Placeable: true, inject: breaking("stream ended cleanly", (*fakes.Delivery).Cut),
		},
		{
			Name: "stall", Summary: "Nothing more is sent, until the client hangs up.",
			Class: protocol.ClassStall, Default: fakes.AtPreamble, Placeable: true,
			inject: breaking("response stalled", func(d *fakes.Delivery, l fakes.Landing) { d.Stall(l, 0) }),
		},
		{
			Name: "stall_keepalive", Summary: "Only keepalives are sent, every 50 ms, until the client hangs up.",
			Class: protocol.ClassStall, Dialects: wire.DialectsWith(func(t wire.Traits) bool { return t.Keepalives }),
			StreamOnly: true, Default: fakes.AtPreamble, Placeable: true,
			inject: breaking("stream stalled, with keepalives,", func(d *fakes.Delivery, l fakes.Landing) { d.Stall(l, keepaliveEvery) }),
		},
		{
			Name: "stalled_error", Summary: "A server error's status and half of its body are sent, and then nothing more.",
			Class: protocol.ClassStall, inject: stalledError,
		},
		{
			Name: "malformed_frame", Summary: "Broken JSON takes the place of a frame, and the response ends there.",
			Class: protocol.ClassBrokenStream, Default: fakes.AtText, Placeable: true, inject: breaking("malformed frame", (*fakes.Delivery).Garble),
		},
		{
			Name: "garbled_frame", Summary: "Broken JSON takes the place of one frame of text, and the stream runs on to its normal end.",
			Class: protocol.ClassBrokenStream, StreamOnly: true, Default: fakes.AtText, Traits: fakes.Traits{Hole: true},
			inject: breaking("one frame garbled", (*fakes.Delivery).Corrupt),
		},
	}
}

// breaking sends the reply up to the fault's position, and ends it there.
func breaking(detail string, end func(*fakes.Delivery, fakes.Landing)) func(*fakes.Delivery, placed) {
	return func(d *fakes.Delivery, p placed) {
		if d.Advance(p.position) {
			end(d, p.landing(detail))
		}
	}
}

func stalledError(d *fakes.Delivery, p placed) {
	if req := d.Request(); d.Advance(fakes.AtHeaders) {
		d.StallError(p.landing("an error's body stalled"), fakes.ErrorFor(req.Dialect, wire.InternalError, wire.Facts{Request: req}))
	}
}
