package userfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/natefinch/atomic"
)

// Write replaces a file atomically, so that a kill or a full disk never leaves half of one.
func Write(path string, data []byte) error {
	_, before := os.Stat(path)
	if err := atomic.WriteFile(path, bytes.NewReader(data)); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if errors.Is(before, fs.ErrNotExist) {
		// A new file starts out private, and CI often uploads it as another user.
		return os.Chmod(path, 0o644)
	}
	return nil
}
