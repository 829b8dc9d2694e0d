package fakes_test

import (
	"strings"
	"testing"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

func TestAResponsesCallWithNoArgumentsEndsWithAnEmptyObject(t *testing.T) {
	const d = wire.OpenAIResponses
	server := start(t, fakes.Config{Respond: replying(call("clock", ""))})
	if body, _ := post(t, server, d, true, envelope(d, true, hi)); !strings.Contains(body, `"arguments":"{}"`) {
		t.Errorf("got %s", body)
	}
}

func TestAResponsesErrorEventIsFollowedByTheFailedResponse(t *testing.T) {
	const d = wire.OpenAIResponses
	arming, err := chaos.ParseArming("overloaded@text")
	if err != nil {
		t.Fatal(err)
	}
	server := start(t, fakes.Config{Respond: func(*wire.Request) fakes.Response {
		return fakes.Response{Reply: wire.Reply{Parts: []wire.Part{text("A reply that is long enough to cut.")}}, Fault: chaos.Sequence(arming)}
	}})
	body, _ := post(t, server, d, true, envelope(d, true, hi))
	if _, after, _ := strings.Cut(body, "event: error\n"); strings.Count(after, "event: response.failed\n") != 1 {
		t.Errorf("got %s", body)
	}
}
