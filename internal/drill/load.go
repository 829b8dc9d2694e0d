package drill

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/userfile"
	"github.com/turndrill/turndrill/scripts"
)

// Builtin reads the drills in the binary, in order of name.
func Builtin() ([]Drill, error) {
	entries, err := fs.ReadDir(scripts.Files, ".")
	if err != nil {
		return nil, err
	}
	var drills []Drill
	for _, entry := range entries {
		d, err := readBuiltin(entry.Name())
		if err != nil {
			return nil, err
		}
		drills = append(drills, d)
	}
	return drills, nil
}

const extension = ".txtar"

func readBuiltin(file string) (Drill, error) {
	raw, err := fs.ReadFile(scripts.Files, file)
	if err != nil {
		return Drill{}, err
	}
	// A checkout on Windows may have given it CRLF.
	return Parse(path.Join("scripts", file), strings.ReplaceAll(string(raw), "\r\n", "\n"))
}

// Find reads the drill that a word of the command line means: a file if it has a dot or a folder
// in it, and otherwise one of the built-in drills.
func Find(word string, builtin []Drill) (Drill, error) {
	if strings.ContainsAny(word, "./"+string(filepath.Separator)) {
		text, err := userfile.Read(word)
		if err != nil {
			return Drill{}, err
		}
		return Parse(word, text)
	}
	var names []string
	for _, d := range builtin {
		names = append(names, d.Name)
	}
	if at := slices.Index(names, word); at >= 0 {
		return builtin[at], nil
	}
	return Drill{}, fmt.Errorf("%w (a file needs an extension or a ./ before it)",
		nearest.Unknown("drill", clipped(word), names))
}

// Standard is the task that runs under faults which come with no drill. It has a prompt for each
// of them, since one fault may end a prompt before the next has had its chance. Its replies
// have whatever the faults need.
func Standard(faults []chaos.Arming) (Drill, error) {
	var twoCalls, reasoning bool
	for _, armed := range faults {
		if need := armed.Fault.Needs; need != nil {
			twoCalls, reasoning = twoCalls || need.TwoCalls, reasoning || need.Reasoning
		}
	}
	var settings, script string
	if twoCalls {
		script += " parallel=2"
	}
	if reasoning {
		settings, script = "set reasoning_content\n", script+" reasoning=signed"
	}
	if script != "" {
		settings += "script" + script + "\n"
	}
	return Parse("standard_task", "# A task of two steps, under the faults given\n"+settings+
		strings.Repeat("prompt steps=2\n", len(faults))+"expect no general check fails\n")
}

// Digest changes with any change to the drills' names or text.
func Digest(drills []Drill) string {
	sum := sha256.New()
	for _, d := range drills {
		fmt.Fprintf(sum, "%s\x00%s\x00", d.Name, d.Text)
		if d.Program != nil {
			fmt.Fprint(sum, d.Program.files)
		}
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil))
}
