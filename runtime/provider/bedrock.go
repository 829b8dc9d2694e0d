package provider

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/runtime/protocol"
)

const bedrockLongestID = 64

type bedrockBody struct {
	System     []bedrockBlock `json:"system,omitempty"`
	ToolConfig struct {
		Tools []bedrockTool `json:"tools"`
	} `json:"toolConfig,omitzero"`
	Inference struct {
		MaxTokens int `json:"maxTokens"`
	} `json:"inferenceConfig,omitzero"`
	ServiceTier bedrockType `json:"serviceTier,omitzero"`
	// Claude holds the settings that Converse has no field for, in Anthropic's own form.
	Claude struct {
		Thinking     anthropicThinking `json:"thinking,omitzero"`
		OutputConfig struct {
			Effort string `json:"effort"`
		} `json:"output_config,omitzero"`
	} `json:"additionalModelRequestFields,omitzero"`
	Messages []bedrockMessage `json:"messages"`
}

type bedrockType struct {
	Type string `json:"type"`
}

type bedrockTool struct {
	Spec struct {
		Name        string `json:"name"`
		Description string `json:"description,omitempty"`
		InputSchema struct {
			JSON json.RawMessage `json:"json"`
		} `json:"inputSchema"`
	} `json:"toolSpec"`
}

type bedrockMessage struct {
	Role    protocol.Role  `json:"role"`
	Content []bedrockBlock `json:"content"`
}

// bedrockBlock is a content block. One field is set.
type bedrockBlock struct {
	Text       string          `json:"text,omitempty"`
	Image      bedrockImage    `json:"image,omitzero"`
	ToolUse    bedrockCall     `json:"toolUse,omitzero"`
	ToolResult bedrockResult   `json:"toolResult,omitzero"`
	Reasoning  json.RawMessage `json:"reasoningContent,omitempty"`
	CachePoint bedrockType     `json:"cachePoint,omitzero"`
}

type bedrockImage struct {
	Format string `json:"format"`
	Source struct {
		Bytes string `json:"bytes"`
	} `json:"source"`
}

type bedrockCall struct {
	ID    string          `json:"toolUseId"`
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`
}

type bedrockResult struct {
	ID      string         `json:"toolUseId"`
	Content []bedrockBlock `json:"content"`
	Status  string         `json:"status,omitempty"`
}

func bedrockRequest(req Request) wireRequest {
	body := bedrockBody{System: bedrockBlocks(req.System, nil)}
	body.Inference.MaxTokens = req.Options.MaxOutputTokens
	for _, t := range req.Tools {
		var tool bedrockTool
		tool.Spec.Name, tool.Spec.Description, tool.Spec.InputSchema.JSON = t.Name, t.Description, t.Parameters
		body.ToolConfig.Tools = append(body.ToolConfig.Tools, tool)
	}
	if tier := req.Options.ServiceTier; tier == "flex" || tier == "priority" {
		body.ServiceTier.Type = tier
	}
	if strings.Contains(req.Provider.Model.ID, "anthropic.") {
		body.Claude.Thinking, body.Claude.OutputConfig.Effort = anthropicReasoning(req.Reasoning)
		if answersStrippedStep(req.Messages) {
			body.Claude.Thinking = anthropicThinking{Type: "disabled"}
		}
	}
	// Bedrock allows dots and colons too, but Claude behind it does not.
	accepts := func(id string) bool { return len(id) <= bedrockLongestID && anthropicIDs.MatchString(id) }
	for _, m := range withAcceptedIDs(req.Messages, accepts) {
		body.Messages = append(body.Messages, toBedrock(m))
	}
	if req.Options.CacheMarkers {
		body.addCachePoints()
	}
	path := "/model/" + url.PathEscape(req.Provider.Model.ID) + "/converse-stream"
	return wireRequest{path, map[string]string{"Authorization": bearer(req), "Accept": eventStreamType}, body}
}

// addCachePoints marks the same three places as markForCache does on Anthropic.
func (b *bedrockBody) addCachePoints() {
	point, left := bedrockBlock{CachePoint: bedrockType{"default"}}, 2
	if len(b.System) > 0 {
		b.System = append(b.System, point)
	}
	for i, m := range slices.Backward(b.Messages) {
		if m.Role == protocol.RoleUser && left > 0 {
			b.Messages[i].Content = append(b.Messages[i].Content, point)
			left--
		}
	}
}

// bedrockBlocks leaves out blank text, which Bedrock refuses. It is never nil, as a result's content must be a list.
func bedrockBlocks(text string, images []protocol.Image) []bedrockBlock {
	blocks := []bedrockBlock{}
	if strings.TrimSpace(text) != "" {
		blocks = append(blocks, bedrockBlock{Text: text})
	}
	for _, image := range images {
		block := bedrockBlock{Image: bedrockImage{Format: strings.TrimPrefix(image.MediaType, "image/")}}
		block.Image.Source.Bytes = image.Data
		blocks = append(blocks, block)
	}
	return blocks
}

func toBedrock(m Message) bedrockMessage {
	out := bedrockMessage{Role: m.Role}
	if m.Role == protocol.RoleTool {
		out.Role = protocol.RoleUser
	}
	for _, p := range m.Parts {
		switch p.Kind {
		case Text:
			out.Content = append(out.Content, bedrockBlocks(p.Text, p.Images)...)
		case Call:
			out.Content = append(out.Content, bedrockBlock{ToolUse: bedrockCall{p.CallID, p.Name, p.Arguments}})
		case Result:
			result := bedrockResult{ID: p.CallID, Content: bedrockBlocks(p.Text, p.Images)}
			if p.IsError {
				result.Status = "error"
			}
			if p.IsError && len(result.Content) == 0 {
				result.Content = bedrockBlocks("The tool failed.", nil) // An error may not be empty.
			}
			out.Content = append(out.Content, bedrockBlock{ToolResult: result})
		case Reasoning, Compaction:
			out.Content = append(out.Content, bedrockBlock{Reasoning: p.Private})
		}
	}
	return out
}
