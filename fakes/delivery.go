package fakes

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

// Delivery is one response on its way out, as a Fault sees it. The methods that take a Landing
// record it in the journal at the moment that the fault takes effect.
type Delivery struct {
	w    http.ResponseWriter
	ctx  context.Context
	conn *connection
	// ownsConn is false on HTTP/2, where other responses share the connection.
	ownsConn bool
	req      *wire.Request
	codec    dialect.Codec
	framer   dialect.Framer
	provider dialect.Provider
	entry    *entry
	window   int
	id       string

	response Response
	style    Style
	// aim is where a fault is to strike, which the plan must make room for.
	aim Position
	// pending lands with the headers.
	pending *Landing
	plan    *dialect.Plan
	// gate is nil once it has been passed.
	gate   *Gate
	gateAt spot

	// position and target are where the fault strikes, and at is how far the writing has come.
	position   Position
	target, at spot

	begun, ended, hungUp bool
	extras, splits       int
}

func (d *Delivery) deliver(response Response) {
	response.Reply = withKinds(response.Reply)
	d.response, d.target = response, beforeHeaders
	if response.Fault != nil {
		response.Fault.Inject(d)
	}
	d.finish()
}

// finish sends what is left of the reply.
func (d *Delivery) finish() {
	d.prepare()
	undisturbed := d.response.Fault == nil && d.response.Gate == nil
	if d.ownsConn && d.req.Stream && undisturbed && len(d.plan.Bytes) <= mostGathered {
		d.conn.gather()
	}
	d.run(spot{frames: len(d.plan.Frames)})
}

// withKinds gives a kind to each part that has none, which would otherwise go unserved.
func withKinds(reply wire.Reply) wire.Reply {
	if dialect.First(reply.Parts, "") < 0 {
		return reply
	}
	reply.Parts = slices.Clone(reply.Parts)
	for i, part := range reply.Parts {
		switch {
		case part.Kind != "":
		case part.Name != "":
			reply.Parts[i].Kind = wire.Call
		default:
			reply.Parts[i].Kind = wire.Text
		}
	}
	return reply
}

// splitShortText makes sure that a fault inside the text has some text left to lose.
func (d *Delivery) splitShortText() {
	reply, chars := &d.response.Reply, 0
	for _, part := range reply.Parts {
		if part.Kind == wire.Text {
			chars += utf8.RuneCountInString(part.Text)
		}
	}
	if chars > 1 && chars <= cmp.Or(reply.ChunkChars, defaultChunkChars) {
		reply.ChunkChars = chars * 2 / 3
	}
}

// prepare issues the reply and plans its frames, once.
func (d *Delivery) prepare() {
	if d.plan != nil {
		return
	}
	reply := d.issue(d.response.Reply)
	d.framer = d.style.restyle(d.codec.Framer(d.req))
	onWire, split := splitText(d.req.Dialect, reply)
	d.plan = dialect.NewPlan(d.req, onWire, d.framer)
	d.plan.ForceUsage = d.style.ForceUsage
	if d.aimedAt(AtLastValue) {
		d.plan.SplitLastValue()
	}
	d.plan.StopApart = d.aimedAt(AtText) || d.aimedAt(AtCall)
	if d.style.Between != "" {
		d.plan.Stride = 2
	}
	d.codec.Encode(d.req, onWire, d.provider, d.plan)
	if reply.Quirk == wire.DoneMarker && d.req.Stream {
		d.plan.Raw("[DONE]")
		d.plan.End()
	}
	rejoinText(d.plan, split)
	d.plan.Finish()
	d.entry.update(func(e *Exchange) { e.Reply, e.PlannedFrames = reply, len(d.plan.Frames) })

	d.gate = nil
	if gate := d.response.Gate; gate != nil && !d.req.Stream {
		d.gate, d.gateAt = gate, beforeHeaders
	} else if gate != nil {
		if at, found := gate.At.locate(d.plan, true); found {
			d.gate, d.gateAt = gate, at
		}
	}
}

