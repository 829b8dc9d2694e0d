// Package runtime is a small agent runtime: a loop of model replies and tool calls over a chain
// of providers, with retry, fallback, a context budget and a history that survives a kill.
package runtime

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/turndrill/turndrill/runtime/internal/journal"
	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

// ErrClosed is the error of a prompt or a switch on a closed session.
var ErrClosed = errors.New("the session is closed")

var builtinBackends = sync.OnceValue(provider.Builtin)

// Host is what a session needs from the program around it.
type Host struct {
	// Backends defaults to provider.Builtin.
	Backends provider.Registry
	// RunTool runs one call; parallel calls run concurrently. An error or a panic goes to the
	// model as the result. ctx ends at the tool limit and when the prompt is cancelled.
	RunTool func(ctx context.Context, call protocol.ToolCall) (protocol.ToolResult, error)
	// Approve decides on each call to a tool in NeedsApproval, before it runs. It has no time limit,
	// and ctx ends when the prompt is cancelled. An error or a panic denies the call.
	Approve func(ctx context.Context, call protocol.ToolCall) (protocol.Approval, error)
	// OnEvent gets the session's events one at a time, each before its prompt's outcome.
	// It may be nil, and may call any method of the session but Close.
	OnEvent func(protocol.Event)
}

// Session is one conversation. It runs one prompt at a time, and is safe for concurrent use.
type Session struct {
	config protocol.NewSession
	host   Host
	// holds are the waits that endpoints asked for. Only the running prompt uses them.
	holds map[string]hold

	// mu guards what follows. The running prompt, as the only writer of log, reads it freely.
	mu     sync.Mutex
	log    transcript
	file   *journal.File
	active *activePrompt
	closed bool
}

type activePrompt struct {
	cancel context.CancelFunc
	done   chan struct{}
}

// Open starts or resumes a session, and contacts no provider. Its error is a *RefusedError.
func Open(config protocol.NewSession, host Host) (*Session, error) {
	if host.Backends == nil {
		host.Backends = builtinBackends()
	}
	config = withDefaults(config)
	if err := checkSession(config, host); err != nil {
		return nil, err
	}
	s := &Session{config: config, host: host, holds: map[string]hold{}}
	if err := s.openHistory(); err != nil {
		return nil, storageError(err)
	}
	if err := s.adoptSettings(); err != nil {
		_ = s.Close() // the refusal is the error that matters
		return nil, err
	}
	return s, nil
}

func (s *Session) openHistory() (err error) {
	switch {
	case s.config.Resume:
		s.file, err = journal.Open(s.config.StateDir, s.log.load)
		s.log.awaited = nil // whatever was running died with its process
	case s.config.StateDir != "":
		s.file, err = journal.Create(s.config.StateDir)
	}
	switch {
	case err != nil || !s.config.Resume:
	case s.file.Missing > 0:
		s.warn(protocol.WarnTornRecord, fmt.Sprintf("the history lacks its last %d records", s.file.Missing))
	case s.file.Torn > 0:
		s.warn(protocol.WarnTornRecord, "the last record of the history was unfinished, and is dropped")
	}
	return err
}

// adoptSettings takes the model and reasoning from the configuration, unless some were saved.
func (s *Session) adoptSettings() error {
	primary := s.config.Providers[0]
	if s.log.settings != (settings{}) {
		return checkModel("model", s.log.Model, primary.Name)
	}
	return s.commitLocked(record{Settings: &settings{primary.Model, s.config.Reasoning}})
}

// Prompt sends the user's text and waits for the outcome. An error means that nothing ran.
func (s *Session) Prompt(ctx context.Context, text string) (protocol.Outcome, error) {
	outcome, err := s.Start(ctx, protocol.Prompt{Text: text})
	if err != nil {
		return protocol.Outcome{}, err
	}
	return <-outcome, nil
}

// Start begins a prompt, or the pending continuation, and returns the channel for its one
// outcome. The prompt ends as cancelled when ctx does.
func (s *Session) Start(ctx context.Context, p protocol.Prompt) (<-chan protocol.Outcome, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.checkIdle(); err != nil {
		return nil, err
	}
	if err := s.accept(p); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	active := &activePrompt{cancel, make(chan struct{})}
	s.active = active
	result := make(chan protocol.Outcome, 1)
	go func() {
		defer close(active.done)
		defer cancel()
		outcome := newRun(s).toOutcome(ctx)
		s.mu.Lock()
		s.active = nil
		s.mu.Unlock()
		result <- outcome
	}()
	return result, nil
}

func (s *Session) checkIdle() error {
	if s.closed {
		return ErrClosed
	}
	if s.active != nil {
		return &RefusedError{protocol.Refusal{Type: protocol.RefusedBusy}, "a prompt is running"}
	}
	return nil
}

func (s *Session) accept(p protocol.Prompt) error {
	switch {
	case p.Continue && (p.Text != "" || len(p.Images) > 0):
		return badField("text", "cannot be given with continue")
	case p.Continue && s.log.armed.Continuation == "":
		return badField("continue", "no continuation is pending")
	case p.Continue:
		return nil
	case isBlank(p.Text):
		return badField("text", "is empty")
	}
	if err := checkImages(p.Images); err != nil {
		return err
	}
	return s.commitLocked(record{Prompt: validText(p.Text), Images: slices.Clone(p.Images)})
}

// Cancel stops the running prompt, if there is one. It does not wait for the outcome.
func (s *Session) Cancel() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.active != nil {
		s.active.cancel()
	}
}

// Configure changes the primary's model, the reasoning or both, wholly or not at all.
func (s *Session) Configure(change protocol.Configure) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.checkIdle(); err != nil {
		return err
	}
	next, err := switched(s.log.settings, change)
	if err != nil {
		return err
	}
	return s.commitLocked(record{Settings: &next})
}

// State returns a snapshot of what is committed.
func (s *Session) State() protocol.State {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := &s.log
	return protocol.State{
		Session: s.config.Session, AgentID: s.config.AgentID,
		Model: t.Model, Trigger: Trigger(t.Model.Window, s.config.Context), Reasoning: t.Reasoning,
		Header:        protocol.RunHeader{AgentID: s.config.AgentID, Model: t.Model, Reasoning: t.Reasoning},
		Reports:       slices.Clone(t.reports),
		MidturnBreaks: t.breaks, ProviderCompactions: t.compactions,
		NeedsRebuild: t.needsRebuild, Continuation: t.armed.Continuation,
		History: t.history(),
	}
}

// Close cancels a running prompt, waits for it, and releases the history file.
func (s *Session) Close() error {
	s.mu.Lock()
	active := s.active
	s.closed = true
	s.mu.Unlock()
	if active != nil {
		active.cancel()
		<-active.done
	}
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

func (s *Session) commit(r record) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.commitLocked(r)
}

// commitLocked saves first, so that memory never holds what the file lacks.
func (s *Session) commitLocked(r record) error {
	if s.file != nil {
		if err := s.file.Append(r); err != nil {
			return storageError(err)
		}
	}
	s.log.apply(r)
	return nil
}

func (s *Session) emit(e protocol.Event) {
	if s.host.OnEvent != nil {
		e.Session = s.config.Session
		s.host.OnEvent(e)
	}
}

func (s *Session) warn(code, message string) {
	s.emit(protocol.Event{Type: protocol.EventWarning, Code: code, Message: message})
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// validText does at once what saving would do, so that requests are the same after a resume.
func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
