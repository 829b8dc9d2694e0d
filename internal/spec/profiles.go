package spec

import (
	"slices"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// Profile is a named set of requirements that a subject can be certified on.
type Profile struct {
	Name, Summary string
	// Base is what a subject must declare to attempt the profile. A case that needs no more belongs to the base.
	// Each other capability that one of its cases needs is an extension.
	Base         []protocol.Capability
	Requirements []Requirement
}

// Profiles lists the profiles, in the order in which every output shows them.
func Profiles() []Profile { return slices.Clone(profiles) }

// FindProfile looks one up by name.
func FindProfile(name string) (Profile, bool) {
	at := slices.IndexFunc(profiles, func(p Profile) bool { return p.Name == name })
	if at < 0 {
		return Profile{}, false
	}
	return profiles[at], true
}

func can(capabilities ...protocol.Capability) []protocol.Capability { return capabilities }

var profiles = []Profile{
	{
		Name: "core", Summary: "Whole answers, tools that run once, valid requests and safe keys",
		Requirements: coreRules,
	},
	{
		Name: "fallback", Summary: "Moving to the next provider when one fails",
		Base: can(protocol.CanFallback), Requirements: fallbackRules,
	},
	{
		Name: "recovery", Summary: "Retries, waits, time limits and cancels",
		Base:         can(protocol.CanRetry),
		Requirements: recoveryRules,
	},
	{
		Name: "context", Summary: "Staying within the model's window",
		Base: can(protocol.CanCompact), Requirements: contextRules,
	},
	{
		Name: "valve", Summary: "The exact mid-turn breaker and its counters",
		Base: can(protocol.CanValve, protocol.CanCompact, protocol.CanState), Requirements: valveRules,
	},
	{
		Name: "replay", Summary: "Sending the history back exactly",
		Requirements: replayRules,
	},
	{
		Name: "switch", Summary: "Changing the model or the reasoning between prompts",
		Base:         can(protocol.CanSwitch),
		Requirements: switchRules,
	},
	{
		Name: "resume", Summary: "Coming back after a kill",
		Base: can(protocol.CanResume), Requirements: resumeRules,
	},
}
