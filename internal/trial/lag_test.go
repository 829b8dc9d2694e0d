package trial

import (
	"testing"
	"time"

	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/timeline"
)

func TestLagNeverExplainsALeak(t *testing.T) {
	for id, want := range map[string]bool{"prompt-hangs": true, "sessions-mixed": false, "key-leaked": false} {
		kind, _ := check.FindKind(id)
		if got := LagCouldExplain([]check.Finding{{Kind: kind}}); got != want {
			t.Errorf("%s: %t", id, got)
		}
	}
}

func TestASlowStepCouldMakeACancelLate(t *testing.T) {
	start := time.Now()
	for cancelled, want := range map[time.Time]bool{{}: false, start.Add(2 * time.Second): true} {
		run := &timeline.Timeline{Grace: 2 * time.Second, Prompts: []*timeline.Prompt{{Number: 1, At: start, Cancelled: cancelled}}}
		run.Session.Timeouts.IdleMS, run.Session.Timeouts.ToolMS = 60_000, 60_000
		run.Requests = []*timeline.Request{{Prompt: 1}}
		run.Requests[0].Received = start.Add(1500 * time.Millisecond)
		if got := LagCouldTripALimit(run); got != want {
			t.Errorf("cancelled at %v: %t", cancelled, got)
		}
	}
}
