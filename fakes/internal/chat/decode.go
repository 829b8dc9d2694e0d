package chat

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/internal/openai"
	"github.com/turndrill/turndrill/fakes/wire"
)

const longestID = 40

type decoder struct {
	dialect.Provider
	req *wire.Request
	// calls are those of the last assistant message, while only tool messages have followed it.
	calls    []wire.Part
	answered map[string]bool
	// room has space for one part of each message, which spares most of them an allocation.
	room []wire.Part
}

// Decode implements dialect.Codec. Unknown fields in messages pass, as they do at OpenAI.
func (Codec) Decode(req *wire.Request, body jsontree.Value, p dialect.Provider) *dialect.Refusal {
	refusal := decodeSettings(req, body, p.Strict)
	messages := body.Get("messages")
	count := messages.Len()
	switch {
	case !messages.IsArray():
		return cmp.Or(refusal, openai.WrongType("messages", "an array of objects", messages))
	case count == 0:
		return cmp.Or(refusal, openai.EmptyArray("messages"))
	}
	const mostPreallocated = 4096
	req.Messages = make([]wire.Message, 0, min(count, mostPreallocated))
	d := decoder{Provider: p, req: req, room: make([]wire.Part, cap(req.Messages))}
	for i, message := range messages.Items() {
		if message.Get("role").Str() != "tool" {
			refusal = cmp.Or(refusal, d.closeCalls())
		}
		refusal = cmp.Or(refusal, d.message(i, message))
	}
	return cmp.Or(refusal, d.closeCalls(), openai.CheckArguments(req, p.Strict))
}

func (d *decoder) message(i int, value jsontree.Value) *dialect.Refusal {
	message := wire.Message{Role: wire.User, Path: messagePath(i), Raw: value.Raw()}
	role, content := value.Get("role").Str(), value.Get("content")
	optional := role == "function" || role == "assistant" && hasMoreThanContent(value)
	var parts []wire.Part
	if i < len(d.room) {
		parts = d.room[i : i : i+1]
	}
	parts, refusal := appendContent(parts, message.Path, content, optional)
	if refusal != nil {
		return refusal
	}
	switch role {
	case "system", "developer":
		dialect.AddSystem(d.req, value.Raw(), parts)
		return nil
	case "user", "function":
		message.Parts = parts
	case "assistant":
		message.Role = wire.Assistant
		message.Parts, refusal = d.assistant(i, message.Path, value, parts)
	case "tool":
		id := value.Get("tool_call_id")
		message.Parts = dialect.ResultParts(wire.Part{ID: id.Str()}, parts)
		if refusal = d.answer(i, id); refusal == nil && len(message.Parts) > 1 {
			refusal = openai.Refuse(dialect.Shape, message.Path, "invalid_value", "Invalid '%s'. Image URLs are only allowed "+
				"for messages with role 'user', but this message with role 'tool' contains an image URL.", message.Path)
		}
	default:
		return openai.WrongValue(message.Path+".role", role, "system", "assistant", "user", "function", "tool", "developer")
	}
	if len(message.Parts) == 0 {
		message.Parts = nil
		if d.Strict.NoEmptyMessages && refusal == nil {
			refusal = openai.Refuse(dialect.Shape, "", "",
				"Invalid request: the message at position %d with role '%s' must not be empty", i, role)
		}
	}
	d.req.Messages = append(d.req.Messages, message)
	return cmp.Or(refusal, openai.CheckLength(content.Str(), message.Path, ".content"))
}

// messagePath makes one allocation, where joining strings would make two.
func messagePath(i int) string {
	path := append(make([]byte, 0, 32), "messages["...)
	return string(append(strconv.AppendInt(path, int64(i), 10), ']'))
}

func hasMoreThanContent(message jsontree.Value) bool {
	return message.Get("tool_calls").Present() || message.Get("function_call").Present() ||
		message.Get("refusal").Present() || message.Get("audio").Present()
}

func appendContent(parts []wire.Part, path string, content jsontree.Value, optional bool) ([]wire.Part, *dialect.Refusal) {
	switch {
	case !content.Present() && !optional:
		return nil, openai.Refuse(dialect.Shape, path+".content", "", "Invalid value for 'content': expected a string, got null.")
	case content.Present() && !content.IsString() && !content.IsArray():
		return nil, openai.WrongType(path+".content", "one of a string or array of objects", content)
	}
	parts = dialect.AppendText(parts, content.Str())
	for j, value := range content.Items() {
		switch kind := value.Get("type").Str(); kind {
		case "text", "refusal":
			if !value.Get(kind).IsString() {
				return nil, openai.WrongType(fmt.Sprintf("%s.content[%d].%s", path, j, kind), "a string", value.Get(kind))
			}
			parts = dialect.AppendText(parts, value.Get(kind).Str())
		case "image_url", "input_audio", "audio", "file":
			if kind == "image_url" && !value.Get(kind).IsObject() {
				return nil, openai.WrongType(fmt.Sprintf("%s.content[%d].image_url", path, j), "an object", value.Get(kind))
			}
			inner := value.Get(kind)
			address := cmp.Or(inner.Get("url").Str(), inner.Get("file_data").Str(), inner.Get("file_id").Str())
			parts = append(parts, dialect.MediaAt(kind, address))
		default:
			return nil, openai.WrongValue(fmt.Sprintf("%s.content[%d].type", path, j), kind, "text", "image_url", "input_audio", "refusal", "audio", "file")
		}
	}
	return parts, nil
}

