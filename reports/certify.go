package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const commandCertify = "certify"

func compareProfiles(a, b string) int {
	profiles := spec.Profiles()
	place := func(name string) int {
		if i := slices.IndexFunc(profiles, func(p spec.Profile) bool { return p.Name == name }); i >= 0 {
			return i
		}
		return len(profiles)
	}
	return cmp.Or(place(a)-place(b), strings.Compare(a, b))
}

// Certify sorts the cases by id and works out Profiles and Findings from them.
//
// A profile is certified only by a whole certify run with no filter or baseline, in which every
// case that counts passed, and there was one. Custom cases play no part.
func (r *Report) Certify() {
	slices.SortStableFunc(r.Cases, func(a, b Case) int { return strings.Compare(a.ID, b.ID) })
	r.Findings = Causes(r.Cases)
	byProfile := map[string][]Case{}
	for _, c := range r.Cases {
		if !c.Custom && c.Profile != "" {
			byProfile[c.Profile] = append(byProfile[c.Profile], c)
		}
	}
	r.Profiles = []Profile{}
	for _, name := range slices.SortedFunc(maps.Keys(byProfile), compareProfiles) {
		r.Profiles = append(r.Profiles, r.assess(name, byProfile[name]))
	}
}

func (r *Report) assess(name string, cases []Case) Profile {
	specified, _ := spec.FindProfile(name)
	var used, wanted []protocol.Capability
	for _, c := range cases {
		if c.Verdict != Unsupported {
			used = append(used, c.Needs...)
		} else if !c.Exempt {
			wanted = append(wanted, c.Needs...)
		}
	}
	if len(used) > 0 {
		used = append(used, specified.Base...)
	}
	p := Profile{
		Name: name, Dialects: dialectsRun(cases),
		Extensions: sortedWhere(used, func(c protocol.Capability) bool { return !slices.Contains(specified.Base, c) }),
		Glue:       sortedWhere(used, r.Subject.glues),
		Undeclared: sortedWhere(slices.Concat(wanted, specified.Base), r.Subject.lacks),
	}
	if missing := sortedWhere(specified.Base, r.Subject.lacks); len(missing) > 0 {
		p.Reason = "not declared by the subject (needs " + joined(missing) + ")"
		return p
	}
	p.Reason = cmp.Or(shortfall(count(r.counted(cases))), r.partial())
	if p.Reason == "" && r.Baselined {
		p.Reason = "a baseline was applied"
	}
	p.Certified, p.Safe = p.Reason == "", r.Unsafe(cases) == ""
	return p
}

func (s Subject) lacks(c protocol.Capability) bool { return !s.Has(c) }

func (s Subject) glues(c protocol.Capability) bool { return s.Capabilities[c] == protocol.Glue }

// sortedWhere returns the elements of which keep is true, in order and each once. It returns nil for none.
func sortedWhere[S ~string](list []S, keep func(S) bool) []S {
	kept := slices.DeleteFunc(slices.Clone(list), func(s S) bool { return !keep(s) })
	return slices.Compact(slices.Sorted(slices.Values(kept)))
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

// counted leaves out the cases that do not apply to the subject, and those of extensions that it
// does not declare. A case that is unsupported for no such reason stays, and withholds every grade.
func (r *Report) counted(cases []Case) []Case {
	return slices.DeleteFunc(slices.Clone(cases), func(c Case) bool {
		return c.exempt() || c.Verdict == Unsupported && slices.ContainsFunc(c.Needs, r.Subject.lacks)
	})
}

// shortfall says how the cases that count stand in the way of a certificate, if they do.
func shortfall(t tally) string {
	switch {
	case t.total() == 0:
		return "no case applies to the subject"
	case t.ran() == 0:
		return "not declared by the subject"
	case t.unjudged() > 0:
		return plural(t.unjudged(), "case") + " without a verdict"
	}
	return t.list(Fail, Inconclusive, Error, KnownFailing, Unsupported)
}

// Unsafe says why a profile with these cases is not safe, or "" if it is. It is safe if every case that
// counts was judged, and none has a critical finding. A baseline makes no difference.
func (r *Report) Unsafe(cases []Case) string {
	t := tally{}
	var critical []string
	for _, c := range r.counted(cases) {
		if verdict := c.Unexcused(); verdict == Fail {
			t[Pass]++
		} else {
			t[verdict]++
		}
		for _, f := range c.Defects() {
			if f.Severity.Compare(Critical) <= 0 {
				critical = append(critical, f.Kind)
			}
		}
	}
	if slices.Sort(critical); len(critical) > 0 {
		return "it has critical findings (" + joined(slices.Compact(critical)) + ")"
	}
	return cmp.Or(shortfall(t), r.partial())
}

// partial says why this run can give no grade, whatever its verdicts.
func (r *Report) partial() string {
	switch {
	case r.Command != commandCertify:
		return "only certify gives certificates"
	case r.Incomplete:
		return "the run is incomplete"
	case r.oneShardOfSeveral():
		return fmt.Sprintf("only shard %d of %d", r.Shard.Index, r.Shard.Count)
	case r.Filtered:
		return "the run was filtered"
	}
	return ""
}

func (r *Report) oneShardOfSeveral() bool { return r.Shard != nil && r.Shard.Count > 1 }

func (r *Report) certified() []string {
	return r.profilesWhere(func(p Profile) bool { return p.Certified })
}

func (r *Report) profilesWhere(holds func(Profile) bool) (names []string) {
	for _, p := range r.Profiles {
		if holds(p) {
			names = append(names, p.Name)
		}
	}
	return names
}
