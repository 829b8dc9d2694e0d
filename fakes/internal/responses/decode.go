package responses

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/internal/openai"
	"github.com/turndrill/turndrill/fakes/wire"
)

const (
	resultItem    = "function_call_output"
	referenceItem = "item_reference"
	longestCallID = 64
)

// itemShape lists an item's fields, and those of them that must be strings.
type itemShape struct{ fields, required []string }

var itemShapes = map[string]itemShape{
	messageItem:    {[]string{"type", "id", "role", "content", "status", "phase"}, []string{"role"}},
	callItem:       {[]string{"type", "id", "call_id", "name", "arguments", "status", "namespace", "caller", "async"}, []string{"call_id", "name", "arguments"}},
	resultItem:     {[]string{"type", "id", "call_id", "output", "status", "name", "namespace", "caller"}, nil},
	reasoningItem:  {[]string{"type", "id", "summary", "content", "encrypted_content", "status"}, nil},
	compactionItem: {[]string{"type", "id", "encrypted_content", "created_by"}, []string{"encrypted_content"}},
	referenceItem:  {[]string{"type", "id"}, []string{"id"}},
}

// foreignTypes are other APIs' blocks. Any other unknown type is taken for a built-in tool's item.
var foreignTypes = map[string]bool{"text": true, "tool_use": true, "tool_result": true, "thinking": true, "function": true, "input_text": true, "output_text": true}

type decoder struct {
	dialect.Provider
	req *wire.Request
	// items are those of this request's input, with Part left empty.
	items []dialect.Item
	// unseen means that the history may hold calls which this server never saw.
	unseen bool
}

// Decode implements dialect.Codec.
func (Codec) Decode(req *wire.Request, body jsontree.Value, p dialect.Provider) *dialect.Refusal {
	d := decoder{Provider: p, req: req}
	refusal := decodeSettings(req, body)
	refusal = cmp.Or(refusal, d.resume(body.Get("previous_response_id").Str()))
	input := body.Get("input")
	switch {
	case input.IsString():
		req.Messages = append(req.Messages, wire.Message{
			Role: wire.User, Parts: dialect.AppendText(nil, input.Str()), Path: "input", Raw: input.Raw(),
		})
		refusal = cmp.Or(refusal, openai.CheckLength(input.Str(), "input"))
	case input.Present() && !input.IsArray():
		return cmp.Or(refusal, openai.WrongType("input", "one of a string or array of input items", input))
	case input.Len() == 0 && len(req.Messages) == 0 && !d.unseen && !body.Get("prompt").Present():
		return cmp.Or(refusal, openai.Missing("input"))
	}
	for i, value := range input.Items() {
		refusal = cmp.Or(refusal, d.item("input["+strconv.Itoa(i)+"]", value))
	}
	if p.Strict.ToolSettingsNeedTools && body.Get("tool_choice").Present() && len(req.Tools) == 0 {
		refusal = cmp.Or(refusal, openai.Refuse(dialect.Shape, "tool_choice", "",
			"A tool_choice was set on the request but no tools were specified."))
	}
	return cmp.Or(refusal, openai.CheckToolChoice(req, body.Get("tool_choice")), openai.CheckArguments(req, p.Strict),
		checkItems(d.items, !req.Options.NoStore), checkPairing(req.Messages, d.unseen))
}

