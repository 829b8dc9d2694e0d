package adapter

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"sync"
	"sync/atomic"

	json "github.com/go-json-experiment/json/v1"
)

// The error codes that JSON-RPC defines.
const (
	codeMethodNotFound = -32601
	codeInvalidParams  = -32602
	codeInternal       = -32603
)

// message is a request, a notification or a response. Body is raw in one that arrives.
type message[Body any] struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  Body            `json:"params,omitempty"`
	Result  Body            `json:"result,omitempty"`
	Error   *rpcError       `json:"error,omitempty"`
}

type request = message[json.RawMessage]

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    any    `json:"data,omitempty"`
}

func (e *rpcError) Error() string { return fmt.Sprintf("error %d: %s", e.Code, e.Message) }

// conn is JSON-RPC 2.0, one message a line. A library for it encoded each message three times over,
// which was a third of the reference's work.
type conn struct {
	out     io.Writer
	writing sync.Mutex
	calls   atomic.Int64
	// waiting has the channel for each open call's response, by the call's id.
	waiting sync.Map
}

// read passes requests to handle in their order, and responses to their calls, until in ends.
func (c *conn) read(in io.Reader, handle func(request)) error {
	lines := json.NewDecoder(in)
	for {
		var m request
		if err := lines.Decode(&m); err != nil {
			return err
		}
		if m.Method != "" {
			handle(m)
		} else if caller, open := c.waiting.LoadAndDelete(string(m.ID)); open {
			caller.(chan request) <- m
		}
	}
}

func (c *conn) write(m message[any]) error {
	m.Version = "2.0"
	line, err := json.Marshal(m)
	if err != nil {
		return err
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err = c.out.Write(append(line, '\n'))
	return err
}

// call makes a request of the harness, and waits for its result.
func call[Result any](ctx context.Context, c *conn, method string, params any) (result Result, err error) {
	id, response := strconv.FormatInt(c.calls.Add(1), 10), make(chan request, 1)
	c.waiting.Store(id, response)
	defer c.waiting.Delete(id)
	if err := c.write(message[any]{ID: json.RawMessage(id), Method: method, Params: params}); err != nil {
		return result, err
	}
	select {
	case <-ctx.Done():
		return result, ctx.Err()
	case m := <-response:
		if m.Error != nil {
			return result, m.Error
		}
		err = json.Unmarshal(m.Result, &result)
		return result, err
	}
}
