package anthropic

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

const blankText = "messages: text content blocks must contain non-whitespace text"

// blockShape lists a content block's fields, and those of them that must be strings.
type blockShape struct{ fields, required []string }

var blockShapes = map[string]blockShape{
	"text":              {[]string{"type", "text", "citations", "cache_control"}, []string{"text"}},
	"tool_use":          {[]string{"type", "id", "name", "input", "caller", "toolset_name", "cache_control"}, []string{"id", "name"}},
	"tool_result":       {[]string{"type", "tool_use_id", "content", "is_error", "toolset_name", "cache_control"}, []string{"tool_use_id"}},
	"thinking":          {[]string{"type", "thinking", "signature"}, []string{"thinking", "signature"}},
	"redacted_thinking": {[]string{"type", "data"}, []string{"data"}},
	"compaction":        {[]string{"type", "content", "encrypted_content", "signature", "tool_changes", "cache_control"}, nil},
}

// opaqueBlocks are accepted and kept as media, unread. So is any server tool's result.
var opaqueBlocks = []string{
	"image", "document", "search_result", "container_upload", "server_tool_use", "mcp_tool_use",
	"mcp_tool_listing", "tool_addition", "tool_removal", "tool_reference", "fallback",
}

// block is a decoded content block and its place in the body.
type block struct {
	wire.Part
	message, index int
}

func (b block) path() string {
	return "messages." + strconv.Itoa(b.message) + ".content." + strconv.Itoa(b.index)
}

// turn is a run of messages in one role, which the API merges.
type turn struct {
	role wire.Role
	// first indexes Request.Messages.
	first  int
	blocks []block
}

// Decode implements dialect.Codec.
func (Codec) Decode(req *wire.Request, body jsontree.Value, p dialect.Provider) *dialect.Refusal {
	decodeSettings(req, body)
	if system := body.Get("system"); system.Present() {
		dialect.AddSystem(req, system.Raw(), looseContent(system))
	}
	turns, refusal := decodeMessages(req, body.Get("messages"))
	if body.Get("cache_control").Present() {
		req.CacheMarkers = append(req.CacheMarkers, wire.CacheMarker{Message: len(req.Messages) - 1})
	}
	refusal = cmp.Or(checkUnicode(req, body), checkHosted(req, body), checkSettings(req, body, p), checkTools(req, body), refusal)
	if refusal != nil {
		return refusal
	}
	if len(turns) == 0 {
		return refuse(dialect.Shape, "messages: at least one message is required")
	}
	if refusal := cmp.Or(checkPairing(turns, p), checkMarkers(req)); refusal != nil {
		return refusal
	}
	return checkTurns(req, turns, body.Get("thinking"), p)
}

func checkTurns(req *wire.Request, turns []turn, thinking jsontree.Value, p dialect.Provider) *dialect.Refusal {
	if p.Strict.NoPrefill && turns[len(turns)-1].role == wire.Assistant {
		return refuse(dialect.Shape,
			"This model does not support assistant message prefill. The conversation must end with a user message.")
	}
	return checkThinking(req, turns, thinking, p)
}

func decodeMessages(req *wire.Request, messages jsontree.Value) (turns []turn, first *dialect.Refusal) {
	last := messages.Len() - 1
	for i, message := range messages.Items() {
		role, path := message.Get("role").Str(), "messages["+strconv.Itoa(i)+"]"
		blocks, refusal := decodeMessage(i, role, message)
		if content := message.Get("content"); role == "assistant" && i < last && content.Len() == 0 && content.Str() == "" {
			refusal = cmp.Or(refusal, refuse(dialect.Shape,
				"messages.%d: all messages must have non-empty content except for the optional final assistant message", i))
		}
		first = cmp.Or(first, refusal)
		parts := make([]wire.Part, len(blocks))
		for j := range blocks {
			parts[j] = blocks[j].Part
		}
		if role == "system" {
			findMarkers(req, message.Get("content"), -1, path, ".content")
			dialect.AddSystem(req, message.Raw(), parts)
			continue
		}
		findMarkers(req, message.Get("content"), len(req.Messages), path, ".content")
		if n := len(turns); n > 0 && turns[n-1].role == wire.Role(role) {
			turns[n-1].blocks = append(turns[n-1].blocks, blocks...)
		} else {
			turns = append(turns, turn{wire.Role(role), len(req.Messages), blocks})
		}
		req.Messages = append(req.Messages, wire.Message{Role: wire.Role(role), Parts: parts, Path: path, Raw: message.Raw()})
	}
	return turns, first
}

func decodeMessage(i int, role string, message jsontree.Value) ([]block, *dialect.Refusal) {
	content := message.Get("content")
	if role != "user" && role != "assistant" && role != "system" {
		return nil, refuse(dialect.Shape, "messages.%d.role: Input should be 'user' or 'assistant'", i)
	}
	// System messages have settings of their own, which change from beta to beta.
	if role == "system" {
		return place(nil, looseContent(content), i, 0), nil
	}
	if name, found := message.Stranger("role", "content"); found {
		return nil, refuse(dialect.Shape, "messages.%d.%s: Extra inputs are not permitted", i, name)
	}
	if !content.IsString() && !content.IsArray() {
		return nil, refuse(dialect.Shape, "messages.%d.content: Input should be a valid list", i)
	}
	blocks := place(nil, dialect.AppendText(nil, content.Str()), i, 0)
	for j, value := range content.Items() {
		parts, refusal := decodeBlock(block{message: i, index: j}, wire.Role(role), value)
		if refusal != nil {
			return nil, refusal
		}
		blocks = place(blocks, parts, i, j)
	}
	substantial := slices.ContainsFunc(blocks, func(b block) bool { return isSubstantial(b.Part) })
	switch {
	case len(blocks) == 0 && role == "user":
		return nil, refuse(dialect.Shape, "messages.%d: user messages must have non-empty content", i)
	case len(blocks) > 0 && !substantial:
		return nil, refuse(dialect.Shape, blankText)
	}
	return blocks, nil
}

