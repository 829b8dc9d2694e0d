package suite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Selection picks cases. A case must match one element of each list that is not empty.
type Selection struct {
	Profiles, Globs, Dialects, Requirements []string
}

// Filters reports whether the selection can leave out part of a profile.
func (s Selection) Filters() bool { return len(s.Globs)+len(s.Dialects)+len(s.Requirements) > 0 }

// Apply returns the selected cases. Any element that matches nothing is an error.
func (s Selection) Apply(specs []trial.Spec) ([]trial.Spec, error) {
	if err := s.validate(specs); err != nil {
		return nil, err
	}
	selected := slices.DeleteFunc(slices.Clone(specs), func(spec trial.Spec) bool {
		c := spec.Case
		return !anyOf(s.Profiles, func(p string) bool { return p == c.Profile }) ||
			!anyOf(s.Dialects, func(d string) bool { return d == c.Dialect }) ||
			!anyOf(s.Globs, func(glob string) bool { return matches(glob, c.ID) }) ||
			!anyOf(s.Requirements, func(id string) bool { return slices.Contains(c.Requirements, strings.ToUpper(id)) })
	})
	if len(selected) == 0 {
		return nil, fmt.Errorf("no case matches all of the selection at once; `turndrill list` shows the cases")
	}
	return selected, nil
}

func anyOf(list []string, matches func(string) bool) bool {
	return len(list) == 0 || slices.ContainsFunc(list, matches)
}

// matches also takes a glob for the start of an id, so that core/cut-text means all its dialects.
func matches(glob, id string) bool {
	glob = strings.TrimSuffix(glob, "/")
	return doublestar.MatchUnvalidated(glob, id) || doublestar.MatchUnvalidated(glob+"/**", id)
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
	for _, glob := range s.Globs {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("--run %q is not a valid glob", glob)
		}
		if !slices.ContainsFunc(specs, func(spec trial.Spec) bool { return matches(glob, spec.Case.ID) }) {
			return fmt.Errorf("--run %q matches no case; the nearest id is %q", glob, nearest.Name(glob, IDs(specs)))
		}
	}
	return nil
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
