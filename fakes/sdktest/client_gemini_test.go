package sdktest

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"iter"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"google.golang.org/genai"

	"github.com/turndrill/turndrill/fakes/wire"
)

// geminiClient leaves the history to the SDK's Chat.
type geminiClient struct {
	s       *session
	sdk     *genai.Client
	chat    *genai.Chat
	pending []*genai.Part
}

func newGemini(s *session) *geminiClient {
	options := genai.HTTPOptions{BaseURL: s.server.BaseURL(s.dialect)}
	backend := genai.BackendGeminiAPI
	if s.cloud == wire.Vertex {
		backend, options.BaseURL = genai.BackendVertexAI, s.variable("GOOGLE_VERTEX_BASE_URL")
	}
	if s.retries > 0 {
		options.RetryOptions = &genai.HTTPRetryOptions{Attempts: new(int32(s.retries + 1)), InitialDelay: new(0.001), Jitter: new(0.001)}
	}
	sdk, err := genai.NewClient(s.t.Context(), &genai.ClientConfig{
		APIKey: s.key, Backend: backend, HTTPClient: &http.Client{Transport: s}, HTTPOptions: options,
	})
	if err != nil {
		s.t.Fatal(err)
	}
	tool := &genai.Tool{}
	for _, name := range toolNames {
		tool.FunctionDeclarations = append(tool.FunctionDeclarations, &genai.FunctionDeclaration{Name: name})
	}
	chat, err := sdk.Chats.Create(s.t.Context(), s.model, &genai.GenerateContentConfig{
		SystemInstruction: genai.NewContentFromText(systemText, genai.RoleUser), Tools: []*genai.Tool{tool},
	}, nil)
	if err != nil {
		s.t.Fatal(err)
	}
	return &geminiClient{s: s, sdk: sdk, chat: chat}
}

func (c *geminiClient) say(text string) { c.pending = append(c.pending, genai.NewPartFromText(text)) }

func (c *geminiClient) attach() {
	image, _ := base64.StdEncoding.DecodeString(pixel)
	c.pending = append(c.pending, genai.NewPartFromBytes(image, "image/png"), genai.NewPartFromURI("files/"+leaflet, "application/pdf"))
}

func (c *geminiClient) answer(calls []call) {
	for _, call := range calls {
		result := genai.NewPartFromFunctionResponse(call.Name, map[string]any{"output": "from " + call.Name})
		result.FunctionResponse.ID = call.ID
		c.pending = append(c.pending, result)
	}
}

func (c *geminiClient) send(ctx context.Context) (turn, error) {
	chunks := c.chat.SendStream
	if !c.s.stream {
		chunks = c.sendWhole
	}
	var got turn
	for chunk, err := range chunks(ctx, c.pending...) {
		if err != nil {
			return turn{}, err
		}
		c.add(&got, chunk)
	}
	c.pending = nil
	return got, nil
}

func (c *geminiClient) sendWhole(ctx context.Context, parts ...*genai.Part) iter.Seq2[*genai.GenerateContentResponse, error] {
	return func(yield func(*genai.GenerateContentResponse, error) bool) { yield(c.chat.Send(ctx, parts...)) }
}

func (c *geminiClient) add(got *turn, chunk *genai.GenerateContentResponse) {
	switch {
	case chunk.PromptFeedback != nil:
		got.Stop = "prompt " + string(chunk.PromptFeedback.BlockReason)
		return
	case len(chunk.Candidates) == 1 && chunk.Candidates[0].Content == nil:
		got.Stop = string(chunk.Candidates[0].FinishReason)
		return
	}
	// This SDK has no record of required fields.
	if len(chunk.Candidates) != 1 || chunk.Candidates[0].Content.Role != genai.RoleModel || chunk.ResponseID == "" || chunk.ModelVersion != c.s.model {
		c.s.t.Fatalf("an incomplete chunk: %+v", chunk)
	}
	got.Stop = string(chunk.Candidates[0].FinishReason)
	if u := chunk.UsageMetadata; u != nil {
		got.Usage = counts{
			Input: int64(u.PromptTokenCount), CacheRead: int64(u.CachedContentTokenCount),
			Output: int64(u.CandidatesTokenCount), Reasoning: int64(u.ThoughtsTokenCount), Total: int64(u.TotalTokenCount),
		}
	}
	for _, part := range chunk.Candidates[0].Content.Parts {
		switch made := part.FunctionCall; {
		case made != nil:
			arguments, _ := json.Marshal(made.Args)
			got.Calls = append(got.Calls, call{made.ID, made.Name, string(arguments)})
		case part.Thought:
			got.Reasoning += part.Text
		default:
			got.Text += part.Text
		}
	}
}

func (c *geminiClient) models(ctx context.Context) ([]string, error) {
	var ids []string
	for listed, err := range c.sdk.Models.All(ctx) {
		if err != nil {
			return nil, err
		}
		model, err := c.sdk.Models.Get(ctx, listed.Name, nil)
		if err != nil {
			return nil, err
		}
		ids = append(ids, strings.TrimPrefix(model.Name, "models/"))
	}
	return ids, nil
}

// explain takes the code from the details: a reason, or the id of a quota, and any delay.
func (c *geminiClient) explain(err error) (failure, bool) {
	e, found := errors.AsType[genai.APIError](err)
	details, _ := json.Marshal(e.Details)
	var codes []string
	for _, path := range []string{"#.reason|0", "#.violations.0.quotaId|0", "#.retryDelay|0"} {
		if code := gjson.GetBytes(details, path).Str; code != "" {
			codes = append(codes, code)
		}
	}
	return failure{e.Code, e.Status, strings.Join(codes, " "), e.Message}, found
}
