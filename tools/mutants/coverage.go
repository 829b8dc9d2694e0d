package mutants

import (
	"maps"
	"slices"
)

// Coverage maps each scenario that has been played to whether it caught a mutant. One that never
// did may be unable to fail, and then its passes say nothing.
type Coverage map[string]bool

// Played notes the scenarios of a run. Only a run of the whole suite shows those that no mutant aims at.
func (c Coverage) Played(run Run) {
	for _, played := range run.Cases {
		if _, known := c[Scenario(played)]; !known {
			c[Scenario(played)] = false
		}
	}
}

// Credit notes the scenarios that caught the mutant, on any dialect.
func (c Coverage) Credit(m Mutant, run Run) {
	for _, caught := range m.CaughtBy(run) {
		c[Scenario(caught)] = true
	}
}

// Idle lists the scenarios that caught no mutant.
func (c Coverage) Idle() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c)), func(scenario string) bool { return c[scenario] })
}
