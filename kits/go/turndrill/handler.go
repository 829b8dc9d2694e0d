package turndrill

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/turndrill/turndrill/runtime/protocol"
)

var errBusy = Refuse("a prompt is running", protocol.Refusal{Type: protocol.RefusedBusy})

// handler answers the harness's requests about one session. It passes on what the runtime does and mends
// none of it: a late event or a leaked key is a finding, which the kit must not hide.
type handler struct {
	session *Session
	runtime Runtime
	// file is where switches and reports are saved, if the kit makes them.
	file string

	mu      sync.Mutex
	stop    context.CancelFunc // set while a prompt runs
	reports []protocol.Report
}

type saved struct {
	Model     protocol.Model     `json:"model"`
	Reasoning protocol.Reasoning `json:"reasoning"`
	Reports   []protocol.Report  `json:"reports"`
}

func newHandler(session *Session, declared protocol.Declaration, open Open) (h *handler, err error) {
	h = &handler{session: session}
	switchesItself := declared.Capabilities[protocol.CanSwitch] == protocol.Native
	if settings := session.Settings; settings.StateDir != "" && declared.Has(protocol.CanResume) && !switchesItself {
		h.file = filepath.Join(settings.StateDir, "turndrill-kit.json")
		if settings.Resume {
			err = h.restore()
		} else {
			err = h.save(settings)
		}
		if err != nil {
			return nil, err
		}
	}
	if h.runtime, err = open(session); err != nil {
		return nil, err
	}
	if _, ok := h.runtime.(Configurer); switchesItself && !ok {
		return nil, errors.New("the runtime has no Configure, so the kit would make its switches: declare switch as glue")
	}
	return h, nil
}

func (h *handler) prompt(prompt protocol.Prompt) work {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.stop != nil {
		return done(nil, errBusy)
	}
	ctx, stop := context.WithCancel(context.Background())
	h.stop = stop
	return func() (any, error) {
		defer stop()
		outcome, err := h.runtime.Prompt(ctx, prompt)
		h.mu.Lock()
		defer h.mu.Unlock()
		h.stop = nil
		var refusal *rpcError
		switch {
		case errors.As(err, &refusal) && refusal.Code == protocol.CodeRefused:
			return nil, refusal
		case err != nil && ctx.Err() != nil:
			outcome = protocol.Outcome{Status: protocol.Cancelled}
		case err != nil:
			outcome = protocol.Outcome{Status: protocol.Failed, Error: &protocol.Error{Message: err.Error()}}
		}
		h.report(outcome)
		return outcome, nil
	}
}

func (h *handler) report(outcome protocol.Outcome) {
	settings := h.session.Settings
	answered := slices.IndexFunc(settings.Providers, func(p protocol.Provider) bool { return p.Name == outcome.Provider })
	h.reports = append(h.reports, protocol.Report{
		Status: outcome.Status, Model: settings.Providers[max(answered, 0)].Model, Reasoning: settings.Reasoning,
	})
	if err := h.save(settings); err != nil {
		fmt.Fprintln(os.Stderr, "turndrill kit:", err) // the prompt has run, so its outcome stands
	}
}

func (h *handler) cancel() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.stop != nil {
		h.stop()
	}
}

func (h *handler) close() error {
	h.cancel()
	if closer, ok := h.runtime.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

func (h *handler) configure(change protocol.Configure) (err error) {
	own, switchesItself := h.runtime.(Configurer)
	if switchesItself {
		err = own.Configure(change)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	next := switched(h.session.Settings, change)
	if !switchesItself {
		if err = h.check(next); err == nil {
			err = h.save(next)
		}
	}
	if err == nil {
		h.session.Settings.Providers, h.session.Settings.Reasoning = next.Providers, next.Reasoning
	}
	return err
}

func (h *handler) check(settings protocol.NewSession) error {
	name, model := settings.Providers[0].Name, settings.Providers[0].Model
	switch effort := settings.Reasoning.Effort; {
	case h.stop != nil:
		return errBusy
	case model.Provider != name:
		return Refuse(fmt.Sprintf("model %s belongs to %s, not %s", model.ID, model.Provider, name), protocol.Refusal{
			Type: protocol.RefusedProviderMismatch, Model: model.ID, ModelProvider: model.Provider, SessionProvider: name,
		})
	case effort != "" && !slices.Contains(protocol.Efforts(), effort):
		return Refuse("unknown effort "+effort, protocol.Refusal{Type: protocol.RefusedConfig, Field: "reasoning.effort"})
	}
	return nil
}

func switched(settings protocol.NewSession, change protocol.Configure) protocol.NewSession {
	settings.Providers = slices.Clone(settings.Providers)
	if primary := &settings.Providers[0]; change.Model != nil {
		primary.Model = *change.Model
	} else if change.ModelID != "" {
		primary.Model = protocol.Model{ID: change.ModelID, Provider: primary.Name}
	}
	if change.Reasoning != nil {
		settings.Reasoning = *change.Reasoning
	} else if change.Effort != "" {
		settings.Reasoning = protocol.Reasoning{Effort: change.Effort}
	}
	return settings
}

func (h *handler) state() (any, error) {
	own, ok := h.runtime.(Stater)
	if !ok {
		return nil, &rpcError{Code: codeNoMethod, Message: "the runtime has no State"}
	}
	h.mu.Lock()
	settings := h.session.Settings
	state := protocol.State{
		Session: settings.Session, AgentID: settings.AgentID, Model: settings.Providers[0].Model,
		Reasoning: settings.Reasoning, Reports: slices.Clone(h.reports), History: []protocol.Message{},
	}
	h.mu.Unlock()
	err := own.State(&state)
	if state.Header.AgentID == "" {
		state.Header = protocol.RunHeader{AgentID: state.AgentID, Model: state.Model, Reasoning: state.Reasoning}
	}
	return state, err
}

func (h *handler) save(settings protocol.NewSession) error {
	if h.file == "" {
		return nil
	}
	text, err := json.Marshal(saved{settings.Providers[0].Model, settings.Reasoning, h.reports})
	if err == nil {
		err = os.WriteFile(h.file+".new", text, 0o600)
	}
	if err == nil {
		err = os.Rename(h.file+".new", h.file) // a kill before this leaves the earlier file whole
	}
	return asStorageRefusal(err)
}

func (h *handler) restore() error {
	var last saved
	text, err := os.ReadFile(h.file)
	if err == nil {
		err = json.Unmarshal(text, &last)
	}
	h.session.Settings = switched(h.session.Settings, protocol.Configure{Model: &last.Model, Reasoning: &last.Reasoning})
	h.reports = last.Reports
	return asStorageRefusal(err)
}

func asStorageRefusal(err error) error {
	if err == nil {
		return nil
	}
	return Refuse(err.Error(), protocol.Refusal{Type: protocol.RefusedStorage})
}
