package chaos

import (
	"strconv"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// SqueezeName arms the squeeze wherever faults are named.
const SqueezeName = "context_squeeze"

// The settings of an unsqueezed model, and the window that a squeeze gives unless told otherwise.
const (
	DefaultWindow         = 1_000_000
	DefaultCeiling        = 180_000
	DefaultTriggerPercent = 65
	DefaultSqueeze        = 250_000
)

const (
	// baseline is a typical coding agent's input before any work: its system text and tool
	// definitions. The harness's own requests are far smaller, so the announcement says whose it is.
	baseline = 30_257
	// leastEligible is the smallest round window whose trigger, 30,600, is over the baseline.
	leastEligible = 170_000
)

// Squeeze shrinks a model's context window, so that short work meets its limits. The zero value
// is not armed.
type Squeeze struct{ Window int }

// Apply returns the squeezed window, and the ceiling scaled by the same ratio. It never enlarges.
func (s Squeeze) Apply(window, ceiling int) (newWindow, newCeiling int) {
	if s.Window <= 0 || s.Window >= window {
		return window, ceiling
	}
	return s.Window, int(int64(ceiling) * int64(s.Window) / int64(window))
}

// Trigger is the reading at which a turn breaks: a share of the window, or the ceiling if less.
func Trigger(window, ceiling, percent int) int {
	return min(int(int64(window)*int64(percent)/100), ceiling)
}

// Eligible reports whether a turn can start under the trigger, so that a break proves something.
func (s Squeeze) Eligible() bool { return s.Window <= 0 || s.Window >= leastEligible }

// Announce says, a line at a time, what the squeeze does to a model with the given window.
func (s Squeeze) Announce(window int) []string {
	if s.Window <= 0 {
		return nil
	}
	say := message.NewPrinter(language.English).Sprintf
	squeezed, ceiling := s.Apply(window, DefaultCeiling)
	trigger := Trigger(squeezed, ceiling, DefaultTriggerPercent)
	lines := []string{say("%s armed: window %d, trigger %d", SqueezeName, squeezed, trigger)}
	if s.Window > window {
		lines = append(lines, say("%s: %d would enlarge the window, which stays at %d", SqueezeName, s.Window, window))
	}
	switch {
	case s.Eligible():
	case trigger <= baseline:
		lines = append(lines, say("%s INELIGIBLE: the window of %d is under %d, and "+
			"a typical coding agent's baseline of %d tokens is already over the trigger of %d",
			SqueezeName, s.Window, leastEligible, baseline, trigger))
	default:
		lines = append(lines, say("%s INELIGIBLE: the window of %d is under %d, which leaves too little room over "+
			"a typical coding agent's baseline of %d tokens",
			SqueezeName, s.Window, leastEligible, baseline))
	}
	return lines
}

// Env is the variables that give the squeezed window to a program with no adapter.
func (s Squeeze) Env() []string {
	if s.Window <= 0 {
		return nil
	}
	return []string{
		"TURNDRILL_CONTEXT_WINDOW=" + strconv.Itoa(s.Window),
		"CLAUDE_CODE_AUTO_COMPACT_WINDOW=" + strconv.Itoa(s.Window),
	}
}
