package provider

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/runtime/protocol"
)

const chatLongestID = 40

// openAIOptions are the fields that both OpenAI dialects share.
type openAIOptions struct {
	Model             string `json:"model"`
	Stream            bool   `json:"stream"`
	ParallelToolCalls *bool  `json:"parallel_tool_calls,omitempty"`
	ServiceTier       string `json:"service_tier,omitempty"`
	PromptCacheKey    string `json:"prompt_cache_key,omitempty"`
}

func newOpenAIOptions(req Request) openAIOptions {
	o := openAIOptions{
		Model: req.Provider.Model.ID, Stream: true,
		ParallelToolCalls: parallelCalls(req), PromptCacheKey: req.Options.PromptCacheKey,
	}
	// These two are other vendors' words, which OpenAI refuses.
	if tier := req.Options.ServiceTier; tier != "standard" && tier != "standard_only" {
		o.ServiceTier = tier
	}
	return o
}

type chatBody struct {
	openAIOptions
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	MaxTokens int           `json:"max_completion_tokens,omitempty"`
	Effort    string        `json:"reasoning_effort,omitempty"`
	Tools     []chatTool    `json:"tools,omitempty"`
	Messages  []chatMessage `json:"messages"`
}

type chatTool struct {
	Type     string        `json:"type"`
	Function protocol.Tool `json:"function"`
}

type chatMessage struct {
	Role protocol.Role `json:"role"`
	// Content is null, a string, or a list of chatContent.
	Content    json.RawMessage `json:"content"`
	Reasoning  string          `json:"reasoning_content,omitempty"`
	ToolCalls  []chatCall      `json:"tool_calls,omitempty"`
	ToolCallID string          `json:"tool_call_id,omitempty"`
}

type chatContent struct {
	Type  string `json:"type"`
	Text  string `json:"text,omitempty"`
	Image struct {
		URL string `json:"url"`
	} `json:"image_url,omitzero"`
}

