// Package userfile turns a file as an editor saved it into plain text.
package userfile

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is far above any script, drill, feature or baseline that a person writes.
const MaxBytes = 4 << 20

// Read returns the text of the file at path.
func Read(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return Decode(path, file)
}

// Decode returns UTF-8 text with LF line ends and no byte-order mark. Errors start with name.
func Decode(name string, r io.Reader) (string, error) {
	raw, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	if len(raw) > MaxBytes {
		return "", fmt.Errorf("%s: larger than the limit of %d MB", name, MaxBytes>>20)
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded))
	if at := strings.IndexAny(text, "\x00\uFFFD"); at >= 0 {
		return "", fmt.Errorf("%s:%d: not UTF-8 text; save the file as UTF-8", name, 1+strings.Count(text[:at], "\n"))
	}
	return text, nil
}
