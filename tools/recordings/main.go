// Recordings measures how closely the fakes agree with recorded traffic of the real services, and
// whether the reference runtime reads the recorded streams. docs/fakes.md describes its input.
package main

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes"
)

// recording is one line of the input.
type recording struct {
	Source, Path    string
	Headers         map[string]string
	Request         json.RawMessage
	Status          int
	Response        string
	ResponseHeaders map[string]string `json:"response_headers"`
	Binary          []byte            `json:"response_base64"`
}

// exchange is a recording as the fakes decode it.
type exchange struct {
	fakes.Exchange
	source   string
	response []byte
}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: make recordings RECORDINGS=FILE, where FILE is JSON lines, plain or .gz")
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "recordings:", err)
		os.Exit(1)
	}
}

func run(path string, out io.Writer) error {
	exchanges, unrouted, err := load(path)
	if err != nil {
		return err
	}
	if len(exchanges) == 0 {
		return fmt.Errorf("%s has no exchange with a model", path)
	}
	var results tally
	measureRequests(exchanges, &results)
	if err := measureShapes(exchanges, &results); err != nil {
		return err
	}
	measureReference(exchanges, &results)
	fmt.Fprintf(out, "%d exchanges, and %d on paths that the fakes do not serve.\n\n", len(exchanges), unrouted)
	results.write(out)
	return results.verdict()
}

func load(path string) (exchanges []exchange, unrouted int, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = file.Close() }()
	var text io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if text, err = gzip.NewReader(file); err != nil {
			return nil, 0, fmt.Errorf("%s: %w", path, err)
		}
	}
	lines, decoder := json.NewDecoder(text), fakes.NewDecoder()
	for n := 1; ; n++ {
		var r recording
		if err := lines.Decode(&r); errors.Is(err, io.EOF) {
			return exchanges, unrouted, nil
		} else if err != nil {
			return nil, 0, fmt.Errorf("%s, recording %d: %w", path, n, err)
		}
		response := slices.Concat(r.Binary, []byte(r.Response))
		decoded, err := decoder.Decode(fakes.Recording{
			URL: r.Path, Header: header(r.Headers), Body: r.Request,
			Status: r.Status, ResponseHeader: header(r.ResponseHeaders), Response: response,
		})
		if err != nil {
			unrouted++
			continue
		}
		exchanges = append(exchanges, exchange{decoded, r.Source, response})
	}
}

func header(fields map[string]string) http.Header {
	h := http.Header{}
	for name, value := range fields {
		h.Set(name, value)
	}
	return h
}
