package fakes_test

import (
	"testing"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

func TestOnlyAVendorThatSendsAnEmptyListOfCallsTakesItBack(t *testing.T) {
	const d = wire.OpenAIChat
	for quirk, refused := range map[wire.Quirk]bool{"": true, wire.EmptyFields: false} {
		server := start(t, fakes.Config{Respond: func(*wire.Request) fakes.Response {
			return fakes.Response{Reply: wire.Reply{Parts: []wire.Part{text("Hello.")}, Quirk: quirk}}
		}})
		post(t, server, d, true, envelope(d, true, hi))
		_, second := post(t, server, d, true, envelope(d, true, hi, `{"role":"assistant","content":"Hello.","tool_calls":[]}`, hi))
		if (second.Rejection != nil) != refused {
			t.Errorf("with quirk %q the rejection is %v", quirk, second.Rejection)
		}
	}
}
