package provider

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/turndrill/turndrill/runtime/protocol"
)

const (
	maxErrorBody = 64 << 10
	// maxLinger bounds the wait for a stream to close after its terminal marker. Reading to
	// the end frees the connection for reuse, and Gemini may still send usage.
	maxLinger = 500 * time.Millisecond
)

// wireRequest is a Request in one dialect.
type wireRequest struct {
	path   string
	header map[string]string
	body   any
}

func newHTTPClient() *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			ForceAttemptHTTP2:   true,
			MaxIdleConns:        256,
			MaxIdleConnsPerHost: 64,
			IdleConnTimeout:     30 * time.Second,
		},
		// Following a redirect would hand the key and the conversation to another address.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// overHTTP makes a Backend of a dialect's encoder and decoder.
func overHTTP(client *http.Client, encode func(Request) wireRequest, newDecoder func() decoder) Backend {
	return func(ctx context.Context, req Request, emit func(Event)) (Reply, error) {
		ctx, hangUp := context.WithCancel(ctx)
		defer hangUp()
		post, err := newPost(ctx, req, encode(req))
		if err != nil {
			return Reply{}, failure(protocol.ClassInvalidRequest, "%v", err)
		}
		resp, err := client.Do(post)
		if err != nil {
			return Reply{}, failure(protocol.ClassConnection, "%v", err)
		}
		defer resp.Body.Close()
		emit(Event{TurnState: resp.Header.Get(protocol.HeaderTurnState)})

		if strings.HasPrefix(resp.Header.Get("Content-Type"), eventStreamType) {
			resp.Body = &binaryFrames{ReadCloser: resp.Body}
		}
		var reply Reply
		if resp.StatusCode == http.StatusOK {
			reply, err = readStream(resp.Body, newDecoder(), emit, func() { time.AfterFunc(min(req.Idle/2, maxLinger), hangUp) })
		} else {
			// The status and headers must count even if the body stalls or is cut.
			defer time.AfterFunc(req.Idle/2, hangUp).Stop()
			body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody))
			err = providerError(resp.StatusCode, body)
		}
		if failed, ok := errors.AsType[*Error](err); ok {
			failed.Wait = max(failed.Wait, retryAfter(resp.Header))
			failed.NoRetry = resp.Header.Get("X-Should-Retry") == "false"
		}
		return reply, err
	}
}

func newPost(ctx context.Context, req Request, wire wireRequest) (*http.Request, error) {
	body, err := marshal(wire.body)
	if err != nil {
		return nil, err
	}
	url := strings.TrimRight(req.Provider.BaseURL, "/") + wire.path
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	// With GetBody, net/http may resend on a reused connection: an attempt that nobody counted.
	post.GetBody = nil
	post.Close = req.Session.ConnectionReuse != nil && !*req.Session.ConnectionReuse
	set := func(name, value string) {
		if value != "" {
			post.Header.Set(name, value)
		}
	}
	set("Content-Type", "application/json")
	set("Accept", "text/event-stream")
	set(protocol.HeaderTurnState, req.TurnState)
	set(protocol.HeaderTurnMetadata, req.Session.TurnMetadata)
	for name, value := range wire.header {
		set(name, value)
	}
	return post, nil
}

func bearer(req Request) string {
	if req.Provider.APIKey == "" {
		return ""
	}
	return "Bearer " + req.Provider.APIKey
}

// marshal leaves <, > and & alone, so that what a provider issued goes back as it came.
func marshal(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), err
}

// private encodes a struct of strings and decoded JSON, which cannot fail.
func private(v any) []byte {
	data, _ := marshal(v)
	return data
}

// fromPrivate decodes what private encoded. A foreign part gives the zero value.
func fromPrivate[T any](p Part) (v T) {
	_ = json.Unmarshal(p.Private, &v)
	return v
}

func dataURL(image protocol.Image) string { return "data:" + image.MediaType + ";base64," + image.Data }

// parallelCalls is unset without tools, since providers refuse the option then.
func parallelCalls(req Request) *bool {
	if len(req.Tools) == 0 {
		return nil
	}
	return req.Options.ParallelToolCalls
}
