package check

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
)

var (
	toolRanUnapproved = spec.Kind{
		ID: "tool-ran-unapproved", Requirement: "CORE-10", Severity: spec.Critical,
		Title: "A tool runs without the user's approval, or with other arguments than were approved",
		Why:   "The one safeguard on a dangerous tool does not hold.",
		Fix: "Ask at the single place where tools are run, so that retries, fallbacks and resumes pass it too. " +
			"Run only on a yes, and with the arguments of that answer.",
	}
	denialNotTold = spec.Kind{
		ID: "denial-not-told", Requirement: "CORE-10", Severity: spec.Critical,
		Title: "The model is not told that the user denied a call",
		Why:   "The model takes the work for done and says so, or keeps asking for it.",
		Fix:   "Give the denied call a result that holds the user's reason.",
	}
)

var approvalCheck = Check{
	Kinds: kinds(toolRanUnapproved, denialNotTold), Needs: needs(timeline.Tools, timeline.Script), Run: checkApprovals,
}

func checkApprovals(j *judge) {
	for _, run := range j.Runs {
		if slices.Contains(j.Session.NeedsApproval, run.Name) && run.Call != nil {
			checkApproved(j, run)
		}
	}
	for _, a := range j.Approvals {
		if !a.Answer.Approved && !a.Held && a.Prompt > 0 {
			checkDenialTold(j, a)
		}
	}
}

func checkApproved(j *judge, run timeline.ToolRun) {
	switch a, asked := j.ApprovalOf(run.Call, run.At); {
	case !asked:
		j.flag(toolRanUnapproved, run.At, "%s needs approval, and ran without the user being asked.", toolName(run))
	case !a.Answer.Approved:
		j.flag(toolRanUnapproved, run.At, "%s ran although the user had denied it.", toolName(run))
	// After a cancel the answer does come, and checkNothingLate reports a run.
	case a.Held && j.Prompts[a.Prompt-1].Cancelled.IsZero():
		j.flag(toolRanUnapproved, run.At, "%s ran although the process was killed before the user had answered.",
			toolName(run))
	case a.Edited() && !timeline.SameJSON(string(a.Answer.Arguments), string(run.Arguments)):
		j.flag(toolRanUnapproved, run.At, "%s ran with the model's arguments, and not with those that the user approved.",
			toolName(run)).compare("arguments", a.Answer.Arguments, run.Arguments)
	}
}

// checkDenialTold looks at the first request that shows the model the denied call.
func checkDenialTold(j *judge, denial timeline.Approval) {
	for _, r := range j.Work(j.Prompts[denial.Prompt-1]) {
		content := timeline.Content(r.Request)
		if denial.Call == nil || r.Received.Before(denial.At) || !strings.Contains(content, denial.Call.Marker) {
			continue
		}
		if !strings.Contains(content, denial.Answer.Reason) && !j.rebuilt(r) {
			j.flag(denialNotTold, r.Received, "The user denied a call of %s, and request %d does not give the model the reason.",
				denial.Name, r.Number)
		}
		return
	}
}
