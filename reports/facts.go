package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// fact is one labelled value about a run.
type fact struct{ Name, Value string }

func (s Subject) title() string {
	return strings.TrimSpace(cmp.Or(s.Name, "unnamed subject") + " " + s.Version)
}

// heading names the subject with the libraries under test.
func (s Subject) heading() string {
	if len(s.Libraries) == 0 {
		return s.title()
	}
	return s.title() + " (" + strings.Join(pairs(s.Libraries), ", ") + ")"
}

// supported lists the capabilities that are implemented in the given place.
func (s Subject) supported(where protocol.Support) []protocol.Capability {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Capabilities)), func(c protocol.Capability) bool { return s.Capabilities[c] != where })
}

// circumstances reads "certify, suite 1.2.0 (0123456789ab), seed 1, shard 2/4".
func (r *Report) circumstances() string {
	var parts []string
	add := func(when bool, part string) {
		if when {
			parts = append(parts, part)
		}
	}
	add(r.Command != "", r.Command)
	suite := strings.TrimSpace("suite " + r.Suite.Version)
	if r.Suite.Digest != "" {
		suite += fmt.Sprintf(" (%.12s)", strings.TrimPrefix(r.Suite.Digest, "sha256:"))
	}
	add(r.Suite != Suite{}, suite)
	add(true, fmt.Sprintf("seed %d", r.Seed))
	if r.Shard != nil {
		add(true, fmt.Sprintf("shard %d/%d", r.Shard.Index, r.Shard.Count))
	}
	add(r.Filtered, "filtered")
	add(r.Baselined, "with a baseline")
	add(r.FailOn != "" && r.FailOn != Minor, "failing on "+string(r.FailOn))
	add(r.Incomplete, "incomplete")
	return strings.Join(parts, ", ")
}

func pairs[K ~string, V any](m map[K]V) []string {
	var list []string
	for _, key := range slices.Sorted(maps.Keys(m)) {
		list = append(list, fmt.Sprintf("%s %v", key, m[key]))
	}
	return list
}

func joined[S ~string](list []S) string {
	words := make([]string, len(list))
	for i, word := range list {
		words[i] = string(word)
	}
	return strings.Join(words, ", ")
}
