package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream"
)

// object is JSON of any shape, since it is the shape that is being compared.
type object map[string]any

// field is a name in the objects at a path.
type field struct{ holder, name string }

// opaque are the fields whose content is the user's or the model's, and no part of the protocol.
var opaque = []string{"input", "args", "tools", "metadata", "format", "tool_choice"}

// objects reads a body, or the data of each event of a stream.
func objects(response []byte) []object {
	var whole object
	if json.Unmarshal(response, &whole) == nil {
		return []object{whole}
	}
	events := binaryEvents(response)
	if events != nil {
		return events
	}
	for line := range bytes.Lines(response) {
		var event object
		if data, found := bytes.CutPrefix(line, []byte("data:")); found && json.Unmarshal(data, &event) == nil {
			events = append(events, event)
		}
	}
	return events
}

// binaryEvents reads AWS's frames. A chunk gives the event inside it, and any other event gets its name as its type.
func binaryEvents(response []byte) (events []object) {
	for frames := bytes.NewReader(response); ; {
		message, err := eventstream.NewDecoder().Decode(frames, nil)
		if err != nil {
			return events
		}
		var chunk struct{ Bytes []byte }
		event := object{"type": fmt.Sprint(message.Headers.Get(":event-type"))}
		if json.Unmarshal(message.Payload, &chunk) == nil && chunk.Bytes != nil {
			message.Payload = chunk.Bytes
		}
		if json.Unmarshal(message.Payload, &event) == nil {
			events = append(events, event)
		}
	}
}

// walk visits the object and those inside it. A path names each object's type, where it has one.
func (o object) walk(path string, visit func(path string, o object)) {
	for _, label := range []string{"type", "object"} {
		if kind, labelled := o[label].(string); labelled {
			path += "(" + kind + ")"
		}
	}
	visit(path, o)
	for name, value := range o {
		elements, isList := value.([]any)
		if !isList {
			elements = []any{value}
		}
		for _, element := range elements {
			if inner, isObject := element.(map[string]any); isObject && !slices.Contains(opaque, name) {
				object(inner).walk(path+"."+name, visit)
			}
		}
	}
}

// telling are the fields by which events differ, on the dialects whose events have no type.
var telling = []string{
	"role", "content", "tool_calls", "finish_reason", "usage", "choices",
	"text", "thought", "thoughtSignature", "functionCall", "finishReason",
}

// order outlines a stream. A run of like events counts as one, since their number depends on how
// the text was cut up.
func order(events []object) string {
	var outline []string
	for _, event := range events {
		marks := event.marks()
		slices.Sort(marks)
		outline = append(outline, strings.Join(slices.Compact(marks), "+"))
	}
	return strings.Join(slices.Compact(outline), " ")
}

// marks are an event's type and the types of what it holds, or else the telling fields that are not empty.
func (o object) marks() []string {
	if kind, typed := o["type"].(string); typed {
		marks := []string{kind}
		for _, value := range o {
			if inner, _ := value.(map[string]any); inner["type"] != nil {
				marks = append(marks, fmt.Sprint(inner["type"]))
			}
		}
		return marks
	}
	var marks []string
	o.walk("", func(_ string, inner object) {
		for _, name := range telling {
			if list, isList := inner[name].([]any); inner[name] != nil && inner[name] != "" && (!isList || len(list) > 0) {
				marks = append(marks, name)
			}
		}
	})
	return marks
}
