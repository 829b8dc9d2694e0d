package provider

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// assumeFinished makes a reply of what has come, as if the provider had ended it there.
func assumeFinished(d decoder) (Reply, error) {
	switch d := d.(type) {
	case *anthropicDecoder:
		d.stop = cmp.Or(d.stop, "end_turn")
		for _, b := range d.blocks {
			b.closed = true
		}
	case *bedrockDecoder:
		d.stop = cmp.Or(d.stop, "end_turn")
		for _, b := range d.blocks {
			b.closed = true
		}
	case *chatDecoder:
		d.stop = cmp.Or(d.stop, "stop")
	case *geminiDecoder:
		d.stop = cmp.Or(d.stop, "STOP")
	case *responsesDecoder:
		d.end = cmp.Or(d.end, &responsesEnd{Status: "completed"})
		for _, draft := range d.items {
			draft.assumeDone()
		}
	}
	return d.reply()
}

func (d *responsesDraft) assumeDone() {
	switch {
	case d.done:
	case d.item.Type == "function_call":
		d.item.Arguments = string(d.arguments)
	case d.item.Type == "message":
		d.item.Status = "completed"
		d.item.Content = []byte(`[{"type":"output_text","annotations":[],"text":` + string(private(string(d.text))) + `}]`)
	}
	d.done = true
}

func (d *responsesDecoder) collectArguments(kind string, index int, delta string) {
	if kind == "response.function_call_arguments.delta" {
		draft := d.draft(index)
		draft.arguments = append(draft.arguments, delta...)
	}
}

func hasStopReason(d decoder) bool {
	switch d := d.(type) {
	case *anthropicDecoder:
		return d.stop != ""
	case *bedrockDecoder:
		return d.stop != ""
	case *chatDecoder:
		return d.stop != ""
	}
	return false
}

func hasCall(parts []Part) bool {
	return slices.ContainsFunc(parts, func(p Part) bool { return p.Kind == Call })
}

// announceWholeCalls emits the finished parts of the reply so far, if a call is among them.
func announceWholeCalls(d decoder, emit func(Event)) {
	whole := wholeParts(d)
	for len(whole) > 0 && whole[len(whole)-1].Kind != Call {
		whole = whole[:len(whole)-1]
	}
	if len(whole) > 0 {
		emit(Event{Whole: whole})
	}
}

func wholeParts(d decoder) (whole []Part) {
	switch d := d.(type) {
	case *anthropicDecoder:
		for _, b := range d.blocks {
			if p, known := b.part(); known && b.closed && (p.Kind != Call || json.Valid(p.Arguments)) {
				whole = append(whole, p)
			}
		}
	case *bedrockDecoder:
		for _, b := range d.blocks {
			if p := b.part(); b.closed && p.Kind != "" && (p.Kind != Call || json.Valid(p.Arguments)) {
				whole = append(whole, p)
			}
		}
	case *chatDecoder:
		if len(d.reasoning) > 0 {
			whole = append(whole, Part{Kind: Reasoning, Text: string(d.reasoning)})
		}
		if len(d.text) > 0 {
			whole = append(whole, Part{Kind: Text, Text: string(d.text)})
		}
		for _, call := range d.calls {
			if json.Valid(call.Arguments) {
				whole = append(whole, call.Part)
			}
		}
	case *geminiDecoder:
		for _, draft := range d.parts {
			p := draft.Part
			p.Text = string(draft.text)
			whole = append(whole, p)
		}
	case *responsesDecoder:
		for _, index := range slices.Sorted(maps.Keys(d.items)) {
			draft := d.items[index]
			if p, err := draft.part(); err == nil && draft.done && draft.item.Status != "incomplete" {
				whole = append(whole, p)
			}
		}
		whole = replayable(whole)
	}
	return whole
}

func isErrorEvent(err error) bool {
	return err != nil && strings.HasPrefix(err.Error(), "error in the stream")
}

// counting counts the frames that were not errors.
type counting struct {
	decoder
	frames int
}

func (c *counting) frame(data []byte, emit func(Event)) error {
	err := c.decoder.frame(data, emit)
	if err == nil {
		c.frames++
	}
	return err
}

func markLate(err error, d decoder) {
	if failed, ok := errors.AsType[*Error](err); ok && isErrorEvent(err) {
		failed.Late = d.(*counting).frames > 0
	}
}

// isKnownEvent holds for the events that a plain client has a case for.
func isKnownEvent(d decoder, name string) bool {
	known := []string{
		"message_start", "message_delta", "message_stop", "content_block_", "response.created", "response.in_progress",
		"response.output_", "response.content_part.", "response.function_call_arguments.", "response.reasoning_",
		"response.refusal.", "response.completed", "response.incomplete", "response.failed",
		"contentBlock", "messageSt", "metadata",
	}
	return d.owns(name) && slices.ContainsFunc(known, func(start string) bool { return strings.HasPrefix(name, start) })
}

func classByPhrase(text string) protocol.ErrorClass {
	has := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(strings.ToLower(text), p) })
	}
	switch {
	case has("rate limit", "too many requests"):
		return protocol.ClassRateLimit
	case has("context length", "context window", "too long"):
		return protocol.ClassOverflow
	case has("quota", "billing"):
		return protocol.ClassQuota
	case has("api key", "unauthorized"):
		return protocol.ClassAuth
	case has("overloaded"):
		return protocol.ClassOverloaded
	}
	return ""
}

func truncatedID(id string) string {
	id = strings.Map(func(r rune) rune {
		if anthropicIDs.MatchString(string(r)) {
			return r
		}
		return '_'
	}, id)
	return id[:min(len(id), chatLongestID)]
}

// begunParts adds to the finished parts each call that is still under way, with no arguments.
func begunParts(d decoder) []Part {
	parts := wholeParts(d)
	begun := func(id, name string) {
		if name != "" && !slices.ContainsFunc(parts, func(p Part) bool { return p.CallID == id }) {
			parts = append(parts, Part{Kind: Call, CallID: id, Name: name, Arguments: []byte("{}")})
		}
	}
	switch d := d.(type) {
	case *anthropicDecoder:
		for _, b := range d.blocks {
			begun(b.ID, b.Name)
		}
	case *chatDecoder:
		for _, call := range d.calls {
			begun(call.CallID, call.Name)
		}
	case *responsesDecoder:
		for _, draft := range d.items {
			begun(draft.item.CallID, draft.item.Name)
		}
	}
	return parts
}
