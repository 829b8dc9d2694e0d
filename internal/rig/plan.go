package rig

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Plan is a case before it runs: its setup, its steps, and what they need of a subject. Its methods only add to it, so
// a plan can be made and examined with no subject at hand. Their errors are mistakes of the case's author.
type Plan struct {
	// Script shapes what the model and the tools do, from the next prompt on.
	Script Script
	// Model, if set, makes the model of each run, in place of the one that follows Script.
	Model func(Stage) Model
	// Fakes, if set, may change the configuration of each fake, such as its strictness or its models.
	Fakes func(*fakes.Config)
	// OwnLimits means that the subject cannot be told an idle limit, so that a stall needs no short one.
	OwnLimits bool

	dialect protocol.Dialect
	setup   Setup
	steps   []Step
	needs   Needs
	// promised is what a subject must list in recovers_from for the case to apply.
	promised []protocol.Mishap
	// exemption is a reason, given by the author, for which the case applies to no subject.
	exemption string
	// opened means that some step needs the session, and firstScript is the script at that point.
	opened      bool
	firstScript Script
}

// Step is one thing that the rig does.
type Step interface{ play(*Rig) error }

type (
	openStep    struct{}
	healStep    struct{}
	restartStep struct{}
)

func (openStep) play(r *Rig) error { return r.openSession() }
func (healStep) play(r *Rig) error { return r.stage.heal() }

func (restartStep) play(r *Rig) error {
	if err := r.openSession(); err != nil {
		return err
	}
	if err := r.restart(); err != nil {
		return err
	}
	return r.readState()
}

// NewPlan begins a plan whose primary speaks the dialect. That may be empty if the subject chooses its own.
func NewPlan(dialect protocol.Dialect) *Plan { return &Plan{dialect: dialect, setup: defaultSetup()} }

// Dialect is the primary's dialect.
func (p *Plan) Dialect() protocol.Dialect { return p.dialect }

// Steps are those added so far, in order.
func (p *Plan) Steps() []Step { return p.steps }

// Set changes the setup.
func (p *Plan) Set(change func(*Setup)) error {
	if p.opened {
		return errors.New("providers, windows, limits and options must be set before the first prompt or switch")
	}
	change(&p.setup)
	return p.setup.validate()
}

// Open opens the session. Any prompt, switch or restart does that too.
func (p *Plan) Open() { p.addWithSession(openStep{}) }

func (p *Plan) addWithSession(step Step) {
	if !p.opened {
		p.opened, p.firstScript = true, p.Script
	}
	p.steps = append(p.steps, step)
}

// Arm arms a fault until it has struck as often as it should, or until Heal.
func (p *Plan) Arm(a Arm) error {
	names := ProviderNames()[:1+len(p.setup.Fallbacks)]
	a.Provider = cmp.Or(a.Provider, names[0])
	switch place := slices.Index(names, a.Provider); {
	case place < 0 && a.Provider != EveryProvider:
		return fmt.Errorf("the chain has no %s; set its providers first", a.Provider)
	case place > 0 && p.setup.Fallbacks[place-1].SameBackend:
		return fmt.Errorf("the %s is the primary's backend: arm the primary", a.Provider)
	}
	p.needs.Summaries = p.needs.Summaries || a.Summary
	p.needs.Timed = p.needs.Timed || a.Fault.Name == splitFault
	p.setup.ShortIdle = p.setup.ShortIdle || (a.Fault.Class == protocol.ClassStall && !p.OwnLimits)
	p.steps = append(p.steps, a)
	return nil
}

// Heal disarms every fault.
func (p *Plan) Heal() { p.steps = append(p.steps, healStep{}) }

// Prompt sends a prompt, which follows the current Script, and waits for its end.
func (p *Plan) Prompt(ask Ask) error {
	if ask.Again || ask.Same || ask.Continue {
		earlier := stepsOf[Cue](p)
		if len(earlier) == 0 {
			return errors.New("there is no earlier task to go on with")
		}
		ask.Steps = earlier[len(earlier)-1].Steps
	}
	if p.Script.ResultPercent > 0 {
		window, _ := p.setup.Squeeze.Apply(p.setup.Window, chaos.DefaultCeiling)
		p.Script.ResultTokens = window / 100 * p.Script.ResultPercent
	}
	if err := p.Script.Validate(ask.Steps); err != nil {
		return err
	}
	p.needs.Summaries = p.needs.Summaries || p.Script.Forgetful
	p.Need(p.Script.needs()...)
	p.needFor(ask.Interrupt)
	p.addWithSession(Cue{Ask: ask, Script: p.Script})
	p.Script = p.Script.lasting()
	return nil
}

// Switch changes the model or the reasoning between prompts.
func (p *Plan) Switch(s Switch) {
	p.Need(protocol.CanSwitch)
	if s.Reasoning != nil {
		p.Need(protocol.CanOptions)
	}
	p.setup.Saved = p.setup.Saved || s.SavingFails
	p.addWithSession(s)
}

// Restart kills the subject's process between prompts, and resumes the session in another.
func (p *Plan) Restart() {
	p.setup.Saved = true
	p.needs.Kills++
	p.addWithSession(restartStep{})
}

// stepsOf returns a plan's steps of one kind.
func stepsOf[S Step](p *Plan) []S {
	var found []S
	for _, step := range p.steps {
		if s, ok := step.(S); ok {
			found = append(found, s)
		}
	}
	return found
}
