// Package adapter serves the runtime over the adapter protocol, so that the harness can drive it.
package adapter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

const maxSessions = 256

// Options says what is served. The zero value serves the reference runtime.
type Options struct {
	// Name and Version identify the subject in reports.
	Name, Version string
	// Backends defaults to provider.Builtin. The dialects that it has are the ones declared.
	Backends provider.Registry
}

// Serve answers the messages on in until it ends or ctx does, and then closes every session.
// The end of in is not an error.
func Serve(ctx context.Context, in io.Reader, out io.Writer, opts Options) error {
	if opts.Backends == nil {
		opts.Backends = provider.Builtin()
	}
	s := &server{opts: opts, conn: &conn{out: out}, sessions: map[string]*session{}}
	ended := make(chan error, 1)
	go func() { ended <- s.conn.read(in, func(req request) { s.handle(context.WithoutCancel(ctx), req) }) }()
	defer s.shutDown()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-ended:
		if errors.Is(err, io.EOF) {
			return nil
		}
		return fmt.Errorf("the input is not JSON-RPC 2.0: %w", err)
	}
}

func (o Options) declaration() protocol.Declaration {
	d := protocol.Declaration{
		ProtocolVersion: protocol.Version, Name: cmp.Or(o.Name, "reference"), Version: o.Version,
		Dialects: []protocol.Dialect{}, Capabilities: map[protocol.Capability]protocol.Support{},
		Policy: protocol.Policy{Summarizes: true, RecoversFrom: protocol.Mishaps()}, MaxSessions: maxSessions,
	}
	for _, dialect := range protocol.Dialects() {
		if o.Backends[dialect] != nil {
			d.Dialects = append(d.Dialects, dialect)
		}
	}
	for _, capability := range protocol.Capabilities() {
		d.Capabilities[capability] = protocol.Native
	}
	return d
}
