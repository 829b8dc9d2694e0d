package fakes

import (
	"compress/gzip"
	"net/http"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
)

// AcceptsGzip reports whether a request names gzip among the encodings that it accepts.
func AcceptsGzip(req *wire.Request) bool {
	return strings.Contains(req.Header.Get("Accept-Encoding"), "gzip")
}

// Compress sends the whole of a stream in gzip, and lands only if the request accepts that. The
// journal holds the frames uncompressed. It must come before anything is sent.
func (d *Delivery) Compress(l Landing) {
	if !d.req.Stream || !AcceptsGzip(d.req) {
		return
	}
	d.pending = &l
	plain := d.w
	zipped := gzip.NewWriter(plain)
	d.Header().Set("Content-Encoding", "gzip")
	d.w = gzipResponse{plain, zipped}
	d.finish()
	_ = zipped.Close() // It fails only if the client has gone.
	d.w = plain
}

type gzipResponse struct {
	http.ResponseWriter
	zipped *gzip.Writer
}

func (r gzipResponse) Write(data []byte) (int, error) { return r.zipped.Write(data) }

// FlushError is what an http.ResponseController calls.
func (r gzipResponse) FlushError() error {
	if err := r.zipped.Flush(); err != nil {
		return err
	}
	return http.NewResponseController(r.ResponseWriter).Flush()
}
