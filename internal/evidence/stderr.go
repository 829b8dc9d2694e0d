package evidence

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/reports"
)

// AddStderr gives a case what its process logged while it ran. If other cases shared the process
// meanwhile, a line is the case's own only if it quotes one of its markers. A line that quotes
// another case is dropped, and the rest, which could be anyone's, is kept apart.
func AddStderr(c *reports.Case, tag timeline.Tag, log string, shared bool) {
	if !shared {
		c.Stderr = log
		return
	}
	var own, unknown strings.Builder
	for line := range strings.Lines(log) {
		markers := timeline.Markers(line)
		if slices.ContainsFunc(markers, func(m timeline.Marker) bool { return m.Tag == tag }) {
			own.WriteString(line)
		} else if len(markers) == 0 {
			unknown.WriteString(line)
		}
	}
	c.Stderr, c.SharedStderr = own.String(), unknown.String()
}
