package script

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

var headerName = regexp.MustCompile(`^[\w.-]+$`)

func parse(name, text string) (*Script, error) {
	p, s := &parser{name: name}, &Script{}
	root := p.document(text)
	if root == nil {
		p.fail(&yaml.Node{Line: 1}, "the script is empty; it needs \"rules\"")
		return nil, p.err
	}
	settings := &s.settings
	var drafts, stages []draft
	p.mapping(value{root, "the script", root}, keys{
		"keys":     func(v value) { settings.Keys = each(p, v, p.text) },
		"models":   func(v value) { settings.Models = each(p, v, p.model) },
		"dialects": func(v value) { settings.Dialects = each(p, v, p.dialect) },
		"window":   func(v value) { settings.Window = p.number(v, 1) },
		"strict":   func(v value) { settings.Strict = p.strict(v) },
		"rules":    func(v value) { drafts = each(p, v, p.rule) },
		"incident": func(v value) { stages = each(p, v, p.stage) },
	})
	s.rules = p.reachable(drafts, settings.Dialects)
	s.stages = p.reachableStages(stages, settings.Dialects, s.rules)
	for i, model := range settings.Models {
		if model.Window == 0 {
			settings.Models[i].Window = settings.Window
		}
	}
	if p.err != nil {
		return nil, p.err
	}
	return s, nil
}

func each[T any](p *parser, v value, read func(value) T) []T {
	var items []T
	for _, item := range p.list(v) {
		items = append(items, read(item))
	}
	return items
}

func (p *parser) dialect(v value) wire.Dialect { return oneOf(p, v, "dialect", wire.Dialects()...) }

func (p *parser) model(v value) (model fakes.Model) {
	if v.Kind == yaml.ScalarNode {
		return fakes.Model{ID: p.text(v)}
	}
	p.mapping(v, keys{
		"id":     func(v value) { model.ID = p.text(v) },
		"window": func(v value) { model.Window = p.number(v, 1) },
	})
	if model.ID == "" {
		p.fail(v.Node, "a model needs an id")
	}
	return model
}

func (p *parser) strict(v value) (strict fakes.Strict) {
	set := func(option *bool) func(value) { return func(v value) { *option = p.flag(v) } }
	p.mapping(v, keys{
		"reasoning_content":        set(&strict.ReasoningContent),
		"thought_signatures":       set(&strict.ThoughtSignatures),
		"thinking_kept":            set(&strict.ThinkingKept),
		"no_prefill":               set(&strict.NoPrefill),
		"prefix_binding":           set(&strict.PrefixBinding),
		"results_together":         set(&strict.ResultsTogether),
		"unique_results":           set(&strict.UniqueResults),
		"no_empty_messages":        set(&strict.NoEmptyMessages),
		"tool_settings_need_tools": set(&strict.ToolSettingsNeedTools),
		"object_arguments":         set(&strict.ObjectArguments),
		"output_in_window":         set(&strict.OutputInWindow),
		"no_tools_with_reasoning":  set(&strict.NoToolsWithReasoning),
	})
	return strict
}

func (p *parser) rule(v value) draft {
	r, replies := draft{rule: rule{reply: textReply(fakes.DefaultText)}, at: v.Node, dialects: wire.Dialects()}, false
	v.key = "a rule"
	conditions := p.conditions(&r)
	for _, entry := range p.entries(v) {
		if conditions[entry.key] != nil {
			p.fail(entry.keyAt, `%s is a condition; indent it under "when"`, entry.key)
		}
	}
	p.mapping(v, keys{
		"when": func(v value) {
			if !isNull(v.Node) {
				p.mapping(v, conditions)
			}
		},
		"times":   func(v value) { r.times = p.number(v, 1) },
		"reply":   func(v value) { p.reply(v, &r.rule); replies = true },
		"fault":   func(v value) { r.drafted = each(p, v, p.ruleFault) },
		"headers": func(v value) { r.header = p.header(v) },
	})
	if !replies && len(r.drafted) == 0 {
		p.fail(v.Node, "a rule needs a reply or a fault")
	}
	return r
}

func (p *parser) header(v value) http.Header {
	header := http.Header{}
	for _, entry := range p.entries(v) {
		name, text := http.CanonicalHeaderKey(entry.key), p.text(entry)
		switch {
		case !headerName.MatchString(name):
			p.fail(entry.keyAt, "%.60q is not a header name", entry.key)
		case slices.Contains([]string{"Content-Length", "Transfer-Encoding"}, name):
			p.fail(entry.keyAt, "the server sets %s itself", name)
		case strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\t' }):
			p.expected(entry, "text on one line")
		}
		header.Add(name, text)
	}
	return header
}