func place(blocks []block, parts []wire.Part, message, index int) []block {
	for _, part := range parts {
		blocks = append(blocks, block{part, message, index})
	}
	return blocks
}

func decodeBlock(at block, role wire.Role, value jsontree.Value) ([]wire.Part, *dialect.Refusal) {
	kind := value.Get("type").Str()
	if slices.Contains(opaqueBlocks, kind) || strings.HasSuffix(kind, "_tool_result") {
		return []wire.Part{media(kind, value)}, checkImage(at, value)
	}
	if refusal := checkBlock(at, role, kind, value); refusal != nil {
		return nil, refusal
	}
	var part wire.Part
	switch kind {
	case "text":
		part = wire.Part{Kind: wire.Text, Text: value.Get("text").Str()}
		if part.Text == "" {
			return nil, refuse(dialect.Shape, "messages: text content blocks must be non-empty")
		}
	case "tool_use":
		part = wire.Part{Kind: wire.Call, ID: value.Get("id").Str(), Name: value.Get("name").Str(), Arguments: value.Get("input").JSON()}
	case "tool_result":
		part = wire.Part{ID: value.Get("tool_use_id").Str(), IsError: value.Get("is_error").True()}
		var refusal *dialect.Refusal
		for _, inner := range value.Get("content").Items() {
			refusal = cmp.Or(refusal, checkImage(at, inner))
		}
		return dialect.ResultParts(part, looseContent(value.Get("content"))), refusal
	case "thinking":
		part = wire.Part{Kind: wire.Reasoning, Text: value.Get("thinking").Str(), Signature: value.Get("signature").Str()}
	case "redacted_thinking":
		part = wire.Part{Kind: wire.Reasoning, Signature: value.Get("data").Str(), Redacted: true}
	case "compaction":
		// Null content is a compaction that failed, which the service passes over.
		if !value.Get("content").Present() {
			return nil, nil
		}
		part = wire.Part{Kind: wire.Compaction, Text: value.Get("content").Str(), Signature: value.Get("encrypted_content").Str()}
		if part.Text == "" {
			return nil, refuse(dialect.Shape, "%s.compaction.content: String should have at least 1 character", at.path())
		}
	}
	return []wire.Part{part}, nil
}

func checkBlock(at block, role wire.Role, kind string, value jsontree.Value) *dialect.Refusal {
	shape, known := blockShapes[kind]
	if !known {
		return refuse(dialect.Shape, "%s: Input tag '%s' found using 'type' does not match any of the expected tags", at.path(), kind)
	}
	if name, found := value.Stranger(shape.fields...); found {
		return refuse(dialect.Shape, "%s.%s.%s: Extra inputs are not permitted", at.path(), kind, name)
	}
	for _, name := range shape.required {
		if !value.Get(name).IsString() {
			rule := dialect.Shape
			if name == "signature" {
				rule = dialect.Reasoning
			}
			return refuse(rule, "%s.%s.%s: Field required", at.path(), kind, name)
		}
	}
	switch {
	case kind == "tool_use" && !value.Get("input").IsObject():
		return refuse(dialect.Shape, "%s.tool_use.input: Input should be a valid dictionary", at.path())
	case kind == "tool_result" && role != wire.User:
		return refuse(dialect.Shape, "messages.%d: `tool_result` blocks can only be in `user` messages", at.message)
	case (kind == "tool_use" || strings.HasSuffix(kind, "thinking")) && role != wire.Assistant:
		return refuse(dialect.Shape, "messages.%d: `%s` blocks can only be in `assistant` messages", at.message, kind)
	}
	return nil
}

// looseContent reads system text or a result, where no strictness is attested.
func looseContent(content jsontree.Value) []wire.Part {
	parts := dialect.AppendText(nil, content.Str())
	for _, value := range content.Items() {
		if kind := value.Get("type").Str(); kind == "text" {
			parts = dialect.AppendText(parts, value.Get("text").Str())
		} else {
			parts = append(parts, media(kind, value))
		}
	}
	return parts
}

func media(kind string, block jsontree.Value) wire.Part {
	source := block.Get("source")
	part := wire.Part{Kind: wire.Media, Name: kind, URL: cmp.Or(source.Get("url").Str(), source.Get("file_id").Str())}
	if source.Get("type").Str() == "base64" {
		part.MediaType, part.Data = source.Get("media_type").Str(), source.Get("data").Str()
	}
	return part
}

var imageTypes = []string{"image/jpeg", "image/png", "image/gif", "image/webp"}

func checkImage(at block, value jsontree.Value) *dialect.Refusal {
	switch source := value.Get("source"); {
	case value.Get("type").Str() != "image" || source.Get("type").Str() != "base64":
	case !slices.Contains(imageTypes, source.Get("media_type").Str()):
		return refuse(dialect.Shape, "%s.image.source.base64.media_type: Input should be 'image/jpeg', 'image/png', "+
			"'image/gif' or 'image/webp'", at.path())
	case strings.HasPrefix(source.Get("data").Str(), "data:"):
		return refuse(dialect.Shape, "%s.image.source.base64: invalid base64 data", at.path())
	}
	return nil
}
