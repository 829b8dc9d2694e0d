package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/turndrill/turndrill/internal/drill"
	"github.com/turndrill/turndrill/internal/steps"
)

const root = "../.."

func pages(t *testing.T) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range []string{"README.md", "CHANGELOG.md", "docs/*.md", "examples/*/README.md"} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			texts[path] = string(text)
		}
	}
	return texts
}

var (
	commandLine = regexp.MustCompile(`(?m)^ *(?:turndrill|go run \./cmd/turndrill) ([a-z].*?)(?: +#.*| \|\| .*)?$`)
	shellWord   = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)
	fencedBlock = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")
	link        = regexp.MustCompile(`\]\(([^)#:]+)(?:#[^)]*)?\)`)
	makeTarget  = regexp.MustCompile("(?m)(?:`|^)make ([a-z -]+)")
)

// documentedCommands are the command lines of the docs' shell blocks and of every --help.
func documentedCommands(t *testing.T) (lines [][]string) {
	var text strings.Builder
	for _, page := range pages(t) {
		for _, block := range fencedBlock.FindAllStringSubmatch(page, -1) {
			if block[1] == "sh" {
				text.WriteString(block[2])
			}
		}
	}
	for _, c := range commands() {
		if len(c.examples) == 0 {
			t.Errorf("%s --help has no example", c.name)
		}
		text.WriteString(strings.Join(c.examples, "\n") + "\n")
	}
	for _, match := range commandLine.FindAllStringSubmatch(text.String(), -1) {
		words := shellWord.FindAllString(match[1], -1)
		for i, word := range words {
			if strings.ContainsAny(word[:1], `'"`) {
				words[i] = word[1 : len(word)-1]
			}
		}
		lines = append(lines, words)
	}
	slices.SortFunc(lines, slices.Compare)
	return slices.CompactFunc(lines, slices.Equal)
}

// Each command is parsed with its real flags. Those that need nothing but this binary then run,
// with the reference in place of the reader's adapter and a long selection cut short.
func TestTheDocsCommandsWork(t *testing.T) {
	for _, words := range documentedCommands(t) {
		t.Run(strings.Join(words, " "), func(t *testing.T) {
			at := slices.IndexFunc(commands(), func(c command) bool { return c.name == words[0] })
			if at < 0 {
				t.Fatal("no such command")
			}
			flags, _ := commands()[at].flags()
			if err := flags.Parse(words[1:]); err != nil {
				t.Fatal(err)
			}
			needsMore := func(word string) bool {
				return strings.ContainsAny(word, "$") || strings.HasSuffix(word, ".txtar") ||
					slices.Contains([]string{
						"serve", "check", "probe", "report", "adapter", "mcp-relay", ">", "CASE", "FILE",
						"--sweep", "--all", "--features", "--baseline", "--require",
						// Other people's agents and gateways may be installed here, and must not be started.
						"--acp", "--preset", "--gateway",
					}, word)
			}
			if slices.ContainsFunc(words, needsMore) || testing.Short() {
				return
			}
			if dash := slices.Index(words, "--"); dash >= 0 {
				words = words[:dash]
			}
			if words[0] == "certify" && !flags.Changed("run") && !flags.Changed("requirement") {
				words = append(slices.Clone(words), "--run", "*/{tool-exchange,error-event,backs-off,crossing}/gemini")
			}
			if words[0] == "explore" {
				words = append(slices.Clone(words), "--runs", "5")
			}
			t.Parallel()
			cmd := exec.Command("turndrill", words...)
			cmd.Dir = t.TempDir()
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}

func TestTheDocsExamplesAndLinksHold(t *testing.T) {
	makefile, err := os.ReadFile(filepath.Join(root, "Makefile"))
	if err != nil {
		t.Fatal(err)
	}
	for path, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), match[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
		for _, match := range makeTarget.FindAllStringSubmatch(page, -1) {
			for target := range strings.FieldsSeq(match[1]) {
				// The targets for each subject come from a list of names.
				subject, isInterop := strings.CutPrefix(target, "interop-")
				listed := isInterop && regexp.MustCompile(`(?m)^[A-Z]+ +:=.* `+subject+`( |$)`).Match(makefile)
				if !listed && !strings.Contains(string(makefile), "\n"+target+":") {
					t.Errorf("%s: no make target %q", path, target)
				}
			}
		}
		for _, block := range fencedBlock.FindAllStringSubmatch(page, -1) {
			if err := readsAsItsKind(t, block[1], block[2]); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func readsAsItsKind(t *testing.T, language, text string) error {
	switch {
	case language == "gherkin":
		dir := t.TempDir()
		err := os.WriteFile(filepath.Join(dir, "example.feature"), []byte(text), 0o600)
		_, loadErr := steps.Custom(dir)
		return errors.Join(err, loadErr)
	case strings.Contains(text, "\nprompt") && strings.Contains(text, "\nexpect "):
		// The example for a service names a script that lies beside it there.
		_, err := drill.Parse(filepath.Join(root, "examples", "service", "example"), text)
		return err
	}
	return nil
}
