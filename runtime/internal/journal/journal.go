// Package journal keeps JSON records in a versioned, locked file that only grows.
//
// The first line states the format and how many records were written. Each later line holds one
// record, its number and its checksum, and is written by one system call, so a killed process
// leaves at worst a last line with no newline. Format 1 had no count and no numbers.
package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const (
	fileName = "history.jsonl"
	lockName = "history.lock"
)

// File is a journal that this process alone may write.
type File struct {
	Contents
	path string
	lock *flock.Flock
}

// Create starts a journal in dir. It never replaces a record, but takes over a file in which
// an earlier try, on a full disk perhaps, saved none.
func Create(dir string) (*File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	j, err := open(dir, os.O_CREATE, func([]byte) error { return nil })
	if err == nil && j.records+j.Missing > 0 {
		err = fmt.Errorf("%s already holds a session: resume it, or use another folder", j.path)
		return nil, errors.Join(err, j.Close())
	}
	return j, err
}

// Open passes each record of the journal in dir to apply, and changes nothing in the file.
func Open(dir string, apply func(record []byte) error) (*File, error) { return open(dir, 0, apply) }

func open(dir string, flag int, apply func([]byte) error) (*File, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	j := &File{path: filepath.Join(dir, fileName), lock: flock.New(filepath.Join(dir, lockName))}
	f, err := os.OpenFile(j.path, os.O_RDONLY|flag, 0o600)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if err := j.holdLock(); err != nil {
		return nil, err
	}
	if j.Contents, err = Read(f, apply); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", j.path, err), j.Close())
	}
	return j, nil
}

// holdLock takes the lock, and takes it anew if its file was deleted: a lock on a deleted file
// keeps nobody out.
func (j *File) holdLock() error {
	held, _ := j.lock.Stat()
	named, _ := os.Stat(j.lock.Path())
	if j.lock.Locked() && os.SameFile(held, named) {
		return nil
	}
	if err := j.lock.Unlock(); err != nil {
		return err
	}
	locked, err := j.lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("%s is in use by another session", j.path)
	}
	return err
}

// Append adds a record, wholly or not at all, and returns once it is on the disk. It opens the
// file by path each time, so that a journal which was moved or deleted is an error rather than
// a write that nobody will find.
func (j *File) Append(record any) error {
	var body bytes.Buffer
	enc := json.NewEncoder(&body)
	enc.SetEscapeHTML(false) // raw JSON in a record must come back as the same bytes
	if err := enc.Encode(record); err != nil {
		return err
	}
	data := bytes.TrimSpace(body.Bytes())
	var line []byte
	if j.size == 0 {
		line, j.countAt = append(line, header...), countOffset(header)
	}
	line = fmt.Appendf(line, `{"n":%d,"crc":%d,"record":%s}`+"\n", j.records+1, crc32.ChecksumIEEE(data), data)

	f, err := os.OpenFile(j.path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := j.prepare(f); err != nil {
		return err
	}
	if err := j.write(f, line); err != nil {
		if f.Truncate(j.size) == nil {
			_ = j.writeCount(f, j.records) // at worst the next resume warns of a missing record
		}
		return err
	}
	j.size, j.records = j.size+int64(len(line)), j.records+1
	return nil
}

// prepare makes sure that nobody else has written, and drops a torn last line.
func (j *File) prepare(f *os.File) error {
	if err := j.holdLock(); err != nil {
		return err
	}
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if info.Size() != j.size+j.Torn || j.Torn > 0 && endsLine(f, info.Size()) {
		return fmt.Errorf("%s was changed by something other than this session: resume it again", j.path)
	}
	if j.Torn > 0 {
		if err := f.Truncate(j.size); err != nil {
			return err
		}
		j.Torn = 0
	}
	return nil
}

// endsLine tells a torn line from another writer's record of the same length.
func endsLine(f *os.File, size int64) bool {
	var last [1]byte
	_, err := f.ReadAt(last[:], size-1)
	return err == nil && last[0] == '\n'
}

func (j *File) write(f *os.File, line []byte) error {
	if _, err := f.WriteAt(line, j.size); err != nil {
		return err
	}
	return errors.Join(j.writeCount(f, j.records+1), f.Sync())
}

func (j *File) writeCount(f *os.File, records int) error {
	if j.countAt == 0 || records == 0 {
		return nil
	}
	_, err := f.WriteAt(fmt.Appendf(nil, countFormat, records), j.countAt)
	return err
}

// Close releases the lock.
func (j *File) Close() error { return j.lock.Close() }
