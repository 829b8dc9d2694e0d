package subject

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// call is a request to the subject.
type call struct {
	method string
	params any
	// session pays for the response. It is nil for initialize.
	session *Session
	// accept, if set, runs on the reader goroutine with each result. Its error is a violation.
	accept func(result json.RawMessage) error

	id   int64
	done chan struct{} // closed by the first response
	err  error
}

// start sends the request without waiting.
func (p *process) start(c *call) error {
	params, err := json.Marshal(c.params)
	if err != nil {
		return fmt.Errorf("encoding %s: %w", c.method, err)
	}
	c.done = make(chan struct{})
	p.mu.Lock()
	p.lastID++
	c.id = p.lastID
	p.calls[c.id] = c
	if c.method == protocol.MethodPrompt {
		c.session.prompts = append(c.session.prompts, c.id)
	}
	p.mu.Unlock()
	p.send(message{ID: strconv.AppendInt(nil, c.id, 10), Method: c.method, Params: params})
	return nil
}

// do sends the request and waits for its first response.
func (p *process) do(ctx context.Context, c *call) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := p.start(c); err != nil {
		return err
	}
	var closed <-chan struct{}
	if c.session != nil {
		closed = c.session.closed
	}
	select {
	case <-c.done:
	case <-p.gone:
	case <-closed:
	case <-ctx.Done():
	}
	switch {
	case isClosed(c.done):
		return c.err
	case isClosed(p.gone):
		return p.loss()
	case isClosed(closed):
		return errSessionClosed
	}
	return ctx.Err()
}

// doWithin is do with a deadline, past which the error is a *driver.TimedOut.
func (p *process) doWithin(ctx context.Context, limit time.Duration, c *call) error {
	limit = p.opts.scaled(limit)
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := p.do(limited, c)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return &driver.TimedOut{Method: c.method, Limit: limit}
	}
	return err
}

// doOrKill is doWithin for the requests that only a hung process leaves unanswered.
func (p *process) doOrKill(ctx context.Context, limit time.Duration, c *call) error {
	err := p.doWithin(ctx, limit, c)
	if _, silent := errors.AsType[*driver.TimedOut](err); silent {
		return p.killHung(err)
	}
	return err
}

func (p *process) killHung(silence error) error {
	return p.kill(fmt.Sprintf("gave %v, and was killed as hung", silence))
}

func (p *process) send(m message) {
	m.Version = rpcVersion
	line, _ := json.Marshal(m) // every raw part came from the encoder or passed the decoder
	if !p.outbox.put(append(line, '\n')) {
		p.violate(fmt.Sprintf("stopped reading its stdin, with more than %d MB waiting", maxUnread/megabyte))
	}
}
