// Package dialect holds what the four dialects share: the interface that the server drives them
// by, the builder of responses, signatures, and the token estimate.
package dialect

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

// Codec is one provider's wire protocol.
type Codec interface {
	// Key finds the API key in a request.
	Key(r *http.Request) string
	// Decode fills in req from its body, and refuses what the provider would refuse.
	Decode(req *wire.Request, body jsontree.Value, p Provider) *Refusal
	// Issue returns the parts that the dialect can carry, with ids and signatures.
	Issue(req *wire.Request, reply wire.Reply, p Provider) []wire.Part
	// Encode writes an issued reply into plan, as a stream or as one body.
	Encode(req *wire.Request, reply wire.Reply, p Provider, plan *Plan)
	// Models is the body of the model list, and Model that of one entry.
	Models(models []Model) []byte
	Model(model Model) []byte

	// Stamp adds the headers that the provider sends with a response. failure may be nil.
	Stamp(header http.Header, requestID string, failure *wire.Error)
	ErrorBody(e wire.Error, requestID string) []byte
	// ErrorFrame is an error inside the stream that plan began. seq numbers the event.
	ErrorFrame(e wire.Error, plan *Plan, seq int) []byte
	// Keepalive and UnknownEvent are nil where the dialect has no such frame.
	Keepalive(seq int) []byte
	UnknownEvent(seq int) []byte

	Errors
}

// Errors words the refusals that the server decides for every dialect.
type Errors interface {
	BadKey(key string) wire.Error
	BadJSON(cause error) wire.Error
	NoRoute(method, path string) wire.Error
	NoModel(model string) wire.Error
	TooLarge(limit int) wire.Error
	Overflow(tokens, window int) wire.Error
}

// Model is an entry of the model list.
type Model struct {
	ID     string
	Window int
}

// Strict mirrors fakes.Strict, which documents it.
type Strict struct {
	ReasoningContent     bool
	ThoughtSignatures    bool
	ThinkingKept         bool
	NoPrefill            bool
	PrefixBinding        bool
	ResultsTogether      bool
	UniqueResults        bool
	NoToolsWithReasoning bool
}

// Provider is one server's settings and memory.
type Provider struct {
	Strict Strict
	*Issuer
}

// Rule mirrors fakes.Rule.
type Rule string

// The families of validation that a dialect decides.
const (
	Shape     Rule = "shape"
	Pairing   Rule = "pairing"
	ID        Rule = "id"
	Reasoning Rule = "reasoning"
)

// Refusal is a request that failed validation.
type Refusal struct {
	Rule  Rule
	Error wire.Error
}

// Refuse is a 400 of the given error type.
func Refuse(rule Rule, errorType, format string, args ...any) *Refusal {
	message := fmt.Sprintf(format, args...)
	return &Refusal{rule, wire.Error{Status: http.StatusBadRequest, Type: errorType, Message: message}}
}

// AddSystem adds system text to req. raw is where in the body it came from.
func AddSystem(req *wire.Request, raw []byte, parts []wire.Part) {
	if req.RawSystem == nil {
		req.RawSystem = raw
	} else {
		req.RawSystem = append(req.RawSystem, raw...)
	}
	text := JoinText(parts)
	if req.System != "" && text != "" {
		req.System += "\n"
	}
	req.System += text
}

// AppendText appends a text part, unless it is empty.
func AppendText(parts []wire.Part, text string) []wire.Part {
	if text == "" {
		return parts
	}
	return append(parts, wire.Part{Kind: wire.Text, Text: text})
}

// ResultParts makes a result of the text in content, whose memory it takes over. Its media follow as parts of their own.
func ResultParts(result wire.Part, content []wire.Part) []wire.Part {
	result.Kind, result.Text = wire.Result, JoinText(content)
	media := slices.DeleteFunc(content, func(part wire.Part) bool { return part.Kind != wire.Media })
	return slices.Insert(media, 0, result)
}
