package gating

import (
	"fmt"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const (
	customProfile = "custom"

	allExtensions  = "all"
	gradeSafe      = "safe"
	gradeCertified = "certified"
)

// Demand is one --require: a profile, and what else must hold of it.
type Demand struct {
	profile    spec.Profile
	extensions []protocol.Capability
	dialects   []protocol.Dialect
	// everyCase means that the subject must declare whatever any of the cases needs.
	everyCase       bool
	safe, certified bool
}

// ParseDemand reads a profile's name, then any of its extensions, dialects and grades, each after a +.
func ParseDemand(text string) (Demand, error) {
	name, rest, more := strings.Cut(strings.ToLower(strings.ReplaceAll(text, " ", "")), "+")
	profile, found := spec.FindProfile(name)
	allowed := []string{allExtensions, gradeSafe, gradeCertified}
	if name == customProfile {
		profile, allowed = spec.Profile{Name: name}, []string{gradeSafe}
	} else if !found {
		return Demand{}, unknownProfile(name)
	}
	// A team's own features have no extensions: each of them is meant to run.
	d := Demand{profile: profile, everyCase: name == customProfile}
	if !more {
		return d, nil
	}
	allowed = slices.Concat(words(protocol.Capabilities()), words(protocol.Dialects()), allowed)
	for word := range strings.SplitSeq(rest, "+") {
		switch {
		case !slices.Contains(allowed, word):
			return Demand{}, fmt.Errorf("--require %.80q: %w", text,
				nearest.Unknown("extension, dialect or grade", word, allowed))
		case word == allExtensions:
			d.everyCase = true
		case word == gradeSafe:
			d.safe = true
		case word == gradeCertified:
			d.certified = true
		case slices.Contains(protocol.Dialects(), protocol.Dialect(word)):
			d.dialects = append(d.dialects, protocol.Dialect(word))
		default:
			d.extensions = append(d.extensions, protocol.Capability(word))
		}
	}
	return d, nil
}

func unknownProfile(name string) error {
	names := []string{customProfile}
	for _, p := range spec.Profiles() {
		names = append(names, p.Name)
	}
	return fmt.Errorf("%w; --require takes PROFILE, or such as recovery+cancel+gemini+safe",
		nearest.Unknown("profile", name, names))
}

// Enforce adds a Problem for each way in which the run falls short of the demand.
func (d Demand) Enforce(r *reports.Report) {
	e := enforcement{Demand: d, report: r}
	for _, c := range r.Cases {
		if c.Profile == d.profile.Name && c.Custom == (c.Profile == customProfile) {
			e.cases = append(e.cases, c)
		}
	}
	if e.extensionsExist() && e.declarations() {
		e.coverage()
		e.grades()
	}
}

// enforcement is a demand with the cases of its profile.
type enforcement struct {
	Demand
	report *reports.Report
	cases  []reports.Case
}

func (e enforcement) problem(format string, args ...any) string {
	return fmt.Sprintf("profile %q is required, but ", e.profile.Name) + fmt.Sprintf(format, args...)
}

// extensionsExist reports false if the report has all the profile's cases, and none needs a demanded extension.
func (e enforcement) extensionsExist() bool {
	// The first release's reports do not say what a case needs.
	saysNeeds := slices.ContainsFunc(e.report.Cases, func(c reports.Case) bool { return len(c.Needs) > 0 })
	if len(e.cases) == 0 || !saysNeeds || e.report.Filtered || e.report.Incomplete || isPart(e.report) {
		return true
	}
	exist := true
	for _, extension := range e.extensions {
		if slices.ContainsFunc(e.cases, func(c reports.Case) bool { return slices.Contains(c.Needs, extension) }) {
			continue
		}
		problem := e.problem("%s is no extension of %s", extension, e.profile.Name)
		if _, isProfile := spec.FindProfile(string(extension)); isProfile {
			problem += fmt.Sprintf("; for the profile of that name, give --require %s", extension)
		}
		AddProblems(e.report, problem)
		exist = false
	}
	return exist
}

// declarations reports whether the subject declares all that is demanded.
func (e enforcement) declarations() bool {
	subject := e.report.Subject
	needed := slices.Concat(e.profile.Base, e.extensions)
	if e.everyCase {
		for _, c := range e.cases {
			if c.Verdict == reports.Unsupported && !c.Exempt {
				needed = append(needed, c.Needs...)
			}
		}
	}
	missing := slices.Concat(
		words(slices.DeleteFunc(needed, subject.Has)), without(words(e.dialects), words(subject.Dialects)))
	for _, name := range missing {
		AddProblems(e.report, e.problem("the subject does not declare %s", name))
	}
	return len(missing) == 0
}

func (e enforcement) coverage() {
	RequireRun(e.report, e.cases, e.problem("none of its cases ran"))
	for _, dialect := range e.dialects {
		RequireRun(e.report, Matching(e.cases, func(c reports.Case) bool { return c.Dialect == string(dialect) }),
			e.problem("none of its cases ran on %s", dialect))
	}
	for _, extension := range e.extensions {
		needsIt := func(c reports.Case) bool { return slices.Contains(c.Needs, extension) }
		RequireRun(e.report, Matching(e.cases, needsIt), e.problem("none of its cases for %s ran", extension))
	}
	if slices.ContainsFunc(e.cases, func(c reports.Case) bool {
		return c.Verdict == reports.Unsupported && !c.Exempt && !slices.ContainsFunc(c.Needs, e.lacks)
	}) {
		AddProblems(e.report, e.problem("the subject does not support all of its cases"))
	}
}

func (e enforcement) lacks(c protocol.Capability) bool { return !e.report.Subject.Has(c) }

// grades are those of a whole run, so a shard leaves them to the merge.
func (e enforcement) grades() {
	if isPart(e.report) {
		e.report.Shard.Demands = set(e.report.Shard.Demands, e.gradeDemands(e.profile.Name))
		return
	}
	if reason := e.report.Unsafe(e.cases); e.safe && reason != "" {
		AddProblems(e.report, e.problem("it is not safe: %s", reason))
	}
	for _, p := range e.report.Profiles {
		if e.certified && p.Name == e.profile.Name && !p.Certified {
			AddProblems(e.report, e.problem("it is not certified: %s", p.Reason))
		}
	}
}

func (d Demand) gradeDemands(profile string) (demands []string) {
	if d.safe {
		demands = append(demands, profile+"+"+gradeSafe)
	}
	if d.certified {
		demands = append(demands, profile+"+"+gradeCertified)
	}
	return demands
}

// Matching returns the cases of which wanted is true.
func Matching(cases []reports.Case, wanted func(reports.Case) bool) []reports.Case {
	return slices.DeleteFunc(slices.Clone(cases), func(c reports.Case) bool { return !wanted(c) })
}

// RequireRun adds the problem unless one of the cases ran. Such a case may be in another shard,
// so a shard only notes the problem, and the merge raises it if every shard did.
// A run that was stopped fails for that alone.
func RequireRun(r *reports.Report, cases []reports.Case, problem string) {
	ran := func(c reports.Case) bool { return c.Verdict != reports.Unsupported }
	switch {
	case r.Incomplete, slices.ContainsFunc(cases, ran):
	case isPart(r):
		r.Shard.Unmet = set(r.Shard.Unmet, []string{problem})
	default:
		AddProblems(r, problem)
	}
}
