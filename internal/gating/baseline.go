package gating

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/reports"
)

const (
	// baselineTag starts each Problem that a baseline raises, so that the next baseline can replace them.
	baselineTag = "baseline "
	// maxSuggestions bounds the time spent on a file that is no baseline at all.
	maxSuggestions = 20
)

// excusable reports whether the case went wrong in a way that a baseline can hold.
func excusable(c reports.Case) bool {
	return c.Unexcused() == reports.Fail || c.Unexcused() == reports.Inconclusive
}

// kindsOf gives the words that an entry needs in order to excuse the case.
func kindsOf(c reports.Case) []string {
	if !excusable(c) {
		return nil
	}
	var kinds []string
	for _, f := range c.Defects() {
		kinds = append(kinds, f.Kind)
	}
	if len(kinds) == 0 {
		return []string{inconclusiveKind}
	}
	return set(kinds)
}

func (l line) excuses(kind string) bool { return len(l.kinds) == 0 || slices.Contains(l.kinds, kind) }

// Excuse returns the case as it stands under this baseline, whatever an earlier one made of it.
// It is a known failure only if every one of its kinds is listed for it.
func (b *Baseline) Excuse(c reports.Case) reports.Case {
	c.Verdict, c.Excused = c.Unexcused(), ""
	if !excusable(c) {
		return c
	}
	var entries []line
	for _, l := range b.lines {
		if l.isEntry() && l.glob.Match(c.ID) {
			entries = append(entries, l)
		}
	}
	isNew := func(kind string) bool {
		return !slices.ContainsFunc(entries, func(l line) bool { return l.excuses(kind) })
	}
	c.Findings = slices.Clone(c.Findings)
	for i, f := range c.Findings {
		c.Findings[i].Known = !isNew(f.Kind)
	}
	if !slices.ContainsFunc(kindsOf(c), isNew) {
		c.Verdict, c.Excused = reports.KnownFailing, c.Verdict
	}
	return c
}

// Apply turns the failures that b lists into known failures, adds a Problem for each stale line,
// and withdraws any certificate. It replaces the effect of an earlier baseline.
//
// allIDs is every id of the suite. An entry is not stale for cases that this run left out.
func (b *Baseline) Apply(r *reports.Report, allIDs []string) {
	r.Problems = slices.DeleteFunc(r.Problems, func(p string) bool { return strings.HasPrefix(p, baselineTag) })
	covers, ids := b.cover(r, allIDs)
	suggestions := 0
	suggest := func(pattern string) string {
		if suggestions++; suggestions > maxSuggestions || len(ids) == 0 {
			return ""
		}
		return fmt.Sprintf("; the nearest is %q", nearest.Name(pattern, ids))
	}
	var problems []string
	for i, l := range b.lines {
		for _, complaint := range slices.Concat(l.dropped(r), l.stale(covers[i], suggest)) {
			problems = append(problems, fmt.Sprintf("%s%s:%d: %s", baselineTag, b.path, i+1, complaint))
		}
	}
	for i, c := range r.Cases {
		r.Cases[i] = b.Excuse(c)
	}
	AddProblems(r, problems...)
	b.noteIfNeedless(r)
	r.Baselined = true
	r.Certify()
}

// AddProblems keeps Problems a sorted set, so that merged shards list what a whole run would.
func AddProblems(r *reports.Report, problems ...string) { r.Problems = set(r.Problems, problems) }

// dropped names what the line records and the subject no longer declares.
func (l line) dropped(r *reports.Report) (complaints []string) {
	if now, applies := declared(r, l.record); applies {
		for _, name := range without(l.declared, now) {
			complaints = append(complaints, fmt.Sprintf(
				"the subject no longer declares %s, so its cases did not run; "+
					"if that is meant, run with --update-baseline", name))
		}
	}
	return complaints
}

// stale gives one complaint a case or kind, so that the shards' Problems add up to those of a whole run.
func (l line) stale(cover coverage, suggest func(string) string) (complaints []string) {
	if !l.isEntry() || cover.untried {
		return nil
	}
	const orUpdate = ", or run with --update-baseline"
	complain := func(format string, args ...any) { complaints = append(complaints, fmt.Sprintf(format, args...)) }
	for _, id := range cover.fixed {
		if id == l.glob.String() {
			complain("%s now passes; remove the entry"+orUpdate, id)
		} else {
			complain("%s now passes; narrow %q"+orUpdate, id, l.glob)
		}
	}
	switch {
	case len(cover.ids) == 0 && l.isExplored():
		complain("%q was not found by this search; remove the entry"+orUpdate, l.glob)
	case len(cover.ids) == 0:
		complain("%q matches no case%s", l.glob, suggest(l.glob.String()))
	case len(cover.fixed) == 0 && len(cover.needed) == 0:
		complain("%q matches no case that fails; remove the entry"+orUpdate, l.glob)
	case len(cover.needed) > 0:
		for _, kind := range l.fixedKinds(cover) {
			complain("%q no longer shows %s; remove that kind"+orUpdate, l.glob, kind)
		}
	}
	return complaints
}

