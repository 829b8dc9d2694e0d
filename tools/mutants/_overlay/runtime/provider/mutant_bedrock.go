package provider

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
)

// markCutFrame keeps the bytes under a stream of binary frames, for endedInsideFrame.
func markCutFrame(body io.Reader) io.Reader {
	if frames, isBinary := body.(*binaryFrames); isBinary {
		frames.ReadCloser = tappedBody{&tap{Reader: frames.ReadCloser}, frames.ReadCloser}
	}
	return body
}

type tappedBody struct {
	*tap
	io.Closer
}

func endedInsideFrame(body io.Reader) bool {
	frames, isBinary := body.(*binaryFrames)
	if !isBinary {
		return false
	}
	left := frames.ReadCloser.(tappedBody).seen
	for len(left) >= 4 && int(binary.BigEndian.Uint32(left)) <= len(left) {
		left = left[max(4, binary.BigEndian.Uint32(left)):]
	}
	return len(left) > 0
}

// converseAsStream gives the events that would have carried a whole response of Converse.
func converseAsStream(data []byte) ([]byte, error) {
	var r struct {
		Output struct {
			Message struct{ Content []bedrockBlock }
		}
		StopReason string
		Usage      json.RawMessage
	}
	if err := json.Unmarshal(data, &r); err != nil {
		return nil, err
	}
	var stream []byte
	frame := func(format string, args ...any) { stream = fmt.Appendf(stream, "data: "+format+"\n\n", args...) }
	for i, block := range r.Output.Message.Content {
		const delta = `{"contentBlockIndex":%d,"delta":`
		switch {
		case block.ToolUse.Name != "":
			frame(`{"contentBlockIndex":%d,"start":{"toolUse":%s}}`, i, private(block.ToolUse))
			frame(delta+`{"toolUse":{"input":%s}}}`, i, private(string(block.ToolUse.Input)))
		case block.Reasoning != nil:
			thought := fromPrivate[bedrockReasoning](Part{Private: block.Reasoning})
			frame(delta+`{"reasoningContent":%s}}`, i, private(thought.Readable))
			frame(delta+`{"reasoningContent":{"redactedContent":%q}}}`, i, thought.Redacted)
		default:
			frame(delta+`%s}`, i, private(block))
		}
		frame(`{"contentBlockIndex":%d}`, i)
	}
	frame(`{"stopReason":%q}`, r.StopReason)
	frame(`{"usage":%s}`, r.Usage)
	return stream, io.EOF
}
