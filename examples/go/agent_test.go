package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"testing"

	"github.com/turndrill/turndrill/kits/go/turndrill/turndrilltest"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// A test against the fake providers, with no adapter. It fails if they find a defect, whatever it asserts.
func TestACutCallRefundsNothing(t *testing.T) {
	if _, err := exec.LookPath("turndrill"); err != nil && os.Getenv("TURNDRILL") == "" {
		t.Skip("turndrill is not on the PATH")
	}
	fakes := turndrilltest.Start(t, `
rules:
  - reply: {call: {name: refund, arguments: {order: A-17, cents: 1250}}}
    fault: early_end@arguments
`)
	a := newAgent(fakes.BaseURLs[protocol.OpenAIChat], fakes.Key, "")
	refund := protocol.Tool{Name: "refund", Description: "Refund an order.", Parameters: []byte(`{"type":"object","properties":{}}`)}
	a.tools = []tool{{Type: "function", Function: refund}}
	runs := []turndrilltest.ToolRun{}
	a.runTool = func(_ context.Context, name string, arguments json.RawMessage, _ string) (string, error) {
		runs = append(runs, turndrilltest.ToolRun{Name: name, Arguments: arguments})
		return "done", nil
	}

	_, err := a.ask(t.Context(), "gpt-5", "Refund order A-17")
	if !errors.Is(err, errUnfinished) {
		t.Fatalf("got %v, want no whole answer", err)
	}
	fakes.Outcome(turndrilltest.Outcome{Status: protocol.Incomplete, Error: err.Error(), ToolRuns: runs})
}
