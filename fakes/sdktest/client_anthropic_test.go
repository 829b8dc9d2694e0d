package sdktest

import (
	"context"
	"errors"
	"net/http"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
)

type anthropicClient struct {
	s       *session
	sdk     anthropic.Client
	history []anthropic.MessageParam
}

func newAnthropic(s *session) *anthropicClient {
	return &anthropicClient{s: s, sdk: anthropic.NewClient(
		option.WithoutEnvironmentDefaults(),
		option.WithHTTPClient(&http.Client{Transport: s}), option.WithMaxRetries(s.retries), anthropicAccess(s),
	)}
}

func (c *anthropicClient) say(text string) {
	c.history = append(c.history, anthropic.NewUserMessage(anthropic.NewTextBlock(text)))
}

func (c *anthropicClient) attach() {
	c.history = append(c.history, anthropic.NewUserMessage(
		anthropic.NewImageBlockBase64("image/png", pixel), anthropic.NewDocumentBlock(anthropic.Base64PDFSourceParam{Data: leaflet}),
	))
}

func (c *anthropicClient) answer(calls []call) {
	var results []anthropic.ContentBlockParamUnion
	for _, call := range calls {
		results = append(results, anthropic.NewToolResultBlock(call.ID, "from "+call.Name, false))
	}
	c.history = append(c.history, anthropic.NewUserMessage(results...))
}

func (c *anthropicClient) send(ctx context.Context) (turn, error) {
	params := anthropic.MessageNewParams{
		Model: c.s.model, MaxTokens: 2048, System: []anthropic.TextBlockParam{{Text: systemText}}, Messages: c.history,
	}
	for _, name := range toolNames {
		params.Tools = append(params.Tools, anthropic.ToolUnionParamOfTool(anthropic.ToolInputSchemaParam{Properties: struct{}{}}, name))
	}
	message, err := c.fetch(ctx, params)
	if err != nil {
		return turn{}, err
	}
	c.history = append(c.history, message.ToParam())
	u := message.Usage
	got := turn{Stop: string(message.StopReason), Usage: counts{
		Input: u.InputTokens, CacheRead: u.CacheReadInputTokens, CacheWrite: u.CacheCreationInputTokens,
		Output: u.OutputTokens, Reasoning: u.OutputTokensDetails.ThinkingTokens,
	}}
	for _, block := range message.Content {
		got.Text += block.Text
		got.Reasoning += block.Thinking
		if block.Type == "tool_use" {
			got.Calls = append(got.Calls, call{block.ID, block.Name, string(block.Input)})
		}
	}
	return got, nil
}

func (c *anthropicClient) fetch(ctx context.Context, params anthropic.MessageNewParams) (*anthropic.Message, error) {
	if !c.s.stream {
		message, err := c.sdk.Messages.New(ctx, params)
		if err == nil {
			checkFields(c.s.t, message)
		}
		return message, err
	}
	stream := c.sdk.Messages.NewStreaming(ctx, params)
	defer stream.Close()
	var message anthropic.Message
	for stream.Next() {
		checkFields(c.s.t, stream.Current())
		if err := message.Accumulate(stream.Current()); err != nil {
			c.s.t.Errorf("accumulating: %v", err)
		}
	}
	return &message, stream.Err()
}

func (c *anthropicClient) models(ctx context.Context) ([]string, error) {
	var ids []string
	pager := c.sdk.Models.ListAutoPaging(ctx, anthropic.ModelListParams{})
	for pager.Next() {
		model, err := c.sdk.Models.Get(ctx, pager.Current().ID, anthropic.ModelGetParams{})
		if err != nil {
			return nil, err
		}
		checkFields(c.s.t, []any{pager.Current(), model})
		ids = append(ids, model.ID)
	}
	return ids, pager.Err()
}

func (c *anthropicClient) explain(err error) (failure, bool) {
	e, found := errors.AsType[*anthropic.Error](err)
	if !found {
		return failure{}, false
	}
	if e.Type() != "" && e.RequestID == "" && c.s.cloud == "" {
		c.s.t.Errorf("no request id in %v", e)
	}
	return failure{e.StatusCode, string(e.Type()), e.Details.ErrorCode, e.Message}, true
}
