package subject

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	json "github.com/go-json-experiment/json/v1"

	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// receive handles one line of stdout, on the reader goroutine. An error is a violation.
func (p *process) receive(line []byte) error {
	if len(line) == 0 {
		return p.charge(nil, line)
	}
	m, err := parseMessage(line)
	if err != nil {
		return err
	}
	switch m.Method {
	case "":
		return p.receiveResponse(m, line)
	case protocol.MethodEvent:
		return p.receiveEvent(m, line)
	case protocol.MethodToolCall, protocol.MethodApprove:
		return p.receiveToolCall(m, line)
	case protocol.MethodInitialize, protocol.MethodNew, protocol.MethodPrompt, protocol.MethodClose,
		protocol.MethodCancel, protocol.MethodConfigure, protocol.MethodState:
		return errors.New("sent a request that only the harness sends, so it probably echoes its input")
	}
	if m.hasID() {
		p.send(message{ID: m.ID, Error: &errorObject{Code: codeMethodNotFound, Message: "method not found"}})
	}
	return p.charge(nil, line)
}

// charge counts a line against its session, or as stray if s is nil.
func (p *process) charge(s *Session, line []byte) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	account, whose := &p.stray, "that belong to no open session"
	if s != nil {
		account, whose = &s.budget, "in one session"
	}
	if err := account.spend(line); err != nil {
		return fmt.Errorf("flooded stdout with %w %s; the last", err, whose)
	}
	return nil
}

// route charges a line to the session that it names. It returns nil for a closed session.
func (p *process) route(handle string, line []byte) (*Session, error) {
	p.mu.Lock()
	s, known := p.sessions[handle]
	p.mu.Unlock()
	if !known {
		return nil, errors.New(`named a session that was never opened (repeat the "session" of session/new)`)
	}
	return s, p.charge(s, line)
}

func (p *process) receiveResponse(m message, line []byte) error {
	id, err := strconv.ParseInt(string(m.ID), 10, 64)
	p.mu.Lock()
	c, awaited := p.calls[id]
	sent := err == nil && id >= 1 && id <= p.lastID
	if c != nil && c.method != protocol.MethodPrompt {
		delete(p.calls, id) // a prompt stays, since a second outcome is for the checks to judge
	}
	p.mu.Unlock()
	switch {
	case !sent:
		return errors.New("answered a request that was never sent (repeat the id as it came, a number)")
	case !awaited:
		return errors.New("answered a request twice")
	case c == nil:
		return p.charge(nil, line)
	}
	if err := p.charge(c.session, line); err != nil {
		return err
	}
	return c.settle(m)
}

func (c *call) settle(m message) error {
	again := isClosed(c.done)
	if m.Error != nil && again {
		// An error after a prompt's answer is a second ending too.
		failed := protocol.Outcome{Status: protocol.Failed, Error: &protocol.Error{Message: m.Error.Message}}
		m.Result, _ = json.Marshal(failed)
		m.Error = nil
	}
	if m.Error != nil {
		c.err = m.Error.asError()
	} else if c.accept != nil {
		if err := c.accept(m.Result); err != nil {
			return fmt.Errorf("gave a malformed answer to %s (%w)", c.method, err)
		}
	}
	if !again {
		close(c.done)
	}
	return nil
}

func (p *process) receiveEvent(m message, line []byte) error {
	var event protocol.Event
	err := json.Unmarshal(m.Params, &event)
	if err == nil {
		err = oneOf("event type", event.Type, protocol.EventTypes())
	}
	if err != nil {
		return fmt.Errorf("sent %s with malformed params (%w)", m.Method, err)
	}
	if m.hasID() {
		return fmt.Errorf("sent %s with an id, though it is a notification", m.Method)
	}
	s, err := p.route(event.Session, line)
	if s != nil && err == nil {
		s.deliver(func() { s.host.Event(event) })
	}
	return err
}

func (p *process) receiveToolCall(m message, line []byte) error {
	var call protocol.ToolCall
	switch err := json.Unmarshal(m.Params, &call); {
	case err != nil:
		return fmt.Errorf("sent %s with malformed params (%w)", m.Method, err)
	case !m.hasID():
		return fmt.Errorf("sent %s with no id, so it cannot be answered", m.Method)
	case call.Name == "":
		return fmt.Errorf("sent %s with no tool name", m.Method)
	case len(call.Arguments) == 0 || call.Arguments[0] != '{':
		return fmt.Errorf("sent %s with arguments that are not a JSON object (parse them first; none is {})", m.Method)
	}
	s, err := p.route(call.Session, line)
	if err != nil {
		return err
	}
	if s != nil && s.toolsRunning.Add(1) > maxToolsAtOnce {
		return fmt.Errorf("has more than %d tool calls running in one session; the last", maxToolsAtOnce)
	}
	var run func() []byte
	if s != nil && m.Method == protocol.MethodApprove {
		s.deliver(func() { run = encoded(s.host.Approve(s.toolCtx, call)) })
	} else if s != nil {
		s.deliver(func() { run = encoded(s.host.Tool(s.toolCtx, call)) })
	}
	if run == nil {
		p.send(message{ID: m.ID, Error: &errorObject{Code: codeInvalidParams, Message: errSessionClosed.Error()}})
		return nil
	}
	go func() {
		result := run()
		s.toolsRunning.Add(-1)
		p.send(message{ID: m.ID, Result: result})
	}()
	return nil
}

func encoded[T any](work func() T) func() []byte {
	return func() []byte {
		result, _ := json.Marshal(work()) // the protocol's types always encode
		return result
	}
}

// oneOf refuses a name that is not known, and suggests the nearest.
func oneOf[S ~string](kind string, got S, known []S) error {
	if slices.Contains(known, got) {
		return nil
	}
	return nearest.Unknown(kind, string(got[:min(len(got), longestQuote)]), known)
}
