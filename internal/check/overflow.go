package check

import (
	"fmt"
	"slices"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	overflowResent = spec.Kind{
		ID: "overflow-resent", Requirement: "CONTEXT-4", Severity: spec.Minor,
		Title: "A request that was too large is sent again, no smaller",
		Why:   "It can only fail again, so the user waits through retries for the same error.",
		Fix:   "Know each form of the error: a 400, a 413, and a 429 that says too large. Then compact or fail.",
	}
	summaryOverflowed = spec.Kind{
		ID: "summary-overflowed", Requirement: "CONTEXT-4", Severity: spec.Major,
		Title: "The summary request is itself too large",
		Why:   "Compaction fails just when the history is fullest.",
		Fix:   "Clip large results in the summary request, or summarise in pieces.",
	}
	budgetStale = spec.Kind{
		ID: "budget-stale", Requirement: "CONTEXT-5", Severity: spec.Major,
		Title: "The context budget stays that of the earlier model",
		Why:   "After a fallback or a switch to a smaller window, requests keep overflowing.",
		Fix:   "Work out the budget for each request, from the model that it goes to.",
	}
)

var overflowCheck = Check{Kinds: kinds(overflowResent, summaryOverflowed), Needs: needs(timeline.Wire),
	Run: checkOverflows}

var budgetCheck = Check{Kinds: kinds(budgetStale), Needs: needs(timeline.Script), Run: checkBudgetFollowsModel}

// checkOverflows wants the request after an overflow to be smaller, and summaries to fit.
func checkOverflows(j *judge) {
	for _, refused := range j.Requests {
		if refused.Class == protocol.ClassOverflow && !shrankAfter(j, refused) && refused.IsSummary() &&
			refused.Rejection != nil {
			size := fmt.Sprintf("%d tokens", refused.Request.Tokens)
			if output := refused.Request.Options.MaxOutputTokens; refused.Request.Tokens <= refused.Window && output > 0 {
				size += fmt.Sprintf(" and an output limit of %d", output)
			}
			j.flag(summaryOverflowed, refused.Received, "The summary request itself overflowed: %s into a window of %d.",
				size, refused.Window)
		}
	}
}

// shrankAfter follows the resends of a refused request, and flags those beyond what the policy allows.
func shrankAfter(j *judge, refused *timeline.Request) bool {
	provider, _ := j.Provider(refused.Provider)
	allowed := (1+j.policy.HopelessRetries)*provider.Listed - 1
	answered := func(r *timeline.Request) bool { return r.IsWork() && r.Usable() }
	for _, r := range j.Requests[refused.Number:] {
		if r.Prompt != refused.Prompt || r.Provider != refused.Provider || r.Thread != refused.Thread || r.Request.Listing {
			continue
		}
		if r.Request.Tokens < refused.Request.Tokens || len(r.Request.Body) < len(refused.Request.Body) {
			return true
		}
		// A runtime that returns to the primary at each step has a new request to try.
		if slices.ContainsFunc(j.Requests[refused.Number:r.Number-1], answered) {
			break
		}
		if allowed--; allowed < 0 {
			j.flag(overflowResent, r.Received, "Request %d was refused as too large (%s), and request %d is no smaller.",
				refused.Number, trouble(refused), r.Number)
			break
		}
		// A resend that was allowed and met another fault may be retried for that fault.
		if r.Class != protocol.ClassOverflow {
			break
		}
	}
	return false
}

// checkBudgetFollowsModel compares a subject with itself. One that compacts in good time on
// one model, but keeps running into the window of a smaller one, still has the first budget.
func checkBudgetFollowsModel(j *judge) {
	managed, overflows, overflowedBefore := 0, 0, false
	for _, r := range j.Requests {
		if !r.IsWork() {
			continue
		}
		if built, ok := j.rebuilds[r]; ok && !built.forced {
			managed = max(managed, r.Window)
		}
		overflowed := r.Class == protocol.ClassOverflow
		if overflowed && !overflowedBefore && r.Rejection != nil && r.Window < managed && r.Window > j.policy.MinKeptTokens {
			// The first overflow is excused if the work goes on: a guard that goes by reported usage has had no reading yet.
			if overflows++; overflows > 1 || (r.Prompt > 0 && r == last(j.Work(j.Prompts[r.Prompt-1]))) {
				j.flag(budgetStale, r.Received,
					"Request %d overflowed the %s's window of %d: the subject still budgets for %d.",
					r.Number, r.Provider, r.Window, managed)
			}
		}
		overflowedBefore = overflowed
	}
}
