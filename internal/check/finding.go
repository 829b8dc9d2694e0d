package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Finding is one defect, seen in one case.
type Finding struct {
	Kind spec.Kind
	// Requirement is the circumstance's, if there is one, and otherwise the kind's.
	Requirement  string
	Circumstance Circumstance
	// Harm says what happened, with the particulars of this case.
	Harm string
	Diff string
	// At is when the harm happened, and Prompt the number of the latest prompt at that time.
	At     time.Time
	Prompt int
	// FollowsFrom is the id of the kind that this is a consequence of. It is empty for a cause.
	FollowsFrom string
}

// judge gathers the findings about one timeline.
type judge struct {
	*timeline.Timeline
	policy   protocol.Policy
	findings []Finding
	// unreadable holds the ids of kinds whose evidence was observed, but in a form that could not be read.
	unreadable map[string]bool
	// rebuilds holds the requests in which the subject had compacted its history.
	rebuilds map[*timeline.Request]rebuild
	// historyFindings came of following the history, which must be done before any check can know the rebuilds.
	historyFindings []Finding
	// said is allSaid's result, once it has one.
	said []said
}

func newJudge(t *timeline.Timeline) *judge {
	j := &judge{
		Timeline: t, policy: t.Subject.Policy, unreadable: map[string]bool{}, rebuilds: map[*timeline.Request]rebuild{},
	}
	if !t.Saw(timeline.Declared) {
		j.policy = undeclaredPolicy
	}
	if t.Saw(timeline.Script) {
		followHistory(j)
		j.historyFindings, j.findings = j.findings, nil
	}
	return j
}

// flag records a finding. Only the earliest of a kind is kept, however often a subject repeats itself.
// For any other it returns one that goes nowhere.
func (j *judge) flag(kind spec.Kind, at time.Time, format string, args ...any) *Finding {
	place := slices.IndexFunc(j.findings, func(f Finding) bool { return f.Kind.ID == kind.ID })
	if place < 0 {
		place, j.findings = len(j.findings), append(j.findings, Finding{})
	} else if !at.Before(j.findings[place].At) {
		return &Finding{}
	}
	j.findings[place] = Finding{
		Kind: kind, Requirement: kind.Requirement, Harm: fmt.Sprintf(format, args...), At: at,
		Prompt: count(j.Prompts, func(p *timeline.Prompt) bool { return !p.At.After(at) }),
	}
	return &j.findings[place]
}

// during gives the finding its circumstance. The zero circumstance changes nothing.
func (f *Finding) during(circumstance Circumstance) *Finding {
	if circumstance.Requirement != "" {
		f.Circumstance, f.Requirement = circumstance, circumstance.Requirement
	}
	return f
}
