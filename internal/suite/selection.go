package suite

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/glob"
	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Selection picks cases. A case must match one element of each list that is not empty.
type Selection struct {
	Profiles, Globs, Dialects, Requirements []string
}

// Filters reports whether the selection can leave out part of a profile.
func (s Selection) Filters() bool { return len(s.Globs)+len(s.Dialects)+len(s.Requirements) > 0 }

// Part is one element of a selection.
type Part struct {
	Flag, Value string
	Matches     func(reports.Case) bool
}

func (p Part) String() string { return p.Flag + " " + p.Value }

// Parts lists the elements. A glob that is not valid matches nothing.
func (s Selection) Parts() (parts []Part) {
	for _, name := range s.Profiles {
		parts = append(parts, Part{"--profile", name, func(c reports.Case) bool { return c.Profile == name }})
	}
	for _, name := range s.Dialects {
		parts = append(parts, Part{"--dialect", name, func(c reports.Case) bool { return c.Dialect == name }})
	}
	for _, id := range s.Requirements {
		checks := func(c reports.Case) bool { return slices.Contains(c.Requirements, strings.ToUpper(id)) }
		parts = append(parts, Part{"--requirement", id, checks})
	}
	for _, pattern := range s.Globs {
		g, _ := compile(pattern)
		parts = append(parts, Part{"--run", pattern, func(c reports.Case) bool { return matches(g, c.ID) }})
	}
	return parts
}

// Apply returns the selected cases. Any element that matches nothing is an error.
func (s Selection) Apply(specs []trial.Spec) ([]trial.Spec, error) {
	if err := s.validate(specs); err != nil {
		return nil, err
	}
	parts := s.Parts()
	selected := slices.DeleteFunc(slices.Clone(specs), func(spec trial.Spec) bool {
		met := map[string]bool{}
		for _, part := range parts {
			met[part.Flag] = met[part.Flag] || part.Matches(spec.Case)
		}
		return slices.ContainsFunc(parts, func(part Part) bool { return !met[part.Flag] })
	})
	if len(selected) == 0 {
		return nil, fmt.Errorf("no case matches all of the selection at once; `turndrill list` shows the cases")
	}
	return selected, nil
}

func compile(pattern string) (glob.Glob, error) {
	return glob.Compile(strings.TrimSuffix(pattern, "/"))
}

// matches also takes a glob for the start of an id, so that core/cut-text means all its dialects.
func matches(g glob.Glob, id string) bool {
	for !g.Match(id) {
		last := strings.LastIndex(id, "/")
		if last < 0 {
			return false
		}
		id = id[:last]
	}
	return true
}

func (s Selection) validate(specs []trial.Spec) error {
	var requirements []string
	for _, spec := range specs {
		requirements = append(requirements, spec.Case.Requirements...)
	}
	for _, profile := range s.Profiles {
		if !slices.Contains(Profiles(specs), profile) {
			return nearest.Unknown("profile", profile, Profiles(specs))
		}
	}
	for _, dialect := range s.Dialects {
		if !slices.Contains(protocol.Dialects(), protocol.Dialect(dialect)) {
			return nearest.Unknown("dialect", dialect, protocol.Dialects())
		}
	}
	for _, id := range s.Requirements {
		if !slices.Contains(requirements, strings.ToUpper(id)) {
			return nearest.Unknown("requirement", id, requirements)
		}
	}
	for _, pattern := range s.Globs {
		g, err := compile(pattern)
		if err != nil {
			return fmt.Errorf("--run %.80q is not a valid glob: %w", pattern, err)
		}
		if !slices.ContainsFunc(specs, func(spec trial.Spec) bool { return matches(g, spec.Case.ID) }) {
			return fmt.Errorf("--run %q matches no case; %s", pattern, suggest(pattern, IDs(specs)))
		}
	}
	return nil
}

// suggest names the cases that hold the word, less their dialect, or else the nearest id.
func suggest(word string, ids []string) string {
	const most = 8
	var holding []string
	for _, id := range ids {
		if name := path.Dir(id); strings.Contains(name, strings.ToLower(word)) && !slices.Contains(holding, name) {
			holding = append(holding, name)
		}
	}
	if len(holding) == 0 {
		return fmt.Sprintf("the nearest id is %q", nearest.Name(word, ids))
	}
	if len(holding) > most {
		holding = append(holding[:most], fmt.Sprintf("and %d more", len(holding)-most))
	}
	return "these contain it: " + strings.Join(holding, ", ")
}

// IDs lists the cases' ids.
func IDs(specs []trial.Spec) []string {
	ids := make([]string, len(specs))
	for i, spec := range specs {
		ids[i] = spec.Case.ID
	}
	return ids
}

// Profiles lists the cases' profiles, each once.
func Profiles(specs []trial.Spec) []string {
	var profiles []string
	for _, spec := range specs {
		if !slices.Contains(profiles, spec.Case.Profile) {
			profiles = append(profiles, spec.Case.Profile)
		}
	}
	return profiles
}
