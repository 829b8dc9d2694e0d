package rig

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// provider is a running fake.
type provider struct {
	timeline.Provider
	server *fakes.Server
	// models are the first model and the one to switch to.
	models [2]protocol.Model
	down   bool
}

// journalBytes keeps a whole case on record. Only a runaway subject gets near it.
const journalBytes = 48 << 20

var errOverfull = fmt.Errorf("the requests of this case exceed the limit of %d MB on record", journalBytes>>20)

// Open starts the providers and opens the session, unless that was done already.
func (r *Rig) Open() error {
	if r.providers != nil {
		return nil
	}
	dialects := r.Dialects()
	if r.options.BeforeOpen != nil {
		if err := r.options.BeforeOpen(dialects); err != nil {
			return err
		}
	}
	r.nullable = r.Script.Awkward
	params := r.sessionParams()
	for i, dialect := range dialects {
		entry, err := r.addToChain(i, dialect)
		if err != nil {
			return err
		}
		params.Providers = append(params.Providers, entry)
	}
	if r.setup.Saved {
		parent, err := os.MkdirTemp("", "turndrill-")
		if err != nil {
			return err
		}
		params.StateDir = filepath.Join(parent, "state")
	}
	r.mu.Lock()
	r.record.Session = params
	r.settings = timeline.Settings{Model: params.Providers[0].Model, Reasoning: params.Reasoning}
	r.mu.Unlock()
	if r.setup.Saved {
		if err := os.Mkdir(params.StateDir, 0o700); err != nil {
			return err
		}
	}
	var err error
	if r.host != nil {
		r.session, err = r.host.OpenBeside(r.ctx, params, handler{r})
	} else {
		r.session, err = r.options.Pool.Open(r.ctx, params, handler{r}, r.options.Exclusive || r.setup.Saved)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", protocol.MethodNew, err)
	}
	r.mu.Lock()
	r.record.Start = time.Now()
	r.mu.Unlock()
	return r.readState()
}

func (r *Rig) addToChain(index int, dialect protocol.Dialect) (protocol.Provider, error) {
	name := ProviderNames()[index]
	window := r.setup.Window
	var p *provider
	if index > 0 {
		fallback := r.setup.Fallbacks[index-1]
		window = cmp.Or(fallback.Window, window)
		if fallback.SameBackend {
			p = r.providers[0]
		}
	}
	if p == nil {
		var err error
		if p, err = r.startProvider(name, dialect, window); err != nil {
			return protocol.Provider{}, err
		}
	}
	p.Listed++
	model := p.Model
	model.Provider = name
	return protocol.Provider{
		Name: name, Dialect: dialect, BaseURL: p.server.BaseURL(wire.Dialect(dialect)), APIKey: p.Key, Model: model,
	}, nil
}

func (r *Rig) startProvider(name string, dialect protocol.Dialect, window int) (*provider, error) {
	tag := r.record.Tag
	p := &provider{Provider: timeline.Provider{
		Name: name, Dialect: dialect, Key: fmt.Sprintf("sk-dummy-%s-%s-0123456789abcdef", tag, name),
	}}
	config := fakes.Config{
		Keys:         []string{p.Key},
		Dialects:     []wire.Dialect{wire.Dialect(dialect)},
		Prefix:       fmt.Sprintf("/td-%s", tag),
		Strict:       fakes.Strict{ThoughtSignatures: r.Script.Reasoning != "", ReasoningContent: r.setup.ReasoningContent},
		Respond:      func(request *wire.Request) fakes.Response { return r.respond(p, request) },
		OnEnd:        func(exchange fakes.Exchange) { r.ended(p, exchange) },
		JournalBytes: journalBytes,
	}
	ids := r.modelIDs(dialect)
	if dialect != r.options.Dialect {
		// The two OpenAI dialects share their ids, which would hide a model that is carried over.
		slices.Reverse(ids[:])
	}
	for i, id := range ids {
		size, _ := r.setup.Squeeze.Apply([]int{window, cmp.Or(r.setup.SecondWindow, window)}[i], chaos.DefaultCeiling)
		letter := 'A' + rune(i)
		p.models[i] = protocol.Model{
			ID: id, Provider: name, Window: size,
			DisplayName: fmt.Sprintf("Model %c", letter),
			Description: fmt.Sprintf("Model %c of the %s provider", letter, name),
		}
		config.Models = append(config.Models, fakes.Model{ID: id, Window: size})
	}
	p.Model = p.models[0]
	var err error
	if p.server, err = fakes.Listen("127.0.0.1:0", config); err != nil {
		return nil, fmt.Errorf("starting the %s provider: %w", name, err)
	}
	r.providers = append(r.providers, p)
	return p, nil
}

