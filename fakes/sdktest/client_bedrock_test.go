package sdktest

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	awsdocument "github.com/aws/aws-sdk-go-v2/service/bedrockruntime/document"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"
	"github.com/aws/smithy-go"
)

type bedrockClient struct {
	s       *session
	sdk     *bedrockruntime.Client
	history []types.Message
}

// awsConfig holds its credentials, so that the SDK searches for none.
func awsConfig(key string) aws.Config {
	signWith := func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{AccessKeyID: key, SecretAccessKey: "dummy"}, nil
	}
	return aws.Config{Region: "us-east-1", Credentials: aws.CredentialsProviderFunc(signWith)}
}

func newBedrock(s *session) *bedrockClient {
	config := awsConfig(s.key)
	return &bedrockClient{s: s, sdk: bedrockruntime.New(bedrockruntime.Options{
		Region: config.Region, Credentials: config.Credentials, BaseEndpoint: new(s.server.BaseURL(s.dialect)),
		HTTPClient: &http.Client{Transport: s}, RetryMaxAttempts: s.retries + 1,
	})}
}

func (c *bedrockClient) add(role types.ConversationRole, blocks ...types.ContentBlock) {
	c.history = append(c.history, types.Message{Role: role, Content: blocks})
}

func (c *bedrockClient) say(text string) { c.add("user", &types.ContentBlockMemberText{Value: text}) }

func (c *bedrockClient) attach() {
	image, _ := base64.StdEncoding.DecodeString(pixel)
	file, _ := base64.StdEncoding.DecodeString(leaflet)
	c.add("user",
		&types.ContentBlockMemberImage{Value: types.ImageBlock{
			Format: "png", Source: &types.ImageSourceMemberBytes{Value: image},
		}},
		&types.ContentBlockMemberDocument{Value: types.DocumentBlock{
			Format: "pdf", Name: new("a"), Source: &types.DocumentSourceMemberBytes{Value: file},
		}})
}

func (c *bedrockClient) answer(calls []call) {
	var results []types.ContentBlock
	for _, call := range calls {
		results = append(results, &types.ContentBlockMemberToolResult{Value: types.ToolResultBlock{
			ToolUseId: &call.ID,
			Content:   []types.ToolResultContentBlock{&types.ToolResultContentBlockMemberText{Value: "from " + call.Name}},
		}})
	}
	c.add("user", results...)
}

// bedrockBlock is a block of a reply, from either API. The SDK has no helper that gathers a stream.
type bedrockBlock struct {
	call
	text, thought, signature string
	redacted                 []byte
}

type bedrockReply struct {
	blocks []bedrockBlock
	stop   types.StopReason
	usage  *types.TokenUsage
}

func (c *bedrockClient) send(ctx context.Context) (turn, error) {
	in := &bedrockruntime.ConverseInput{
		ModelId: &c.s.model, Messages: c.history, ToolConfig: &types.ToolConfiguration{},
		System: []types.SystemContentBlock{&types.SystemContentBlockMemberText{Value: systemText}},
	}
	for _, name := range toolNames {
		schema := &types.ToolInputSchemaMemberJson{Value: awsdocument.NewLazyDocument(map[string]string{"type": "object"})}
		in.ToolConfig.Tools = append(in.ToolConfig.Tools,
			&types.ToolMemberToolSpec{Value: types.ToolSpecification{Name: &name, InputSchema: schema}})
	}
	fetch := c.whole
	if c.s.stream {
		fetch = c.streamed
	}
	reply, err := fetch(ctx, in)
	if err != nil {
		return turn{}, err
	}
	got := turn{Stop: string(reply.stop)}
	if u := reply.usage; u != nil {
		got.Usage = counts{
			Input: int64(*u.InputTokens), Output: int64(*u.OutputTokens), Total: int64(*u.TotalTokens),
			CacheRead: int64(*u.CacheReadInputTokens), CacheWrite: int64(*u.CacheWriteInputTokens),
		}
	}
	var blocks []types.ContentBlock
	for _, b := range reply.blocks {
		got.Text, got.Reasoning, blocks = got.Text+b.text, got.Reasoning+b.thought, append(blocks, b.replayed())
		if b.Name != "" {
			got.Calls = append(got.Calls, call{b.ID, b.Name, cmp.Or(b.Arguments, "{}")})
		}
	}
	c.add("assistant", blocks...)
	return got, nil
}

func (b bedrockBlock) replayed() types.ContentBlock {
	switch {
	case b.Name != "":
		input := map[string]any{}
		_ = json.Unmarshal([]byte(b.Arguments), &input) // No arguments are an empty object.
		use := types.ToolUseBlock{ToolUseId: &b.ID, Name: &b.Name, Input: awsdocument.NewLazyDocument(input)}
		return &types.ContentBlockMemberToolUse{Value: use}
	case b.redacted != nil:
		redacted := &types.ReasoningContentBlockMemberRedactedContent{Value: b.redacted}
		return &types.ContentBlockMemberReasoningContent{Value: redacted}
	case b.signature != "":
		return &types.ContentBlockMemberReasoningContent{Value: &types.ReasoningContentBlockMemberReasoningText{
			Value: types.ReasoningTextBlock{Text: &b.thought, Signature: &b.signature},
		}}
	}
	return &types.ContentBlockMemberText{Value: b.text}
}

