package explore

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// generator makes one schedule, within what the subject declares.
type generator struct {
	*rand.Rand
	declared protocol.Declaration
	schedule
	theme theme
	// traits are the parts of the script that stay the same for the whole session.
	traits rig.Script
}

// theme is the kind of pressure that a schedule is built around.
type theme int

const (
	plain theme = iota
	// crowded fills a small window with real text.
	crowded
	// squeezed reports readings around the valve's trigger.
	squeezed
)

// generate returns the schedule of one run. It depends on nothing but its arguments.
func generate(seed uint64, run int, declared protocol.Declaration, dialects []protocol.Dialect) schedule {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, uint64(run))), declared: declared}
	g.dialect = pick(g, dialects...)
	if g.can(protocol.CanCancel, protocol.CanRetry) && g.chance(2) {
		return g.cancelledBackoff()
	}
	if g.declared.MaxSessions > 1 && g.chance(2) {
		return g.overlapped()
	}
	g.chooseChain()
	g.chooseTheme()
	g.chooseTraits()
	g.chooseContent()
	for range pick(g, 1, 1, 2, 2, 3) {
		g.addRound()
	}
	if final := g.rounds[len(g.rounds)-1]; final.ask == (rig.Ask{}) && len(final.faults) == 0 && g.chance(50) {
		g.rounds = append(g.rounds, round{script: g.traits, ask: rig.Ask{Same: true}})
	}
	return g.schedule
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) can(capabilities ...protocol.Capability) bool {
	return !slices.ContainsFunc(capabilities, func(c protocol.Capability) bool { return !g.declared.Has(c) })
}

func (g *generator) chooseChain() {
	g.setup.MaxAttempts = pick(g, 1, 0, 0, 3)
	if !g.can(protocol.CanFallback) {
		return
	}
	if g.chance(3) {
		g.setup.Fallbacks = []rig.Fallback{{SameBackend: true}}
		return
	}
	for range pick(g, 0, 0, 0, 1, 1, 1, 1, 2) {
		g.setup.Fallbacks = append(g.setup.Fallbacks, rig.Fallback{Dialect: pick(g, g.declared.Dialects...)})
	}
}

func (g *generator) chooseTheme() {
	switch {
	case g.can(protocol.CanCompact) && g.chance(15):
		g.theme, g.setup.Window = crowded, pick(g, 8_000, 12_000)
		g.setup.SecondWindow = pick(g, 0, 6_000)
		for i := range g.setup.Fallbacks {
			if !g.setup.Fallbacks[i].SameBackend {
				g.setup.Fallbacks[i].Window = pick(g, 0, 6_000)
			}
		}
	case g.can(protocol.CanValve) && g.chance(28):
		g.theme, g.setup.Squeeze = squeezed, chaos.Squeeze{Window: chaos.DefaultSqueeze}
		g.setup.MaxContinuations = pick(g, 0, 0, 1)
		if g.chance(25) {
			g.setup.Window, g.setup.SecondWindow, g.setup.Squeeze = 69_231, pick(g, 0, 200_000), chaos.Squeeze{}
		}
	}
}

func (g *generator) chooseTraits() {
	alone := len(g.setup.Fallbacks) == 0
	if g.chance(45) {
		g.traits.Reasoning = pick(g, rig.ReasoningForms()...)
		g.setup.ReasoningContent = alone && g.dialect == protocol.OpenAIChat
	}
	if !alone && g.chance(35) {
		g.traits.CallIDs = pick(g, rig.IDForms()...)
		if !g.traits.CallIDs.OccursOn(g.dialect) {
			g.traits.CallIDs = ""
		}
	}
	g.traits.Awkward = g.theme != squeezed && g.chance(15)
	if g.theme == plain && g.chance(5) {
		g.setup.MaxSteps = 2
	}
	if g.can(protocol.CanOptions) && g.chance(60) {
		g.setup.Reasoning = protocol.Reasoning{Effort: "low", Summary: pick(g, "", "detailed")}
		g.setup.ProviderOptions = alone && g.chance(60)
	}
	g.setup.SessionOptions = g.can(protocol.CanSessionOptions) && g.chance(12)
}

// chooseContent picks what must pass unharmed through all that the schedule stores, cuts, translates and replays.
func (g *generator) chooseContent() {
	if g.chance(25) {
		g.traits.Results = pick(g, rig.ResultForms()...)
	}
	g.traits.BigIntegers = g.can(protocol.CanBigIntegers) && g.chance(15)
	// Runtimes differ too much on the size of an image for the valve's readings to say when it must compact.
	if g.can(protocol.CanImages) && g.theme != squeezed && g.chance(12) {
		g.traits.ImagePixels = 8
	}
	g.setup.NoEmptyMessages = g.chance(50)
	g.setup.CacheMarkers = g.can(protocol.CanMarkCache) && g.chance(20)
	if g.can(protocol.CanCapEffort) && g.setup.Reasoning.Effort != "" && g.chance(25) {
		g.setup.SecondMaxEffort = "low"
	}
}

