package cloud

import (
	"encoding/base64"
	"net/http"

	"github.com/turndrill/turndrill/fakes/internal/bedrock"
	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

// invoke is Bedrock's InvokeModel: Anthropic's bodies and events, with Bedrock's keys, frames and errors.
type invoke struct{ dialect.Codec }

var aws bedrock.Codec

func (invoke) Key(r *http.Request) string { return aws.Key(r) }

func (i invoke) Decode(req *wire.Request, body jsontree.Value, p dialect.Provider) *dialect.Refusal {
	return bedrock.PassedOn(i.Codec.Decode(req, body, p))
}

func (invoke) Framer(*wire.Request) dialect.Framer { return chunks{} }

func (invoke) Keepalive(int) dialect.Event { return dialect.Event{} }

func (invoke) Errors() dialect.Errors { return aws.Errors() }

func (invoke) Stamp(header http.Header, requestID string, failure *wire.Error) {
	aws.Stamp(header, requestID, failure)
}

func (invoke) ErrorBody(e wire.Error, requestID string) []byte { return aws.ErrorBody(e, requestID) }

func (invoke) ErrorEvent(e wire.Error, plan *dialect.Plan, seq int) dialect.Event {
	return aws.ErrorEvent(e, plan, seq)
}

// chunks puts each of the model's events, in base64, inside an event named chunk.
type chunks struct{ bedrock.Frames }

func (c chunks) Frame(dst []byte, event dialect.Event) []byte {
	if event.Kind != dialect.Failure {
		event.Name, event.Data = "chunk", []byte(`{"bytes":"`+base64.StdEncoding.EncodeToString(event.Data)+`"}`)
	}
	return c.Frames.Frame(dst, event)
}

func (c chunks) Next(stream []byte) (dialect.Event, int) {
	event, size := c.Frames.Next(stream)
	if event.Name == "chunk" {
		// A chunk that does not decode is left with data that is not JSON.
		wrapper, _ := jsontree.Parse(event.Data)
		event.Data, _ = base64.StdEncoding.DecodeString(wrapper.Get("bytes").Str())
	}
	return event, size
}