func (c *bedrockClient) whole(ctx context.Context, in *bedrockruntime.ConverseInput) (bedrockReply, error) {
	out, err := c.sdk.Converse(ctx, in)
	if err != nil {
		return bedrockReply{}, err
	}
	message, found := out.Output.(*types.ConverseOutputMemberMessage)
	if !found {
		return bedrockReply{}, errors.New("the response has no message")
	}
	reply := bedrockReply{stop: out.StopReason, usage: out.Usage}
	for _, block := range message.Value.Content {
		var b bedrockBlock
		switch block := block.(type) {
		case *types.ContentBlockMemberText:
			b.text = block.Value
		case *types.ContentBlockMemberToolUse:
			arguments, _ := block.Value.Input.MarshalSmithyDocument()
			b.call = call{*block.Value.ToolUseId, *block.Value.Name, sortedKeys(string(arguments))}
		case *types.ContentBlockMemberReasoningContent:
			switch thought := block.Value.(type) {
			case *types.ReasoningContentBlockMemberReasoningText:
				b.thought, b.signature = *thought.Value.Text, *thought.Value.Signature
			case *types.ReasoningContentBlockMemberRedactedContent:
				b.redacted = thought.Value
			}
		}
		reply.blocks = append(reply.blocks, b)
	}
	return reply, nil
}

// sortedKeys spells JSON in one way, since this SDK's documents keep no order. Other text is left alone.
func sortedKeys(text string) string {
	var value any
	if json.Unmarshal([]byte(text), &value) != nil {
		return text
	}
	sorted, _ := json.Marshal(value)
	return string(sorted)
}

func (c *bedrockClient) streamed(ctx context.Context, in *bedrockruntime.ConverseInput) (bedrockReply, error) {
	out, err := c.sdk.ConverseStream(ctx, &bedrockruntime.ConverseStreamInput{
		ModelId: in.ModelId, Messages: in.Messages, ToolConfig: in.ToolConfig, System: in.System,
	})
	if err != nil {
		return bedrockReply{}, err
	}
	stream := out.GetStream()
	defer stream.Close()
	var reply bedrockReply
	block := func(index *int32) *bedrockBlock {
		if int(*index) == len(reply.blocks) {
			reply.blocks = append(reply.blocks, bedrockBlock{})
		}
		return &reply.blocks[*index]
	}
	for event := range stream.Events() {
		switch event := event.(type) {
		case *types.ConverseStreamOutputMemberContentBlockStart:
			start := event.Value.Start.(*types.ContentBlockStartMemberToolUse).Value
			block(event.Value.ContentBlockIndex).call = call{ID: *start.ToolUseId, Name: *start.Name}
		case *types.ConverseStreamOutputMemberContentBlockDelta:
			block(event.Value.ContentBlockIndex).grow(event.Value.Delta)
		case *types.ConverseStreamOutputMemberMessageStop:
			reply.stop = event.Value.StopReason
		case *types.ConverseStreamOutputMemberMetadata:
			reply.usage = event.Value.Usage
		}
	}
	return reply, cmp.Or(stream.Err(), ctx.Err())
}

func (b *bedrockBlock) grow(delta types.ContentBlockDelta) {
	switch delta := delta.(type) {
	case *types.ContentBlockDeltaMemberText:
		b.text += delta.Value
	case *types.ContentBlockDeltaMemberToolUse:
		b.Arguments += *delta.Value.Input
	case *types.ContentBlockDeltaMemberReasoningContent:
		switch thought := delta.Value.(type) {
		case *types.ReasoningContentBlockDeltaMemberText:
			b.thought += thought.Value
		case *types.ReasoningContentBlockDeltaMemberSignature:
			b.signature += thought.Value
		case *types.ReasoningContentBlockDeltaMemberRedactedContent:
			b.redacted = thought.Value
		}
	}
}

func (c *bedrockClient) models(context.Context) ([]string, error) { return nil, errors.ErrUnsupported }

// explain gives a type as it is spelt outside a stream.
func (c *bedrockClient) explain(err error) (failure, bool) {
	got := failure{Status: http.StatusOK}
	if response, found := errors.AsType[*awshttp.ResponseError](err); found {
		got.Status = response.HTTPStatusCode()
	}
	e, found := errors.AsType[smithy.APIError](err)
	if found {
		got.Type, got.Message = strings.ToUpper(e.ErrorCode()[:1])+e.ErrorCode()[1:], e.ErrorMessage()
	}
	return got, found || got.Status >= http.StatusBadRequest
}
