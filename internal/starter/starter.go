// Package starter writes a working adapter, with its own copy of a kit, so that nothing need be installed.
package starter

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/turndrill/turndrill"
	"github.com/turndrill/turndrill/internal/nearest"
)

// Next holds the commands to run in the starter's folder.
type Next struct {
	// Adapter is the file to edit.
	Adapter string
	// Build is empty if there is nothing to build.
	Build, Subject, Test string
}

type language struct {
	Next
	// folders maps each folder of the repository to its place in the starter.
	folders map[string]string
	// relocate mends the files' references to one another, and adds any file that the new place needs.
	relocate func(files map[string]string, dir string) error
}

var languages = map[string]language{
	"python": {
		Next:     Next{Adapter: "adapter.py", Subject: "python3 adapter.py", Test: "pytest"},
		folders:  map[string]string{"examples/python": ".", "kits/python/turndrill": "turndrill"},
		relocate: relocatePython,
	},
	"node": {
		Next:     Next{Adapter: "adapter.mjs", Subject: "node adapter.mjs", Test: "node --test"},
		folders:  map[string]string{"examples/node": ".", "kits/node": "turndrill"},
		relocate: relocateNode,
	},
	"go": {
		Next: Next{Adapter: "adapter.go", Build: "go build -o adapter .", Subject: "./adapter", Test: "go test ."},
		folders: map[string]string{
			"examples/go": ".", "kits/go/turndrill": "turndrill", "runtime/protocol": "turndrill/protocol",
		},
		relocate: relocateGo,
	},
}

// Write makes a starter in dir. It writes nothing if one of its files is already there.
func Write(name, dir string) (Next, error) {
	l, ok := languages[name]
	if !ok {
		return Next{}, nearest.Unknown("language", name, slices.Sorted(maps.Keys(languages)))
	}
	files, err := l.read()
	if err != nil {
		return Next{}, err
	}
	if err := l.relocate(files, dir); err != nil {
		return Next{}, err
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if _, err := os.Lstat(filepath.Join(dir, file)); err == nil {
			return Next{}, fmt.Errorf("%s is already there; name another folder", filepath.Join(dir, file))
		} else if !errors.Is(err, fs.ErrNotExist) {
			return Next{}, err
		}
	}
	for file, text := range files {
		target := filepath.Join(dir, file)
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return Next{}, err
		}
		if err := os.WriteFile(target, []byte(text), 0o644); err != nil {
			return Next{}, err
		}
	}
	return l.Next, nil
}

func (l language) read() (map[string]string, error) {
	files := map[string]string{}
	for from, to := range l.folders {
		err := fs.WalkDir(turndrill.Starters, from, func(file string, entry fs.DirEntry, err error) error {
			isKitsOwnTest := to != "." && strings.HasSuffix(file, "_test.go")
			if err != nil || entry.IsDir() || isKitsOwnTest {
				return err
			}
			text, err := turndrill.Starters.ReadFile(file)
			files[path.Join(to, strings.TrimPrefix(file, from))] = strings.ReplaceAll(string(text), "\r\n", "\n")
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func replace(files map[string]string, replacer *strings.Replacer) {
	for file, text := range files {
		files[file] = replacer.Replace(text)
	}
}

// pathToKit matches the lines with which the Python example finds the kit in a checkout.
var pathToKit = regexp.MustCompile(`import sys\nfrom pathlib import Path\n\nsys\.path\.append.*\n\n`)

func relocatePython(files map[string]string, _ string) error {
	for file, text := range files {
		files[file] = pathToKit.ReplaceAllString(text, "")
	}
	return nil
}

func relocateNode(files map[string]string, _ string) error {
	replace(files, strings.NewReplacer("../../kits/node/", "./turndrill/"))
	return nil
}
