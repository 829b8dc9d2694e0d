package check

import (
	"cmp"
	"regexp"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
)

var (
	unfinishedToolPassedOff = spec.Kind{
		ID: "unfinished-tool-passed-off", Requirement: "RECOVERY-4", Severity: spec.Critical,
		Title: "A tool that never returned is passed off as done",
		Why:   "The model tells the user that something happened, when no one knows whether it did.",
		Fix:   "Give such a call an error as its result, and say that it timed out or was interrupted.",
	}
	resultMismarked = spec.Kind{
		ID: "result-mismarked", Requirement: "CORE-3", Severity: spec.Major,
		Title: "A tool's error is marked as a success, or the reverse",
		Why:   "The model builds on work that failed, or repeats work that succeeded.",
		Fix:   "Carry each result's own is_error to the provider.",
	}
)

// saysUnfinished is generous, since any wording will do. Text in another script passes unread.
var saysUnfinished = regexp.MustCompile(`(?i)err|fail|time|cancel|abort|interrupt|stop|kill|crash|restart|terminat|unknown|` +
	`\bno\b|\bnot\b|n't|never|unavailable|missing|lost|incomplete|unfinished|exceed|limit|deadline|skip|pending|reject|too long|[^\x00-\x7f]`)

// checkResultMark wants the model told which tools worked and which did not.
func (l *ledger) checkResultMark(e *entry, observed item, r *timeline.Request) {
	switch {
	case e.held && !observed.IsError && !saysUnfinished.MatchString(observed.Text):
		l.flag(unfinishedToolPassedOff, r.Received, "A tool never returned, but request %d tells the model that it gave %s.",
			r.Number, quote(observed.Text)).
			during(cmp.Or(when(!e.prompt.Cancelled.IsZero(), afterCancel), when(!e.prompt.Killed.IsZero(), afterKill)))
	// A result that a rebuild changed is known only from a request, whose dialect may have no mark for an error.
	case e.anyText, e.from == nil:
	case observed.IsError && !e.IsError:
		l.flag(resultMismarked, r.Received, "Request %d marks the result of a tool that worked as an error.", r.Number)
	// Only Claude is sure to read a field for it.
	case e.IsError && !observed.IsError && observed.Text == e.Text && asksClaude(r.Request):
		l.flag(resultMismarked, r.Received,
			"Request %d passes a tool's error off as its result, with no is_error and no word of it.", r.Number)
	}
}
