// Package drill reads drills, which are testscript files in a small command set, into cases.
package drill

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/rig"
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

	lines        []line
	requirements []string
	needs        []protocol.Capability
	dialects     []protocol.Dialect
	// window is model A's. squeeze is what the file asks for, and unsqueezed that it takes none.
	window     int
	squeeze    chaos.Squeeze
	unsqueezed bool
	// valve means that the drill is about the mid-turn breaker, which needs an eligible window.
	valve bool
	// implied is the setup that later lines rely on, which must be there when the session opens.
	implied struct{ saved, shortIdle, shortTools bool }
	slow    bool
	// armings describe what the file does to the subject, and faults are those on the primary.
	armings []string
	faults  []chaos.Fault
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

// DefaultDialect is the first that the drill, the subject and every fault all allow. If there is
// none, it is one on which the case will say what is missing.
func (d Drill) DefaultDialect(declared []protocol.Dialect, armed chaos.Armed) protocol.Dialect {
	candidates := declared
	if len(d.dialects) > 0 {
		candidates = slices.DeleteFunc(d.Dialects(), func(dialect protocol.Dialect) bool { return !slices.Contains(declared, dialect) })
	}
	faults := slices.Clone(d.faults)
	for _, arming := range armed.Faults {
		faults = append(faults, arming.Fault)
	}
	for _, dialect := range candidates {
		if !slices.ContainsFunc(faults, func(f chaos.Fault) bool { return !f.On(wire.Dialect(dialect)) }) {
			return dialect
		}
	}
	return slices.Concat(candidates, d.Dialects())[0]
}

// Squeezes reports whether the drill arms the squeeze itself.
func (d Drill) Squeezes() bool { return d.squeeze.Window > 0 }

// squeezeUnder is the squeeze in force when the run has armed one of its own, or none.
func (d Drill) squeezeUnder(armed chaos.Armed) chaos.Squeeze {
	if d.unsqueezed {
		return chaos.Squeeze{}
	}
	return cmp.Or(armed.Squeeze, d.squeeze)
}

// AnnounceSqueeze says, a line at a time, what the squeeze does to the drill's first model.
func (d Drill) AnnounceSqueeze(armed chaos.Armed) []string {
	return d.squeezeUnder(armed).Announce(d.window)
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
		Slow: d.slow,
		Play: func(t *trial.Trial) error { return d.play(t, armed) },
	}
}

func (d Drill) play(t *trial.Trial, armed chaos.Armed) error {
	if !slices.Contains(d.Dialects(), t.Dialect()) {
		return &rig.Unsupported{Reason: fmt.Sprintf("the drill does not run on %s", t.Dialect()), Exempt: true}
	}
	if err := t.Need(d.needs...); err != nil {
		return err
	}
	squeeze := d.squeezeUnder(armed)
	err := t.Set(func(s *rig.Setup) {
		s.Squeeze, s.Saved, s.ShortIdle, s.ShortTools = squeeze, d.implied.saved, d.implied.shortIdle, d.implied.shortTools
	})
	if err != nil {
		return err
	}
	for _, arming := range armed.Faults {
		if err := t.Arm(rig.Arm{Arming: arming}); err != nil {
			return err
		}
	}
	p := &player{Trial: t}
	engine := runEngine
	if d.Generated {
		engine = runInTurn
	}
	err = engine(d.lines, func(l line) error {
		if err := l.run(p); err != nil {
			return fmt.Errorf("%s:%d: %w", d.Source, l.number, err)
		}
		return nil
	})
	// An ineligible window is still played as given, so that the timeline shows what it does.
	if d.valve && !squeeze.Eligible() && (err == nil || errors.Is(err, rig.ErrStopped)) {
		announced := squeeze.Announce(d.window)
		return trial.Inconclusive(announced[len(announced)-1] + ", so a break proves nothing.")
	}
	if err == nil && len(armed.Faults) > 0 && len(d.faults) > 0 {
		t.DoubtExpectations("The drill's expectations allow only for its own faults, and the added ones upset them. No general check failed.")
	}
	return err
}
