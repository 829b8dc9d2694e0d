package reports

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/turndrill/turndrill/internal/inert"
)

// The page holds this much traffic in all, and this much of one case. A refused or faulted request
// may go over the case's share. What has no room is only in the traffic folder.
const (
	maxPageTraffic = 24 << 20
	maxCaseTraffic = 96 << 10
)

// pageExchange is a request and its response, formatted.
type pageExchange struct {
	Number            int      `json:"number"`
	Provider          string   `json:"provider"`
	Status            int      `json:"status"`
	Omitted           bool     `json:"omitted,omitempty"`
	Head              string   `json:"head,omitempty"`
	Body              string   `json:"body,omitempty"`
	Refusal           string   `json:"refusal,omitempty"`
	Marked            []int    `json:"marked,omitempty"`
	Frames            []string `json:"frames,omitempty"`
	Fault             string   `json:"fault,omitempty"`
	FramesBeforeFault int      `json:"frames_before_fault,omitempty"`
}

// pageExchanges takes the bytes that it uses from room.
func (c Case) pageExchanges(room *int) []pageExchange {
	var exchanges []pageExchange
	share := maxCaseTraffic
	for i, t := range c.Traffic {
		shown := pageExchange{
			Number: c.requestNumber(i), Provider: pageLine(t.Provider), Status: t.Status,
			Fault: pageLine(t.Fault), FramesBeforeFault: t.FramesBeforeFault,
		}
		shown.Omitted = *room <= 0 || share <= 0 && t.Fault == "" && !t.Refused
		if !shown.Omitted {
			size := shown.fill(t)
			*room, share = *room-size, share-size
		}
		exchanges = append(exchanges, shown)
	}
	return exchanges
}

// fill adds the exchange's text, and returns its size.
func (x *pageExchange) fill(t Traffic) int {
	head, body, _ := strings.Cut(strings.ReplaceAll(t.Request, "\r\n", "\n"), "\n\n")
	body, isJSON := indentJSON(body)
	lines := inert.Lines(body)
	x.Head, x.Body = pageBlock(head), strings.Join(lines, "\n")
	complaint := readComplaint(t.Frames)
	// A report that does not number its traffic does not say what was refused either. There, a 400
	// counts as a refusal if it points into the request.
	if isJSON && (t.Refused || t.Number == 0 && t.Status == 400) {
		x.Marked = complaint.lines(lines)
	}
	if t.Refused || len(x.Marked) > 0 {
		x.Refusal = pageLine(cmp.Or(complaint.Message, "The provider refused this request."))
	}
	size := len(x.Head) + len(x.Body)
	for _, frame := range t.Frames {
		frame, _ = indentJSON(frame)
		frame = pageBlock(frame)
		x.Frames, size = append(x.Frames, frame), size+len(frame)
	}
	return size
}

const (
	jsonIndent = "  "
	// maxIndentGrowth leaves a text alone that is nested so deeply that it would be mostly indentation.
	maxIndentGrowth = 8
)

// indentJSON returns any other text as it is.
func indentJSON(text string) (indented string, isJSON bool) {
	var out bytes.Buffer
	if json.Indent(&out, []byte(text), "", jsonIndent) != nil || out.Len() > maxIndentGrowth*len(text) {
		return text, false
	}
	return out.String(), true
}
