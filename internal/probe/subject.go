package probe

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/preset"
)

// Subject says how to run a program, how to give it a job, and how to see what it did. Its texts may hold placeholders.
type Subject struct {
	Command []string
	// KeepEnv names variables to pass on, and Env sets more, as NAME=VALUE.
	KeepEnv, Env []string
	// Preset, if set, makes it a coding agent, which runs in a scratch home and work folder.
	Preset *preset.Preset

	// Client, a shell command, or Request gives a job to a service. With either, Command stays up between cases.
	Client  string
	Request *Request
	// Port is where a service listens. Zero means that it is told a free one.
	Port int

	// EffectsFile holds a line for each thing that the tools really did. EffectsCommand prints such lines.
	EffectsFile, EffectsCommand string
}

func (s Subject) isService() bool { return s.Client != "" || s.Request != nil }

func (s Subject) reportsEffects() bool { return s.EffectsFile != "" || s.EffectsCommand != "" }

// hasFallback reports whether the program is given the second fake.
func (s Subject) hasFallback() bool { return mentions(slices.Concat(s.Env, s.Command), fallbackURL) }

// runsAlone reports whether two copies would share a port, or could not tell their effects apart.
func (s Subject) runsAlone() bool {
	source := []string{s.EffectsFile, s.EffectsCommand}
	return s.Port != 0 || (s.reportsEffects() && !mentions(source, scratchDir, servicePort, jobID))
}

func mentions(texts []string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(strings.Join(texts, "\n"), name) })
}

// Validate names the flag that is wrong, if one is.
func (s Subject) Validate() error {
	launch := slices.Concat(s.Env, s.Command)
	switch {
	case s.Client != "" && s.Request != nil:
		return errors.New("give --client or a request, not both")
	case s.Preset != nil && s.isService():
		return errors.New("--preset is for an agent that runs once for each job, and not for a service")
	case s.EffectsFile != "" && s.EffectsCommand != "":
		return errors.New("give --effects or --effects-command, not both")
	case s.Port < 0 || s.Port > 65535:
		return errors.New("--port must be from 1 to 65535")
	case !s.isService() && (s.Port != 0 || mentions(s.Env, servicePort)):
		return errors.New("a port is for a service, which needs --request or --client to give it a job")
	case s.isService() && mentions(launch, jobID):
		return fmt.Errorf("a service outlives its jobs, so %s belongs in the request or in --client", jobID)
	case mentions(launch, fallbackKey) && !s.hasFallback():
		return fmt.Errorf("%s needs %s too, or the fallback would take that key to its real provider",
			fallbackKey, fallbackURL)
	}
	for _, setting := range s.Env {
		name, value, found := strings.Cut(setting, "=")
		if !found || name == "" {
			return errors.New("--env takes NAME=VALUE; to pass on a variable of your own, use --keep-env NAME")
		}
		if err := checkPlaceholders(value); err != nil {
			return fmt.Errorf("--env %s: %w", name, err)
		}
	}
	for _, given := range []struct{ flag, text string }{
		{"--client", s.Client}, {"--effects", s.EffectsFile}, {"--effects-command", s.EffectsCommand},
	} {
		if err := checkPlaceholders(given.text); err != nil {
			return fmt.Errorf("%s: %w", given.flag, err)
		}
	}
	return nil
}
