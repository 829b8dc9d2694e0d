package probe

import (
	"maps"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
)

// aim tells the attempts at one request of the control from the program's other requests. It
// goes by their words, since requests may overlap, come in another order, or hold the time of day.
type aim struct {
	known  []landmark
	target int
	// claimed marks the known requests that this run has made.
	claimed []bool
}

// landmark is what is remembered of a request.
type landmark struct {
	request *timeline.Request
	words   map[string]bool
}

func wordsOf(request *wire.Request) map[string]bool {
	words := map[string]bool{request.Model: true, strings.Join(request.Tools, " "): true}
	for word := range strings.FieldsSeq(timeline.Content(request)) {
		words[word] = true
	}
	return words
}

func landmarks(requests []*timeline.Request) []landmark {
	known := make([]landmark, len(requests))
	for i, r := range requests {
		known[i] = landmark{r, wordsOf(r.Request)}
	}
	return known
}

func newAim(known []landmark, target *timeline.Request) *aim {
	a := &aim{known: known, claimed: make([]bool, len(known))}
	a.target = slices.IndexFunc(known, func(l landmark) bool { return l.request == target })
	// Of identical requests only the last will do, since any after it would look like retries.
	for i := a.target + 1; i < len(known); i++ {
		if calls(known[i].request) == calls(target) && maps.Equal(known[i].words, known[a.target].words) {
			a.target = i
		}
	}
	return a
}

// hits reports whether a request is an attempt at the target. call says whether the model's
// reply to it is the tool call.
func (a *aim) hits(request *wire.Request, call bool) bool {
	words := wordsOf(request)
	var nearest []int
	best := 0.0
	for i, l := range a.known {
		if calls(l.request) != call {
			continue
		}
		switch score := likeness(words, l.words); {
		case score > best:
			best, nearest = score, []int{i}
		case score == best:
			nearest = append(nearest, i)
		}
	}
	for _, i := range nearest {
		if !a.claimed[i] {
			a.claimed[i] = true
			return i == a.target
		}
	}
	return slices.Contains(nearest, a.target)
}

// likeness is the share of all their words that two requests have in common.
func likeness(a, b map[string]bool) float64 {
	shared := 0
	for word := range a {
		if b[word] {
			shared++
		}
	}
	return float64(shared) / float64(len(a)+len(b)-shared)
}

func calls(r *timeline.Request) bool { return len(r.Calls) > 0 }
