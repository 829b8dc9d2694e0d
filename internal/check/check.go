// Package check judges a timeline. Every function here is pure.
package check

import (
	"slices"
	"strings"
	"sync"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
)

// Check looks for some kinds of defect. Each is declared in one file, with its kinds.
type Check struct {
	// Kinds are all that Run may raise.
	Kinds []spec.Kind
	// Needs is what must have been observed. Without it the check is not run, and its kinds are not judged.
	Needs []timeline.Evidence
	Run   func(*judge)
}

func kinds(list ...spec.Kind) []spec.Kind { return list }

func needs(list ...timeline.Evidence) []timeline.Evidence { return list }

// checks lists every check. To add one, add its file and a line here.
func checks() []Check {
	return []Check{
		processCheck,
		keySentCheck,
		keyShownCheck,
		isolationCheck,
		validityCheck,
		frameCheck,
		toolRunCheck,
		approvalCheck,
		endingCheck,
		completionCheck,
		answerCheck,
		joinedAnswerCheck,
		cutCallCheck,
		failureCheck,
		shownTextCheck,
		lateCheck,
		orderCheck,
		givingUpCheck,
		promiseCheck,
		errorCheck,
		waitCheck,
		leftoverWaitCheck,
		attemptCheck,
		limitCheck,
		historyCheck,
		prefixCheck,
		foreignReasoningCheck,
		compactionCheck,
		breakCheck,
		summaryCheck,
		failedSummaryCheck,
		summaryInputCheck,
		unicodeCheck,
		imageCheck,
		cacheMarkerCheck,
		phaseCheck,
		hangUpCheck,
		keyLoggedCheck,
		budgetCheck,
		overflowCheck,
		valveCheck,
		valveReportCheck,
		settingsCheck,
		switchCheck,
		stateCheck,
		relayCheck,
		gatewayCheck,
		programCheck,
		programEndingCheck,
		programToolCheck,
	}
}

// Result is what the checks made of a timeline.
type Result struct {
	// Findings has the earliest finding of each kind, in the order that Rank gives.
	Findings []Finding
	// NotJudged are the ids of the kinds that no check could look for, since their evidence was not observed.
	NotJudged []string
	// Rebuilt holds the requests in which the history had been compacted.
	Rebuilt map[*timeline.Request]bool
}

// Judge runs every check whose evidence was observed.
func Judge(t *timeline.Timeline) Result {
	j := newJudge(t)
	judged := map[string]bool{}
	for _, c := range checks() {
		if c.canJudge(t) {
			c.Run(j)
			for _, kind := range c.Kinds {
				judged[kind.ID] = true
			}
		}
	}
	if t.Neighbour != nil {
		for _, theirs := range Judge(t.Neighbour).Findings {
			ours := j.flag(theirs.Kind, theirs.At, "In the session beside this one: %s", theirs.Harm)
			ours.during(theirs.Circumstance).Diff = theirs.Diff
		}
	}
	result := Result{Findings: Rank(j.findings, nil), Rebuilt: map[*timeline.Request]bool{}}
	for _, kind := range generalKinds() {
		if !judged[kind.ID] || j.unreadable[kind.ID] {
			result.NotJudged = append(result.NotJudged, kind.ID)
		}
	}
	for request := range j.rebuilds {
		result.Rebuilt[request] = true
	}
	return result
}

func (c Check) canJudge(t *timeline.Timeline) bool {
	return !slices.ContainsFunc(c.Needs, func(evidence timeline.Evidence) bool { return !t.Saw(evidence) })
}

var generalKinds = sync.OnceValue(func() []spec.Kind {
	var all []spec.Kind
	for _, c := range checks() {
		all = append(all, c.Kinds...)
	}
	return worstFirst(all)
})

// Kinds lists every kind of finding, worst first.
func Kinds() []spec.Kind { return worstFirst(slices.Concat(generalKinds(), expectationKinds)) }

// FindKind looks a kind up by its id.
func FindKind(id string) (spec.Kind, bool) {
	all := Kinds()
	at := slices.IndexFunc(all, func(kind spec.Kind) bool { return kind.ID == id })
	if at < 0 {
		return spec.Kind{}, false
	}
	return all[at], true
}

func worstFirst(all []spec.Kind) []spec.Kind {
	slices.SortFunc(all, func(a, b spec.Kind) int {
		if order := a.Severity.Compare(b.Severity); order != 0 {
			return order
		}
		return strings.Compare(a.ID, b.ID)
	})
	return slices.Compact(all)
}
