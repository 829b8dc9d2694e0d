package explore

import (
	"slices"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// mostShrinkTries bounds the work on one finding. Real ones need well under half of it.
const mostShrinkTries = 200

// shrink returns a schedule that still breaks, and that no single cut makes any smaller.
func shrink(s schedule, breaks func(schedule) bool) schedule {
	tried := map[string]bool{s.drill(): true}
	for progress := true; progress; {
		progress = false
		// After a cut the list is made anew, and the pass goes on from the same place.
		for at := 0; at < len(cuts(s)) && len(tried) < mostShrinkTries; at++ {
			smaller := s.clone()
			cuts(s)[at](&smaller)
			text := smaller.drill()
			if tried[text] || !smaller.playable() {
				continue
			}
			if tried[text] = true; breaks(smaller) {
				s, progress = smaller, true
				at--
			}
		}
	}
	return s
}

func (s schedule) playable() bool {
	return len(s.rounds) > 0 && !s.rounds[0].ask.Again && !s.rounds[0].ask.Same && !s.any(func(r round) bool {
		return (!r.ask.Again && r.script.Validate(r.ask.Steps) != nil) ||
			slices.ContainsFunc(r.faults, func(f fault) bool {
				return slices.Index(rig.ProviderNames(), f.Provider) > len(s.setup.Fallbacks)
			})
	})
}

// cuts lists the ways to make a schedule smaller, the largest first. Many change nothing.
func cuts(s schedule) []func(*schedule) {
	var all []func(*schedule)
	add := func(cut func(*schedule)) { all = append(all, cut) }
	for i := range s.rounds {
		add(func(s *schedule) { s.rounds = s.rounds[i : i+1] })
	}
	for i := range slices.Backward(s.rounds) {
		add(func(s *schedule) { s.rounds = slices.Delete(s.rounds, i, i+1) })
	}
	for i, r := range s.rounds {
		for _, cut := range roundCuts(r) {
			add(func(s *schedule) { cut(&s.rounds[i]) })
		}
	}
	for _, cut := range sessionCuts() {
		add(cut)
	}
	return all
}

func roundCuts(r round) []func(*round) {
	var all []func(*round)
	add := func(cuts ...func(*round)) { all = append(all, cuts...) }
	for i := range r.faults {
		add(func(r *round) { r.faults = slices.Delete(r.faults, i, i+1) })
	}
	add(
		func(r *round) { r.ask.Interrupt = rig.Interruption{} },
		func(r *round) { r.restart = false },
		func(r *round) { r.change = rig.Switch{} },
		func(r *round) { r.script = rig.Script{Reasoning: r.script.Reasoning, CallIDs: r.script.CallIDs} },
		func(r *round) { r.dropSteps(r.ask.Steps / 2) },
		func(r *round) { r.dropSteps(min(r.ask.Steps, 1)) },
		func(r *round) { r.ask.Steps = max(r.ask.Steps-1, 0) },
		func(r *round) { r.script.Parallel, r.script.Interleave = 0, false },
		func(r *round) { r.script.Parallel = min(r.script.Parallel, 2) },
		func(r *round) { r.script.Interleave = false },
		func(r *round) { r.script.NoArguments = false },
		func(r *round) { r.script.ToolErrors = false },
		func(r *round) { r.script.EmptyResults = false },
		func(r *round) { r.script.Quiet = false },
		func(r *round) { r.script.Cached = false },
		func(r *round) { r.script.Forgetful = false },
		func(r *round) { r.script.Mistake = "" },
		func(r *round) { r.script.CompactAt = nil },
		func(r *round) { r.script.Readings = nil },
		func(r *round) { r.script.Readings = r.script.Readings[:max(len(r.script.Readings)-1, 0)] },
	)
	for i := range r.faults {
		add(
			func(r *round) { r.faults[i].Times = 1 },
			func(r *round) { r.faults[i].Onward = false },
			func(r *round) { r.faults[i].Later = false },
			func(r *round) { r.faults[i].Step, r.faults[i].Onward = 0, false },
			func(r *round) { r.faults[i].At = r.faults[i].Fault.Default },
		)
	}
	return all
}

// dropSteps takes steps from the start of a task, and moves what was aimed at later ones.
func (r *round) dropSteps(count int) {
	earlier := func(step int) int { return min(step, max(step-count, 1)) }
	r.ask.Steps -= count
	r.ask.Interrupt.Step = earlier(r.ask.Interrupt.Step)
	r.script.Readings = r.script.Readings[min(count, len(r.script.Readings)):]
	for i := range r.faults {
		r.faults[i].Step = earlier(r.faults[i].Step)
	}
}

func sessionCuts() []func(*schedule) {
	everyScript := func(cut func(*rig.Script)) func(*schedule) {
		return func(s *schedule) {
			for i := range s.rounds {
				cut(&s.rounds[i].script)
			}
		}
	}
	return []func(*schedule){
		func(s *schedule) { s.setup = rig.Setup{} },
		func(s *schedule) { s.setup.Fallbacks = s.setup.Fallbacks[:max(len(s.setup.Fallbacks)-1, 0)] },
		everyScript(func(script *rig.Script) { script.Reasoning = "" }),
		everyScript(func(script *rig.Script) { script.CallIDs = "" }),
		everyScript(func(script *rig.Script) { script.Awkward = false }),
		everyScript(func(script *rig.Script) { script.Results = "" }),
		everyScript(func(script *rig.Script) { script.BigIntegers = false }),
		everyScript(func(script *rig.Script) { script.ImagePixels = 0 }),
		func(s *schedule) { s.setup.NoEmptyMessages = false },
		func(s *schedule) { s.setup.CacheMarkers = false },
		func(s *schedule) { s.setup.SecondMaxEffort = "" },
		func(s *schedule) { s.setup.MaxAttempts = 0 },
		func(s *schedule) { s.setup.MaxContinuations = 0 },
		func(s *schedule) { s.setup.MaxSteps = 0 },
		func(s *schedule) { s.setup.Squeeze = chaos.Squeeze{} },
		func(s *schedule) { s.setup.Window = 0 },
		func(s *schedule) { s.setup.SecondWindow = 0 },
		func(s *schedule) { s.setup.Reasoning = protocol.Reasoning{} },
		func(s *schedule) { s.setup.ProviderOptions = false },
		func(s *schedule) { s.setup.SessionOptions = false },
		func(s *schedule) { s.setup.ReasoningContent = false },
	}
}
