package bedrock

import (
	"bytes"

	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
)

// Frames is AWS's binary event stream, in which each frame has its length, headers and a checksum.
type Frames struct{}

// ContentType implements dialect.Framer.
func (Frames) ContentType() string { return "application/vnd.amazon.eventstream" }

// Frame implements dialect.Framer. There is no frame for a comment.
func (Frames) Frame(dst []byte, event dialect.Event) []byte {
	if event.Kind == dialect.Comment {
		return dst
	}
	kind := "event"
	if event.Kind == dialect.Failure {
		kind = "exception"
	}
	out := bytes.NewBuffer(dst)
	// A buffer takes any write, and the headers are far under their limits.
	_ = eventstream.NewEncoder().Encode(out, eventstream.Message{Payload: event.Data, Headers: eventstream.Headers{
		{Name: ":" + kind + "-type", Value: eventstream.StringValue(event.Name)},
		{Name: ":content-type", Value: eventstream.StringValue("application/json")},
		{Name: ":message-type", Value: eventstream.StringValue(kind)},
	}})
	return out.Bytes()
}

// Abandon implements dialect.Framer. Nothing marks the start of a frame, so a half one cannot be ended.
func (Frames) Abandon(dst []byte) []byte { return dst }

// Next implements dialect.Framer. Nothing can be read past a frame whose checksum is wrong.
func (Frames) Next(stream []byte) (dialect.Event, int) {
	rest := bytes.NewReader(stream)
	message, err := eventstream.NewDecoder().Decode(rest, nil)
	if err != nil {
		return dialect.Event{}, 0
	}
	event := dialect.Event{Data: message.Payload}
	if name := message.Headers.Get(":event-type"); name != nil {
		event.Name = name.String()
	}
	if name := message.Headers.Get(":exception-type"); name != nil {
		event.Name, event.Kind = name.String(), dialect.Failure
	}
	return event, len(stream) - rest.Len()
}
