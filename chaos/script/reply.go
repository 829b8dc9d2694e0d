package script

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/turndrill/turndrill/fakes/wire"
)

// partOrder is how a model orders its output. "parts" gives any other order.
var partOrder = []wire.Kind{wire.Compaction, wire.Reasoning, wire.Text, wire.Call}

func (p *parser) reply(v value, r *rule) {
	if v.Kind == yaml.ScalarNode {
		r.reply = textReply(p.text(v))
		return
	}
	var reply wire.Reply
	var ordered []wire.Part
	known := p.partKeys(&reply.Parts)
	known["calls"] = func(v value) { reply.Parts = append(reply.Parts, each(p, v, p.call)...) }
	known["parts"] = func(v value) {
		for _, item := range p.list(v) {
			p.mapping(item, p.partKeys(&ordered))
		}
	}
	known["stop"] = func(v value) {
		reply.Stop = oneOf(p, v, "stop reason", wire.StopEnd, wire.StopCalls, wire.StopLength, wire.StopRefusal, wire.StopOther)
	}
	known["chunk_chars"] = func(v value) { reply.ChunkChars = p.number(v, 1) }
	known["interleave"] = func(v value) { reply.Interleave = p.flag(v) }
	known["verbatim"] = func(v value) { r.verbatim = p.flag(v) }
	known["call_ids"] = func(v value) { reply.NoCallIDs = !p.flag(v) }
	known["usage"] = func(v value) { r.estimateInput = p.usage(v, &reply) }
	if isFlow(v) && v.Kind == yaml.SequenceNode {
		p.fail(v.Node, "reply must be text or a mapping, and %s", needsQuotes)
	}
	for _, entry := range p.entries(v) {
		if isFlow(v) && known[entry.key] == nil && p.err == nil {
			p.fail(entry.keyAt, "%s; read as a mapping, this reply has the %v", needsQuotes, known.unknown(entry.key))
		}
	}
	p.mapping(v, known)
	if len(ordered) > 0 && len(reply.Parts) > 0 {
		p.fail(v.Node, "a reply with \"parts\" has all its content there")
	}
	slices.SortStableFunc(reply.Parts, func(a, b wire.Part) int {
		return slices.Index(partOrder, a.Kind) - slices.Index(partOrder, b.Kind)
	})
	reply.Parts = append(reply.Parts, ordered...)
	r.reply = reply
}

func (p *parser) partKeys(parts *[]wire.Part) keys {
	withText := func(kind wire.Kind) func(value) {
		return func(v value) { *parts = append(*parts, wire.Part{Kind: kind, Text: p.text(v)}) }
	}
	return keys{
		"text":       withText(wire.Text),
		"reasoning":  withText(wire.Reasoning),
		"compaction": withText(wire.Compaction),
		"call":       func(v value) { *parts = append(*parts, p.call(v)) },
		"redacted_reasoning": func(v value) {
			if p.flag(v) {
				*parts = append(*parts, wire.Part{Kind: wire.Reasoning, Redacted: true})
			}
		},
	}
}

func (p *parser) call(v value) wire.Part {
	call := wire.Part{Kind: wire.Call, Arguments: "{}"}
	v.key = "a call"
	p.mapping(v, keys{
		"name": func(v value) { call.Name = p.text(v) },
		"id":   func(v value) { call.ID = p.text(v) },
		"arguments": func(v value) {
			switch {
			case v.Kind == yaml.MappingNode:
				call.Arguments = string(p.appendJSON(nil, v))
			case v.ShortTag() == "!!str":
				call.Arguments = v.Value
			default:
				p.expected(v, "a mapping, or JSON text in quotes")
			}
		},
	})
	if call.Name == "" {
		p.fail(v.Node, "a call needs a name")
	}
	return call
}

// usage reports whether the input is left to the estimate.
func (p *parser) usage(v value, reply *wire.Reply) (estimateInput bool) {
	if v.Kind != yaml.MappingNode {
		if v.Value != "omit" {
			p.expected(v, "a mapping of counts, or omit")
		}
		reply.OmitUsage = true
		return false
	}
	usage := &wire.Usage{Input: -1}
	count := func(into *int, least int) func(value) { return func(v value) { *into = p.number(v, least) } }
	p.mapping(v, keys{
		"input": count(&usage.Input, 0), "cache_read": count(&usage.CacheRead, 0), "cache_write": count(&usage.CacheWrite, 0),
		"output": count(&usage.Output, 1), "reasoning": count(&usage.Reasoning, 0),
	})
	switch {
	case usage.Input >= 0 && usage.Input < usage.CacheRead+usage.CacheWrite:
		p.fail(v.Node, "input includes cached tokens, so it cannot be less than cache_read and cache_write together")
	case usage.Output > 0 && usage.Output < usage.Reasoning:
		p.fail(v.Node, "output includes reasoning, so it cannot be less")
	}
	reply.Usage = usage
	return usage.Input < 0
}
