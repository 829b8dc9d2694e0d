package subject

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// ignoredKeys describes the unknown keys of a declaration that has been accepted, and those of its policy.
func ignoredKeys(declaration []byte) []string {
	var top map[string]json.RawMessage
	var inner struct{ Policy map[string]json.RawMessage }
	if json.Unmarshal(declaration, &top) != nil || json.Unmarshal(declaration, &inner) != nil {
		return nil
	}
	topKeys, policyKeys := keysOf[protocol.Declaration](), keysOf[protocol.Policy]()
	return slices.Concat(
		unknownKeys(top, "at the top level", topKeys, "in policy", policyKeys),
		unknownKeys(inner.Policy, "in policy", policyKeys, "at the top level", topKeys),
	)
}

func unknownKeys(object map[string]json.RawMessage, here string, known []string, there string, knownThere []string) (notes []string) {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		// The decoder takes a key in any letter case.
		if slices.ContainsFunc(known, func(name string) bool { return strings.EqualFold(name, key) }) {
			continue
		}
		near := nearest.Name(key, slices.Concat(known, knownThere))
		advice := "the nearest known key is " + quote(near)
		if near == key {
			advice = "it belongs " + there
		} else if slices.Contains(knownThere, near) {
			advice += ", which belongs " + there
		}
		notes = append(notes, fmt.Sprintf("the key %s %s is ignored; %s", quote(key), here, advice))
	}
	return notes
}

func keysOf[T any]() (keys []string) {
	for field := range reflect.TypeFor[T]().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keys = append(keys, key)
	}
	return keys
}
