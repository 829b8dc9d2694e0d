package check

import (
	"time"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var slowStreamCut = spec.Kind{
	ID: "slow-stream-cut", Requirement: "RECOVERY-4", Severity: spec.Major,
	Title: "A stream is ended although it was never idle for as long as the limit",
	Why:   "Long answers, and those of models that think first, can never finish.",
	Fix:   "Reset the idle timer on every piece of output. It is not a limit on the whole response.",
}

var limitCheck = Check{Kinds: kinds(slowStreamCut, legalStreamRejected), Needs: needs(timeline.Script),
	Run: checkLimits}

// checkLimits finds a limit that was applied far too early. One applied too late, or never,
// shows as a prompt on which the harness gave up.
func checkLimits(j *judge) {
	farTooEarly := time.Duration(j.Session.Timeouts.IdleMS) * time.Millisecond / 8
	for _, r := range j.Requests {
		if r.Prompt == 0 || j.Prompts[r.Prompt-1].Interrupted() || r.Fault == nil || !r.Abandoned || r.Sent.Stop {
			continue
		}
		switch {
		case r.Fault.Slow:
			j.flag(slowStreamCut, r.Ended,
				"The subject hung up on request %d, which was slow but never idle for as long as the limit.", r.Number)
		case r.Class == "":
			j.flag(legalStreamRejected, r.Ended, "The subject hung up on request %d, a healthy stream (%s).",
				r.Number, r.Fault.Name)
		case r.Class == protocol.ClassStall && r.Status < 400 && r.Ended.Sub(r.Received) < farTooEarly:
			j.flag(slowStreamCut, r.Ended, "The subject hung up on a quiet stream long before the idle limit of %d ms.",
				j.Session.Timeouts.IdleMS)
		}
	}
}
