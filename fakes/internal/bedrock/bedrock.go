// Package bedrock is Amazon Bedrock's Converse and ConverseStream.
package bedrock

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/anthropic"
	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

// signedPrefix begins the Authorization header of a request that is signed with SigV4.
const signedPrefix = "AWS4-HMAC-SHA256 "

// Codec implements dialect.Codec.
type Codec struct{}

// SplitPath reads /model/ID/ACTION. An id that is an ARN has slashes of its own.
func SplitPath(path string) (model, action string) {
	rest, found := strings.CutPrefix(path, "/model/")
	if slash := strings.LastIndexByte(rest, '/'); found && slash > 0 {
		return rest[:slash], rest[slash+1:]
	}
	return "", ""
}

// Route implements dialect.Codec.
func (Codec) Route(r *http.Request, path string, req *wire.Request) bool {
	model, action := SplitPath(path)
	switch {
	case r.Method != http.MethodPost:
		return false
	case strings.Contains(model, "/") && strings.Contains(r.URL.EscapedPath(), model[strings.IndexByte(model, '/'):]):
		return false // The service takes an id's slash for part of the route, unless it is escaped.
	case action == "converse", action == "converse-stream":
		req.Stream = action == "converse-stream"
	case action == "count-tokens" && bytes.Contains(req.Body, []byte(`"converse"`)):
		req.Listing, req.Counting = true, true
	default:
		return false
	}
	req.Model = model
	return true
}

// Recognizes implements dialect.Codec.
func (Codec) Recognizes(r *http.Request) bool {
	return strings.HasPrefix(r.Header.Get("Authorization"), signedPrefix)
}

// Key is a bearer token, or the access key id of a signed request. The signature is not checked.
func (Codec) Key(r *http.Request) string {
	authorization := r.Header.Get("Authorization")
	if scope, signed := strings.CutPrefix(authorization, signedPrefix+"Credential="); signed {
		id, _, _ := strings.Cut(scope, "/")
		return id
	}
	return strings.TrimPrefix(authorization, "Bearer ")
}

// Framer implements dialect.Codec.
func (Codec) Framer(*wire.Request) dialect.Framer { return Frames{} }

// Keepalive implements dialect.Codec.
func (Codec) Keepalive(int) dialect.Event { return dialect.Event{} }

// UnknownEvent implements dialect.Codec.
func (Codec) UnknownEvent(int) dialect.Event {
	return dialect.Event{Name: "messageNotice", Data: []byte(`{"notice":{}}`)}
}

// Count implements dialect.Codec.
func (Codec) Count(tokens int) []byte {
	return new(dialect.Buffer).Raw(`{"inputTokens":`).Int(tokens).Raw(`}`).Bytes
}

// Model implements dialect.Codec. Bedrock lists its models in another service, so no route leads here.
func (Codec) Model(dialect.Model) []byte { return nil }

// Models implements dialect.Codec, and has no route either.
func (Codec) Models([]dialect.Model) []byte { return nil }

// Issue signs reasoning as Anthropic does, since its signatures hold on every platform.
func (Codec) Issue(req *wire.Request, reply wire.Reply, p dialect.Provider) []wire.Part {
	reply.Parts = slices.DeleteFunc(reply.Parts, func(part wire.Part) bool { return part.Kind == wire.Compaction })
	return anthropic.Issue(req, reply.Parts, "tooluse_", p)
}

// isClaude reports whether a model is Anthropic's, whose own errors Bedrock passes on.
func isClaude(model string) bool { return strings.Contains(model, "anthropic.") }
