package reports

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/turndrill/turndrill/internal/userfile"
)

// outputs starts with report.json, from which the others can be rebuilt.
var outputs = []struct {
	name   string
	render func(*Report) ([]byte, error)
}{
	{"report.json", (*Report).encode},
	{"junit.xml", (*Report).junit},
	{"summary.md", func(r *Report) ([]byte, error) { return r.markdown(), nil }},
	{"badge.svg", func(r *Report) ([]byte, error) { return r.badge(), nil }},
	{"report.html", (*Report).html},
}

// ClearDir removes the files that an earlier run wrote to dir, so that its verdict cannot be taken
// for that of a run which then fails to start, is killed or cannot write. It spares the given inputs.
func ClearDir(dir string, inputs []string) error {
	var failures []error
	for _, output := range outputs {
		path := filepath.Join(dir, output.name)
		info, err := os.Stat(path)
		isInput := func(input string) bool {
			other, err := os.Stat(input)
			return err == nil && os.SameFile(info, other)
		}
		if err == nil && !info.IsDir() && !slices.ContainsFunc(inputs, isInput) {
			failures = append(failures, os.Remove(path))
		}
	}
	traffic := filepath.Join(dir, trafficDir)
	readsTraffic := slices.ContainsFunc(inputs, func(input string) bool { return isIn(traffic, input) })
	if info, err := os.Stat(traffic); err == nil && info.IsDir() && !readsTraffic {
		failures = append(failures, new(Report).writeTraffic(traffic))
	}
	if err := errors.Join(failures...); err != nil {
		return fmt.Errorf("cannot remove the earlier reports from %s: %w", dir, err)
	}
	return nil
}

// WouldReplace reports whether writing reports into dir would replace or remove the file at path.
func WouldReplace(dir, path string) bool {
	return isIn(dir, path) && filepath.Base(path) == outputs[0].name || isIn(filepath.Join(dir, trafficDir), path) && isTraffic(path)
}

func isIn(dir, path string) bool {
	folder, err := os.Stat(dir)
	parent, parentErr := os.Stat(filepath.Dir(path))
	return err == nil && parentErr == nil && os.SameFile(folder, parent)
}

// PrepareDir creates dir and proves that a report can be written there, so that no run is wasted.
func PrepareDir(dir string) error {
	if err := probeDir(dir); err != nil {
		return fmt.Errorf("cannot write reports to %s: %w", dir, err)
	}
	return nil
}

func probeDir(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, output := range outputs {
		if info, err := os.Stat(filepath.Join(dir, output.name)); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a folder", output.name)
		}
	}
	if info, err := os.Stat(filepath.Join(dir, trafficDir)); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file, and a folder of that name is needed", trafficDir)
	}
	probe, err := os.CreateTemp(dir, ".turndrill-")
	if err != nil {
		return err
	}
	_, err = probe.WriteString("probe")
	return errors.Join(err, probe.Close(), os.Remove(probe.Name()))
}

// WriteDir writes report.json, junit.xml, summary.md, badge.svg, report.html and a file under
// traffic/ for each case with Traffic. Each file is replaced atomically. Traffic of an earlier
// run is removed, and nothing else.
func (r *Report) WriteDir(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var failures []error
	for _, output := range outputs {
		data, err := output.render(r)
		if err == nil {
			err = userfile.Write(filepath.Join(dir, output.name), data)
		}
		failures = append(failures, err)
	}
	return errors.Join(append(failures, r.writeTraffic(filepath.Join(dir, trafficDir)))...)
}
