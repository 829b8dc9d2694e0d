package dialect

import (
	"bytes"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/turndrill/turndrill/fakes/wire"
)

// Buffer builds JSON text by appending.
type Buffer struct{ Bytes []byte }

// Raw appends s as it is.
func (b *Buffer) Raw(s string) *Buffer {
	b.Bytes = append(b.Bytes, s...)
	return b
}

// Str appends s as a JSON string.
func (b *Buffer) Str(s string) *Buffer {
	b.Bytes = json.AppendEscape(b.Bytes, s, 0)
	return b
}

// StrOrNull appends s as a JSON string, or null if it is empty.
func (b *Buffer) StrOrNull(s string) *Buffer {
	if s == "" {
		return b.Raw("null")
	}
	return b.Str(s)
}

// Int appends n.
func (b *Buffer) Int(n int) *Buffer {
	b.Bytes = strconv.AppendInt(b.Bytes, int64(n), 10)
	return b
}

// Comma goes before element i of a list.
func (b *Buffer) Comma(i int) *Buffer {
	if i > 0 {
		return b.Raw(",")
	}
	return b
}

// Progress is how much of a reply is out once a frame has been written.
type Progress struct {
	// End is where the frame ends in Plan.Bytes. Text and Whole are lengths of those in Plan.
	End, Text, Whole    int
	Output, Stop, Usage bool
}

// Plan is a whole response, cut into frames, with the places where a fault can strike.
type Plan struct {
	Buffer
	Frames []Progress
	// Now is the progress that the frame being built will bring.
	Now   Progress
	Text  string
	Whole []int

	// Each place is the number of frames before it. TextAt, ArgumentsAt and CallAt are -1 if
	// the reply has no such place. InsideFrame puts ArgumentsAt halfway through the next frame.
	PreambleAt, TextAt, ArgumentsAt, CallAt int
	InsideFrame                             bool

	// ID, Model and Created identify the response.
	ID, Model string
	Created   int
	// Stride is the step between event numbers: 2 leaves room for a filler after each frame.
	Stride int
	// ForceUsage streams usage that the client did not ask for.
	ForceUsage bool
	// StopApart keeps the stop reason out of the last content's frame, so that a fault can come between them.
	StopApart bool

	framer Framer
	// event is the one being built, whose data is at the end of Bytes.
	event                      Event
	reply                      wire.Reply
	lastCall                   int
	textFrames, argumentFrames []int
	scratch                    *[]byte
	// beforeCut is the last call's arguments up to the cut in their last value, if there is to be one.
	beforeCut   string
	lastValueAt int
}

var scratches = sync.Pool{New: func() any { return new([]byte) }}

// NewPlan begins the plan of an issued reply.
func NewPlan(req *wire.Request, reply wire.Reply, framer Framer) *Plan {
	p := &Plan{
		TextAt: -1, ArgumentsAt: -1, CallAt: -1, Stride: 1,
		Model: req.Model, Created: int(time.Now().Unix()),
		framer: framer, reply: reply, lastCall: Last(reply.Parts, wire.Call), scratch: scratches.Get().(*[]byte),
	}
	p.Bytes = (*p.scratch)[:0]
	if reply.Quirk == wire.DatedModel {
		p.Model += "-2026-03-05"
	}
	for _, part := range reply.Parts {
		if part.Kind == wire.Text {
			p.Text += part.Text
		}
	}
	if req.Stream {
		const framesAroundText = 10
		chunks := len(p.Text)/reply.ChunkChars + 1
		p.Frames, p.textFrames = make([]Progress, 0, chunks+framesAroundText), make([]int, 0, chunks)
	}
	return p
}

// Seq is the number of the event being built.
func (p *Plan) Seq() int { return len(p.Frames) * p.Stride }

// Identify gives the response its id: a prefix and random characters.
func (p *Plan) Identify(prefix, alphabet string, length int) {
	p.ID = NewID(prefix, alphabet, length)
	if p.reply.Quirk == wire.SameReplyID {
		p.ID = prefix + alphabet[:length]
	}
}

// Event names the event being built. On a dialect whose events have no names it can be left out.
func (p *Plan) Event(name string) *Buffer {
	p.event.Name = name
	return &p.Buffer
}

// End frames what was appended since the last frame, as one event.
func (p *Plan) End() {
	start := p.Start(len(p.Frames))
	p.event.Data = append(p.event.Data[:0], p.Bytes[start:]...)
	p.Bytes, p.event.Name = p.framer.Frame(p.Bytes[:start], p.event), ""
	p.endFrame()
}

