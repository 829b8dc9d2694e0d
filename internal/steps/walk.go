package steps

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// listFiles names every file under a folder, in order. Unlike fs.WalkDir it follows links to folders,
// and enters each folder once. Messages show names under root.
func listFiles(files fs.FS, root string) ([]string, error) {
	var names []string
	var entered []fs.FileInfo
	var visit func(name string) error
	visit = func(name string) error {
		info, err := fs.Stat(files, name)
		isFolder := err == nil && info.IsDir()
		switch {
		// Files with a leading dot are what editors and archivers leave behind.
		case name != "." && strings.HasPrefix(path.Base(name), ".") && !isFolder:
			return nil
		case err != nil:
			return fmt.Errorf("%s cannot be read, and may hold features: %w", path.Join(root, name), err)
		case !isFolder:
			names = append(names, name)
			return nil
		case slices.ContainsFunc(entered, func(other fs.FileInfo) bool { return os.SameFile(info, other) }):
			return nil
		}
		entered = append(entered, info)
		entries, err := fs.ReadDir(files, name)
		for i := 0; i < len(entries) && err == nil; i++ {
			err = visit(path.Join(name, entries[i].Name()))
		}
		return err
	}
	err := visit(".")
	return names, err
}
