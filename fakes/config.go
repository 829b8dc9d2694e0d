// Package fakes serves strict fakes of LLM provider APIs. They refuse what the real services
// refuse, answer as a Responder says, break where a Fault says, and keep a journal of it all.
package fakes

import (
	"context"
	"net/http"
	"time"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

const (
	// MaxBodyBytes is the largest request body, which is also Anthropic's limit.
	MaxBodyBytes = 32 << 20
	// DefaultText is the answer of a server with no responder.
	DefaultText = "Hello from turndrill."
	// ControlPath is where Config.Control is served.
	ControlPath = "/turndrill/"

	// defaultJournalBytes holds a few dozen requests that fill a million-token window.
	defaultJournalBytes = 256 << 20
	defaultChunkChars   = 20
	// resetDelay lets a client read what was sent: a reset destroys data that is still unread.
	resetDelay = 50 * time.Millisecond
)

// Config is what a server accepts and how it answers. The zero value takes any key and model.
type Config struct {
	Keys   []string
	Models []Model
	// Window is the context window of any model when Models is empty.
	Window int
	// Dialects are those served. Empty means all.
	Dialects []wire.Dialect
	// Prefix goes before every path, as in "/td-1a2b". A request under another "/td-" prefix is
	// a stray meant for an earlier owner of the port: it gets a 404 and is not journaled.
	Prefix  string
	Strict  Strict
	Respond Responder
	// OnEnd is called after each exchange, rejected ones too, with no lock held.
	OnEnd func(Exchange)
	// JournalBytes bounds the journal, which drops its oldest entries. Zero means 256 MB.
	JournalBytes int
	// Control, if set, serves the paths under ControlPath. They are not journaled.
	Control http.Handler
	// Divert, if set, may pick another server to answer and journal a request, by its uncompressed body. The connection
	// stays this server's.
	Divert func(body []byte) *Server
}

// Model is a model that a server offers. A Window of zero is not enforced.
type Model struct {
	ID     string
	Window int
}

// Strict turns on rules that hold only for some models, accounts or vendors.
type Strict struct {
	// ReasoningContent makes Chat issue reasoning_content, and want it back beside a call.
	ReasoningContent bool
	// ThoughtSignatures makes Gemini sign each step's first call, and want the signature back.
	ThoughtSignatures bool
	// ThinkingKept makes Anthropic refuse thinking that was removed or regrouped in a tool loop.
	ThinkingKept bool
	// NoPrefill makes Anthropic and Gemini refuse a conversation that ends with the assistant.
	NoPrefill bool
	// PrefixBinding makes Anthropic refuse thinking once anything before it has changed.
	PrefixBinding bool
	// ResultsTogether makes Gemini refuse results of parallel calls that are in separate contents.
	ResultsTogether bool
	// UniqueResults makes Chat refuse two results for one call.
	UniqueResults bool
	// NoToolsWithReasoning makes Chat refuse tools together with a reasoning effort.
	NoToolsWithReasoning bool
	// NoEmptyMessages makes Chat refuse a user's or assistant's message that holds nothing.
	NoEmptyMessages bool
	// ToolSettingsNeedTools makes Responses refuse a tool choice with no tools, and Chat refuse parallel_tool_calls
	// with no tools, or an empty list of tools.
	ToolSettingsNeedTools bool
	// ObjectArguments makes Chat and Responses refuse an earlier call whose arguments are not a JSON object.
	ObjectArguments bool
	// OutputInWindow makes Anthropic and Chat count the output limit against the window.
	OutputInWindow bool
}

// Responder answers each valid request but model listings and token counts.
// It may be called concurrently.
type Responder func(*wire.Request) Response

// Response is a reply and the manner of its delivery.
type Response struct {
	// A part of Reply with no Kind is a call if it has a Name, and otherwise text.
	Reply  wire.Reply
	Fault  Fault
	Header http.Header
	Gate   *Gate
	// Settle is called after flushing, just before a reset, a cut, an in-stream error or a
	// malformed frame, so that it can wait until the client has the earlier frames. If it is nil,
	// a reset waits 50 ms and the others do not wait.
	Settle func(ctx context.Context, sent Sent)
}

// Gate holds a response at a position until Wait returns. ctx ends when the client hangs up or
// the server closes. A response that is not a stream is held before its headers.
type Gate struct {
	At   Position
	Wait func(ctx context.Context, sent Sent)
	// Nudges may be nil. Each value on it lets one more frame through, short of the reply's stop reason.
	Nudges <-chan struct{}
}

// EstimateTokens is the fakes' count for a text: a token for every four bytes, rounded up.
func EstimateTokens(text string) int { return dialect.Tokens(len(text)) }
