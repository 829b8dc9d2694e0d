package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Either of these makes `go install ...@version` refuse the module.
func TestNothingStopsGoInstall(t *testing.T) {
	goMod, err := os.ReadFile(filepath.Join(root, "go.mod"))
	if err != nil || regexp.MustCompile(`(?m)^(replace|exclude)\b`).Match(goMod) {
		t.Errorf("go.mod has a replace or exclude, or cannot be read: %v", err)
	}
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && slices.Contains([]string{".git", ".tools", "node_modules", "out"}, entry.Name()) {
			return fs.SkipDir
		}
		if strings.ContainsAny(filepath.Base(path), `:*?"<>|`) {
			t.Errorf("%s cannot be the name of a file in a module", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
