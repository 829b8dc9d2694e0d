// Package gating holds what CI does with reports: baselines, --require, shards and their merge, and diffs.
package gating

import (
	"fmt"
	"slices"
	"strings"
)

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func words[S ~string](list []S) []string {
	converted := make([]string, len(list))
	for i, word := range list {
		converted[i] = string(word)
	}
	return converted
}

func commas[S ~string](list []S) string { return strings.Join(words(list), ", ") }

// set returns the words of all the lists in order, each once.
func set(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// without returns the words of list that are not in other.
func without(list, other []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(word string) bool { return slices.Contains(other, word) })
}
