// Package preset reads the files that say how to point a coding agent at the fakes, and what to hold it to.
package preset

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/userfile"
	"github.com/turndrill/turndrill/presets"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Preset describes one agent. The zero value suits an agent that reads the vendors' usual variables.
type Preset struct {
	// Source is the name or the path that it was loaded by.
	Source string `yaml:"-"`
	// Agent, if set, is the name that the agent must give in its answer to initialize.
	Agent string `yaml:"agent"`
	// Command starts the agent in its ACP mode, unless the user gives another.
	Command  []string                    `yaml:"command"`
	Dialects map[protocol.Dialect]Models `yaml:"dialects"`

	// Capabilities are those beyond what ACP asks of every agent.
	Capabilities []protocol.Capability `yaml:"capabilities"`
	// Attempts is the number of tries at one reply, for an agent that cannot be told it.
	Attempts int    `yaml:"attempts"`
	Policy   Policy `yaml:"policy"`
	// LongestWait is the longest that the agent pauses between attempts.
	LongestWait time.Duration `yaml:"longest_wait"`
	// DenialEndsTurn means that the agent hands back to the user when a call is denied.
	DenialEndsTurn bool `yaml:"denial_ends_turn"`
	// Notices are the starts of messages in the agent's own words, which it sends as if they were the model's.
	Notices []string `yaml:"notices"`

	// Env and Files may hold placeholders. The files' paths are under the scratch home.
	Env   map[string]string `yaml:"env"`
	Files map[string]string `yaml:"files"`
}

// Models are those of one dialect: the first, and the one to switch to.
type Models struct {
	IDs []string `yaml:"models"`
	// Prefix comes before an id in the agent's own name for the model.
	Prefix string `yaml:"prefix"`
}

// Policy is the part of protocol.Policy that applies to an agent with one provider.
type Policy struct {
	HopelessRetries    int  `yaml:"hopeless_retries"`
	FixedBackoffMS     int  `yaml:"fixed_backoff_ms"`
	InnerAttempts      int  `yaml:"inner_attempts"`
	DropsFailedPrompts bool `yaml:"drops_failed_prompts"`
	KeepsPartialText   bool `yaml:"keeps_partial_text"`
	WrapsResults       bool `yaml:"wraps_results"`
}

const extension = ".yaml"

// Names lists the built-in presets.
func Names() []string {
	names, _ := fs.Glob(presets.Files, "*"+extension) // the pattern is valid
	for i := range names {
		names[i] = strings.TrimSuffix(names[i], extension)
	}
	return names
}

// Builtin returns the text of a built-in preset.
func Builtin(name string) (string, error) {
	text, err := presets.Files.ReadFile(name + extension)
	if err != nil {
		return "", fmt.Errorf("%w. There are %s; write a file of your own as ./NAME", nearest.Unknown("preset", name, Names()), strings.Join(Names(), ", "))
	}
	return string(text), nil
}

