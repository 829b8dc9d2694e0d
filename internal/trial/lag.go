package trial

import (
	"slices"
	"time"

	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/timeline"
)

// LagCouldPassForAWait reports whether the subject was so slow to start on a prompt that it might
// have let an asked wait go by without meaning to.
func LagCouldPassForAWait(t *timeline.Timeline) bool {
	var lag time.Duration
	for _, p := range t.Prompts {
		if work := t.Work(p); len(work) > 0 && !t.Cooling(work[0].Provider, p.At) {
			lag = max(lag, work[0].Received.Sub(p.At))
		}
	}
	return slices.ContainsFunc(t.Requests, func(r *timeline.Request) bool {
		return r.Failed() && r.Fault != nil && r.Fault.Wait > 0 && lag > r.Fault.Wait/4
	})
}

// LagCouldExplain reports whether a run has findings, and all of them could have come of a limit that passed on a busy
// machine. No lag excuses a leaked key, or one session's data in another.
func LagCouldExplain(findings []check.Finding) bool {
	leak := func(f check.Finding) bool { return f.Kind.Requirement == "CORE-8" || f.Kind.Requirement == "CORE-9" }
	return len(findings) > 0 && !slices.ContainsFunc(findings, leak)
}

// LagCouldTripALimit reports whether a healthy step took so long that a sound subject, on a busy
// machine, might have seen its idle or tool limit pass, or have been late for a cancel.
func LagCouldTripALimit(t *timeline.Timeline) bool {
	half := time.Duration(min(t.Session.Timeouts.IdleMS, t.Session.Timeouts.ToolMS)) * time.Millisecond / 2
	if slices.ContainsFunc(t.Prompts, func(p *timeline.Prompt) bool { return !p.Cancelled.IsZero() }) {
		half = min(half, t.Grace/2)
	}
	for _, p := range t.Prompts {
		since, healthy := p.At, true
		for _, r := range t.Requests {
			if r.Prompt != p.Number {
				continue
			}
			if healthy && r.Received.Sub(since) > half {
				return true
			}
			held := slices.ContainsFunc(t.Runs, func(run timeline.ToolRun) bool { return run.Held && r.Asks(run.Call) })
			since, healthy = r.Received, r.Fault == nil && !r.Held && !held
		}
		if healthy && p.Outcome().At.Sub(since) > half {
			return true
		}
	}
	return false
}
