package proc

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Environment is what a subject inherits: the user's environment, less all that could give it a
// real provider or cloud account. Otherwise an injected fault could send its fallback to production.
type Environment struct {
	inherited, kept []string
	withheld, keep  []string
	// scratch holds the empty folders that stand in for the user's logins.
	scratch string
}

// NewEnvironment reads the user's environment. The variables named in keep stay as the user has
// them, set or not. The caller must call Close once its subjects have ended.
func NewEnvironment(keep []string) (*Environment, error) {
	for _, name := range keep {
		if name == "" || strings.ContainsAny(name, "=$,* ") {
			// The text is not repeated, since it may hold a key.
			return nil, errors.New("--keep-env takes the name of one variable, as in --keep-env AWS_PROFILE; repeat it for more")
		}
	}
	scratch, err := os.MkdirTemp("", "turndrill-logins-")
	if err != nil {
		return nil, err
	}
	e := &Environment{scratch: scratch, keep: keep}
	isKept := func(name string) bool {
		return slices.ContainsFunc(keep, func(kept string) bool { return sameName(kept, name) })
	}
	var unproxied []string
	for _, entry := range os.Environ() {
		switch name, value, _ := strings.Cut(entry, "="); {
		case strings.EqualFold(name, "NO_PROXY"):
			unproxied = append(unproxied, strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' })...)
		case isKept(name):
			e.kept = append(e.kept, entry)
		case strings.HasPrefix(strings.ToUpper(name), "TURNDRILL_FAULT"):
			// The harness has armed these already, and a subject that read them would do so again.
		case opensAccount(name, value):
			e.withheld = append(e.withheld, name)
		default:
			e.inherited = append(e.inherited, entry)
		}
	}
	slices.Sort(e.withheld)
	// A proxy may still come from --keep-env or the system's settings. Clients differ on the spelling.
	hosts := withLoopback(unproxied)
	e.inherited = append(e.inherited, "NO_PROXY="+hosts, "no_proxy="+hosts)
	if err := e.hideLogins(isKept); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// hideLogins turns the SDKs away from the places where they look when no variable gives them a key.
func (e *Environment) hideLogins(isKept func(string) bool) error {
	set := func(name, value string) {
		if !isKept(name) {
			e.inherited = append(e.inherited, name+"="+value)
		}
	}
	for _, name := range loginFolders {
		folder := filepath.Join(e.scratch, strings.ToLower(name))
		if err := os.Mkdir(folder, 0o700); err != nil {
			return err
		}
		set(name, folder)
	}
	for _, name := range loginFiles {
		set(name, filepath.Join(e.scratch, "withheld-by-turndrill"))
	}
	for _, s := range metadataSwitches {
		set(s.name, s.off)
	}
	return nil
}

// With returns the environment for exec.Cmd, with NAME=VALUE settings of the harness's added.
// A kept variable outranks them. For exec.Cmd the last entry of a name is the one that counts.
func (e *Environment) With(settings ...string) []string {
	return slices.Concat(e.inherited, slices.DeleteFunc(slices.Clone(settings), e.overridesUser), e.kept)
}

// overridesUser reports whether one of the clouds' dummy settings would undo the user's own: a
// region, or a login that is kept for the cloud's other services. AWS ranks a key above any other login.
func (e *Environment) overridesUser(setting string) bool {
	name, _, _ := strings.Cut(setting, "=")
	switch {
	case harmless.MatchString(name):
		return os.Getenv(name) != ""
	case name == "AWS_ACCESS_KEY_ID", name == "AWS_SECRET_ACCESS_KEY":
		return slices.ContainsFunc(e.keep, awsLogin.MatchString)
	}
	return cloudName.MatchString(name) && slices.Contains(e.keep, name)
}

// Hint names what was withheld, for a subject that did not work. It is empty if nothing was.
func (e *Environment) Hint() string {
	if len(e.withheld) == 0 {
		return ""
	}
	return "These variables were withheld, since they may reach a real account: " + strings.Join(e.withheld, ", ") +
		". --keep-env NAME passes one on."
}

// Close removes the stand-ins for the user's logins.
func (e *Environment) Close() { _ = os.RemoveAll(e.scratch) }

func sameName(a, b string) bool {
	return a == b || (runtime.GOOS == "windows" && strings.EqualFold(a, b))
}

func withLoopback(hosts []string) string {
	if slices.Contains(hosts, "*") {
		return "*" // many clients know the wildcard only when it stands alone
	}
	hosts = append(hosts, "127.0.0.1", "localhost", "::1")
	slices.Sort(hosts)
	return strings.Join(slices.Compact(hosts), ",")
}
