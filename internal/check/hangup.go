package check

import (
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var responseLeftOpen = spec.Kind{
	ID: "response-left-open", Requirement: "RECOVERY-7", Severity: spec.Minor,
	Title: "A cancelled or stalled response is not closed",
	Why:   "The provider goes on writing and billing, and each such response holds a connection of the pool.",
	Fix:   "Pass the abort signal to the HTTP request itself. Racing it against a timer only stops the waiting.",
}

var afterStall = Circumstance{"after a stall", "RECOVERY-4"}

var hangUpCheck = Check{Kinds: kinds(responseLeftOpen), Needs: needs(timeline.Script, timeline.Outcomes),
	Run: checkHangUps}

func checkHangUps(j *judge) {
	for _, r := range j.Requests {
		if r.LeftOpen && r.Prompt > 0 {
			j.flag(responseLeftOpen, j.Prompts[r.Prompt-1].Outcome().At,
				"The response to request %d was still open %s after prompt %d had ended.", r.Number, j.Grace, r.Prompt).
				during(when(r.Class == protocol.ClassStall, afterStall))
		}
	}
}