func (d *decoder) assistant(i int, path string, value jsontree.Value, parts []wire.Part) ([]wire.Part, *dialect.Refusal) {
	reasoning := value.Get("reasoning_content").Str()
	if reasoning != "" {
		parts = append([]wire.Part{{Kind: wire.Reasoning, Text: reasoning}}, parts...)
	}
	calls := value.Get("tool_calls")
	if calls.IsArray() && calls.Len() == 0 {
		if _, sendsThem := d.Recall(emptyFieldsNote, ""); !sendsThem {
			return nil, openai.EmptyArray(path + ".tool_calls")
		}
	}
	firstCall := len(parts)
	var first *dialect.Refusal
	for j, value := range calls.Items() {
		call, refusal := d.call(value, func(field string) string { return fmt.Sprintf("%s.tool_calls[%d].%s", path, j, field) })
		if first = cmp.Or(first, refusal); first == nil && d.Strict.ReasoningContent && reasoning == "" {
			if _, needed := d.Recall(reasoningNote, call.ID); needed {
				first = openai.Refuse(dialect.Reasoning, "", "invalid_request_error",
					"Missing `reasoning_content` field in the assistant message at message index %d.", i)
			}
		}
		if d.answered == nil {
			d.answered = map[string]bool{}
		}
		d.answered[call.ID] = false
		parts = append(parts, call)
	}
	d.calls = parts[firstCall:]
	return parts, first
}

func (d *decoder) call(value jsontree.Value, param func(field string) string) (wire.Part, *dialect.Refusal) {
	id, name, arguments := value.Get("id"), value.Get("function").Get("name"), value.Get("function").Get("arguments")
	if custom := value.Get("custom"); custom.Present() {
		name, arguments = custom.Get("name"), custom.Get("input")
	}
	call := wire.Part{Kind: wire.Call, ID: id.Str(), Name: name.Str(), Arguments: arguments.Str(), Signature: signature(value)}
	switch {
	case !id.IsString():
		return call, openai.WrongType(param("id"), "a string", id)
	case !value.Get("type").IsString():
		return call, openai.Missing(param("type"))
	case call.Name == "":
		return call, openai.Missing(param("function.name"))
	case !arguments.IsString():
		return call, openai.WrongType(param("function.arguments"), "a string", arguments)
	case utf8.RuneCountInString(call.ID) > longestID && !d.IssuedID(call.ID):
		return call, openai.LongID(param("id"), call.ID, longestID)
	}
	return call, nil
}

func (d *decoder) answer(i int, value jsontree.Value) *dialect.Refusal {
	id := value.Str()
	param := func(field string) string { return fmt.Sprintf("messages.[%d].%s", i, field) }
	switch answered, called := d.answered[id]; {
	case !value.IsString():
		return openai.WrongType(fmt.Sprintf("messages[%d].tool_call_id", i), "a string", value)
	case len(d.calls) == 0:
		return openai.Refuse(dialect.Pairing, param("role"), "",
			"Invalid parameter: messages with role 'tool' must be a response to a preceeding message with 'tool_calls'.")
	case !called:
		return openai.Refuse(dialect.Pairing, param("tool_call_id"), "",
			"Invalid parameter: 'tool_call_id' of '%s' not found in 'tool_calls' of previous message.", id)
	case answered && d.Strict.UniqueResults:
		return openai.Refuse(dialect.Pairing, param("tool_call_id"), "", "Duplicate value for 'tool_call_id' of %s in message[%d]", id, i)
	}
	d.answered[id] = true
	return nil
}

// closeCalls checks, when the tool messages end, that each call had one.
func (d *decoder) closeCalls() *dialect.Refusal {
	var missing []string
	for _, call := range d.calls {
		if !d.answered[call.ID] {
			missing = append(missing, call.ID)
		}
	}
	for _, call := range d.calls {
		delete(d.answered, call.ID)
	}
	d.calls = nil
	if len(missing) == 0 {
		return nil
	}
	return openai.Refuse(dialect.Pairing, "messages", "", "An assistant message with 'tool_calls' must be followed by tool messages responding "+
		"to each 'tool_call_id'. The following tool_call_ids did not have response messages: %s", strings.Join(missing, ", "))
}
