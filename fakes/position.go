package fakes

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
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
)

var (
	positionNames   = []string{"headers", "preamble", "text", "arguments", "call", "end"}
	positionPhrases = []string{
		"before the headers", "before any output", "inside the text", "inside the arguments", "after the last call", "just before the end",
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

// spot is a position within one plan: after some frames, or halfway through the next.
type spot struct {
	frames int
	inside bool
}

var beforeHeaders = spot{frames: -1}

func (s spot) after(other spot) bool {
	return s.frames > other.frames || s.frames == other.frames && s.inside && !other.inside
}

func (p Position) locate(plan *dialect.Plan, stream bool) (s spot, found bool) {
	switch p {
	case AtHeaders:
		return beforeHeaders, true
	case AtPreamble:
		s = spot{frames: plan.PreambleAt}
	case AtText:
		s = spot{plan.TextAt, !stream}
	case AtArguments:
		s = spot{plan.ArgumentsAt, plan.InsideFrame}
	case AtCall:
		s = spot{plan.CallAt, !stream}
	case AtEnd:
		s = spot{len(plan.Frames) - 1, !stream}
	default:
		s = spot{frames: int(p) - 1}
	}
	return s, s.frames >= 0 && s.frames < len(plan.Frames)
}
