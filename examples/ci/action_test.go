//go:build unix

package ci

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

type step struct {
	ID, Run string
	Env     map[string]string
}

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []step }
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readAction(t *testing.T) (a action) {
	data, err := os.ReadFile("../../action.yml")
	must(t, err)
	must(t, yaml.Unmarshal(data, &a))
	return a
}

func TestInputsReachTheShellOnlyThroughTheEnvironment(t *testing.T) {
	for _, s := range readAction(t).Runs.Steps {
		if strings.Contains(s.Run, "${{") {
			t.Errorf("step %s has an expression in its script", s.ID)
		}
	}
}

// runAction runs the last step as a runner would, with a turndrill that prints its arguments and exits with 1.
func runAction(t *testing.T, inputs map[string]string) (output string, code int) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"turndrill-bin/turndrill": "#!/bin/sh\nprintf '[%s]' \"$@\"\nexit 1\n",
		"my shards/a/report.json": "",
		"my shards/b/report.json": "",
	} {
		must(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o777))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o777))
	}
	a := readAction(t)
	last := a.Runs.Steps[len(a.Runs.Steps)-1]
	bash := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", last.Run)
	bash.Dir, bash.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "RUNNER_TEMP=" + dir}
	for variable, expression := range last.Env {
		name := strings.TrimSuffix(strings.TrimPrefix(expression, "${{ inputs."), " }}")
		value, given := inputs[name]
		if !given {
			value = a.Inputs[name].Default
		}
		bash.Env = append(bash.Env, variable+"="+value)
	}
	out, err := bash.Output()
	if bash.ProcessState == nil {
		t.Fatal(err)
	}
	return string(out), bash.ProcessState.ExitCode()
}

func TestAction(t *testing.T) {
	const exactlyOne = "::error title=turndrill::Set exactly one of the inputs command and merge.\n"
	for _, test := range []struct {
		inputs map[string]string
		want   string
		code   int
	}{
		{
			map[string]string{"command": "node 'my adapter.mjs' $(echo x) *\n", "baseline": "a b;c", "require": "core, valve", "shard": "1/3", "args": `--run "a/{b,c}/*"`},
			"[certify][--out=turndrill-out][--baseline=a b;c][--shard=1/3][--require=core][--require=valve][--run][a/{b,c}/*][--][node][my adapter.mjs][$(echo][x)][*]", 1,
		},
		{map[string]string{"merge": "my shards"}, "[report][merge][--out=turndrill-out][--][my shards/a/report.json][my shards/b/report.json]", 1},
		{map[string]string{"merge": "my shards/a"}, "[report][merge][--out=turndrill-out][--][my shards/a/report.json]", 1},
		{
			map[string]string{"command": `.\bin\agent.exe "C:\my files\" '' a"'b'"`, "fail-on": "major"},
			`[certify][--out=turndrill-out][--fail-on=major][--][.\bin\agent.exe][C:\my files\][][a'b']`, 1,
		},
		{map[string]string{"merge": "empty"}, "::error title=turndrill::Neither the merge folder nor a subfolder of it holds a report.json.\n", 2},
		{map[string]string{"command": "node 'a"}, "::error title=turndrill::The input command has an unclosed quote.\n", 2},
		{map[string]string{"command": " \n"}, exactlyOne, 2},
		{map[string]string{"command": "node a", "merge": "my shards"}, exactlyOne, 2},
	} {
		if got, code := runAction(t, test.inputs); got != test.want || code != test.code {
			t.Errorf("%q\n got %d %q\nwant %d %q", test.inputs, code, got, test.code, test.want)
		}
	}
}
