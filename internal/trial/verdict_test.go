package trial

import (
	"errors"
	"testing"

	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/subject"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func kind(id string) spec.Kind {
	found, _ := check.FindKind(id)
	return found
}

func TestOnlyACaseWithNothingAgainstItPasses(t *testing.T) {
	harm := []check.Finding{{Requirement: "CORE-4", Harm: "harm"}}
	unmet := []check.Finding{{Kind: kind("outcome-unexpected")}}
	record := func(followUp bool, armed ...timeline.Armed) *timeline.Timeline {
		return &timeline.Timeline{Prompts: []*timeline.Prompt{{FollowUp: followUp}}, Armed: armed}
	}
	landed, missed := timeline.Armed{Landed: true}, timeline.Armed{}
	failed := &failedControl{Result{Case: reports.Case{Verdict: reports.Fail}}}
	broken := &failedControl{Result{Case: reports.Case{Verdict: reports.Error}}}
	for name, c := range map[string]struct {
		ended    ended
		findings []check.Finding
		want     reports.Verdict
	}{
		"all held":                     {ended{timeline: record(true, landed)}, nil, reports.Pass},
		"harm":                         {ended{timeline: record(true, landed)}, harm, reports.Fail},
		"nothing ran":                  {ended{timeline: &timeline.Timeline{}}, nil, reports.Error},
		"no follow-up":                 {ended{timeline: record(false)}, nil, reports.Error},
		"one of two faults missed":     {ended{timeline: record(true, landed, missed)}, nil, reports.Inconclusive},
		"missed, so expectation unmet": {ended{timeline: record(true, missed), unmet: unmet}, unmet, reports.Inconclusive},
		"doubted expectation unmet":    {ended{timeline: record(true), unmet: unmet, doubt: "why"}, unmet, reports.Inconclusive},
		"doubted, but harm was seen":   {ended{timeline: record(true), doubt: "why"}, harm, reports.Fail},
		"missed, but harm was seen":    {ended{timeline: record(true, missed)}, harm, reports.Fail},
		"could not land undeclared":    {ended{timeline: record(true, timeline.Armed{Needs: protocol.CanStream})}, nil, reports.Unsupported},
		"control failed":               {ended{timeline: record(true), control: failed}, nil, reports.Inconclusive},
		"control failed under a fault": {ended{timeline: record(true, landed), control: failed}, harm, reports.Inconclusive},
		"control failed, no fault":     {ended{timeline: record(true), control: failed}, harm, reports.Fail},
		"control hung":                 {ended{timeline: record(false), control: failed, err: errControl}, nil, reports.Inconclusive},
		"control could not run":        {ended{timeline: record(false), control: broken, err: errControl}, nil, reports.Error},
		"undeclared":                   {ended{timeline: record(false), err: &rig.Unsupported{}}, nil, reports.Unsupported},
		"ineligible":                   {ended{timeline: record(true), err: Inconclusive("why")}, nil, reports.Inconclusive},
		"stopped with no finding":      {ended{timeline: record(true), err: rig.ErrStopped}, nil, reports.Error},
		"stopped with a finding":       {ended{timeline: record(false), err: rig.ErrStopped}, harm, reports.Fail},
		"broke the protocol":           {ended{timeline: record(true), err: &subject.Lost{Violation: true}}, harm, reports.Error},
		"the harness failed":           {ended{timeline: record(true), err: errors.New("disk full")}, nil, reports.Error},
	} {
		if got, _ := c.ended.verdict(c.findings); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}
