package provider

import (
	"cmp"
	"encoding/json"
	"slices"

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
	Role       protocol.Role `json:"role"`
	Content    *string       `json:"content"`
	Reasoning  string        `json:"reasoning_content,omitempty"`
	ToolCalls  []chatCall    `json:"tool_calls,omitempty"`
	ToolCallID string        `json:"tool_call_id,omitempty"`
}

type chatCall struct {
	Index    int          `json:"index,omitempty"`
	ID       string       `json:"id"`
	Type     string       `json:"type"`
	Function chatFunction `json:"function"`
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
		body.Messages = append(body.Messages, chatMessage{Role: "system", Content: &req.System})
	}
	for _, m := range withAcceptedIDs(req.Messages, chatAccepts) {
		body.Messages = append(body.Messages, toChat(m)...)
	}
	return wireRequest{"/chat/completions", map[string]string{"Authorization": bearer(req)}, body}
}

func chatAccepts(id string) bool { return len(id) <= chatLongestID }

func toChat(m Message) []chatMessage {
	var results []chatMessage
	out := chatMessage{Role: m.Role}
	for _, p := range m.Parts {
		switch p.Kind {
		case Reasoning:
			out.Reasoning += p.Text
		case Call:
			call := chatCall{ID: p.CallID, Type: "function", Function: chatFunction{p.Name, string(p.Arguments)}}
			out.ToolCalls = append(out.ToolCalls, call)
		case Result:
			results = append(results, chatMessage{Role: m.Role, Content: &p.Text, ToolCallID: p.CallID})
		}
	}
	if m.Role == protocol.RoleTool {
		return results
	}
	if text := m.Text(); text != "" {
		out.Content = &text
	}
	return []chatMessage{out}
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
	}
	return len(c.Delta.ToolCalls) > 0 || cmp.Or(c.Delta.Content, c.Delta.Reasoning, c.Delta.Refusal, c.FinishReason) != ""
}

// callOf goes by index. A new id starts a new call too, since some vendors number every call 0.
func (d *chatDecoder) callOf(fragment chatCall) *chatDraft {
	for _, call := range slices.Backward(d.calls) {
		if call.index == fragment.Index && (fragment.ID == "" || fragment.ID == call.CallID) {
			return call
		}
	}
	call := &chatDraft{fragment.Index, Part{Kind: Call}}
	d.calls = append(d.calls, call)
	return call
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