// fixedKinds are those that the entry lists and that none of its cases has any more.
func (l line) fixedKinds(cover coverage) []string {
	// What else explore sees beside the kind in its id depends on the seed.
	if cover.partial || cover.flaky || l.isExplored() {
		return nil
	}
	return without(l.kinds, cover.kinds)
}

// coverage is how one entry stands against a run.
type coverage struct {
	// ids are all that it matches.
	ids []string
	// fixed are those that pass although it says that they fail.
	fixed []string
	// needed are those that fail, are flaky, or of which this run tells nothing.
	needed []string
	// kinds are those that its cases show.
	kinds []string
	// partial means that this run tells nothing of one of its cases, and flaky that one is marked so.
	partial, flaky bool
	// untried marks an entry that this run could not have matched.
	untried bool
}

// cover returns the coverage of each line, and every known id in order.
func (b *Baseline) cover(r *reports.Report, allIDs []string) ([]coverage, []string) {
	cases := casesByID(r)
	ids := set(allIDs, slices.Collect(maps.Keys(cases)))
	covers := make([]coverage, len(b.lines))
	flaky := map[string]bool{}
	for i, l := range b.lines {
		covers[i].ids = l.match(ids)
		// What explore finds has no id until it is found, and part of a search may not reach it.
		unreached := l.isExplored() && len(covers[i].ids) == 0 && (r.Incomplete || isPart(r))
		covers[i].untried = unreached || l.foreignTo(ids)
		for _, id := range covers[i].ids {
			flaky[id] = flaky[id] || l.flaky
		}
	}
	for i, l := range b.lines {
		cover := &covers[i]
		for _, id := range cover.ids {
			c := cases[id]
			switch {
			case c.Verdict == reports.Pass && !flaky[id]:
				cover.fixed = append(cover.fixed, id)
			case c.Verdict == reports.Pass && l.flaky, c.Verdict != reports.Pass && c.Verdict != reports.Unsupported:
				cover.needed = append(cover.needed, id)
			}
			cover.kinds = append(cover.kinds, kindsOf(c)...)
			cover.partial = cover.partial || untold(c)
			cover.flaky = cover.flaky || flaky[id]
		}
		cover.kinds = set(cover.kinds)
	}
	return covers, ids
}

// untold is true of a case that did not run, or could not.
func untold(c reports.Case) bool { return c.Verdict == "" || c.Verdict == reports.Error }

func (l line) isExplored() bool { return strings.HasPrefix(l.glob.String(), "explore/") }

// foreignTo lets certify, drill, probe, explore and check share a file.
func (l line) foreignTo(sortedIDs []string) bool {
	group, _, _ := strings.Cut(l.glob.String(), "/")
	_, isProfile := spec.FindProfile(group)
	if !isProfile && !slices.Contains([]string{customProfile, "drill", "probe", "explore", "check"}, group) {
		return false
	}
	next, _ := slices.BinarySearch(sortedIDs, group+"/")
	return next == len(sortedIDs) || !strings.HasPrefix(sortedIDs[next], group+"/")
}

func (l line) match(sortedIDs []string) []string {
	if !l.glob.Plain() {
		return slices.DeleteFunc(slices.Clone(sortedIDs), func(id string) bool { return !l.glob.Match(id) })
	}
	if _, found := slices.BinarySearch(sortedIDs, l.glob.String()); found {
		return []string{l.glob.String()}
	}
	return nil
}

// noteIfNeedless tells the reader when an empty baseline is all that withholds a certificate.
func (b *Baseline) noteIfNeedless(r *reports.Report) {
	const note = "The baseline has no entries. A run without --baseline can certify, and one with it cannot."
	r.Notes = without(r.Notes, []string{note})
	r.Baselined = false
	r.Certify()
	if slices.ContainsFunc(r.Profiles, func(p reports.Profile) bool { return p.Certified }) &&
		!slices.ContainsFunc(b.lines, line.isEntry) {
		r.Notes = append(r.Notes, note)
	}
}

func casesByID(r *reports.Report) map[string]reports.Case {
	byID := make(map[string]reports.Case, len(r.Cases))
	for _, c := range r.Cases {
		byID[c.ID] = c
	}
	return byID
}
