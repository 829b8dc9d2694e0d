package runtime

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

func TestBadSettingsAreRefusedByName(t *testing.T) {
	type config = protocol.NewSession
	for field, spoil := range map[string]func(*config){
		"providers":                 func(c *config) { c.Providers = nil },
		"providers[0].name":         func(c *config) { c.Providers[0].Name = "" },
		"providers[1].dialect":      func(c *config) { c.Providers[1].Dialect = "scrip" },
		"providers[0].api_key":      func(c *config) { c.Providers[0].APIKey = "key\n" },
		"providers[0].model.id":     func(c *config) { c.Providers[0].Model.ID = "" },
		"providers[1].model.window": func(c *config) { c.Providers[1].Model.Window = -1 },
		"tools[0].parameters":       func(c *config) { c.Tools[0].Parameters = []byte("[]") },
		"tools[1].name":             func(c *config) { c.Tools = append(c.Tools, c.Tools[0]) },
		"reasoning.effort":          func(c *config) { c.Reasoning.Effort = "hihg" },
		"reasoning.summary":         func(c *config) { c.Reasoning.Summary = "long" },
		"options.max_output_tokens": func(c *config) { c.Options.MaxOutputTokens = -1 },
		"retry.max_attempts":        func(c *config) { c.Retry.MaxAttempts = -1 },
		"retry.backoff_ms":          func(c *config) { c.Retry.BackoffMS = -1 },
		"timeouts.idle_ms":          func(c *config) { c.Timeouts.IdleMS = -1 },
		"timeouts.tool_ms":          func(c *config) { c.Timeouts.ToolMS = -1 },
		"context.ceiling":           func(c *config) { c.Context.Ceiling = -5 },
		"context.trigger_percent":   func(c *config) { c.Context.TriggerPercent = 101 },
		"context.max_continuations": func(c *config) { c.Context.MaxContinuations = -1 },
		"max_steps":                 func(c *config) { c.MaxSteps = -1 },
		"state_dir":                 func(c *config) { c.Resume = true },
	} {
		r := newRig(t, "a", "b")
		spoil(&r.config)
		_, err := Open(r.config, r.host())
		equal(t, field, refusal(t, err), protocol.Refusal{Type: protocol.RefusedConfig, Field: field})
	}
}

func TestSwitch(t *testing.T) {
	thought := provider.Part{Kind: provider.Reasoning, Text: "hm"}
	r := newRig(t, "a").script("a", reads(1, thought, text("one")), says("two"))
	r.prompt("first", protocol.Completed)
	b := protocol.Model{ID: "b", Provider: "a", Window: 60_000, DisplayName: "B"}
	deep := protocol.Reasoning{Effort: "high", Summary: "detailed"}
	equal(t, "error", r.Configure(protocol.Configure{Model: &b, Reasoning: &deep}), nil)
	r.prompt("second", protocol.Completed)
	equal(t, "request", sketch(r.last()), []string{"text first", "text one", "text second"})
	equal(t, "sent", settings{r.last().Provider.Model, r.last().Reasoning}, settings{b, deep})
	state := r.State()
	equal(t, "header", state.Header, protocol.RunHeader{AgentID: "agent", Model: b, Reasoning: deep})
	equal(t, "trigger", state.Trigger, 39_000)
	equal(t, "reports", []string{state.Reports[0].Model.ID, state.Reports[1].Model.ID}, []string{"a-1", "b"})

	equal(t, "error", r.Configure(protocol.Configure{ModelID: "c", Effort: "low"}), nil)
	equal(t, "short forms", r.log.settings, settings{protocol.Model{ID: "c", Provider: "a"}, protocol.Reasoning{Effort: "low"}})
}

func TestARefusedSwitchChangesNothing(t *testing.T) {
	r := newRig(t, "a").script("a", says("hi"))
	r.config.StateDir = filepath.Join(t.TempDir(), "state")
	r.prompt("first", protocol.Completed)
	before := r.State()
	refuses := func(change protocol.Configure, want protocol.Refusal) {
		t.Helper()
		equal(t, "refusal", refusal(t, r.Configure(change)), want)
		equal(t, "state", r.State(), before)
	}
	refuses(protocol.Configure{Model: &protocol.Model{ID: "b", Provider: "a-eu"}, Effort: "low"},
		protocol.Refusal{Type: protocol.RefusedProviderMismatch, Model: "b", ModelProvider: "a-eu", SessionProvider: "a"})
	refuses(protocol.Configure{ModelID: "b", Effort: "huge"}, protocol.Refusal{Type: protocol.RefusedConfig, Field: "effort"})
	refuses(protocol.Configure{Model: &protocol.Model{ID: "b", Provider: "a", Window: -1}},
		protocol.Refusal{Type: protocol.RefusedConfig, Field: "model.window"})

	if dir := r.config.StateDir; os.Rename(dir, dir+".away") == nil { // Windows keeps a folder with an open file
		refuses(protocol.Configure{ModelID: "b"}, protocol.Refusal{Type: protocol.RefusedStorage})
		_, err := r.Prompt(context.Background(), "lost")
		equal(t, "refusal", refusal(t, err).Type, protocol.RefusedStorage)
		equal(t, "error", os.Rename(dir+".away", dir), nil)
	}
	r.prompt("second", protocol.Completed)
	before = r.State()
	equal(t, "resumed", r.resume().State(), before)
}

func TestARunningPromptMakesTheSessionBusyUntilClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "a").script("a", hangs).open()
		outcome, err := r.Start(context.Background(), protocol.Prompt{Text: "go"})
		equal(t, "error", err, nil)
		synctest.Wait()
		_, err = r.Prompt(context.Background(), "too")
		equal(t, "prompt", refusal(t, err).Type, protocol.RefusedBusy)
		equal(t, "switch", refusal(t, r.Configure(protocol.Configure{ModelID: "b"})).Type, protocol.RefusedBusy)
		equal(t, "error", r.Close(), nil)
		equal(t, "status", (<-outcome).Status, protocol.Cancelled)
		_, err = r.Prompt(context.Background(), "late")
		equal(t, "closed", errors.Is(err, ErrClosed), true)
	})
}

func TestMissingAndRepeatedCallIDsBecomeDistinct(t *testing.T) {
	named := call(1)
	named.CallID = "call_local_2"
	r := newRig(t, "a").script("a", reads(1, named, call(2), named), reads(1, named), says("done"))
	r.prompt("go", protocol.Completed)
	var ids []string
	for _, m := range r.State().History {
		if m.Role == protocol.RoleTool {
			ids = append(ids, m.CallID)
		}
	}
	equal(t, "ids", ids, []string{"call_local_2", "call_local_1", "call_local_3", "call_local_4"})
}
