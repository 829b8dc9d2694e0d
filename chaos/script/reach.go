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
	at      *yaml.Node
	drafted []draftFault
	// dialects and noStream are what its conditions let through.
	dialects []wire.Dialect
	noStream bool
}

// reachable refuses a rule or a fault that can never act, since a test that counts on it would
// pass with nothing tested. No served dialects means all.
func (p *parser) reachable(drafts []draft, served []wire.Dialect) []rule {
	rules := make([]rule, len(drafts))
	for i, d := range drafts {
		rules[i] = p.finish(d, served, d.reply.Parts, "the rule's reply has no")
		if len(d.when) == 0 && d.times == 0 && i+1 < len(drafts) {
			spent := ""
			if slices.ContainsFunc(rules[i].faults, func(a chaos.Arming) bool { return !a.Endless() }) {
				spent = ", even once its faults are spent"
			}
			p.fail(drafts[i+1].at, "this rule is never reached: the rule on line %d answers every request%s; "+
				`move that one last, or give it "when" or "times"`, d.at.Line, spent)
		}
	}
	return rules
}

// reachableStages does the same for the incident, whose faults may strike the reply of any rule.
func (p *parser) reachableStages(drafts []draft, served []wire.Dialect, rules []rule) []rule {
	var parts []wire.Part
	for _, r := range rules {
		parts = append(parts, r.reply.Parts...)
	}
	if len(rules) == 0 {
		parts = textReply(fakes.DefaultText).Parts
	}
	stages := make([]rule, len(drafts))
	for i, d := range drafts {
		stages[i] = p.finish(d, served, parts, "no rule's reply has any")
		if stages[i].faults[0].Endless() && i+1 < len(drafts) {
			p.fail(drafts[i+1].at, "this fault is never reached: the one on line %d does not end", d.at.Line)
		}
	}
	return stages
}

// finish checks that a draft's faults can strike a reply made of those parts, and sets their waits.
func (p *parser) finish(d draft, served []wire.Dialect, parts []wire.Part, lacks string) rule {
	dialects := slices.DeleteFunc(d.dialects, func(dialect wire.Dialect) bool {
		return len(served) > 0 && !slices.Contains(served, dialect)
	})
	if len(dialects) == 0 {
		p.fail(d.at, "this rule can never match: it names no dialect that the script serves")
	}
	hasText := slices.ContainsFunc(parts, func(part wire.Part) bool {
		return part.Kind == wire.Text && part.Text != ""
	})
	hasCall := slices.ContainsFunc(parts, func(part wire.Part) bool { return part.Kind == wire.Call })
	for _, f := range d.drafted {
		never := func(format string, args ...any) { p.fail(f.at, f.Fault.Name+" can never strike: "+format, args...) }
		switch {
		case !slices.ContainsFunc(dialects, f.Fault.On):
			never("it occurs only on %v, and the rule matches only %v", f.Fault.Dialects, dialects)
		case f.Fault.StreamOnly && d.noStream:
			never("it needs a stream, and the rule matches only requests for none")
		case f.At == fakes.AtText && !hasText:
			never("it is placed at text, and %s text", lacks)
		case f.At.NeedsCall() && !hasCall:
			never("it is placed at %s, and %s call", f.At, lacks)
		}
		if f.wait != nil {
			streams := dialects
			// An error that is not in a stream always has headers to carry the wait.
			if d.noStream {
				streams = nil
			}
			var err error
			if f.Arming, err = f.Waiting(*f.wait, streams); err != nil {
				p.fail(f.at, "%v", err)
			}
		}
		d.faults = append(d.faults, f.Arming)
	}
	return d.rule
}
