package probe

import (
	"maps"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
)

// aim tells which request of the healthy run a request repeats. It goes by their words, since requests may overlap,
// come in another order, or hold the time of day.
type aim struct {
	known []landmark
	// answered marks the known requests that have had a reply with no fault in this job.
	answered []bool
}

// landmark is what is remembered of a request.
type landmark struct {
	words map[string]bool
	// reply is the outline of what it was answered.
	reply  string
	thread timeline.Thread
}

func wordsOf(request *wire.Request) map[string]bool {
	words := map[string]bool{request.Model: true, strings.Join(request.Tools, " "): true}
	for word := range strings.FieldsSeq(timeline.Content(request)) {
		words[word] = true
	}
	return words
}

// outline is the same for two replies of one rule. It leaves out the marker, which differs each time.
func outline(reply wire.Reply, marker string) string {
	var text strings.Builder
	for _, part := range reply.Parts {
		if part.Kind == wire.Call || part.Kind == wire.Text {
			text.WriteString(part.Name + strings.ReplaceAll(part.Text, marker, ""))
		}
	}
	return text.String()
}

func newAim(known []landmark) *aim { return &aim{known: known, answered: make([]bool, len(known))} }

// find returns the step, from 1, of the known request that is most like this one. Only those with the same outline
// of a reply count, if there are any. Of identical requests it takes the first that still lacks its answer.
func (a *aim) find(request *wire.Request, reply string) int {
	words := wordsOf(request)
	anyReply := !slices.ContainsFunc(a.known, func(l landmark) bool { return l.reply == reply })
	nearest, best := 0, -1.0
	for i, l := range a.known {
		if !anyReply && l.reply != reply {
			continue
		}
		score := likeness(words, l.words)
		if score > best || (score == best && a.answered[nearest] && (!a.answered[i] || maps.Equal(l.words, words))) {
			nearest, best = i, score
		}
	}
	return nearest + 1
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
