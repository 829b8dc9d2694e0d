// Package gateway drives an LLM gateway as it is. A file says how to start it, and how to point it at the fakes.
// A plain client then talks to it, with no retry or repair of its own, so that every finding is the gateway's.
package gateway

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/subject"
	"github.com/turndrill/turndrill/internal/userfile"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const (
	defaultStartTimeout = 15 * time.Second
	defaultSessions     = 32
	longestCooldown     = time.Minute
)

// File describes a gateway. docs/gateways.md explains each key.
type File struct {
	Name    string `yaml:"name"`
	Version string `yaml:"version"`

	// Command, Env and Files are templates over a launch.
	Command      []string          `yaml:"command"`
	Env          map[string]string `yaml:"env"`
	Files        map[string]string `yaml:"files"`
	Ready        string            `yaml:"ready"`
	StartTimeout time.Duration     `yaml:"start_timeout"`
	Isolate      bool              `yaml:"isolate"`
	MaxSessions  int               `yaml:"max_sessions"`

	Request      request                     `yaml:"request"`
	Dialects     map[protocol.Dialect]vendor `yaml:"dialects"`
	Capabilities []protocol.Capability       `yaml:"capabilities"`
	Policy       policy                      `yaml:"policy"`

	// dir is the folder that holds the file, and in which the command runs.
	dir string
}

// request says how the client asks for a route. Its texts are templates over that route.
type request struct {
	Path    string            `yaml:"path"`
	Model   string            `yaml:"model"`
	Headers map[string]string `yaml:"headers"`
	Body    string            `yaml:"body"`
	Stream  bool              `yaml:"stream"`
}

// vendor is how the gateway wants to be told of a provider that speaks some dialect.
type vendor struct {
	Kind string `yaml:"kind"`
	// Path ends the provider's URL. It defaults to what the vendor's own SDK takes.
	Path *string `yaml:"path"`
}

// policy is the part of protocol.Policy that is a gateway's to choose, and its cooldown.
type policy struct {
	NextPrompt      protocol.NextPrompt   `yaml:"next_prompt"`
	NoFallbackOn    []protocol.ErrorClass `yaml:"no_fallback_on"`
	HopelessRetries int                   `yaml:"hopeless_retries"`
	FixedBackoffMS  int                   `yaml:"fixed_backoff_ms"`
	InnerAttempts   int                   `yaml:"inner_attempts"`
	CooldownMS      int                   `yaml:"cooldown_ms"`
}

func (p policy) cooldown() time.Duration { return time.Duration(p.CooldownMS) * time.Millisecond }

// Load reads a file, and tries its templates. Errors begin with the path.
func Load(path string) (*File, error) {
	text, err := userfile.Read(path)
	if err != nil {
		return nil, err
	}
	f := &File{
		StartTimeout: defaultStartTimeout, MaxSessions: defaultSessions,
		Request: request{Path: "/v1/chat/completions", Model: "{{.Primary.Model}}", Stream: true},
	}
	if f.dir, err = filepath.Abs(filepath.Dir(path)); err != nil {
		return nil, err
	}
	if err = userfile.DecodeYAML(text, f); err == nil {
		err = f.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// capabilities are those that are a gateway's own. The others belong to the client.
var capabilities = []protocol.Capability{
	protocol.CanFallback, protocol.CanRetry, protocol.CanLimitIdle, protocol.CanBigIntegers,
}

func (f *File) validate() error {
	switch {
	case strings.TrimSpace(f.Name) == "":
		return errors.New("name is missing")
	case len(f.Command) == 0 || f.Command[0] == "":
		return errors.New(`command is missing; list its words, as in [my-gateway, --port, "{{.Port}}"]`)
	case len(f.Dialects) == 0:
		return fmt.Errorf("dialects is missing; give those of %v in which the gateway can ask a provider",
			protocol.Dialects())
	case f.StartTimeout < time.Millisecond:
		return errors.New("start_timeout must be a time with its unit, such as 30s")
	case f.MaxSessions < 1:
		return errors.New("max_sessions must be at least 1")
	case f.Policy.CooldownMS < 0 || int64(f.Policy.CooldownMS) > longestCooldown.Milliseconds():
		return fmt.Errorf("cooldown_ms must be from 0 to %d; set a longer cooldown lower for the test",
			longestCooldown.Milliseconds())
	case f.Ready != "" && !strings.HasPrefix(f.Ready, "/"):
		return errors.New("ready must be a path, such as /health")
	}
	for dialect := range f.Dialects {
		if !slices.Contains(protocol.Dialects(), dialect) {
			return nearest.Unknown("dialect", string(dialect), protocol.Dialects())
		}
	}
	for _, capability := range f.Capabilities {
		if !slices.Contains(capabilities, capability) {
			return nearest.Unknown("capability", string(capability), capabilities)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.Files)) {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("files: %q must be a name inside the scratch folder, such as config.yaml", name)
		}
	}
	if err := subject.CheckPolicy(f.declaration().Policy); err != nil {
		return fmt.Errorf("policy: %w", err)
	}
	return f.tryTemplates()
}

// declaration speaks for the gateway and the client together.
func (f *File) declaration() protocol.Declaration {
	declared := protocol.Declaration{
		ProtocolVersion: protocol.Version, Name: f.Name, Version: f.Version, MaxSessions: f.MaxSessions,
		Capabilities: map[protocol.Capability]protocol.Support{},
		Policy: protocol.Policy{
			NextPrompt: f.Policy.NextPrompt, NoFallbackOn: f.Policy.NoFallbackOn, HopelessRetries: f.Policy.HopelessRetries,
			FixedBackoffMS: f.Policy.FixedBackoffMS, InnerAttempts: f.Policy.InnerAttempts,
		},
	}
	for _, dialect := range protocol.Dialects() {
		if _, has := f.Dialects[dialect]; has {
			declared.Dialects = append(declared.Dialects, dialect)
		}
	}
	for _, capability := range f.Capabilities {
		declared.Capabilities[capability] = protocol.Native
	}
	if f.Request.Stream {
		// A stream has no way to take text back, so the one honest thing to do after output is to fail.
		declared.Capabilities[protocol.CanStream], declared.Policy.AfterOutput = protocol.Native, protocol.FailPrompt
	}
	return declared
}
