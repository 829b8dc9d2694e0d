// Command fantasy is an adapter for charm.land/fantasy's agent, used as its documentation shows.
package main

import (
	"context"
	"encoding/json"
	"time"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/anthropic"
	"charm.land/fantasy/providers/google"
	"charm.land/fantasy/providers/openai"
	"charm.land/fantasy/providers/openaicompat"

	"github.com/turndrill/turndrill/kits/go/turndrill"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func main() {
	capabilities := turndrill.Native(protocol.CanStream, protocol.CanRetry, protocol.CanCancel)
	capabilities[protocol.CanSwitch] = protocol.Glue
	turndrill.Serve(protocol.Declaration{
		Name: "fantasy", Version: turndrill.Version("charm.land/fantasy"), Capabilities: capabilities, MaxSessions: 64,
		Dialects: []protocol.Dialect{protocol.Anthropic, protocol.OpenAIChat, protocol.OpenAIResponses, protocol.Gemini},
		Policy:   protocol.Policy{DropsFailedPrompts: true, FixedBackoffMS: 5000},
		Models:   map[protocol.Dialect][]string{protocol.OpenAIResponses: {"gpt-5-mini", "gpt-5"}}, // it goes by name
	}, func(s *turndrill.Session) (turndrill.Runtime, error) { return &session{Session: s}, nil })
}

func connect(p protocol.Provider) (fantasy.Provider, error) {
	switch {
	case p.Compatible:
		return openaicompat.New(openaicompat.WithBaseURL(p.BaseURL), openaicompat.WithAPIKey(p.APIKey))
	case p.Dialect == protocol.Anthropic:
		return anthropic.New(anthropic.WithBaseURL(p.BaseURL), anthropic.WithAPIKey(p.APIKey))
	case p.Dialect == protocol.Gemini:
		return google.New(google.WithBaseURL(p.BaseURL), google.WithGeminiAPIKey(p.APIKey))
	case p.Dialect == protocol.OpenAIResponses:
		return openai.New(openai.WithBaseURL(p.BaseURL), openai.WithAPIKey(p.APIKey), openai.WithUseResponsesAPI())
	}
	return openai.New(openai.WithBaseURL(p.BaseURL), openai.WithAPIKey(p.APIKey))
}

type session struct {
	*turndrill.Session
	history []fantasy.Message
}

func (s *session) Prompt(ctx context.Context, prompt protocol.Prompt) (outcome protocol.Outcome, err error) {
	provider, err := connect(s.Settings.Providers[0])
	if err != nil {
		return outcome, err
	}
	model, err := provider.LanguageModel(ctx, s.Settings.Providers[0].Model.ID)
	if err != nil {
		return outcome, err
	}
	run := func(ctx context.Context, input map[string]any, call fantasy.ToolCall) (fantasy.ToolResponse, error) {
		result, err := s.CallTool(ctx, call.Name, input, call.ID)
		return fantasy.ToolResponse{Type: "text", Content: result.Content, IsError: result.IsError}, err
	}
	options := []fantasy.AgentOption{fantasy.WithSystemPrompt(s.Settings.System)}
	for _, spec := range s.Settings.Tools {
		tool := fantasy.NewParallelAgentTool(spec.Name, spec.Description, run)
		options = append(options, fantasy.WithTools(hosted{tool, spec}))
	}
	result, err := fantasy.NewAgent(model, options...).Stream(ctx, fantasy.AgentStreamCall{
		Prompt: prompt.Text, Messages: s.history, MaxRetries: new(s.Settings.Retry.MaxAttempts - 1),
		StopWhen:    []fantasy.StopCondition{fantasy.StepCountIs(s.Settings.MaxSteps)},
		OnTextDelta: func(_, text string) error { s.Show(text); return nil },
		OnRetry:     func(*fantasy.ProviderError, time.Duration) { s.Discard() },
	})
	if err != nil {
		return outcome, err
	}
	last := result.Steps[len(result.Steps)-1] // result.Response is the last step that had text
	for _, block := range last.Content {
		outcome.Text += fantasy.ResponseContent{block}.Text() // Text gives only the first block
	}
	if why := last.FinishReason; why != "stop" && (why != "tool-calls" || len(last.Content.ToolCalls()) > 0) {
		return protocol.Outcome{Status: protocol.Incomplete, Error: &protocol.Error{Message: string(why)}}, nil
	}
	s.history = append(s.history, fantasy.NewUserMessage(prompt.Text))
	for _, step := range result.Steps {
		s.history = append(s.history, step.Messages...)
	}
	return protocol.Outcome{Status: protocol.Completed, Text: outcome.Text}, nil
}

// hosted gives a tool the harness's schema, in place of the one that fantasy reads from a Go type.
type hosted struct {
	fantasy.AgentTool
	spec protocol.Tool
}

func (t hosted) Info() fantasy.ToolInfo {
	info := t.AgentTool.Info()
	_ = json.Unmarshal(t.spec.Parameters, &struct{ Properties, Required any }{&info.Parameters, &info.Required})
	return info
}
