package sdktest

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/respjson"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"
)

// openAIClient is what Chat and Responses share.
type openAIClient struct {
	s   *session
	sdk openai.Client
}

func newOpenAI(s *session) openAIClient {
	return openAIClient{s, openai.NewClient(append(openAIAccess(s),
		option.WithHTTPClient(&http.Client{Transport: s}), option.WithMaxRetries(s.retries),
	)...)}
}

func (c openAIClient) models(ctx context.Context) ([]string, error) {
	var ids []string
	pager := c.sdk.Models.ListAutoPaging(ctx)
	for pager.Next() {
		model, err := c.sdk.Models.Get(ctx, pager.Current().ID)
		if err != nil {
			return nil, err
		}
		checkFields(c.s.t, []any{pager.Current(), model})
		ids = append(ids, model.ID)
	}
	return ids, pager.Err()
}

func (c openAIClient) explain(err error) (failure, bool) {
	if e, found := errors.AsType[*openai.Error](err); found {
		if e.Type != "" {
			checkFields(c.s.t, e)
		}
		return failure{e.StatusCode, e.Type, e.Code, e.Message}, true
	}
	if e, found := errors.AsType[*ssestream.StreamError](err); found {
		var frame struct{ Error failure }
		err := json.Unmarshal(e.Event.Data, &frame)
		frame.Error.Status = http.StatusOK
		return frame.Error, err == nil
	}
	e, found := errors.AsType[failureEvent](err)
	return failure(e), found
}

type chatClient struct {
	openAIClient
	history []openai.ChatCompletionMessageParamUnion
}

func (c *chatClient) say(text string) { c.history = append(c.history, openai.UserMessage(text)) }

func (c *chatClient) attach() {
	c.history = append(c.history, openai.UserMessage([]openai.ChatCompletionContentPartUnionParam{
		openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: "data:image/png;base64," + pixel}),
		openai.FileContentPart(openai.ChatCompletionContentPartFileFileParam{
			Filename: openai.String("a.pdf"), FileData: openai.String("data:application/pdf;base64," + leaflet),
		}),
	}))
}

func (c *chatClient) answer(calls []call) {
	for _, call := range calls {
		c.history = append(c.history, openai.ToolMessage("from "+call.Name, call.ID))
	}
}

func (c *chatClient) send(ctx context.Context) (turn, error) {
	params := openai.ChatCompletionNewParams{
		Model: c.s.model, Messages: append([]openai.ChatCompletionMessageParamUnion{openai.SystemMessage(systemText)}, c.history...),
	}
	for _, name := range toolNames {
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: name}))
	}
	fetch := c.fetch
	if c.s.stream {
		fetch = c.accumulate
	}
	completion, reasoning, err := fetch(ctx, params)
	if err != nil || len(completion.Choices) == 0 {
		return turn{}, err
	}
	choice, u := completion.Choices[0], completion.Usage
	replay := choice.Message.ToParam()
	if reasoning != "" {
		replay.OfAssistant.SetExtraFields(map[string]any{"reasoning_content": reasoning})
	}
	c.history = append(c.history, replay)
	got := turn{Text: choice.Message.Content, Reasoning: reasoning, Stop: choice.FinishReason, Usage: counts{
		u.PromptTokens, u.PromptTokensDetails.CachedTokens, u.PromptTokensDetails.CacheWriteTokens,
		u.CompletionTokens, u.CompletionTokensDetails.ReasoningTokens, u.TotalTokens,
	}}
	for _, made := range choice.Message.ToolCalls {
		got.Calls = append(got.Calls, call{made.ID, made.Function.Name, made.Function.Arguments})
	}
	return got, nil
}

func reasoningContent(extra map[string]respjson.Field) string {
	return gjson.Parse(extra["reasoning_content"].Raw()).Str
}

func (c *chatClient) fetch(ctx context.Context, params openai.ChatCompletionNewParams) (*openai.ChatCompletion, string, error) {
	completion, err := c.sdk.Chat.Completions.New(ctx, params)
	if err != nil {
		return nil, "", err
	}
	checkFields(c.s.t, completion)
	return completion, reasoningContent(completion.Choices[0].Message.JSON.ExtraFields), nil
}

func (c *chatClient) accumulate(ctx context.Context, params openai.ChatCompletionNewParams) (*openai.ChatCompletion, string, error) {
	params.StreamOptions.IncludeUsage = openai.Bool(true)
	stream := c.sdk.Chat.Completions.NewStreaming(ctx, params)
	defer stream.Close()
	var sum openai.ChatCompletionAccumulator
	reasoning := ""
	for stream.Next() {
		chunk := stream.Current()
		// The chunks of Azure's filter name no reply, and the accumulator refuses one that comes late.
		if chunk.ID == "" && chunk.JSON.ID.Valid() && sum.ID != "" {
			equal(c.s.t, "an annotation is accumulated", sum.AddChunk(chunk), false)
			continue
		}
		checkFields(c.s.t, chunk)
		if !sum.AddChunk(chunk) {
			c.s.t.Errorf("the accumulator refused %s", chunk.RawJSON())
		}
		// The accumulator leaves cache writes out of its sum.
		sum.Usage.PromptTokensDetails.CacheWriteTokens = chunk.Usage.PromptTokensDetails.CacheWriteTokens
		for _, choice := range chunk.Choices {
			reasoning += reasoningContent(choice.Delta.JSON.ExtraFields)
		}
	}
	return &sum.ChatCompletion, reasoning, stream.Err()
}
