package provider

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/runtime/protocol"
)

const responsesLongestID = 64

type responsesBody struct {
	openAIOptions
	// Store is always false: the transcript is the only state, so any provider can take over.
	Store        bool               `json:"store"`
	Instructions string             `json:"instructions,omitempty"`
	MaxTokens    int                `json:"max_output_tokens,omitempty"`
	Reasoning    protocol.Reasoning `json:"reasoning,omitzero"`
	Include      []string           `json:"include,omitempty"`
	Tools        []responsesTool    `json:"tools,omitempty"`
	Input        []responsesItem    `json:"input"`
}

type responsesTool struct {
	Type string `json:"type"`
	protocol.Tool
	// Strict is on unless it is turned off, and then rules out ordinary schemas.
	Strict bool `json:"strict"`
}

type responsesItem struct {
	Type   string        `json:"type"`
	ID     string        `json:"id,omitempty"`
	Role   protocol.Role `json:"role,omitempty"`
	Status string        `json:"status,omitempty"`
	Phase  string        `json:"phase,omitempty"`
	// Content is a string or a list of responsesContent.
	Content          json.RawMessage `json:"content,omitempty"`
	Summary          json.RawMessage `json:"summary,omitempty"`
	EncryptedContent string          `json:"encrypted_content,omitempty"`
	CallID           string          `json:"call_id,omitempty"`
	Name             string          `json:"name,omitempty"`
	Arguments        string          `json:"arguments,omitempty"`
	// Output is a string or a list of responsesInput.
	Output json.RawMessage `json:"output,omitempty"`
}

type responsesInput struct {
	Type   string `json:"type"`
	Text   string `json:"text,omitempty"`
	URL    string `json:"image_url,omitempty"`
	Detail string `json:"detail,omitempty"`
}

type responsesContent struct {
	Text    string `json:"text"`
	Refusal string `json:"refusal"`
}

func responsesRequest(req Request) wireRequest {
	body := responsesBody{
		openAIOptions: newOpenAIOptions(req), Instructions: req.System,
		MaxTokens: req.Options.MaxOutputTokens, Reasoning: req.Reasoning, Include: req.Options.Include,
	}
	for _, t := range req.Tools {
		body.Tools = append(body.Tools, responsesTool{Type: "function", Tool: t})
	}
	for _, m := range withAcceptedIDs(req.Messages, responsesAccepts) {
		for _, p := range m.Parts {
			if item := toResponses(m.Role, p); item.Type != "" {
				body.Input = append(body.Input, item)
			}
		}
	}
	return wireRequest{"/responses", map[string]string{"Authorization": bearer(req)}, body}
}

func responsesAccepts(id string) bool { return len(id) <= responsesLongestID }

// toResponses starts from the item as it was issued, if the part is this provider's own.
func toResponses(role protocol.Role, p Part) responsesItem {
	item := fromPrivate[responsesItem](p)
	switch {
	case p.Kind == Call:
		item.Type, item.CallID, item.Name, item.Arguments = "function_call", p.CallID, p.Name, string(p.Arguments)
	case p.Kind == Result:
		item = responsesItem{Type: "function_call_output", CallID: p.CallID, Output: responsesInputs(p)}
	case p.Kind == Text && p.Private == nil && p.Text != "":
		item = responsesItem{Type: "message", Role: role, Content: responsesInputs(p)}
	}
	return item
}

// responsesInputs is a plain string unless there are images.
func responsesInputs(p Part) json.RawMessage {
	if len(p.Images) == 0 {
		return private(p.Text)
	}
	var inputs []responsesInput
	if p.Text != "" {
		inputs = append(inputs, responsesInput{Type: "input_text", Text: p.Text})
	}
	for _, image := range p.Images {
		inputs = append(inputs, responsesInput{Type: "input_image", URL: dataURL(image), Detail: "auto"})
	}
	return private(inputs)
}

// responsesDraft is an output item under way. Its streamed text counts only if it never finishes.
type responsesDraft struct {
	item responsesItem
	text []byte
	done bool
}

