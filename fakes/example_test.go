package fakes_test

import (
	"fmt"
	"log"
	"net/http"
	"strings"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// A history with a result that answers no call is refused, as OpenAI refuses it.
func ExampleListen() {
	server, err := fakes.Listen("127.0.0.1:0", fakes.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()

	response, err := http.Post(server.BaseURL(wire.OpenAIResponses)+"/responses", "application/json",
		strings.NewReader(`{"model":"m","input":[{"type":"function_call_output","call_id":"call_1","output":"21"}]}`))
	if err == nil {
		defer response.Body.Close()
		fmt.Println(response.StatusCode, server.Journal()[0].Rejection.Message)
	}
	// Output: 400 No tool call found for function call output with call_id call_1.
}