// Load takes a built-in preset's name, or a path. A path is told by a dot or a slash in it.
func Load(source string) (*Preset, error) {
	read := Builtin
	if strings.ContainsAny(source, `./\`) {
		read = userfile.Read
	}
	text, err := read(source)
	if err != nil {
		return nil, err
	}
	p := &Preset{Source: source}
	if err := userfile.DecodeYAML(text, p); err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	if err := errors.Join(p.checkDialects(), p.checkClaims(), p.checkTemplates()); err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return p, nil
}

// Has reports whether the preset lists a capability.
func (p *Preset) Has(capability protocol.Capability) bool {
	return slices.Contains(p.Capabilities, capability)
}

// Spoken lists the preset's dialects, in the order that reports use.
func (p *Preset) Spoken() []protocol.Dialect {
	return slices.DeleteFunc(protocol.Dialects(), func(d protocol.Dialect) bool { return len(p.Dialects[d].IDs) == 0 })
}

// FirstModel is the agent's name for the first model of the first dialect. It is empty if there is no dialect.
func (p *Preset) FirstModel() string {
	if len(p.Dialects) == 0 {
		return ""
	}
	models := p.Dialects[p.Spoken()[0]]
	return models.Prefix + models.IDs[0]
}

func (p *Preset) checkDialects() error {
	for _, dialect := range slices.Sorted(maps.Keys(p.Dialects)) {
		switch ids := p.Dialects[dialect].IDs; {
		case !slices.Contains(protocol.Dialects(), dialect):
			return nearest.Unknown("dialect", string(dialect), protocol.Dialects())
		case len(ids) == 0 || len(ids) > 2 || slices.Contains(ids, "") || (len(ids) == 2 && ids[0] == ids[1]):
			return fmt.Errorf("the models of %s must be one or two different ids", dialect)
		case len(ids) == 1 && p.Has(protocol.CanSwitch):
			return fmt.Errorf("the capability switch needs a second model for %s", dialect)
		}
	}
	switch {
	case len(p.Dialects) == 0 && (p.uses(model) || p.Has(protocol.CanSwitch)):
		return fmt.Errorf("%s and the capability switch need the models to be listed under dialects", model)
	case len(p.Dialects) > 1 && !p.uses(model):
		return fmt.Errorf("with more than one dialect, env or files must choose among them with %s", model)
	}
	return nil
}

// checkClaims refuses a capability whose setting would never reach the agent.
func (p *Preset) checkClaims() error {
	possible := []protocol.Capability{
		protocol.CanRetry, protocol.CanLimitIdle, protocol.CanLimitTools,
		protocol.CanSwitch, protocol.CanApprove, protocol.CanResume,
	}
	for _, capability := range p.Capabilities {
		if !slices.Contains(possible, capability) {
			return fmt.Errorf("a preset cannot list the capability %q; it can list %v", capability, possible)
		}
	}
	policy, told := p.Policy, p.uses(attempts) || p.uses(retries)
	switch {
	case min(p.Attempts, policy.FixedBackoffMS, policy.InnerAttempts, policy.HopelessRetries) < 0:
		return errors.New("attempts and the numbers under policy cannot be negative")
	case policy.HopelessRetries > 1:
		return errors.New("hopeless_retries must be 0 or 1")
	case p.LongestWait != 0 && (p.LongestWait < time.Second || p.LongestWait > time.Hour):
		return errors.New("longest_wait must be from 1s to 1h")
	case told && p.Attempts > 0:
		return fmt.Errorf("attempts is for an agent that cannot be told %s or %s", attempts, retries)
	case p.Has(protocol.CanRetry) && !told && p.Attempts == 0:
		return fmt.Errorf("the capability retry needs %s or %s in env or files, or else attempts", attempts, retries)
	case p.Has(protocol.CanRetry) && !p.uses(backoffMS) && policy.FixedBackoffMS == 0:
		return fmt.Errorf("the capability retry needs %s in env or files, or else fixed_backoff_ms", backoffMS)
	case p.Has(protocol.CanLimitIdle) && !p.uses(idleMS):
		return fmt.Errorf("the capability idle_timeout needs %s in env or files", idleMS)
	case p.Has(protocol.CanLimitTools) && !p.uses(toolMS):
		return fmt.Errorf("the capability tool_timeout needs %s in env or files", toolMS)
	case slices.Contains(p.Notices, ""):
		return errors.New("an empty notice would match all that the model says")
	}
	return nil
}

func (p *Preset) checkTemplates() error {
	for name := range p.Env {
		if name == "" || strings.ContainsAny(name, "= ") {
			return fmt.Errorf("env: %q is not the name of a variable", name)
		}
	}
	for path := range p.Files {
		if !filepath.IsLocal(path) || strings.HasPrefix(path, "~") || strings.Contains(path, "{{") {
			return fmt.Errorf("files: %q must be a plain path inside the scratch home, as in .agent/config.json", path)
		}
	}
	if placeholderPattern.MatchString(strings.Join(p.Command, " ")) {
		return errors.New("command takes no placeholders; put them in env or files")
	}
	return checkPlaceholders(p.templates())
}
