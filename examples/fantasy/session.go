package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"charm.land/fantasy"
	"github.com/sourcegraph/jsonrpc2"
)

type session struct {
	settings
	conn    *jsonrpc2.Conn
	history []fantasy.Message

	busy sync.Mutex // held by a prompt or a switch
	mu   sync.Mutex
	stop context.CancelFunc
}

var errBusy = refuse("a prompt is running", refusal{Type: "busy"})

func (s *session) prompt(ctx context.Context, text string) (outcome, error) {
	if !s.busy.TryLock() {
		return outcome{}, errBusy
	}
	defer s.busy.Unlock()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s.mu.Lock()
	s.stop = stop
	s.mu.Unlock()

	result, err := s.stream(ctx, text)
	switch {
	case err != nil && ctx.Err() != nil:
		return outcome{Status: "cancelled"}, nil //nolint:nilerr // an outcome, not a JSON-RPC error
	case err != nil:
		return outcome{Status: "failed", Error: &failure{err.Error()}}, nil //nolint:nilerr // likewise
	}
	// result.Response is the last step that had text, which need not be the last reply.
	last := result.Steps[len(result.Steps)-1]
	if last.FinishReason != fantasy.FinishReasonStop {
		return outcome{Status: "incomplete", Text: textOf(last), Error: &failure{"finish reason: " + string(last.FinishReason)}}, nil
	}
	s.history = append(s.history, fantasy.NewUserMessage(text))
	for _, step := range result.Steps {
		s.history = append(s.history, step.Messages...)
	}
	return outcome{Status: "completed", Text: textOf(last)}, nil
}

// textOf joins the text blocks, of which Content.Text gives only the first.
func textOf(step fantasy.StepResult) (text string) {
	for _, content := range step.Content {
		if block, ok := fantasy.AsContentType[fantasy.TextContent](content); ok {
			text += block.Text
		}
	}
	return text
}

func (s *session) stream(ctx context.Context, text string) (*fantasy.AgentResult, error) {
	model, err := s.Providers[0].connect(ctx)
	if err != nil {
		return nil, err
	}
	var tools []fantasy.AgentTool
	for _, spec := range s.Tools {
		tools = append(tools, &hostedTool{spec: spec, session: s})
	}
	agent := fantasy.NewAgent(model, fantasy.WithSystemPrompt(s.System), fantasy.WithTools(tools...))
	return agent.Stream(ctx, fantasy.AgentStreamCall{
		Prompt:          text,
		Messages:        s.history,
		MaxOutputTokens: s.Options.MaxOutputTokens,
		ProviderOptions: s.providerOptions(),
		MaxRetries:      new(s.Retry.MaxAttempts - 1),
		StopWhen:        []fantasy.StopCondition{fantasy.StepCountIs(s.MaxSteps)},
		OnTextDelta:     func(_, text string) error { return s.emit(ctx, "text", text) },
		OnRetry:         func(*fantasy.ProviderError, time.Duration) { _ = s.emit(ctx, "discard", "") },
	})
}

func (s *session) emit(ctx context.Context, kind, text string) error {
	return s.conn.Notify(ctx, "session/event", event{Session: s.Session, Type: kind, Text: text})
}

func (s *session) cancel() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stop != nil {
		s.stop()
	}
}

func (s *session) configure(change params) error {
	if !s.busy.TryLock() {
		return errBusy
	}
	defer s.busy.Unlock()
	next := cmp.Or(change.Reasoning, ifSet(reasoning{Effort: change.Effort}), s.Reasoning)
	if !slices.Contains([]string{"", "none", "minimal", "low", "medium", "high", "xhigh", "max"}, next.Effort) {
		return refuse("unknown effort "+next.Effort, refusal{Type: "config", Field: "reasoning.effort"})
	}
	primary := &s.Providers[0]
	switch m := change.Model; {
	case m != nil && m.Provider != primary.Name:
		return refuse(fmt.Sprintf("model %s belongs to %s, not %s", m.ID, m.Provider, primary.Name),
			refusal{Type: "provider_mismatch", Model: m.ID, ModelProvider: m.Provider, SessionProvider: primary.Name})
	case m != nil:
		primary.Model = *m
	case change.ModelID != "":
		primary.Model.ID = change.ModelID
	}
	s.Reasoning = next
	return nil
}

// hostedTool is a fantasy.AgentTool that the harness runs.
type hostedTool struct {
	spec    toolSpec
	session *session
	options fantasy.ProviderOptions
}

func (t *hostedTool) Info() fantasy.ToolInfo {
	schema := t.spec.Parameters
	info := fantasy.ToolInfo{
		Name: t.spec.Name, Description: t.spec.Description, Parallel: true,
		// Never nil, as with fantasy.NewAgentTool.
		Parameters: schema.Properties, Required: append([]string{}, schema.Required...),
	}
	if info.Parameters == nil {
		info.Parameters = map[string]any{}
	}
	return info
}

func (t *hostedTool) Run(ctx context.Context, call fantasy.ToolCall) (fantasy.ToolResponse, error) {
	// fantasy.NewAgentTool, too, refuses input that does not decode.
	var arguments map[string]json.RawMessage
	if err := json.Unmarshal([]byte(call.Input), &arguments); err != nil {
		return fantasy.NewTextErrorResponse(fmt.Sprintf("invalid parameters: %s", err)), nil
	}
	if arguments == nil {
		call.Input = "{}"
	}
	s := t.session
	request := toolCall{Session: s.Session, AgentID: s.AgentID, CallID: call.ID, Name: call.Name, Arguments: json.RawMessage(call.Input)}
	var result toolResult
	if err := s.conn.Call(ctx, "tool/call", request, &result); err != nil {
		return fantasy.ToolResponse{}, err
	}
	if result.IsError {
		return fantasy.NewTextErrorResponse(result.Content), nil
	}
	return fantasy.NewTextResponse(result.Content), nil
}

func (t *hostedTool) ProviderOptions() fantasy.ProviderOptions { return t.options }

func (t *hostedTool) SetProviderOptions(options fantasy.ProviderOptions) { t.options = options }
