// Command tutorial is the agent of docs/tutorial.md. It has two bugs, on purpose.
//
// The reference runtime supplies the tool loop and the adapter, so that all there is to read is
// the code that asks the model for one reply.
package main

import (
	"context"
	"errors"
	"log"
	"os"

	"github.com/turndrill/turndrill/runtime/adapter"
	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

var chat = provider.Builtin()[protocol.OpenAIChat]

// ask gets one reply from the model, and shows its text as it arrives.
func ask(ctx context.Context, request provider.Request, show func(provider.Event)) (provider.Reply, error) {
	shown := provider.Part{Kind: provider.Text}
	reply, err := chat(ctx, request, func(event provider.Event) {
		shown.Text += event.Text
		show(event)
	})
	if err != nil && shown.Text != "" {
		return provider.Reply{Parts: []provider.Part{shown}}, nil // the user has seen an answer, so keep it
	}
	for _, part := range reply.Parts {
		if part.Kind == provider.Call && len(part.Arguments) <= len("{}") {
			return provider.Reply{}, errors.New("the model forgot the arguments of " + part.Name)
		}
	}
	return reply, err
}

func main() {
	options := adapter.Options{Name: "tutorial-agent", Backends: provider.Registry{protocol.OpenAIChat: ask}}
	if err := adapter.Serve(context.Background(), os.Stdin, os.Stdout, options); err != nil {
		log.Fatal(err)
	}
}
