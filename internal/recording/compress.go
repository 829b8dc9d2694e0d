package recording

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

// uncompress undoes the Content-Encoding of both bodies. room is how many more bytes that may give.
func (e *Entry) uncompress(room *int) error {
	for _, side := range []struct {
		body   *[]byte
		header http.Header
	}{{&e.Body, e.Header}, {&e.Response, e.ResponseHeader}} {
		// Many recorders keep the header on a body that they have uncompressed.
		encoding := strings.ToLower(strings.TrimSpace(side.header.Get("Content-Encoding")))
		if encoding == "" || encoding == "identity" || utf8.Valid(*side.body) {
			continue
		}
		plain, err := expand(encoding, *side.body, *room+1)
		if *room -= len(plain); *room < 0 {
			return fmt.Errorf("its bodies are over the limit of %d MB once uncompressed", MaxBytes>>20)
		}
		// A response that was cut short gives what came before the cut.
		if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			e.Unreadable = fmt.Sprintf("a body cannot be read as %.40q: %v", encoding, err)
		}
		*side.body = plain
	}
	return nil
}

func expand(encoding string, body []byte, most int) ([]byte, error) {
	var r io.Reader
	var err error
	switch packed := bytes.NewReader(body); encoding {
	case "gzip", "x-gzip":
		r, err = gzip.NewReader(packed)
	case "deflate":
		r, err = zlib.NewReader(packed)
	case "br":
		r = brotli.NewReader(packed)
	case "zstd":
		// With a concurrency of 1 it starts no goroutine, and so needs no closing.
		r, err = zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxBytes))
	default:
		err = errors.ErrUnsupported
	}
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, int64(most)))
}
