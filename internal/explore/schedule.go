// Package explore searches fault schedules for ones that break a general check, and shrinks
// what it finds to a drill.
package explore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// schedule is one conversation and all that goes wrong in it. It runs as the drill that it
// renders to, so a finding's file replays exactly what was found.
type schedule struct {
	dialect protocol.Dialect
	// setup's zero values are left to the rig's defaults.
	setup  rig.Setup
	rounds []round
}

// round is one prompt, with what comes just before it.
type round struct {
	restart bool
	change  rig.Switch
	script  rig.Script
	faults  []fault
	ask     rig.Ask
}

type fault struct {
	rig.Arm
	waitMS int
}

func (s schedule) clone() schedule {
	s.setup.Fallbacks, s.rounds = slices.Clone(s.setup.Fallbacks), slices.Clone(s.rounds)
	for i := range s.rounds {
		s.rounds[i].faults = slices.Clone(s.rounds[i].faults)
	}
	return s
}

// faultCount counts cancels and kills too.
func (s schedule) faultCount() int {
	count := 0
	for _, r := range s.rounds {
		count += len(r.faults)
		if r.ask.Interrupt.Action != "" {
			count++
		}
		if r.restart {
			count++
		}
	}
	return count
}

// line builds one command of a drill. One with no words after its name is left out.
type line []string

func (l *line) flag(set bool, word string) {
	if set {
		*l = append(*l, word)
	}
}

func option[T comparable](l *line, name string, value T) {
	var zero T
	l.flag(value != zero, fmt.Sprintf("%s=%v", name, value))
}

func numbers(list []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(list), "[]"), " ", ",")
}

// drill renders the schedule in the language of drills.
func (s schedule) drill() string {
	lines := []line{{"dialect", string(s.dialect)}, s.providers(), s.windows(), s.settings()}
	if s.setup.Squeeze.Window > 0 {
		lines = append(lines, line{"squeeze", fmt.Sprint(s.setup.Squeeze.Window)})
	}
	var text strings.Builder
	for _, l := range lines {
		if len(l) > 1 {
			fmt.Fprintln(&text, strings.Join(l, " "))
		}
	}
	script := "script"
	for i, r := range s.rounds {
		if i > 0 && len(s.rounds[i-1].faults) > 0 {
			text.WriteString("heal\n")
		}
		// Readings hold for one prompt, so a line that has them is always repeated.
		if next := r.scriptLine(); next != script || r.script.Readings != nil || r.script.CompactAt != nil ||
			r.script.Mistake != "" {
			script = next
			fmt.Fprintln(&text, script)
		}
		for _, l := range r.lines() {
			fmt.Fprintln(&text, strings.Join(l, " "))
		}
		if s.mustFinish(r) {
			text.WriteString("expect the prompt completes\n")
		}
	}
	return text.String() + "expect no general check fails\n"
}

func (s schedule) providers() line {
	if len(s.setup.Fallbacks) == 0 {
		return nil
	}
	l := line{"providers", "primary"}
	for i, fallback := range s.setup.Fallbacks {
		dialect := string(fallback.Dialect)
		if fallback.SameBackend {
			dialect = "same"
		}
		option(&l, rig.ProviderNames()[i+1], dialect)
	}
	return l
}

func (s schedule) windows() line {
	if s.setup.Window == 0 {
		return nil
	}
	l := line{"window", fmt.Sprint(s.setup.Window)}
	for i, fallback := range s.setup.Fallbacks {
		option(&l, rig.ProviderNames()[i+1], fallback.Window)
	}
	option(&l, "b", s.setup.SecondWindow)
	return l
}

func (s schedule) settings() line {
	l, setup := line{"set"}, s.setup
	option(&l, "attempts", setup.MaxAttempts)
	option(&l, "backoff", setup.BackoffMS)
	option(&l, "continuations", setup.MaxContinuations)
	option(&l, "steps", setup.MaxSteps)
	option(&l, "effort", setup.Reasoning.Effort)
	option(&l, "summary", setup.Reasoning.Summary)
	l.flag(setup.ProviderOptions, "options=provider")
	l.flag(setup.SessionOptions, "options=session")
	l.flag(setup.ReasoningContent, "reasoning_content")
	l.flag(setup.NoEmptyMessages, "no_empty_messages")
	l.flag(setup.CacheMarkers, "cache_markers")
	option(&l, "b_max_effort", setup.SecondMaxEffort)
	return l
}

