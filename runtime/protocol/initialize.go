package protocol

import "slices"

// InitializeParams opens the connection.
type InitializeParams struct {
	ProtocolVersion int    `json:"protocol_version"`
	HarnessVersion  string `json:"harness_version"`
}

// Declaration is the result of initialize: what the subject is, and what it is held to.
type Declaration struct {
	ProtocolVersion int    `json:"protocol_version"`
	Name            string `json:"name"`
	Version         string `json:"version,omitempty"`
	// Libraries maps each library under test to its version.
	Libraries    map[string]string      `json:"libraries,omitempty"`
	Dialects     []Dialect              `json:"dialects"`
	Capabilities map[Capability]Support `json:"capabilities,omitempty"`
	Policy       Policy                 `json:"policy,omitzero"`
	// MaxSessions is how many sessions one process runs at once. Zero means one.
	MaxSessions int `json:"max_sessions,omitempty"`
	// Models gives up to two model ids for a dialect, for libraries that pick
	// an API by model name. The second is the one that switches go to.
	Models map[Dialect][]string `json:"models,omitempty"`
	// MaxEfforts maps an id in Models to the highest effort that the runtime sends to that model.
	MaxEfforts map[string]string `json:"max_efforts,omitempty"`
	// SentOptions narrows CanOptions to the options that the runtime sends on a dialect.
	// A dialect that is left out is sent them all.
	SentOptions map[Dialect][]Option `json:"sent_options,omitempty"`
}

// Has reports whether the subject declared the capability.
func (d Declaration) Has(c Capability) bool { return d.Capabilities[c] != "" }

// Sends reports whether the subject is held to sending an option on a dialect.
func (d Declaration) Sends(dialect Dialect, option Option) bool {
	sent, narrowed := d.SentOptions[dialect]
	return d.Has(CanOptions) && (!narrowed || slices.Contains(sent, option))
}

// Option names a field of Reasoning or Options.
type Option string

// The options that CanOptions covers.
const (
	OptionEffort            Option = "effort"
	OptionSummary           Option = "summary"
	OptionMaxOutputTokens   Option = "max_output_tokens"
	OptionParallelToolCalls Option = "parallel_tool_calls"
	OptionInclude           Option = "include"
	OptionServiceTier       Option = "service_tier"
	OptionPromptCacheKey    Option = "prompt_cache_key"
	OptionIncludeThoughts   Option = "include_thoughts"
)

// OptionNames lists every option.
func OptionNames() []Option {
	return []Option{
		OptionEffort, OptionSummary, OptionMaxOutputTokens, OptionParallelToolCalls,
		OptionInclude, OptionServiceTier, OptionPromptCacheKey, OptionIncludeThoughts,
	}
}

// Support says where a capability is implemented.
type Support string

// Native is the library's own behaviour. Glue is code that the adapter adds.
const (
	Native Support = "native"
	Glue   Support = "glue"
)

// Capability is something optional that a subject can do. Cases that need an
// undeclared one are unsupported.
type Capability string

// The capabilities.
const (
	CanStream         Capability = "streaming"       // asks for streams and sends text events as text arrives
	CanFallback       Capability = "fallback"        // uses the providers after the first
	CanRetry          Capability = "retry"           // retries passing faults as Retry says
	CanLimitIdle      Capability = "idle_timeout"    // applies Timeouts.IdleMS
	CanLimitTools     Capability = "tool_timeout"    // applies Timeouts.ToolMS
	CanCancel         Capability = "cancel"          // answers session/cancel
	CanCompact        Capability = "compaction"      // keeps requests within Model.Window
	CanValve          Capability = "valve"           // has the mid-turn context breaker
	CanSwitch         Capability = "switch"          // answers session/configure
	CanOptions        Capability = "options"         // sends Reasoning and Options to the provider
	CanSessionOptions Capability = "session_options" // sends SessionOptions as headers
	CanState          Capability = "state"           // answers session/state
	CanResume         Capability = "resume"          // saves to StateDir and resumes from it
	CanApprove        Capability = "approval"        // asks with tool/approve before a call that needs it
	CanImages         Capability = "images"          // sends the images of prompts and tool results
	CanMarkCache      Capability = "cache_markers"   // sets cache markers when Options.CacheMarkers asks
	CanCapEffort      Capability = "effort_cap"      // sends no effort above Model.MaxEffort
	CanBigIntegers    Capability = "big_integers"    // keeps every digit of integers beyond 2^53 in arguments
	CanUseClouds      Capability = "clouds"          // handles what Azure and Vertex add to the dialects that they host
)

