package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// dying is how long a process that has dropped a connection is given to be seen dead.
const dying = 300 * time.Millisecond

// session is the plain client: it asks once for each step, runs the calls of a finished reply, and sends back what
// it got.
type session struct {
	driver.Opening
	driver  *Driver
	process *process
	address address
	history []message
	// logFrom is where the gateway's log stood when the session opened.
	logFrom int64
	// prompting is held while a prompt runs. abandoned means that the rig gave up on one.
	prompting sync.Mutex
	abandoned bool

	mu     sync.Mutex
	relays []timeline.Relay
}

func newSession(d *Driver, p *process, to address, opening driver.Opening) *session {
	return &session{
		Opening: opening, driver: d, process: p, address: to, logFrom: p.Log.Written(),
		history: []message{{Role: "system", Content: &opening.Params.System}},
	}
}

func (s *session) Prompt(ctx context.Context, prompt protocol.Prompt, answered func(protocol.Outcome)) error {
	s.prompting.Lock()
	defer s.prompting.Unlock()
	s.abandoned = true
	s.history = append(s.history, message{Role: "user", Content: &prompt.Text})
	s.awaitCooldown(ctx)
	for ctx.Err() == nil {
		got, err := s.ask(ctx)
		if err != nil {
			return err
		}
		if outcome, over := got.outcome(); over {
			if outcome.Status == protocol.Completed {
				s.history = append(s.history, s.messageOf(got))
			}
			s.abandoned = false
			answered(outcome)
			return nil
		}
		s.history = append(s.history, s.messageOf(got))
		s.history = append(s.history, s.runCalls(ctx, got.calls)...)
	}
	return ctx.Err()
}

// awaitCooldown lets a declared cooldown pass, since a gateway may rightly turn a prompt away during it.
func (s *session) awaitCooldown(ctx context.Context) {
	cooldown := s.driver.file.Policy.cooldown()
	if cooldown == 0 {
		return
	}
	t := s.Timeline()
	failed := slices.ContainsFunc(t.Requests, func(r *timeline.Request) bool {
		return r.Failed() && r.Prompt == len(t.Prompts)-1
	})
	refused := slices.ContainsFunc(t.Outages, func(o timeline.Outage) bool { return !o.Until.IsZero() })
	if failed || refused {
		select {
		case <-time.After(cooldown):
		case <-ctx.Done():
		}
	}
}

// outcome says how a reply ends the prompt, if it does.
func (r reply) outcome() (protocol.Outcome, bool) {
	short := func(status protocol.Status, why string) (protocol.Outcome, bool) {
		return protocol.Outcome{Status: status, Text: r.text, Error: &protocol.Error{Message: why}}, true
	}
	switch {
	case r.trouble != "":
		return short(protocol.Failed, r.trouble)
	case !r.whole():
		return short(protocol.Incomplete, "the reply stopped short, with "+r.ending())
	case len(r.calls) == 0 && strings.TrimSpace(r.text) == "":
		return short(protocol.Incomplete, "the reply was empty")
	case len(r.calls) == 0:
		return protocol.Outcome{Status: protocol.Completed, Text: r.text}, true
	}
	for _, call := range r.calls {
		if !json.Valid(arguments(call)) {
			return short(protocol.Incomplete, fmt.Sprintf("the arguments of a call are not JSON: %q", call.Arguments))
		}
	}
	return protocol.Outcome{}, false
}

// arguments takes none as an empty object, which is how the vendors send a call without parameters.
func arguments(call wire.Part) json.RawMessage { return json.RawMessage(cmp.Or(call.Arguments, "{}")) }

func (s *session) runCalls(ctx context.Context, calls []wire.Part) (results []message) {
	for _, call := range calls {
		result := s.Host.Tool(ctx, protocol.ToolCall{
			Session: s.Params.Session, CallID: call.ID, Name: call.Name, Arguments: arguments(call),
		})()
		if result.IsError {
			// Chat has no field for it.
			result.Content = "Error: " + result.Content
		}
		results = append(results, message{Role: "tool", CallID: &call.ID, Content: &result.Content})
	}
	return results
}

// Close waits for a prompt that the rig has given up on, so that the Host hears nothing afterwards.
func (s *session) Close() error {
	s.prompting.Lock()
	defer s.prompting.Unlock()
	// A freeze may be why the rig gave up. And where cases take turns, one that is left behind would be laid to the next.
	if s.abandoned || !s.Shared() {
		s.driver.killIfFrozen(s.process)
	}
	return s.driver.loss(s.process, 0)
}

// OpenBeside needs no care of its own: the session has been given its process already.
func (s *session) OpenBeside(ctx context.Context, opening driver.Opening) (driver.Session, error) {
	return s.driver.Open(ctx, opening)
}

func (s *session) Stderr() string {
	const kept = 16 << 10
	return s.process.Log.Since(max(s.logFrom, s.process.Log.Written()-kept))
}

func (s *session) Shared() bool { return s.driver.isShared(s.process) }

func (s *session) Amend(t *timeline.Timeline) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t.Observed, t.Relays = append(slices.Clone(t.Observed), timeline.Gateway), slices.Clone(s.relays)
}
