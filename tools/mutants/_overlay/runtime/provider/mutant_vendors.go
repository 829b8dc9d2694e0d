package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"slices"
)

// eachLineIsAFrame ends an event after every line of data.
func eachLineIsAFrame(body io.Reader) io.Reader {
	return editLines(body, func(line []byte) ([]byte, bool) {
		if bytes.HasPrefix(line, []byte("data:")) && bytes.HasSuffix(line, []byte("\n")) {
			return append(line, '\n'), true
		}
		return line, true
	})
}

// asksForGzip sets the header by hand, after which net/http leaves the body compressed.
func asksForGzip(req *http.Request, body []byte, send sender) (*http.Response, error) {
	req.Header.Set("Accept-Encoding", "gzip")
	return send(req, body)
}

// detachesOnError stops passing on the end of a request's context once an error's headers have come.
func detachesOnError(req *http.Request, body []byte, send sender) (*http.Response, error) {
	detached, abort := context.WithCancel(context.WithoutCancel(req.Context()))
	detach := context.AfterFunc(req.Context(), abort)
	resp, err := send(req.WithContext(detached), body)
	if err == nil && resp.StatusCode >= http.StatusBadRequest {
		detach()
	}
	return resp, err
}

// replacing changes a piece of each request's body.
func replacing(old, with string) middleware {
	return func(req *http.Request, body []byte, send sender) (*http.Response, error) {
		return send(req, bytes.ReplaceAll(body, []byte(old), []byte(with)))
	}
}

// lastTextOnly keeps one text of a reply, as a runtime does that assigns where it should append.
func lastTextOnly(reply Reply, err error) (Reply, error) {
	for i := len(reply.Parts) - 2; i >= 0; i-- {
		if reply.Parts[i].Kind == Text && reply.Parts[i+1].Kind == Text {
			reply.Parts = slices.Delete(reply.Parts, i, i+1)
		}
	}
	return reply, err
}

// withoutRepeats takes a delta that equals the one before it for a duplicate.
type withoutRepeats struct {
	decoder
	last string
}

func (d *withoutRepeats) frame(data []byte, emit func(Event)) error {
	var f struct{ Delta, Choices, Candidates json.RawMessage }
	_ = json.Unmarshal(data, &f)
	delta := string(slices.Concat(f.Delta, f.Choices, f.Candidates))
	if delta != "" && delta == d.last {
		return nil
	}
	d.last = delta
	return d.decoder.frame(data, emit)
}

func holds(data []byte, piece string) bool { return bytes.Contains(data, []byte(piece)) }

var (
	isUsualOverflow = regexp.MustCompile(
		`^HTTP .*(prompt is too long|tokens. However, your messages|exceeds the context window|token count \()`).MatchString
	isUsualQuota = regexp.MustCompile(`credit balance is too low|your current quota`).MatchString
)
