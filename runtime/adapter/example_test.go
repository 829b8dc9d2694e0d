package adapter_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/turndrill/turndrill/runtime/adapter"
	"github.com/turndrill/turndrill/runtime/provider"
)

// A program serves a backend of its own beside the built-in ones. A real one passes os.Stdin.
func ExampleServe() {
	backends := provider.Builtin()
	backends["echo"] = func(_ context.Context, req provider.Request, _ func(provider.Event)) (provider.Reply, error) {
		last := req.Messages[len(req.Messages)-1]
		return provider.Reply{Parts: []provider.Part{{Kind: provider.Text, Text: last.Text()}}, InputTokens: 1}, nil
	}

	in, out := harness(
		`{"jsonrpc":"2.0","id":1,"method":"session/new","params":{"session":"s","providers":[{"name":"mine","dialect":"echo","model":{"id":"m"}}]}}`,
		`{"jsonrpc":"2.0","id":2,"method":"session/prompt","params":{"session":"s","text":"hello"}}`,
	)
	if err := adapter.Serve(context.Background(), in, out, adapter.Options{Name: "mine", Backends: backends}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"jsonrpc":"2.0","id":1,"result":{}}
	// {"jsonrpc":"2.0","method":"session/event","params":{"session":"s","type":"text","text":"hello"}}
	// {"jsonrpc":"2.0","id":2,"result":{"status":"completed","text":"hello","provider":"mine","model":"m"}}
}

// harness sends each request once the one before is answered, and prints what comes back.
func harness(requests ...string) (io.Reader, io.Writer) {
	in, send := io.Pipe()
	answered := make(chan struct{})
	go func() {
		defer send.Close()
		for _, request := range requests {
			fmt.Fprintln(send, request)
			<-answered
		}
	}()
	return in, printer(answered)
}

type printer chan struct{}

func (p printer) Write(line []byte) (int, error) {
	n, err := os.Stdout.Write(line)
	if bytes.Contains(line, []byte(`"result"`)) {
		p <- struct{}{}
	}
	return n, err
}
