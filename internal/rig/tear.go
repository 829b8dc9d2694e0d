package rig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/turndrill/turndrill/internal/timeline"
)

// tearStep kills the subject between prompts, as if it had just begun to append one more record.
type tearStep struct{}

func (tearStep) play(r *Rig) error {
	if err := r.openSession(); err != nil {
		return err
	}
	if err := r.restartAfter(r.tearLogs); err != nil {
		return err
	}
	return r.readState()
}

// RestartTorn is Restart, with half a record left at the end of each log in the state folder.
func (p *Plan) RestartTorn() {
	p.setup.Saved = true
	p.needs.Kills++
	p.addWithSession(tearStep{})
}

// savedFile is a file of the state folder as it was before the latest prompt.
type savedFile struct {
	path string
	info fs.FileInfo
}

// noteSavedFiles links each file outside the state folder. That keeps its identity from being given to a later file,
// which would make one that was replaced look as if it had grown.
func (r *Rig) noteSavedFiles() error {
	if len(stepsOf[tearStep](r.stage.plan)) == 0 {
		return nil
	}
	dir := r.opening.Params.StateDir
	links, err := os.MkdirTemp(filepath.Dir(dir), "links-")
	if err != nil {
		return err
	}
	r.savedFiles = nil
	// The subject is running, so a file may be gone before it is linked. Such a file is no log.
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		link := filepath.Join(links, fmt.Sprint(len(r.savedFiles)))
		if err == nil && entry.Type().IsRegular() && os.Link(path, link) == nil {
			info, err := os.Stat(link)
			r.savedFiles = append(r.savedFiles, savedFile{path, info})
			return err
		}
		return nil
	})
}

// tearLogs touches only files of JSON lines that grew in place during the latest prompt. A crash cannot tear a file that
// is replaced whole, and a database guards its own.
func (r *Rig) tearLogs() error {
	armed := timeline.Armed{Name: "a torn record"}
	for _, was := range r.savedFiles {
		if is, err := os.Stat(was.path); err == nil && os.SameFile(was.info, is) && is.Size() > was.info.Size() {
			torn, err := tear(was.path)
			if err != nil {
				return err
			}
			armed.Landed = armed.Landed || torn
		}
	}
	if !armed.Landed {
		armed.Lacked, armed.Inapplicable = "a history that is saved by adding JSON lines to a file", true
	}
	r.stage.locked(func() { r.stage.recorder.Armed = append(r.stage.recorder.Armed, armed) })
	return nil
}

func tear(path string) (torn bool, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return false, err
	}
	lines := slices.Collect(bytes.Lines(data))
	notJSON := func(line []byte) bool { return !json.Valid(line) || !bytes.HasSuffix(line, []byte("\n")) }
	if len(lines) < 2 || slices.ContainsFunc(lines, notJSON) {
		return false, nil
	}
	final := lines[len(lines)-1]
	return true, os.WriteFile(path, append(data, final[:len(final)/2]...), 0o600)
}
