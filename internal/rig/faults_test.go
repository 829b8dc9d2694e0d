package rig

import (
	"net/http"
	"testing"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
)

func TestAFaultIsInapplicableOnlyIfTheClientNeverAllowsIt(t *testing.T) {
	for _, c := range []struct {
		fault     string
		encodings []string
		want      bool
	}{
		{"gzip", []string{"identity", ""}, true},
		{"gzip", []string{"identity", "br, gzip"}, false},
		{"gzip", nil, false},
		{"same_index", []string{"identity"}, false},
	} {
		arming, err := chaos.ParseArming(c.fault)
		if err != nil {
			t.Fatal(err)
		}
		primary := &provider{Provider: timeline.Provider{Name: "primary"}}
		faults := placer{placements: []*placement{{Arm: Arm{Arming: arming, Provider: primary.Name}}}}
		for _, encoding := range c.encodings {
			request := &wire.Request{Dialect: wire.OpenAIChat, Stream: true, Tokens: 1, Header: http.Header{"Accept-Encoding": {encoding}}}
			faults.place(primary, request, purpose{}, Answer{})
		}
		if got := faults.deliveries(&timeline.Timeline{})[0]; got.Inapplicable != c.want {
			t.Errorf("%s for a client that accepts %q: %+v", c.fault, c.encodings, got)
		}
	}
}
