package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/preset"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// manySessions stands for ACP's lack of any limit on the sessions of one process.
const manySessions = 512

// introduce has the agent answer one prompt. What would fail every case in the same way then gives one error.
func (d *Driver) introduce(ctx context.Context) (protocol.Declaration, error) {
	given := d.options.Preset
	// With the settings of most cases, the process goes on to serve those.
	settings := preset.Settings{Model: given.FirstModel()}
	settings.Retry, settings.Timeouts = rig.UsualSettings(d.options.Scale)
	p, err := d.share(ctx, settings)
	if err != nil {
		return protocol.Declaration{}, err
	}
	declared := d.declare(p)
	switch {
	case given.Agent != "" && !strings.EqualFold(given.Agent, declared.Name):
		return declared, fmt.Errorf("the preset %s is for the agent %q, but this one is %q", given.Source,
			given.Agent, declared.Name)
	case given.Has(protocol.CanResume) && !p.hello.AgentCapabilities.LoadSession:
		return declared, fmt.Errorf("the preset %s lists resume, but the agent does not offer session/load",
			given.Source)
	}
	work, err := d.greet(ctx, p)
	if err != nil {
		advice := "Give it a preset that points it at the fakes"
		if given.Source != "" {
			advice = fmt.Sprintf("Check that the preset %s suits this agent and its version", given.Source)
		}
		return declared, p.explain(strings.TrimSpace(fmt.Sprintf("%v. %s. %s", err, advice, d.env.Hint())))
	}
	dialect := protocol.Dialect(work.Dialect)
	if len(declared.Dialects) == 0 {
		declared.Dialects, declared.Models[dialect] = []protocol.Dialect{dialect}, []string{work.Model}
	} else if first := declared.Dialects[0]; dialect != first || work.Model != declared.Models[first][0] {
		return declared, fmt.Errorf("the preset %s gives the model %s on %s, but the agent asked for %q on %s",
			given.Source, declared.Models[first][0], first, work.Model, dialect)
	}
	return declared, nil
}

func (d *Driver) declare(p *process) protocol.Declaration {
	given := d.options.Preset
	declared := protocol.Declaration{
		ProtocolVersion: protocol.Version, Name: filepath.Base(d.options.Command[0]), MaxSessions: manySessions,
		Dialects: given.Spoken(), Models: map[protocol.Dialect][]string{},
		Capabilities: map[protocol.Capability]protocol.Support{},
		Policy: protocol.Policy{
			HopelessRetries: given.Policy.HopelessRetries, FixedBackoffMS: given.Policy.FixedBackoffMS,
			InnerAttempts: given.Policy.InnerAttempts, DropsFailedPrompts: given.Policy.DropsFailedPrompts,
			KeepsPartialText: given.Policy.KeepsPartialText, WrapsResults: given.Policy.WrapsResults,
		},
	}
	if info := p.hello.AgentInfo; info != nil {
		declared.Name, declared.Version = cmp.Or(info.Name, declared.Name), info.Version
	}
	for dialect, models := range given.Dialects {
		declared.Models[dialect] = models.IDs
	}
	// ACP asks every agent to stream and to take a cancel.
	capabilities := append([]protocol.Capability{protocol.CanStream, protocol.CanCancel}, given.Capabilities...)
	if given.Source == "" && p.hello.AgentCapabilities.LoadSession {
		capabilities = append(capabilities, protocol.CanResume)
	}
	for _, capability := range capabilities {
		declared.Capabilities[capability] = protocol.Native
	}
	return declared
}

// greet sends a prompt, which the switchboard answers. It returns the request that the agent made for it.
func (d *Driver) greet(ctx context.Context, p *process) (*wire.Request, error) {
	provider := d.switchboard.server
	opened, err := d.openSession(ctx, p, driver.Opening{
		Params: protocol.NewSession{Session: "session-greeting", Tools: []protocol.Tool{
			{Name: "clock", Description: "Tell the time.",
				Parameters: json.RawMessage(`{"type":"object","properties":{}}`)},
		}},
		Fakes: []*fakes.Server{provider}, Host: idleHost{},
		Timeline: func() *timeline.Timeline { return &timeline.Timeline{} },
	}, false)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	ctx, stop := context.WithTimeoutCause(ctx, p.limit, fmt.Errorf("it was still at work after %v", p.limit))
	defer stop()
	var outcome protocol.Outcome
	if err = opened.Prompt(ctx, protocol.Prompt{Text: "Say hello."},
		func(o protocol.Outcome) { outcome = o }); err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	} else if outcome.Error != nil {
		err = fmt.Errorf("it said %q", clip.Text(outcome.Error.Message, longestError))
	} else {
		err = errors.New("it ended the prompt as " + string(outcome.Status))
	}
	asked := slices.DeleteFunc(provider.Journal(), func(e fakes.Exchange) bool { return e.Request.Listing })
	if at := slices.IndexFunc(asked, func(e fakes.Exchange) bool { return offersHostedTools(e.Request) }); at >= 0 {
		return asked[at].Request, nil
	}
	if len(asked) == 0 {
		return nil, fmt.Errorf("the agent sent the fake provider no request for its first prompt, and %w", err)
	}
	if refusal := asked[len(asked)-1].Rejection; refusal != nil {
		return nil, fmt.Errorf("the fake provider refused the agent's first prompt: %q", refusal.Message)
	}
	return nil, fmt.Errorf("the agent offered the model no tool of the MCP server %q, only %s, and %w",
		serverName, clip.Text(fmt.Sprint(asked[len(asked)-1].Request.Tools), longestError), err)
}

// idleHost is the host of the greeting, in which the model calls no tool.
type idleHost struct{}

func (idleHost) Event(protocol.Event) {}

func (idleHost) Tool(context.Context, protocol.ToolCall) func() protocol.ToolResult {
	return func() protocol.ToolResult { return protocol.ToolResult{Content: "noon"} }
}

func (idleHost) Approve(context.Context, protocol.ToolCall) func() protocol.Approval {
	return func() protocol.Approval { return protocol.Approval{} }
}
