// Package check judges a timeline. Every function here is pure.
package check

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Finding is one broken requirement.
type Finding struct {
	Requirement string
	// Cause is the same for findings of one kind, whatever their particulars.
	Cause string
	Harm  string
	Diff  string
	// At is when the harm happened.
	At time.Time
}

// judge gathers the findings about one timeline.
type judge struct {
	*timeline.Timeline
	policy   protocol.Policy
	findings []Finding
	// rebuilds holds the requests in which the subject had compacted its history.
	rebuilds map[*timeline.Request]rebuild
	// said is allSaid's result, once it has one.
	said []said
}

// generalChecks run on every timeline.
var generalChecks = []func(*judge){
	checkKeys, checkIsolation, checkValidity, checkFrames, checkToolRuns, checkOutcomes, checkShownText,
	checkOrder, checkGivingUp, checkErrors, checkWaits, checkAttempts, checkLimits, checkCancels,
	checkPrefix, checkForeignReasoning, checkCompaction, checkOverflow, checkValve,
	checkSettings, checkSwitches, checkRestarts, checkStates,
}

func newJudge(t *timeline.Timeline) *judge {
	j := &judge{Timeline: t, policy: t.Subject.Policy, rebuilds: map[*timeline.Request]rebuild{}}
	// Replay goes first, since other checks need to know where history was rebuilt.
	checkReplay(j)
	return j
}

// Result is what the general checks made of a timeline.
type Result struct {
	// Findings has the earliest of each cause, earliest first, since later harm often follows from it.
	Findings []Finding
	// Rebuilt holds the requests in which the history had been compacted.
	Rebuilt map[*timeline.Request]bool
}

// General runs the checks that hold for every case.
func General(t *timeline.Timeline) Result {
	j := newJudge(t)
	for _, run := range generalChecks {
		run(j)
	}
	if t.Neighbour != nil {
		for _, finding := range General(t.Neighbour).Findings {
			j.flagCause(finding.Cause, finding.Requirement, finding.At, "In the session beside this one: %s", finding.Harm).Diff = finding.Diff
		}
	}
	result := Result{Findings: j.earliestFirst(), Rebuilt: map[*timeline.Request]bool{}}
	for request := range j.rebuilds {
		result.Rebuilt[request] = true
	}
	return result
}

func (j *judge) earliestFirst() []Finding {
	slices.SortStableFunc(j.findings, func(a, b Finding) int { return a.At.Compare(b.At) })
	return j.findings
}

// flag records a finding. The format, which has none of the particulars, identifies its cause.
// The requirement does not, since it may depend on what else happened.
func (j *judge) flag(requirement string, at time.Time, format string, args ...any) *Finding {
	return j.flagCause(format, requirement, at, format, args...)
}

// flagCause keeps only the earliest finding of a cause, however often a subject repeats itself.
// For any other it returns an empty one.
func (j *judge) flagCause(cause, requirement string, at time.Time, format string, args ...any) *Finding {
	place := slices.IndexFunc(j.findings, func(f Finding) bool { return f.Cause == cause })
	if place < 0 {
		place, j.findings = len(j.findings), append(j.findings, Finding{})
	} else if !at.Before(j.findings[place].At) {
		return &Finding{}
	}
	j.findings[place] = Finding{Requirement: requirement, Cause: cause, Harm: fmt.Sprintf(format, args...), At: at}
	return &j.findings[place]
}

// compare attaches the difference between two values at a path.
func (f *Finding) compare(path string, expected, observed any) {
	if f.Cause == "" {
		return
	}
	// Left to itself, cmp cuts a long text into pieces, and may do so inside a character.
	wholeTexts := cmp.Comparer(func(a, b string) bool { return a == b })
	diff := strings.ReplaceAll(cmp.Diff(expected, observed, wholeTexts), "\u00a0", " ")
	f.Diff = fmt.Sprintf("%s (-expected +observed):\n%s", path, clip.Text(diff, 4000))
}

func (j *judge) has(capability protocol.Capability) bool { return j.Subject.Has(capability) }

func quote(text string) string { return fmt.Sprintf("%q", clip.Text(text, 160)) }

// trouble says what went wrong with a request, for use in a sentence.
func trouble(r *timeline.Request) string {
	switch {
	case r.Rejection != nil:
		return fmt.Sprintf("a %d", r.Status)
	case r.Fault == nil:
		return "an unfinished reply"
	case r.Status >= 400:
		return fmt.Sprintf("%s, a %d", r.Fault.Name, r.Status)
	default:
		return r.Fault.Name
	}
}

func last[T any](list []T) (element T) {
	if len(list) > 0 {
		element = list[len(list)-1]
	}
	return element
}

func count[T any](list []T, matches func(T) bool) int {
	n := 0
	for _, element := range list {
		if matches(element) {
			n++
		}
	}
	return n
}

// requestsBetween returns the requests that arrived after from and before until.
func (j *judge) requestsBetween(from, until time.Time) []*timeline.Request {
	var between []*timeline.Request
	for _, r := range j.Requests {
		if r.Received.After(from) && r.Received.Before(until) {
			between = append(between, r)
		}
	}
	return between
}

func (j *judge) warned(p *timeline.Prompt, code string) bool {
	return slices.ContainsFunc(j.EventsOf(p, protocol.EventWarning), func(e timeline.Event) bool { return e.Code == code })
}

func equal(a, b any) bool { return cmp.Equal(a, b) }

// listedTwice reports whether a request's endpoint stands for two entries of the chain. The wire
// does not show which of them the subject meant, and it may treat them as strangers.
func (j *judge) listedTwice(r *timeline.Request) bool {
	provider, _ := j.Provider(r.Provider)
	return provider.Listed > 1
}
