package trial

import (
	"errors"
	"slices"

	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/evidence"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/reports"
)

// ended is all that is known about a case once it has stopped.
type ended struct {
	spec Spec
	plan *Plan
	// control is the first that failed of those that the case relies on, or nil.
	control *Control

	timeline *timeline.Timeline
	err      error
	// unmet are the expectations that did not hold.
	unmet []check.Finding
	log   rig.Log
}

func (e ended) judge() Result {
	general := check.Judge(e.timeline)
	harms := e.harms(general.Findings)
	result := Result{Case: e.spec.Case, Timeline: e.timeline, Findings: e.findings(harms)}
	c := &result.Case
	e.decide(c, harms, result.Findings)
	if e.control != nil {
		result.Uncontrolled = e.control.failure()
	}
	c.NotJudged = general.NotJudged
	if c.Verdict != reports.Fail {
		result.Findings = nil
	}
	evidence.Add(c, e.timeline, general.Rebuilt, result.Findings)
	if c.Verdict != reports.Pass && c.Verdict != reports.Unsupported {
		evidence.AddStderr(c, e.timeline.Tag, e.log.Text, e.log.Shared)
	}
	return result
}

// harms are the findings of the general checks that can be held against the subject.
func (e ended) harms(general []check.Finding) []check.Finding {
	closing := closingRequest(e.timeline)
	return slices.DeleteFunc(general, func(f check.Finding) bool {
		return closing != nil && !f.At.Before(closing.Received)
	})
}

// findings are the harms and the unmet expectations, worst first.
func (e ended) findings(harms []check.Finding) []check.Finding {
	unmet := e.unmet
	// An expectation about something that never came about proves nothing.
	if e.exemption() != "" || e.doubt() != "" || undelivered(e.timeline) != nil {
		unmet = nil
	}
	return check.Rank(slices.Concat(harms, unmet), e.spec.Case.Requirements)
}

func (e ended) doubt() string {
	if e.plan.Doubt == nil {
		return ""
	}
	return e.plan.Doubt(e.timeline)
}

// decide gives a case its verdict. Harm that was seen fails it, whatever else is missing or in doubt. It passes only
// when every other verdict has been ruled out. findings are the harms and the unmet expectations.
func (e ended) decide(c *reports.Case, harms, findings []check.Finding) {
	t := e.timeline
	lost, isLost := errors.AsType[*driver.Lost](e.err)
	subjectStopped := errors.Is(e.err, rig.ErrStopped) || (isLost && !lost.Violation)
	missed, exemption, doubt := undelivered(t), e.exemption(), e.doubt()
	switch {
	case e.err != nil && !subjectStopped:
		c.Verdict, c.Message = reports.Error, e.err.Error()
	case e.control != nil && (len(findings) == 0 || len(t.Armed) > 0 && !e.control.leavesUnexplained(harms)):
		c.Verdict, c.Message = reports.Inconclusive, e.control.failure()
	case len(harms) > 0:
		c.Verdict, c.Message = reports.Fail, findings[0].Harm
	case exemption != "":
		c.Verdict, c.Message, c.Exempt = reports.Unsupported, exemption, true
	case doubt != "":
		c.Verdict, c.Message = reports.Inconclusive, doubt
	case e.err != nil && len(findings) == 0:
		c.Verdict, c.Message = reports.Error, e.err.Error()
	case missed != nil && lacks(t, missed):
		c.Verdict, c.Message = reports.Unsupported, undeclared(missed.Needs)
		c.Needs = append(slices.Clone(c.Needs), missed.Needs)
	case missed != nil:
		c.Verdict, c.Message = reports.Inconclusive, describeUndelivered(missed)
	case len(findings) > 0 && e.plan.ExpectationDoubt != "":
		c.Verdict, c.Message = reports.Inconclusive, findings[0].Harm+" "+e.plan.ExpectationDoubt
	case len(findings) > 0:
		c.Verdict, c.Message = reports.Fail, findings[0].Harm
	case len(t.Prompts) == 0:
		c.Verdict, c.Message = reports.Error, "the case sent no prompt"
	default:
		c.Verdict = reports.Pass
	}
}

// leavesUnexplained reports whether a case shows harm that the control's own failure does not account for. A subject
// that cannot work at all will also give up and retry wrongly, but that is no reason to leak a key or run a tool twice.
func (c *Control) leavesUnexplained(harms []check.Finding) bool {
	return slices.ContainsFunc(harms, func(harm check.Finding) bool {
		shared := slices.ContainsFunc(c.Findings, func(f check.Finding) bool { return f.Kind.ID == harm.Kind.ID })
		return harm.Kind.Severity == spec.Critical && harm.FollowsFrom == "" && !shared
	})
}
