package timeline

import (
	"fmt"
	"strings"
)

// Tag is six hex digits that belong to one case. Every text of the case carries a marker made
// from it, so that a check can tell where any text came from.
type Tag string

// MarkerKind is what a marker labels.
type MarkerKind byte

// The kinds of marker.
const (
	MarkPrompt  MarkerKind = 'p'
	MarkReply   MarkerKind = 'r'
	MarkThought MarkerKind = 'k'
	MarkSummary MarkerKind = 'm'
	MarkCall    MarkerKind = 'c'
	MarkSetting MarkerKind = 's'
)

// Mark makes a marker such as "[td1a2b3c r4]". Nothing in it needs escaping in JSON.
func (t Tag) Mark(kind MarkerKind, number int) string {
	return fmt.Sprintf("[td%s %c%d]", t, kind, number)
}

// Marker is a marker found in a text.
type Marker struct {
	Text  string
	Tag   Tag
	Kind  MarkerKind
	Index int
}

const markerStart = "[td"

// markerAt returns the marker with which a text begins, if it does. A long history has thousands, and a regular
// expression for them was a twentieth of the harness's work.
func markerAt(text string) string {
	const tagEnd, mostDigits = len(markerStart) + 6, 9
	end := strings.IndexByte(text[:min(len(text), tagEnd+mostDigits+3)], ']')
	if end < tagEnd+3 || text[tagEnd] != ' ' || strings.IndexByte("prkmcs", text[tagEnd+1]) < 0 ||
		strings.Trim(text[len(markerStart):tagEnd], "0123456789abcdef") != "" ||
		strings.Trim(text[tagEnd+2:end], "0123456789") != "" {
		return ""
	}
	return text[:end+1]
}

// Markers finds the markers in a text, of any case.
func Markers(text string) []Marker {
	var found []Marker
	for at := 0; ; at += len(markerStart) {
		skip := strings.Index(text[at:], markerStart)
		if skip < 0 {
			return found
		}
		at += skip
		if marker := markerAt(text[at:]); marker != "" {
			found = append(found, Marker{Text: marker, Tag: Tag(marker[3:9]), Kind: MarkerKind(marker[10]), Index: at})
		}
	}
}
