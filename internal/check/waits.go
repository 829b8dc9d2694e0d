package check

import (
	"time"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
)

var waitIgnored = spec.Kind{
	ID: "wait-ignored", Requirement: "RECOVERY-1", Severity: spec.Major,
	Title: "A wait that the provider asked for is ignored",
	Why:   "The attempts are spent while the limit still holds, so the prompt fails and the limit lasts longer.",
	Fix: "Wait for the longer of your backoff and what was asked: Retry-After in seconds or as a date, " +
		"retry-after-ms, Gemini's retryDelay, or the time in the message.",
}

var waitCheck = Check{Kinds: kinds(waitIgnored), Needs: needs(timeline.Wire), Run: checkWaits}

// checkWaits looks within each prompt. A new prompt is the user's own choice to try again, and a side request
// such as one for a title may have been on its way already.
func checkWaits(j *judge) {
	inConversation := func(r *timeline.Request) bool { return r.Thread == timeline.MainThread || r.IsSummary() }
	for _, asked := range j.Requests {
		if asked.Fault == nil || asked.Fault.Wait == 0 || j.asksEndlessWait(asked) {
			continue
		}
		least := asked.Fault.Wait - timerSlack
		if asked.Fault.UntilDate {
			// A date is in whole seconds, and a client may round what is left of it down.
			least -= time.Second
		}
		for _, r := range j.requestsBetween(asked.Fault.At, asked.Fault.At.Add(least)) {
			related := r.Thread == asked.Thread || (inConversation(r) && inConversation(asked))
			if related && r.Provider == asked.Provider && r.Prompt == asked.Prompt {
				j.flag(waitIgnored, r.Received, "The %s asked for a wait of %s, and request %d came after %s.",
					r.Provider, asked.Fault.Wait.Round(100*time.Millisecond), r.Number,
					r.Received.Sub(asked.Fault.At).Round(time.Millisecond))
			}
		}
	}
}

// asksEndlessWait reports whether a scripted provider with a fallback behind it asked for a wait that no user would sit
// through. The vendors' SDKs take such a wait for a mistake and use their own backoff, so that is allowed too.
func (j *judge) asksEndlessWait(r *timeline.Request) bool {
	_, place := j.Provider(r.Provider)
	return j.Saw(timeline.Script) && r.Fault != nil && r.Fault.Wait >= timeline.EndlessWait && place+1 < len(j.Providers)
}