func (d *Delivery) aimedAt(p Position) bool {
	return d.aim == p || d.response.Gate != nil && d.response.Gate.At == p
}

// issue fills in all that the responder left open, in a copy of its reply.
func (d *Delivery) issue(reply wire.Reply) wire.Reply {
	reply.Parts = slices.DeleteFunc(slices.Clone(reply.Parts), func(part wire.Part) bool {
		return part.Kind == wire.Text && part.Text == "" ||
			!slices.Contains([]wire.Kind{wire.Text, wire.Reasoning, wire.Call, wire.Compaction}, part.Kind)
	})
	last := len(reply.Parts) - 1
	reply.CutCall = reply.CutCall && last >= 0 && reply.Parts[last].Kind == wire.Call
	reply.Parts = d.codec.Issue(d.req, reply, d.provider)
	reply.CutCall = reply.CutCall && !d.req.Dialect.Traits().WholeCalls
	if reply.ChunkChars <= 0 {
		reply.ChunkChars = defaultChunkChars
	}
	if reply.Stop == "" {
		reply.Stop = dialect.StopFor(reply.Parts)
	}
	usage := wire.Usage{Input: d.req.Tokens}
	if reply.Usage != nil {
		usage = *reply.Usage
	}
	if usage.Output == 0 {
		output, reasoning := dialect.OutputTokens(reply.Parts)
		usage.Reasoning = cmp.Or(usage.Reasoning, reasoning)
		usage.Output = output - reasoning + usage.Reasoning
	}
	if reply.Quirk == wire.ZeroUsage {
		usage = wire.Usage{}
	}
	reply.Usage = &usage
	return reply
}

// run sends up to a spot, waiting at the gate on the way, and reports whether it got there.
func (d *Delivery) run(to spot) bool {
	d.prepare()
	if gate := d.gate; gate != nil && !d.gateAt.after(to) {
		d.gate = nil
		d.send(d.gateAt)
		d.flush()
		if d.live() {
			d.waitAt(gate)
		}
	}
	d.send(to)
	return d.live()
}

// waitAt waits at a gate, and sends a frame for each nudge meanwhile.
func (d *Delivery) waitAt(gate *Gate) {
	passed, sent := make(chan struct{}), d.sent()
	go func() {
		defer close(passed)
		gate.Wait(d.ctx, sent)
	}()
	for {
		select {
		case <-passed:
			return
		case <-gate.Nudges:
			if next := d.at.frames; d.req.Stream && next+1 < len(d.plan.Frames) && !d.plan.Frames[next].Stop {
				d.send(spot{frames: next + 1})
				d.flush()
			}
		}
	}
}

// live reports whether there is still something to send and someone to send it to.
func (d *Delivery) live() bool {
	if d.ended {
		return false
	}
	d.hungUp = d.hungUp || d.ctx.Err() != nil
	return !d.hungUp
}

func (d *Delivery) sleep(duration time.Duration) bool {
	select {
	case <-time.After(duration):
	case <-d.ctx.Done():
	}
	return d.live()
}

// sent is what has gone out whole.
func (d *Delivery) sent() Sent { return d.sentAfter(d.at.frames) }

func (d *Delivery) sentAfter(frames int) Sent {
	if frames == 0 {
		return Sent{}
	}
	progress := d.plan.Frames[frames-1]
	whole := d.plan.Whole[:progress.Whole:progress.Whole]
	if !slices.IsSorted(whole) {
		whole = slices.Sorted(slices.Values(whole))
	}
	if len(whole) == 0 {
		whole = nil
	}
	return Sent{
		Frames: frames, Output: progress.Output, Text: d.plan.Text[:progress.Text], Whole: whole,
		Stop: progress.Stop, End: frames == len(d.plan.Frames), Usage: progress.Usage,
	}
}
