package check

import (
	"slices"
	"time"

	"github.com/turndrill/turndrill/internal/timeline"
)

// Circumstance is what was going on when a defect showed. It names a more exact requirement than the kind's own:
// a tool that runs twice after a kill breaks RESUME-2, and after a fallback FALLBACK-7.
type Circumstance struct {
	Name, Requirement string
}

var (
	// plainly is no circumstance.
	plainly = Circumstance{}

	afterBadCall     = Circumstance{"after a call that could not run", "CORE-3"}
	oddFraming       = Circumstance{"in an unusual but legal stream", "CORE-7"}
	misleadingError  = Circumstance{"at an error whose words suggest another class", "RECOVERY-5"}
	withChain        = Circumstance{"with several providers", "FALLBACK-3"}
	afterOutput      = Circumstance{"after a reply failed in mid-output", "FALLBACK-6"}
	afterFallback    = Circumstance{"after a fallback", "FALLBACK-7"}
	afterEmptyAnswer = Circumstance{"after empty answers", "RECOVERY-6"}
	afterCancel      = Circumstance{"after a cancel", "RECOVERY-7"}
	afterCompaction  = Circumstance{"after a compaction", "CONTEXT-1"}
	nearWindow       = Circumstance{"with the window filling up", "CONTEXT-2"}
	whileCompacting  = Circumstance{"while compacting again and again", "CONTEXT-3"}
	afterOverflow    = Circumstance{"after an overflow", "CONTEXT-4"}
	onAnotherWindow  = Circumstance{"after a change of window", "CONTEXT-5"}
	atBreak          = Circumstance{"at a compaction in mid-turn", "CONTEXT-7"}
	afterBreak       = Circumstance{"after a break", "VALVE-2"}
	overTrigger      = Circumstance{"in a turn that began over the trigger", "VALVE-4"}
	inError          = Circumstance{"in the error of a failed prompt", "VALVE-7"}
	atValveEdge      = Circumstance{"at an edge of the valve's rule", "VALVE-8"}
	atContinuation   = Circumstance{"where a continuation was due", "VALVE-9"}
	beforeAnyPrompt  = Circumstance{"before the first prompt", "SWITCH-2"}
	afterSwitch      = Circumstance{"after a switch", "SWITCH-3"}
	afterShortSwitch = Circumstance{"after a switch by id or effort alone", "SWITCH-5"}
	afterForeign     = Circumstance{"after a switch to another provider's model", "SWITCH-6"}
	afterBadSwitch   = Circumstance{"after a switch that could not take effect", "SWITCH-7"}
	afterResume      = Circumstance{"after a resume", "RESUME-1"}
	afterKill        = Circumstance{"after a kill in mid-prompt", "RESUME-2"}
)

func when(holds bool, circumstance Circumstance) Circumstance {
	if holds {
		return circumstance
	}
	return plainly
}

// framing is oddFraming if one of a prompt's replies came in a legal variation.
func (j *judge) framing(p *timeline.Prompt) Circumstance {
	return when(slices.ContainsFunc(j.Work(p), isVariation), oddFraming)
}

func isVariation(r *timeline.Request) bool { return r.Fault != nil && r.Class == "" }

func wording(r *timeline.Request) Circumstance {
	return when(r.Fault != nil && r.Fault.Misleading, misleadingError)
}

func (j *judge) chained() Circumstance { return when(len(j.Session.Providers) > 1, withChain) }

func (j *judge) restartedBefore(at time.Time) bool {
	return slices.ContainsFunc(j.Restarts, func(restart timeline.Restart) bool { return restart.At.Before(at) })
}

// lastChange names the last thing before a time that touched the session's settings.
func (j *judge) lastChange(at time.Time) Circumstance {
	latest := j.lastSwitch(at)
	for _, restart := range j.Restarts {
		if restart.At.After(latest.At) && restart.At.Before(at) {
			return afterResume
		}
	}
	return j.sortOf(latest)
}

func (j *judge) lastSwitch(at time.Time) (latest timeline.Switch) {
	for _, s := range j.Switches {
		if s.At.Before(at) {
			latest = s
		}
	}
	return latest
}

func (j *judge) sortOf(s timeline.Switch) Circumstance {
	switch {
	case s.DuringPrompt || s.SavingFails || s.Invalid:
		return afterBadSwitch
	case j.isForeign(s):
		return afterForeign
	default:
		return when(s.Change.ModelID != "" || s.Change.Effort != "", afterShortSwitch)
	}
}

func (j *judge) isForeign(s timeline.Switch) bool {
	return s.Change.Model != nil && s.Change.Model.Provider != j.Providers[0].Name
}
