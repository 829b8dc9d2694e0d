package evidence

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/reports"
)

const (
	firstRequests = 24
	mostFrames    = 400
	requestBytes  = 64 << 10
	// stringBytes is what is left of a long string in a body that is over requestBytes.
	stringBytes = 400
)

// traffic gives the first requests raw, with their responses, and any later ones whose numbers are wanted.
func traffic(requests []*timeline.Request, wanted []int) []reports.Traffic {
	var all []reports.Traffic
	for i, r := range requests {
		if i < firstRequests || slices.Contains(wanted, r.Number) {
			all = append(all, exchange(r))
		}
	}
	return all
}

func exchange(r *timeline.Request) reports.Traffic {
	var raw strings.Builder
	fmt.Fprintf(&raw, "%s %s\n", r.Request.Method, r.Request.URL)
	// A strings.Builder takes every write.
	_ = r.Request.Header.Write(&raw)
	body := string(r.Request.Body)
	if raw.Len()+len(body) >= requestBytes {
		body = jsonString.ReplaceAllStringFunc(body, shorten)
	}
	fmt.Fprintf(&raw, "\n%s", body)
	shown := reports.Traffic{
		Number: r.Number, Provider: r.Provider, Request: clip.Text(raw.String(), requestBytes),
		Status: r.Status, Refused: r.Rejection != nil,
	}
	if r.Fault != nil {
		shown.Fault = describeFault(r)
	}
	for _, frame := range r.Frames[:min(len(r.Frames), mostFrames)] {
		shown.Frames = append(shown.Frames, string(frame.Data))
		if r.Fault != nil && frame.At.Before(r.Fault.At) {
			shown.FramesBeforeFault++
		}
	}
	return shown
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// shorten cuts a long JSON string, so that a large body keeps its structure and its last messages.
// It cuts at a space, which is never inside an escape, a character or a key.
func shorten(quoted string) string {
	if len(quoted) <= 2*stringBytes {
		return quoted
	}
	end := max(1, strings.LastIndexByte(quoted[:stringBytes], ' '))
	return fmt.Sprintf(`%s … (turndrill left out %d bytes)"`, quoted[:end], len(quoted)-1-end)
}
