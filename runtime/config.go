package runtime

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

const (
	defaultMaxAttempts      = 3
	defaultBackoffMS        = 500
	defaultIdleMS           = 120_000
	defaultToolMS           = 600_000
	defaultMaxSteps         = 1000
	defaultMaxContinuations = 50
	// largestSetting keeps arithmetic on token counts and milliseconds from overflowing.
	largestSetting = math.MaxInt32
)

var (
	efforts    = protocol.Efforts()
	mediaTypes = []string{"image/png", "image/jpeg", "image/webp"}
	summaries  = []string{"auto", "concise", "detailed"}
)

// RefusedError is the error of a call that was turned down and changed nothing.
type RefusedError struct {
	protocol.Refusal
	Message string
}

func (e *RefusedError) Error() string { return e.Message }

func badField(field, format string, args ...any) error {
	return &RefusedError{protocol.Refusal{Type: protocol.RefusedConfig, Field: field}, field + ": " + fmt.Sprintf(format, args...)}
}

func storageError(err error) error {
	return &RefusedError{protocol.Refusal{Type: protocol.RefusedStorage}, "history: " + err.Error()}
}

// withDefaults returns a copy that shares no provider or tool with the caller's.
func withDefaults(c protocol.NewSession) protocol.NewSession {
	c.Retry.MaxAttempts = cmp.Or(c.Retry.MaxAttempts, defaultMaxAttempts)
	c.Retry.BackoffMS = cmp.Or(c.Retry.BackoffMS, defaultBackoffMS)
	c.Timeouts.IdleMS = cmp.Or(c.Timeouts.IdleMS, defaultIdleMS)
	c.Timeouts.ToolMS = cmp.Or(c.Timeouts.ToolMS, defaultToolMS)
	c.Context.MaxContinuations = cmp.Or(c.Context.MaxContinuations, defaultMaxContinuations)
	c.MaxSteps = cmp.Or(c.MaxSteps, defaultMaxSteps)
	c.Providers, c.Tools = slices.Clone(c.Providers), slices.Clone(c.Tools)
	c.NeedsApproval = slices.Clone(c.NeedsApproval)
	for i, p := range c.Providers {
		c.Providers[i].Model.Provider = cmp.Or(p.Model.Provider, p.Name)
	}
	for i, t := range c.Tools {
		if len(t.Parameters) == 0 || string(t.Parameters) == "null" {
			c.Tools[i].Parameters = json.RawMessage(`{"type":"object","properties":{}}`)
		}
	}
	return c
}

// checkSession returns the first fault of a configuration that has its defaults.
func checkSession(c protocol.NewSession, host Host) error {
	switch {
	case len(c.Providers) == 0:
		return badField("providers", "needs at least one provider")
	case c.Resume && c.StateDir == "":
		return badField("state_dir", "is needed to resume")
	case len(c.Tools) > 0 && host.RunTool == nil:
		return badField("tools", "need a Host.RunTool to run them")
	case len(c.NeedsApproval) > 0 && host.Approve == nil:
		return badField("needs_approval", "needs a Host.Approve to ask")
	}
	var err error
	for i, p := range c.Providers {
		err = cmp.Or(err, checkProvider(fmt.Sprintf("providers[%d]", i), p, host.Backends))
	}
	for i := range c.Tools {
		err = cmp.Or(err, checkTool(fmt.Sprintf("tools[%d]", i), c.Tools[i], c.Tools[:i]))
	}
	for _, name := range c.NeedsApproval {
		// A misspelt name would leave the real tool unguarded.
		if !hasTool(c.Tools, name) {
			err = cmp.Or(err, badField("needs_approval", "there is no tool named %q", name))
		}
	}
	return cmp.Or(err,
		checkReasoning(c.Reasoning),
		checkHeader("session_options.turn_metadata", c.SessionOptions.TurnMetadata),
		checkRange("options.max_output_tokens", c.Options.MaxOutputTokens, largestSetting),
		checkRange("retry.max_attempts", c.Retry.MaxAttempts, largestSetting),
		checkRange("retry.backoff_ms", c.Retry.BackoffMS, largestSetting),
		checkRange("timeouts.idle_ms", c.Timeouts.IdleMS, largestSetting),
		checkRange("timeouts.tool_ms", c.Timeouts.ToolMS, largestSetting),
		checkRange("context.ceiling", c.Context.Ceiling, largestSetting),
		checkRange("context.trigger_percent", c.Context.TriggerPercent, 100),
		checkRange("context.max_continuations", c.Context.MaxContinuations, largestSetting),
		checkRange("max_steps", c.MaxSteps, largestSetting),
	)
}

