package runtime

import (
	"cmp"

	"github.com/turndrill/turndrill/runtime/protocol"
)

const (
	defaultCeiling        = 180_000
	defaultTriggerPercent = 65
	// breakingGrowth lets a turn that began over the trigger do real work before it breaks.
	breakingGrowth = 20_000
)

// Trigger is the reading at which the valve may break a turn. A window of zero is unknown,
// and zero settings are the defaults.
func Trigger(window int, c protocol.Context) int {
	ceiling := cmp.Or(c.Ceiling, defaultCeiling)
	if window == 0 {
		return ceiling
	}
	return min(ceiling, int(int64(window)*int64(cmp.Or(c.TriggerPercent, defaultTriggerPercent))/100))
}

// Valve decides whether one turn breaks. The zero Valve is for a turn that a prompt started.
type Valve struct {
	// Cause is the reading that broke the turn which this one continues.
	Cause int

	first                      int
	started, wasUnder, tripped bool
}

// Observe takes the whole input of the turn's next response, and reports whether the turn breaks.
func (v *Valve) Observe(reading, trigger int) bool {
	if !v.started {
		v.started, v.first = true, reading
	}
	if reading < trigger {
		v.wasUnder = true
		return false
	}
	if v.tripped || v.rebuildFailed() {
		return false
	}
	v.tripped = v.wasUnder || v.hasGrown(reading)
	return v.tripped
}

// rebuildFailed means that the last break shrank nothing, so another would not either.
func (v *Valve) rebuildFailed() bool { return v.Cause > 0 && v.first >= v.Cause }

func (v *Valve) hasGrown(reading int) bool { return reading-v.first >= breakingGrowth }
