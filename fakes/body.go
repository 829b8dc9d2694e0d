package fakes

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/zstd"
)

var (
	errGone     = errors.New("the client hung up")
	errTooLarge = errors.New("the body is too large")
)

// readBody returns the body uncompressed. The limit holds both before and after that.
func readBody(r *http.Request) ([]byte, error) {
	var body []byte
	var err error
	switch {
	case r.ContentLength > MaxBodyBytes:
		return nil, errTooLarge
	case r.ContentLength >= 0:
		body = make([]byte, r.ContentLength)
		_, err = io.ReadFull(r.Body, body)
	default:
		body, err = readWithinLimit(r.Body)
	}
	encoding := strings.ToLower(r.Header.Get("Content-Encoding"))
	switch {
	case errors.Is(err, errTooLarge):
		return nil, err
	case err != nil:
		return nil, errGone
	case encoding == "" || encoding == "identity":
		return body, nil
	}
	if body, err = uncompress(encoding, bytes.NewReader(body)); err != nil {
		return nil, fmt.Errorf("Content-Encoding %.20q: %w", encoding, err)
	}
	return body, nil
}

func uncompress(encoding string, compressed io.Reader) ([]byte, error) {
	var plain io.Reader
	var err error
	switch encoding {
	case "gzip":
		plain, err = gzip.NewReader(compressed)
	case "deflate":
		plain, err = zlib.NewReader(compressed)
	case "zstd":
		// With a concurrency of one it starts no goroutines, and so needs no closing.
		plain, err = zstd.NewReader(compressed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxBodyBytes))
	default:
		err = errors.New("only gzip, deflate and zstd are supported")
	}
	if err != nil {
		return nil, err
	}
	return readWithinLimit(plain)
}

func readWithinLimit(r io.Reader) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(r, MaxBodyBytes+1))
	if len(body) > MaxBodyBytes {
		return nil, errTooLarge
	}
	return body, err
}
