// Package dialect holds what the dialects share: the interface that the server drives them
// by, the builder of responses, signatures, and the token estimate.
package dialect

import (
	"net/http"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

// Codec is one provider's wire protocol.
type Codec interface {
	Requests
	Replies
	Failures
	Recordings
}

// Requests is how a dialect finds and reads its requests.
type Requests interface {
	// Route reports whether a path is one of the dialect's endpoints. Only then does it fill in
	// what the URL says, such as the model, or that the request is a listing.
	Route(r *http.Request, path string, req *wire.Request) bool
	// Recognizes reports whether a request has a header that only this vendor's clients send.
	Recognizes(r *http.Request) bool
	// Key finds the API key in a request.
	Key(r *http.Request) string
	// Decode fills in req from its body, and returns the first thing that the provider would
	// refuse. It reads on past a bad message, so that a record shows the whole conversation.
	Decode(req *wire.Request, body jsontree.Value, p Provider) *Refusal
}

// Replies is how a dialect answers.
type Replies interface {
	// Framer frames the stream that answers a request.
	Framer(req *wire.Request) Framer
	// Issue returns the parts that the dialect can carry, with ids and signatures.
	Issue(req *wire.Request, reply wire.Reply, p Provider) []wire.Part
	// Encode writes an issued reply into plan, as a stream or as one body.
	Encode(req *wire.Request, reply wire.Reply, p Provider, plan *Plan)
	// Keepalive and UnknownEvent have no Data where the dialect has no such event. seq numbers it.
	Keepalive(seq int) Event
	UnknownEvent(seq int) Event
	// Models is the body of the model list, Model that of one entry, and Count that of a token count.
	Models(models []Model) []byte
	Model(model Model) []byte
	Count(tokens int) []byte
	// Stamp adds the headers that the provider sends with a response. failure may be nil.
	Stamp(header http.Header, requestID string, failure *wire.Error)
}

// Failures is how a dialect words its errors, and wraps them.
type Failures interface {
	// Errors has all of wire.CommonProblems, and any others that the dialect has.
	Errors() Errors
	ErrorBody(e wire.Error, requestID string) []byte
	// ErrorEvent is an error inside the stream that plan began. seq numbers the event.
	ErrorEvent(e wire.Error, plan *Plan, seq int) Event
}

// Recordings is how a dialect reads the responses of the real service.
type Recordings interface {
	// ReadBody reads a reply that is not a stream.
	ReadBody(r *Reading, body jsontree.Value)
	// ReadEvent reads the next event of a stream. data is absent if the event holds no JSON.
	ReadEvent(r *Reading, event Event, data jsontree.Value)
	// ReadError reports whether data is an error in the dialect's envelope. For an HTTP error,
	// event has only its Kind and Header. Any dialect's data may be offered.
	ReadError(event Event, data jsontree.Value) (wire.Error, bool)
	// Classify classes an error that ReadError read. Inside a stream its Status may be zero.
	Classify(req *wire.Request, e wire.Error) Class
}

// Model is an entry of the model list.
type Model struct {
	ID     string
	Window int
}

// Strict mirrors fakes.Strict, which documents it.
type Strict struct {
	ReasoningContent      bool
	ThoughtSignatures     bool
	ThinkingKept          bool
	NoPrefill             bool
	PrefixBinding         bool
	ResultsTogether       bool
	UniqueResults         bool
	NoToolsWithReasoning  bool
	NoEmptyMessages       bool
	ToolSettingsNeedTools bool
	ObjectArguments       bool
	OutputInWindow        bool
}

// Provider is one server's settings and memory.
type Provider struct {
	Strict Strict
	*Issuer
	// Trusting takes signatures and stored items on trust, for traffic that another server answered.
	Trusting bool
}

// Rule mirrors fakes.Rule.
type Rule string

// The families of validation that a dialect decides.
const (
	Shape     Rule = "shape"
	Pairing   Rule = "pairing"
	ID        Rule = "id"
	Reasoning Rule = "reasoning"
	Window    Rule = "window"
)

// Refusal is a request that failed validation.
type Refusal struct {
	Rule  Rule
	Error wire.Error
}

// Verify checks a signature against what it should vouch for.
func (p Provider) Verify(signature string, claim Claim) Verdict {
	if p.Trusting && signature != "" {
		return Valid
	}
	return p.Issuer.Verify(signature, claim)
}

// RouteListing routes a request for the model list at base, or for one model under it.
func RouteListing(r *http.Request, path, base string, req *wire.Request) bool {
	rest, found := strings.CutPrefix(path, base)
	if r.Method != http.MethodGet || !found || rest != "" && rest[0] != '/' {
		return false
	}
	req.Listing, req.Model = true, strings.TrimPrefix(rest, "/")
	return true
}

// Offer adds a tool to those on offer.
func Offer(req *wire.Request, tool wire.Tool) {
	req.Tools, req.Offered = append(req.Tools, tool.Name), append(req.Offered, tool)
}

// Unoffered returns a tool that the tool choice names and the request does not offer.
func Unoffered(req *wire.Request) (name string, found bool) {
	for _, name := range req.Options.CallOneOf {
		if !slices.Contains(req.Tools, name) {
			return name, true
		}
	}
	return "", false
}

// MediaAt is an image or a file at an address, which may be a data URL that holds it.
func MediaAt(kind, address string) wire.Part {
	if rest, inline := strings.CutPrefix(address, "data:"); inline {
		if mediaType, data, found := strings.Cut(rest, ";base64,"); found {
			return wire.Part{Kind: wire.Media, Name: kind, MediaType: mediaType, Data: data}
		}
	}
	return wire.Part{Kind: wire.Media, Name: kind, URL: address}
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

// ResultParts makes a result of the text in content, whose memory it takes over.
// Its media follow as parts of their own.
func ResultParts(result wire.Part, content []wire.Part) []wire.Part {
	result.Kind, result.Text = wire.Result, JoinText(content)
	media := slices.DeleteFunc(content, func(part wire.Part) bool { return part.Kind != wire.Media })
	for i := range media {
		media[i].ID = result.ID
	}
	return slices.Insert(media, 0, result)
}
