package probe

import (
	"slices"

	"github.com/turndrill/turndrill/internal/timeline"
)

// checkTool judges the tool by the results that come back. A run that sends none back is unseen.
func (j *judge) checkTool(struck *timeline.Request) {
	if j.control.call == nil {
		return
	}
	if calls(struck) && struck.InStream() && len(struck.Sent.Whole) == 0 {
		j.checkUnfinishedCall(struck)
	}
	if runs := j.toolRuns(); len(runs) > len(j.control.toolRuns()) {
		again := runs[len(runs)-1]
		j.flag("CORE-3", again.Received, "After %s the program started its task again, so %s ran twice for one piece of work.", struck.Fault.Name, j.options.Tool)
	}
}

// checkUnfinishedCall accepts an error as the result, which is how a model is told to call again.
func (j *judge) checkUnfinishedCall(cut *timeline.Request) {
	for _, r := range j.Requests[cut.Number:] {
		if results := resultsIn(r.Request); len(results) > len(resultsIn(cut.Request)) {
			if result := results[len(results)-1]; !result.IsError && !troubleWords.MatchString(result.Text) {
				j.flag("CORE-5", r.Received, "%s ran on a call that the provider never finished: request %d holds its result, %s.",
					j.options.Tool, r.Number, j.quote(result.Text))
			}
			return
		}
		if calls(r) && r.Usable() {
			return
		}
	}
}

// toolRuns has, for each finished call, the first request that brought its result.
func (r *run) toolRuns() []*timeline.Request {
	var runs []*timeline.Request
	for _, call := range r.Requests {
		if !calls(call) || !call.Usable() {
			continue
		}
		later := r.Requests[call.Number:]
		at := slices.IndexFunc(later, func(q *timeline.Request) bool {
			return len(resultsIn(q.Request)) > len(resultsIn(call.Request)) && !slices.Contains(runs, q)
		})
		if at >= 0 {
			runs = append(runs, later[at])
		}
	}
	return runs
}
