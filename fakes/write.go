package fakes

import (
	"net/http"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

const (
	// mostExtrasKept bounds the journal entry of a stall that sends keepalives for hours.
	mostExtrasKept = 1000
	// A pause inside a character outlasts a busy machine's time slice, so that the client cannot
	// read its bytes together. Only the first few characters get one, so that long text stays quick.
	splitPause = 8 * time.Millisecond
	mostSplits = 32
)

var (
	jsonType = []string{"application/json"}
	noCache  = []string{"no-cache"}
)

func (d *Delivery) requestID() string {
	if d.id == "" {
		d.id = dialect.NewID("req_", dialect.MixedCase, 24)
	}
	return d.id
}

// begin sends the headers. length is -1 for a body that comes in pieces.
func (d *Delivery) begin(status int, contentType []string, length int, failure *wire.Error) {
	header := d.w.Header()
	header["Content-Type"] = contentType
	if length >= 0 {
		header["Content-Length"] = []string{strconv.Itoa(length)}
	}
	// A substituted response is not the provider's.
	if d.codec != nil {
		d.codec.Stamp(header, d.requestID(), failure)
		override(header, d.response.Header)
	}
	if failure != nil {
		override(header, failure.Header)
	}
	if d.pending != nil {
		d.land(*d.pending)
	}
	d.begun = true
	d.entry.update(func(e *Exchange) { e.Status = status })
	d.w.WriteHeader(status)
}

func override(header, with http.Header) {
	for name, values := range with {
		header[http.CanonicalHeaderKey(name)] = values
	}
}

func (d *Delivery) sendWhole(status int, contentType []string, body []byte, failure *wire.Error) {
	d.begin(status, contentType, len(body), failure)
	d.sendExtra(body)
}

// sendExtra sends bytes that are no part of the plan.
func (d *Delivery) sendExtra(data []byte) {
	if d.extras++; d.extras <= mostExtrasKept {
		d.entry.update(func(e *Exchange) { e.Frames = append(e.Frames, Frame{At: time.Now(), Data: data}) })
	}
	d.write(data)
}

// send writes the plan up to a spot.
func (d *Delivery) send(to spot) {
	if to == beforeHeaders || !d.live() {
		return
	}
	plain := d.style == Style{}
	switch {
	case d.begun:
	case d.req.Stream:
		d.w.Header()["Cache-Control"] = noCache
		d.begin(http.StatusOK, []string{d.framer.ContentType()}, -1, nil)
	case plain && to.frames == len(d.plan.Frames):
		d.begin(http.StatusOK, jsonType, len(d.plan.Bytes), nil)
	default:
		d.begin(http.StatusOK, jsonType, -1, nil)
	}
	if plain && d.at.bytes == 0 && to.frames > d.at.frames {
		d.sendTogether(to.frames)
	}
	for d.at.frames < to.frames && d.live() {
		d.sendNext(0)
	}
	if to.after(d.at) && d.live() {
		d.sendNext(to.bytes)
	}
	d.ended = d.at.frames == len(d.plan.Frames)
}

// sendTogether is the fast path: many frames in one write.
func (d *Delivery) sendTogether(to int) {
	from, now := d.at.frames, time.Now()
	d.entry.update(func(e *Exchange) {
		e.Frames = slices.Grow(e.Frames, to-from)
		for i := from; i < to; i++ {
			e.Frames = append(e.Frames, Frame{At: now, Data: d.plan.Frame(i)})
		}
		e.Sent = d.sentAfter(to)
	})
	d.at = spot{frames: to}
	d.write(d.plan.Bytes[d.plan.Start(from):d.plan.Start(to)])
}

// sendNext sends the next frame up to a byte, or all that is left of it if upTo is zero.
func (d *Delivery) sendNext(upTo int) {
	i := d.at.frames
	if d.style.Pause > 0 && (i > 0 || !d.req.Stream) {
		d.flush()
		if !d.sleep(d.style.Pause) {
			return
		}
	}
	if filler := d.filler(i); filler != nil {
		d.sendExtra(filler)
	}
	data := d.plan.Frame(i)
	if upTo > 0 {
		data, d.at = data[d.at.bytes:upTo], spot{i, upTo}
	} else {
		data, d.at = data[d.at.bytes:], spot{frames: i + 1}
	}
	d.entry.update(func(e *Exchange) {
		e.Frames, e.Sent = append(e.Frames, Frame{At: time.Now(), Data: data}), d.sent()
	})
	d.write(data)
}

// filler is what goes before frame i.
func (d *Delivery) filler(i int) []byte {
	if i == 0 || d.at.bytes > 0 {
		return nil
	}
	switch seq := i*d.plan.Stride - 1; d.style.Between {
	case Comment:
		return d.framed(dialect.Event{Kind: dialect.Comment, Data: []byte("processing")})
	case Keepalive:
		return d.framed(d.codec.Keepalive(seq))
	case UnknownEvent:
		return d.framed(d.codec.UnknownEvent(seq))
	}
	return nil
}

// framed is nil for an event that the dialect does not have.
func (d *Delivery) framed(event dialect.Event) []byte {
	if event.Data == nil {
		return nil
	}
	return d.framer.Frame(nil, event)
}

func (d *Delivery) write(data []byte) {
	if !d.style.OneByte {
		_, err := d.w.Write(data)
		d.hungUp = d.hungUp || err != nil
		return
	}
	for i := 0; i < len(data) && d.live(); i++ {
		if !utf8.RuneStart(data[i]) && d.splits < mostSplits {
			d.splits++
			d.sleep(splitPause)
		}
		_, _ = d.w.Write(data[i : i+1]) // The flush reports a failure.
		d.flush()
	}
}

func (d *Delivery) flush() {
	if d.begun && http.NewResponseController(d.w).Flush() != nil {
		d.hungUp = true
	}
}
