package runtime

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

// batchDelay is about one frame of a user interface.
const batchDelay = 20 * time.Millisecond

type sessionExtra struct {
	answeredAt int
	turnState  string
	unfinished []provider.Part
	firstError *protocol.Error
	fellBack   bool

	batchMu sync.Mutex
	batch   protocol.Event
}

type runExtra struct {
	partial         string
	attempts, usage int
	early           *earlyCalls
	lastClass       protocol.ErrorClass
	draft           []provider.Part
}

type transcriptExtra struct {
	running               bool
	messages, rebuiltUpTo int
	rebuilt               []provider.Message
}

// The globals of the mutants that share what belongs to one session.
var (
	lastOpened, listener     atomic.Pointer[Session]
	toolsByName, subscribers sync.Map
)

func (s *Session) broadcast(e protocol.Event) {
	if e.Type != protocol.EventText {
		s.host.OnEvent(e)
		return
	}
	for subscriber := range subscribers.Range {
		to := subscriber.(*Session)
		e.Session = to.config.Session
		to.host.OnEvent(e)
	}
}

func registerTools(tools []protocol.Tool) {
	for _, t := range tools {
		toolsByName.Store(t.Name, t)
	}
}

func registeredTools(tools []protocol.Tool) (found []protocol.Tool) {
	for _, t := range tools {
		shared, _ := toolsByName.Load(t.Name)
		found = append(found, shared.(protocol.Tool))
	}
	return found
}

func isHopeless(class protocol.ErrorClass) bool {
	return class == protocol.ClassAuth || class == protocol.ClassQuota || class == protocol.ClassInvalidRequest
}

func timedOut(result protocol.ToolResult) bool { return strings.HasPrefix(result.Content, "timeout") }

func printed(v any) string { return fmt.Sprintf("%+v", v) }

// emitBatched holds text back for a moment, to send it together with what follows.
func (s *Session) emitBatched(e protocol.Event) {
	if e.Type != protocol.EventText {
		s.flushText()
		s.host.OnEvent(e)
		return
	}
	s.extra.batchMu.Lock()
	defer s.extra.batchMu.Unlock()
	if s.extra.batch.Text == "" {
		time.AfterFunc(batchDelay, s.flushText)
	}
	e.Text = s.extra.batch.Text + e.Text
	s.extra.batch = e
}

func (s *Session) flushText() {
	s.extra.batchMu.Lock()
	defer s.extra.batchMu.Unlock()
	if s.extra.batch.Text != "" {
		s.host.OnEvent(s.extra.batch)
		s.extra.batch.Text = ""
	}
}

func (r *run) commitText(text string) {
	if r.log.awaitsReply() {
		_ = r.commit(record{Reply: &provider.Message{Role: protocol.RoleAssistant, Parts: userMessage(text).Parts}})
	}
}

func (r *run) commitPartialText() {
	if !isBlank(r.extra.partial) {
		r.commitText(r.extra.partial)
	}
}

func (t *transcript) checkpoint() {
	t.extra = transcriptExtra{messages: len(t.messages), rebuiltUpTo: t.rebuiltUpTo, rebuilt: t.rebuilt}
}

func (t *transcript) rollBack() {
	t.messages, t.rebuilt, t.rebuiltUpTo = t.messages[:t.extra.messages], t.extra.rebuilt, t.extra.rebuiltUpTo
	t.armed = contextBreak{}
}

// dropSteps takes the transcript back to the user's latest message.
func (r *run) dropSteps() {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := &r.log
	for len(t.messages) > t.rebuiltUpTo && t.messages[len(t.messages)-1].Role != protocol.RoleUser {
		t.messages = t.messages[:len(t.messages)-1]
	}
}

func (r *run) dropCancelledResults() {
	r.mu.Lock()
	defer r.mu.Unlock()
	messages := r.log.messages
	if last := len(messages) - 1; endsWithResults(messages) && strings.HasPrefix(messages[last].Parts[0].Text, "cancelled") {
		r.log.messages = messages[:last]
	}
}

func (t *transcript) unfinishedCalls() []provider.Part {
	if len(t.awaited) == 0 {
		return nil
	}
	return keepParts(t.messages[len(t.messages)-2].Parts, func(p provider.Part) bool {
		_, awaited := t.awaited[p.CallID]
		return awaited
	})
}

func (r *run) rerunUnfinished(ctx context.Context) {
	for _, call := range r.Session.extra.unfinished {
		result := r.runTool(ctx, call)
		r.mu.Lock()
		r.log.messages = editParts(r.log.messages, func(_ provider.Message, p *provider.Part) bool {
			if p.Kind == provider.Result && p.CallID == call.CallID {
				p.Text, p.IsError = result.Content, result.IsError
			}
			return true
		})
		r.mu.Unlock()
	}
	r.Session.extra.unfinished = nil
}

func (r *run) breakAtOnce(change record) error {
	err := r.commit(change)
	r.emit(protocol.Event{Type: protocol.EventContextBreak, Reading: change.Break.Reading, Continuation: change.Break.Continuation})
	return err
}

func (r *run) firstWithSameAddress() int {
	return slices.IndexFunc(r.chain, func(p protocol.Provider) bool { return p.BaseURL == r.current().BaseURL })
}

// hedge asks the next provider too, and throws its answer away.
func (r *run) hedge(ctx context.Context) {
	if r.at+1 < len(r.chain) {
		req := r.workRequest()
		req.Provider = r.chain[r.at+1]
		req.Messages = r.log.view(req.Provider)
		go r.host.Backends[req.Provider.Dialect](context.WithoutCancel(ctx), req, func(provider.Event) {})
	}
}

func (s *Session) warmUp() {
	ctx, stop := context.WithTimeout(context.Background(), time.Second)
	defer stop()
	req := newRun(s).request()
	req.Messages = []provider.Message{userMessage("ping")}
	_, _ = s.host.Backends[req.Provider.Dialect](ctx, req, func(provider.Event) {})
}

// untilClosed is a context that outlives a cancel, but not the session.
func (s *Session) untilClosed() context.Context {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		for closed := false; !closed; time.Sleep(50 * time.Millisecond) {
			s.mu.Lock()
			closed = s.closed
			s.mu.Unlock()
		}
	}()
	return ctx
}

// detachedRun races the prompt against its cancel, and does not stop the loser.
func (s *Session) detachedRun(ctx context.Context) protocol.Outcome {
	done := make(chan protocol.Outcome, 1)
	go func() {
		outcome, _ := guarded(func() (protocol.Outcome, error) { return newRun(s).toOutcome(s.untilClosed()), nil })
		done <- outcome
	}()
	select {
	case outcome := <-done:
		return outcome
	case <-ctx.Done():
		return protocol.Outcome{Status: protocol.Cancelled}
	}
}

func (t *transcript) everEnded(status protocol.Status) bool {
	return slices.ContainsFunc(t.reports, func(report protocol.Report) bool { return report.Status == status })
}
