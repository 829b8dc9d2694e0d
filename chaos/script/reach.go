package script

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// draft is a rule with what it takes to tell whether it can ever act.
type draft struct {
	rule
	at       *yaml.Node
	faultsAt []*yaml.Node
	// dialects and noStream are what its conditions let through.
	dialects []wire.Dialect
	noStream bool
}

// reachable refuses a rule or a fault that can never act, since a test that counts on it would
// pass with nothing tested. No served dialects means all.
func (p *parser) reachable(drafts []draft, served []wire.Dialect) []rule {
	rules := make([]rule, len(drafts))
	for i, d := range drafts {
		rules[i] = d.rule
		d.dialects = slices.DeleteFunc(d.dialects, func(dialect wire.Dialect) bool {
			return len(served) > 0 && !slices.Contains(served, dialect)
		})
		if len(d.dialects) == 0 {
			p.fail(d.at, "this rule can never match: it names no dialect that the script serves")
		}
		for k, arming := range d.faults {
			p.checkStrikes(d.faultsAt[k], arming, d)
		}
		if len(d.when) == 0 && d.times == 0 && i+1 < len(drafts) {
			spent := ""
			if slices.ContainsFunc(d.faults, func(a chaos.Arming) bool { return a.Times > 0 }) {
				spent = ", even once its faults are spent"
			}
			p.fail(drafts[i+1].at, `this rule is never reached: the rule on line %d answers every request%s; move that one last, or give it "when" or "times"`,
				d.at.Line, spent)
		}
	}
	return rules
}

func (p *parser) checkStrikes(at *yaml.Node, arming chaos.Arming, d draft) {
	never := func(format string, args ...any) { p.fail(at, arming.Fault.Name+" can never strike: "+format, args...) }
	hasText := slices.ContainsFunc(d.reply.Parts, func(part wire.Part) bool { return part.Kind == wire.Text && part.Text != "" })
	hasCall := slices.ContainsFunc(d.reply.Parts, func(part wire.Part) bool { return part.Kind == wire.Call })
	switch {
	case !slices.ContainsFunc(d.dialects, arming.Fault.On):
		never("it occurs only on %v, and the rule matches only %v", arming.Fault.Dialects, d.dialects)
	case arming.Fault.StreamOnly && d.noStream:
		never("it needs a stream, and the rule matches only requests for none")
	case arming.At == fakes.AtText && !hasText:
		never("it is placed at text, and the rule's reply has no text")
	case (arming.At == fakes.AtArguments || arming.At == fakes.AtCall) && !hasCall:
		never("it is placed at %s, and the rule's reply has no call", arming.At)
	}
}
