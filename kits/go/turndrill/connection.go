package turndrill

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"sync/atomic"
)

// The error codes that JSON-RPC defines.
const (
	codeNoMethod  = -32601
	codeBadParams = -32602
	codeInternal  = -32603
)

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    any    `json:"data,omitempty"`
}

func (e *rpcError) Error() string { return e.Message }

// message is a request, a notification or a response. What arrives is held raw, and what leaves is any value.
type message[Body any] struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  Body            `json:"params,omitempty"`
	Result  Body            `json:"result,omitempty"`
	Error   *rpcError       `json:"error,omitempty"`
}

type (
	incoming = message[json.RawMessage]
	outgoing = message[any]
)

// connection is JSON-RPC 2.0, one message a line. It uses no library, so that `turndrill init` can copy
// the kit into any module.
type connection struct {
	writing sync.Mutex
	output  *json.Encoder
	lastID  atomic.Int64
	awaited sync.Map // from a request's id to the channel for its response
}

func (c *connection) send(m outgoing) error {
	m.Version = "2.0"
	c.writing.Lock()
	defer c.writing.Unlock()
	return c.output.Encode(m)
}

func (c *connection) request(ctx context.Context, method string, params, result any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	id, _ := json.Marshal(c.lastID.Add(1))
	answered := make(chan incoming, 1)
	c.awaited.Store(string(id), answered)
	defer c.awaited.Delete(string(id))
	if err := c.send(outgoing{ID: id, Method: method, Params: params}); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case response := <-answered:
		if response.Error != nil {
			return response.Error
		}
		return json.Unmarshal(response.Result, result)
	}
}

// listen hands each request to handle, in order, until the input ends.
func (c *connection) listen(input io.Reader, handle func(incoming)) error {
	for decoder := json.NewDecoder(input); ; {
		var m incoming
		if err := decoder.Decode(&m); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if m.Method != "" {
			handle(m)
		} else if answered, ok := c.awaited.LoadAndDelete(string(m.ID)); ok {
			answered.(chan incoming) <- m
		}
	}
}

func (c *connection) answer(request incoming, result any, err error) {
	response := outgoing{ID: request.ID}
	switch {
	case request.ID == nil:
		return
	case err != nil && !errors.As(err, &response.Error):
		response.Error = &rpcError{Code: codeInternal, Message: err.Error()}
	case err == nil && result == nil:
		response.Result = struct{}{}
	case err == nil:
		response.Result = result
	}
	if err := c.send(response); err != nil {
		// The result cannot be written as JSON, or the harness has gone and the input is about to end.
		_ = c.send(outgoing{ID: request.ID, Error: &rpcError{Code: codeInternal, Message: err.Error()}})
	}
}