type responsesEnd struct {
	Status     string          `json:"status"`
	Error      json.RawMessage `json:"error"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage struct {
		Input int `json:"input_tokens"`
	} `json:"usage"`
}

type responsesDecoder struct {
	items map[int]*responsesDraft
	end   *responsesEnd
}

func (d *responsesDecoder) owns(event string) bool { return strings.HasPrefix(event, "response.") }

func (d *responsesDecoder) finished() bool { return d.end != nil }

func (d *responsesDecoder) frame(data []byte, emit func(Event)) error {
	kind, err := frameType(data)
	if err != nil || d.finished() {
		return err
	}
	var f struct {
		Index    int           `json:"output_index"`
		Delta    string        `json:"delta"`
		Item     responsesItem `json:"item"`
		Response responsesEnd  `json:"response"`
	}
	// This counts only for known kinds, since another may use these names for other types.
	malformed := parseFrame(data, &f)
	switch kind {
	case "response.output_item.added", "response.output_item.done":
		draft := d.draft(f.Index)
		draft.item, draft.done = f.Item, kind == "response.output_item.done"
		emit(Event{})
		if isBuiltIn(f.Item) {
			return nil
		}
	case "response.output_text.delta":
		draft := d.draft(f.Index)
		draft.text = append(draft.text, f.Delta...)
		if f.Delta != "" {
			emit(Event{Text: f.Delta})
		}
	case "response.created", "response.function_call_arguments.delta", "response.function_call_arguments.done",
		"response.content_part.added", "response.content_part.done", "response.output_text.done",
		"response.reasoning_summary_part.added", "response.reasoning_summary_part.done",
		"response.reasoning_summary_text.delta", "response.reasoning_summary_text.done",
		"response.reasoning_text.delta", "response.refusal.delta":
		emit(Event{})
	case "response.failed":
		return providerError(0, f.Response.Error)
	case "response.completed", "response.incomplete":
		f.Response.Status = cmp.Or(f.Response.Status, strings.TrimPrefix(kind, "response."))
		d.end = &f.Response
	default:
		return nil
	}
	return malformed
}

// isBuiltIn holds for the items of the provider's own tools, whose fields have types of their own.
func isBuiltIn(item responsesItem) bool {
	return !slices.Contains([]string{"", "message", "function_call", "reasoning", "compaction"}, item.Type)
}

func (d *responsesDecoder) draft(index int) *responsesDraft {
	if d.items == nil {
		d.items = map[int]*responsesDraft{}
	}
	if d.items[index] == nil {
		d.items[index] = &responsesDraft{}
	}
	return d.items[index]
}

func (d *responsesDecoder) reply() (Reply, error) {
	reply := Reply{InputTokens: d.end.Usage.Input}
	switch stop := cmp.Or(d.end.Incomplete.Reason, d.end.Status); stop {
	case "completed":
	case "max_output_tokens", "max_messages":
		reply.Truncated = true
	case "content_filter":
		return Reply{}, refused(stop)
	default:
		return Reply{}, oddStop(stop)
	}
	for _, index := range slices.Sorted(maps.Keys(d.items)) {
		draft := d.items[index]
		if !draft.done && !reply.Truncated {
			return Reply{}, failure(protocol.ClassBrokenStream, "item %d never finished", index)
		}
		part, err := draft.part()
		if err != nil {
			return Reply{}, err
		}
		if part.Kind != "" {
			reply.Parts = append(reply.Parts, part)
		} else {
			reply.Parts = withoutLastReasoning(reply.Parts)
		}
	}
	reply.Parts = replayable(reply.Parts)
	return reply, nil
}

func (d *responsesDraft) part() (Part, error) {
	item := d.item
	switch {
	case !d.done:
		return Part{Kind: Text, Text: string(d.text)}, nil
	case item.Type == "message":
		content := joinContent(item.Content)
		if content.Refusal != "" {
			return Part{}, refused(content.Refusal)
		}
		return Part{Kind: Text, Text: content.Text, Private: private(item)}, nil
	case item.Type == "function_call":
		own := private(responsesItem{ID: item.ID})
		return Part{Kind: Call, CallID: item.CallID, Name: item.Name, Arguments: []byte(item.Arguments), Private: own}, nil
	case item.Type == "reasoning":
		item.Status = "" // output only
		if item.Summary == nil {
			item.Summary = []byte("[]")
		}
		return Part{Kind: Reasoning, Text: joinContent(item.Summary).Text, Private: private(item)}, nil
	case item.Type == "compaction":
		return Part{Kind: Compaction, Private: private(item)}, nil
	}
	return Part{}, nil
}

func joinContent(list json.RawMessage) (all responsesContent) {
	var pieces []responsesContent
	_ = json.Unmarshal(list, &pieces) // an item may have none
	for _, c := range pieces {
		all.Text += c.Text
		all.Refusal += c.Refusal
	}
	return all
}

// replayable drops the reasoning that the provider would refuse to take back: one with no item
// after it, or one that it would have to look up. The item ids that depend on the latter go too.
func replayable(parts []Part) []Part {
	parts = withoutLastReasoning(parts)
	unencrypted := func(p Part) bool { return isReasoning(p) && fromPrivate[responsesItem](p).EncryptedContent == "" }
	if !slices.ContainsFunc(parts, unencrypted) {
		return parts
	}
	for i, p := range parts {
		if p.Kind != Compaction {
			parts[i].Private = nil
		}
	}
	return slices.DeleteFunc(parts, isReasoning)
}

// withoutLastReasoning is for reasoning whose following item never came, or is not kept.
func withoutLastReasoning(parts []Part) []Part {
	for len(parts) > 0 && isReasoning(parts[len(parts)-1]) {
		parts = parts[:len(parts)-1]
	}
	return parts
}

func isReasoning(p Part) bool { return p.Kind == Reasoning }
