package openai

import (
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
)

// CheckSchema refuses a function whose schema lacks a keyword that the service needs, or that strict mode does.
// It follows properties and items, and no references or choices.
// Compatible vendors take more, so only a model with OpenAI's kind of name is held to this.
func CheckSchema(model string, function jsontree.Value, param func() string) *dialect.Refusal {
	if !strings.HasPrefix(model, "gpt-") {
		return nil
	}
	context, flaw := flawIn(function.Get("parameters"), function.Get("strict").True(), true)
	if flaw == "" {
		return nil
	}
	return Refuse(dialect.Shape, param(), "invalid_function_parameters", "Invalid schema for function '%s': In context=(%s), %s",
		function.Get("name").Str(), strings.TrimSuffix(context, ", "), flaw)
}

// flawIn returns the first flaw, and the path to it.
func flawIn(schema jsontree.Value, strict, root bool) (context, flaw string) {
	switch kind, items := schema.Get("type").Str(), schema.Get("items"); {
	case kind == "array" && !items.Present():
		return "", "array schema missing items."
	case kind == "array":
		context, flaw = flawIn(items, strict, false)
		return "'items', " + context, flaw
	case kind != "object":
		return "", ""
	case root && !schema.Get("properties").Present() && !schema.Get("additionalProperties").Present():
		return "", "object schema missing properties."
	case strict && !schema.Get("additionalProperties").False():
		return "", "'additionalProperties' is required to be supplied and to be false."
	}
	for property := range schema.Get("properties").Fields() {
		if strict && !requires(schema, property.Key()) {
			return "", "'required' is required to be supplied and to be an array including every key in properties. " +
				"Missing '" + property.Key() + "'."
		}
		if context, flaw = flawIn(property, strict, false); flaw != "" {
			return "'properties', '" + property.Key() + "', " + context, flaw
		}
	}
	return "", ""
}

func requires(schema jsontree.Value, property string) bool {
	for _, name := range schema.Get("required").Items() {
		if name.Str() == property {
			return true
		}
	}
	return false
}
