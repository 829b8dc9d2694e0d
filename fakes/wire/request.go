// Package wire is the fakes' view of a conversation, the same for every dialect.
package wire

import "net/http"

// Dialect names a provider's wire protocol.
type Dialect string

// The dialects.
const (
	Anthropic       Dialect = "anthropic"
	OpenAIChat      Dialect = "openai-chat"
	OpenAIResponses Dialect = "openai-responses"
	Gemini          Dialect = "gemini"
)

// Dialects lists every dialect.
func Dialects() []Dialect { return []Dialect{Anthropic, OpenAIChat, OpenAIResponses, Gemini} }

// Request is a decoded request. Nothing changes it once a responder has seen it.
type Request struct {
	Dialect Dialect
	Method  string
	// URL is the path and query as sent.
	URL    string
	Header http.Header
	Body   []byte
	// Key is the API key, from wherever the dialect carries it.
	Key string
	// Listing marks a request for the model list, which has no conversation.
	Listing bool

	Model  string
	Stream bool
	// System joins all system and developer text.
	System string
	// RawSystem and RawTools are those parts of Body, byte for byte.
	RawSystem, RawTools []byte
	// Tools names the tools on offer.
	Tools []string
	// Messages leaves out system text. Items that the request only refers to are filled in.
	Messages []Message
	Options  Options
	// Tokens is the estimate of the whole input.
	Tokens int
}

// Options are a request's settings, as sent. Those that it lacks are zero.
type Options struct {
	MaxOutputTokens int
	// Effort is in lower case.
	Effort string
	// Summary is reasoning.summary on Responses and thinking.display on Anthropic.
	Summary string
	// SerialCalls is parallel_tool_calls false, or disable_parallel_tool_use.
	SerialCalls bool
	// ToolsOff is a tool choice of none.
	ToolsOff        bool
	Include         []string
	ServiceTier     string
	PromptCacheKey  string
	IncludeThoughts bool
	// StreamUsage is stream_options.include_usage on Chat.
	StreamUsage bool
	// NoStore is store false on Responses.
	NoStore bool
}

// Role is who a message is from. Tool results are the user's on every dialect.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Message is one element of the request's messages, input or contents.
type Message struct {
	Role  Role
	Parts []Part
	// Path locates it in the body, as in messages[3].
	Path string
	// Raw is its bytes in the body. It is nil for one filled in from previous_response_id.
	Raw []byte
}

// Kind is what a part holds.
type Kind string

// The kinds of part.
const (
	Text       Kind = "text"
	Reasoning  Kind = "reasoning"
	Call       Kind = "call"
	Result     Kind = "result"
	Compaction Kind = "compaction"
	Media      Kind = "media"
)

// Part is one piece of a message or a reply.
type Part struct {
	Kind Kind
	// Text is the text, the visible reasoning, or a result. A Gemini result is its response
	// object as JSON.
	Text string
	// ID is the id of a call, or of the call that a result answers. Gemini may have none.
	ID string
	// Name is the tool of a call, and of a Gemini result.
	Name string
	// Arguments is a call's JSON text. It may be empty.
	Arguments string
	IsError   bool
	// Signature is the signed or encrypted blob of reasoning or compaction.
	// On Gemini it sits on the call or text that follows the thought.
	Signature string
	// Redacted marks reasoning that has a blob and no visible text.
	Redacted bool
}
