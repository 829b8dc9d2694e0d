package script

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/encoding/json"
	"go.yaml.in/yaml/v4"

	"github.com/turndrill/turndrill/internal/nearest"
)

// parser keeps the first error, so that the code that reads a script need not check each value.
type parser struct {
	name string
	err  error
}

func (p *parser) fail(at *yaml.Node, format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("%s:%d: %s", p.name, at.Line, fmt.Sprintf(format, args...))
	}
}

// value is a node and the key that it stands under, which errors name.
type value struct {
	*yaml.Node
	key string
	// keyAt is the key's own node.
	keyAt *yaml.Node
}

func (p *parser) expected(v value, what string) {
	got := fmt.Sprintf("%.60q", v.Value)
	switch {
	case v.Kind == yaml.MappingNode:
		got = "a mapping"
	case v.Kind == yaml.SequenceNode:
		got = "a list"
	case isNull(v.Node):
		p.fail(v.Node, "%s has no value; give it %s", v.key, what)
	}
	p.fail(v.Node, "%s must be %s, but is %s", v.key, what, got)
}

// entries returns a mapping's values in order, with those of any "<<" merged in.
func (p *parser) entries(v value) []value {
	if v.Kind != yaml.MappingNode {
		p.expected(v, "a mapping of keys to values")
		return nil
	}
	var own, merged []value
	lines := map[string]int{}
	for pair := range slices.Chunk(v.Content, 2) {
		entry := value{pair[1], pair[0].Value, pair[0]}
		if pair[0].ShortTag() == "!!merge" {
			for _, source := range p.list(entry) {
				merged = append(merged, p.entries(source)...)
			}
			continue
		}
		if line, twice := lines[entry.key]; twice {
			p.fail(entry.keyAt, "the key %q is given twice; the first is on line %d", entry.key, line)
		}
		lines[entry.key] = entry.keyAt.Line
		own = append(own, entry)
	}
	for _, entry := range merged {
		if _, overridden := lines[entry.key]; !overridden {
			lines[entry.key] = entry.keyAt.Line
			own = append(own, entry)
		}
	}
	return own
}

// keys says how to read each key that a mapping may have.
type keys map[string]func(value)

func (k keys) unknown(key string) error {
	return nearest.Unknown("key", key, slices.Sorted(maps.Keys(k)))
}

func (p *parser) mapping(v value, known keys) {
	for _, entry := range p.entries(v) {
		if read, found := known[entry.key]; found {
			read(entry)
		} else if p.err == nil {
			p.fail(entry.keyAt, "in %s: %v", v.key, known.unknown(entry.key))
		}
	}
}

// list takes a lone value for a list of one.
func (p *parser) list(v value) []value {
	if isNull(v.Node) {
		return nil
	}
	if v.Kind != yaml.SequenceNode {
		return []value{v}
	}
	items := make([]value, len(v.Content))
	for i, n := range v.Content {
		items[i] = value{n, "an item of " + v.key, n}
	}
	return items
}

// needsQuotes is for JSON that was meant as text, which YAML reads as a mapping or a list.
const needsQuotes = `text that starts with { or [ needs quotes, as in '{"a": 1}'`

func isFlow(v value) bool { return v.Style&yaml.FlowStyle != 0 }

// text takes any scalar as it was typed, so that 42 and no need no quotes.
func (p *parser) text(v value) string {
	if isFlow(v) {
		p.fail(v.Node, "%s must be text, and %s", v.key, needsQuotes)
	} else if v.Kind != yaml.ScalarNode || isNull(v.Node) {
		p.expected(v, "text")
	}
	return v.Value
}

func (p *parser) number(v value, least int) int {
	n, err := strconv.ParseInt(strings.TrimSuffix(strings.ReplaceAll(v.Value, "_", ""), ".0"), 10, 32)
	if err != nil || int(n) < least {
		p.expected(v, fmt.Sprintf("a whole number from %d", least))
	}
	return int(n)
}

func (p *parser) flag(v value) bool {
	word := strings.ToLower(v.Value)
	if !slices.Contains([]string{"true", "yes", "false", "no"}, word) {
		p.expected(v, "true or false")
	}
	return word == "true" || word == "yes"
}

func oneOf[S ~string](p *parser, v value, kind string, known ...S) S {
	got := S(p.text(v))
	if !slices.Contains(known, got) && p.err == nil {
		p.fail(v.Node, "%v", nearest.Unknown(kind, string(got), known))
	}
	return got
}

// appendJSON keeps the order of keys and the spelling of numbers.
func (p *parser) appendJSON(out []byte, v value) []byte {
	switch tag := v.ShortTag(); {
	case v.Kind == yaml.MappingNode:
		out = append(out, '{')
		for i, entry := range p.entries(v) {
			out = append(json.AppendEscape(comma(out, i), entry.key, 0), ':')
			out = p.appendJSON(out, entry)
		}
		return append(out, '}')
	case v.Kind == yaml.SequenceNode:
		out = append(out, '[')
		for i, n := range v.Content {
			out = p.appendJSON(comma(out, i), value{n, v.key, n})
		}
		return append(out, ']')
	case tag == "!!null":
		return append(out, "null"...)
	case tag == "!!bool":
		return strconv.AppendBool(out, strings.EqualFold(v.Value, "true"))
	case tag == "!!int" || tag == "!!float":
		if _, err := strconv.ParseFloat(v.Value, 64); err != nil || !json.Valid([]byte(v.Value)) {
			p.fail(v.Node, "%.60s is not a JSON number; put it in quotes if it is text", v.Value)
		}
		return append(out, v.Value...)
	}
	return json.AppendEscape(out, v.Value, 0)
}

func comma(out []byte, i int) []byte {
	if i > 0 {
		return append(out, ',')
	}
	return out
}
