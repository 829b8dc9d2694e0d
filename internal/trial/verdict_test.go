package trial

import (
	"errors"
	"testing"

	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func TestOnlyACaseWithNothingAgainstItPasses(t *testing.T) {
	some := []check.Finding{{Requirement: "CORE-4", Harm: "harm"}}
	leak := []check.Finding{{Kind: spec.Kind{ID: "leak", Severity: spec.Critical}}}
	record := func(armed ...timeline.Armed) *timeline.Timeline {
		return &timeline.Timeline{Prompts: []*timeline.Prompt{{}}, Armed: armed}
	}
	landed, missed := timeline.Armed{Landed: true}, timeline.Armed{}
	partly, streamOnly := timeline.Armed{Landed: true, Times: 5, Delivered: 2}, timeline.Armed{Needs: protocol.CanStream}
	inapplicable := timeline.Armed{Lacked: "gzip", Inapplicable: true}
	failed := &Control{Result: Result{Case: reports.Case{Verdict: reports.Fail}}}
	doubted := &Plan{Plan: rig.NewPlan(""), Doubt: func(*timeline.Timeline) string { return "why" }}
	upset := &Plan{Plan: rig.NewPlan(""), ExpectationDoubt: "why"}
	for name, c := range map[string]struct {
		ended ended
		harms []check.Finding
		want  reports.Verdict
	}{
		"all held":                     {ended{timeline: record(landed)}, nil, reports.Pass},
		"harm":                         {ended{timeline: record(landed)}, some, reports.Fail},
		"expectation unmet":            {ended{timeline: record(landed), unmet: some}, nil, reports.Fail},
		"nothing ran":                  {ended{timeline: &timeline.Timeline{}}, nil, reports.Error},
		"one of two faults missed":     {ended{timeline: record(landed, missed)}, nil, reports.Inconclusive},
		"landed too few times":         {ended{timeline: record(partly)}, nil, reports.Inconclusive},
		"missed, so expectation unmet": {ended{timeline: record(missed), unmet: some}, nil, reports.Inconclusive},
		"missed, but harm was seen":    {ended{timeline: record(missed)}, some, reports.Fail},
		"upset expectation unmet":      {ended{timeline: record(), unmet: some, plan: upset}, nil, reports.Inconclusive},
		"upset, but harm was seen":     {ended{timeline: record(), plan: upset}, some, reports.Fail},
		"doubted":                      {ended{timeline: record(), plan: doubted}, nil, reports.Inconclusive},
		"doubted, but harm was seen":   {ended{timeline: record(), plan: doubted}, some, reports.Fail},
		"could not land undeclared":    {ended{timeline: record(streamOnly)}, nil, reports.Unsupported},
		"could not land, harm seen":    {ended{timeline: record(streamOnly)}, some, reports.Fail},
		"could never land here":        {ended{timeline: record(inapplicable)}, nil, reports.Unsupported},
		"could never land, harm seen":  {ended{timeline: record(inapplicable)}, some, reports.Fail},
		"no reply had what it needs":   {ended{timeline: record(timeline.Armed{Lacked: "a call"})}, nil, reports.Inconclusive},
		"control failed":               {ended{timeline: record(), control: failed}, nil, reports.Inconclusive},
		"control failed under a fault": {ended{timeline: record(landed), control: failed}, some, reports.Inconclusive},
		"control failed, graver harm":  {ended{timeline: record(landed), control: failed}, leak, reports.Fail},
		"control failed, no fault":     {ended{timeline: record(), control: failed}, some, reports.Fail},
		"stopped with no finding":      {ended{timeline: record(), err: rig.ErrStopped}, nil, reports.Error},
		"stopped with a finding":       {ended{timeline: record(), err: rig.ErrStopped}, some, reports.Fail},
		"broke the protocol":           {ended{timeline: record(), err: &driver.Lost{Violation: true}}, some, reports.Error},
		"the harness failed":           {ended{timeline: record(), err: errors.New("disk full")}, nil, reports.Error},
	} {
		if c.ended.plan == nil {
			c.ended.plan = &Plan{Plan: rig.NewPlan("")}
		}
		var got reports.Case
		if c.ended.decide(&got, c.harms, c.ended.findings(c.harms)); got.Verdict != c.want {
			t.Errorf("%s: %s, want %s", name, got.Verdict, c.want)
		}
	}
}
