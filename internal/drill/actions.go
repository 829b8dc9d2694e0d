package drill

import (
	"errors"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// player is a drill while it is written into a plan.
type player struct {
	*trial.Plan
	stepAfter StepFinder
	// interruption is for the next prompt.
	interruption rig.Interruption
}

func (p *parser) prompt(words []string) (step, error) {
	var ask rig.Ask
	err := options{
		"steps": number(&ask.Steps, 0,
			maxNumber), "again": flag(&ask.Again), "same": flag(&ask.Same), "continue": flag(&ask.Continue),
	}.read(words)
	goesOn := ask.Again || ask.Same || ask.Continue
	switch {
	case err != nil:
		return nil, err
	case len(words) > 1:
		return nil, errors.New("give one of steps, again, same and continue")
	case goesOn && p.prompted == 0:
		return nil, errors.New("there is no earlier task to go on with")
	}
	p.open()
	p.prompted, p.prepared, p.oneOffSet, p.unusedScript, p.asserted = p.number, 0, 0, 0, false
	if ask.Steps > 0 || goesOn {
		p.shapesCalls = 0
	}
	return func(p *player) error { return p.ask(ask) }, nil
}

func (p *player) ask(ask rig.Ask) error {
	ask.Interrupt, p.interruption = p.interruption, rig.Interruption{}
	return p.Prompt(ask)
}

func (p *parser) change(words []string) (step, error) {
	var change rig.Switch
	var reasoning protocol.Reasoning
	known := options{"effort": text(&reasoning.Effort), "summary": text(&reasoning.Summary), "short": flag(&change.Short)}
	model, rest := cutBare(words, known)
	if model == string(rig.LookAlike) {
		if change.Model = rig.LookAlike; slices.Contains(rest, "short") {
			return nil, errors.New("a short form names no provider, so it has no look-alike")
		}
	} else if model != "" {
		if err := choice(&change.Model, "model",
			[]rig.ModelChoice{rig.FirstModel, rig.SecondModel}).set(strings.ToUpper(model)); err != nil {
			return nil, err
		}
	}
	if err := known.read(rest); err != nil {
		return nil, err
	}
	if reasoning != (protocol.Reasoning{}) {
		change.Reasoning = &reasoning
	} else if model == "" {
		return nil, errors.New("a model, an effort or a summary must follow")
	}
	p.open()
	return always(func(p *player) { p.Switch(change) }), nil
}

func (p *parser) expect(words []string) (step, error) {
	sentence := strings.TrimSuffix(strings.Join(words, " "), ".")
	if _, known := check.FindExpectation(sentence); !known {
		return nil, check.UnknownExpectation(clipped(sentence))
	}
	p.asserted = p.asserted || p.prompted > 0
	p.valve = p.valve || strings.HasPrefix(sentence, "the turn ")
	return always(func(p *player) { p.Expect(sentence) }), nil
}
