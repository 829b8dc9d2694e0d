// Package journal keeps JSON records in a versioned, append-only, locked file.
//
// The first line states the format. Each later line holds one record and its checksum, and is
// written by one system call, so a killed process leaves at worst a last line with no newline.
package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const (
	fileName = "history.jsonl"
	lockName = "history.lock"
	format   = 1
)

var header = fmt.Appendf(nil, `{"turndrill_history":%d}`+"\n", format)

// File is a journal that this process alone may write.
type File struct {
	path string
	lock *flock.Flock
	// size is where the last whole line ends.
	size int64
}

// Create starts a journal in dir. It never replaces one.
func Create(dir string) (*File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	j, err := acquire(dir)
	if err != nil {
		return nil, err
	}
	f, err := os.OpenFile(j.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		err = fmt.Errorf("%s already holds a session: resume it, or use another folder", j.path)
	}
	if err == nil {
		err = f.Close()
	}
	if err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

// Open passes each record of the journal in dir to apply, and changes nothing in the file.
// torn reports that a last, unfinished line was left out; the next Append overwrites it.
func Open(dir string, apply func(record []byte) error) (j *File, torn bool, err error) {
	f, err := os.Open(filepath.Join(dir, fileName))
	if err != nil {
		return nil, false, err
	}
	defer f.Close()
	if j, err = acquire(dir); err != nil {
		return nil, false, err
	}
	if j.size, torn, err = Read(f, apply); err != nil {
		return nil, false, errors.Join(fmt.Errorf("%s: %w", j.path, err), j.Close())
	}
	return j, torn, nil
}

func acquire(dir string) (*File, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	j := &File{path: filepath.Join(dir, fileName), lock: flock.New(filepath.Join(dir, lockName))}
	locked, err := j.lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("%s is in use by another session", j.path)
	}
	return j, err
}

// Read passes each record of r to apply, and returns the length of the whole lines.
func Read(r io.Reader, apply func(record []byte) error) (size int64, torn bool, err error) {
	lines := bufio.NewReader(r)
	for number := 1; ; number++ {
		line, err := lines.ReadBytes('\n')
		switch {
		case errors.Is(err, io.EOF) && (number > 1 || bytes.HasPrefix(header, line)):
			return size, len(line) > 0, nil
		case errors.Is(err, io.EOF):
			err = errors.Join(checkHeader(line), errors.New("its first line is unfinished"))
		case err == nil && number == 1:
			err = checkHeader(line)
		case err == nil:
			if err = readRecord(line, apply); err != nil {
				err = fmt.Errorf("line %d is damaged: %w", number, err)
			}
		}
		if err != nil {
			return 0, false, err
		}
		size += int64(len(line))
	}
}

func checkHeader(line []byte) error {
	var h struct {
		Format int `json:"turndrill_history"`
	}
	// An editor may have added a byte-order mark.
	if err := json.Unmarshal(bytes.TrimPrefix(line, []byte("\ufeff")), &h); err != nil || h.Format < 1 {
		return errors.New("line 1 is damaged, or this is not a history file")
	}
	if h.Format > format {
		return fmt.Errorf("its format, %d, is newer than %d, the latest that this version reads", h.Format, format)
	}
	return nil
}

func readRecord(line []byte, apply func([]byte) error) error {
	var l struct {
		CRC    uint32          `json:"crc"`
		Record json.RawMessage `json:"record"`
	}
	if err := json.Unmarshal(line, &l); err != nil {
		return err
	}
	if l.Record == nil || crc32.ChecksumIEEE(l.Record) != l.CRC {
		return errors.New("the checksum does not match")
	}
	return apply(l.Record)
}

// Append adds a record, wholly or not at all. It opens the file by path each time, so that a
// journal which was moved or deleted is an error rather than a write that nobody will find.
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
		line = append(line, header...)
	}
	line = fmt.Appendf(line, `{"crc":%d,"record":%s}`+"\n", crc32.ChecksumIEEE(data), data)

	f, err := os.OpenFile(j.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err = j.dropTornTail(f); err == nil {
		_, err = f.WriteAt(line, j.size)
	}
	if err = errors.Join(err, f.Close()); err == nil {
		j.size += int64(len(line))
	}
	return err
}

func (j *File) dropTornTail(f *os.File) error {
	info, err := f.Stat()
	switch {
	case err != nil:
		return err
	case info.Size() < j.size:
		return fmt.Errorf("%s has shrunk since it was last written", j.path)
	case info.Size() > j.size:
		return f.Truncate(j.size)
	}
	return nil
}

// Close releases the lock.
func (j *File) Close() error { return j.lock.Close() }
