package provider

import (
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"strings"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// geminiPlaceholder is the signature that Gemini accepts on a call that it did not make.
const geminiPlaceholder = "skip_thought_signature_validator"

type geminiBody struct {
	System geminiContent `json:"systemInstruction,omitzero"`
	Tools  []geminiTools `json:"tools,omitempty"`
	Config struct {
		MaxTokens int            `json:"maxOutputTokens,omitempty"`
		Thinking  geminiThinking `json:"thinkingConfig,omitzero"`
	} `json:"generationConfig,omitzero"`
	ServiceTier string          `json:"serviceTier,omitempty"`
	Contents    []geminiContent `json:"contents"`
}

type geminiTools struct {
	Functions []geminiTool `json:"functionDeclarations"`
}

type geminiTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parametersJsonSchema"`
}

type geminiThinking struct {
	Level           string `json:"thinkingLevel,omitempty"`
	Budget          *int   `json:"thinkingBudget,omitempty"`
	IncludeThoughts bool   `json:"includeThoughts,omitempty"`
}

type geminiContent struct {
	Role  string       `json:"role,omitempty"`
	Parts []geminiPart `json:"parts"`
}

type geminiPart struct {
	// Text is a pointer because a signature may sit on empty text.
	Text      *string         `json:"text,omitempty"`
	Thought   bool            `json:"thought,omitempty"`
	Call      *geminiFunction `json:"functionCall,omitempty"`
	Response  *geminiFunction `json:"functionResponse,omitempty"`
	Signature string          `json:"thoughtSignature,omitempty"`
	Image     geminiImage     `json:"inlineData,omitzero"`
}

type geminiImage struct {
	MediaType string `json:"mimeType"`
	Data      string `json:"data"`
}

type geminiFunction struct {
	ID       string            `json:"id,omitempty"`
	Name     string            `json:"name"`
	Args     json.RawMessage   `json:"args,omitempty"`
	Response map[string]string `json:"response,omitempty"`
	Images   []geminiPart      `json:"parts,omitempty"`
}

// geminiPrivate is a part's Private.
type geminiPrivate struct {
	Signature string `json:"signature,omitempty"`
	// NoID marks a call that came without an id, and so goes back without the runtime's.
	NoID bool `json:"no_id,omitempty"`
}

func geminiRequest(req Request) wireRequest {
	var body geminiBody
	if req.System != "" {
		body.System.Parts = []geminiPart{{Text: &req.System}}
	}
	var functions []geminiTool
	for _, t := range req.Tools {
		functions = append(functions, geminiTool(t))
	}
	if functions != nil {
		body.Tools = []geminiTools{{functions}}
	}
	body.Config.MaxTokens, body.Config.Thinking = req.Options.MaxOutputTokens, geminiReasoning(req)
	if tier := req.Options.ServiceTier; tier == "standard" || tier == "flex" || tier == "priority" {
		body.ServiceTier = tier
	}
	withoutID := map[string]bool{}
	for _, m := range req.Messages {
		body.Contents = append(body.Contents, toGemini(m, withoutID, beforeGemini3.MatchString(req.Provider.Model.ID)))
	}
	model := url.PathEscape(strings.TrimPrefix(req.Provider.Model.ID, "models/"))
	path := "/v1beta/models/" + model + ":streamGenerateContent?alt=sse"
	return wireRequest{path, map[string]string{"X-Goog-Api-Key": req.Provider.APIKey}, body}
}

// beforeGemini3 matches the models that take no thinkingLevel, and no image inside a result.
var beforeGemini3 = regexp.MustCompile(`gemini-[12]\b`)

// geminiBudgets stand for the efforts on Gemini 2.5. Each is within the range of all its models.
var geminiBudgets = map[string]int{
	"minimal": 512, "low": 1024, "medium": 8192, "high": 24576, "xhigh": 24576, "max": 24576,
}

func geminiReasoning(req Request) geminiThinking {
	thinking := geminiThinking{IncludeThoughts: req.Options.IncludeThoughts || req.Reasoning.Summary != ""}
	model, effort := req.Provider.Model.ID, req.Reasoning.Effort
	switch {
	case beforeGemini3.MatchString(model) && !strings.Contains(model, "gemini-2.5"):
		return geminiThinking{} // these do not think
	case effort == "":
	case effort == "none" && strings.Contains(model, "gemini-2.5-pro"):
		thinking.Budget = new(128) // its least, since it cannot stop thinking
	case effort == "none" || beforeGemini3.MatchString(model):
		thinking.Budget = new(geminiBudgets[effort])
	case effort == "max":
		thinking.Level = "XHIGH"
	default:
		thinking.Level = strings.ToUpper(effort)
	}
	return thinking
}

