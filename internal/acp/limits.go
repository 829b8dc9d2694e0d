package acp

import (
	"fmt"
	"slices"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const (
	// smallestWindow leaves room for an agent's own system text and tools, and for the output that it asks for.
	smallestWindow = 32_000
	// shortestBackoffMS leaves time to cancel within the wait.
	shortestBackoffMS = 1000
	aboutContext      = "the case is about the context window, and an agent's own window and compaction cannot be set"
)

// Unsupported says why the agent cannot be given a case that its capabilities allow. It is empty if it can.
func (d *Driver) Unsupported(plan *rig.Plan) string {
	setup, p := plan.Setup(), d.options.Preset
	usual, _ := rig.UsualSettings(d.options.Scale)
	switch {
	case setup.Window < smallestWindow || (setup.SecondWindow > 0 && setup.SecondWindow < smallestWindow),
		setup.Squeeze != chaos.Squeeze{}:
		return aboutContext
	case setup.FirstModel != "":
		return "the case picks a model, and an agent's models are those of its preset"
	case setup.MaxSteps > 0:
		return "ACP cannot limit the steps of a prompt"
	case setup.ReasoningContent:
		return "ACP cannot say that a provider wants its reasoning_content back"
	case setup.Approval == rig.Edit || setup.Approval == rig.Vary:
		return "ACP cannot change the arguments of a call that it approves"
	case setup.Approval == rig.Deny && p.DenialEndsTurn:
		return "the preset says that a denial ends the turn"
	case p.Attempts > 0 && !slices.Contains([]int{p.Attempts, usual.MaxAttempts}, setup.MaxAttempts):
		return fmt.Sprintf("the case sets the attempts, and the preset says that they are fixed at %d", p.Attempts)
	case plan.Needs().TwoSessions && plan.Needs().ClosesPorts:
		return "the sessions of one agent share their provider's port"
	}
	for _, step := range plan.Steps() {
		if cue, ok := step.(rig.Cue); ok && cue.Interrupt.During == rig.DuringBackoff &&
			setup.BackoffMS != usual.BackoffMS &&
			p.Policy.FixedBackoffMS > 0 && p.Policy.FixedBackoffMS < shortestBackoffMS {
			return "the preset fixes the backoff, and it is too short to interrupt"
		}
		if reason := unsupportedStep(step); reason != "" {
			return reason
		}
	}
	return ""
}

func unsupportedStep(step rig.Step) string {
	switch step := step.(type) {
	case rig.Arm:
		if step.Fault.Class == protocol.ClassOverflow {
			return aboutContext
		}
	case rig.Switch:
		if step.Model == rig.LookAlike || step.SavingFails {
			return "ACP gives no way to set up this switch"
		}
	case rig.Cue:
		switch {
		case len(step.Script.Readings) > 0 || len(step.Script.CompactAt) > 0:
			return aboutContext
		case step.Continue:
			return "ACP has no prompt without text"
		case step.Interrupt.Action == rig.TrySwitch:
			return "ACP allows a switch during a prompt"
		}
	}
	return ""
}
