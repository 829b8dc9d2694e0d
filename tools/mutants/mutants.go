// Package mutants puts the suite to the test. A mutant is the reference runtime with one
// realistic bug, which the suite must fail. A variant differs from the reference in ways that
// do no harm, and the suite must pass it.
//
// All of them live in one binary that Build makes with `go build -overlay`, so the reference's
// source and the shipped binary hold no trace of them.
package mutants

import (
	"cmp"
	"slices"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// Mutant is a subject with one bug. Its command is the binary from Build, then Name.
type Mutant struct {
	Name, Bug string
	// Kind is the kind of finding that it must raise.
	Kind string
	// KindOn replaces Kind on the dialects where the same bug does another harm.
	KindOn map[protocol.Dialect]string
	// Requirements are those whose cases should catch it.
	Requirements []string
	// FoundBy are scenarios that exist to find this very bug, so each of them must catch it.
	// A broad bug fails most scenarios, and so cannot show that one does its own job.
	FoundBy []string
	// Dialects are those on which the bug can occur. None means all.
	Dialects []protocol.Dialect
	// FieldFault is the kind of publicly reported bug that it stands for, if any.
	FieldFault string
	// Liar means that its declaration, events or state claim what the wire does not show.
	Liar bool
	// Hangs means that it is caught only when the rig stops waiting, after more than a minute. Its shortcut is run with
	// a tenth of the time limits.
	Hangs bool

	patches []patch
}

// OccursOn lists the dialects on which the mutant must be caught.
func (m Mutant) OccursOn() []protocol.Dialect {
	if len(m.Dialects) == 0 {
		return protocol.Dialects()
	}
	return m.Dialects
}

// MustRaise is the kind of finding that catches the mutant on a dialect.
func (m Mutant) MustRaise(dialect protocol.Dialect) string { return cmp.Or(m.KindOn[dialect], m.Kind) }

// All returns every mutant, in the order of the profiles.
func All() []Mutant {
	return slices.Concat(
		outcomeMutants, toolMutants, approvalMutants, reportedMutants,
		streamMutants, cloudMutants, fallbackMutants, recoveryMutants,
		contextMutants, breakMutants, valveMutants, replayMutants, switchMutants, resumeMutants,
		shapeMutants, misreadingMutants, crossingMutants, reloadMutants,
		interruptionMutants, leftoverMutants, summaryMutants, contentMutants, vendorMutants, sessionMutants,
	)
}

// Variant is a sound subject. Its command is the binary from Build, then Name.
type Variant struct {
	Name string
	// Differences say how it departs from the reference.
	Differences []string
	// Uncertified are the profiles that need a capability which it does not declare.
	Uncertified []string

	patches []patch
}

const (
	anthropic = protocol.Anthropic
	chat      = protocol.OpenAIChat
	responses = protocol.OpenAIResponses
	gemini    = protocol.Gemini
	bedrock   = protocol.Bedrock
)

// notBedrock are the dialects that have server-sent events, a model list, and a way to ask for a wait.
var notBedrock = on(anthropic, chat, responses, gemini)

func breaks(requirements ...string) []string { return requirements }

func scenarios(ids ...string) []string { return ids }

type kindOn = map[protocol.Dialect]string

func on(dialects ...protocol.Dialect) []protocol.Dialect { return dialects }
