package acp

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const (
	// replayQuiet is the silence that ends the replay of a loaded session. Some agents replay after they have answered.
	replayQuiet = 300 * time.Millisecond
	// partingLimit bounds each step of leaving a session in a process that stays up.
	partingLimit = 2 * time.Second
	// setModel is how an agent with no configuration options changes its model. The SDK has dropped it.
	setModel = "session/set_model"
)

// session is one conversation with the agent.
type session struct {
	driver  *Driver
	process *process
	opening driver.Opening
	// owner means that the process ends with the session.
	owner bool
	// ctx ends when the session closes, or its process is gone.
	ctx        context.Context
	stop       func()
	disconnect func()
	logMark    int64

	id sdk.SessionId
	// modelOption is the configuration option that holds the model, if the agent has one.
	modelOption sdk.SessionConfigId

	// mu guards the rest, and orders the calls of the Host.
	mu     sync.Mutex
	closed bool
	// turn is the latest prompt, or nil.
	turn    *turn
	updates int
}

// openSession gives the agent a work folder and the tools.
func (d *Driver) openSession(
	ctx context.Context, p *process, opening driver.Opening, owner bool,
) (driver.Session, error) {
	s := &session{driver: d, process: p, opening: opening, owner: owner, logMark: p.log.Written()}
	s.ctx, s.stop = context.WithCancel(p.alive)
	s.disconnect = d.switchboard.connect(&line{
		tag: opening.Timeline().Tag, folder: opening.Params.Session, fake: opening.Fakes[0],
	})
	p.mu.Lock()
	p.opened++
	p.mu.Unlock()
	if err := s.begin(ctx); err != nil {
		s.release()
		return nil, err
	}
	return s, nil
}

func (s *session) begin(ctx context.Context) error {
	folder := s.driver.folder(s.opening.Params)
	work, idFile := filepath.Join(folder, "work"), filepath.Join(folder, "session-id")
	if err := os.MkdirAll(work, 0o700); err != nil {
		return err
	}
	tools, err := s.serveTools()
	if err != nil {
		return err
	}
	if s.opening.Params.Resume {
		id, err := os.ReadFile(idFile)
		if err != nil {
			return err
		}
		return s.load(ctx, sdk.LoadSessionRequest{SessionId: sdk.SessionId(id), Cwd: work,
			McpServers: []sdk.McpServer{tools}})
	}
	opened, err := ask[sdk.NewSessionResponse](ctx, s.process, sdk.AgentMethodSessionNew,
		sdk.NewSessionRequest{Cwd: work, McpServers: []sdk.McpServer{tools}})
	if err != nil {
		return err
	}
	s.register(opened.SessionId, opened.ConfigOptions)
	return os.WriteFile(idFile, []byte(s.id), 0o600)
}

func (s *session) load(ctx context.Context, request sdk.LoadSessionRequest) error {
	loaded, err := ask[sdk.LoadSessionResponse](ctx, s.process, sdk.AgentMethodSessionLoad, request)
	if err != nil {
		return err
	}
	s.register(request.SessionId, loaded.ConfigOptions)
	deadline := time.Now().Add(s.process.limit)
	for before, now := -1, 0; before != now && time.Now().Before(deadline); {
		endsWithin(ctx.Done(), max(replayQuiet, s.driver.scaled(replayQuiet)))
		s.whileOpen(func() { before, now = now, s.updates })
	}
	return nil
}

func (s *session) register(id sdk.SessionId, options []sdk.SessionConfigOption) {
	s.id = id
	for _, option := range options {
		if choice := option.Select; choice != nil &&
			(choice.Id == "model" || choice.Category != nil && *choice.Category == "model") {
			s.modelOption = choice.Id
			break
		}
	}
	s.process.mu.Lock()
	defer s.process.mu.Unlock()
	s.process.sessions[id] = s
}

// whileOpen runs an action under the lock, unless the session has closed.
func (s *session) whileOpen(action func()) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		action()
	}
	return !s.closed
}

// Configure changes the model.
func (s *session) Configure(ctx context.Context, change protocol.Configure) error {
	id := change.ModelID
	if change.Model != nil {
		id = change.Model.ID
	}
	name := s.driver.options.Preset.Dialects[s.opening.Params.Providers[0].Dialect].Prefix + id
	if s.modelOption == "" {
		_, err := ask[struct{}](ctx, s.process, setModel, struct {
			Session sdk.SessionId `json:"sessionId"`
			Model   string        `json:"modelId"`
		}{s.id, name})
		return err
	}
	_, err := ask[struct{}](ctx, s.process, sdk.AgentMethodSessionSetConfigOption, sdk.SetSessionConfigOptionValueId{
		SessionId: s.id, ConfigId: s.modelOption, Value: sdk.SessionConfigValueId(name),
	})
	return err
}

// Kill ends the process as kill -9 does.
func (s *session) Kill() { s.process.kill() }

// OpenBeside opens another session in the same process.
func (s *session) OpenBeside(ctx context.Context, opening driver.Opening) (driver.Session, error) {
	return s.driver.openSession(ctx, s.process, opening, false)
}

// Stderr is the end of what the process has logged since the session opened. All cases have the same key, so in a
// shared log it is left only for those whose provider quoted it.
func (s *session) Stderr() string {
	log := strings.TrimSpace(s.process.log.Since(s.logMark))
	quotesKey := func(e fakes.Exchange) bool { return e.Fault != nil && strings.Contains(e.Fault.Message, dummyKey) }
	if s.Shared() && !slices.ContainsFunc(s.opening.Fakes[0].Journal(), quotesKey) {
		return strings.ReplaceAll(log, dummyKey, "[the key]")
	}
	return log
}

// Shared reports whether other cases have used the process.
func (s *session) Shared() bool { return s.process.isShared() }

// Amend tells the checks what ACP and the preset put beyond the agent's choice.
func (s *session) Amend(t *timeline.Timeline) {
	t.Observed = append(slices.Clone(t.Observed), timeline.NoDiscards)
	t.AttemptLimit = s.driver.options.Preset.Attempts
	for i := range t.Providers {
		t.Providers[i].Key = dummyKey
	}
	// The answer to a request for permission has no place for a reason.
	t.Approvals = slices.Clone(t.Approvals)
	for i := range t.Approvals {
		t.Approvals[i].Answer.Reason = ""
	}
}

// Close leaves nothing of the session at work, since its process may go on to serve other cases.
func (s *session) Close() error {
	s.mu.Lock()
	s.closed = true
	turn := s.turn
	s.mu.Unlock()
	lost := s.process.lost()
	if s.owner {
		s.process.kill()
	} else if lost == nil {
		s.part(turn)
	}
	s.release()
	if lost != nil {
		return lost
	}
	return nil
}

// part is a courtesy to the other cases. This one is over, so an agent that does not take it is not at fault here.
func (s *session) part(turn *turn) {
	limit := s.driver.scaled(partingLimit)
	if turn != nil && turn.running() {
		_ = s.sendCancel(s.ctx)
		endsWithin(turn.ended, limit)
	}
	if s.process.hello.AgentCapabilities.SessionCapabilities.Close != nil {
		ctx, stop := context.WithTimeout(s.ctx, limit)
		defer stop()
		_, _ = call[struct{}](ctx, s.process, sdk.AgentMethodSessionClose, sdk.CloseSessionRequest{SessionId: s.id})
	}
}

func (s *session) release() {
	s.stop()
	s.disconnect()
	s.process.mu.Lock()
	defer s.process.mu.Unlock()
	delete(s.process.sessions, s.id)
}
