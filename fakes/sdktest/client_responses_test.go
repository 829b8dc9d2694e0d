package sdktest

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"
	"github.com/turndrill/turndrill/fakes/wire"
)

// replay is a way to bring earlier output back to Responses.
type replay string

const (
	storedItems    replay = ""
	unstoredItems  replay = "store false"
	itemReferences replay = "item_reference"
	previousID     replay = "previous_response_id"
)

// failureEvent is a failure that the SDK hands over as an ordinary event.
type failureEvent failure

func (e failureEvent) Error() string { return e.Message }

type responsesClient struct {
	openAIClient
	replay   replay
	history  responses.ResponseInputParam
	previous string
}

func (c *responsesClient) say(text string) {
	c.history = append(c.history, responses.ResponseInputItemParamOfMessage(text, responses.EasyInputMessageRoleUser))
}

func (c *responsesClient) attach() {
	image := responses.ResponseInputContentParamOfInputImage(responses.ResponseInputImageDetailAuto)
	image.OfInputImage.ImageURL = openai.String("data:image/png;base64," + pixel)
	file := &responses.ResponseInputFileParam{Filename: openai.String("a.pdf"), FileData: openai.String("data:application/pdf;base64," + leaflet)}
	content := responses.ResponseInputMessageContentListParam{image, {OfInputFile: file}}
	c.history = append(c.history, responses.ResponseInputItemParamOfMessage(content, responses.EasyInputMessageRoleUser))
}

func (c *responsesClient) answer(calls []call) {
	for _, call := range calls {
		result := responses.ResponseInputItemParamOfFunctionCallOutput("from " + call.Name)
		result.OfFunctionCallOutput.CallID = openai.String(call.ID)
		c.history = append(c.history, result)
	}
}

func (c *responsesClient) send(ctx context.Context) (turn, error) {
	params := responses.ResponseNewParams{Model: c.s.model, Instructions: openai.String(systemText), Store: openai.Bool(c.replay != unstoredItems)}
	params.Input.OfInputItemList = c.history
	if c.previous != "" {
		params.PreviousResponseID = openai.String(c.previous)
	}
	for _, name := range toolNames {
		params.Tools = append(params.Tools, responses.ToolParamOfFunction(name, map[string]any{"type": "object"}, false))
	}
	response, err := c.fetch(ctx, params)
	if err != nil {
		return turn{}, err
	}
	u := response.Usage
	got := turn{Text: response.OutputText(), Stop: strings.TrimSpace(string(response.Status) + " " + response.IncompleteDetails.Reason), Usage: counts{
		u.InputTokens, u.InputTokensDetails.CachedTokens, u.InputTokensDetails.CacheWriteTokens,
		u.OutputTokens, u.OutputTokensDetails.ReasoningTokens, u.TotalTokens,
	}}
	for _, item := range response.Output {
		c.history = append(c.history, c.toParam(item))
		switch item.Type {
		case "reasoning":
			got.Reasoning += streamedContent(item)
		case "function_call":
			got.Calls = append(got.Calls, call{item.CallID, item.Name, streamedContent(item)})
		}
	}
	if c.replay == previousID {
		c.history, c.previous = nil, response.ID
	}
	return got, nil
}

func (c *responsesClient) toParam(item responses.ResponseOutputItemUnion) (input responses.ResponseInputItemUnionParam) {
	switch {
	case c.replay == itemReferences:
		input = responses.ResponseInputItemParamOfItemReference(item.ID)
	case item.Type == "message":
		input.OfOutputMessage = new(item.AsMessage().ToParam())
	case item.Type == "reasoning":
		input.OfReasoning = new(item.AsReasoning().ToParam())
	case item.Type == "function_call":
		input.OfFunctionCall = new(item.AsFunctionCall().ToParam())
	case item.Type == "compaction":
		input = responses.ResponseInputItemParamOfCompaction(item.EncryptedContent)
		input.OfCompaction.ID = openai.String(item.ID)
	default:
		c.s.t.Errorf("an item of type %q", item.Type)
	}
	return input
}

// streamedContent is what the deltas of an item add up to.
func streamedContent(item responses.ResponseOutputItemUnion) string {
	content := item.AsFunctionCall().Arguments
	for _, summary := range item.AsReasoning().Summary {
		content += summary.Text
	}
	for _, part := range item.AsMessage().Content {
		content += part.Text
	}
	return content
}

func (c *responsesClient) fetch(ctx context.Context, params responses.ResponseNewParams) (*responses.Response, error) {
	t := c.s.t
	if !c.s.stream {
		response, err := c.sdk.Responses.New(ctx, params)
		if err == nil {
			checkFields(t, response)
		}
		return response, err
	}
	stream := c.sdk.Responses.NewStreaming(ctx, params)
	defer stream.Close()
	var sum responses.ResponseAccumulator
	var done []string
	deltas, sequence := map[string]string{}, int64(-1)
	for stream.Next() {
		event := stream.Current()
		checkFields(t, event)
		if event.SequenceNumber <= sequence {
			t.Errorf("event %d follows %d", event.SequenceNumber, sequence)
		}
		sequence = event.SequenceNumber
		deltas[event.ItemID] += event.Delta
		switch event.Type {
		case "error":
			return nil, failureEvent{Status: http.StatusOK, Code: event.Code, Message: event.Message}
		case "response.failed":
			return nil, failureEvent{Status: http.StatusOK, Code: string(event.Response.Error.Code), Message: event.Response.Error.Message}
		case "response.output_item.done":
			done = append(done, unencrypted(event.Item))
			if c.s.last().Reply.Quirk != wire.CallsAtOnce {
				equal(t, "deltas of "+event.Item.Type, deltas[event.Item.ID], streamedContent(event.Item))
			}
		}
		// The accumulator takes the same events under their WebSocket type.
		var same responses.ResponsesServerEventUnion
		if err := json.Unmarshal([]byte(event.RawJSON()), &same); err != nil || sum.AddEvent(same) != nil {
			t.Errorf("the accumulator refused %s", event.RawJSON())
		}
	}
	if stream.Err() != nil || sum.Snapshot().TerminalEvent == "" {
		return &responses.Response{}, stream.Err()
	}
	response, err := sum.ReconstructedResponse()
	if err != nil {
		return nil, err
	}
	var final []string
	for _, item := range response.Output {
		final = append(final, unencrypted(item))
	}
	equal(t, "items as they were done", done, final)
	return response, nil
}

// unencrypted leaves out the encrypted content, which differs from event to event.
func unencrypted(item responses.ResponseOutputItemUnion) string {
	return strings.ReplaceAll(item.RawJSON(), item.EncryptedContent, "")
}
