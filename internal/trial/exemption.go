package trial

import (
	"fmt"
	"slices"

	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// These exemptions rest on how the subject behaves. Its word is not taken for that: the case is played, and is exempt
// only if the wire agrees and no harm was seen.

// exemption says why a case that was played does not apply to the subject, or returns nothing.
func (e ended) exemption() string {
	t := e.timeline
	summarizes := t.Subject.Policy.Summarizes || slices.ContainsFunc(t.Requests, (*timeline.Request).IsSummary)
	inapplicable := slices.IndexFunc(t.Armed, func(armed timeline.Armed) bool { return armed.Inapplicable })
	switch {
	case inapplicable >= 0:
		return fmt.Sprintf("%s needs %s", t.Armed[inapplicable].Name, t.Armed[inapplicable].Lacked)
	case closingRequest(t) != nil:
		return "at its step limit the subject asks for a closing answer"
	case e.plan.Needs().Summaries && !summarizes:
		return "the subject compacts without a summary request"
	}
	return ""
}

// closingRequest finds a prompt that ended, at the limit on its steps, with a request that offers no tools. Asking for
// a last answer in that way is sound, but the fake model takes it for a request for a summary, so nothing from there on
// can be judged.
func closingRequest(t *timeline.Timeline) *timeline.Request {
	for _, p := range t.Prompts {
		var last *timeline.Request
		replies := 0
		for _, r := range t.Requests {
			if r.Prompt == p.Number && !r.Late && !r.Request.Listing {
				last = r
				if r.IsWork() && r.Usable() {
					replies++
				}
			}
		}
		// The closing answer may itself count as the last step.
		atLimit := t.Session.MaxSteps > 0 && replies >= t.Session.MaxSteps-1
		if atLimit && last != nil && last.IsSummary() && last.Good() {
			return last
		}
	}
	return nil
}

// lacks reports whether something armed could not land for want of a capability, by the declaration and by the wire.
func lacks(t *timeline.Timeline, armed *timeline.Armed) bool {
	if armed.Landed || armed.Needs == "" || t.Subject.Has(armed.Needs) {
		return false
	}
	streamed := slices.ContainsFunc(t.Requests, func(r *timeline.Request) bool { return r.IsWork() && r.Request.Stream })
	return armed.Needs != protocol.CanStream || !streamed
}
