package spec

import (
	"slices"
	"strings"
)

// Requirement is one numbered rule of the specification.
type Requirement struct {
	ID, Rule string
}

// Profile is the name of the profile that lists the requirement.
func (r Requirement) Profile() string {
	for _, profile := range profiles {
		if slices.Contains(profile.Requirements, r) {
			return profile.Name
		}
	}
	return ""
}

// Requirements lists the rules that a subject is held to, profile by profile.
func Requirements() []Requirement {
	var all []Requirement
	for _, profile := range profiles {
		all = append(all, profile.Requirements...)
	}
	return all
}

// FindRequirement looks one up by id, in any letter case.
func FindRequirement(id string) (Requirement, bool) {
	for _, r := range Requirements() {
		if strings.EqualFold(r.ID, id) {
			return r, true
		}
	}
	return Requirement{}, false
}

// RequirementIDs lists every id.
func RequirementIDs() []string {
	var ids []string
	for _, r := range Requirements() {
		ids = append(ids, r.ID)
	}
	return ids
}

// MisnumberedRequirement reports whether an id has the name of one of our profiles, and a number
// that it lacks. Ids with other names are a team's own.
func MisnumberedRequirement(id string) bool {
	name, _, _ := strings.Cut(id, "-")
	_, known := FindRequirement(id)
	_, ours := FindRequirement(name + "-1")
	return ours && !known
}
