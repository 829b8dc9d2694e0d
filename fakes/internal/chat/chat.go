// Package chat is OpenAI's Chat Completions API, as its compatible vendors speak it too.
package chat

import (
	"net/http"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/openai"
	"github.com/turndrill/turndrill/fakes/wire"
)

// reasoningNote records the calls that were issued beside reasoning_content.
const reasoningNote = "chat reasoning"

// emptyFieldsNote records that this vendor sends empty lists of calls, and so takes them back.
const emptyFieldsNote = "chat empty fields"

// Codec implements dialect.Codec.
type Codec struct{ openai.Shared }

// Route implements dialect.Codec.
func (Codec) Route(r *http.Request, path string, req *wire.Request) bool {
	return r.Method == http.MethodPost && path == "/v1/chat/completions" ||
		dialect.RouteListing(r, path, "/v1/models", req)
}

var errorWords = openai.WithSharedErrors(dialect.Errors{
	wire.NoModel: func(f wire.Facts) wire.Error {
		e := openai.Invalid("", "model_not_found", "The model `%s` does not exist or you do not have access to it.", f.Model)
		e.Status = http.StatusNotFound
		return e
	},
	wire.Overflow: func(f wire.Facts) wire.Error {
		return openai.Invalid("messages", openai.OverflowCode, "This model's maximum context length is %d tokens. "+
			"However, your messages resulted in %d tokens. Please reduce the length of the messages.", f.Limit, f.Tokens)
	},
	wire.OverflowWithCompletion: func(f wire.Facts) wire.Error {
		output := f.Options.MaxOutputTokens
		return openai.Invalid("messages", openai.OverflowCode, "This model's maximum context length is %d tokens. "+
			"However, you requested %d tokens (%d in the messages, %d in the completion). "+
			"Please reduce the length of the messages or completion.", f.Limit+output, f.Tokens+output, f.Tokens, output)
	},
	wire.OverflowConfigured: func(f wire.Facts) wire.Error {
		return openai.Invalid("messages", openai.OverflowCode, "Input tokens exceed the configured limit of %d tokens. "+
			"Your messages resulted in %d tokens. Please reduce the length of the messages.", f.Limit, f.Tokens)
	},
})

// Errors implements dialect.Codec.
func (Codec) Errors() dialect.Errors { return errorWords }

// ErrorEvent implements dialect.Codec.
func (c Codec) ErrorEvent(e wire.Error, plan *dialect.Plan, _ int) dialect.Event {
	if e.Form != wire.FormChunk {
		return dialect.Event{Data: c.ErrorBody(e, ""), Kind: dialect.Failure}
	}
	b := new(dialect.Buffer).Raw(`{"id":`).Str(plan.ID).Raw(`,"object":"chat.completion.chunk","created":`).Int(plan.Created).
		Raw(`,"model":`).Str(plan.Model).Raw(`,"error":{"code":`).Int(e.Status).Raw(`,"message":`).Str(e.Message).
		Raw(`},"choices":[{"index":0,"delta":{"content":""},"finish_reason":"error"}]}`)
	return dialect.Event{Data: b.Bytes, Kind: dialect.Failure}
}

// Keepalive is a comment, as gateways send: the API has no keepalive of its own.
func (Codec) Keepalive(int) dialect.Event {
	return dialect.Event{Data: []byte("keep-alive"), Kind: dialect.Comment}
}

// UnknownEvent implements dialect.Codec.
func (Codec) UnknownEvent(int) dialect.Event { return dialect.Event{} }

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
			if reply.Quirk == wire.BlankCallIDs {
				part.ID = ""
			}
			if reply.Quirk == wire.SignedCalls && p.Strict.ReasoningContent && calls == nil {
				part.Signature = p.Sign("", dialect.Claim{Purpose: "chat call"})
			}
			calls = append(calls, part)
		}
	}
	if reply.Quirk == wire.EmptyFields {
		p.Note(emptyFieldsNote, "", "")
	}
	if reasoning != "" {
		parts = append(parts, wire.Part{Kind: wire.Reasoning, Text: reasoning})
		for _, call := range calls {
			p.Note(reasoningNote, call.ID, "")
		}
	}
	return append(dialect.AppendText(parts, text), calls...)
}
