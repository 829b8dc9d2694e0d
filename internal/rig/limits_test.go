package rig

import (
	"testing"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// The waits are those of the built-in features.
func TestNoScaleMakesACaseUnableToFail(t *testing.T) {
	fault := func(name string, wait time.Duration) chaos.Fault {
		found, err := chaos.Lookup(name)
		if err != nil {
			t.Fatal(err)
		}
		return found.Waiting(wait)
	}
	cancelling, dripping := NewPlan(protocol.Anthropic), NewPlan(protocol.Anthropic)
	cancelling.setup.BackoffMS, dripping.setup.ShortIdle = 8000, true
	if err := cancelling.Prompt(Ask{Interrupt: Interruption{Action: Cancel, During: DuringBackoff}}); err != nil {
		t.Fatal(err)
	}
	const usualCap = 30 * time.Second
	for _, scale := range []float64{0.1, 1, 1.5, 3, 10, 100} {
		l := newLimits(cancelling, driver.Limits{}, scale)
		deadline := l.startWait + l.cancelGrace(DuringBackoff)
		if wait := l.scaleWait(fault("retry_after", 3*time.Second)).Wait; wait <= deadline || wait > usualCap {
			t.Errorf("scale %v: an asked wait of %v, and %v to obey the cancel", scale, wait, deadline)
		}
		// Jitter may take off half of a backoff.
		if l.backoff/2 <= deadline || l.backoff > usualCap {
			t.Errorf("scale %v: a backoff of %v, and %v to obey the cancel", scale, l.backoff, deadline)
		}
		if l.afterCancel < afterCancel || l.startCalls < startCalls || l.readFrames < readFrames {
			t.Errorf("scale %v: the rig watches for less time than usual", scale)
		}
		l = newLimits(dripping, driver.Limits{}, scale)
		if pause := l.scaleWait(fault("slow_drip", 50*time.Millisecond)).Wait; 30*pause <= l.idle || 10*pause > l.idle {
			t.Errorf("scale %v: 30 pauses of %v, under an idle limit of %v", scale, pause, l.idle)
		}
	}
}
