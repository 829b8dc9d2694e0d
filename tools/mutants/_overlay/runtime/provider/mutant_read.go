package provider

import (
	"bufio"
	"bytes"
	"io"
	"regexp"
	"strconv"
)

// pieces reads what next returns, one piece after another, until it gives an error.
type pieces struct {
	next func() ([]byte, error)
	left []byte
	err  error
}

func (r *pieces) Read(p []byte) (int, error) {
	for len(r.left) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.left, r.err = r.next()
	}
	n := copy(p, r.left)
	r.left = r.left[n:]
	return n, nil
}

// editLines passes each line through edit, and ends the stream when that returns false.
func editLines(body io.Reader, edit func(line []byte) ([]byte, bool)) io.Reader {
	lines := bufio.NewReader(body)
	return &pieces{next: func() ([]byte, error) {
		line, err := lines.ReadBytes('\n')
		if line, more := edit(line); more {
			return line, err
		}
		return nil, io.EOF
	}}
}

func dropTightData(line []byte) ([]byte, bool) {
	if bytes.HasPrefix(line, []byte("data:")) && !bytes.HasPrefix(line, []byte("data: ")) {
		return nil, true
	}
	return line, true
}

func decodeEachRead(body io.Reader) io.Reader {
	buffer := make([]byte, 64<<10)
	return &pieces{next: func() ([]byte, error) {
		n, err := body.Read(buffer)
		return bytes.ToValidUTF8(buffer[:n], []byte("\uFFFD")), err
	}}
}

type onRead struct {
	io.Reader
	notify func()
}

func (r onRead) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if n > 0 {
		r.notify()
	}
	return n, err
}

// tap keeps what was read, for a usage meter that works apart from the parser.
type tap struct {
	io.Reader
	seen []byte
}

func (t *tap) Read(p []byte) (int, error) {
	n, err := t.Reader.Read(p)
	t.seen = append(t.seen, p[:n]...)
	return n, err
}

// usageOnlyIf loses the usage of a stream in which the meter does not find its separator.
func usageOnlyIf(d decoder, body io.Reader, separator string) (Reply, error) {
	reply, err := d.reply()
	if !bytes.Contains(body.(*tap).seen, []byte(separator)) {
		reply.InputTokens = 0
	}
	return reply, err
}

// cachedShare matches the fields that give a part of the total. Anthropic's are apart from it.
var cachedShare = regexp.MustCompile(`"(?:cached_tokens|cachedContentTokenCount)": ?(\d+)`)

var outputTokens = regexp.MustCompile(`"(?:output_tokens|completion_tokens|candidatesTokenCount|outputTokens)": ?(\d+)`)

// addUsage adds the last count that matches to the reading, so many times.
func addUsage(d decoder, body io.Reader, field *regexp.Regexp, times int) (Reply, error) {
	reply, err := d.reply()
	if found := field.FindAllSubmatch(body.(*tap).seen, -1); found != nil {
		count, _ := strconv.Atoi(string(found[len(found)-1][1]))
		reply.InputTokens += times * count
	}
	return reply, err
}

// dropsLine loses each line that is exactly this, as a parser does that knows another line end.
func dropsLine(body io.Reader, lost string) io.Reader {
	return editLines(body, func(line []byte) ([]byte, bool) {
		if string(line) == lost {
			return nil, true
		}
		return line, true
	})
}

// endsAt stops reading at the first line that matches.
func endsAt(body io.Reader, pattern string) io.Reader {
	fatal := regexp.MustCompile(pattern)
	return editLines(body, func(line []byte) ([]byte, bool) { return line, !fatal.Match(line) })
}

// announcingDrafts emits the reply so far whenever the parser wants more.
func announcingDrafts(body io.Reader, d decoder, emit func(Event)) io.Reader {
	buffer := make([]byte, 64<<10)
	return &pieces{next: func() ([]byte, error) {
		emit(Event{Whole: begunParts(d)})
		n, err := body.Read(buffer)
		if n > 0 {
			err = nil // The next read gives it again, once these bytes are parsed.
		}
		return buffer[:n], err
	}}
}

var replyID = regexp.MustCompile(`"id": ?"([^"]+)"`)

func withReplyID(d decoder, body io.Reader) (Reply, error) {
	reply, err := d.reply()
	if found := replyID.FindSubmatch(body.(*tap).seen); found != nil {
		reply.ID = string(found[1])
	}
	return reply, err
}
