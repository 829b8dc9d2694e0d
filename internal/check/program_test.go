package check

import (
	"slices"
	"testing"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
)

// loadProgram reads a timeline of a program with no adapter. Those raise the same kinds by other evidence.
func loadProgram(t *testing.T, kind, name string) *saved {
	t.Helper()
	return load(t, "../testdata-programs/"+kind, name)
}

func TestEachProgramCheckRaisesItsKindsAndNotOnTheirNearMisses(t *testing.T) {
	for _, c := range checks() {
		if !slices.Contains(c.Needs, timeline.Output) {
			continue
		}
		for _, kind := range c.Kinds {
			t.Run(kind.ID, func(t *testing.T) {
				if found := ids(loadProgram(t, kind.ID, "raises").findings(t)); !slices.Equal(found, []string{kind.ID}) {
					t.Errorf("the timeline raises %v", found)
				}
				nearMiss := loadProgram(t, kind.ID, "near-miss")
				if found := nearMiss.findings(t); len(found) > 0 {
					t.Errorf("the near miss raises %v: %s", ids(found), found[0].Harm)
				}
				if reservations := ProgramReservations(&nearMiss.Timeline); reservations.Doubt != "" {
					t.Errorf("the near miss is in doubt: %s", reservations.Doubt)
				}
			})
		}
	}
}

func TestAConversationThatGoesOnFromNoFakesReplyWasAnsweredElsewhere(t *testing.T) {
	for _, test := range []struct {
		use       timeline.Use
		part      wire.Part
		elsewhere bool
	}{
		{timeline.Ran, wire.Part{Kind: wire.Call, Name: "refund"}, true},
		{timeline.Relayed, wire.Part{Kind: wire.Result, Text: "Refunds are fine."}, true},
		{timeline.Relayed, wire.Part{Kind: wire.Result, Text: "Error: the expert is away"}, false},
		{timeline.Kept, wire.Part{Kind: wire.Text, Text: "Say hello"}, false},
	} {
		// Its first request gets a 500, and its second the answer.
		s := loadProgram(t, errorPassedOff.ID, "near-miss")
		healthy, second := s.Timeline.Program.Healthy, s.Timeline.Requests[1]
		healthy.Steps = append([]timeline.Step{{Use: test.use}}, healthy.Steps...)
		second.Step, second.Request.Messages = 2, []wire.Message{{Parts: []wire.Part{test.part}}}
		if got := ProgramReservations(&s.Timeline); got.Elsewhere != test.elsewhere || len(s.findings(t)) > 0 {
			t.Errorf("%+v gave %+v and %v", test, got, ids(s.findings(t)))
		}
	}
}
