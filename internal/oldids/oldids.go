// Package oldids migrates the case ids that reports and baselines of the first release hold.
package oldids

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
)

//go:embed explore_ids_v1.txt
var firstExploreIDs string

var hashedExploreID = regexp.MustCompile(`^explore/(?:[a-z]+-\d+)?-([0-9a-f]{6})$`)

// Current migrates the id of an exploration finding that the first release wrote. It returns any other id
// as it is.
func Current(id string) string {
	match := hashedExploreID.FindStringSubmatch(id)
	if match == nil {
		return id
	}
	for line := range strings.Lines(firstExploreIDs) {
		if words := strings.Fields(line); words[0] != "#" && slices.Contains(words[1:], match[1]) {
			return "explore/" + words[0]
		}
	}
	return id
}
