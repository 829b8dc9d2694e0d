package trial

import (
	"errors"
	"fmt"

	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Spec is a case that has yet to run.
type Spec struct {
	// Case has the id, dialect and description. A run fills in the rest.
	Case reports.Case
	// Build writes the case's steps into an empty plan. It needs no subject.
	Build func(*Plan) error
	// Control marks a case that is itself a fault-free control, and so waits for none.
	Control bool
	// Slow marks a case that mostly waits. Those start first, so that their waits overlap other work.
	Slow bool
	// Observe, if set, sees the final timeline of each run.
	Observe func(*timeline.Timeline)
}

// Plan builds the case's plan. An error is a mistake of the case's author.
func (s Spec) Plan() (*Plan, error) {
	plan := &Plan{Plan: rig.NewPlan(protocol.Dialect(s.Case.Dialect))}
	return plan, s.Build(plan)
}

// Plan is a rig.Plan with what the case expects. It may be divided into lines, one for each sentence or command of the
// file that it came from.
type Plan struct {
	*rig.Plan
	// Engine, if set, runs the lines. It must call playLine once for each, and stop at the first error.
	Engine func(playLine func() error) error
	// Doubt, if set, says why a run proves nothing, or returns "". Such a run is inconclusive unless harm was seen.
	Doubt func(*timeline.Timeline) string
	// ExpectationDoubt, if set, makes a run inconclusive for that reason when only its expectations fail.
	ExpectationDoubt string

	expectations []string
	// lineStarts has the place at which each line begins.
	lineStarts []place
}

// place is a point in a plan: after so many of its steps and its expectations.
type place struct{ steps, expectations int }

func (p *Plan) end() place { return place{len(p.Steps()), len(p.expectations)} }

// BeginLine makes what is added from now on a new line.
func (p *Plan) BeginLine() { p.lineStarts = append(p.lineStarts, p.end()) }

// Expect adds a sentence of check.Expectations. It is judged against the timeline as it stands once the steps of its
// line have been played. One that does not hold fails the case, which goes on so that the record is whole.
func (p *Plan) Expect(sentence string) { p.expectations = append(p.expectations, sentence) }

// play passes on each step and each expectation in turn. It returns nil only if it got to the end.
func (p *Plan) play(do func(rig.Step) error, expect func(sentence string) error) error {
	ends := append(append([]place{}, p.lineStarts...), p.end())
	var at place
	playLine := func() error {
		if len(ends) == 0 {
			return errors.New("the engine ran more lines than the case has")
		}
		for ; at.steps < ends[0].steps; at.steps++ {
			if err := do(p.Steps()[at.steps]); err != nil {
				return err
			}
		}
		for ; at.expectations < ends[0].expectations; at.expectations++ {
			if err := expect(p.expectations[at.expectations]); err != nil {
				return err
			}
		}
		ends = ends[1:]
		return nil
	}
	// What comes before the first line is not the engine's to run.
	err := playLine()
	if err == nil && p.Engine != nil {
		if err = p.Engine(playLine); err == nil && len(ends) > 0 {
			return fmt.Errorf("the engine left %d of the case's lines unplayed", len(ends))
		}
	}
	for err == nil && len(ends) > 0 {
		err = playLine()
	}
	return err
}
