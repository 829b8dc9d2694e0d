package gating

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/inert"
	"github.com/turndrill/turndrill/reports"
)

// change is a heading of a diff.
type change int

const (
	worsened change = iota
	improved
	altered
	changeKinds
)

const maxHarmChars = 400

// changes are the lines under each heading.
type changes [changeKinds][]string

func (c *changes) add(under change, format string, args ...any) {
	c[under] = append(c[under], inert.Line(fmt.Sprintf(format, args...)))
}

// Diff prints what changed between two runs, and reports whether anything got worse: a case
// stopped passing, began to fail, shows a new kind or became an error, or a profile lost its grade.
// A baseline makes no case better or worse. A passing case that is gone counts only if the suite is the same.
func Diff(w io.Writer, before, after *reports.Report) (worse bool) {
	var found changes
	found.grades(before, after)
	old, now := casesByID(before), casesByID(after)
	for _, id := range set(slices.Collect(maps.Keys(old)), slices.Collect(maps.Keys(now))) {
		found.compare(id, old[id], now[id], before.Suite.Digest == after.Suite.Digest)
	}

	var sections, facts []string
	afterFacts := identity(after)
	for i, f := range identity(before) {
		if f != afterFacts[i] {
			facts = append(facts, fmt.Sprintf("%s: %q -> %q", f.name, f.value, afterFacts[i].value))
		}
	}
	if len(facts) > 0 {
		sections = append(sections, strings.Join(facts, "\n"))
	}
	for under, heading := range [changeKinds]string{"Worse:", "Better:", "Changed:"} {
		if len(found[under]) > 0 {
			sections = append(sections, heading+"\n  "+strings.Join(found[under], "\n  "))
		}
	}
	conclusion := "No verdict changed."
	if worse = len(found[worsened]) > 0; worse {
		conclusion = "The new run is worse."
	} else if len(found[improved])+len(found[altered]) > 0 {
		conclusion = "Nothing got worse."
	}
	fmt.Fprintln(inert.Writer(w), strings.Join(append(sections, conclusion), "\n\n"))
	return worse
}

func (c *changes) grades(before, after *reports.Report) {
	was, is := gradesOf(before), gradesOf(after)
	for _, grade := range without(was, is) {
		c.add(worsened, "profile %s", strings.Replace(grade, "+", ": no longer ", 1))
	}
	for _, grade := range without(is, was) {
		c.add(improved, "profile %s", strings.Replace(grade, "+", ": now ", 1))
	}
}

// gradesOf lists the grades as --require writes them.
func gradesOf(r *reports.Report) (grades []string) {
	for _, p := range r.Profiles {
		grades = append(grades, Demand{safe: p.Safe, certified: p.Certified}.gradeDemands(p.Name)...)
	}
	return grades
}

func (c *changes) compare(id string, was, is reports.Case, sameSuite bool) {
	if standing(was) == standing(is) {
		return
	}
	under, harm := classify(was.Unexcused(), is.Unexcused(), sameSuite), is.Message
	if excusable(was) && excusable(is) {
		if fresh := newDefects(was, is); len(fresh) > 0 {
			under, harm = worsened, fresh[0].Harm
		} else if len(is.Defects()) == 0 && len(was.Defects()) > 0 {
			// The case no longer tests anything, which a baseline would not excuse either.
			under = worsened
		}
	}
	c.add(under, "%s: %s -> %s", id, standing(was), standing(is))
	if under == worsened && harm != "" {
		c.add(under, "  %s", inert.Clip(harm, maxHarmChars))
	}
}

// newDefects are those of the later case that the earlier lacks. A finding with no kind can be
// compared only by its requirement.
func newDefects(was, is reports.Case) []reports.Finding {
	return slices.DeleteFunc(is.Defects(), func(f reports.Finding) bool {
		return slices.ContainsFunc(was.Defects(), func(old reports.Finding) bool {
			if old.Kind == reports.Unclassified || f.Kind == reports.Unclassified {
				return old.Requirement == f.Requirement
			}
			return old.Kind == f.Kind
		})
	})
}

// standing includes the kinds, so that failing in a new way shows as a change.
func standing(c reports.Case) string {
	if c.ID == "" {
		return "absent"
	}
	var names []string
	for _, f := range c.Defects() {
		if f.Kind != reports.Unclassified {
			names = append(names, f.Kind)
		} else if f.Requirement != "" {
			names = append(names, f.Requirement)
		}
	}
	verdict := strings.ReplaceAll(string(c.Verdict), "_", " ")
	if len(names) == 0 {
		return verdict
	}
	return verdict + " (" + commas(set(names)) + ")"
}

// classify takes "" for a case that is absent.
func classify(was, is reports.Verdict, sameSuite bool) change {
	failing := func(v reports.Verdict) bool { return v == reports.Fail || v == reports.Inconclusive }
	switch {
	case was == is, is == "" && !sameSuite:
		return altered
	case was == reports.Pass, is == reports.Error, failing(is) && !failing(was) && was != reports.Error:
		return worsened
	case is == reports.Pass && was != "":
		return improved
	}
	return altered
}
