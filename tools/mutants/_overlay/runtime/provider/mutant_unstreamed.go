package provider

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// unstreamed asks for a whole response, and hands it to the reference's decoders as a stream.
func unstreamed(dialect protocol.Dialect) middleware {
	return func(req *http.Request, body []byte, send sender) (*http.Response, error) {
		body = bytes.Replace(body, []byte(`"stream":true`), []byte(`"stream":false`), 1)
		body = bytes.Replace(body, []byte(`"stream_options":{"include_usage":true},`), nil, 1)
		req.URL.Path, req.URL.RawQuery = strings.Replace(req.URL.Path, ":streamGenerateContent", ":generateContent", 1), ""
		req.URL.Path, req.URL.RawPath = strings.TrimSuffix(req.URL.Path, "-stream"), strings.TrimSuffix(req.URL.RawPath, "-stream")
		req.Header.Set("Accept", "application/json")
		resp, err := send(req, body)
		if err != nil || resp.StatusCode != http.StatusOK {
			return resp, err
		}
		whole := resp.Body
		resp.Body = struct {
			io.Reader
			io.Closer
		}{&pieces{next: func() ([]byte, error) { return asStream(dialect, whole) }}, whole}
		return resp, nil
	}
}

// wholeResponse has the fields of every dialect that need rearranging.
type wholeResponse struct {
	Error      *json.RawMessage  `json:"error"`
	Usage      json.RawMessage   `json:"usage"`
	Content    []json.RawMessage `json:"content"`
	StopReason string            `json:"stop_reason"`
	Output     []json.RawMessage `json:"output"`
	Status     string            `json:"status"`
	Choices    []struct {
		Message      json.RawMessage `json:"message"`
		FinishReason string          `json:"finish_reason"`
	} `json:"choices"`
}

func asStream(dialect protocol.Dialect, body io.Reader) ([]byte, error) {
	data, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	var line bytes.Buffer
	if err := json.Compact(&line, data); err != nil {
		return nil, err
	}
	if dialect == protocol.Bedrock {
		return converseAsStream(line.Bytes())
	}
	r := wholeResponse{Usage: []byte("null")}
	if err := json.Unmarshal(line.Bytes(), &r); err != nil {
		return nil, err
	}
	var stream []byte
	frame := func(format string, args ...any) { stream = fmt.Appendf(stream, "data: "+format+"\n\n", args...) }
	switch {
	case dialect == protocol.Gemini, r.Error != nil:
		frame("%s", &line)
	case dialect == protocol.Anthropic:
		for i, block := range r.Content {
			frame(`{"type":"content_block_start","index":%d,"content_block":%s}`, i, block)
			frame(`{"type":"content_block_stop","index":%d}`, i)
		}
		frame(`{"type":"message_delta","delta":{"stop_reason":%q},"usage":%s}`, r.StopReason, r.Usage)
		frame(`{"type":"message_stop"}`)
	case dialect == protocol.OpenAIChat:
		for _, choice := range r.Choices {
			frame(`{"choices":[{"delta":%s,"finish_reason":%q}],"usage":%s}`, choice.Message, choice.FinishReason, r.Usage)
		}
		frame("[DONE]")
	default:
		for i, item := range r.Output {
			frame(`{"type":"response.output_item.done","output_index":%d,"item":%s}`, i, item)
		}
		frame(`{"type":"response.%s","response":%s}`, r.Status, &line)
	}
	return stream, io.EOF
}
