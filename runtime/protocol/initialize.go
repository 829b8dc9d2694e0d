package protocol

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
}

// Has reports whether the subject declared the capability.
func (d Declaration) Has(c Capability) bool { return d.Capabilities[c] != "" }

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
)

// Capabilities lists every capability.
func Capabilities() []Capability {
	return []Capability{
		CanStream, CanFallback, CanRetry, CanLimitIdle, CanLimitTools, CanCancel, CanCompact,
		CanValve, CanSwitch, CanOptions, CanSessionOptions, CanState, CanResume,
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
	// HopelessRetries is how often an error that waiting cannot cure is resent: 0 or 1.
	HopelessRetries int `json:"hopeless_retries,omitempty"`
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
