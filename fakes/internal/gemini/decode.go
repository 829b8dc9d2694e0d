package gemini

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

var (
	// opaqueData are the kinds of part that are accepted and kept as media, unread.
	opaqueData = []string{"inlineData", "fileData", "executableCode", "codeExecutionResult", "toolCall", "toolResponse", "audioTranscription"}
	partFields = append([]string{
		"text", "thought", "thoughtSignature", "functionCall", "functionResponse", "mediaResolution", "mediaProcessing",
		"partMetadata", "videoMetadata", "audioMetadata", "speechMetadata", "documentMetadata", "spreadsheetMetadata",
	}, opaqueData...)
	contentFields  = []string{"role", "parts"}
	callFields     = []string{"id", "name", "args", "partialArgs", "willContinue"}
	responseFields = []string{"id", "name", "response", "parts", "scheduling", "willContinue"}
)

// longestField is above the length of any real field name.
const longestField = 40

// camel gives a field's JSON name, since the API takes its snake_case name too.
func camel(name string) string {
	for {
		before, after, found := strings.Cut(name, "_")
		if !found || after == "" || len(name) > longestField {
			return name
		}
		name = before + strings.ToUpper(after[:1]) + after[1:]
	}
}

func get(object jsontree.Value, name string) jsontree.Value {
	for field := range object.Fields() {
		if camel(field.Key()) == name {
			return field
		}
	}
	return jsontree.Value{}
}

// list returns a repeated field, for which the API takes a lone object too.
func list(value jsontree.Value) []jsontree.Value {
	if value.IsObject() {
		return []jsontree.Value{value}
	}
	var items []jsontree.Value
	for _, item := range value.Items() {
		items = append(items, item)
	}
	return items
}

func checkFields(path string, object jsontree.Value, known []string) *dialect.Refusal {
	for field := range object.Fields() {
		if !slices.Contains(known, camel(field.Key())) {
			return unknownName(field.Key(), path)
		}
	}
	return nil
}

// Decode implements dialect.Codec. Route has read the model and streaming from the URL.
func (Codec) Decode(req *wire.Request, body jsontree.Value, p dialect.Provider) *dialect.Refusal {
	if req.Counting {
		body = cmp.Or(get(body, "generateContentRequest"), body)
	}
	refusal := decodeSettings(req, body)
	for i, content := range list(get(body, "contents")) {
		refusal = cmp.Or(refusal, decodeContent(req, "contents["+strconv.Itoa(i)+"]", content, p))
	}
	switch {
	case refusal != nil:
		return refusal
	case len(req.Messages) == 0:
		return refuse(dialect.Shape, "* GenerateContentRequest.contents: contents is not specified\n")
	case p.Strict.NoPrefill && req.Messages[len(req.Messages)-1].Role == wire.Assistant:
		return refuse(dialect.Shape, "Requests ending with a model turn are not supported.")
	}
	if refusal := checkPairing(req.Messages, p.Strict.ResultsTogether); refusal != nil || !p.Strict.ThoughtSignatures {
		return refusal
	}
	return checkSigned(req.Messages)
}

func decodeContent(req *wire.Request, path string, content jsontree.Value, p dialect.Provider) *dialect.Refusal {
	req.Messages = append(req.Messages, wire.Message{Role: wire.User, Path: path, Raw: content.Raw()})
	message, first := &req.Messages[len(req.Messages)-1], checkFields(path, content, contentFields)
	switch strings.ToLower(content.Get("role").Str()) {
	case "model":
		message.Role = wire.Assistant
	case "user", "", "function", "tool":
	default:
		first = cmp.Or(first, refuse(dialect.Shape, "Please use a valid role: user, model."))
	}
	values := list(content.Get("parts"))
	if len(values) == 0 && first == nil {
		return refuse(dialect.Shape, "* GenerateContentRequest.%s.parts: contents.parts must not be empty.\n", path)
	}
	for j, value := range values {
		parts, refusal := decodePart(fmt.Sprintf("%s.parts[%d]", path, j), value)
		signature, forged := verify(get(value, "thoughtSignature").Str(), p)
		switch first = cmp.Or(first, refusal, forged); {
		case len(parts) == 0:
		case parts[0].Text == "" && (parts[0].Kind == wire.Text || parts[0].Kind == wire.Reasoning):
			signLastText(req.Messages, signature)
		default:
			parts[0].Signature = signature
			message.Parts = append(message.Parts, parts...)
		}
	}
	return first
}

