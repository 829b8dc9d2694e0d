// Package acp drives a coding agent over the Agent Client Protocol, with the harness's tools served to it over MCP.
//
// An agent is slow to start, and is told its provider's address only once. So cases that agree on their settings share
// a process, each as a session of its own, and a switchboard at that address passes each request to its case's fake.
package acp

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/preset"
	"github.com/turndrill/turndrill/internal/proc"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// dummyKey is the key of every case, since a process is told it only once.
const dummyKey = "sk-turndrill-agent-7c41e09b52d8a3f6"

// Options say how to run an agent.
type Options struct {
	Command []string
	// Preset may be the zero value, but not nil.
	Preset  *preset.Preset
	KeepEnv []string
	// Relay is a command that joins its stdin and stdout to the TCP address that is added to it, as Relay does. An
	// agent that cannot reach an MCP server over HTTP is given it as the server's command.
	Relay []string
	// Isolate gives each case a process of its own.
	Isolate bool
	// Scale multiplies every limit on the agent's time.
	Scale float64
}

// Driver runs one agent. It is a driver.Driver.
type Driver struct {
	options  Options
	declared protocol.Declaration
	env      *proc.Environment
	// scratch holds every home and work folder.
	scratch     string
	switchboard *switchboard
	// Starts are heavy, and many at once would starve the prompts. Sessions in shared processes queue apart from
	// those that need a process, which take far longer.
	sharedStarts, ownStarts chan struct{}

	mu sync.Mutex
	// shared has the process for each fingerprint of the settings.
	shared    map[string]func() (*process, error)
	processes []*process
	closed    bool
}

// Start starts the agent and has it answer one prompt, to learn what it is and that it finds the fakes.
func Start(ctx context.Context, options Options) (*Driver, error) {
	options.Command = preset.Anchor(options.Command)
	atOnce := max(runtime.NumCPU(), 2)
	d := &Driver{
		options: options, shared: map[string]func() (*process, error){},
		sharedStarts: make(chan struct{}, atOnce), ownStarts: make(chan struct{}, atOnce),
	}
	var err error
	if d.env, err = proc.NewEnvironment(options.KeepEnv); err != nil {
		return nil, err
	}
	if d.scratch, err = os.MkdirTemp("", "turndrill-agent-"); err == nil {
		d.switchboard, err = newSwitchboard()
	}
	if err == nil {
		d.declared, err = d.introduce(ctx)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	// An interrupted run must not wait for each session to be left politely.
	context.AfterFunc(ctx, d.killAll)
	return d, nil
}

// Declaration joins what the agent said of itself with what its preset says.
func (d *Driver) Declaration() protocol.Declaration { return d.declared }

// Traits are those of a program that brings its own system text, tools and waits.
func (d *Driver) Traits() driver.Traits {
	// An agent is slower than a library, even when it waits for nothing.
	const leastSilence = 30 * time.Second
	p := d.options.Preset
	silence := max(leastSilence, p.LongestWait)
	return driver.Traits{
		Unobserved: []timeline.Evidence{timeline.Frame}, AnyModel: true,
		Limits:      driver.Limits{Silence: silence, Prompt: 5 * silence},
		AddressCall: addressCall, Aside: aside,
	}
}

// Lend gives a case a fake of its own that takes any key and needs no prefix, since a process is told those only once.
func (d *Driver) Lend(context.Context, int) ([]*fakes.Server, func(), error) {
	server, err := fakes.Listen("127.0.0.1:0", fakes.Config{})
	return []*fakes.Server{server}, func() { _ = server.Close() }, err
}

// Open opens a session, or loads one that was killed.
func (d *Driver) Open(ctx context.Context, opening driver.Opening) (driver.Session, error) {
	// An agent saves a session in its home, so only a process with that home can load it.
	alone := opening.Exclusive || opening.Params.Resume || opening.ClosesPorts || d.options.Isolate
	starts := d.sharedStarts
	if alone {
		starts = d.ownStarts
	}
	select {
	case starts <- struct{}{}:
		defer func() { <-starts }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	primary := opening.Params.Providers[0]
	settings := preset.Settings{
		Model: d.options.Preset.Dialects[primary.Dialect].Prefix + primary.Model.ID,
		Retry: opening.Params.Retry, Timeouts: opening.Params.Timeouts,
	}
	if !alone {
		p, err := d.share(ctx, settings)
		if err != nil {
			return nil, err
		}
		return d.openSession(ctx, p, opening, false)
	}
	provider := d.switchboard.server
	if opening.ClosesPorts {
		provider = opening.Fakes[0]
	}
	p, err := d.launch(ctx, settings, provider, filepath.Join(d.folder(opening.Params), "home"))
	if err != nil {
		return nil, err
	}
	session, err := d.openSession(ctx, p, opening, true)
	if err != nil {
		p.kill()
	}
	return session, err
}

// folder holds a session's work folder, and the home of a process that is its alone. Both must outlast a kill.
func (d *Driver) folder(params protocol.NewSession) string {
	if params.StateDir != "" {
		return filepath.Join(params.StateDir, params.Session)
	}
	return filepath.Join(d.scratch, params.Session)
}

// share returns the process that has these settings. It starts one if there is none, or if that one has ended.
func (d *Driver) share(ctx context.Context, settings preset.Settings) (*process, error) {
	fingerprint := d.options.Preset.Fingerprint(settings)
	d.mu.Lock()
	get := d.shared[fingerprint]
	if get == nil {
		get = sync.OnceValues(func() (*process, error) {
			forget := func() {
				d.mu.Lock()
				defer d.mu.Unlock()
				delete(d.shared, fingerprint)
			}
			home, err := os.MkdirTemp(d.scratch, "home-")
			if err != nil {
				return nil, err
			}
			p, err := d.launch(ctx, settings, d.switchboard.server, home)
			if err != nil {
				forget()
				return nil, err
			}
			context.AfterFunc(p.alive, forget)
			return p, nil
		})
		d.shared[fingerprint] = get
	}
	d.mu.Unlock()
	return get()
}

// scaled lengthens or shortens a limit on the agent's time.
func (d *Driver) scaled(limit time.Duration) time.Duration {
	return time.Duration(float64(limit) * d.options.Scale)
}

func (d *Driver) killAll() {
	d.mu.Lock()
	processes := d.processes
	d.closed = true
	d.mu.Unlock()
	var killing sync.WaitGroup
	for _, p := range processes {
		killing.Go(p.kill)
	}
	killing.Wait()
}

// Close ends every process, and removes the scratch folders.
func (d *Driver) Close() {
	d.killAll()
	if d.switchboard != nil {
		_ = d.switchboard.server.Close()
	}
	d.env.Close()
	_ = os.RemoveAll(d.scratch)
}
