// Package spec is the specification as data: profiles, requirements, and what a kind of finding is.
// It depends on nothing but the protocol's names.
package spec

import "slices"

// Severity says how much harm a kind of finding does.
type Severity string

const (
	// Critical is a wrong or repeated side effect, a leaked key, lost history, a session that is broken for good,
	// or a broken answer passed off as whole.
	Critical Severity = "critical"
	// Major is a prompt that fails or hangs where it should have recovered.
	Major Severity = "major"
	// Minor is waste or strictness.
	Minor Severity = "minor"
)

// Severities lists the severities, worst first.
func Severities() []Severity { return []Severity{Critical, Major, Minor} }

// Compare orders severities worst first. One that is unknown comes before all others, so that no gate lets it through.
func (s Severity) Compare(other Severity) int {
	return slices.Index(Severities(), s) - slices.Index(Severities(), other)
}

// Kind is one sort of defect. Each is declared beside the check that finds it.
type Kind struct {
	// ID is stable. Baselines and exploration ids hold it.
	ID string
	// Requirement is the rule that it breaks, unless a finding's circumstance names a more exact one.
	Requirement string
	Severity    Severity
	// Title states the defect, Why says why it matters, and Fix gives the usual remedy.
	Title, Why, Fix string
}
