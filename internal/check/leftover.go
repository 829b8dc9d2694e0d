package check

import (
	"time"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
)

var waitLeftOver = spec.Kind{
	ID: "wait-left-over", Requirement: "RECOVERY-3", Severity: spec.Minor,
	Title: "A long wait carries over to failures that have nothing to do with it",
	Why:   "In a long task each passing fault costs more time than the last, though the provider has answered in between.",
	Fix:   "Start the backoff afresh after each success, and use an asked wait for that one retry only.",
}

var leftoverWaitCheck = Check{Kinds: kinds(waitLeftOver), Needs: needs(timeline.Script), Run: checkLeftoverWaits}

// checkLeftoverWaits compares a subject with itself: the pause before a reply's first retry, with the shortest such
// pause so far after the same fault. One long pause may be a busy machine, so it takes two.
func checkLeftoverWaits(j *judge) {
	shortest, long := map[string]time.Duration{}, 0
	for _, p := range j.Prompts {
		work := j.Work(p)
		for i := 1; i < len(work); i++ {
			failed, retry := work[i-1], work[i]
			isFirstRetry := (i == 1 || work[i-2].Good()) && retry.Number == failed.Number+1 &&
				retry.Provider == failed.Provider
			if !isFirstRetry || !transient(failed.Class) || failed.Fault == nil ||
				j.Cooling(failed.Provider, failed.Fault.At.Add(timerSlack)) {
				continue
			}
			pause := retry.Received.Sub(failed.Fault.At)
			usual, seen := shortest[failed.Fault.Name]
			if !seen || pause < usual {
				shortest[failed.Fault.Name] = pause
			} else if pause > 2*usual+j.Grace {
				if long++; long > 1 {
					j.flag(waitLeftOver, retry.Received,
						"The first retry of request %d came after %s. For the same fault it once took %s.",
						failed.Number, pause.Round(time.Millisecond), usual.Round(time.Millisecond))
				}
			}
		}
	}
}
