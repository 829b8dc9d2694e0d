package timeline

import (
	"fmt"
	"regexp"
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

var markerPattern = regexp.MustCompile(`^\[td[0-9a-f]{6} [prkmcs]\d{1,9}\]`)

// Markers finds the markers in a text, of any case.
func Markers(text string) []Marker {
	var found []Marker
	// A search for the fixed start is many times faster on long texts than the pattern alone.
	for at := 0; ; at += len(markerStart) {
		skip := strings.Index(text[at:], markerStart)
		if skip < 0 {
			return found
		}
		at += skip
		if marker := markerPattern.FindString(text[at:min(len(text), at+24)]); marker != "" {
			found = append(found, Marker{Text: marker, Tag: Tag(marker[3:9]), Kind: MarkerKind(marker[10]), Index: at})
		}
	}
}
