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
	// Saved gives the session a state folder and a process that may be killed.
	Saved     bool
	Reasoning protocol.Reasoning
	// ProviderOptions and SessionOptions set every option that the primary's dialect has.
	ProviderOptions, SessionOptions bool
	// ReasoningContent makes Chat providers issue reasoning_content and want it back.
	ReasoningContent bool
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

// Dialect is the primary's dialect.
func (r *Rig) Dialect() protocol.Dialect { return r.options.Dialect }

// Timed reports whether the case, as prepared so far, holds the subject to a short limit.
func (r *Rig) Timed() bool { return r.timed || r.setup.ShortIdle || r.setup.ShortTools }

// Set changes the setup, and returns Unsupported if the subject cannot take the result.
func (r *Rig) Set(change func(*Setup)) error {
	if r.providers != nil {
		return errors.New("providers, windows, limits and options must be set before the first prompt or switch")
	}
	change(&r.setup)
	setup := r.setup
	switch {
	case len(setup.Fallbacks) >= maxProviders:
		return fmt.Errorf("a chain has at most %d providers", maxProviders)
	case setup.Window <= 0 || setup.SecondWindow < 0 || setup.Squeeze.Window < 0:
		return errors.New("a window must be a positive number of tokens")
	case setup.MaxAttempts < 1:
		return errors.New("at least one attempt must be allowed")
	}
	for _, fallback := range setup.Fallbacks {
		if fallback.Dialect != "" {
			if err := r.NeedDialect(fallback.Dialect); err != nil {
				return err
			}
		}
	}
	return r.Need(setup.needs()...)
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
	need(s.Saved, protocol.CanResume)
	need(s.ProviderOptions || s.Reasoning != protocol.Reasoning{}, protocol.CanOptions)
	need(s.SessionOptions, protocol.CanSessionOptions)
	return needs
}

// Dialects gives the dialect of each entry of the chain.
func (r *Rig) Dialects() []protocol.Dialect {
	chain := []protocol.Dialect{r.options.Dialect}
	for _, fallback := range r.setup.Fallbacks {
		dialect := fallback.Dialect
		if fallback.SameBackend {
			dialect = r.options.Dialect
		} else if dialect == "" {
			dialect = NextDialect(r.declared, chain[len(chain)-1])
		}
		chain = append(chain, dialect)
	}
	return chain
}

// NextDialect is the one after the given dialect among those that a subject declares.
func NextDialect(declared protocol.Declaration, after protocol.Dialect) protocol.Dialect {
	spoken := slices.DeleteFunc(protocol.Dialects(), func(d protocol.Dialect) bool { return !slices.Contains(declared.Dialects, d) })
	return spoken[(slices.Index(spoken, after)+1)%len(spoken)]
}

// modelIDs are real names, since libraries choose features by them.
func (r *Rig) modelIDs(dialect protocol.Dialect) [2]string {
	ids := map[protocol.Dialect][2]string{
		protocol.Anthropic:       {"claude-sonnet-4-6", "claude-opus-4-6"},
		protocol.OpenAIChat:      {"gpt-5-mini", "gpt-5"},
		protocol.OpenAIResponses: {"gpt-5-mini", "gpt-5"},
		protocol.Gemini:          {"gemini-3-flash-preview", "gemini-3-pro-preview"},
	}[dialect]
	copy(ids[:], r.declared.Models[dialect])
	if ids[0] == ids[1] {
		ids[1] += "-b"
	}
	return ids
}
