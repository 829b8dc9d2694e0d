// Package recording reads files of recorded HTTP traffic: HAR, the cassettes of vcrpy, go-vcr and
// Ruby's VCR, and turndrill's own journals, reports and traffic files.
package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/userfile"
)

const (
	// MaxBytes is the limit on a file, and again on all of its bodies once they are uncompressed.
	MaxBytes = 64 << 20
	// The YAML library takes some hundreds of bytes for each value, and the JSON one far fewer.
	maxYAMLValues = 1_000_000
	maxJSONValues = 8_000_000
)

// Recording is the traffic of one program, in the order of its requests.
type Recording struct {
	// Part names it within its file, if the file holds several.
	Part    string
	Entries []Entry
}

// Entry is one exchange.
type Entry struct {
	fakes.Recording
	// Unreadable says why the exchange cannot be judged, as when the recorder left out a body.
	Unreadable string
	// Provider is set where the URL does not tell one provider from another.
	Provider string
	// Injected is the fault that turndrill itself put into the response, if any.
	Injected string
}

var errUnknownFormat = errors.New("not a HAR file, a VCR cassette, or a journal, report or traffic file of turndrill's")

// Read reads the file at path, whose content tells its format. Errors start with the path.
func Read(path string) ([]Recording, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	recordings, err := parse(path, text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	room := MaxBytes
	for _, r := range recordings {
		for i := range r.Entries {
			if err := r.Entries[i].uncompress(&room); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		}
	}
	return recordings, nil
}

// CheckSize refuses a file that is over the limit, without reading it.
func CheckSize(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return fmt.Errorf("%s is a folder; name the files in it", path)
	case info.Size() > MaxBytes:
		return tooLarge(path)
	}
	return nil
}

func tooLarge(path string) error {
	return fmt.Errorf("%s: larger than the limit of %d MB; record only the provider's traffic, or split the file", path,
		MaxBytes>>20)
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	// A pipe has no size to check beforehand.
	limited := &io.LimitedReader{R: file, N: MaxBytes + 1}
	var text strings.Builder
	decoded := transform.NewReader(limited, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	if _, err := io.Copy(&text, decoded); err != nil {
		return "", err
	}
	if limited.N == 0 {
		return "", tooLarge(path)
	}
	return strings.ReplaceAll(text.String(), "\r\n", "\n"), nil
}

func parse(path, text string) ([]Recording, error) {
	if strings.HasPrefix(text, trafficHeader) {
		return []Recording{{Entries: readTrafficFile(text)}}, nil
	}
	isJSON, most := strings.HasPrefix(strings.TrimSpace(text), "{"), maxYAMLValues
	if isJSON {
		most = maxJSONValues
	}
	if values, _ := userfile.CountValues(text, most); values > most {
		return nil, fmt.Errorf("over the limit of %d values; split the file", most)
	}
	if !isJSON {
		entries, err := readYAMLCassette(text)
		return []Recording{{Entries: entries}}, err
	}
	var file struct {
		Log              *struct{ Entries []json.RawMessage }
		Exchanges, Cases json.RawMessage
	}
	var entries []Entry
	err := json.Unmarshal([]byte(text), &file)
	if syntax, broken := errors.AsType[*json.SyntaxError](err); broken {
		return nil, fmt.Errorf("line %d is not valid JSON: %w", 1+strings.Count(text[:syntax.Offset], "\n"), err)
	}
	switch {
	case err != nil:
		err = errUnknownFormat
	case file.Log != nil:
		entries = readHAR(file.Log.Entries)
	case file.Exchanges != nil:
		entries, err = readJournal(file.Exchanges)
	case file.Cases != nil:
		return readReport(path)
	default:
		entries, err = readJSONCassette(text)
	}
	return []Recording{{Entries: entries}}, err
}
