package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// The client speaks OpenAI's Chat Completions, which every gateway takes.

type message struct {
	Role      string     `json:"role"`
	Content   *string    `json:"content"`
	Reasoning string     `json:"reasoning_content,omitempty"`
	Calls     []toolCall `json:"tool_calls,omitempty"`
	// CallID is set on every result, even if the call came with an empty id.
	CallID *string `json:"tool_call_id,omitempty"`
}

type toolCall struct {
	ID       string       `json:"id"`
	Type     string       `json:"type"`
	Function function     `json:"function"`
	Extra    extraContent `json:"extra_content,omitzero"`
}

// extraContent is where Google's compatible endpoint puts the signature of a call.
type extraContent struct {
	Google struct {
		Signature string `json:"thought_signature"`
	} `json:"google"`
}

type function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type offeredTool struct {
	Type     string        `json:"type"`
	Function protocol.Tool `json:"function"`
}

type chatRequest struct {
	Model         string          `json:"model"`
	Messages      []message       `json:"messages"`
	Tools         []offeredTool   `json:"tools"`
	MaxTokens     int             `json:"max_completion_tokens"`
	Stream        bool            `json:"stream"`
	StreamOptions json.RawMessage `json:"stream_options,omitempty"`
}

func (s *session) messageOf(r reply) message {
	m := message{Role: "assistant"}
	if r.text != "" {
		m.Content = &r.text
	}
	// Only a vendor that wants its reasoning back is sent it. OpenAI's own API has no such fields.
	compatible := s.Params.Providers[0].Compatible
	if compatible {
		m.Reasoning = r.reasoning
	}
	for _, call := range r.calls {
		sent := toolCall{ID: call.ID, Type: "function", Function: function{call.Name, call.Arguments}}
		if compatible {
			sent.Extra.Google.Signature = call.Signature
		}
		m.Calls = append(m.Calls, sent)
	}
	return m
}

// body is the next request, with the file's own members. One of those that is null takes a member away.
func (s *session) body() ([]byte, error) {
	request := chatRequest{
		Model: s.address.model, Messages: s.history, MaxTokens: s.Params.Options.MaxOutputTokens,
		Stream: s.driver.file.Request.Stream,
	}
	if request.Stream {
		request.StreamOptions = json.RawMessage(`{"include_usage":true}`)
	}
	for _, tool := range s.Params.Tools {
		request.Tools = append(request.Tools, offeredTool{"function", tool})
	}
	body, err := json.Marshal(request)
	if err != nil || len(s.address.extra) == 0 {
		return body, err
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(body, &members); err != nil {
		return nil, err
	}
	maps.Copy(members, s.address.extra)
	maps.DeleteFunc(members, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	return json.Marshal(members)
}

// ask makes one request. Its error is never for what the gateway answered: that is in the reply.
func (s *session) ask(ctx context.Context) (reply, error) {
	body, err := s.body()
	if err != nil {
		return reply{}, err
	}
	url := "http://" + s.process.Address + s.address.path
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	maps.Copy(request.Header, s.address.header)
	request.Host = request.Header.Get("Host")
	relay := timeline.Relay{At: time.Now()}
	relay.Request = fmt.Sprintf("POST %s\n%s\n%s", s.address.path, headerText(request.Header), body)

	watching, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	go s.driver.watch(watching, s.process)
	var got reply
	// The transport alone follows no redirect, so nothing can send the client off this machine.
	if response, err := s.driver.transport.RoundTrip(request); err != nil {
		got = reply{trouble: "no response came: " + err.Error(), dropped: true}
	} else {
		got = read(response, body, s.driver.file.Request.Stream, func(text string) {
			s.Host.Event(protocol.Event{Session: s.Params.Session, Type: protocol.EventText, Text: text})
		})
		relay.Status, relay.Header, relay.Body = response.StatusCode, headerText(response.Header), got.raw
	}
	if ctx.Err() == nil {
		relay.Ended, relay.Whole, relay.Ending = time.Now(), got.whole(), got.ending()
	}
	s.mu.Lock()
	s.relays = append(s.relays, relay)
	s.mu.Unlock()
	if got.dropped && ctx.Err() == nil {
		return got, s.driver.loss(s.process, dying)
	}
	return got, ctx.Err()
}

func headerText(header http.Header) string {
	var text strings.Builder
	_ = header.Write(&text) // a strings.Builder takes every write
	return text.String()
}
