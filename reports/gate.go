package reports

import (
	"cmp"
	"slices"
	"strings"
)

// FailsGate reports whether the case is enough to fail a gate that fails on findings of at least
// the given severity. The empty severity means any finding.
func (c Case) FailsGate(failOn Severity) bool {
	if c.Verdict != Fail {
		return c.Verdict.failsGate()
	}
	fresh := slices.DeleteFunc(c.Defects(), func(f Finding) bool { return f.Known })
	return len(fresh) == 0 || slices.ContainsFunc(fresh, func(f Finding) bool { return f.reaches(failOn) })
}

func (f Finding) reaches(failOn Severity) bool { return f.Severity.Compare(cmp.Or(failOn, Minor)) <= 0 }

// tolerated counts the failed cases that FailOn lets through.
func (r *Report) tolerated() (n int) {
	for _, c := range r.Cases {
		if c.Verdict == Fail && !c.FailsGate(r.FailOn) {
			n++
		}
	}
	return n
}

// ExitCode is 2 if a case could not be run, 1 if the gate failed for another reason, and else 0.
// A run that judged nothing fails, unless it is one shard of several.
func (r *Report) ExitCode() int {
	switch t := count(r.Cases); {
	case t[Error] > 0 || t.unjudged() > 0:
		return 2
	case t[Fail] > r.tolerated() || t[Inconclusive] > 0 || len(r.Problems) > 0 || len(r.runFaults()) > 0:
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
	t, tolerated := count(r.Cases), r.tolerated()
	note := func(n int, noun, what string) {
		if n > 0 {
			reasons = append(reasons, plural(n, noun)+what)
		}
	}
	if r.ExitCode() == 0 {
		if tolerated == 0 {
			note(t[KnownFailing], "known failure", ", none new")
		} else {
			note(t[KnownFailing], "known failure", "")
			note(tolerated, "failure", " below --fail-on "+string(r.FailOn))
		}
		return "Gate passed", reasons
	}
	note(t[Error]+t.unjudged(), "case", " could not be run")
	if r.Baselined {
		note(t[Fail]-tolerated, "failure", " not in the baseline")
	} else {
		note(t[Fail]-tolerated, "case", " failed")
	}
	note(t[Inconclusive], "inconclusive case", "")
	note(len(r.Problems), "problem", "")
	return "Gate failed", append(reasons, r.runFaults()...)
}
