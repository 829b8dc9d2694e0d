package preset

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// The placeholders.
const (
	url, key, home, model = "{{url}}", "{{key}}", "{{home}}", "{{model}}"
	attempts, retries     = "{{attempts}}", "{{retries}}"
	backoffMS             = "{{backoff-ms}}"
	idleMS, toolMS        = "{{idle-ms}}", "{{tool-ms}}"
)

var placeholderPattern = regexp.MustCompile(`\{\{ *[\w.-]+ *\}\}`)

// Settings are what an agent is told as it starts. Cases that agree on them can share a process.
type Settings struct {
	// Model is the agent's own name for it.
	Model    string
	Retry    protocol.Retry
	Timeouts protocol.Timeouts
}

// Place is where one process of the agent runs, and finds its provider.
type Place struct {
	// URL has no path.
	URL, Key string
	// Home is a folder that belongs to the harness. It need not exist yet.
	Home string
}

func values(s Settings, at Place) map[string]string {
	return map[string]string{
		url: at.URL, key: at.Key, model: s.Model,
		// A backslash would need escaping in JSON and TOML, and Windows takes slashes too.
		home:     filepath.ToSlash(at.Home),
		attempts: strconv.Itoa(s.Retry.MaxAttempts), retries: strconv.Itoa(s.Retry.MaxAttempts - 1),
		backoffMS: strconv.Itoa(s.Retry.BackoffMS),
		idleMS:    strconv.Itoa(s.Timeouts.IdleMS), toolMS: strconv.Itoa(s.Timeouts.ToolMS),
	}
}

func fill(text string, values map[string]string) string {
	return placeholderPattern.ReplaceAllStringFunc(text, func(name string) string { return values[name] })
}

func checkPlaceholders(text string) error {
	known := slices.Sorted(maps.Keys(values(Settings{}, Place{})))
	for _, name := range placeholderPattern.FindAllString(text, -1) {
		if !slices.Contains(known, name) {
			return nearest.Unknown("placeholder", name, known)
		}
	}
	return nil
}

// templates joins all the text that may hold placeholders.
func (p *Preset) templates() string {
	return strings.Join(slices.Concat(slices.Sorted(maps.Values(p.Env)), slices.Sorted(maps.Values(p.Files))), "\n")
}

func (p *Preset) uses(placeholder string) bool { return strings.Contains(p.templates(), placeholder) }

// Fingerprint is equal for settings that this agent could not tell apart.
func (p *Preset) Fingerprint(s Settings) string { return fill(p.templates(), values(s, Place{})) }

// homeFolders are the variables by which programs find a user's files, each with its folder in the scratch home.
var homeFolders = map[string]string{
	"HOME": ".", "USERPROFILE": ".", "APPDATA": "AppData/Roaming", "LOCALAPPDATA": "AppData/Local", "TMPDIR": "tmp",
	"XDG_CONFIG_HOME": ".config", "XDG_DATA_HOME": ".local/share", "XDG_STATE_HOME": ".local/state",
	"XDG_CACHE_HOME": ".cache",
}

// Furnish makes the scratch home, with the preset's files in it. It returns the agent's variables, as NAME=VALUE.
func (p *Preset) Furnish(s Settings, at Place) ([]string, error) {
	env := []string{"DO_NOT_TRACK=1", "OTEL_SDK_DISABLED=true", "NO_UPDATE_NOTIFIER=1", "NO_BROWSER=1"}
	for name, folder := range homeFolders {
		folder = filepath.Join(at.Home, folder)
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return nil, err
		}
		env = append(env, name+"="+folder)
	}
	filled := values(s, at)
	for name, text := range p.Files {
		path := filepath.Join(at.Home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, fmt.Errorf("%s: %w", p.Source, err)
		}
		if err := os.WriteFile(path, []byte(fill(text, filled)), 0o600); err != nil {
			return nil, fmt.Errorf("%s: %w", p.Source, err)
		}
	}
	for name, text := range p.Env {
		env = append(env, name+"="+fill(text, filled))
	}
	return env, nil
}

// Anchor makes a command line mean the same in a scratch folder: each word that names a file here becomes a full path.
// A bare first word is left for the search of PATH.
func Anchor(command []string) []string {
	anchored := slices.Clone(command)
	for i, word := range command {
		info, err := os.Stat(word)
		isPath := filepath.Base(word) != word
		if err != nil || (!isPath && (i == 0 || info.IsDir() || filepath.Ext(word) == "")) {
			continue
		}
		if full, err := filepath.Abs(word); err == nil {
			anchored[i] = full
		}
	}
	return anchored
}
