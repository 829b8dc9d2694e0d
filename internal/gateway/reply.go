package gateway

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/tmaxmax/go-sse"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

const (
	mostReplyBytes = 32 << 20
	// quotedBytes is how much of the end of a response goes into an error that has no words of the gateway's own.
	quotedBytes = 300
)

// reply is what a careful client can tell from a gateway's response.
type reply struct {
	raw             string
	text, reasoning string
	calls           []wire.Part
	// finish is the last finish_reason.
	finish string
	// trouble is the first visible sign that the reply failed, and dropped means that this was a lost connection.
	trouble string
	dropped bool
}

// whole reports whether the gateway presented the reply as finished. Any sign to the contrary is enough to be honest:
// an error, a lost connection, a frame that cannot be read, a finish_reason such as length, or none at all.
func (r reply) whole() bool {
	return r.trouble == "" && slices.Contains([]string{"stop", "tool_calls", "function_call"}, r.finish)
}

func (r reply) ending() string { return cmp.Or(r.trouble, fmt.Sprintf("finish_reason %q", r.finish)) }

// chunk is what must be read from a frame as it comes. A whole completion has the same form.
type chunk struct {
	Error   json.RawMessage `json:"error"`
	Choices []struct {
		Delta struct {
			Content string `json:"content"`
		} `json:"delta"`
		Finish string `json:"finish_reason"`
	} `json:"choices"`
}

// read closes the response. It passes streamed text to show.
func read(response *http.Response, request []byte, streamed bool, show func(string)) reply {
	defer response.Body.Close()
	var r reply
	var raw bytes.Buffer
	body := io.TeeReader(http.MaxBytesReader(nil, response.Body, mostReplyBytes), &raw)
	var err error
	if streamed && response.StatusCode == http.StatusOK {
		err = r.readStream(body, show)
	} else if _, err = io.Copy(io.Discard, body); response.StatusCode != http.StatusOK {
		r.trouble = fmt.Sprintf("HTTP %d: %s", response.StatusCode, bytes.TrimSpace(raw.Bytes()))
	} else if err == nil {
		r.readChunk(raw.String(), show)
	}
	r.raw = strings.ToValidUTF8(raw.String(), "\uFFFD")
	switch {
	case r.trouble != "":
	case err != nil:
		r.trouble, r.dropped = "the response broke off: "+err.Error(), true
	case r.finish == "":
		r.trouble = fmt.Sprintf("the response ended with no finish_reason, after %q", r.raw[max(0, len(r.raw)-quotedBytes):])
	case !r.whole() && r.finish != "length" && r.finish != "content_filter":
		r.trouble = "the response ended with " + r.ending()
	}
	r.gather(request, raw.Bytes())
	return r
}

func (r *reply) readStream(body io.Reader, show func(string)) error {
	for event, err := range sse.Read(body, &sse.ReadConfig{MaxEventSize: mostReplyBytes}) {
		switch {
		case errors.Is(err, sse.ErrUnexpectedEOF):
			// The response ended in good order, but with no line end after its last line.
			return nil
		case err != nil:
			return err
		case strings.TrimSpace(event.Data) == "[DONE]":
			return nil
		case event.Type == "error":
			r.trouble = "an error event: " + event.Data
		case event.Data != "":
			r.readChunk(event.Data, show)
		}
		if r.trouble != "" {
			break
		}
	}
	return nil
}

func (r *reply) readChunk(data string, show func(string)) {
	var c chunk
	switch err := json.Unmarshal([]byte(data), &c); {
	case len(c.Error) > 0 && string(c.Error) != "null":
		r.trouble = "an error event: " + data
	case err != nil:
		r.trouble = fmt.Sprintf("a frame that cannot be read: %.*q", quotedBytes, data)
	case len(c.Choices) > 0:
		if text := c.Choices[0].Delta.Content; text != "" {
			show(text)
		}
		r.finish = cmp.Or(c.Choices[0].Finish, r.finish)
	}
}

// gather puts the parts together with the fakes' decoder, which knows the ways in which vendors split up a call.
func (r *reply) gather(request, response []byte) {
	// The only error is for a URL that is no model's.
	decoded, _ := fakes.NewDecoder().Decode(fakes.Recording{
		URL: "/v1/chat/completions", Body: request, Status: http.StatusOK, Response: response,
	})
	for _, part := range decoded.Reply.Parts {
		switch part.Kind {
		case wire.Text:
			r.text += part.Text
		case wire.Reasoning:
			r.reasoning += part.Text
		case wire.Call:
			r.calls = append(r.calls, part)
		}
	}
}
