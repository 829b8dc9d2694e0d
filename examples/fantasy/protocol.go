package main

import (
	"encoding/json"

	"charm.land/fantasy/providers/openai"
	"github.com/sourcegraph/jsonrpc2"
)

// The parts of the adapter protocol that this adapter uses.

type declaration struct {
	ProtocolVersion int                 `json:"protocol_version"`
	Name            string              `json:"name"`
	Version         string              `json:"version"`
	Libraries       map[string]string   `json:"libraries"`
	Dialects        []string            `json:"dialects"`
	Capabilities    map[string]string   `json:"capabilities"`
	Policy          policy              `json:"policy"`
	MaxSessions     int                 `json:"max_sessions"`
	Models          map[string][]string `json:"models"`
}

type policy struct {
	AfterOutput        string `json:"after_output"`
	DropsFailedPrompts bool   `json:"drops_failed_prompts"`
}

// params holds the params of any request.
type params struct {
	settings
	Text    string `json:"text"`
	Model   *model `json:"model"`
	ModelID string `json:"model_id"`
	Effort  string `json:"effort"`
}

type settings struct {
	Session   string     `json:"session"`
	AgentID   string     `json:"agent_id"`
	Providers []provider `json:"providers"`
	System    string     `json:"system"`
	Tools     []toolSpec `json:"tools"`
	Reasoning *reasoning `json:"reasoning"`
	Options   options    `json:"options"`
	Retry     struct {
		MaxAttempts int `json:"max_attempts"`
	} `json:"retry"`
	MaxSteps int `json:"max_steps"`
}

type provider struct {
	Name    string `json:"name"`
	Dialect string `json:"dialect"`
	BaseURL string `json:"base_url"`
	APIKey  string `json:"api_key"`
	Model   model  `json:"model"`
}

type model struct {
	ID       string `json:"id"`
	Provider string `json:"provider"`
}

type toolSpec struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Parameters  struct {
		Properties map[string]any `json:"properties"`
		Required   []string       `json:"required"`
	} `json:"parameters"`
}

type reasoning struct {
	Effort  string  `json:"effort"`
	Summary *string `json:"summary"`
}

type options struct {
	MaxOutputTokens   *int64               `json:"max_output_tokens"`
	ParallelToolCalls *bool                `json:"parallel_tool_calls"`
	Include           []openai.IncludeType `json:"include"`
	ServiceTier       *string              `json:"service_tier"`
	PromptCacheKey    *string              `json:"prompt_cache_key"`
	IncludeThoughts   *bool                `json:"include_thoughts"`
}

type outcome struct {
	Status string   `json:"status"`
	Text   string   `json:"text,omitempty"`
	Error  *failure `json:"error,omitempty"`
}

type failure struct {
	Message string `json:"message"`
}

type event struct {
	Session string `json:"session"`
	Type    string `json:"type"`
	Text    string `json:"text,omitempty"`
}

type toolCall struct {
	Session   string          `json:"session"`
	AgentID   string          `json:"agent_id"`
	CallID    string          `json:"call_id"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

type toolResult struct {
	Content string `json:"content"`
	IsError bool   `json:"is_error"`
}

type refusal struct {
	Type            string `json:"type"`
	Field           string `json:"field,omitempty"`
	Model           string `json:"model,omitempty"`
	ModelProvider   string `json:"model_provider,omitempty"`
	SessionProvider string `json:"session_provider,omitempty"`
}

func refuse(message string, why refusal) error {
	err := &jsonrpc2.Error{Code: -32000, Message: message}
	err.SetError(why)
	return err
}
