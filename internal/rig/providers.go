package rig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// provider is a running fake.
type provider struct {
	timeline.Provider
	server *fakes.Server
	// prefix is set if the driver has chosen the prefix and the key.
	prefix string
	// models are the first model and the one to switch to.
	models [2]protocol.Model
	// down means that its port refuses connections for now, and closed that it has been shut down for good.
	down, closed bool
}

func (p *provider) setDown(down bool) (err error) {
	switch {
	case p.closed || down == p.down:
	case down:
		err = p.server.Refuse()
	default:
		err = p.server.Accept()
	}
	if err == nil {
		p.down = down
	}
	return err
}

// startProviders starts the fakes. It returns the chain as the subject is told it, and the server behind each entry.
func (s *stage) startProviders(ctx context.Context, options Options) ([]protocol.Provider, []*fakes.Server, error) {
	setup := s.plan.setup
	entries := append([]Fallback{{}}, setup.Fallbacks...)
	var chain []protocol.Provider
	var servers []*fakes.Server
	lent, err := s.borrow(ctx, options)
	if err != nil {
		return nil, nil, err
	}
	for i, dialect := range s.plan.Chain(s.recorder.Subject) {
		name := ProviderNames()[i]
		var p *provider
		if entries[i].SameBackend {
			p = s.providers[0]
		} else if p, err = s.startProvider(name, dialect, cmp.Or(entries[i].Window, setup.Window), lent[i]); err != nil {
			return nil, nil, fmt.Errorf("starting the %s provider: %w", name, err)
		}
		p.Listed++
		entry := protocol.Provider{
			Name: name, Dialect: dialect, BaseURL: p.server.BaseURL(wire.Dialect(dialect)), APIKey: p.Key, Model: p.Model,
			Compatible: setup.ReasoningContent && dialect == protocol.OpenAIChat,
		}
		entry.Model.Provider = name
		chain, servers = append(chain, entry), append(servers, p.server)
	}
	return chain, servers, nil
}

// startProvider uses the lent server, or starts one if that is nil.
func (s *stage) startProvider(name string, dialect protocol.Dialect, window int, lent driver.Endpoint) (*provider, error) {
	p := &provider{server: lent.Server, prefix: lent.Prefix, models: s.modelsOf(name, dialect, window)}
	p.Provider = timeline.Provider{
		Name: name, Dialect: dialect, Model: p.models[0],
		Key: cmp.Or(lent.Key, fmt.Sprintf("sk-dummy-%s-%s-0123456789abcdef", s.recorder.Tag, name)),
	}
	var err error
	if p.server != nil {
		p.server.Reset()
		p.server.Configure(s.fakeConfig(p))
	} else if p.server, err = fakes.Listen("127.0.0.1:0", s.fakeConfig(p)); err != nil {
		return nil, err
	}
	s.locked(func() { s.providers = append(s.providers, p) })
	return p, nil
}

func (s *stage) fakeConfig(p *provider) fakes.Config {
	config := fakes.Config{
		Window: p.Model.Window,
		Strict: fakes.Strict{
			ThoughtSignatures: s.plan.firstScript.Reasoning != "", ReasoningContent: s.plan.setup.ReasoningContent,
			ResultsTogether: s.plan.setup.ResultsTogether,
			// The vendors that want their reasoning back also refuse a message with nothing in it.
			NoEmptyMessages: s.plan.setup.ReasoningContent || s.plan.setup.NoEmptyMessages,
		},
		Respond:      func(request *wire.Request) fakes.Response { return s.respond(p, request) },
		OnEnd:        func(exchange fakes.Exchange) { s.ended(p, exchange) },
		JournalBytes: s.limits.recordBytes,
	}
	// A subject that stays up was given its addresses and keys before this case had any.
	if !s.traits.AnyClient && s.giveBack == nil {
		config.Prefix, config.Keys = fmt.Sprintf("/td-%s", s.recorder.Tag), []string{p.Key}
	}
	if p.prefix != "" {
		config.Prefix, config.Keys = p.prefix, []string{p.Key}
	}
	if !s.traits.AnyClient {
		config.Dialects = []wire.Dialect{wire.Dialect(p.Dialect)}
	}
	if !s.traits.AnyClient && !s.traits.AnyModel {
		for _, model := range p.models {
			config.Models = append(config.Models, fakes.Model{ID: model.ID, Window: model.Window})
		}
	}
	if s.plan.Fakes != nil {
		s.plan.Fakes(&config)
	}
	return config
}

// modelsOf gives a provider its first model, and the one to switch to.
func (s *stage) modelsOf(name string, dialect protocol.Dialect, window int) (models [2]protocol.Model) {
	ids := modelIDs(dialect, s.recorder.Subject)
	if dialect != s.plan.dialect {
		// The two OpenAI dialects share their ids, which would hide a model that is carried over.
		slices.Reverse(ids[:])
	}
	var caps [2]string
	if name == ProviderNames()[0] {
		ids[0], caps[1] = cmp.Or(s.plan.setup.FirstModel, ids[0]), s.plan.setup.SecondMaxEffort
	}
	windows := [2]int{window, cmp.Or(s.plan.setup.SecondWindow, window)}
	for i, id := range ids {
		size, _ := s.plan.setup.Squeeze.Apply(windows[i], chaos.DefaultCeiling)
		letter := 'A' + rune(i)
		models[i] = protocol.Model{
			ID: id, Provider: name, Window: size, MaxEffort: caps[i],
			DisplayName: fmt.Sprintf("Model %c", letter),
			Description: fmt.Sprintf("Model %c of the %s provider", letter, name),
		}
	}
	return models
}

// modelIDs are real names, since libraries choose features by them.
func modelIDs(dialect protocol.Dialect, declared protocol.Declaration) [2]string {
	ids := map[protocol.Dialect][2]string{
		protocol.Anthropic:       {"claude-sonnet-4-6", "claude-opus-4-6"},
		protocol.OpenAIChat:      {"gpt-5-mini", "gpt-5"},
		protocol.OpenAIResponses: {"gpt-5-mini", "gpt-5"},
		protocol.Gemini:          {"gemini-3-flash-preview", "gemini-3-pro-preview"},
		protocol.Bedrock:         {"us.anthropic.claude-sonnet-4-6", "us.anthropic.claude-opus-4-6-v1"},
	}[dialect]
	copy(ids[:], declared.Models[dialect])
	if ids[0] == ids[1] {
		ids[1] += "-b"
	}
	return ids
}

// closeProviders ends every exchange. A lent server is left listening, with nothing of this case in it.
func (s *stage) closeProviders() error {
	var errs []error
	for _, p := range s.providers {
		s.locked(func() { p.closed = true })
		if s.giveBack == nil {
			errs = append(errs, p.server.Close())
		} else {
			p.server.Configure(fakes.Config{})
			p.server.Drop()
			errs = append(errs, p.server.Accept())
		}
	}
	return errors.Join(errs...)
}
