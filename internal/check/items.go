package check

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/timeline"
)

// item is one part of a request's history, freed of how the dialect groups parts into messages.
type item struct {
	wire.Part
	role wire.Role
	path string
}

// itemsOf flattens a request, evening out what sound runtimes do differently: how text is
// split or merged, and the order of parallel results.
func (j *judge) itemsOf(request *wire.Request) []item {
	items := make([]item, 0, 2*len(request.Messages))
	for _, message := range request.Messages {
		start := len(items)
		for i, part := range message.Parts {
			next := item{Part: part, role: message.Role, path: fmt.Sprintf("%s part %d", message.Path, i)}
			switch {
			case part.Kind == wire.Media:
				// checkImages follows these, since each dialect has another place for a result's images.
			case part.Kind == wire.Reasoning && part.Signature == "":
				// Unsigned thoughts need not return. Where a vendor wants them, its fake refuses.
			case part.Kind == wire.Text && message.Role == wire.User:
				items = append(items, j.splitAtPrompts(next)...)
			case part.Kind == wire.Text && len(items) > 0 && last(items).Kind == wire.Text &&
				(len(items) > start || j.goesOn(last(items), part.Text)) && !j.areTwoReplies(last(items).Text, part.Text):
				joined := &items[len(items)-1]
				joined.Text += part.Text
				joined.Signature = max(joined.Signature, part.Signature)
			case part.Kind == wire.Text && strings.TrimSpace(part.Text) == "":
				// Blank text that the model gave need not return, and may.
			default:
				items = append(items, next)
			}
		}
	}
	sortResults(items)
	return items
}

// goesOn reports whether a text is the next piece of a reply, which on Responses may be a message of its own.
func (j *judge) goesOn(before item, text string) bool {
	return before.role == wire.Assistant && slices.ContainsFunc(j.Requests, func(r *timeline.Request) bool {
		return strings.HasPrefix(r.Text(), before.Text+text)
	})
}

// areTwoReplies reports whether each text is the whole of a good reply. One message may hold both.
func (j *judge) areTwoReplies(first, second string) bool {
	isReply := func(text string) bool {
		return slices.ContainsFunc(j.Requests, func(r *timeline.Request) bool {
			return r.Marker != "" && strings.HasPrefix(text, r.Marker) && r.Good() && r.Text() == text
		})
	}
	return isReply(first) && isReply(second)
}

// splitAtPrompts parts the user's own words from what the subject wrapped around them.
// A summary that quotes them stays whole.
func (j *judge) splitAtPrompts(text item) []item {
	markers := timeline.Markers(text.Text)
	if slices.ContainsFunc(markers, func(m timeline.Marker) bool { return m.Kind != timeline.MarkPrompt }) {
		return []item{text}
	}
	var items []item
	add := func(piece string) {
		if strings.TrimSpace(piece) != "" {
			items = append(items, item{Part: wire.Part{Kind: wire.Text, Text: piece}, role: wire.User, path: text.path})
		}
	}
	done := 0
	for _, marker := range markers {
		at := slices.IndexFunc(j.Prompts, func(p *timeline.Prompt) bool {
			return strings.HasPrefix(text.Text[marker.Index:], p.Text)
		})
		if at >= 0 {
			add(text.Text[done:marker.Index])
			add(j.Prompts[at].Text)
			done = marker.Index + len(j.Prompts[at].Text)
		}
	}
	add(text.Text[done:])
	return items
}

// sortResults puts each run of results in the order of their calls.
func sortResults(items []item) {
	callAt := map[string]int{}
	for i := 0; i < len(items); i++ {
		if items[i].Kind == wire.Call && items[i].ID != "" {
			callAt[items[i].ID] = i
		}
		start := i
		for items[start].Kind == wire.Result && i+1 < len(items) && items[i+1].Kind == wire.Result {
			i++
		}
		slices.SortStableFunc(items[start:i+1], func(a, b item) int { return callAt[a.ID] - callAt[b.ID] })
	}
}

// isNote reports whether an item is the subject's own words, with nothing of the case in them.
func (i item) isNote() bool { return i.Kind == wire.Text && len(timeline.Markers(i.Text)) == 0 }

// tokens leaves out reasoning, whose loss is not compaction.
func (i item) tokens() int {
	if i.Kind == wire.Reasoning {
		return 0
	}
	if i.Kind == wire.Call {
		if value, ok := timeline.ParseArguments(i.Arguments); ok {
			return fakes.EstimateTokens(fmt.Sprint(value))
		}
	}
	return fakes.EstimateTokens(i.Text + i.Arguments)
}

// shape is an item as a diff shows it.
type shape struct {
	Role      string `json:"role,omitempty"`
	Kind      string `json:"type,omitempty"`
	Name      string `json:"name,omitempty"`
	Text      string `json:"text,omitempty"`
	Signature string `json:"signature,omitempty"`
	Arguments any    `json:"arguments,omitempty"`
}

func (i item) shape() shape {
	s := shape{Role: string(i.role), Kind: string(i.Kind), Text: clip.Text(i.Text, 400),
		Signature: clip.Text(i.Signature, 40)}
	if i.Kind == wire.Call {
		s.Name = i.Name
		s.Arguments, _ = timeline.ParseArguments(i.Arguments)
	}
	return s
}

func (i item) String() string {
	switch i.Kind {
	case wire.Call:
		if markers := timeline.Markers(i.Arguments); len(markers) > 0 {
			return fmt.Sprintf("the call %s of %s", markers[0].Text, clip.Text(i.Name, 40))
		}
		return "the call of " + clip.Text(i.Name, 40)
	case wire.Result:
		return "the result " + quote(clip.Text(i.Text, 60))
	case wire.Text:
		return fmt.Sprintf("the %s's text %s", i.role, quote(clip.Text(i.Text, 60)))
	default:
		return "the model's " + string(i.Kind)
	}
}

// holdsResult accepts a result as it is, or as a string inside JSON, which Gemini requires.
// One that is itself JSON may go as its value. If wrapped, it may have words around it.
func holdsResult(observed, content string, wrapped bool) bool {
	if observed == content || (wrapped && strings.Contains(observed, content)) {
		return true
	}
	if strings.HasPrefix(content, "[") || strings.HasPrefix(content, "{") {
		if want, isJSON := timeline.ParseArguments(content); isJSON {
			if got, _ := timeline.ParseArguments(observed); holdsValue(got, want) {
				return true
			}
		}
	}
	if at := strings.IndexAny(observed, "[{"); wrapped && at > 0 && holdsResult(observed[at:], content, wrapped) {
		return true
	}
	for token := json.NewTokenizer([]byte(observed)); token.Next(); {
		if token.Kind().Class() == json.String && holdsResult(string(token.String()), content, wrapped) {
			return true
		}
	}
	return false
}

// holdsValue reports whether a JSON value is the wanted one, or is an object that wraps it.
func holdsValue(value, want any) bool {
	object, _ := value.(map[string]any)
	return reflect.DeepEqual(value, want) ||
		slices.ContainsFunc(slices.Collect(maps.Values(object)), func(member any) bool { return holdsValue(member, want) })
}
