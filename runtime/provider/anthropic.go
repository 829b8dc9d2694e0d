package provider

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/runtime/protocol"
)

const (
	anthropicVersion = "2026-10-21"
	// anthropicMaxTokens stands in for an unset output limit, which this dialect does not allow.
	anthropicMaxTokens = 8192
)

type anthropicBody struct {
	Model     string `json:"model"`
	MaxTokens int    `json:"max_tokens"`
	Stream    bool   `json:"stream"`
	// System is a string, or blocks if it has a cache marker.
	System       json.RawMessage     `json:"system,omitempty"`
	Tools        []anthropicTool     `json:"tools,omitempty"`
	ToolChoice   anthropicToolChoice `json:"tool_choice,omitzero"`
	Thinking     anthropicThinking   `json:"thinking,omitzero"`
	OutputConfig struct {
		Effort string `json:"effort"`
	} `json:"output_config,omitzero"`
	ServiceTier string             `json:"service_tier,omitempty"`
	Messages    []anthropicMessage `json:"messages"`
}

type anthropicTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	InputSchema json.RawMessage `json:"input_schema"`
}

type anthropicToolChoice struct {
	Type   string `json:"type"`
	Serial bool   `json:"disable_parallel_tool_use"`
}

type anthropicThinking struct {
	Type    string `json:"type"`
	Display string `json:"display,omitempty"`
}

type anthropicMessage struct {
	Role    protocol.Role    `json:"role"`
	Content []anthropicBlock `json:"content"`
}

// anthropicBlock is a content block, or a delta to one.
type anthropicBlock struct {
	Type string `json:"type"`
	Text string `json:"text,omitempty"`
	// Thinking is a pointer because a signed block needs the field even when it is empty.
	Thinking    *string         `json:"thinking,omitempty"`
	Signature   string          `json:"signature,omitempty"`
	Data        string          `json:"data,omitempty"`
	ID          string          `json:"id,omitempty"`
	Name        string          `json:"name,omitempty"`
	Input       json.RawMessage `json:"input,omitempty"`
	PartialJSON string          `json:"partial_json,omitempty"`
	ToolUseID   string          `json:"tool_use_id,omitempty"`
	// Content is a string, a list of blocks, or the object that a built-in tool returned.
	Content          json.RawMessage `json:"content,omitempty"`
	EncryptedContent string          `json:"encrypted_content,omitempty"`
	IsError          bool            `json:"is_error,omitempty"`
	StopReason       string          `json:"stop_reason,omitempty"`
	Source           anthropicSource `json:"source,omitzero"`
	CacheControl     json.RawMessage `json:"cache_control,omitempty"`
}

type anthropicSource struct {
	Type string `json:"type"`
	protocol.Image
}

func anthropicRequest(req Request) wireRequest {
	body := anthropicBody{
		Model: req.Provider.Model.ID, Stream: true, System: anthropicContent(req.System, nil),
		MaxTokens: cmp.Or(req.Options.MaxOutputTokens, anthropicMaxTokens),
	}
	for _, t := range req.Tools {
		body.Tools = append(body.Tools, anthropicTool{t.Name, t.Description, t.Parameters})
	}
	if parallel := parallelCalls(req); parallel != nil && !*parallel {
		body.ToolChoice = anthropicToolChoice{Type: "auto", Serial: true}
	}
	if tier := req.Options.ServiceTier; tier == "auto" || tier == "standard_only" {
		body.ServiceTier = tier
	}
	body.Thinking, body.OutputConfig.Effort = anthropicReasoning(req.Reasoning)
	if answersStrippedStep(req.Messages) {
		body.Thinking = anthropicThinking{Type: "disabled"}
	}
	for _, m := range withAcceptedIDs(req.Messages, anthropicIDs.MatchString) {
		body.Messages = append(body.Messages, toAnthropic(m))
	}
	if req.Options.CacheMarkers {
		markForCache(&body, req.System)
	}
	header := map[string]string{"Authorization": bearer(req), "Anthropic-Version": anthropicVersion}
	return wireRequest{"/v1/messages", header, body}
}

var cacheMarker = json.RawMessage(`{"type":"ephemeral"}`)

// markForCache sets three of the four markers allowed. The system text's outlives a rebuild.
// The one at the end writes the cache, and the one where the previous request ended reads it,
// since the provider looks back only 20 blocks from a marker.
func markForCache(body *anthropicBody, system string) {
	if system != "" {
		body.System = private([]anthropicBlock{{Type: "text", Text: system, CacheControl: cacheMarker}})
	}
	left := 2
	for _, m := range slices.Backward(body.Messages) {
		if m.Role == protocol.RoleUser && left > 0 && len(m.Content) > 0 {
			m.Content[len(m.Content)-1].CacheControl = cacheMarker
			left--
		}
	}
}

// anthropicContent is a plain string unless there are images.
func anthropicContent(text string, images []protocol.Image) json.RawMessage {
	switch {
	case len(images) > 0 && strings.TrimSpace(text) == "":
		return private(anthropicBlocks("", images))
	case len(images) > 0:
		return private(anthropicBlocks(text, images))
	case text != "":
		return private(text)
	}
	return nil
}

func anthropicBlocks(text string, images []protocol.Image) (blocks []anthropicBlock) {
	if text != "" {
		blocks = append(blocks, anthropicBlock{Type: "text", Text: text})
	}
	for _, image := range images {
		blocks = append(blocks, anthropicBlock{Type: "image", Source: anthropicSource{"base64", image}})
	}
	return blocks
}

func anthropicReasoning(r protocol.Reasoning) (thinking anthropicThinking, effort string) {
	switch {
	case r.Effort == "none":
		return anthropicThinking{Type: "disabled"}, ""
	case r.Summary != "":
		thinking = anthropicThinking{Type: "adaptive", Display: "summarized"}
	case r.Effort != "":
		thinking = anthropicThinking{Type: "adaptive"}
	}
	if r.Effort == "minimal" {
		return thinking, "low"
	}
	return thinking, r.Effort
}

// answersStrippedStep holds for the one reply after a rebuild took the thinking out of the latest
// step. Some models refuse that thinking after a changed history, and others refuse the step
// without it unless thinking is off.
func answersStrippedStep(messages []Message) bool {
	for _, m := range slices.Backward(messages) {
		if m.Role == protocol.RoleAssistant {
			return m.Stripped
		}
	}
	return false
}

var anthropicIDs = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

func toAnthropic(m Message) anthropicMessage {
	out := anthropicMessage{Role: m.Role}
	if m.Role == protocol.RoleTool {
		out.Role = protocol.RoleUser
	}
	for _, p := range m.Parts {
		var block anthropicBlock
		switch p.Kind {
		case Text:
			// White space between other texts is taken back, but not when it is all that was said.
			if strings.TrimSpace(m.Text()) != "" {
				out.Content = append(out.Content, anthropicBlocks(p.Text, p.Images)...)
			}
			continue
		case Call:
			block = anthropicBlock{Type: "tool_use", ID: p.CallID, Name: p.Name, Input: p.Arguments}
		case Result:
			content := anthropicContent(p.Text, p.Images)
			block = anthropicBlock{Type: "tool_result", ToolUseID: p.CallID, Content: content, IsError: p.IsError}
		case Reasoning, Compaction:
			block = fromPrivate[anthropicBlock](p)
		}
		out.Content = append(out.Content, block)
	}
	return out
}
