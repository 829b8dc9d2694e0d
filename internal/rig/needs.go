package rig

import (
	"fmt"
	"slices"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Needs is what a plan asks of the subject and of the scheduler.
type Needs struct {
	// Capabilities are in the order of protocol.Capabilities.
	Capabilities []protocol.Capability
	// Summaries means that the case is about the requests in which a subject asks for a summary.
	Summaries bool
	// TwoSessions means that two sessions run at once in one process.
	TwoSessions bool
	// Timed means that the subject is held to a short limit, which a busy process could miss.
	Timed bool
	// Kills counts the times that the subject's process is killed.
	Kills int
	// ClosesPorts means that a provider will refuse connections.
	ClosesPorts bool
}

// Need adds capabilities beyond those that the setup and the steps imply.
func (p *Plan) Need(capabilities ...protocol.Capability) {
	p.needs.Capabilities = append(p.needs.Capabilities, capabilities...)
}

// Exempt says why the case, on this dialect, applies to no subject.
func (p *Plan) Exempt(reason string) { p.exemption = reason }

// NeedRecovery exempts the subjects that may end the prompt at a mishap, since they would never meet the next fault.
func (p *Plan) NeedRecovery(from protocol.Mishap) { p.promised = append(p.promised, from) }

func (p *Plan) needFor(i Interruption) {
	if i.During == DuringBackoff {
		p.Need(protocol.CanRetry)
	}
	p.needs.Summaries = p.needs.Summaries || i.During == DuringSummary
	switch i.Action {
	case Cancel:
		p.Need(protocol.CanCancel)
		p.needs.Timed = true
	case Watch:
		p.Need(protocol.CanStream)
		p.needs.Timed = true
	case TrySwitch:
		p.Need(protocol.CanSwitch)
	case Kill:
		p.setup.Saved = true
		p.needs.Kills++
	case Neighbour:
		p.needs.TwoSessions = true
	case Wedge:
		p.setup.ShortTools = true
	}
}

// Needs returns all that the plan needs.
func (p *Plan) Needs() Needs {
	needs := p.needs
	wanted := slices.Concat(needs.Capabilities, p.setup.needs())
	if needs.Summaries {
		wanted = append(wanted, protocol.CanCompact)
	}
	needs.Capabilities = slices.DeleteFunc(protocol.Capabilities(), func(c protocol.Capability) bool {
		return !slices.Contains(wanted, c)
	})
	needs.Timed = needs.Timed || p.setup.ShortIdle || p.setup.ShortTools
	needs.ClosesPorts = slices.ContainsFunc(stepsOf[Arm](p), func(a Arm) bool { return a.Fault.Name == refusedFault })
	return needs
}

// Chain gives the dialect of each entry of the chain, for a subject.
func (p *Plan) Chain(declared protocol.Declaration) []protocol.Dialect {
	chain := []protocol.Dialect{p.dialect}
	for _, fallback := range p.setup.Fallbacks {
		dialect := fallback.Dialect
		if fallback.SameBackend {
			dialect = p.dialect
		} else if dialect == "" {
			dialect = NextDialect(declared, chain[len(chain)-1])
		}
		chain = append(chain, dialect)
	}
	return chain
}

// Exemption says why the case does not apply to a subject, whatever its capabilities. It is empty if the case applies.
func (p *Plan) Exemption(declared protocol.Declaration) string {
	chain := p.Chain(declared)
	for _, dialect := range chain {
		if dialect != "" && !slices.Contains(declared.Dialects, dialect) {
			return fmt.Sprintf("the subject does not declare the %s dialect", dialect)
		}
	}
	if p.exemption != "" {
		return p.exemption
	}
	for _, mishap := range p.promised {
		failsAfterOutput := mishap == protocol.BrokenStream && declared.Policy.AfterOutput == protocol.FailPrompt
		if failsAfterOutput || !slices.Contains(declared.Policy.RecoversFrom, mishap) {
			return fmt.Sprintf("the subject does not declare that it always recovers from %s", mishap)
		}
	}
	for _, a := range stepsOf[Arm](p) {
		met := chain
		if a.Provider != EveryProvider {
			met = chain[slices.Index(ProviderNames(), a.Provider):][:1]
		}
		if !slices.ContainsFunc(met, func(d protocol.Dialect) bool { return d == "" || a.Fault.On(wire.Dialect(d)) }) {
			return fmt.Sprintf("%s does not occur on %s", a.Fault.Name, met[0])
		}
	}
	for _, cue := range stepsOf[Cue](p) {
		if part := cue.Script.misfit(chain); part != "" {
			return fmt.Sprintf("%s does not occur on %s", part, chain[0])
		}
	}
	// The driver never gives such a process a second session, so this declaration cannot be false.
	if p.needs.TwoSessions && declared.MaxSessions < 2 {
		return "the subject runs one session at a time"
	}
	return ""
}
