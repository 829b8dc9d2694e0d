// Package chat is OpenAI's Chat Completions API, as its compatible vendors speak it too.
package chat

import (
	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/openai"
	"github.com/turndrill/turndrill/fakes/wire"
)

// reasoningNote records the calls that were issued beside reasoning_content.
const reasoningNote = "chat reasoning"

// Codec implements dialect.Codec.
type Codec struct{ openai.Shared }

// Overflow implements dialect.Errors.
func (Codec) Overflow(tokens, window int) wire.Error {
	return openai.Refuse(dialect.Shape, "messages", "context_length_exceeded", "This model's maximum context length is %d tokens. "+
		"However, your messages resulted in %d tokens. Please reduce the length of the messages.", window, tokens).Error
}

// ErrorFrame implements dialect.Codec.
func (c Codec) ErrorFrame(e wire.Error, _ *dialect.Plan, _ int) []byte {
	return new(dialect.Buffer).Event("").Raw(string(c.ErrorBody(e, ""))).Raw("\n\n").Bytes
}

// Keepalive is a comment, as gateways send: the API has no keepalive of its own.
func (Codec) Keepalive(int) []byte { return []byte(": keep-alive\n\n") }

// UnknownEvent implements dialect.Codec.
func (Codec) UnknownEvent(int) []byte { return nil }

// Issue folds the reply into what one message holds: reasoning, text, then calls.
func (Codec) Issue(_ *wire.Request, reply wire.Reply, p dialect.Provider) []wire.Part {
	var reasoning, text string
	var parts, calls []wire.Part
	for _, part := range reply.Parts {
		switch {
		case part.Kind == wire.Text:
			text += part.Text
		case part.Kind == wire.Reasoning && p.Strict.ReasoningContent && !part.Redacted:
			reasoning += part.Text
		case part.Kind == wire.Call:
			part.ID, part.Signature = p.CallID(part.ID, "call_", 24), ""
			calls = append(calls, part)
		}
	}
	if reasoning != "" {
		parts = append(parts, wire.Part{Kind: wire.Reasoning, Text: reasoning})
		for _, call := range calls {
			p.Note(reasoningNote, call.ID, "")
		}
	}
	return append(dialect.AppendText(parts, text), calls...)
}
