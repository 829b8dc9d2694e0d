package fakes

import (
	"bytes"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

// Fault disturbs one response. Package chaos has a catalogue of them.
type Fault interface {
	// Inject steers the delivery. If it does not end it, the rest of the reply is then sent.
	Inject(d *Delivery)
}

// Style is a way of sending a reply that changes nothing of its meaning.
type Style struct {
	// Pause comes before each write but the first, or before a body that is not a stream.
	Pause time.Duration
	// OneByte writes and flushes each byte alone.
	OneByte bool
	// CRLF and LF choose the line ends of server-sent events. NoSpace drops the space after "data:" and "event:".
	CRLF, LF, NoSpace bool
	// EventIDs adds "id:" and "retry:" lines to each event, and NoNames leaves out its "event:" line.
	// TwoLines spreads its JSON over two "data:" lines.
	EventIDs, NoNames, TwoLines bool
	// Between goes between the frames of a stream, if the dialect has it.
	Between Filler
	// ForceUsage makes Chat stream usage that the client did not ask for.
	ForceUsage bool
}

func (s Style) restyle(framer dialect.Framer) dialect.Framer {
	sse, isSSE := framer.(dialect.SSE)
	if !isSSE || s == (Style{}) {
		return framer
	}
	sse = dialect.SSE{CRLF: s.CRLF || sse.CRLF && !s.LF, NoSpace: s.NoSpace}
	if s.EventIDs || s.NoNames || s.TwoLines {
		return &otherFields{SSE: sse, style: s}
	}
	return sse
}

// Filler is a frame that carries nothing.
type Filler string

// The fillers.
const (
	Comment      Filler = "comment"
	Keepalive    Filler = "keepalive"
	UnknownEvent Filler = "unknown event"
)

// Request is the request being answered.
func (d *Delivery) Request() *wire.Request { return d.req }

// Header holds the response's headers. A change must come before anything is sent.
func (d *Delivery) Header() http.Header { return d.w.Header() }

// Window is the context window of the request's model, or zero.
func (d *Delivery) Window() int { return d.window }

// Reply is the responder's reply. Its parts must not be changed in place.
func (d *Delivery) Reply() wire.Reply { return d.response.Reply }

// Carried is the responder's reply without the reasoning that this provider would leave out.
func (d *Delivery) Carried() wire.Reply {
	reply := d.response.Reply
	if d.req.Dialect == wire.OpenAIChat && !d.ReasoningContent() {
		reply.Parts = slices.DeleteFunc(slices.Clone(reply.Parts), func(p wire.Part) bool { return p.Kind == wire.Reasoning })
	}
	return reply
}

// ReasoningContent reports whether the provider is a compatible vendor that wants its reasoning back.
func (d *Delivery) ReasoningContent() bool { return d.provider.Strict.ReasoningContent }

// Replace serves another reply. It must come before anything is sent.
func (d *Delivery) Replace(l Landing, reply wire.Reply) {
	d.response.Reply, d.pending, d.plan = withKinds(reply), &l, nil
}

// Restyle serves the reply in a style. It must come before anything is sent.
func (d *Delivery) Restyle(l Landing, style Style) {
	d.style, d.pending, d.plan = style, &l, nil
}

// Advance sends the reply up to a position. It reports false if the reply has no such position,
// or the client has gone. A response that is not a stream can still become an HTTP error after it.
func (d *Delivery) Advance(to Position) bool {
	if to == AtText {
		d.splitShortText()
	}
	if !d.begun && d.aim != to {
		d.aim, d.plan = to, nil
	}
	d.prepare()
	target, found := to.locate(d.plan, d.req.Stream)
	if !found {
		return false
	}
	d.position, d.target = to, target
	if !d.req.Stream {
		return d.run(beforeHeaders)
	}
	if d.gate != nil && d.gateAt == target {
		return d.run(target)
	}
	// Half a frame is sent only by the faults that can strike there.
	return d.run(spot{frames: target.frames})
}

// Begun reports whether the headers have been sent, so that an error would go in the stream.
func (d *Delivery) Begun() bool { return d.begun }

// Landed reports whether a fault has taken effect, or will with the headers.
func (d *Delivery) Landed() bool { return d.pending != nil || d.entry.snapshot().Fault != nil }

// Fail ends the response with an error: an HTTP error, or an event if the stream has begun.
func (d *Delivery) Fail(l Landing, e wire.Error) {
	l.Message = e.Message
	if !d.begun {
		d.position = AtHeaders
		d.strike(l, func() { d.sendError(e) })
		return
	}
	d.settle(0)
	d.strike(l, func() {
		d.sendExtra(d.closingHalf(d.framed(d.codec.ErrorEvent(e, d.plan, d.plan.Stride*d.at.frames))))
		if d.req.Dialect == wire.OpenAIResponses && e.Form == "" {
			// OpenAI follows its error event with the failed response, which is all that some clients read.
			e.Form = wire.FormFailed
			d.sendExtra(d.framed(d.codec.ErrorEvent(e, d.plan, d.plan.Stride*d.at.frames+1)))
		}
		if e.Form == wire.FormChunk {
			d.sendLastFrame()
		}
	})
}

// Substitute sends some other response whole, as a proxy might. It must come before the headers.
func (d *Delivery) Substitute(l Landing, status int, contentType string, body []byte) {
	d.strike(l, func() {
		d.codec = nil
		d.sendWhole(status, []string{contentType}, body, nil)
	})
}

// Reset resets the connection.
func (d *Delivery) Reset(l Landing) {
	d.run(d.target)
	d.settle(resetDelay)
	d.strike(l, func() { abort(d.conn.TCPConn) })
}

// Cut ends the response early, with nothing wrong at the level of HTTP. Before the headers it
// closes the connection.
func (d *Delivery) Cut(l Landing) {
	d.run(d.target)
	d.settle(0)
	d.strike(l, func() {
		if !d.begun {
			_ = d.conn.Close()
		}
	})
}

// SkipToEnd sends a stream's last frame in place of all that is left, as a gateway does that has lost its upstream.
func (d *Delivery) SkipToEnd(l Landing) {
	d.run(spot{frames: max(0, d.target.frames)})
	d.settle(0)
	d.strike(l, d.sendLastFrame)
}

func (d *Delivery) sendLastFrame() { d.sendExtra(d.plan.Frame(len(d.plan.Frames) - 1)) }

// Linger sends the whole reply, and keeps the response open for a time, or until the client hangs up.
func (d *Delivery) Linger(l Landing, wait time.Duration) {
	d.pending = &l
	d.finish()
	d.flush()
	d.sleep(wait)
	d.hungUp = d.hungUp || d.ctx.Err() != nil
}

// CutFrame ends a stream halfway through its next frame, with nothing wrong at the level of HTTP.
func (d *Delivery) CutFrame(l Landing) {
	d.target.bytes = len(d.plan.Frame(d.target.frames)) / 2
	d.Cut(l)
}

// Damage changes the first character of the text in a stream's next frame, as a fault in transit
// would, and goes on with the rest. Sent counts that frame's content as it should have been.
func (d *Delivery) Damage(l Landing) {
	if !d.req.Stream || !d.run(d.target) {
		return
	}
	const field = `"text":"`
	frame := bytes.Clone(d.plan.Frame(d.at.frames))
	_, text, found := bytes.Cut(frame, []byte(field))
	if !found {
		// The text had only one frame, which has gone.
		text = frame[len(frame)/2:]
	}
	_, size := utf8.DecodeRune(text)
	if text[0] == '#' {
		text[0] = '?'
	} else {
		copy(text, bytes.Repeat([]byte("#"), size))
	}
	d.land(l)
	d.sendExtra(frame)
	d.at.frames++
}

// Garble sends broken JSON in place of the next frame, and ends the response.
func (d *Delivery) Garble(l Landing) {
	d.run(spot{frames: max(0, d.target.frames)})
	d.settle(0)
	d.strike(l, func() { d.sendExtra(d.closingHalf(d.garbled())) })
}

// Corrupt sends broken JSON in place of a stream's next frame, and goes on with the rest.
// Sent then counts that frame's content, though the client cannot read it.
func (d *Delivery) Corrupt(l Landing) {
	if d.req.Stream && d.run(d.target) {
		d.land(l)
		d.sendExtra(d.garbled())
		d.at.frames++
	}
}

// garbled keeps so little of the next frame's JSON that none of the reply's content is in it.
func (d *Delivery) garbled() []byte {
	const kept = 6
	garble := func(data []byte) []byte { return slices.Concat(data[:min(kept, len(data)/2)], []byte("<garbled>")) }
	frame := d.plan.Frame(d.at.frames)
	if !d.req.Stream {
		return garble(frame)
	}
	event, _ := d.framer.Next(frame)
	event.Data = garble(event.Data)
	return d.framed(event)
}

// Stall sends nothing more until the client hangs up or the server closes. If every is not zero,
// a stream gets the dialect's keepalive that often.
func (d *Delivery) Stall(l Landing, every time.Duration) {
	pings := every > 0 && d.req.Stream && d.codec.Keepalive(0).Data != nil
	if pings && d.target == beforeHeaders {
		d.position, d.target = AtFrame(0), spot{}
	}
	d.run(d.target)
	d.strike(l, func() {
		d.flush()
		for seq := d.plan.Stride * d.at.frames; pings && d.sleep(every); seq++ {
			d.sendExtra(d.framed(d.codec.Keepalive(seq)))
			d.flush()
		}
		<-d.ctx.Done()
		d.hungUp = true
	})
}

// StallError sends an error's status and half of its body, and then nothing more until the client hangs up or the
// server closes. It must come before the headers.
func (d *Delivery) StallError(l Landing, e wire.Error) {
	d.prepare()
	if !d.live() {
		return
	}
	d.land(l)
	body := d.codec.ErrorBody(e, d.requestID())
	d.begin(e.Status, jsonType, -1, &e)
	d.sendExtra(body[:len(body)/2])
	d.flush()
	<-d.ctx.Done()
	d.hungUp, d.ended = true, true
}

// strike lands a fault that ends the response, unless the client has already gone.
func (d *Delivery) strike(l Landing, effect func()) {
	d.prepare()
	if !d.live() {
		return
	}
	l.Detail += " " + d.position.phrase()
	d.land(l)
	effect()
	d.ended = true
}

func (d *Delivery) land(l Landing) {
	if l.At.IsZero() {
		l.At = time.Now()
	}
	d.entry.update(func(e *Exchange) { e.Fault = &l })
}

// settle gives the client time to take in what was sent.
func (d *Delivery) settle(delay time.Duration) {
	d.flush()
	switch {
	case !d.live():
	case d.response.Settle != nil:
		d.response.Settle(d.ctx, d.sent())
	case d.begun && delay > 0:
		d.sleep(delay)
	}
}

// closingHalf ends the half frame that a gate may have left, so that the next one can be read.
func (d *Delivery) closingHalf(frame []byte) []byte {
	if d.at.bytes > 0 {
		return append(d.framer.Abandon(nil), frame...)
	}
	return frame
}

func (d *Delivery) sendError(e wire.Error) {
	if e.Status == 0 {
		e.Status = http.StatusInternalServerError
	}
	envelope := d.codec
	if e.Envelope != "" {
		envelope = codecs[e.Envelope]
	}
	d.sendWhole(e.Status, jsonType, envelope.ErrorBody(e, d.requestID()), &e)
}
