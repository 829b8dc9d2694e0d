package fakes

import (
	"cmp"
	"compress/gzip"
	"mime"
	"net/http"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
)

// AcceptsGzip reports whether a request's Accept-Encoding allows gzip, by name or as "*".
func AcceptsGzip(req *wire.Request) bool {
	allowed := map[string]bool{}
	for entry := range strings.SplitSeq(strings.Join(req.Header.Values("Accept-Encoding"), ","), ",") {
		if encoding, params, err := mime.ParseMediaType(entry); err == nil {
			weight, _ := strconv.ParseFloat(cmp.Or(params["q"], "1"), 64)
			allowed[encoding] = weight > 0
		}
	}
	if allows, named := allowed["gzip"]; named {
		return allows
	}
	return allowed["*"]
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
