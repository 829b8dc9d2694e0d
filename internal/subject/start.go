package subject

import (
	"context"
	"errors"
	"fmt"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/turndrill/turndrill/internal/buildinfo"
	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/proc"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// startProcess returns a process that has answered initialize, or an error that names the likely cause.
func (p *Pool) startProcess(ctx context.Context, serial int) (*process, protocol.Declaration, error) {
	var none protocol.Declaration
	select {
	case p.starting <- struct{}{}:
		defer func() { <-p.starting }()
	case <-ctx.Done():
		return nil, none, ctx.Err()
	}
	process, err := launch(serial, p.opts, p.env.With())
	if err != nil {
		name := p.opts.Command[0]
		return nil, none, fmt.Errorf("cannot start the subject: %w%s", err, proc.LaunchHint(name, err))
	}
	declaration, err := process.initialize(ctx)
	if err != nil {
		_ = process.kill("failed to initialize")
		return nil, none, fmt.Errorf("%w%s", err, showStderr(process.stderr.String()))
	}
	return process, declaration, nil
}

func (p *process) initialize(ctx context.Context) (protocol.Declaration, error) {
	var answer json.RawMessage
	if p.serial == 1 && p.opts.Waiting != nil {
		limit := p.opts.scaled(startLimit)
		notice := time.AfterFunc(p.opts.scaled(slowStart), func() { p.opts.Waiting(limit) })
		defer notice.Stop()
	}
	err := p.doWithin(ctx, startLimit, &call{
		method: protocol.MethodInitialize,
		params: protocol.InitializeParams{ProtocolVersion: protocol.Version, HarnessVersion: buildinfo.Version()},
		accept: func(result json.RawMessage) error { answer = result; return nil },
	})
	if _, silent := errors.AsType[*driver.TimedOut](err); silent {
		return protocol.Declaration{}, fmt.Errorf("%w\n%s", p.killHung(err), silenceHint)
	}
	if err != nil {
		return protocol.Declaration{}, fmt.Errorf("%w%s", err, initializeHint(err))
	}
	declaration, err := parseDeclaration(answer)
	if err != nil {
		return declaration, declarationError{err}
	}
	p.declared = answer
	return declaration, nil
}

const silenceHint = "it may not flush stdout after each line, may wait for the end of stdin, " +
	"may still be compiling (build it first), or may not be an adapter"

func initializeHint(err error) string {
	if _, refused := errors.AsType[*driver.Refused](err); refused {
		return "\nit refused initialize, so it may be a JSON-RPC server of another kind"
	}
	if lost, ok := errors.AsType[*driver.Lost](err); !ok || lost.Violation {
		return ""
	}
	return "\nit ended before it answered initialize: it failed to load, or is not an adapter, which serves until stdin ends"
}