func (r *Rig) sessionParams() protocol.NewSession {
	tag, setup := r.record.Tag, r.setup
	_, ceiling := setup.Squeeze.Apply(setup.Window, chaos.DefaultCeiling)
	limit := func(short bool) int {
		if short {
			return int(r.scaled(shortLimit).Milliseconds())
		}
		return int(r.scaled(roomyLimit).Milliseconds())
	}
	params := protocol.NewSession{
		Session:   r.sessionID,
		AgentID:   fmt.Sprintf("agent-%s", tag),
		System:    tag.Mark(timeline.MarkSetting, 1) + " You keep a harbour's records. Use the tools, then answer briefly.",
		Tools:     hostedTools(tag, r.nullable),
		Reasoning: setup.Reasoning,
		Options:   protocol.Options{MaxOutputTokens: 1024},
		Retry:     protocol.Retry{MaxAttempts: setup.MaxAttempts, BackoffMS: setup.BackoffMS},
		Timeouts:  protocol.Timeouts{IdleMS: limit(setup.ShortIdle), ToolMS: limit(setup.ShortTools)},
		Context: protocol.Context{
			Ceiling: ceiling, TriggerPercent: chaos.DefaultTriggerPercent, MaxContinuations: setup.MaxContinuations,
		},
		MaxSteps: cmp.Or(setup.MaxSteps, 2*maxSteps),
	}
	if setup.ProviderOptions {
		setProviderOptions(&params.Options, r.options.Dialect, tag)
	}
	if setup.SessionOptions {
		params.SessionOptions = protocol.SessionOptions{
			StickyTurnState: true, TurnMetadata: tag.Mark(timeline.MarkSetting, 2), ConnectionReuse: new(false),
		}
	}
	return params
}

func setProviderOptions(options *protocol.Options, dialect protocol.Dialect, tag timeline.Tag) {
	if dialect == protocol.Gemini {
		options.IncludeThoughts = true
		return
	}
	options.ParallelToolCalls = new(false)
	if dialect != protocol.Anthropic {
		options.ServiceTier, options.PromptCacheKey = "flex", fmt.Sprintf("cache-%s", tag)
	}
	if dialect == protocol.OpenAIResponses {
		options.Include = []string{"reasoning.encrypted_content"}
	}
}

// Close ends the session and the providers, and returns the final timeline.
func (r *Rig) Close() (*timeline.Timeline, error) {
	var final *timeline.Timeline
	var errs []error
	if r.neighbour != nil {
		_, err := r.neighbour.Close()
		errs = append(errs, err)
	}
	closeProviders := func() {
		final = r.Timeline()
		for _, p := range r.providers {
			errs = append(errs, p.server.Close())
		}
	}
	// A subject stuck on a provider can only close once that provider is gone. Otherwise the
	// providers outlast the session, to record anything that it sends late.
	stuck := r.turn != nil && !r.turn.prompt.GaveUp.IsZero()
	if stuck {
		closeProviders()
	}
	if r.session != nil {
		errs = append(errs, r.session.Close())
		r.stderr += r.session.Stderr()
	}
	if !stuck {
		closeProviders()
	}
	if dir := final.Session.StateDir; dir != "" {
		errs = append(errs, os.RemoveAll(filepath.Dir(dir)))
	}
	if slices.ContainsFunc(r.providers, func(p *provider) bool { return p.server.Dropped() > 0 }) && !stuck {
		errs = append(errs, errOverfull)
	}
	return final, errors.Join(errs...)
}
