package dialect

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/segmentio/encoding/json"

	"github.com/turndrill/turndrill/fakes/wire"
)

// JoinText joins the text parts, one to a line.
func JoinText(parts []wire.Part) string {
	if len(parts) == 1 && parts[0].Kind == wire.Text {
		return parts[0].Text
	}
	var texts []string
	for _, part := range parts {
		if part.Kind == wire.Text {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// First returns the index of the first part of a kind, or -1.
func First(parts []wire.Part, kind wire.Kind) int {
	for i := range parts {
		if parts[i].Kind == kind {
			return i
		}
	}
	return -1
}

// Last returns the index of the last part of a kind, or -1.
func Last(parts []wire.Part, kind wire.Kind) int {
	i := len(parts) - 1
	for i >= 0 && parts[i].Kind != kind {
		i--
	}
	return i
}

// ArgumentsObject is a call's arguments for a field that must hold an object on one line.
func ArgumentsObject(arguments string) string {
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(arguments)) != nil || compact.Bytes()[0] != '{' {
		return "{}"
	}
	return compact.String()
}

// Chunks splits text into runs of size characters.
func Chunks(text string, size int) []string {
	chunks := make([]string, 0, len(text)/size+1)
	start, count := 0, 0
	for at := range text {
		if count == size {
			chunks = append(chunks, text[start:at])
			start, count = at, 0
		}
		count++
	}
	if start < len(text) {
		chunks = append(chunks, text[start:])
	}
	return chunks
}

// Fragment is a piece of a call's arguments.
type Fragment struct {
	// Part indexes the reply's parts.
	Part int
	Text string
	Last bool

	atLastValue bool
}

// Fragments splits the arguments of the calls in parts[from:to], and deals them out in turn.
// Short arguments still come in two pieces, so that a stream can break inside them.
func (p *Plan) Fragments(from, to int) []Fragment {
	var pieces [][]string
	most, cutRound := 0, -1
	for i, call := range p.reply.Parts[from:to] {
		size := min(p.reply.ChunkChars, max(1, utf8.RuneCountInString(call.Arguments)*2/3))
		chunks := Chunks(call.Arguments, size)
		if from+i == p.lastCall && p.beforeCut != "" {
			chunks = Chunks(p.beforeCut, size)
			cutRound, chunks = len(chunks)-1, append(chunks, Chunks(call.Arguments[len(p.beforeCut):], size)...)
		}
		pieces, most = append(pieces, chunks), max(most, len(chunks))
	}
	var fragments []Fragment
	for round := range most {
		for i, chunks := range pieces {
			if round < len(chunks) {
				atCut := from+i == p.lastCall && round == cutRound
				fragments = append(fragments, Fragment{from + i, chunks[round], round == len(chunks)-1, atCut})
			}
		}
	}
	return fragments
}

// StopSaid is the stop reason that goes on the wire.
func StopSaid(reply wire.Reply) wire.Stop {
	switch swapped := reply.Quirk == wire.SwappedStop; {
	case swapped && reply.Stop == wire.StopEnd:
		return wire.StopCalls
	case swapped && reply.Stop == wire.StopCalls:
		return wire.StopEnd
	}
	return reply.Stop
}

// CallGroup returns the end of the run of calls that streams together with the one at from.
func CallGroup(reply wire.Reply, from int) int {
	to := from + 1
	for reply.Interleave && to < len(reply.Parts) && reply.Parts[to].Kind == wire.Call {
		to++
	}
	return to
}
