package fakes_test

import (
	"net/http"
	"testing"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

func TestAcceptsGzip(t *testing.T) {
	for header, want := range map[string]bool{
		"gzip": true, "GZIP": true, "br, gzip;q=0.5": true, "*": true, "identity;q=0, *": true,
		"": false, "identity": false, "gzip;q=0": false, "*, gzip; q=0.0": false, "*;q=0": false, "notgzip": false,
	} {
		if got := fakes.AcceptsGzip(&wire.Request{Header: http.Header{"Accept-Encoding": {header}}}); got != want {
			t.Errorf("%q gave %t", header, got)
		}
	}
}
