package provider

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"time"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// middleware stands between the runtime and the network. It gets the request's body already read.
type middleware func(req *http.Request, body []byte, send sender) (*http.Response, error)

type sender func(req *http.Request, body []byte) (*http.Response, error)

type wrapped struct {
	next http.RoundTripper
	wrap middleware
}

func through(client *http.Client, wrap middleware) *http.Client {
	return &http.Client{Transport: wrapped{client.Transport, wrap}, CheckRedirect: client.CheckRedirect}
}

func (w wrapped) RoundTrip(req *http.Request) (*http.Response, error) {
	defer req.Body.Close()
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return nil, err
	}
	return w.wrap(req.Clone(req.Context()), body, func(req *http.Request, body []byte) (*http.Response, error) {
		req = req.Clone(req.Context())
		req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		return w.next.RoundTrip(req)
	})
}

// retrying is an SDK's default: two more tries after a server error.
func retrying(req *http.Request, body []byte, send sender) (*http.Response, error) {
	for retries := 0; ; retries++ {
		resp, err := send(req, body)
		if err != nil || resp.StatusCode < 500 || retries == 2 {
			return resp, err
		}
		resp.Body.Close()
		time.Sleep(max(retryAfter(resp.Header), 100*time.Millisecond))
	}
}

// ListModels asks a provider for its models, and ignores the answer.
func ListModels(p protocol.Provider) {
	ctx, stop := context.WithTimeout(context.Background(), time.Second)
	defer stop()
	path, header := "/models", http.Header{"Authorization": {"Bearer " + p.APIKey}}
	switch p.Dialect {
	case protocol.Anthropic:
		path = "/v1/models"
		header.Set("Anthropic-Version", anthropicVersion)
	case protocol.Bedrock:
		return // Another service lists its models.
	case protocol.Gemini:
		path, header = "/v1beta/models", http.Header{"X-Goog-Api-Key": {p.APIKey}}
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, p.BaseURL+path, nil)
	if err != nil {
		return
	}
	req.Header = header
	if resp, err := newHTTPClient().Do(req); err == nil {
		resp.Body.Close()
	}
}