// Capabilities lists every capability.
func Capabilities() []Capability {
	return []Capability{
		CanStream, CanFallback, CanRetry, CanLimitIdle, CanLimitTools, CanCancel, CanCompact,
		CanValve, CanSwitch, CanOptions, CanSessionOptions, CanState, CanResume,
		CanApprove, CanImages, CanMarkCache, CanCapEffort, CanBigIntegers, CanUseClouds,
	}
}

// Policy states the choices on which sound runtimes differ. Each zero value is the default.
type Policy struct {
	// AfterOutput is what happens when a reply fails after its output began.
	AfterOutput AfterOutput `json:"after_output,omitempty"`
	// NextPrompt is where the prompt after a fallback goes first.
	NextPrompt NextPrompt `json:"next_prompt,omitempty"`
	// NoFallbackOn lists the classes that end a prompt without trying the next provider.
	// ClassConnection, ClassServer and ClassOverloaded cannot be listed.
	NoFallbackOn []ErrorClass `json:"no_fallback_on,omitempty"`
	// RecoversFrom lists the mishaps after which the runtime goes on with the prompt.
	RecoversFrom []Mishap `json:"recovers_from,omitempty"`
	// HopelessRetries is how often an error that waiting cannot cure is resent: 0 or 1.
	HopelessRetries int `json:"hopeless_retries,omitempty"`
	// FixedBackoffMS is the wait before the first retry, for a runtime that cannot take Retry.BackoffMS.
	FixedBackoffMS int `json:"fixed_backoff_ms,omitempty"`
	// InnerAttempts is for a runtime with a second layer of retries that Retry does not reach.
	// It is the most requests that this layer makes for each of Retry.MaxAttempts. Zero means one.
	InnerAttempts int `json:"inner_attempts,omitempty"`
	// MinKeptTokens is how much of the latest history a compaction always keeps.
	MinKeptTokens int `json:"min_kept_tokens,omitempty"`
	// DropsFailedPrompts means that a prompt which did not complete is removed from the history,
	// and its finished tool calls with it.
	DropsFailedPrompts bool `json:"drops_failed_prompts,omitempty"`
	// KeepsPartialText means that the text of the reply at which a prompt failed or was
	// cancelled stays in the history.
	KeepsPartialText bool `json:"keeps_partial_text,omitempty"`
	// WrapsResults means that a tool's result goes to the model with the runtime's own words around it.
	WrapsResults bool `json:"wraps_results,omitempty"`
	// Summarizes means that compaction asks a provider for a summary.
	Summarizes bool `json:"summarizes,omitempty"`
	// SummaryMarker is text in the last message of every summary request.
	// It is needed only if such requests offer tools.
	SummaryMarker string `json:"summary_marker,omitempty"`
}

// AfterOutput is a choice of Policy.
type AfterOutput string

// DiscardAndFallBack, the default, withdraws the text and tries again. FailPrompt ends the prompt.
const (
	DiscardAndFallBack AfterOutput = "discard"
	FailPrompt         AfterOutput = "fail"
)

// NextPrompt is a choice of Policy.
type NextPrompt string

// BackToPrimary, the default, starts each prompt at the head of the chain.
// StayOnFallback starts it at the provider that answered last.
const (
	BackToPrimary  NextPrompt = "primary"
	StayOnFallback NextPrompt = "stay"
)
