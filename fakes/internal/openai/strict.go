package openai

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
)

// CheckStrict refuses a function that asks for strict mode with a schema which that mode rules out.
// It follows properties and items, and no references or choices.
func CheckStrict(function jsontree.Value, param func() string) *dialect.Refusal {
	if !function.Get("strict").True() {
		return nil
	}
	flaw := looseness(function.Get("parameters"), "")
	if flaw == "" {
		return nil
	}
	return Refuse(dialect.Shape, param(), "invalid_function_parameters",
		"Invalid schema for function '%s': %s", function.Get("name").Str(), flaw)
}

func looseness(schema jsontree.Value, context string) (flaw string) {
	if items := schema.Get("items"); items.IsObject() {
		return looseness(items, context+"'items', ")
	}
	if schema.Get("type").Str() != "object" {
		return ""
	}
	where := "In context=(" + strings.TrimSuffix(context, ", ") + "), "
	if !schema.Get("additionalProperties").False() {
		return where + "'additionalProperties' is required to be supplied and to be false."
	}
	required := map[string]bool{}
	for _, name := range schema.Get("required").Items() {
		required[name.Str()] = true
	}
	for property := range schema.Get("properties").Fields() {
		if !required[property.Key()] {
			return fmt.Sprintf("%s'required' is required to be supplied and to be an array including "+
				"every key in properties. Missing '%s'.", where, property.Key())
		}
		flaw = cmp.Or(flaw, looseness(property, context+"'properties', '"+property.Key()+"', "))
	}
	return flaw
}