// resume fills in the history of a stored response, or of the request's conversation.
func (d *decoder) resume(previous string) *dialect.Refusal {
	id, path := previous, "previous_response_id"
	if id == "" {
		id, path = d.req.Options.Conversation, "conversation"
	}
	conversation, found := d.Conversations.Get(id)
	switch {
	case id == "":
		return nil
	// The fakes have no route that makes a conversation, so one that is new to them may hold anything.
	case !found && (previous == "" || d.Trusting):
		d.unseen = true
		return nil
	case !found:
		return openai.Refuse(dialect.Shape, path, "previous_response_not_found", "Previous response with id '%s' not found.", id)
	}
	dialect.AddSystem(d.req, nil, dialect.AppendText(nil, lastingSystem(conversation.Request)))
	for _, message := range conversation.Request.Messages {
		d.req.Messages = append(d.req.Messages, wire.Message{Role: message.Role, Parts: message.Parts, Path: path})
	}
	for _, item := range conversation.Output {
		d.req.Messages = append(d.req.Messages, wire.Message{Role: wire.Assistant, Parts: []wire.Part{item.Part}, Path: path})
		// It has no type here: it counts for duplicates, and its order is the server's own.
		d.items = append(d.items, dialect.Item{ID: item.ID})
	}
	// What was unseen then is unseen still.
	d.unseen = previous == "" || d.Trusting
	return nil
}

// lastingSystem is the system text that a later response inherits: all but the instructions.
func lastingSystem(req *wire.Request) string {
	if req.System == "" {
		return ""
	}
	body, _ := jsontree.Parse(req.Body) // It has been parsed before.
	return strings.TrimPrefix(strings.TrimPrefix(req.System, body.Get("instructions").Str()), "\n")
}

func (d *decoder) item(path string, value jsontree.Value) *dialect.Refusal {
	kind, id, role := value.Get("type").Str(), value.Get("id").Str(), value.Get("role").Str()
	switch {
	case kind == "" && role == "" && id != "":
		kind = referenceItem
	case kind == "":
		kind = messageItem
	}
	if refusal := checkShape(path, kind, id, value); refusal != nil {
		return refusal
	}
	stored, isStored := d.Items.Get(id)
	message := wire.Message{Role: wire.Assistant, Path: path, Raw: value.Raw()}
	var refusal *dialect.Refusal
	switch {
	case kind == referenceItem, kind == reasoningItem && id != "" && value.Get("encrypted_content").Str() == "":
		if !isStored && !d.Trusting {
			return d.notStored(id)
		}
		if !isStored {
			stored, d.unseen = dialect.Item{Part: wire.Part{Kind: wire.Media, Name: kind}}, true
		}
		kind, message.Parts = stored.Type, []wire.Part{stored.Part}
	case kind == messageItem:
		message.Parts, refusal = decodeMessage(path, role, value.Get("content"))
		if role != "assistant" {
			message.Role, kind = wire.User, role
		}
	case kind == callItem:
		call := readItem(value)
		message.Parts, refusal = []wire.Part{call}, d.checkCallID(path, call.ID)
	case kind == resultItem:
		message.Role = wire.User
		message.Parts, refusal = d.result(path, value)
	case kind == reasoningItem, kind == compactionItem:
		message.Parts, refusal = d.encrypted(wire.Kind(kind), value)
	case kind == "additional_tools":
		d.req.RawTools = slices.Concat(d.req.RawTools, value.Get("tools").Raw())
		return offer(d.req, path+".tools", "", value.Get("tools"))
	default:
		message.Parts = []wire.Part{readItem(value)}
		if kind == "tool_search_output" {
			refusal = offer(d.req, path+".tools", "", value.Get("tools"))
		}
		if strings.HasSuffix(kind, "_output") {
			message.Role = wire.User
		}
	}
	d.items = append(d.items, dialect.Item{ID: id, Type: kind, Follows: stored.Follows})
	if kind == "system" || kind == "developer" {
		dialect.AddSystem(d.req, value.Raw(), message.Parts)
	} else {
		d.req.Messages = append(d.req.Messages, message)
	}
	return refusal
}

func (d *decoder) result(path string, value jsontree.Value) ([]wire.Part, *dialect.Refusal) {
	callID := value.Get("call_id")
	content, refusal := decodeContent(path+".output", value.Get("output"), "input_text", "input_image", "input_file")
	switch {
	// The SDK makes call_id optional. An output that names its tool instead answers no call.
	case !callID.Present() && value.Get("name").Str() != "":
		return content, refusal
	case !callID.IsString():
		return nil, openai.WrongType(path+".call_id", "a string", callID)
	}
	return dialect.ResultParts(wire.Part{ID: callID.Str()}, content), cmp.Or(refusal, d.checkCallID(path, callID.Str()))
}

