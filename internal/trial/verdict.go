package trial

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/evidence"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/subject"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/reports"
)

// ended is all that is known about a case once it has stopped.
type ended struct {
	spec     Spec
	timeline *timeline.Timeline
	err      error
	unmet    []check.Finding
	doubt    string
	control  *failedControl
	stderr   string
}

func (e ended) judge() Result {
	if lost, ok := errors.AsType[*subject.Lost](e.err); ok && !lost.Violation && len(e.timeline.Prompts) > 0 {
		e.timeline.Lost = &timeline.Loss{At: time.Now(), Cause: lost.Cause}
	}
	general := check.Judge(e.timeline)
	findings := check.Rank(slices.Concat(general.Findings, e.unmet), e.spec.Case.Requirements)
	result := Result{Case: e.spec.Case, Timeline: e.timeline, Findings: findings}
	c := &result.Case
	c.Verdict, c.Message = e.verdict(result.Findings)
	if unsupported, ok := errors.AsType[*rig.Unsupported](e.err); ok && c.Verdict == reports.Unsupported {
		c.Exempt = unsupported.Exempt
	}
	if e.control != nil {
		result.Uncontrolled = e.controlMessage()
	}
	c.NotJudged = general.NotJudged
	if c.Verdict != reports.Fail {
		result.Findings = nil
	}
	evidence.Add(c, e.timeline, general.Rebuilt, result.Findings)
	if c.Verdict != reports.Pass && c.Verdict != reports.Unsupported {
		evidence.AddStderr(c, e.timeline.Tag, e.stderr, false)
	}
	return result
}

// verdict reaches pass only when every other verdict has been ruled out.
func (e ended) verdict(findings []check.Finding) (reports.Verdict, string) {
	t := e.timeline
	unsupported, isUnsupported := errors.AsType[*rig.Unsupported](e.err)
	inconclusive, isInconclusive := errors.AsType[Inconclusive](e.err)
	lost, isLost := errors.AsType[*subject.Lost](e.err)
	subjectStopped := errors.Is(e.err, rig.ErrStopped) || (isLost && !lost.Violation)
	missed := slices.IndexFunc(t.Armed, func(a timeline.Armed) bool { return !a.Landed })
	harmSeen := slices.ContainsFunc(findings, func(f check.Finding) bool { return !f.Unmet() })
	switch {
	case isUnsupported:
		return reports.Unsupported, unsupported.Reason
	case isInconclusive:
		return reports.Inconclusive, string(inconclusive)
	case errors.Is(e.err, errControl) && e.control.Case.Verdict == reports.Error:
		return reports.Error, e.controlMessage()
	case errors.Is(e.err, errControl):
		return reports.Inconclusive, e.controlMessage()
	case e.err != nil && (!subjectStopped || len(findings) == 0):
		return reports.Error, e.err.Error()
	case e.control != nil && (len(t.Armed) > 0 || len(findings) == 0):
		return reports.Inconclusive, e.controlMessage()
	case missed >= 0 && t.Armed[missed].Needs != "" && !t.Subject.Has(t.Armed[missed].Needs):
		return reports.Unsupported, fmt.Sprintf("the subject does not declare %s", t.Armed[missed].Needs)
	// An expectation about a fault that never came proves nothing. Harm that was seen does.
	case missed >= 0 && !harmSeen:
		return reports.Inconclusive, fmt.Sprintf("This never took effect, so nothing was tested: %s.", t.Armed[missed].Name)
	case len(findings) > 0 && !harmSeen && e.doubt != "":
		return reports.Inconclusive, findings[0].Harm + " " + e.doubt
	case len(findings) > 0:
		return reports.Fail, findings[0].Harm
	case len(t.Prompts) == 0 || !t.Prompts[len(t.Prompts)-1].FollowUp:
		return reports.Error, "the case ended before its follow-up prompt"
	default:
		return reports.Pass, ""
	}
}

func (e ended) controlMessage() string {
	return fmt.Sprintf("The fault-free control on %s failed: %s", e.control.Case.Dialect, e.control.Case.Message)
}
