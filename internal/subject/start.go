package subject

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/turndrill/turndrill/internal/buildinfo"
	"github.com/turndrill/turndrill/internal/proc"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// startProcess returns a process that has answered initialize, or an error that names the likely cause.
func (p *Pool) startProcess(ctx context.Context, serial int, limit time.Duration) (*process, protocol.Declaration, error) {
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
	declaration, err := process.initialize(ctx, limit)
	if err != nil {
		_ = process.kill("failed to initialize")
		return nil, none, fmt.Errorf("%w%s", err, showStderr(process.stderr.String()))
	}
	return process, declaration, nil
}

func (p *process) initialize(ctx context.Context, limit time.Duration) (protocol.Declaration, error) {
	var answer json.RawMessage
	err := p.doOrKill(ctx, limit, &call{
		method: protocol.MethodInitialize,
		params: protocol.InitializeParams{ProtocolVersion: protocol.Version, HarnessVersion: buildinfo.Version()},
		accept: func(result json.RawMessage) error { answer = result; return nil },
	})
	if err != nil {
		return protocol.Declaration{}, fmt.Errorf("%w%s", err, initializeHint(err))
	}
	return parseDeclaration(answer)
}

func initializeHint(err error) string {
	if _, refused := errors.AsType[*RPCError](err); refused {
		return "\nit refused initialize, so it may be a JSON-RPC server of another kind"
	}
	lost, ok := errors.AsType[*Lost](err)
	switch {
	case !ok || lost.Violation:
		return ""
	case strings.Contains(lost.Cause, errUnanswered.Error()):
		return "\nit may not flush stdout after each line, may wait for the end of stdin, " +
			"may still be compiling (build it first), or may not be an adapter"
	}
	return "\nit ended before it answered initialize: it failed to load, or is not an adapter, which serves until stdin ends"
}
