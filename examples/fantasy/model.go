package main

import (
	"context"
	"strings"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/anthropic"
	"charm.land/fantasy/providers/google"
	"charm.land/fantasy/providers/openai"
)

func (p provider) connect(ctx context.Context) (fantasy.LanguageModel, error) {
	var client fantasy.Provider
	var err error
	switch p.Dialect {
	case "anthropic":
		client, err = anthropic.New(anthropic.WithBaseURL(p.BaseURL), anthropic.WithAPIKey(p.APIKey))
	case "gemini":
		client, err = google.New(google.WithBaseURL(p.BaseURL), google.WithGeminiAPIKey(p.APIKey))
	case "openai-responses":
		client, err = openai.New(openai.WithBaseURL(p.BaseURL), openai.WithAPIKey(p.APIKey), openai.WithUseResponsesAPI())
	default:
		client, err = openai.New(openai.WithBaseURL(p.BaseURL), openai.WithAPIKey(p.APIKey))
	}
	if err != nil {
		return nil, err
	}
	return client.LanguageModel(ctx, p.Model.ID)
}

func (s settings) providerOptions() fantasy.ProviderOptions {
	o, effort := s.Options, s.Reasoning.Effort
	switch s.Providers[0].Dialect {
	case "anthropic":
		serial := o.ParallelToolCalls != nil && !*o.ParallelToolCalls
		var display anthropic.ThinkingDisplay
		if s.Reasoning.Summary != nil {
			display = anthropic.ThinkingDisplaySummarized
		}
		return fantasy.ProviderOptions{anthropic.Name: &anthropic.ProviderOptions{
			Effort: ifSet(anthropic.Effort(effort)), ThinkingDisplay: ifSet(display), DisableParallelToolUse: ifSet(serial),
		}}
	case "gemini":
		return fantasy.ProviderOptions{google.Name: &google.ProviderOptions{
			ThinkingConfig: ifSet(google.ThinkingConfig{ThinkingLevel: ifSet(strings.ToUpper(effort)), IncludeThoughts: o.IncludeThoughts}),
		}}
	case "openai-responses":
		return fantasy.ProviderOptions{openai.Name: &openai.ResponsesProviderOptions{
			ReasoningEffort: ifSet(openai.ReasoningEffort(effort)), ReasoningSummary: s.Reasoning.Summary,
			ParallelToolCalls: o.ParallelToolCalls, Include: o.Include,
			ServiceTier: (*openai.ServiceTier)(o.ServiceTier), PromptCacheKey: o.PromptCacheKey,
		}}
	}
	return fantasy.ProviderOptions{openai.Name: &openai.ProviderOptions{
		ReasoningEffort: ifSet(openai.ReasoningEffort(effort)), ParallelToolCalls: o.ParallelToolCalls,
		ServiceTier: o.ServiceTier, PromptCacheKey: o.PromptCacheKey,
	}}
}

// ifSet returns nil for a zero value, which is how fantasy's options say "unset".
func ifSet[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