type chatCall struct {
	Index    int          `json:"index,omitempty"`
	ID       string       `json:"id"`
	Type     string       `json:"type"`
	Function chatFunction `json:"function"`
	// Extra is where Google's endpoint puts a signature, which it wants back.
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

type chatFunction struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

func chatRequest(req Request) wireRequest {
	body := chatBody{openAIOptions: newOpenAIOptions(req), MaxTokens: req.Options.MaxOutputTokens, Effort: req.Reasoning.Effort}
	body.StreamOptions.IncludeUsage = true
	for _, t := range req.Tools {
		body.Tools = append(body.Tools, chatTool{"function", t})
	}
	if req.System != "" {
		body.Messages = append(body.Messages, chatMessage{Role: "system", Content: private(req.System)})
	}
	for _, m := range withAcceptedIDs(req.Messages, chatAccepts) {
		body.Messages = append(body.Messages, toChat(m)...)
	}
	return wireRequest{"/chat/completions", map[string]string{"Authorization": bearer(req)}, body}
}

func chatAccepts(id string) bool { return len(id) <= chatLongestID }

func toChat(m Message) []chatMessage {
	var results []chatMessage
	var pictured []chatContent
	out := chatMessage{Role: m.Role}
	for _, p := range m.Parts {
		switch p.Kind {
		case Reasoning:
			out.Reasoning += p.Text
		case Call:
			call := chatCall{ID: p.CallID, Type: "function", Function: chatFunction{p.Name, string(p.Arguments)}}
			call.Extra = p.Private
			out.ToolCalls = append(out.ToolCalls, call)
		case Result:
			results = append(results, chatMessage{Role: m.Role, Content: private(p.Text), ToolCallID: p.CallID})
			if len(p.Images) > 0 {
				pictured = append(pictured, chatContents("The result of "+p.CallID+" has these images:", p.Images)...)
			}
		}
	}
	switch text := m.Text(); {
	case pictured != nil:
		// A tool's message takes only text, and nothing may come between the results of one step.
		return append(results, chatMessage{Role: protocol.RoleUser, Content: private(pictured)})
	case m.Role == protocol.RoleTool:
		return results
	case len(m.Images()) > 0:
		out.Content = private(chatContents(text, m.Images()))
	case text != "":
		out.Content = private(text)
	}
	return []chatMessage{out}
}

func chatContents(text string, images []protocol.Image) []chatContent {
	contents := []chatContent{{Type: "text", Text: text}}
	for _, image := range images {
		content := chatContent{Type: "image_url"}
		content.Image.URL = dataURL(image)
		contents = append(contents, content)
	}
	return contents
}

type chatChoice struct {
	Delta struct {
		Content   string     `json:"content"`
		Reasoning string     `json:"reasoning_content"`
		Refusal   string     `json:"refusal"`
		ToolCalls []chatCall `json:"tool_calls"`
	} `json:"delta"`
	FinishReason string `json:"finish_reason"`
}

// chatDraft is a call under way.
type chatDraft struct {
	index int
	Part
}

type chatDecoder struct {
	text, reasoning, refusal []byte
	calls                    []*chatDraft
	input                    int
	stop                     string
	done                     bool
}

func (d *chatDecoder) owns(string) bool { return false }

func (d *chatDecoder) finished() bool { return d.done }

func (d *chatDecoder) frame(data []byte, emit func(Event)) error {
	if d.done = d.done || string(data) == "[DONE]"; d.done {
		return nil
	}
	var f struct {
		Error   *json.RawMessage `json:"error"`
		Choices []chatChoice     `json:"choices"`
		Usage   struct {
			Prompt int `json:"prompt_tokens"`
		} `json:"usage"`
	}
	if err := parseFrame(data, &f); err != nil {
		return err
	}
	if f.Error != nil {
		return providerError(0, data)
	}
	d.input = cmp.Or(f.Usage.Prompt, d.input)
	for _, choice := range f.Choices {
		if d.add(choice) {
			emit(Event{Text: choice.Delta.Content})
		}
	}
	return nil
}

// add reports whether the choice held anything. Some gateways send empty ones as keepalives.
func (d *chatDecoder) add(c chatChoice) bool {
	d.text = append(d.text, c.Delta.Content...)
	d.reasoning = append(d.reasoning, c.Delta.Reasoning...)
	d.refusal = append(d.refusal, c.Delta.Refusal...)
	d.stop = cmp.Or(c.FinishReason, d.stop)
	for _, fragment := range c.Delta.ToolCalls {
		call := d.callOf(fragment)
		call.CallID, call.Name = cmp.Or(call.CallID, fragment.ID), cmp.Or(call.Name, fragment.Function.Name)
		call.Arguments = append(call.Arguments, fragment.Function.Arguments...)
		if len(fragment.Extra) > len("null") {
			call.Private = fragment.Extra
		}
	}
	return len(c.Delta.ToolCalls) > 0 || cmp.Or(c.Delta.Content, c.Delta.Reasoning, c.Delta.Refusal, c.FinishReason) != ""
}

// callOf finds the call that a fragment belongs to, or starts one.
func (d *chatDecoder) callOf(fragment chatCall) *chatDraft {
	next := &chatDraft{fragment.Index, Part{Kind: Call}}
	for _, call := range slices.Backward(d.calls) {
		id, name := cmp.Or(fragment.ID, call.CallID), cmp.Or(fragment.Function.Name, call.Name)
		// Some vendors number every call 0, so another id or name starts another call.
		if call.index == fragment.Index && id == call.CallID && (name == call.Name || call.Name == "") {
			// Some repeat the id as well. Then only a second object of arguments tells two calls apart.
			// An empty first object may be only a placeholder, and is not taken for a call.
			if !strings.HasPrefix(fragment.Function.Arguments, "{") || len(call.Arguments) <= 2 || !json.Valid(call.Arguments) {
				return call
			}
			if fragment.Function.Arguments == string(call.Arguments) {
				return next // the same call again, which must not run twice
			}
			next.CallID, next.Name = id, name
			break
		}
	}
	d.calls = append(d.calls, next)
	return next
}

func (d *chatDecoder) reply() (Reply, error) {
	if len(d.refusal) > 0 {
		return Reply{}, refused(string(d.refusal))
	}
	reply := Reply{InputTokens: d.input}
	switch d.stop {
	case "stop", "tool_calls":
	case "length":
		reply.Truncated = true
	case "content_filter":
		return Reply{}, refused(d.stop)
	default:
		return Reply{}, oddStop(d.stop)
	}
	if len(d.reasoning) > 0 {
		reply.Parts = append(reply.Parts, Part{Kind: Reasoning, Text: string(d.reasoning)})
	}
	if len(d.text) > 0 {
		reply.Parts = append(reply.Parts, Part{Kind: Text, Text: string(d.text)})
	}
	slices.SortStableFunc(d.calls, func(a, b *chatDraft) int { return cmp.Compare(a.index, b.index) })
	for _, call := range d.calls {
		reply.Parts = append(reply.Parts, call.Part)
	}
	return reply, nil
}
