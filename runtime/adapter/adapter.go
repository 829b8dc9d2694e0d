// Package adapter serves the runtime over the adapter protocol, so that the harness can drive it.
package adapter

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/sourcegraph/jsonrpc2"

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
	s := &server{opts: opts, sessions: map[string]*session{}}
	lines := &stream{in: json.NewDecoder(in), out: out, ended: make(chan error, 1), closed: make(chan struct{})}
	// The library would log the late result of each tool that timed out.
	conn := jsonrpc2.NewConn(context.WithoutCancel(ctx), lines, s, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	defer conn.Close()
	defer s.shutDown()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-lines.ended:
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
		Policy: protocol.Policy{Summarizes: true}, MaxSessions: maxSessions,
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

// stream carries one message a line. It keeps the end of the input from the connection, which
// would close at once and lose the answers that are still owed.
type stream struct {
	in     *json.Decoder
	out    io.Writer
	ended  chan error
	closed chan struct{}
}

func (s *stream) ReadObject(v any) error {
	err := s.in.Decode(v)
	if err != nil {
		s.ended <- err
		<-s.closed
	}
	return err
}

// WriteObject spares a message the encoder's second pass over it.
func (s *stream) WriteObject(v any) error {
	line, err := v.(json.Marshaler).MarshalJSON()
	if err == nil {
		_, err = s.out.Write(append(line, '\n'))
	}
	return err
}

func (s *stream) Close() error {
	close(s.closed)
	return nil
}