func (g *generator) addRound() {
	r := round{script: g.traits, ask: rig.Ask{Steps: pick(g, 0, 1, 1, 2, 2, 3)}}
	r.restart = len(g.rounds) > 0 && g.can(protocol.CanResume) && g.chance(8)
	// A vendor that wants its reasoning back refuses a history without it, which a switch allows.
	if g.can(protocol.CanSwitch) && !g.setup.ReasoningContent && g.chance(22) {
		r.change = g.chooseSwitch()
	}
	r.script.Parallel = pick(g, 0, 0, 2, 3)
	r.script.Interleave = r.script.Parallel > 0 && g.chance(50)
	r.script.NoArguments, r.script.ToolErrors, r.script.Quiet = g.chance(15), g.chance(15), g.chance(20)
	g.applyTheme(&r)
	for range pick(g, 0, 1, 1, 1, 2, 2, 3) {
		r.faults = append(r.faults, g.chooseFault(r))
	}
	r.ask.Interrupt = g.chooseInterruption(r)
	g.rounds = append(g.rounds, r)
	if r.ask.Interrupt.Action == rig.Kill {
		r.script.Readings, r.script.CompactAt, r.script.Forgetful, r.script.Mistake = nil, nil, false, ""
		g.rounds = append(g.rounds, round{script: r.script, ask: rig.Ask{Again: true}})
	}
}

func (g *generator) applyTheme(r *round) {
	switch g.theme {
	case crowded:
		r.script.ResultTokens = 1_400 / max(r.script.Parallel, 1)
		r.ask.Steps, r.script.ToolErrors = pick(g, 4, 7, 10), false
		if g.chance(15) {
			r.ask.Steps, r.script.ResultTokens = 2, 14_000/max(r.script.Parallel, 1)
		}
		r.script.Forgetful = g.declared.Policy.Summarizes && g.chance(25)
	case squeezed:
		// A rebuild can only shrink a step that has one long result.
		r.script.ResultTokens, r.script.ToolErrors, r.ask.Steps = 400, r.script.Parallel > 0 && g.chance(40), pick(g, 2, 3, 5)
		r.script.Cached = g.chance(35)
		// The trigger is 45,000, and these lie on both sides of it and of a growth of 20,000.
		for range r.ask.Steps + g.IntN(2) {
			r.script.Readings = append(r.script.Readings,
				pick(g, 20_000, 30_000, 44_999, 45_000, 45_000, 50_000, 64_999, 65_000))
		}
		if g.chance(40) && (g.dialect == protocol.Anthropic || g.dialect == protocol.OpenAIResponses) {
			r.script.CompactAt = []int{1 + g.IntN(r.ask.Steps)}
		}
	case plain:
		r.script.EmptyResults = g.chance(10)
		if r.ask.Steps > 0 && g.chance(12) {
			r.script.Mistake = rig.UnknownTool
			if g.dialect == protocol.OpenAIChat || g.dialect == protocol.OpenAIResponses {
				r.script.Mistake = pick(g, rig.Mistakes()...)
			}
		}
	}
}

func (g *generator) chooseSwitch() rig.Switch {
	change := rig.Switch{Model: pick(g, rig.SecondModel, rig.SecondModel, rig.FirstModel)}
	// A short form leaves the window unknown, which would excuse any overflow.
	change.Short = g.theme != crowded && g.chance(30)
	if g.can(protocol.CanState) && g.chance(15) {
		change = rig.Switch{Model: rig.LookAlike}
	}
	if g.setup.Reasoning.Effort != "" && g.chance(70) {
		change.Reasoning = &protocol.Reasoning{Effort: pick(g, "low", "high")}
		if !change.Short {
			change.Reasoning.Summary = pick(g, "", "detailed")
		}
	}
	return change
}

// cancelledBackoff stands alone, since its long backoff would slow any other fault.
func (g *generator) cancelledBackoff() schedule {
	overloaded, _ := chaos.Lookup("overloaded")
	g.setup.BackoffMS = 8_000
	g.rounds = []round{{
		faults: []fault{{Arm: rig.Arm{Arming: chaos.Arming{Fault: overloaded, At: fakes.AtHeaders}, Step: 1 + g.IntN(2)}}},
		ask:    rig.Ask{Steps: 1, Interrupt: rig.Interruption{Action: rig.Cancel, During: rig.DuringBackoff}},
	}}
	return g.schedule
}

// overlapped runs a task beside one of another session.
func (g *generator) overlapped() schedule {
	overlap := rig.Interruption{Action: rig.Neighbour, During: pick(g, rig.DuringStream, rig.DuringTool), Step: 1}
	g.rounds = []round{{ask: rig.Ask{Steps: pick(g, 1, 2), Interrupt: overlap}}}
	return g.schedule
}

// Digest identifies the generator by a sample of what it makes for a subject.
func Digest(declared protocol.Declaration) string {
	digest := sha256.New()
	for run := range 50 {
		fmt.Fprint(digest, generate(0, run, declared, declared.Dialects).drill())
	}
	return fmt.Sprintf("sha256:%x", digest.Sum(nil))
}