func (p *Plan) endFrame() {
	// A report of nothing tells a client nothing.
	p.Now.Usage = p.Now.Usage && p.reply.Quirk != wire.ZeroUsage
	p.Now.End, p.Now.Whole = len(p.Bytes), len(p.Whole)
	p.Frames = append(p.Frames, p.Now)
}

// EndText ends an event that carries a chunk of the text of a part.
func (p *Plan) EndText(part int, chunk string, last bool) {
	p.Now.Output = true
	p.Now.Text += len(chunk)
	if last {
		p.Complete(part)
	}
	p.End()
	p.textFrames = append(p.textFrames, len(p.Frames))
}

// EndOpening ends the event that opens a call.
func (p *Plan) EndOpening(part int) {
	p.Now.Output = true
	if p.reply.Parts[part].Arguments == "" {
		p.Complete(part)
	}
	p.End()
}

// EndFragment ends an event that carries a piece of a call's arguments.
func (p *Plan) EndFragment(f Fragment) {
	if f.Last {
		p.Complete(f.Part)
	}
	p.End()
	if f.Part == p.lastCall && !f.Last {
		p.argumentFrames = append(p.argumentFrames, len(p.Frames))
	}
	if f.atLastValue {
		p.lastValueAt = len(p.Frames)
	}
}

// Complete notes that the frame being built finishes the content of a part.
func (p *Plan) Complete(part int) {
	if !p.reply.CutCall || part != p.lastCall {
		p.Whole = append(p.Whole, part)
	}
}

// EndBody ends a response that is not a stream.
func (p *Plan) EndBody() {
	for i, part := range p.reply.Parts {
		p.Complete(i)
		p.Now.Output = p.Now.Output || part.Kind != wire.Compaction
	}
	p.Now.Text, p.Now.Stop, p.Now.Usage = len(p.Text), true, !p.reply.OmitUsage
	p.endFrame()
	// A body has no inner places, so all those that its stream would have fall inside it.
	p.InsideFrame = true
	if p.Text != "" {
		p.TextAt = 0
	}
	if p.lastCall >= 0 {
		p.CallAt = 0
		if p.reply.Parts[p.lastCall].Arguments != "" {
			p.ArgumentsAt = 0
		}
	}
}

// Finish fixes the places, and moves the bytes to memory of their own size for the journal.
func (p *Plan) Finish() {
	if n := len(p.textFrames); n > 0 {
		p.TextAt = p.textFrames[max(1, n*2/3)-1]
	}
	if n := len(p.argumentFrames); n > 0 {
		p.ArgumentsAt = p.argumentFrames[(n+1)*2/3-1]
	}
	*p.scratch, p.Bytes = p.Bytes, bytes.Clone(p.Bytes)
	scratches.Put(p.scratch)
	p.scratch = nil
}

// ReasoningPlaces are the places after the first piece of the opening reasoning, and before the first piece of text.
// Both are -1 unless the reply has reasoning and then text.
func (p *Plan) ReasoningPlaces() (inside, after int) {
	output := slices.IndexFunc(p.Frames, func(f Progress) bool { return f.Output })
	text := slices.IndexFunc(p.Frames, func(f Progress) bool { return f.Text > 0 })
	if First(p.reply.Parts, wire.Reasoning) != 0 || text < 0 {
		return -1, -1
	}
	return min(output+1, text), text
}

// Start is where frame i begins in Bytes.
func (p *Plan) Start(i int) int {
	if i == 0 {
		return 0
	}
	return p.Frames[i-1].End
}

// Frame is the bytes of frame i.
func (p *Plan) Frame(i int) []byte { return p.Bytes[p.Start(i):p.Frames[i].End:p.Frames[i].End] }

// SplitLastValue makes a fragment end inside the last value of the last call. It comes before encoding.
func (p *Plan) SplitLastValue() {
	if p.lastCall >= 0 {
		p.beforeCut, _ = wire.CutLastValue(p.reply.Parts[p.lastCall].Arguments)
	}
}

// LastValue is the place that SplitLastValue made: some frames, and some bytes of the next.
// frames is -1 if there is none.
func (p *Plan) LastValue() (frames, offset int) {
	switch {
	case p.beforeCut == "":
		return -1, 0
	case !p.InsideFrame:
		return p.lastValueAt, 0
	}
	// The frame holds the whole arguments, as an object or as a string.
	asObject, _ := wire.CutLastValue(ArgumentsObject(p.reply.Parts[p.lastCall].Arguments))
	asString := new(Buffer).Str(p.beforeCut).Bytes
	for _, spelling := range [][]byte{asString[:len(asString)-1], []byte(asObject)} {
		if at := bytes.LastIndex(p.Frame(p.ArgumentsAt), spelling); at >= 0 && len(spelling) > 0 {
			return p.ArgumentsAt, at + len(spelling)
		}
	}
	return -1, 0
}
