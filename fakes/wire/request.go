// Package wire is the fakes' view of a conversation, the same for every dialect.
package wire

import "net/http"

// Request is a decoded request. Nothing changes it once a responder has seen it.
type Request struct {
	Dialect Dialect
	// Cloud is set if the request came by a cloud's path for the dialect.
	Cloud  Cloud `json:",omitempty"`
	Method string
	// URL is the path and query as sent.
	URL    string
	Header http.Header
	// Body is uncompressed.
	Body []byte
	// Key is the API key, from wherever the dialect carries it.
	Key string
	// Listing marks a request that asks the model nothing, and so has no Messages: one for the
	// model list or, if Counting is set too, for a count of tokens.
	Listing, Counting bool

	Model  string
	Stream bool
	// System joins all system and developer text.
	System string
	// RawSystem and RawTools are those parts of Body, byte for byte.
	RawSystem, RawTools []byte
	// Tools names the tools on offer, and Offered describes them, in the same order.
	Tools   []string
	Offered []Tool
	// Messages leaves out system text. Items that the request only refers to are filled in.
	Messages []Message
	Options  Options
	// Tokens is the estimate of the whole input.
	Tokens int
	// CacheMarkers are in the order in which the provider reads them: tools, system text, messages.
	CacheMarkers []CacheMarker
	// BrokenUnicode means that the body has half of a character: a lone surrogate, or bytes that are not UTF-8.
	BrokenUnicode bool
}

// Tool is a tool on offer.
type Tool struct {
	// Namespace is the group that the tool is in, on Responses.
	Name, Namespace, Description string
	// Parameters is the JSON schema of its arguments, as sent. Gemini's may have types in upper case.
	Parameters string
	// BuiltIn marks one of the provider's own, which has no schema.
	BuiltIn bool
	// Strict means that the model must give every parameter. On Responses it does unless the tool says otherwise.
	Strict bool `json:",omitempty"`
}

// CacheMarker asks the provider to cache the request up to a place.
type CacheMarker struct {
	// Path locates it in the body, as in messages[3].content[0]. It is empty for a marker on the
	// whole request, which the provider puts on the last message.
	Path string
	// Message indexes Request.Messages. It is -1 for a marker on a tool or on system text.
	Message int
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
	ToolsOff bool
	// MustCall is a tool choice that demands a call: to one of CallOneOf, unless that is empty.
	MustCall  bool
	CallOneOf []string
	// JSONAnswer asks for an answer in JSON, which must fit AnswerSchema unless that is empty.
	JSONAnswer      bool
	AnswerSchema    string
	Include         []string
	ServiceTier     string
	PromptCacheKey  string
	IncludeThoughts bool
	// StreamUsage is stream_options.include_usage on Chat.
	StreamUsage bool
	// NoStore is store false on Responses.
	NoStore bool
	// Conversation is the id under which Responses keeps the history.
	Conversation string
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
	// Media that came inside a result follows that result, with the same ID.
	ID string
	// Name is the tool of a call, and of a Gemini result. For media it is the dialect's word for its type.
	Name string
	// Namespace is the group that a call's tool is in, on Responses. A fake fills it in from the request.
	Namespace string `json:",omitempty"`
	// Arguments is a call's JSON text. It may be empty.
	Arguments string
	IsError   bool
	// Signature is the signed or encrypted blob of reasoning or compaction.
	// On Gemini it sits on the call or text that follows the thought.
	Signature string
	// Redacted marks reasoning that has a blob and no visible text.
	Redacted bool
	// An image or a file has Data, in base64, or else a URL or file id. MediaType is as in image/png.
	MediaType, Data, URL string `json:",omitempty"`
}
