package reports

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/turndrill/turndrill/internal/inert"
	"github.com/turndrill/turndrill/internal/userfile"
)

const trafficDir = "traffic"

// byteOrderMark makes a browser read a file as UTF-8 when the server of a CI artifact names no charset.
const byteOrderMark = "\uFEFF"

var (
	// A usual id maps to a name one to one, also where file names ignore case. Its
	// slash becomes an underscore, which rules out Windows' device names.
	usualID      = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*/[a-z0-9/-]+$`)
	unsafeInName = regexp.MustCompile(`[^a-z0-9-]+`)
)

// maxNameBytes leaves room for the folder within Windows' 260 characters.
const maxNameBytes = 120

func trafficName(id string) string {
	if usualID.MatchString(id) && len(id) <= maxNameBytes {
		return strings.ReplaceAll(id, "/", "_") + ".txt"
	}
	name := unsafeInName.ReplaceAllString(strings.ToLower(id), "_")
	return fmt.Sprintf("case_%.*s.%.6x.txt", maxNameBytes-20, name, sha256.Sum256([]byte(id)))
}

// trafficHeader marks a file as ours. It holds the name, so that a copy the user made is not.
func trafficHeader(name string) string { return "# turndrill traffic " + name + "\n" }

func (r *Report) writeTraffic(dir string) error {
	written := map[string]bool{}
	for _, c := range r.Cases {
		if len(c.Traffic) == 0 {
			continue
		}
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
		name := trafficName(c.ID)
		if err := userfile.Write(filepath.Join(dir, name), c.trafficText()); err != nil {
			return err
		}
		written[name] = true
	}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); !written[entry.Name()] && entry.Type().IsRegular() && isTraffic(path) {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}

func isTraffic(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	header := trafficHeader(filepath.Base(path))
	start := make([]byte, len(header))
	_, err = io.ReadFull(unicode.UTF8BOM.NewDecoder().Reader(file), start)
	return err == nil && string(start) == header
}

// requestNumber is that of c.Traffic[i]. A report that gives no numbers holds the first requests, in order.
func (c Case) requestNumber(i int) int { return cmp.Or(c.Traffic[i].Number, i+1) }

func (c Case) trafficText() []byte {
	out := bytes.NewBufferString(byteOrderMark + trafficHeader(trafficName(c.ID)))
	write := func(lines ...string) {
		for _, line := range lines {
			out.WriteString(inert.Log(inert.Line(line)) + "\n")
		}
	}
	write(fmt.Sprintf("# %s: %s", c.ID, c.Verdict))
	for i, exchange := range c.Traffic {
		write("", fmt.Sprintf("=== request %d, to %s", c.requestNumber(i), exchange.Provider))
		write(inert.Lines(exchange.Request)...)
		status := "no status"
		if exchange.Status != 0 {
			status = fmt.Sprintf("status %d", exchange.Status)
		}
		write("", fmt.Sprintf("=== response %d: %s, %s", c.requestNumber(i), status, plural(len(exchange.Frames), "frame")))
		if exchange.Fault != "" {
			write(fmt.Sprintf("=== fault after %s: %s", plural(exchange.FramesBeforeFault, "frame"), exchange.Fault))
		}
		for j, frame := range exchange.Frames {
			// A frame's line ends are evidence, so carriage returns and blank lines are shown.
			write(fmt.Sprintf("--- frame %d", j+1))
			write(strings.Split(strings.TrimSuffix(frame, "\n"), "\n")...)
		}
	}
	return out.Bytes()
}
