package fakes_test

import (
	"strings"
	"testing"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

func TestTheLimitOnAStringDoesNotMoveAsTheHistoryGrows(t *testing.T) {
	long := wire.Message{Role: wire.User, Parts: []wire.Part{text(strings.Repeat("x", 200_000))}}
	for _, tokens := range []int{50_100, 50_900} {
		request := &wire.Request{Dialect: wire.OpenAIChat, Messages: []wire.Message{long}, Tokens: tokens}
		e := fakes.ErrorFor(wire.OpenAIChat, wire.LongString, wire.Facts{Request: request, Limit: 42_000})
		if !strings.Contains(e.Message, "maximum length 126000, but got a string with length 200000") {
			t.Errorf("at %d tokens: %s", tokens, e.Message)
		}
	}
}
