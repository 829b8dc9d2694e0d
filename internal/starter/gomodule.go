package starter

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
)

const ownModule = "github.com/turndrill/turndrill"

// relocateGo makes the starter part of the module around dir, so that it can import even that module's
// internal packages. Outside any module it becomes one.
func relocateGo(files map[string]string, dir string) error {
	home, err := importPath(dir)
	if err != nil {
		return err
	}
	if home == "" {
		home = "adapter"
		files["go.mod"] = "module adapter\n\ngo 1.24\n"
	}
	replace(files, strings.NewReplacer(
		ownModule+"/kits/go/turndrill", home+"/turndrill",
		ownModule+"/runtime/protocol", home+"/turndrill/protocol",
	))
	return nil
}

// importPath gives "" for a folder in no module.
func importPath(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for below := ""; ; dir, below = filepath.Dir(dir), path.Join(filepath.Base(dir), below) {
		file := filepath.Join(dir, "go.mod")
		if text, err := os.ReadFile(file); err == nil {
			module := modfile.ModulePath(text)
			if module == "" {
				return "", fmt.Errorf("%s names no module", file)
			}
			return path.Join(module, below), nil
		}
		if dir == filepath.Dir(dir) {
			return "", nil
		}
	}
}
