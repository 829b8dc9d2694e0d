package spec

import (
	"slices"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// Profile is a named set of requirements that a subject can be certified on.
type Profile struct {
	Name, Summary string
	// Base is what a subject must declare to attempt the profile. A case that needs no more belongs to the base.
	Base []protocol.Capability
	// Extensions are the other capabilities that some of its cases need.
	Extensions   []protocol.Capability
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
		Extensions: can(
			protocol.CanStream, protocol.CanFallback, protocol.CanRetry, protocol.CanCancel, protocol.CanResume, protocol.CanApprove,
			protocol.CanUseClouds,
		),
		Requirements: coreRules,
	},
	{
		Name: "fallback", Summary: "Moving to the next provider when one fails",
		Base: can(protocol.CanFallback), Extensions: can(protocol.CanStream), Requirements: fallbackRules,
	},
	{
		Name: "recovery", Summary: "Retries, waits, time limits and cancels",
		Base: can(protocol.CanRetry),
		Extensions: can(
			protocol.CanStream, protocol.CanFallback, protocol.CanLimitIdle, protocol.CanLimitTools, protocol.CanCancel,
			protocol.CanUseClouds,
		),
		Requirements: recoveryRules,
	},
	{
		Name: "context", Summary: "Staying within the model's window",
		Base: can(protocol.CanCompact), Requirements: contextRules,
		Extensions: can(protocol.CanFallback, protocol.CanSwitch, protocol.CanCancel, protocol.CanImages, protocol.CanUseClouds),
	},
	{
		Name: "valve", Summary: "The exact mid-turn breaker and its counters",
		Base: can(protocol.CanValve, protocol.CanCompact, protocol.CanState), Requirements: valveRules,
	},
	{
		Name: "replay", Summary: "Sending the history back exactly",
		Extensions:   can(protocol.CanFallback, protocol.CanImages, protocol.CanMarkCache, protocol.CanBigIntegers),
		Requirements: replayRules,
	},
	{
		Name: "switch", Summary: "Changing the model or the reasoning between prompts",
		Base: can(protocol.CanSwitch),
		Extensions: can(
			protocol.CanCancel, protocol.CanOptions, protocol.CanSessionOptions, protocol.CanState, protocol.CanCapEffort,
		),
		Requirements: switchRules,
	},
	{
		Name: "resume", Summary: "Coming back after a kill",
		Base: can(protocol.CanResume), Requirements: resumeRules,
		Extensions: can(
			protocol.CanFallback, protocol.CanCancel, protocol.CanCompact, protocol.CanValve, protocol.CanSwitch,
			protocol.CanImages, protocol.CanBigIntegers,
		),
	},
}
