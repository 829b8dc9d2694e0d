package fakes

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/nearest"
)

// Position is a place in a response. The zero value is AtHeaders.
type Position int

// The named positions.
const (
	AtHeaders   Position = -iota // before any response
	AtPreamble                   // after the opening frames, before any output
	AtText                       // about two thirds through the text
	AtArguments                  // inside the last call's arguments
	AtCall                       // after the last call, before the stop reason
	AtEnd                        // before the last frame
	AtLastValue                  // inside the last value of the last call's arguments: see wire.CutLastValue
	AtReasoning                  // inside the reasoning with which the reply begins
	AtReasoned                   // after that reasoning, before any text
)

var (
	positionNames   = []string{"headers", "preamble", "text", "arguments", "call", "end", "last-value", "reasoning", "reasoned"}
	positionPhrases = []string{
		"before the headers", "before any output", "inside the text", "inside the arguments", "after the last call",
		"just before the end", "inside the last value of the arguments", "inside the reasoning", "after the reasoning",
	}
)

// AtFrame is the position after n whole frames. Zero is just after the headers.
func AtFrame(n int) Position { return Position(max(n, 0) + 1) }

// String returns the form that ParsePosition reads.
func (p Position) String() string {
	if p > 0 {
		return "frame:" + strconv.Itoa(int(p)-1)
	}
	return positionNames[-p]
}

// ParsePosition reads the name of a position, or "frame:N", whose colon may be left out.
func ParsePosition(text string) (Position, error) {
	for i, name := range positionNames {
		if text == name {
			return Position(-i), nil
		}
	}
	number, isFrame := strings.CutPrefix(text, "frame")
	if !isFrame {
		return 0, nearest.Unknown("position", text, append([]string{"frame:N"}, positionNames...))
	}
	n, err := strconv.ParseUint(strings.TrimPrefix(number, ":"), 10, 30)
	if err != nil {
		return 0, fmt.Errorf("position %q needs a number of frames, as in frame:3", text)
	}
	return AtFrame(int(n)), nil
}

func (p Position) phrase() string {
	if p > 0 {
		return "after frame " + strconv.Itoa(int(p)-1)
	}
	return positionPhrases[-p]
}

// NeedsCall reports whether only a reply with a call has the position.
func (p Position) NeedsCall() bool { return p == AtArguments || p == AtLastValue || p == AtCall }

// In reports whether a reply has the content that the position needs.
func (p Position) In(reply wire.Reply) bool {
	call := dialect.Last(reply.Parts, wire.Call)
	switch {
	case p == AtText:
		return dialect.First(reply.Parts, wire.Text) >= 0
	case p == AtReasoning || p == AtReasoned:
		return dialect.First(reply.Parts, wire.Reasoning) == 0 && dialect.First(reply.Parts, wire.Text) > 0
	case p == AtLastValue && call >= 0:
		_, found := wire.CutLastValue(reply.Parts[call].Arguments)
		return found
	}
	return call >= 0 || !p.NeedsCall()
}

// spot is a position within one plan: after some frames, and some bytes of the next.
type spot struct{ frames, bytes int }

var beforeHeaders = spot{frames: -1}

func (s spot) after(other spot) bool {
	return s.frames > other.frames || s.frames == other.frames && s.bytes > other.bytes
}

func (p Position) locate(plan *dialect.Plan, stream bool) (s spot, found bool) {
	inside := !stream
	switch p {
	case AtHeaders:
		return beforeHeaders, true
	case AtPreamble:
		s.frames, inside = plan.PreambleAt, false
	case AtText:
		s.frames = plan.TextAt
	case AtArguments:
		s.frames, inside = plan.ArgumentsAt, plan.InsideFrame
	case AtLastValue:
		s.frames, s.bytes = plan.LastValue()
		inside = false
	case AtReasoning:
		s.frames, _ = plan.ReasoningPlaces()
	case AtReasoned:
		_, s.frames = plan.ReasoningPlaces()
	case AtCall:
		s.frames = plan.CallAt
	case AtEnd:
		s.frames = len(plan.Frames) - 1
	default:
		s.frames, inside = int(p)-1, false
	}
	found = s.frames >= 0 && s.frames < len(plan.Frames)
	if found && inside {
		s.bytes = len(plan.Frame(s.frames)) / 2
	}
	return s, found
}