func checkShape(path, kind, id string, value jsontree.Value) *dialect.Refusal {
	shape, known := itemShapes[kind]
	switch {
	case foreignTypes[kind]:
		return openai.WrongValue(path+".type", kind, messageItem, callItem, resultItem, reasoningItem, compactionItem, referenceItem)
	case !known:
		return nil
	case kind == reasoningItem && !value.Get("summary").IsArray():
		return openai.WrongType(path+".summary", "an array of objects", value.Get("summary"))
	}
	for _, name := range shape.required {
		if !value.Get(name).IsString() {
			return openai.WrongType(path+"."+name, "a string", value.Get(name))
		}
	}
	for field := range value.Fields() {
		// OpenAI's own clients add fields of their own, such as internal_chat_message_metadata_passthrough.
		if name := field.Key(); !slices.Contains(shape.fields, name) && !strings.HasPrefix(name, "internal_") {
			return openai.Unknown(path + "." + name)
		}
	}
	if prefix := idPrefixes[kind]; id != "" && !strings.HasPrefix(id, prefix) {
		return openai.Refuse(dialect.ID, path+".id", "invalid_value", "Invalid '%s.id': '%s'. Expected an ID that begins with '%s'.", path, id, prefix)
	}
	return nil
}

func (d *decoder) checkCallID(path, id string) *dialect.Refusal {
	switch {
	case id == "":
		return openai.Refuse(dialect.ID, path+".call_id", "empty_string",
			"Invalid '%s.call_id': empty string. Expected a string with minimum length 1, but got an empty string instead.", path)
	case utf8.RuneCountInString(id) > longestCallID && !d.IssuedID(id):
		return openai.LongID(path+".call_id", id, longestCallID)
	}
	return nil
}

func (d *decoder) notStored(id string) *dialect.Refusal {
	rule, advice := dialect.ID, ""
	if strings.HasPrefix(id, idPrefixes[reasoningItem]) {
		rule = dialect.Reasoning
	}
	if d.req.Options.NoStore {
		advice = " Items are not persisted when `store` is set to false. Try again with `store` set to true, or remove this item from your input."
	}
	refusal := openai.Refuse(rule, "input", "", "Item with id '%s' not found.%s", id, advice)
	refusal.Error.Status = http.StatusNotFound
	return refusal
}

func (d *decoder) encrypted(kind wire.Kind, value jsontree.Value) ([]wire.Part, *dialect.Refusal) {
	part := readItem(value)
	part.Signature = strings.TrimPrefix(part.Signature, reencrypted)
	// The partial copy is taken, and stays marked, since the model's thoughts are not in it.
	issuedAs := strings.TrimPrefix(part.Signature, partial)
	if (part.Signature != "" || kind == wire.Compaction) && d.Verify(issuedAs, claim(kind)) != dialect.Valid {
		const shown = 4
		blob := part.Signature
		if len(blob) > 2*shown {
			blob = blob[:shown] + "..." + blob[len(blob)-shown:]
		}
		return nil, openai.Refuse(dialect.Reasoning, "", "invalid_encrypted_content",
			"The encrypted content %s could not be verified. Reason: Encrypted content could not be decrypted or parsed.", blob)
	}
	id := value.Get("id").Str()
	if issued, bound := d.Recall(itemNote, issuedAs); bound && id != "" && id != issued {
		return nil, openai.Refuse(dialect.Reasoning, "", "invalid_encrypted_content", "The encrypted content for item %s "+
			"could not be verified. Reason: Encrypted content item_id did not match the target item id.", id)
	}
	return []wire.Part{part}, nil
}
