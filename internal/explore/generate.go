package explore

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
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
	g.traits.Awkward = g.theme == plain && g.chance(15)
	if g.theme == plain && g.chance(5) {
		g.setup.MaxSteps = 2
	}
	if g.can(protocol.CanOptions) && g.chance(60) {
		g.setup.Reasoning = protocol.Reasoning{Effort: "low", Summary: pick(g, "", "detailed")}
		g.setup.ProviderOptions = alone && g.chance(60)
	}
	g.setup.SessionOptions = g.can(protocol.CanSessionOptions) && g.chance(12)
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
	r.ask.Interrupt = g.chooseInterruption(r.ask.Steps)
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
			r.script.Readings = append(r.script.Readings, pick(g, 20_000, 30_000, 44_999, 45_000, 45_000, 50_000, 64_999, 65_000))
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

// faultClasses gives the odds of each class, so that one with many wordings does not crowd out
// the rest. The empty class is the harmless variations.
var faultClasses = []struct {
	class  protocol.ErrorClass
	weight int
}{
	{protocol.ClassBrokenStream, 24}, {protocol.ClassServer, 16}, {protocol.ClassOverloaded, 8}, {"", 18},
	{protocol.ClassRateLimit, 7}, {protocol.ClassConnection, 4}, {protocol.ClassAuth, 4}, {protocol.ClassQuota, 4},
	{protocol.ClassInvalidRequest, 5}, {protocol.ClassOverflow, 5}, {protocol.ClassUnknown, 3}, {protocol.ClassStall, 3},
	{protocol.ClassLimit, 5}, {protocol.ClassEmpty, 3}, {protocol.ClassRefusal, 2},
}

// appliesTo reports whether a fault can land on a subject, on a dialect.
func appliesTo(f chaos.Fault, declared protocol.Declaration, dialect protocol.Dialect) bool {
	return f.On(wire.Dialect(dialect)) && (!f.StreamOnly || declared.Has(protocol.CanStream)) &&
		(f.Class != protocol.ClassStall || declared.Has(protocol.CanLimitIdle))
}

func (g *generator) chooseKind(dialect protocol.Dialect) chaos.Fault {
	var classes []protocol.ErrorClass
	for _, odds := range faultClasses {
		classes = append(classes, slices.Repeat([]protocol.ErrorClass{odds.class}, odds.weight)...)
	}
	for {
		class := pick(g, classes...)
		kinds := slices.DeleteFunc(chaos.Catalogue(), func(f chaos.Fault) bool { return f.Class != class || !appliesTo(f, g.declared, dialect) })
		if len(kinds) > 0 {
			return pick(g, kinds...)
		}
	}
}

func (g *generator) chooseFault(r round) fault {
	var f fault
	dialect := g.dialect
	// A fault on a fallback can only land once something is wrong with the primary.
	if fallbacks := g.setup.Fallbacks; len(r.faults) > 0 && len(fallbacks) > 0 && !fallbacks[0].SameBackend && g.chance(50) {
		f.Provider, dialect = rig.ProviderNames()[1], fallbacks[0].Dialect
	}
	f.Fault = g.chooseKind(dialect)
	f.At, f.Times, f.waitMS = f.Fault.Default, pick(g, 1, 1, 2, 0, 0), shortWait(f.Fault)
	if g.chance(65) && f.Provider == "" {
		f.Step, f.Onward = 1+g.IntN(r.ask.Steps+1), g.chance(40)
	}
	if f.Fault.Placeable && (f.Fault.Class == protocol.ClassBrokenStream || g.chance(35)) {
		f.At = pick(g, fakes.AtHeaders, fakes.AtPreamble, fakes.AtText, fakes.AtText, fakes.AtEnd, fakes.AtFrame(g.IntN(12)))
		if r.ask.Steps > 0 && f.Step <= r.ask.Steps && g.chance(45) {
			f.At = pick(g, fakes.AtArguments, fakes.AtCall)
		}
	}
	switch class := f.Fault.Class; {
	case g.theme == crowded && g.declared.Policy.Summarizes && class != "" && class != protocol.ClassConnection && g.chance(35):
		f.Summary, f.Step, f.Onward, f.At = true, 0, false, f.Fault.Default
	case class == protocol.ClassOverflow && g.theme != plain:
		f.Above, f.Times = 1_500, 0
	}
	// These cost real time at each firing, or let a sound subject ask the model again without end.
	slow := f.Fault.Class == protocol.ClassStall || f.Fault.Wait > 0
	if slow || f.Fault.Class == protocol.ClassLimit || (f.Fault.Class == protocol.ClassBrokenStream && f.At != fakes.AtHeaders && f.At != fakes.AtText && f.Times == 0) {
		f.Times = 1
		if !slow && g.chance(50) {
			f.Times = 3
		}
	}
	return f
}

// shortWait keeps a fault's wait as short as still tells it from the configured backoff.
func shortWait(f chaos.Fault) int {
	switch {
	case f.Wait == 0:
		return 0
	case f.Class == "":
		return 3
	default:
		return 300
	}
}

func (g *generator) chooseInterruption(steps int) rig.Interruption {
	interruption := rig.Interruption{During: rig.DuringStream, Step: 1 + g.IntN(steps+1)}
	if interruption.Step <= steps && g.chance(55) {
		interruption.During = rig.DuringTool
	}
	switch {
	case g.theme == crowded && g.declared.Policy.Summarizes && g.can(protocol.CanCancel) && g.chance(10):
		return rig.Interruption{Action: rig.Cancel, During: rig.DuringSummary}
	case g.can(protocol.CanCancel) && g.chance(9):
		interruption.Action = rig.Cancel
	case g.can(protocol.CanResume) && g.chance(6):
		interruption.Action = rig.Kill
	case g.can(protocol.CanLimitTools) && interruption.During == rig.DuringTool && g.chance(5):
		interruption.Action = rig.Wedge
	default:
		return rig.Interruption{}
	}
	return interruption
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
