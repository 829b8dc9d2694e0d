package provider

import (
	"bufio"
	"bytes"
	"cmp"
	"io"

	json "github.com/go-json-experiment/json/v1"
	"github.com/tmaxmax/go-sse"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// maxStream bounds one response, and so the memory that an endless one can take.
const maxStream = 64 << 20

// decoder assembles one reply from the frames of one dialect.
type decoder interface {
	// owns reports whether a named event belongs to the dialect. Others are skipped.
	owns(event string) bool
	// frame takes the next frame, and calls emit if that is progress.
	frame(data []byte, emit func(Event)) error
	// finished reports whether the terminal marker has come.
	finished() bool
	// reply is called once it has.
	reply() (Reply, error)
}

// readStream reads body to its end, and calls onFinish at the terminal marker.
func readStream(body io.Reader, d decoder, emit func(Event), onFinish func()) (Reply, error) {
	framed := &bareJSON{src: bufio.NewReader(io.LimitReader(body, maxStream)), lineStart: true}
	for event, err := range sse.Read(framed, &sse.ReadConfig{MaxEventSize: maxStream}) {
		finished := d.finished()
		if err != nil {
			err = failure(protocol.ClassBrokenStream, "the stream broke: %v", err)
		} else {
			err = dispatch(event, d, emit)
		}
		if err != nil && finished {
			break
		}
		if err != nil {
			return Reply{}, err
		}
		if !finished && d.finished() {
			emit(Event{})
			onFinish()
		}
	}
	if !d.finished() {
		return Reply{}, failure(protocol.ClassBrokenStream, "the stream ended before the reply was finished")
	}
	return d.reply()
}

func dispatch(event sse.Event, d decoder, emit func(Event)) error {
	name := cmp.Or(event.Type, "message")
	switch {
	case name == "error":
		return providerError(0, []byte(event.Data))
	case event.Data == "", name != "message" && !d.owns(name):
		return nil
	}
	return d.frame(unwrapped([]byte(event.Data)), emit)
}

func parseFrame(data []byte, into any) error {
	if err := json.Unmarshal(data, into); err != nil {
		return failure(protocol.ClassBrokenStream, "malformed frame: %v", err)
	}
	return nil
}

// envelope is what is read of a frame before its kind is known.
type envelope struct {
	Type  string           `json:"type"`
	Error *json.RawMessage `json:"error"`
}

// frameType returns a frame's type field, or the failure that the frame is or reports.
func frameType(data []byte) (string, error) {
	var e envelope
	if err := parseFrame(data, &e); err != nil {
		return "", err
	}
	if e.Type == "error" || e.Error != nil {
		return "", providerError(0, data)
	}
	return e.Type, nil
}

// bareJSON turns JSON that stands in a stream with no "data:" into an event. Gemini reports
// failures that way, and an SSE parser would skip them.
type bareJSON struct {
	src       *bufio.Reader
	out       bytes.Buffer
	last      byte
	lineStart bool
	inJSON    bool
}

func (b *bareJSON) Read(p []byte) (int, error) {
	for b.out.Len() == 0 || b.src.Buffered() > 0 {
		c, err := b.src.ReadByte()
		if err != nil && !b.inJSON {
			return 0, err
		}
		if err != nil {
			b.out.WriteString("\n\n")
			b.inJSON = false
			break
		}
		b.pass(c)
		if !b.lineStart {
			b.passRestOfLine()
		}
	}
	return b.out.Read(p)
}

// passRestOfLine copies what has arrived of the line in one go, since only its start can matter.
func (b *bareJSON) passRestOfLine() {
	rest, _ := b.src.Peek(b.src.Buffered())
	rest, _, _ = bytes.Cut(rest, []byte("\n"))
	rest, _, _ = bytes.Cut(rest, []byte("\r"))
	b.out.Write(rest)
	_, _ = b.src.Discard(len(rest))
}

func (b *bareJSON) pass(c byte) {
	newline := c == '\n' || c == '\r'
	switch {
	case !b.lineStart, c == '\n' && b.last == '\r':
	case newline:
		b.inJSON = false
	case b.inJSON || c == '{' || c == '[':
		b.inJSON = true
		b.out.WriteString("data: ")
	}
	b.out.WriteByte(c)
	b.last, b.lineStart = c, newline
}
