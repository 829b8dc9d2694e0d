// Package instance makes up a JSON value that fits a schema, as a model would that had to give one.
package instance

import (
	"cmp"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
)

// The bounds keep a recursive or hostile schema from making a huge answer.
const (
	// richDepth is how deep optional content goes. Below it, values are the least that fit.
	richDepth = 8
	mostDepth = 40
	mostBytes = 1 << 20
	mostSteps = 100_000
)

var formats = map[string]string{
	"date-time": "2026-01-01T00:00:00Z", "date": "2026-01-01", "time": "00:00:00Z", "duration": "P1D",
	"email": "someone@example.com", "hostname": "example.com", "uri": "https://example.com/",
	"ipv4": "192.0.2.1", "ipv6": "2001:db8::1", "uuid": "00000000-0000-4000-8000-000000000000",
}

type maker struct {
	dialect.Buffer
	root  jsontree.Value
	text  string
	steps int
}

// Of returns a value that fits a JSON schema, or one in Gemini's form, with text in its free
// strings. With no schema it is an object that holds the text.
func Of(schema, text string) string {
	return from(cmp.Or(schema, `{"properties":{"answer":{"type":"string"}}}`), text)
}

// Arguments is Of for a tool's parameters, where no schema means no arguments.
func Arguments(schema, text string) string { return from(cmp.Or(schema, `{"type":"object"}`), text) }

func from(schema, text string) string {
	root, _ := jsontree.Parse([]byte(schema)) // It is part of a request that has been parsed.
	m := maker{root: root, text: text}
	m.value(root, 0, 0)
	return string(m.Bytes)
}

// value writes one value. nth tells the elements of an array apart, in case they must be unique.
func (m *maker) value(schema jsontree.Value, depth, nth int) {
	if m.steps++; depth > mostDepth || m.spent() {
		m.Raw("null")
		return
	}
	choices, options := items(cmp.Or(schema.Get("anyOf"), schema.Get("oneOf"))), items(schema.Get("enum"))
	switch all := items(schema.Get("allOf")); {
	case schema.Get("$ref").IsString():
		m.value(m.resolve(schema), depth+1, nth)
	case schema.Get("const").Raw() != nil:
		m.Raw(schema.Get("const").JSON())
	case len(options) > 0:
		m.Raw(options[nth%len(options)].JSON())
	case len(choices) > 0 && !schema.Get("properties").Present():
		at := slices.IndexFunc(choices, func(choice jsontree.Value) bool {
			return (typeOf(choice, false) == "null") == (depth > richDepth)
		})
		m.value(choices[max(at, 0)], depth+1, nth)
	case len(all) == 1 && !schema.Get("properties").Present():
		m.value(all[0], depth+1, nth)
	case len(all) > 0:
		m.object(append(all, schema), depth)
	default:
		m.typed(schema, depth, nth)
	}
}

func (m *maker) spent() bool { return m.steps > mostSteps || len(m.Bytes) > mostBytes }

func (m *maker) typed(schema jsontree.Value, depth, nth int) {
	switch kind := typeOf(schema, depth > richDepth); kind {
	case "object":
		m.object([]jsontree.Value{schema}, depth)
	case "array":
		m.array(schema, depth)
	case "integer", "number":
		m.Raw(strconv.FormatFloat(number(schema, kind == "integer", nth), 'f', -1, 64))
	case "boolean":
		m.Raw(strconv.FormatBool(nth%2 == 0))
	case "null":
		m.Raw("null")
	default:
		m.Str(m.string(schema, nth))
	}
}

// typeOf picks from a list of types: null only if that is wanted, or is all there is.
func typeOf(schema jsontree.Value, wantNull bool) string {
	kind := schema.Get("type").Str()
	for _, option := range schema.Get("type").Items() {
		if kind == "" || (kind == "null") != wantNull && (option.Str() == "null") == wantNull {
			kind = option.Str()
		}
	}
	switch {
	case kind == "" && schema.Get("properties").Present():
		return "object"
	case kind == "" && schema.Get("items").Present():
		return "array"
	}
	return strings.ToLower(kind)
}