// toGemini notes in withoutID the calls whose results must have no id either.
func toGemini(m Message, withoutID map[string]bool, imagesApart bool) geminiContent {
	var images []geminiPart
	out := geminiContent{Role: "user"}
	if m.Role == protocol.RoleAssistant {
		out.Role = "model"
	}
	for _, p := range m.Parts {
		own := fromPrivate[geminiPrivate](p)
		part := geminiPart{Signature: own.Signature}
		function := &geminiFunction{ID: p.CallID, Name: p.Name, Args: p.Arguments}
		if own.NoID || withoutID[p.CallID] {
			withoutID[p.CallID], function.ID = true, ""
		}
		switch {
		case p.Kind == Call:
			part.Call = function
			if p.Private == nil {
				part.Signature = geminiPlaceholder
			}
		case p.Kind == Result:
			part.Response, function.Response = function, geminiResult(p)
			if !imagesApart {
				function.Images, p.Images = geminiImages(p.Images), nil
			}
		case p.Text != "" || own.Signature != "":
			part.Text, part.Thought = &p.Text, p.Kind == Reasoning
		default:
			continue
		}
		out.Parts, images = append(out.Parts, part), append(images, geminiImages(p.Images)...)
	}
	out.Parts = append(out.Parts, images...)
	return out
}

func geminiImages(images []protocol.Image) (parts []geminiPart) {
	for _, image := range images {
		parts = append(parts, geminiPart{Image: geminiImage(image)})
	}
	return parts
}

func geminiResult(p Part) map[string]string {
	if p.IsError {
		return map[string]string{"error": p.Text}
	}
	return map[string]string{"output": p.Text}
}

// geminiDraft is a part under way, whose text collects in text.
type geminiDraft struct {
	Part
	text []byte
}

type geminiDecoder struct {
	parts []*geminiDraft
	input int
	stop  string
	// blocked is why the prompt was refused, in which case no candidate comes.
	blocked string
}

func (d *geminiDecoder) owns(string) bool { return false }

func (d *geminiDecoder) finished() bool { return d.stop != "" || d.blocked != "" }

func (d *geminiDecoder) frame(data []byte, emit func(Event)) error {
	var f struct {
		Error      *json.RawMessage `json:"error"`
		Candidates []struct {
			Content      geminiContent `json:"content"`
			FinishReason string        `json:"finishReason"`
		} `json:"candidates"`
		Feedback struct {
			BlockReason string `json:"blockReason"`
		} `json:"promptFeedback"`
		Usage struct {
			Prompt int `json:"promptTokenCount"`
		} `json:"usageMetadata"`
	}
	if err := parseFrame(data, &f); err != nil {
		return err
	}
	if f.Error != nil {
		return providerError(0, data)
	}
	d.input = cmp.Or(f.Usage.Prompt, d.input)
	if d.finished() {
		return nil
	}
	d.blocked = f.Feedback.BlockReason
	for _, candidate := range f.Candidates {
		for _, part := range candidate.Content.Parts {
			d.add(part, emit)
		}
		d.stop = candidate.FinishReason
	}
	return nil
}

func (d *geminiDecoder) add(p geminiPart, emit func(Event)) {
	if p.Call != nil {
		own := private(geminiPrivate{Signature: p.Signature, NoID: p.Call.ID == ""})
		call := Part{Kind: Call, CallID: p.Call.ID, Name: p.Call.Name, Arguments: p.Call.Args, Private: own}
		d.parts = append(d.parts, &geminiDraft{Part: call})
		emit(Event{})
		return
	}
	text := *cmp.Or(p.Text, new(string))
	if text == "" && p.Signature == "" {
		return
	}
	part, progress := Part{Kind: Text}, Event{Text: text}
	if p.Thought {
		part, progress = Part{Kind: Reasoning}, Event{}
	}
	if text == "" || !d.continues(part.Kind) {
		d.parts = append(d.parts, &geminiDraft{Part: part})
	}
	last := d.parts[len(d.parts)-1]
	last.text = append(last.text, text...)
	if p.Signature != "" {
		last.Private = private(geminiPrivate{Signature: p.Signature})
	}
	emit(progress)
}

// continues reports whether a chunk belongs to the last part. A signature ends a part.
func (d *geminiDecoder) continues(kind Kind) bool {
	n := len(d.parts)
	return n > 0 && d.parts[n-1].Kind == kind && d.parts[n-1].Private == nil
}

func (d *geminiDecoder) reply() (Reply, error) {
	if d.blocked != "" {
		return Reply{}, refused(d.blocked)
	}
	reply := Reply{InputTokens: d.input}
	switch d.stop {
	case "STOP":
	case "MAX_TOKENS", "CONTINUATION":
		reply.Truncated = true
	case "SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR":
		return Reply{}, refused(d.stop)
	case "MALFORMED_FUNCTION_CALL":
		return Reply{}, failure(protocol.ClassBrokenStream, "the reply stopped for the reason %q", d.stop)
	default:
		return Reply{}, oddStop(d.stop)
	}
	for _, draft := range d.parts {
		draft.Text = string(draft.text)
		reply.Parts = append(reply.Parts, draft.Part)
	}
	return reply, nil
}
