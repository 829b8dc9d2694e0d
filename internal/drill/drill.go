// Package drill reads drills, which are testscript files in a small command set, into cases.
package drill

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// profile is the first part of every drill's case id.
const profile = "drill"

// Drill is a file that has passed the lint.
type Drill struct {
	// Name is the file's, less its folder and extension. Source is its path as messages give it.
	Name, Source string
	// Title is the first line of the opening comment.
	Title string
	Text  string
	// Generated marks one of explore's. It is played without testscript, whose work folder would
	// cost a twentieth of each run.
	Generated bool
	// Program is set for a drill that has a model line.
	Program *Program

	lines        []line
	requirements []string
	needs        []protocol.Capability
	// standIn is the drill for a subject that lacks one of needs, or nil.
	standIn  *Drill
	dialects []protocol.Dialect
	// window is model A's. squeeze is what the file asks for, and unsqueezed that it takes none.
	window     int
	squeeze    chaos.Squeeze
	unsqueezed bool
	// valve means that the drill is about the mid-turn breaker, which needs an eligible window.
	valve bool
	slow  bool
	// armings describe what the file does to the subject.
	armings     []string
	armsPrimary bool
	// stepAfter is set once a Program's healthy run is known.
	stepAfter StepFinder
}

// line is one command of a drill.
type line struct {
	number int
	words  []string
	run    step
}

func (l line) String() string { return spell(l.words) }

// ID is the id of the drill's case on a dialect.
func (d Drill) ID(dialect protocol.Dialect) string {
	return profile + "/" + d.Name + "/" + string(dialect)
}

// Dialects are those on which the drill runs, its default first.
func (d Drill) Dialects() []protocol.Dialect {
	if len(d.dialects) > 0 {
		return slices.Clone(d.dialects)
	}
	return protocol.Dialects()
}

// DefaultDialect is the first on which the drill can run against a subject. If there is none, it
// is one on which the case will say what is missing.
func (d Drill) DefaultDialect(declared protocol.Declaration, armed chaos.Armed) protocol.Dialect {
	candidates := declared.Dialects
	if len(d.dialects) > 0 {
		candidates = slices.DeleteFunc(d.Dialects(), func(dialect protocol.Dialect) bool {
			return !slices.Contains(declared.Dialects, dialect)
		})
	}
	for _, dialect := range candidates {
		// A plan that cannot be built is an error on any dialect.
		if plan, err := d.Spec(dialect, armed).Plan(); err != nil || plan.Exemption(declared) == "" {
			return dialect
		}
	}
	return slices.Concat(candidates, d.Dialects())[0]
}

// Squeezes reports whether the drill arms the squeeze itself.
func (d Drill) Squeezes() bool { return d.squeeze.Window > 0 }

// SqueezeUnder is the squeeze in force when the run has armed one of its own, or none.
func (d Drill) SqueezeUnder(armed chaos.Armed) chaos.Squeeze {
	if d.unsqueezed {
		return chaos.Squeeze{}
	}
	return cmp.Or(armed.Squeeze, d.squeeze)
}

// AnnounceSqueeze says, a line at a time, what the squeeze does to the drill's first model.
func (d Drill) AnnounceSqueeze(armed chaos.Armed) []string {
	return d.SqueezeUnder(armed).Announce(d.window)
}

// Spec is the drill's case on one dialect. The faults of armed go on the primary, ahead of the
// drill's own, and its squeeze replaces the drill's.
func (d Drill) Spec(dialect protocol.Dialect, armed chaos.Armed) trial.Spec {
	var shown []string
	for _, l := range d.lines {
		shown = append(shown, l.String())
	}
	return trial.Spec{
		Case: reports.Case{
			ID: d.ID(dialect), Profile: profile, Dialect: string(dialect), Requirements: append([]string{}, d.requirements...),
			Title: d.Title, Scenario: shown, Source: d.Source, Line: d.lines[0].number, Custom: true,
		},
		Slow:  d.slow,
		Build: func(plan *trial.Plan) error { return d.build(plan, armed) },
	}
}

// build writes the drill into a plan, one line for each command, and has testscript play it.
func (d Drill) build(plan *trial.Plan, armed chaos.Armed) error {
	if !slices.Contains(d.Dialects(), plan.Dialect()) {
		plan.Exempt(fmt.Sprintf("the drill does not run on %s", plan.Dialect()))
	}
	plan.Need(d.needs...)
	squeeze := d.SqueezeUnder(armed)
	if err := plan.Set(func(s *rig.Setup) { s.Squeeze = squeeze }); err != nil {
		return err
	}
	for _, arming := range armed.Faults {
		if err := plan.Arm(rig.Arm{Arming: arming}); err != nil {
			return err
		}
	}
	p := &player{Plan: plan, stepAfter: d.stepAfter}
	for _, l := range d.lines {
		plan.BeginLine()
		if err := l.run(p); err != nil {
			return d.locate(l, err)
		}
	}
	engine := runEngine
	if d.Generated {
		engine = runInTurn
	}
	plan.Engine = func(playLine func() error) error {
		return engine(d.lines, func(l line) error { return d.locate(l, playLine()) })
	}
	// An ineligible window is still played as given, so that the timeline shows what it does.
	if d.valve && !squeeze.Eligible() {
		announced := squeeze.Announce(d.window)
		plan.Doubt = func(*timeline.Timeline) string { return announced[len(announced)-1] + ", so a break proves nothing." }
	}
	if len(armed.Faults) > 0 && d.armsPrimary {
		plan.ExpectationDoubt = "The drill's expectations allow only for its own faults, and the added ones upset them. " +
			"No general check failed."
	}
	return nil
}

// locate puts a line's place before its error, if it has one.
func (d Drill) locate(l line, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s:%d: %w", d.Source, l.number, err)
}
