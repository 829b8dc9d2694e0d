//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// reader follows the tutorial in a copy of the repository.
type reader struct {
	t *testing.T
	// repository is the real one, dir the copy, and bin the folder that `go install` writes to.
	repository, dir, bin string
	output               string
}

const tutorialAgent = "examples/tutorial/main.go"

// The page's sh blocks are run, and its diff blocks applied. A text block must be part of the last
// output, with … for what it leaves out.
func TestTheTutorialWorks(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds programs")
	}
	t.Parallel()
	r := newReader(t)
	blocks := fencedBlock.FindAllStringSubmatch(r.read(filepath.Join(root, "docs/tutorial.md")), -1)
	if len(blocks) < 10 {
		t.Fatalf("the page has only %d blocks", len(blocks))
	}
	for _, block := range blocks {
		switch language, text := block[1], block[2]; language {
		case "sh":
			r.run(text)
		case "diff":
			r.edit(text)
		default:
			r.expect(text)
		}
	}
}

func newReader(t *testing.T) *reader {
	r := &reader{t: t, dir: t.TempDir(), bin: t.TempDir()}
	var err error
	r.repository, err = filepath.Abs(root)
	r.must(err)
	for _, name := range []string{"go.mod", "go.sum", "runtime", "internal"} {
		r.must(os.Symlink(filepath.Join(r.repository, name), filepath.Join(r.dir, name)))
	}
	example := filepath.Dir(tutorialAgent)
	r.must(os.CopyFS(filepath.Join(r.dir, example), os.DirFS(filepath.Join(root, example))))
	return r
}

func (r *reader) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *reader) read(path string) string {
	data, err := os.ReadFile(path)
	r.must(err)
	return string(data)
}

func (r *reader) run(script string) {
	shell := exec.Command("sh", "-ec", script)
	shell.Dir = r.dir
	// In the repository itself, the packages are compiled already.
	if strings.HasPrefix(script, "go install") {
		shell.Dir = r.repository
	}
	shell.Env = append(os.Environ(), "GOBIN="+r.bin, "PATH="+r.bin+":"+os.Getenv("PATH"), "GITHUB_ACTIONS=")
	output, err := shell.CombinedOutput()
	r.output = string(output)
	want := 0
	if strings.Contains(script, "# exits with 1") {
		want = 1
	}
	if shell.ProcessState.ExitCode() != want {
		r.t.Fatalf("%swant the exit code %d, got %v:\n%s", script, want, err, output)
	}
}

func (r *reader) edit(diff string) {
	removed, added, _ := strings.Cut(strings.TrimPrefix(diff, "-"), "\n+")
	path := filepath.Join(r.dir, tutorialAgent)
	source := r.read(path)
	if strings.Count(source, removed+"\n") != 1 {
		r.t.Fatalf("%s does not have this line once: %s", tutorialAgent, removed)
	}
	r.must(os.WriteFile(path, []byte(strings.Replace(source, removed+"\n", added, 1)), 0o600))
}

func (r *reader) expect(text string) {
	rest := r.output
	for line := range strings.Lines(text) {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(line)), "…", ".*?")
		at := regexp.MustCompile(pattern).FindStringIndex(rest)
		if at == nil {
			r.t.Fatalf("the page shows this line, and the output does not have it there:\n%s\n%s", line, r.output)
		}
		rest = rest[at[1]:]
	}
}
