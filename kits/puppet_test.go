package kits

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/turndrill/turndrill/kits/go/turndrill"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"puppet": func() {
		capabilities := turndrill.Native(protocol.CanResume)
		capabilities[protocol.CanSwitch] = protocol.Support(os.Args[1])
		turndrill.Serve(protocol.Declaration{Name: "puppet", Capabilities: capabilities},
			func(s *turndrill.Session) (turndrill.Runtime, error) { return puppet{s}, nil })
	}})
}

// puppet is a runtime that does what each prompt says. Those in testdata do the same.
type puppet struct{ *turndrill.Session }

func (p puppet) State(state *protocol.State) error {
	state.History = []protocol.Message{{Role: protocol.RoleUser, Text: "hi"}}
	state.Trigger = p.Trigger(state.Model)
	return nil
}

func (p puppet) Prompt(ctx context.Context, prompt protocol.Prompt) (none protocol.Outcome, err error) {
	fmt.Println("printed in a prompt")
	switch prompt.Text {
	case "fail":
		return none, errors.New("outer: inner")
	case "refuse":
		return none, turndrill.Refuse("no disk", protocol.Refusal{Type: protocol.RefusedStorage})
	case "late":
		p.Show("waiting")
		<-ctx.Done()
		return protocol.Outcome{Status: protocol.Completed, Text: "ignored the cancel"}, nil
	}
	approval, err := p.Approve(ctx, "f", map[string]int{"n": 1}, "c1")
	if err != nil {
		return none, err
	}
	result, err := p.CallTool(ctx, "f", approval.Arguments, "c1")
	if result.IsError {
		err = errors.New(result.Content)
	}
	if err != nil {
		return none, err
	}
	p.Show("")
	p.Show(result.Content)
	p.Discard()
	return protocol.Outcome{Status: protocol.Completed, Text: p.Settings.Providers[0].Model.ID}, nil
}
