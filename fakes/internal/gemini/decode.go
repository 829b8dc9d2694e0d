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
			return refuse(dialect.Shape, "Invalid JSON payload received. Unknown name %q at '%s': Cannot find field.", field.Key(), path)
		}
	}
	return nil
}

// Decode implements dialect.Codec. The server has read the model and streaming from the URL.
func (Codec) Decode(req *wire.Request, body jsontree.Value, p dialect.Provider) *dialect.Refusal {
	decodeSettings(req, body)
	for i, content := range list(get(body, "contents")) {
		message, refusal := decodeContent("contents["+strconv.Itoa(i)+"]", content, p)
		if refusal != nil {
			return refusal
		}
		req.Messages = append(req.Messages, message)
	}
	if len(req.Messages) == 0 {
		return refuse(dialect.Shape, "* GenerateContentRequest.contents: contents is not specified\n")
	}
	if p.Strict.NoPrefill && req.Messages[len(req.Messages)-1].Role == wire.Assistant {
		return refuse(dialect.Shape, "Requests ending with a model turn are not supported.")
	}
	if refusal := checkPairing(req.Messages, p.Strict.ResultsTogether); refusal != nil || !p.Strict.ThoughtSignatures {
		return refusal
	}
	return checkSigned(req.Messages)
}

func decodeSettings(req *wire.Request, body jsontree.Value) {
	config, tools := get(body, "generationConfig"), get(body, "tools")
	thinking := get(config, "thinkingConfig")
	req.Options = wire.Options{
		MaxOutputTokens: get(config, "maxOutputTokens").Int(),
		Effort:          strings.ToLower(get(thinking, "thinkingLevel").Str()),
		IncludeThoughts: get(thinking, "includeThoughts").True(),
		ToolsOff:        strings.EqualFold(get(get(get(body, "toolConfig"), "functionCallingConfig"), "mode").Str(), "none"),
		ServiceTier:     get(body, "serviceTier").Str(),
	}
	req.RawTools = tools.Raw()
	for _, tool := range list(tools) {
		for _, declaration := range list(get(tool, "functionDeclarations")) {
			req.Tools = append(req.Tools, declaration.Get("name").Str())
		}
	}
	if system := get(body, "systemInstruction"); system.Present() {
		var parts []wire.Part
		for _, part := range list(system.Get("parts")) {
			parts = dialect.AppendText(parts, part.Get("text").Str())
		}
		dialect.AddSystem(req, system.Raw(), parts)
	}
}

func decodeContent(path string, content jsontree.Value, p dialect.Provider) (wire.Message, *dialect.Refusal) {
	message := wire.Message{Role: wire.User, Path: path, Raw: content.Raw()}
	if refusal := checkFields(path, content, contentFields); refusal != nil {
		return message, refusal
	}
	switch strings.ToLower(content.Get("role").Str()) {
	case "model":
		message.Role = wire.Assistant
	case "user", "", "function", "tool":
	default:
		return message, refuse(dialect.Shape, "Please use a valid role: user, model.")
	}
	values := list(content.Get("parts"))
	if len(values) == 0 {
		return message, refuse(dialect.Shape, "* GenerateContentRequest.%s.parts: contents.parts must not be empty.\n", path)
	}
	for j, value := range values {
		part, refusal := decodePart(fmt.Sprintf("%s.parts[%d]", path, j), value)
		if refusal != nil {
			return message, refusal
		}
		if part.Signature, refusal = verify(get(value, "thoughtSignature").Str(), p); refusal != nil {
			return message, refusal
		}
		if part.Text != "" || (part.Kind != wire.Text && part.Kind != wire.Reasoning) {
			message.Parts = append(message.Parts, part)
		}
	}
	return message, nil
}

func decodePart(path string, value jsontree.Value) (wire.Part, *dialect.Refusal) {
	if refusal := checkFields(path, value, partFields); refusal != nil {
		return wire.Part{}, refusal
	}
	if call := get(value, "functionCall"); call.Present() {
		part := wire.Part{Kind: wire.Call, ID: call.Get("id").Str(), Name: call.Get("name").Str(), Arguments: call.Get("args").JSON()}
		return part, checkFunction(path+".function_call", call, "args", callFields)
	}
	if result := get(value, "functionResponse"); result.Present() {
		response := result.Get("response")
		part := wire.Part{Kind: wire.Result, ID: result.Get("id").Str(), Name: result.Get("name").Str(), Text: response.JSON(), IsError: response.Get("error").Present()}
		return part, checkFunction(path+".function_response", result, "response", responseFields)
	}
	for _, kind := range opaqueData {
		if get(value, kind).Present() {
			return wire.Part{Kind: wire.Media, Name: kind}, nil
		}
	}
	switch text := value.Get("text"); {
	case !text.IsString() && !get(value, "thoughtSignature").Present():
		return wire.Part{}, refuse(dialect.Shape, "* GenerateContentRequest.%s.data: required oneof field 'data' must have one initialized field\n", path)
	case value.Get("thought").True():
		return wire.Part{Kind: wire.Reasoning, Text: text.Str()}, nil
	default:
		return wire.Part{Kind: wire.Text, Text: text.Str()}, nil
	}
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
