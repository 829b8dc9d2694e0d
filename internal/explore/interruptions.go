package explore

import (
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// stepsToCompactTwice is how long a task must be to fill a crowded window a second time.
const stepsToCompactTwice = 10

// showsReasoning reports whether every reply of the primary begins with reasoning and goes on to text.
func (g *generator) showsReasoning(r round) bool {
	issued := g.dialect != protocol.OpenAIChat || g.setup.ReasoningContent
	return issued && r.script.Reasoning == rig.Signed && !r.script.Quiet && len(r.script.CompactAt) == 0
}

// phasesOf lists the phases of a step's reply, besides its text, at which it can be held.
func (g *generator) phasesOf(r round, step int) []rig.Moment {
	phases := []rig.Moment{rig.DuringWait}
	if g.showsReasoning(r) && len(g.setup.Fallbacks) == 0 {
		phases = append(phases, rig.DuringReasoning, rig.DuringPause)
	}
	// With parallel calls the first is whole by then, and a subject that starts it at once cannot have saved it.
	if step <= r.ask.Steps && r.script.Parallel == 0 && !r.script.NoArguments {
		phases = append(phases, rig.DuringArguments)
	}
	return phases
}

func (g *generator) chooseInterruption(r round) rig.Interruption {
	steps := r.ask.Steps
	interruption := rig.Interruption{During: rig.DuringStream, Step: 1 + g.IntN(steps+1)}
	if interruption.Step <= steps && g.chance(55) {
		interruption.During = rig.DuringTool
	} else if g.chance(60) {
		interruption.During = pick(g, g.phasesOf(r, interruption.Step)...)
	}
	switch {
	case g.theme == crowded && g.declared.Policy.Summarizes && g.can(protocol.CanCancel) && g.chance(10):
		interruption = rig.Interruption{Action: rig.Cancel, During: rig.DuringSummary}
		interruption.Later = steps >= stepsToCompactTwice && g.chance(50)
		if g.can(protocol.CanResume) && g.chance(30) {
			interruption.Action = rig.Kill
		}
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
