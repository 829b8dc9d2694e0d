package check

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/turndrill/turndrill/internal/timeline"
)

// saved is a file of testdata. `make timelines KIND=id` writes a pair of them from a mutant and the reference.
type saved struct {
	// About says where the timeline came from.
	About string
	// Expect is a sentence to judge, for the kinds of unmet expectations.
	Expect   string
	Timeline timeline.Timeline
}

func load(t *testing.T, kind, name string) *saved {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", kind, name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	var s saved
	if err := decoder.Decode(&s); err != nil {
		t.Fatal(err)
	}
	return &s
}

func (s *saved) findings(t *testing.T) []Finding {
	t.Helper()
	findings := Judge(&s.Timeline).Findings
	if s.Expect != "" {
		expectation, known := FindExpectation(s.Expect)
		if !known {
			t.Fatal(UnknownExpectation(s.Expect))
		}
		if finding, unmet := expectation.Judge(&s.Timeline, s.Expect, ""); unmet {
			findings = append(findings, finding)
		}
	}
	return findings
}

func ids(findings []Finding) []string {
	var all []string
	for _, f := range findings {
		all = append(all, f.Kind.ID)
	}
	return all
}

func TestEachKindIsRaisedByItsTimelineAndNotByItsNearMiss(t *testing.T) {
	for _, kind := range Kinds() {
		t.Run(kind.ID, func(t *testing.T) {
			raises, nearMiss := load(t, kind.ID, "raises"), load(t, kind.ID, "near-miss")
			if found := ids(raises.findings(t)); !slices.Contains(found, kind.ID) {
				t.Errorf("the timeline raises only %v", found)
			}
			if found := nearMiss.findings(t); len(found) > 0 {
				t.Errorf("the near miss raises %v: %s", ids(found), found[0].Harm)
			}
			if slices.Contains(Judge(&nearMiss.Timeline).NotJudged, kind.ID) {
				t.Error("the near miss is not judged for this kind, so it proves nothing")
			}
		})
	}
}

func eachSaved(t *testing.T, test func(*testing.T, *saved)) {
	t.Helper()
	folders, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		if _, known := FindKind(folder.Name()); !known {
			t.Errorf("testdata/%s is of no kind", folder.Name())
			continue
		}
		t.Run(folder.Name(), func(t *testing.T) { test(t, load(t, folder.Name(), "raises")) })
	}
}

func TestACheckRaisesOnlyTheKindsThatItDeclares(t *testing.T) {
	eachSaved(t, func(t *testing.T, s *saved) {
		for _, c := range checks() {
			j := newJudge(&s.Timeline)
			if c.canJudge(j.Timeline) {
				c.Run(j)
			}
			for _, f := range j.findings {
				if !slices.Contains(c.Kinds, f.Kind) {
					t.Errorf("the check of %s raises %s too", c.Kinds[0].ID, f.Kind.ID)
				}
			}
		}
	})
}

func TestATimelineIsJudgedTheSameAfterARoundTrip(t *testing.T) {
	eachSaved(t, func(t *testing.T, s *saved) {
		var again saved
		data, err := json.Marshal(s)
		if err != nil || json.Unmarshal(data, &again) != nil {
			t.Fatal("it does not survive JSON: ", err)
		}
		if diff := cmp.Diff(s.findings(t), again.findings(t)); diff != "" {
			t.Error(diff)
		}
	})
}

func TestWhatWasNotObservedIsNotJudged(t *testing.T) {
	eachSaved(t, func(t *testing.T, s *saved) {
		s.Timeline.Observed, s.Timeline.Neighbour = nil, nil
		if result := Judge(&s.Timeline); len(result.Findings) > 0 || len(result.NotJudged) != len(generalKinds()) {
			t.Errorf("with no evidence it found %v, and judged all but %v", ids(result.Findings), result.NotJudged)
		}
	})
}

// Recorded traffic has no script behind it.
func TestTheJudgeNeedsNoScriptedCalls(t *testing.T) {
	eachSaved(t, func(t *testing.T, s *saved) {
		for _, r := range s.Timeline.Requests {
			r.Calls = nil
		}
		for _, p := range s.Timeline.Prompts {
			p.Task = nil
		}
		s.Timeline.Runs = nil
		if found := ids(Judge(&s.Timeline).Findings); slices.Contains(found, toolRanTwice.ID) {
			t.Errorf("with no runs it found %v", found)
		}
	})
}
