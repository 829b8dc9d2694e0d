package reports

import "slices"

// harmAt is the index in the timeline at which c.Findings[i] happened, or -1.
// A report whose findings name no entry marks only the first finding, with Here.
func (c Case) harmAt(i int) int {
	if entry := c.Findings[i].Entry; 0 < entry && entry <= len(c.Timeline) {
		return entry - 1
	}
	if i > 0 {
		return -1
	}
	return slices.IndexFunc(c.Timeline, func(e Entry) bool { return e.Here })
}
