package sdktest

import (
	"testing"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes/wire"
)

// partial are the faults that leave out something which the clients here demand of the usual response.
var partial = map[string]string{
	"sparse_chunks":     "a candidate in each chunk",
	"slim_ending":       "the output in the last event",
	"llamacpp_overflow": "the param of an error",
	"no_index":          "the index of a call",
	"late_usage":        "the whole usage in message_start",
	"changing_item_ids": "one id for each item",
}

func fails(t *testing.T, with settings, fault chaos.Fault) {
	if got, err := broken(t, with, fault.At(fault.Default)).send(t.Context()); err == nil {
		t.Errorf("the SDK gave %+v and no error", got)
	}
}

// noAnswer is for a fault at which the SDK may give no error, and then gives no stop reason either.
func noAnswer(t *testing.T, with settings, fault chaos.Fault) {
	if !with.stream {
		t.Skip("the client here insists on a choice in a body")
	}
	if got, err := broken(t, with, fault.At(fault.Default)).send(t.Context()); err == nil && got.Stop != "" {
		t.Errorf("the SDK gave %+v", got)
	}
}

func refusalField(t *testing.T, with settings, fault chaos.Fault) {
	if with.stream && with.dialect == wire.OpenAIResponses {
		t.Skip("the client here insists that the deltas of a message are its text")
	}
	got := start(t, with, serving(healthy, fault.At(fault.Default))).mustSend()
	equal(t, "turn", got, turn{Stop: stopWords[with.dialect][wire.StopEnd]}, butUsage)
}

func failedStop(t *testing.T, with settings, fault chaos.Fault) {
	words := map[wire.Dialect]string{
		wire.OpenAIChat: "error", wire.Gemini: "MALFORMED_FUNCTION_CALL", wire.Bedrock: "malformed_model_output",
	}
	equal(t, "stop", start(t, with, serving(healthy, fault.At(fault.Default))).mustSend().Stop, words[with.dialect])
}

func blankAnswer(t *testing.T, with settings, fault chaos.Fault) {
	got := start(t, with, serving(healthy, fault.At(fault.Default))).mustSend()
	equal(t, "turn", got, turn{Text: "\n\n", Stop: stopWords[with.dialect][wire.StopEnd]}, butUsage)
}
