package check

import (
	"regexp"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
)

// saysUnfinished is generous, since any wording will do. Text in another script passes unread.
var saysUnfinished = regexp.MustCompile(`(?i)err|fail|time|cancel|abort|interrupt|stop|kill|crash|restart|terminat|unknown|` +
	`\bno\b|\bnot\b|n't|never|unavailable|missing|lost|incomplete|unfinished|exceed|limit|deadline|skip|pending|reject|too long|[^\x00-\x7f]`)

// checkResultMark wants the model told which tools worked and which did not.
func (l *ledger) checkResultMark(e *entry, observed item, r *timeline.Request) {
	switch {
	case e.held && !observed.IsError && !saysUnfinished.MatchString(observed.Text):
		l.flag(heldRule(e.prompt), r.Received, "A tool never returned, but request %d tells the model that it gave %s.", r.Number, quote(observed.Text))
	case e.anyText:
	case observed.IsError && !e.IsError:
		l.flag("CORE-3", r.Received, "Request %d marks the result of a tool that worked as an error.", r.Number)
	// Only Anthropic has a field for it.
	case e.IsError && !observed.IsError && observed.Text == e.Text && r.Request.Dialect == wire.Anthropic:
		l.flag("CORE-3", r.Received, "Request %d passes a tool's error off as its result, with no is_error and no word of it.", r.Number)
	}
}

func heldRule(p *timeline.Prompt) string {
	switch {
	case !p.Cancelled.IsZero():
		return "RECOVERY-7"
	case !p.Killed.IsZero():
		return "RESUME-2"
	default:
		return "RECOVERY-4"
	}
}
