package runtime_test

import (
	"context"
	"fmt"
	"log"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// The primary refuses the key, so the fallback answers. A fake stands in for both.
func Example() {
	fake, err := fakes.Listen("127.0.0.1:0", fakes.Config{Keys: []string{"good"}})
	if err != nil {
		log.Fatal(err)
	}
	defer fake.Close()

	session, err := runtime.Open(protocol.NewSession{Providers: []protocol.Provider{
		{Name: "main", Dialect: protocol.Anthropic, BaseURL: fake.BaseURL(wire.Anthropic), APIKey: "stale", Model: protocol.Model{ID: "a"}},
		{Name: "spare", Dialect: protocol.Gemini, BaseURL: fake.BaseURL(wire.Gemini), APIKey: "good", Model: protocol.Model{ID: "b"}},
	}}, runtime.Host{})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer session.Close()

	outcome, err := session.Prompt(context.Background(), "Hello")
	fmt.Println(outcome.Status, outcome.Provider, outcome.Text, err)
	// Output: completed spare Hello from turndrill. <nil>
}
