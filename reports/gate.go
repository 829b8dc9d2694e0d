package reports

import (
	"fmt"
	"slices"
	"strings"
)

// Require adds a Problem for each of the profiles that did not run, or that has a case which the
// subject does not support. One shard of several may hold none of a profile's cases, so there
// the first check is left to the merged report.
func (r *Report) Require(profiles []string) {
	byProfile := r.casesByProfile()
	for _, name := range profiles {
		switch t, missing := countApplicable(byProfile[name]), undeclared(byProfile[name]); {
		case len(missing) > 0:
			// One Problem a capability, so that the shards' Problems add up to those of a whole run.
			for _, capability := range missing {
				r.addProblems(fmt.Sprintf("profile %q is required, but the subject does not declare %s, which its cases need", name, capability))
			}
		case t[Unsupported] > 0:
			r.addProblems(fmt.Sprintf("profile %q is required, but the subject does not declare all that its cases need", name))
		case t.ran() == 0 && !r.oneShardOfSeveral():
			r.addProblems(fmt.Sprintf("profile %q is required, but none of its cases ran", name))
		}
	}
}

// addProblems keeps Problems a sorted set, so that merged shards list what a whole run would.
func (r *Report) addProblems(problems ...string) {
	r.Problems = append(r.Problems, problems...)
	slices.Sort(r.Problems)
	r.Problems = slices.Compact(r.Problems)
}

// ExitCode is 2 if a case could not be run, 1 if the gate failed for another reason, and else 0.
// A run that judged nothing fails, unless it is one shard of several.
func (r *Report) ExitCode() int {
	switch t := count(r.Cases); {
	case t[Error] > 0 || t.unjudged() > 0:
		return 2
	case t[Fail] > 0 || t[Inconclusive] > 0 || len(r.Problems) > 0 || len(r.runFaults()) > 0:
		return 1
	}
	return 0
}

// runFaults are the ways in which the run as a whole fails the gate.
func (r *Report) runFaults() []string {
	var faults []string
	if r.Incomplete {
		faults = append(faults, "the run stopped before its last case")
	}
	if count(r.Cases).ran() == 0 && !r.oneShardOfSeveral() {
		faults = append(faults, "no case was judged")
	}
	return faults
}

// gate is the last line of every summary.
func (r *Report) gate() string {
	outcome, reasons := r.gateOutcome()
	if len(reasons) == 0 {
		return outcome + "."
	}
	return outcome + ": " + strings.Join(reasons, "; ") + "."
}

func (r *Report) gateOutcome() (outcome string, reasons []string) {
	t := count(r.Cases)
	note := func(n int, noun, what string) {
		if n > 0 {
			reasons = append(reasons, plural(n, noun)+what)
		}
	}
	if r.ExitCode() == 0 {
		note(t[KnownFailing], "known failure", ", none new")
		return "Gate passed", reasons
	}
	note(t[Error]+t.unjudged(), "case", " could not be run")
	if r.Baselined {
		note(t[Fail], "failure", " not in the baseline")
	} else {
		note(t[Fail], "case", " failed")
	}
	note(t[Inconclusive], "inconclusive case", "")
	note(len(r.Problems), "problem", "")
	return "Gate failed", append(reasons, r.runFaults()...)
}
