package mutants

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

const (
	module = "github.com/turndrill/turndrill"
	// additions mirrors the module's tree, with the files that exist only in the overlay.
	additions   = "tools/mutants/_overlay"
	mainPackage = "tools/mutants/subject"
)

// switchFile is added to each patched package.
const switchFile = `package %s

import "os"

func subjectIs(name string) bool { return len(os.Args) > 1 && os.Args[1] == name }

func pick[T any](chosen bool, changed, original T) T {
	if chosen {
		return changed
	}
	return original
}
`

// scratch gives patches somewhere to keep their state.
var scratch = together(
	field(sessionGo, "Session", "extra sessionExtra"),
	field(turnGo, "run", "extra runExtra"),
	field(transcriptGo, "transcript", "extra transcriptExtra"),
	field(providerGo, "Error", "Late, AfterOutput bool"),
	field(providerGo, "Event", "Whole []Part"),
	field(providerGo, "Reply", "ID string"),
	field(providerGo, "Message", "ID string `json:\",omitempty\"`"),
	field(responsesGo, "responsesDraft", "arguments []byte"),
)

// Build compiles all mutants and variants into one binary in dir. The subject's command is
// `binary NAME`; with no name it behaves as the reference. The working directory must be in the module.
func Build(ctx context.Context, dir string) (binary string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	root, err := goTool(ctx, "", "list", "-m", "-f", "{{.Dir}}", module)
	if err != nil {
		return "", err
	}
	files, err := overlayFiles(os.DirFS(root))
	if err != nil {
		return "", err
	}
	overlay, err := writeOverlay(root, filepath.Join(dir, "overlay"), files)
	if err != nil {
		return "", err
	}
	// Windows needs the suffix, and other systems do not mind it.
	binary = filepath.Join(dir, "mutant.exe")
	if _, err := goTool(ctx, root, "build", "-overlay", overlay, "-buildvcs=false", "-ldflags=-s", "-o", binary, "./"+mainPackage); err != nil {
		return "", err
	}
	return binary, nil
}

// subject is what mutants and variants have in common.
type subject struct {
	name    string
	patches []patch
}

func subjects() []subject {
	var all []subject
	for _, m := range All() {
		all = append(all, subject{m.Name, m.patches})
	}
	for _, v := range Variants() {
		all = append(all, subject{v.Name, v.patches})
	}
	return all
}

// overlayFiles returns the text of each file that the overlay changes or adds.
func overlayFiles(tree fs.FS) (map[string]string, error) {
	files, err := patchedFiles(tree, append(subjects(), subject{"scratch", with(scratch)}))
	if err != nil {
		return nil, err
	}
	for _, dir := range []string{"runtime", "runtime/provider", "runtime/adapter", "runtime/internal/journal"} {
		files[dir+"/mutant_switch.go"] = fmt.Sprintf(switchFile, path.Base(dir))
	}
	var names []string
	for _, s := range subjects() {
		names = append(names, s.name)
	}
	files[mainPackage+"/names.go"] = fmt.Sprintf("package main\n\nvar names = %#v\n", names)
	return files, fs.WalkDir(tree, additions, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(tree, name)
		files[strings.TrimPrefix(name, additions+"/")] = string(text)
		return err
	})
}

// patchedFiles names every patch that no longer applies, not only the first.
func patchedFiles(tree fs.FS, all []subject) (map[string]string, error) {
	files, edits := map[string]string{}, map[string][]placed{}
	var errs []error
	for _, s := range all {
		for _, e := range together(s.patches...) {
			if _, read := files[e.file]; !read {
				text, err := fs.ReadFile(tree, e.file)
				if err != nil {
					return nil, fmt.Errorf("%s: %w", s.name, err)
				}
				files[e.file] = strings.ReplaceAll(string(text), "\r\n", "\n")
			}
			found, err := e.place(s.name, files[e.file])
			if err != nil {
				errs = append(errs, err)
				continue
			}
			edits[e.file] = append(edits[e.file], found)
		}
	}
	for name, source := range files {
		woven, err := weave(source, edits[name])
		files[name], errs = woven, append(errs, err)
	}
	return files, errors.Join(errs...)
}

// writeOverlay saves the files under dir, and returns the path to give to -overlay.
func writeOverlay(root, dir string, files map[string]string) (string, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for name, text := range files {
		saved := filepath.Join(dir, strings.ReplaceAll(name, "/", "-"))
		if err := os.WriteFile(saved, []byte(text), 0o644); err != nil {
			return "", err
		}
		overlay.Replace[filepath.Join(root, name)] = saved
	}
	data, err := json.Marshal(overlay)
	if err != nil {
		return "", err
	}
	index := filepath.Join(dir, "overlay.json")
	return index, os.WriteFile(index, data, 0o644)
}

func goTool(ctx context.Context, dir string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
