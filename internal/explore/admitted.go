package explore

import (
	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/drill"
)

// mostDraws bounds the search for a schedule that the driver can set up. The last one then goes unplayed.
const mostDraws = 50

// admitted gives a run's schedule. If the driver cannot set that up, as when it limits the steps of a coding agent,
// another is drawn in its place.
func (e *explorer) admitted(run int) schedule {
	var s schedule
	for draw := range uint64(mostDraws) {
		// The draws differ in the seed's high bits, to stay clear of the seeds that users give.
		s = e.fitted(generate(e.Seed^(draw<<48), run, e.harness.Declared(), e.Dialects))
		if !e.harness.IsLimited() {
			break
		}
		if parsed, err := drill.Parse("run", s.drill()); err != nil ||
			e.harness.Admits(parsed.Spec(s.dialect, chaos.Armed{})) {
			break
		}
	}
	return s
}
