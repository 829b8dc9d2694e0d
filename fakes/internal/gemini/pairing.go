package gemini

import (
	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

const countMismatch = "Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn."

func count(message wire.Message, kind wire.Kind) int {
	n := 0
	for _, part := range message.Parts {
		if part.Kind == kind {
			n++
		}
	}
	return n
}

// checkPairing goes by count, as the API does. Model contents in a row are one turn, since the
// SDKs record each streamed chunk as a content.
func checkPairing(messages []wire.Message, together bool) *dialect.Refusal {
	open, sawUser, answering := 0, false, false
	for _, message := range messages {
		calls, results := count(message, wire.Call), count(message, wire.Result)
		switch {
		case calls > 0 && (!sawUser || message.Role == wire.User):
			return refuse(dialect.Pairing, "Please ensure that function call turn comes immediately after a user turn or after a function response turn.")
		case results > 0 && open == 0:
			return refuse(dialect.Pairing, "Please ensure that function response turn comes immediately after a function call turn.")
		case message.Role == wire.Assistant && results == 0 && !answering:
			open += calls
		case results > open, results < open && (together || results == 0):
			return refuse(dialect.Pairing, countMismatch)
		default:
			open -= results
			sawUser, answering = true, open > 0
		}
	}
	if open > 0 {
		return refuse(dialect.Pairing, countMismatch)
	}
	return nil
}