// object writes the properties of all the schemas.
func (m *maker) object(schemas []jsontree.Value, depth int) {
	m.Raw("{")
	written := map[string]bool{}
	for _, schema := range schemas {
		if schema.Get("$ref").IsString() {
			schema = m.resolve(schema)
		}
		required := map[string]bool{}
		for _, name := range schema.Get("required").Items() {
			required[name.Str()] = true
		}
		for property := range schema.Get("properties").Fields() {
			if name := property.Key(); !written[name] && (required[name] || depth == 0) && !m.spent() {
				m.Comma(len(written)).Str(name).Raw(":")
				written[name] = true
				m.value(property, depth+1, 0)
			}
		}
	}
	m.Raw("}")
}

func (m *maker) array(schema jsontree.Value, depth int) {
	first := items(schema.Get("prefixItems"))
	length := max(len(first), int(bound(schema, "minItems", 0)))
	if length == 0 && depth <= richDepth && bound(schema, "maxItems", 1) > 0 {
		length = 1
	}
	m.Raw("[")
	for i := 0; i < length && !m.spent(); i++ {
		if m.Comma(i); i < len(first) {
			m.value(first[i], depth+1, 0)
		} else {
			m.value(schema.Get("items"), depth+1, i)
		}
	}
	m.Raw("]")
}

func (m *maker) string(schema jsontree.Value, nth int) string {
	if sample, found := formats[schema.Get("format").Str()]; found {
		return sample
	}
	least := int(min(bound(schema, "minLength", 0), mostBytes))
	if sample, found := matching(schema.Get("pattern").Str(), least); found {
		return sample
	}
	text := []rune(m.text)
	if nth > 0 {
		text = []rune(strconv.Itoa(nth) + " " + m.text)
	}
	most := int(max(0, min(bound(schema, "maxLength", mostBytes), mostBytes)))
	return string(text[:min(len(text), most)]) + strings.Repeat(".", max(0, least-len(text)))
}

// number is 1 if that is allowed, and otherwise the nearest that is.
func number(schema jsontree.Value, whole bool, nth int) float64 {
	low, high := bound(schema, "minimum", math.Inf(-1)), bound(schema, "maximum", math.Inf(1))
	above, below := bound(schema, "exclusiveMinimum", math.Inf(-1)), bound(schema, "exclusiveMaximum", math.Inf(1))
	step := cmp.Or(bound(schema, "multipleOf", 1), 1)
	least := max(math.Ceil(low/step), math.Floor(above/step)+1)
	most := min(math.Floor(high/step), math.Ceil(below/step)-1)
	if least > most && !whole {
		return (max(low, above) + min(high, below)) / 2
	}
	if n := step * min(max(1, least)+float64(nth), most); !math.IsInf(n, 0) {
		return n
	}
	return max(0, low)
}

// bound reads a number, which Gemini's form may give as a string.
func bound(schema jsontree.Value, name string, otherwise float64) float64 {
	n, err := strconv.ParseFloat(strings.Trim(schema.Get(name).JSON(), `"`), 64)
	if err == nil && math.Abs(n) < math.MaxFloat64 {
		return n
	}
	return otherwise
}

// resolve follows a reference within the root schema.
func (m *maker) resolve(schema jsontree.Value) jsontree.Value {
	target := m.root
	pointer, _ := url.PathUnescape(schema.Get("$ref").Str())
	for _, name := range strings.Split(pointer, "/")[1:] {
		if index, err := strconv.Atoi(name); err == nil && index >= 0 && index < target.Len() {
			target = items(target)[index]
		} else {
			target = target.Get(strings.NewReplacer("~1", "/", "~0", "~").Replace(name))
		}
	}
	return target
}

func items(array jsontree.Value) []jsontree.Value {
	var all []jsontree.Value
	for _, item := range array.Items() {
		all = append(all, item)
	}
	return all
}
