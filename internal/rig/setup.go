package rig

import (
	"errors"
	"fmt"
	"slices"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Setup is what must be known before the session opens.
type Setup struct {
	// Window is that of the primary's first model, and SecondWindow that of the one to switch to.
	Window, SecondWindow int
	Fallbacks            []Fallback
	Squeeze              chaos.Squeeze
	MaxAttempts          int
	BackoffMS            int
	MaxContinuations     int
	// MaxSteps, unless zero, is a limit that a task can reach.
	MaxSteps int
	// ShortIdle and ShortTools make those limits short enough to reach.
	ShortIdle, ShortTools bool
	// LastingLimits keeps an overflow fault with a size, its Above, from being healed. A real limit does not go away.
	LastingLimits bool
	// Saved gives the session a state folder and a process that may be killed.
	Saved     bool
	Reasoning protocol.Reasoning
	// ProviderOptions and SessionOptions set every option that the primary's dialect has.
	ProviderOptions, SessionOptions bool
	// Approval, if set, makes one tool need approval, and is what the user says each time.
	Approval Decision
	// SlowApproval makes the user take longer over each decision than a tool may take.
	SlowApproval bool
	// ReasoningContent makes Chat providers issue reasoning_content and want it back.
	ReasoningContent bool
	// ResultsTogether makes Gemini refuse the results of one step if they come in several messages, as most models do.
	ResultsTogether bool
	// NoEmptyMessages makes Chat providers refuse a message with nothing in it, as strict vendors do.
	NoEmptyMessages bool
	// SchemaReferences moves a part of one tool's schema into its $defs, as schemas made from types have it.
	SchemaReferences bool
	// CacheMarkers asks the subject to mark requests for Anthropic's prompt cache.
	CacheMarkers bool
	// FirstModel, unless empty, is the id of the primary's first model.
	FirstModel string
	// SecondMaxEffort, unless empty, is the highest effort that the model to switch to takes.
	SecondMaxEffort string
}

// Fallback is a provider after the primary.
type Fallback struct {
	// Dialect defaults to the subject's next one, so that history must be translated.
	Dialect protocol.Dialect
	Window  int
	// SameBackend lists the primary's endpoint again.
	SameBackend bool
}

// ProviderNames are the names of the chain's entries, in order.
func ProviderNames() []string { return []string{"primary", "fallback", "third", "fourth"} }

func defaultSetup() Setup {
	return Setup{Window: chaos.DefaultWindow, MaxAttempts: 2, BackoffMS: 40, MaxContinuations: 50}
}

func (s Setup) validate() error {
	switch {
	case len(s.Fallbacks) >= maxProviders:
		return fmt.Errorf("a chain has at most %d providers", maxProviders)
	case s.Window <= 0 || s.SecondWindow < 0 || s.Squeeze.Window < 0:
		return errors.New("a window must be a positive number of tokens")
	case s.MaxAttempts < 1:
		return errors.New("at least one attempt must be allowed")
	}
	return nil
}

func (s Setup) needs() []protocol.Capability {
	var needs []protocol.Capability
	need := func(when bool, capability protocol.Capability) {
		if when {
			needs = append(needs, capability)
		}
	}
	need(len(s.Fallbacks) > 0, protocol.CanFallback)
	need(s.ShortIdle, protocol.CanLimitIdle)
	need(s.ShortTools, protocol.CanLimitTools)
	need(s.Approval != "", protocol.CanApprove)
	need(s.Saved, protocol.CanResume)
	need(s.ProviderOptions || s.Reasoning != protocol.Reasoning{}, protocol.CanOptions)
	need(s.SessionOptions, protocol.CanSessionOptions)
	need(s.CacheMarkers, protocol.CanMarkCache)
	need(s.SecondMaxEffort != "", protocol.CanCapEffort)
	return needs
}

// NextDialect is the one after the given dialect among those that a subject declares.
func NextDialect(declared protocol.Declaration, after protocol.Dialect) protocol.Dialect {
	spoken := slices.DeleteFunc(protocol.Dialects(), func(d protocol.Dialect) bool {
		return !slices.Contains(declared.Dialects, d)
	})
	if len(spoken) == 0 {
		return after
	}
	return spoken[(slices.Index(spoken, after)+1)%len(spoken)]
}
