package provider

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream"
)

const eventStreamType = "application/vnd.amazon.eventstream"

// binaryFrames reads AWS's binary frames as server-sent events, so that one loop reads every stream.
// A frame that is cut short or fails its checksum ends the reading, and none of it is passed on.
type binaryFrames struct {
	io.ReadCloser
	out bytes.Buffer
}

func (b *binaryFrames) Read(p []byte) (int, error) {
	for b.out.Len() == 0 {
		message, err := eventstream.NewDecoder().Decode(io.LimitReader(b.ReadCloser, maxStream), nil)
		if err != nil {
			return 0, err
		}
		b.pass(message)
	}
	return b.out.Read(p)
}

func (b *binaryFrames) pass(message eventstream.Message) {
	// In JSON a line end can only be layout.
	name, data := message.Headers.Get(":event-type"), bytes.ReplaceAll(message.Payload, []byte("\n"), nil)
	if name == nil {
		var e wireError
		_ = json.Unmarshal(message.Payload, &e) // The type alone tells the class.
		if kind := message.Headers.Get(":exception-type"); kind != nil {
			e.Type = kind.String()
		}
		name, data = eventstream.StringValue("error"), private(e)
	}
	fmt.Fprintf(&b.out, "event: %s\ndata: %s\n\n", name, data)
}
