package dialect

import (
	"github.com/segmentio/encoding/json"

	"github.com/turndrill/turndrill/fakes/wire"
)

// Reading gathers a reply from a response that was recorded.
type Reading struct {
	Provider
	Request *wire.Request
	// Stop and Usage are zero until the response gives them. End means that its last frame came.
	Stop  wire.Stop
	Usage *wire.Usage
	End   bool

	pieces []*Piece
	byKey  map[int]*Piece
}

// Piece is a part of the reply that is still being read.
type Piece struct {
	wire.Part
	// Content is the text or the arguments so far.
	Content []byte
	// Closed means that the response said that the part is over, and Cut that it is unfinished.
	Closed, Cut bool
}

// Add appends to the content. A nil piece is one that the fakes do not read, and takes anything.
func (p *Piece) Add(content string) {
	if p != nil {
		p.Content = append(p.Content, content...)
	}
}

// Open begins a part, which At then finds by a key such as its index.
func (r *Reading) Open(key int, part wire.Part) *Piece {
	piece := &Piece{Part: part, Content: []byte(part.Text + part.Arguments)}
	if r.byKey == nil {
		r.byKey = map[int]*Piece{}
	}
	r.pieces, r.byKey[key] = append(r.pieces, piece), piece
	return piece
}

// At returns the part that was last opened with a key, or nil.
func (r *Reading) At(key int) *Piece { return r.byKey[key] }

// Continue returns the latest part if it is of a kind, and otherwise begins one.
func (r *Reading) Continue(kind wire.Kind) *Piece {
	if n := len(r.pieces); n > 0 && r.pieces[n-1].Kind == kind {
		return r.pieces[n-1]
	}
	return r.Open(-1, wire.Part{Kind: kind})
}

// Reply returns what was read, and the indexes of the parts that came in full.
func (r *Reading) Reply() (reply wire.Reply, whole []int) {
	reply = wire.Reply{Stop: r.Stop, Usage: r.Usage, OmitUsage: r.Usage == nil}
	for i, piece := range r.pieces {
		part, over := piece.Part, piece.Closed || r.Stop != ""
		switch {
		case part.Kind == wire.Call:
			part.Arguments = string(piece.Content)
			finished := over && r.Stop != wire.StopLength || i < len(r.pieces)-1 && piece.Closed
			over = !piece.Cut && (json.Valid(piece.Content) || part.Arguments == "" && finished)
		case part.Kind == wire.Text && len(piece.Content) == 0:
			continue
		default:
			part.Text, over = string(piece.Content), over || i < len(r.pieces)-1
		}
		if over {
			whole = append(whole, len(reply.Parts))
		}
		reply.Parts, reply.CutCall = append(reply.Parts, part), part.Kind == wire.Call && !over && r.Stop != ""
	}
	if r.Stop == wire.StopEnd || r.Stop == wire.StopCalls {
		reply.Stop = StopFor(reply.Parts)
	}
	return reply, whole
}

// StopFor is the stop reason of a finished reply.
func StopFor(parts []wire.Part) wire.Stop {
	if First(parts, wire.Call) >= 0 {
		return wire.StopCalls
	}
	return wire.StopEnd
}
