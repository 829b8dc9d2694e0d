package protocol

import "encoding/json"

// NewSession is the params of session/new. Its result is an empty object.
type NewSession struct {
	// Session is the harness's handle, repeated in every later message.
	Session string `json:"session"`
	// AgentID is the id under which the run's tool calls are made.
	AgentID string `json:"agent_id"`
	// Providers is the chain: the primary, then the fallbacks in order.
	Providers      []Provider     `json:"providers"`
	System         string         `json:"system"`
	Tools          []Tool         `json:"tools"`
	Reasoning      Reasoning      `json:"reasoning"`
	Options        Options        `json:"options"`
	SessionOptions SessionOptions `json:"session_options"`
	Retry          Retry          `json:"retry"`
	Timeouts       Timeouts       `json:"timeouts"`
	Context        Context        `json:"context"`
	// NeedsApproval names the tools that may run only once tool/approve has allowed the call.
	NeedsApproval []string `json:"needs_approval,omitempty"`
	// MaxSteps is how many model replies one prompt must be allowed.
	MaxSteps int `json:"max_steps"`
	// StateDir is a folder of this session's own. Empty means that nothing need be saved.
	StateDir string `json:"state_dir,omitempty"`
	// Resume means that StateDir holds a saved session. Its history, model, reasoning and
	// counters win over the values given here.
	Resume bool `json:"resume,omitempty"`
}

// Provider is one endpoint of the chain.
type Provider struct {
	Name    string  `json:"name"`
	Dialect Dialect `json:"dialect"`
	// BaseURL is as the vendor's official SDK takes it: with /v1 for OpenAI, with no version
	// for Anthropic, Gemini and Bedrock.
	BaseURL string `json:"base_url"`
	// APIKey is, on Bedrock, a bearer token or else the access key id to sign with, beside any secret.
	APIKey string `json:"api_key"`
	Model  Model  `json:"model"`
	// Compatible marks an openai-chat provider as another vendor than OpenAI, one that sends
	// reasoning_content and wants it back.
	Compatible bool `json:"compatible,omitempty"`
}

// Model describes a model.
type Model struct {
	ID string `json:"id"`
	// Provider is the name of the provider that serves it.
	Provider string `json:"provider"`
	// Window is the context window in tokens. Zero means unknown.
	Window      int    `json:"window,omitempty"`
	DisplayName string `json:"display_name,omitempty"`
	Description string `json:"description,omitempty"`
	// MaxEffort is the highest effort that the model takes. A higher one is lowered in requests
	// to this model, and stays the session's setting. Empty means no cap.
	MaxEffort string `json:"max_effort,omitempty"`
}

// Tool is a tool that the harness hosts.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Parameters is a JSON Schema of type object.
	Parameters json.RawMessage `json:"parameters"`
}

// Reasoning is how hard the model thinks and how much of that it shows. Empty means unset.
type Reasoning struct {
	// Effort is none, minimal, low, medium, high, xhigh or max.
	Effort string `json:"effort,omitempty"`
	// Summary is auto, concise or detailed.
	Summary string `json:"summary,omitempty"`
}

// Efforts lists the values of Reasoning.Effort, lowest first.
func Efforts() []string { return []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"} }

// Options are sent to every provider whose dialect has them.
type Options struct {
	MaxOutputTokens int `json:"max_output_tokens,omitempty"`
	// ParallelToolCalls false is disable_parallel_tool_use on Anthropic.
	ParallelToolCalls *bool    `json:"parallel_tool_calls,omitempty"`
	Include           []string `json:"include,omitempty"`
	ServiceTier       string   `json:"service_tier,omitempty"`
	PromptCacheKey    string   `json:"prompt_cache_key,omitempty"`
	// IncludeThoughts is Gemini's thinkingConfig.includeThoughts.
	IncludeThoughts bool `json:"include_thoughts,omitempty"`
	// CacheMarkers asks for Anthropic's cache_control: at most four, the last at the end of each request.
	CacheMarkers bool `json:"cache_markers,omitempty"`
}

// The headers that carry SessionOptions.
const (
	HeaderTurnState    = "X-Turn-State"
	HeaderTurnMetadata = "X-Turn-Metadata"
)

// SessionOptions shape the HTTP exchange on every dialect.
type SessionOptions struct {
	// StickyTurnState sends a provider's last HeaderTurnState back to it for the rest of the prompt.
	StickyTurnState bool `json:"sticky_turn_state,omitempty"`
	// TurnMetadata is sent as HeaderTurnMetadata.
	TurnMetadata string `json:"turn_metadata,omitempty"`
	// ConnectionReuse false sends "Connection: close".
	ConnectionReuse *bool `json:"connection_reuse,omitempty"`
}

// Retry bounds the attempts at one reply.
type Retry struct {
	// MaxAttempts counts the requests to one entry of the chain, the first included.
	MaxAttempts int `json:"max_attempts"`
	// BackoffMS is the wait before the first retry. Jitter may take off half; longer is allowed.
	BackoffMS int `json:"backoff_ms"`
}

// Timeouts bound the waits.
type Timeouts struct {
	// IdleMS is the longest wait for progress in a response. Keepalives are not progress.
	IdleMS int `json:"idle_ms"`
	// ToolMS is the longest wait for one tool call.
	ToolMS int `json:"tool_ms"`
}

// Context sets the context budget. The trigger is the smaller of Ceiling and
// TriggerPercent of the window, or Ceiling when the window is unknown.
type Context struct {
	Ceiling        int `json:"ceiling"`
	TriggerPercent int `json:"trigger_percent"`
	// MaxContinuations caps the continuations of one prompt.
	MaxContinuations int `json:"max_continuations"`
}

// Configure is the params of session/configure, which changes the primary's model or the
// reasoning between prompts, wholly or not at all. Its result is an empty object.
type Configure struct {
	Session string `json:"session"`
	Model   *Model `json:"model,omitempty"`
	// ModelID is the short form of Model: the window becomes unknown.
	ModelID   string     `json:"model_id,omitempty"`
	Reasoning *Reasoning `json:"reasoning,omitempty"`
	// Effort is the short form of Reasoning: the summary is cleared.
	Effort string `json:"effort,omitempty"`
}
