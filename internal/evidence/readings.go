package evidence

import (
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/reports"
)

// readings gives the size of each request for work, and of each for a summary, which shows how large the
// history had grown before a break. It is empty unless the case came anywhere near its budget.
func readings(t *timeline.Timeline, rebuilt map[*timeline.Request]bool) []reports.Reading {
	var all []reports.Reading
	pressed := false
	for _, r := range t.Requests {
		if !r.IsWork() && !r.IsSummary() || len(all) == mostEntries {
			continue
		}
		if rebuilt[r] && len(all) > 0 {
			all[len(all)-1].Break = true
		}
		tokens := max(r.Reading(), r.Request.Tokens)
		all = append(all, reports.Reading{
			Request: r.Number, Summary: r.IsSummary(), Tokens: tokens, Sent: r.Request.Tokens, Reported: r.Reading(),
			Trigger: r.Trigger, Window: r.Window,
		})
		pressed = pressed || rebuilt[r] || tokens > r.Trigger/10
	}
	if !pressed {
		return nil
	}
	return all
}