func checkProvider(field string, p protocol.Provider, backends provider.Registry) error {
	if p.Name == "" {
		return badField(field+".name", "is empty")
	}
	if backends[p.Dialect] == nil {
		return badField(field+".dialect", "%v", nearest.Unknown("backend", string(p.Dialect), slices.Sorted(maps.Keys(backends))))
	}
	// A backend of the user's own may have no address, or another kind.
	if slices.Contains(protocol.Dialects(), p.Dialect) && !isHTTP(p.BaseURL) {
		return badField(field+".base_url", "must be an http or https URL")
	}
	return cmp.Or(checkHeader(field+".api_key", p.APIKey), checkModel(field+".model", p.Model, p.Name))
}

func isHTTP(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

func checkModel(field string, m protocol.Model, providerName string) error {
	if m.ID == "" {
		return badField(field+".id", "is empty")
	}
	if m.Provider != providerName {
		return &RefusedError{
			protocol.Refusal{Type: protocol.RefusedProviderMismatch, Model: m.ID, ModelProvider: m.Provider, SessionProvider: providerName},
			fmt.Sprintf("model %q belongs to the provider %q, not to %q", m.ID, m.Provider, providerName),
		}
	}
	return cmp.Or(checkRange(field+".window", m.Window, largestSetting),
		checkChoice(field+".max_effort", m.MaxEffort, efforts))
}

func checkTool(field string, t protocol.Tool, earlier []protocol.Tool) error {
	if t.Name == "" || hasTool(earlier, t.Name) {
		return badField(field+".name", "%q is empty or used twice", t.Name)
	}
	if _, ok := compactObject(t.Parameters); !ok {
		return badField(field+".parameters", "must be a JSON object")
	}
	return nil
}

func hasTool(tools []protocol.Tool, name string) bool {
	return slices.ContainsFunc(tools, func(t protocol.Tool) bool { return t.Name == name })
}

// checkImages keeps out of the history what every later request would be refused for.
func checkImages(images []protocol.Image) error {
	for i, image := range images {
		field := fmt.Sprintf("images[%d]", i)
		if !slices.Contains(mediaTypes, image.MediaType) {
			return badField(field+".media_type", "%v", nearest.Unknown("type", image.MediaType, mediaTypes))
		}
		data, err := base64.StdEncoding.DecodeString(image.Data)
		if err != nil || strings.ContainsAny(image.Data, "\r\n") {
			return badField(field+".data", "is not one line of standard base64")
		}
		if found := http.DetectContentType(data); found != image.MediaType {
			return badField(field+".data", "is %s, not %s", found, image.MediaType)
		}
	}
	return nil
}

func checkReasoning(r protocol.Reasoning) error {
	return cmp.Or(checkChoice("reasoning.effort", r.Effort, efforts), checkChoice("reasoning.summary", r.Summary, summaries))
}

func checkChoice(field, value string, known []string) error {
	if value == "" || slices.Contains(known, value) {
		return nil
	}
	return badField(field, "%v", nearest.Unknown("value", value, known))
}

func checkRange(field string, value, most int) error {
	if value < 0 || value > most {
		return badField(field, "is %d, but must be from 0 to %d", value, most)
	}
	return nil
}

// checkHeader does not quote the value, which may be a key.
func checkHeader(field, value string) error {
	if strings.ContainsFunc(value, unicode.IsControl) {
		return badField(field, "holds a line break or another control character")
	}
	return nil
}

// switched returns the settings after a change, or why the change is refused.
func switched(now settings, c protocol.Configure) (settings, error) {
	providerName := now.Model.Provider
	switch {
	case c.Model != nil && c.ModelID != "":
		return now, badField("model_id", "cannot be given with model")
	case c.Model != nil:
		now.Model = *c.Model
	case c.ModelID != "":
		now.Model = protocol.Model{ID: c.ModelID, Provider: providerName}
	}
	switch {
	case c.Reasoning != nil && c.Effort != "":
		return now, badField("effort", "cannot be given with reasoning")
	case c.Reasoning != nil:
		now.Reasoning = *c.Reasoning
	case c.Effort != "":
		now.Reasoning = protocol.Reasoning{Effort: c.Effort}
	}
	return now, cmp.Or(checkModel("model", now.Model, providerName), checkChoice("effort", c.Effort, efforts), checkReasoning(now.Reasoning))
}

func millis(n int) time.Duration { return time.Duration(n) * time.Millisecond }
