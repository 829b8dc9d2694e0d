package bedrock

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/anthropic"
	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

var (
	// blockKinds are the keys of which a content block has one.
	blockKinds = []string{
		"text", "image", "document", "video", "audio", "toolUse", "toolResult", "guardContent", "cachePoint",
		"reasoningContent", "citationsContent", "searchResult",
	}
	imageFormats = []string{"gif", "jpeg", "png", "webp"}
)

// Decode implements dialect.Codec.
func (Codec) Decode(req *wire.Request, body jsontree.Value, p dialect.Provider) *dialect.Refusal {
	if req.Counting {
		body = body.Get("input").Get("converse")
	}
	refusal := cmp.Or(decodeSettings(req, body), decodeSystem(req, body.Get("system")))
	for i, message := range body.Get("messages").Items() {
		refusal = cmp.Or(refusal, decodeMessage(req, i, message))
	}
	switch {
	case refusal != nil:
		return refusal
	case len(req.Messages) == 0 || req.Messages[0].Role != wire.User && !isClaude(req.Model):
		return refuse(dialect.Shape, "A conversation must start with a user message. "+
			"Try again with a conversation that starts with a user message.")
	}
	if refusal := checkPairing(req, p); refusal != nil || !isClaude(req.Model) {
		return refusal
	}
	return PassedOn(anthropic.CheckForClaude(req, body.Get("additionalModelRequestFields").Get("thinking"), p))
}

func decodeSystem(req *wire.Request, system jsontree.Value) (refusal *dialect.Refusal) {
	if !system.Present() {
		return nil
	}
	var parts []wire.Part
	for i, block := range system.Items() {
		if block.Get("cachePoint").Present() {
			req.CacheMarkers = append(req.CacheMarkers, wire.CacheMarker{Path: indexed("system", i), Message: -1})
		}
		if text := block.Get("text"); text.IsString() && text.Str() == "" {
			refusal = unsatisfied(dialect.Shape, "system."+strconv.Itoa(i+1)+".member.text", notEmpty)
		}
		parts = dialect.AppendText(parts, block.Get("text").Str())
	}
	if dialect.AddSystem(req, system.Raw(), parts); !system.IsArray() {
		return refuse(dialect.Shape, "Malformed input request: expected a list at system.")
	}
	return refusal
}

func decodeMessage(req *wire.Request, i int, value jsontree.Value) (refusal *dialect.Refusal) {
	message := wire.Message{Role: wire.Role(value.Get("role").Str()), Path: indexed("messages", i), Raw: value.Raw()}
	if message.Role != wire.User && message.Role != wire.Assistant {
		return unsatisfied(dialect.Shape, "messages."+strconv.Itoa(i+1)+".member.role",
			"satisfy enum value set: [user, assistant]")
	}
	content := value.Get("content")
	if content.Len() == 0 {
		refusal = refuse(dialect.Shape, "The content field in the Message object at messages.%d is empty. "+
			"Add a ContentBlock object to the content field and try again.", i)
	}
	for j, block := range content.Items() {
		if block.Get("cachePoint").Present() {
			marker := wire.CacheMarker{Path: indexed(message.Path+".content", j), Message: len(req.Messages)}
			req.CacheMarkers = append(req.CacheMarkers, marker)
			continue
		}
		refusal = cmp.Or(refusal, checkBlock("messages."+strconv.Itoa(i)+".content."+strconv.Itoa(j), message.Role, block))
		message.Parts = append(message.Parts, decodeBlock(block)...)
	}
	req.Messages = append(req.Messages, message)
	return refusal
}

func decodeBlock(block jsontree.Value) []wire.Part {
	result := block.Get("toolResult")
	// The result of a built-in tool has a type, and sits beside its call.
	if !result.Present() || result.Get("type").Present() {
		return []wire.Part{readBlock(block)}
	}
	var content []wire.Part
	for _, inner := range result.Get("content").Items() {
		switch kind, value := member(inner); kind {
		case "text":
			content = dialect.AppendText(content, value.Str())
		case "json":
			content = dialect.AppendText(content, value.JSON())
		default:
			content = append(content, media(kind, value))
		}
	}
	failed := result.Get("status").Str() == "error"
	return dialect.ResultParts(wire.Part{ID: result.Get("toolUseId").Str(), IsError: failed}, content)
}

func checkBlock(at string, role wire.Role, block jsontree.Value) *dialect.Refusal {
	kind, value := member(block)
	_, unknown := block.Stranger(blockKinds...)
	switch {
	case unknown || kind == "":
		return refuse(dialect.Shape, "The ContentBlock object at %s must set one of the following keys: %s.",
			at, strings.Join(blockKinds, ", "))
	case kind == "text" && value.Str() == "":
		return refuse(dialect.Shape, "The text field in the ContentBlock object at %s is blank. "+
			"Add text to the text field, and try again.", at)
	case kind == "image" && !slices.Contains(imageFormats, value.Get("format").Str()):
		return unsatisfied(dialect.Shape, at+".image.format", "satisfy enum value set: [gif, jpeg, png, webp]")
	case kind == "toolUse" && !value.Get("input").IsObject():
		return refuse(dialect.Shape, "The format of the value at %s.toolUse.input is invalid. "+
			"Provide a json object for the field and try again.", at)
	case kind == "toolResult" && !value.Get("content").IsArray():
		return unsatisfied(dialect.Shape, at+".toolResult.content", "not be null")
	case kind == "toolResult" && value.Get("status").Str() == "error" && value.Get("content").Len() == 0:
		return refuse(dialect.Shape, "The content field at %s.toolResult cannot be empty when status value is error. "+
			"Add content and try again.", at)
	case (kind == "toolUse" || kind == "reasoningContent") && role == wire.User,
		kind == "toolResult" && role == wire.Assistant && !value.Get("type").Present():
		return refuse(dialect.Shape, "A %s message cannot contain the %s block at %s. Remove it and try again.",
			role, kind, at)
	}
	return nil
}

// member is the one field of a union that is set.
func member(union jsontree.Value) (kind string, value jsontree.Value) {
	for field := range union.Fields() {
		if field.Present() {
			return field.Key(), field
		}
	}
	return "", value
}

func media(kind string, value jsontree.Value) wire.Part {
	source := value.Get("source")
	part := wire.Part{
		Kind: wire.Media, Name: kind, Data: source.Get("bytes").Str(), URL: source.Get("s3Location").Get("uri").Str(),
	}
	if kind == "image" {
		part.MediaType = "image/" + value.Get("format").Str()
	}
	return part
}

func indexed(list string, i int) string { return list + "[" + strconv.Itoa(i) + "]" }

const notEmpty = "have length greater than or equal to 1"

// unsatisfied refuses a value that breaks a constraint of the API's schema.
func unsatisfied(rule dialect.Rule, path, constraint string) *dialect.Refusal {
	return refuse(rule, "1 validation error detected: Value at '%s' failed to satisfy constraint: Member must %s",
		path, constraint)
}
