package dialect

import (
	"bytes"
	"net/http"
)

// Event is one frame of a stream, before it is framed.
type Event struct {
	// Name is empty on dialects whose events have none.
	Name string
	Data []byte
	Kind EventKind
	// Header is set when the event stands for the whole response of an HTTP error.
	Header http.Header
}

// EventKind tells a framer what an event is for.
type EventKind int

// The kinds of event.
const (
	Ordinary EventKind = iota
	Failure            // an error
	Comment            // text that is not meant for the client
	Bare               // an error that is sent with no framing
)

// Framer turns events into the bytes of a stream, and back.
type Framer interface {
	ContentType() string
	// Frame appends an event to dst.
	Frame(dst []byte, event Event) []byte
	// Abandon ends a frame that was sent in part, so that a client can find the next one.
	Abandon(dst []byte) []byte
	// Next reads the first frame of a stream. size is zero if the stream has no whole frame left.
	Next(stream []byte) (event Event, size int)
}

// SSE frames server-sent events.
type SSE struct {
	// CRLF and NoSpace change the line ends, and the space after "data:" and "event:".
	CRLF, NoSpace bool
}

// ContentType implements Framer.
func (SSE) ContentType() string { return "text/event-stream; charset=utf-8" }

// Frame implements Framer.
func (s SSE) Frame(dst []byte, event Event) []byte {
	field := "data:"
	switch {
	case event.Kind == Bare:
		return append(append(dst, event.Data...), '\n')
	case event.Kind == Comment:
		field = ":"
	case event.Name != "":
		dst = s.endLine(append(s.openLine(dst, "event:"), event.Name...))
	}
	return s.Abandon(append(s.openLine(dst, field), event.Data...))
}

// Abandon implements Framer.
func (s SSE) Abandon(dst []byte) []byte { return s.endLine(s.endLine(dst)) }

func (s SSE) openLine(dst []byte, field string) []byte {
	if dst = append(dst, field...); s.NoSpace {
		return dst
	}
	return append(dst, ' ')
}

func (s SSE) endLine(dst []byte) []byte {
	if s.CRLF {
		dst = append(dst, '\r')
	}
	return append(dst, '\n')
}

// Next implements Framer. A frame with no data is a Comment.
func (SSE) Next(stream []byte) (Event, int) {
	if bytes.HasPrefix(stream, []byte("{")) {
		return Event{Data: stream, Kind: Bare}, len(stream)
	}
	var event Event
	var data [][]byte
	size := 0
	for line := range bytes.Lines(stream) {
		size += len(line)
		field, value, _ := bytes.Cut(bytes.TrimRight(line, "\r\n"), []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch {
		case string(field) == "event":
			event.Name = string(value)
		case string(field) == "data":
			data = append(data, value)
		case len(bytes.TrimRight(line, "\r\n")) > 0:
		case data == nil:
			return Event{Kind: Comment}, size
		default:
			event.Data = bytes.Join(data, []byte("\n"))
			return event, size
		}
	}
	return Event{}, 0
}
