package fakes

import (
	"compress/gzip"
	"net/http"
	"strings"
)

// Compress sends the whole of a stream in gzip, if the request says that it accepts that. The
// journal holds the frames uncompressed. It must come before anything is sent.
func (d *Delivery) Compress(l Landing) {
	d.pending = &l
	if !d.req.Stream || !strings.Contains(d.req.Header.Get("Accept-Encoding"), "gzip") {
		return
	}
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
