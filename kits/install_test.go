package kits

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// The scripts install each kit outside the checkout, as a user would. `make kits` runs them.
func TestTheKitsInstallAndWork(t *testing.T) {
	if *python == "" {
		t.Skip("needs Python and Node: run `make kits`")
	}
	repository, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	bin := installFromGit(t, repository)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/install",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(os.Environ(), "WORK="+env.WorkDir, "REPO="+repository, "PYTHON="+*python,
				"PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"), "NO_COLOR=1")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"replace": replace},
	})
}

// installFromGit runs `go install` on the last commit, with the checkout in the place of the module's public
// repository. Only committed files reach the binary, so this shows that `init` lacks none.
func installFromGit(t *testing.T, repository string) (bin string) {
	commit, err := exec.Command("git", "rev-parse", "HEAD").Output()
	if err != nil {
		t.Fatal(err)
	}
	const module = "github.com/turndrill/turndrill"
	bin = t.TempDir()
	install := exec.Command("go", "install", module+"/cmd/turndrill@"+strings.TrimSpace(string(commit)))
	install.Dir = bin
	install.Env = append(os.Environ(), "GOBIN="+bin, "GOPRIVATE="+module, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return bin
}

// replace edits a file: replace FILE OLD NEW
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o600))
}
