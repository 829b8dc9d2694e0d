package gating

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/internal/inert"
	"github.com/turndrill/turndrill/reports"
)

// fact is one labelled value about a run.
type fact struct{ name, value string }

// identity lists what makes two runs comparable, always with the same names in the same order.
func identity(r *reports.Report) []fact {
	s := r.Subject
	facts := []fact{
		{"command", r.Command},
		{"suite version", r.Suite.Version},
		{"suite digest", r.Suite.Digest},
		{"subject", strings.TrimSpace(s.Name + " " + s.Version)},
		{"subject command", inert.Command(s.Command)},
		{"subject libraries", pairs(s.Libraries)},
		{"subject dialects", commas(set(words(s.Dialects)))},
		{"subject capabilities", pairs(s.Capabilities)},
		{"subject policy", encoded(s.Policy)},
		{"seed", strconv.FormatUint(r.Seed, 10)},
		{"--timeout-scale", strconv.FormatFloat(r.TimeoutScale, 'g', -1, 64)},
	}
	if r.TimeoutScale == 0 {
		facts[len(facts)-1].value = "not recorded"
	}
	// Whatever else a subject can declare counts too, with no list to keep up.
	rest := s.Declaration
	rest.Name, rest.Version, rest.Libraries, rest.Dialects, rest.Capabilities = "", "", nil, nil, nil
	rest.Policy = reports.Subject{}.Policy
	return append(facts, fact{"the rest of the subject's declaration", encoded(rest)})
}

func pairs[K, V ~string](m map[K]V) string {
	var list []string
	for _, key := range slices.Sorted(maps.Keys(m)) {
		list = append(list, string(key)+" "+string(m[key]))
	}
	return commas(list)
}

// encoded is for parts of a declaration, which came as JSON and so can be written as JSON.
func encoded(value any) string {
	data, _ := json.Marshal(value)
	return strings.ReplaceAll(string(data), `"`, "")
}
