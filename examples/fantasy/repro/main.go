// A plain client of fantasy, for docs/reproductions.md. Usage: repro anthropic|openai-chat
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/anthropic"
	"charm.land/fantasy/providers/openai"
)

type order struct {
	Order string `json:"order"`
	Cents int    `json:"cents"`
}

func refund(_ context.Context, _ order, call fantasy.ToolCall) (fantasy.ToolResponse, error) {
	fmt.Println("refund ran:", call.Input)
	return fantasy.NewTextResponse("done"), nil
}

func main() {
	ctx, url := context.Background(), cmp.Or(os.Getenv("FAKES"), "http://127.0.0.1:8787")
	provider, err := openai.New(openai.WithBaseURL(url+"/v1"), openai.WithAPIKey("sk-dummy-secret-key"))
	if os.Args[1] == "anthropic" {
		provider, err = anthropic.New(anthropic.WithBaseURL(url), anthropic.WithAPIKey("sk-dummy-secret-key"))
	}
	if err != nil {
		log.Fatal(err)
	}
	model, err := provider.LanguageModel(ctx, "a-model")
	if err != nil {
		log.Fatal(err)
	}
	agent := fantasy.NewAgent(model, fantasy.WithTools(fantasy.NewAgentTool("refund", "Refund an order.", refund)))
	result, err := agent.Stream(ctx, fantasy.AgentStreamCall{Prompt: "Refund order A-17."})
	if err != nil {
		fmt.Println("error:", err)
		return
	}
	fmt.Printf("answer (%s): %s\n", result.Response.FinishReason, result.Response.Content.Text())
}