// signLastText gives the signature of an empty part to the text before it, which is what it signs.
// The SDKs keep each chunk of a stream as a content, so that text may be in the one before.
func signLastText(messages []wire.Message, signature string) {
	for _, message := range slices.Backward(messages[max(0, len(messages)-2):]) {
		if at := dialect.Last(message.Parts, wire.Text); at >= 0 && message.Role == wire.Assistant {
			message.Parts[at].Signature = cmp.Or(message.Parts[at].Signature, signature)
			return
		}
	}
}

// decodePart gives one part, or a result and the media inside it.
func decodePart(path string, value jsontree.Value) ([]wire.Part, *dialect.Refusal) {
	refusal := checkFields(path, value, partFields)
	if call := get(value, "functionCall"); call.Present() {
		part := wire.Part{Kind: wire.Call, ID: call.Get("id").Str(), Name: call.Get("name").Str()}
		part.Arguments = call.Get("args").JSON()
		return []wire.Part{part}, cmp.Or(refusal, checkFunction(path+".function_call", call, "args", callFields))
	}
	if result := get(value, "functionResponse"); result.Present() {
		refusal = cmp.Or(refusal, checkFunction(path+".function_response", result, "response", responseFields))
		return decodeResult(result), refusal
	}
	if part, found := decodeMedia(value); found {
		return []wire.Part{part}, refusal
	}
	switch text := value.Get("text"); {
	case !text.IsString() && !get(value, "thoughtSignature").Present():
		return nil, cmp.Or(refusal, refuse(dialect.Shape,
			"* GenerateContentRequest.%s.data: required oneof field 'data' must have one initialized field\n", path))
	case value.Get("thought").True():
		return []wire.Part{{Kind: wire.Reasoning, Text: text.Str()}}, refusal
	default:
		return []wire.Part{{Kind: wire.Text, Text: text.Str()}}, refusal
	}
}

func decodeResult(result jsontree.Value) []wire.Part {
	response, id := result.Get("response"), result.Get("id").Str()
	parts := []wire.Part{{
		Kind: wire.Result, ID: id, Name: result.Get("name").Str(), Text: response.JSON(),
		IsError: response.Get("error").Present(),
	}}
	for _, value := range list(result.Get("parts")) {
		if part, found := decodeMedia(value); found {
			part.ID = id
			parts = append(parts, part)
		}
	}
	return parts
}

func decodeMedia(value jsontree.Value) (wire.Part, bool) {
	for field := range value.Fields() {
		if kind := camel(field.Key()); field.Present() && slices.Contains(opaqueData, kind) {
			return wire.Part{
				Kind: wire.Media, Name: kind, MediaType: get(field, "mimeType").Str(),
				Data: toStandard.Replace(field.Get("data").Str()), URL: get(field, "fileUri").Str(),
			}, true
		}
	}
	return wire.Part{}, false
}

// checkFunction checks a call or a response, whose payload must be an object.
func checkFunction(path string, function jsontree.Value, payload string, fields []string) *dialect.Refusal {
	var refusal *dialect.Refusal
	if value := function.Get(payload); value.Present() && !value.IsObject() {
		refusal = refuse(dialect.Shape, "Invalid value at '%s.%s' (type.googleapis.com/google.protobuf.Struct)", path, payload)
	} else if function.Get("name").Str() == "" {
		refusal = refuse(dialect.Shape, "* GenerateContentRequest.%s.name: Name cannot be empty.\n", path)
	}
	return cmp.Or(checkFields(path, function, fields), refusal)
}
