package fakes

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
)

// otherFields frames events with lines that server-sent events allow, and that the vendors' own services do not use.
type otherFields struct {
	dialect.SSE
	style  Style
	events int
}

// Frame implements dialect.Framer.
func (f *otherFields) Frame(dst []byte, event dialect.Event) []byte {
	if f.events++; f.style.EventIDs {
		dst = fmt.Appendf(dst, "id: %d\nretry: 3000\n", f.events)
	}
	if f.style.NoNames {
		event.Name = ""
	}
	// A line end is white space to JSON only between its tokens.
	if rest, isObject := bytes.CutPrefix(event.Data, []byte("{")); isObject && f.style.TwoLines {
		event.Data = slices.Concat([]byte("{\ndata: "), rest)
	}
	return f.SSE.Frame(dst, event)
}
