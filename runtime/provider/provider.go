// Package provider holds what the runtime asks of a backend, and a backend for each dialect.
package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// Backend makes one attempt at one reply: retries and fallback are the runtime's job. It calls
// emit as the reply progresses, and returns the reply only if the provider finished it. An error
// that is not an *Error has the class unknown. Sessions call a Backend concurrently.
type Backend func(ctx context.Context, req Request, emit func(Event)) (Reply, error)

// Registry finds the backend of a chain entry by its dialect.
type Registry map[protocol.Dialect]Backend

// Builtin returns a new registry with a backend for each dialect.
func Builtin() Registry {
	client := newHTTPClient()
	return Registry{
		protocol.Anthropic:       overHTTP(client, anthropicRequest, func() decoder { return &anthropicDecoder{} }),
		protocol.OpenAIChat:      overHTTP(client, chatRequest, func() decoder { return &chatDecoder{} }),
		protocol.OpenAIResponses: overHTTP(client, responsesRequest, func() decoder { return &responsesDecoder{} }),
		protocol.Gemini:          overHTTP(client, geminiRequest, func() decoder { return &geminiDecoder{} }),
		protocol.Bedrock:         overHTTP(client, bedrockRequest, func() decoder { return &bedrockDecoder{} }),
	}
}

// Request is everything that one attempt needs. A backend must not change it.
type Request struct {
	Provider protocol.Provider
	System   string
	Tools    []protocol.Tool
	// Messages holds no reasoning, compaction or Part.Private that another provider or model issued.
	Messages  []Message
	Reasoning protocol.Reasoning
	Options   protocol.Options
	Session   protocol.SessionOptions
	// TurnState is the last Event.TurnState of this provider in this prompt, if the session is sticky.
	TurnState string
	// Idle is how long the runtime waits for the next Event.
	Idle time.Duration
}

// Event reports progress, and so restarts the idle limit. The zero Event says only that.
type Event struct {
	// Text is the next piece of the answer.
	Text      string
	TurnState string
	// Err fails the attempt, whatever the backend returns afterwards.
	Err error
}

// Reply is a response that the provider finished.
type Reply struct {
	Parts []Part
	// Truncated means that it stopped at the output limit.
	Truncated bool
	// InputTokens is the whole input, cached tokens counted once. Zero means not reported.
	InputTokens int
}

// Message is one entry of a transcript, in no dialect. A message with calls is followed by one
// tool message that holds all their results, in the same order.
type Message struct {
	Role  protocol.Role `json:"role"`
	Parts []Part        `json:"parts"`
	// Issuer identifies the provider and model that wrote an assistant message. In a Request it
	// is empty unless they are the ones being asked.
	Issuer string `json:"issuer,omitempty"`
	// Stripped means that a rebuild removed the message's Bound parts.
	Stripped bool `json:"stripped,omitempty"`
}

// Text joins the message's text parts.
func (m Message) Text() string {
	var text strings.Builder
	for _, p := range m.Parts {
		if p.Kind == Text {
			text.WriteString(p.Text)
		}
	}
	return text.String()
}

// Images lists the images of the message's parts.
func (m Message) Images() (images []protocol.Image) {
	for _, p := range m.Parts {
		images = append(images, p.Images...)
	}
	return images
}

// Kind is what a Part holds.
type Kind string

// The kinds of part.
const (
	Text       Kind = "text"
	Call       Kind = "call"
	Result     Kind = "result"
	Reasoning  Kind = "reasoning"
	Compaction Kind = "compaction" // the provider compacted the context itself
)

// Part is one piece of a Message.
type Part struct {
	Kind Kind `json:"kind"`
	// Text is the text, the result, or what can be read of the reasoning.
	Text string `json:"text,omitempty"`
	// Images go with the text of a user's message, or with a result.
	Images []protocol.Image `json:"images,omitempty"`
	// CallID and Name belong to a call and to its result. The runtime fills in a missing id.
	CallID    string          `json:"call_id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
	// Private is JSON of the backend's own, such as a signature. Only the issuer sees it again.
	Private json.RawMessage `json:"private,omitempty"`
	// Bound marks a part that is valid only after the exact history that it followed.
	Bound bool `json:"bound,omitempty"`
}

// Error is a failed attempt.
type Error struct {
	Class   protocol.ErrorClass
	Message string
	// Wait is how long the provider asked to be left alone.
	Wait time.Duration
	// NoRetry means that the provider asked for the request not to be sent again.
	NoRetry bool
	// TokenQuota is the input that a rate limit allows in a whole period, if the provider said.
	TokenQuota int
}

func (e *Error) Error() string { return e.Message }

func failure(class protocol.ErrorClass, format string, args ...any) *Error {
	return &Error{Class: class, Message: fmt.Sprintf(format, args...)}
}
