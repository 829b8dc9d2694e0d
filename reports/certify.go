package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	commandCertify = "certify"
	commandExplore = "explore"
)

var profileOrder = []string{"core", "fallback", "recovery", "context", "valve", "replay", "switch", "resume"}

func compareProfiles(a, b string) int {
	place := func(name string) int {
		if i := slices.Index(profileOrder, name); i >= 0 {
			return i
		}
		return len(profileOrder)
	}
	return cmp.Or(place(a)-place(b), strings.Compare(a, b))
}

// Certify sorts the cases by id and works out Profiles and Findings from them.
//
// A profile is certified only by a whole certify run with no filter or baseline, in which one
// of its cases passed and so did every other that is not Exempt. Custom cases play no part.
func (r *Report) Certify() {
	slices.SortStableFunc(r.Cases, func(a, b Case) int { return strings.Compare(a.ID, b.ID) })
	r.Findings = Causes(r.Cases)
	byProfile := r.casesByProfile()
	r.Profiles = []Profile{}
	for _, name := range slices.SortedFunc(maps.Keys(byProfile), compareProfiles) {
		cases := byProfile[name]
		reason := cmp.Or(shortfall(cases), r.ineligible())
		r.Profiles = append(r.Profiles, Profile{Name: name, Certified: reason == "", Dialects: dialectsRun(cases), Reason: reason})
	}
}

func (r *Report) casesByProfile() map[string][]Case {
	byProfile := map[string][]Case{}
	for _, c := range r.Cases {
		if !c.Custom && c.Profile != "" {
			byProfile[c.Profile] = append(byProfile[c.Profile], c)
		}
	}
	return byProfile
}

func dialectsRun(cases []Case) []string {
	dialects := []string{}
	for _, c := range cases {
		if c.Verdict != Unsupported && c.Dialect != "" {
			dialects = append(dialects, c.Dialect)
		}
	}
	slices.Sort(dialects)
	return slices.Compact(dialects)
}

// exempt ignores the mark on a case that ran, so that it can never hide a failure.
func (c Case) exempt() bool { return c.Exempt && c.Verdict == Unsupported }

func countApplicable(cases []Case) tally {
	return count(slices.DeleteFunc(slices.Clone(cases), Case.exempt))
}

// shortfall says how one profile's cases stand in the way of its certificate, if they do.
func shortfall(cases []Case) string {
	t, needs := countApplicable(cases), ""
	if missing := undeclared(cases); len(missing) > 0 {
		needs = " (needs " + strings.Join(missing, ", ") + ")"
	}
	switch {
	case t.total() == 0:
		return "no case applies to the subject"
	case t.ran() == 0:
		return "not declared by the subject" + needs
	case t.unjudged() > 0:
		return plural(t.unjudged(), "case") + " without a verdict"
	}
	return t.list(Fail, Inconclusive, Error, KnownFailing, Unsupported) + needs
}

// undeclared lists the capabilities that the cases' messages say the subject lacks.
func undeclared(cases []Case) []string {
	var missing []string
	for _, c := range cases {
		if name, found := strings.CutPrefix(c.Message, "the subject does not declare "); found && c.Verdict == Unsupported && !c.Exempt {
			missing = append(missing, name)
		}
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}

// ineligible says why this run can certify nothing, whatever its verdicts.
func (r *Report) ineligible() string {
	switch {
	case r.Command != commandCertify:
		return "only certify gives certificates"
	case r.Incomplete:
		return "the run is incomplete"
	case r.oneShardOfSeveral():
		return fmt.Sprintf("only shard %d of %d", r.Shard.Index, r.Shard.Count)
	case r.Filtered:
		return "the run was filtered"
	case r.Baselined:
		return "a baseline was applied"
	}
	return ""
}

func (r *Report) oneShardOfSeveral() bool { return r.Shard != nil && r.Shard.Count > 1 }

func (r *Report) certified() []string {
	var names []string
	for _, p := range r.Profiles {
		if p.Certified {
			names = append(names, p.Name)
		}
	}
	return names
}
