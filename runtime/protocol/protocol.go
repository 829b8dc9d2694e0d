// Package protocol defines the messages between the harness and an adapter:
// JSON-RPC 2.0, one message a line, on the adapter's stdin and stdout.
package protocol

// Version is the protocol version that both sides state in initialize.
const Version = 1

// The methods. The adapter sends MethodToolCall, MethodApprove and MethodEvent; the harness sends the rest.
const (
	MethodInitialize = "initialize"
	MethodNew        = "session/new"
	MethodPrompt     = "session/prompt"
	MethodToolCall   = "tool/call"
	MethodApprove    = "tool/approve"
	MethodClose      = "session/close"
	MethodEvent      = "session/event"
	MethodCancel     = "session/cancel"
	MethodConfigure  = "session/configure"
	MethodState      = "session/state"
)

// Dialect names a provider's wire protocol.
type Dialect string

// The dialects.
const (
	Anthropic       Dialect = "anthropic"
	OpenAIChat      Dialect = "openai-chat"
	OpenAIResponses Dialect = "openai-responses"
	Gemini          Dialect = "gemini"
	Bedrock         Dialect = "bedrock"
)

// Dialects lists every dialect, in the order that reports use.
func Dialects() []Dialect {
	return []Dialect{Anthropic, OpenAIChat, OpenAIResponses, Gemini, Bedrock}
}

// SessionRef is the params of session/close, session/cancel and session/state.
type SessionRef struct {
	Session string `json:"session"`
}

// CodeRefused is the JSON-RPC error code of a refused session/new, session/prompt
// or session/configure. The error's data is a Refusal.
const CodeRefused = -32000

// RefusalType says why a request was refused.
type RefusalType string

// The reasons for a refusal.
const (
	RefusedConfig           RefusalType = "config"            // a setting is invalid; Field names it
	RefusedProviderMismatch RefusalType = "provider_mismatch" // the model belongs to another provider
	RefusedBusy             RefusalType = "busy"              // a prompt is running
	RefusedStorage          RefusalType = "storage"           // history could not be read, locked or saved
)

// Refusal is the data of a CodeRefused error.
type Refusal struct {
	Type            RefusalType `json:"type"`
	Field           string      `json:"field,omitempty"`
	Model           string      `json:"model,omitempty"`
	ModelProvider   string      `json:"model_provider,omitempty"`
	SessionProvider string      `json:"session_provider,omitempty"`
}