func (s schedule) any(holds func(round) bool) bool { return slices.ContainsFunc(s.rounds, holds) }

func (r round) scriptLine() string {
	l, script := line{"script"}, r.script
	// A drill may not shape the calls of a prompt that makes none.
	if r.ask.Steps == 0 && !r.ask.Again && !r.ask.Same && !r.ask.Continue {
		script = rig.Script{
			Reasoning: script.Reasoning, Readings: script.Readings, Cached: script.Cached,
			Forgetful: script.Forgetful, Awkward: script.Awkward, CompactAt: script.CompactAt,
			ImagePixels: script.ImagePixels,
		}
	}
	option(&l, "parallel", script.Parallel)
	l.flag(script.Interleave, "interleave")
	l.flag(script.NoArguments, "no_arguments")
	l.flag(script.ToolErrors, "tool_errors")
	l.flag(script.EmptyResults, "empty_results")
	l.flag(script.Quiet, "quiet")
	option(&l, "result_tokens", script.ResultTokens)
	option(&l, "reasoning", script.Reasoning)
	option(&l, "ids", script.CallIDs)
	option(&l, "readings", numbers(script.Readings))
	l.flag(script.Cached, "cached")
	l.flag(script.Forgetful, "forgetful")
	l.flag(script.Awkward, "awkward")
	option(&l, "results", script.Results)
	l.flag(script.BigIntegers, "big_integers")
	option(&l, "images", script.ImagePixels)
	option(&l, "mistake", script.Mistake)
	option(&l, "compact_at", numbers(script.CompactAt))
	return strings.Join(l, " ")
}

func (r round) lines() []line {
	var lines []line
	if r.restart {
		lines = append(lines, line{"kill"})
	}
	if r.change != (rig.Switch{}) {
		l := line{"switch"}
		l.flag(r.change.Model != "", string(r.change.Model))
		if reasoning := r.change.Reasoning; reasoning != nil {
			option(&l, "effort", reasoning.Effort)
			option(&l, "summary", reasoning.Summary)
		}
		l.flag(r.change.Short, "short")
		lines = append(lines, l)
	}
	for _, f := range r.faults {
		lines = append(lines, f.line())
	}
	if interrupt := r.ask.Interrupt; interrupt.Action != "" {
		l := line{string(interrupt.Action)}
		l.flag(interrupt.Action != rig.Wedge, string(interrupt.During))
		option(&l, "step", interrupt.Step)
		l.flag(interrupt.Later, "later")
		lines = append(lines, l)
	}
	prompt := line{"prompt"}
	option(&prompt, "steps", r.ask.Steps)
	prompt.flag(r.ask.Again, "again")
	prompt.flag(r.ask.Same, "same")
	return append(lines, prompt)
}

func (f fault) line() line {
	l := line{"arm", f.Arming.String()}
	option(&l, "on", f.Provider)
	if f.Onward {
		option(&l, "from", f.Step)
	} else {
		option(&l, "step", f.Step)
	}
	l.flag(f.Summary, "summary")
	l.flag(f.Later, "later")
	option(&l, "above", f.Above)
	// Inside a stream only Gemini sends a wait, in whole seconds, so the fault's own will do.
	if f.SendsWait(wire.Anthropic) {
		option(&l, "wait", f.waitMS)
	}
	return l
}

// mustFinish reports whether a round leaves a way through that every sound subject takes: its
// faults are harmless, or are plain outages of a primary that has a healthy fallback.
func (s schedule) mustFinish(r round) bool {
	if r.ask.Interrupt.Action != "" || r.script.Mistake != "" || s.setup.Window > 0 || s.setup.MaxContinuations > 0 ||
		s.setup.MaxSteps > 0 {
		return false
	}
	hasFallback := len(s.setup.Fallbacks) > 0 && !s.setup.Fallbacks[0].SameBackend
	return !slices.ContainsFunc(r.faults, func(f fault) bool {
		outage := f.At == fakes.AtHeaders &&
			(f.Fault.Class == protocol.ClassServer || f.Fault.Class == protocol.ClassOverloaded)
		survivable := outage && hasFallback && cmp.Or(f.Provider, "primary") == "primary"
		return f.Fault.Class != "" && !survivable
	})
}
