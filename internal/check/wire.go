package check

import (
	"slices"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/timeline"
)

// Wire runs the checks that need nothing but the providers' record, for a program that has no
// adapter. Its findings are the earliest of each cause, earliest first.
func Wire(t *timeline.Timeline) []Finding {
	// Such a program may use endpoints that the fakes lack, which does not make it invalid.
	routed := *t
	routed.Requests = slices.Clone(t.Requests)
	for i, r := range routed.Requests {
		if r.Rejection != nil && r.Rejection.Rule == fakes.RuleRoute {
			excused := *r
			excused.Rejection = nil
			routed.Requests[i] = &excused
		}
	}
	j := &judge{Timeline: &routed, policy: t.Subject.Policy}
	for _, run := range []func(*judge){checkValidity, checkWaits, checkAttempts, checkOverflow} {
		run(j)
	}
	for _, p := range j.Prompts {
		if p.Runaway && len(j.findings) == 0 {
			j.checkUnanswered(p)
		}
	}
	return j.earliestFirst()
}
