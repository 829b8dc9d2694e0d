// Package nearest suggests what a mistyped name was meant to be.
package nearest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestCompared keeps the quadratic comparison quick on input of any size.
const longestCompared = 200

// A start of at least shortestStart bytes counts as startPenalty edits from the whole name.
const shortestStart, startPenalty = 6, 3

// Name returns the known name with the fewest edits from got, or "" if none is known.
func Name[S ~string](got string, known []S) S {
	got = strings.ToLower(got[:min(len(got), longestCompared)])
	var best S
	fewest := -1
	for _, name := range known {
		edits := levenshtein.ComputeDistance(got, strings.ToLower(string(name)))
		// The start of a long name is nearer to it than to a short name that has nothing to do with it.
		if len(got) >= shortestStart && len(name) > len(got) {
			edits = min(edits, levenshtein.ComputeDistance(got, strings.ToLower(string(name[:len(got)])))+startPenalty)
		}
		if fewest < 0 || edits < fewest {
			best, fewest = name, edits
		}
	}
	return best
}

// Unknown is the error for a name that is not among the known ones.
func Unknown[S ~string](kind, got string, known []S) error {
	if len(known) == 0 {
		return fmt.Errorf("unknown %s %q", kind, got)
	}
	return fmt.Errorf("unknown %s %q; the nearest is %q", kind, got, Name(got, known))
}
