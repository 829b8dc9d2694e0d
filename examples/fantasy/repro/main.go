// A plain client of fantasy, for docs/reproductions.md. Usage: repro anthropic|openai-chat|openai-responses [PROMPT...]
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"regexp"
	"time"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/anthropic"
	"charm.land/fantasy/providers/openai"
)

// request matches the parts of an error that name the request, which differ in each run.
var request = regexp.MustCompile(`POST ".*\(Request-ID: \w+\) |,"request_id":"\w+"`)

type order struct {
	Order string `json:"order"`
	Cents int    `json:"cents"`
}

// refund takes longer for a larger sum.
func refund(_ context.Context, o order, call fantasy.ToolCall) (fantasy.ToolResponse, error) {
	time.Sleep(time.Duration(o.Cents) * time.Millisecond / 10)
	fmt.Println("refund ran:", call.Input)
	return fantasy.NewTextResponse("refunded " + o.Order), nil
}

// showPairs prints each call of a step beside the result that has its place.
func showPairs(step fantasy.StepResult) {
	calls, results := step.Content.ToolCalls(), step.Content.ToolResults()
	if len(calls) > 1 && len(calls) == len(results) {
		for i, call := range calls {
			fmt.Printf("%s %s has the result %v\n", call.ToolCallID, call.Input, results[i].Result)
		}
	}
}

func main() {
	ctx, url := context.Background(), cmp.Or(os.Getenv("FAKES"), "http://127.0.0.1:8787")
	options, id := []openai.Option{openai.WithBaseURL(url + "/v1"), openai.WithAPIKey("sk-dummy-secret-key")}, "a-model"
	if os.Args[1] == "openai-responses" {
		options, id = append(options, openai.WithUseResponsesAPI()), "gpt-5" // fantasy picks the API by the model's id too
	}
	provider, err := openai.New(options...)
	if os.Args[1] == "anthropic" {
		provider, err = anthropic.New(anthropic.WithBaseURL(url), anthropic.WithAPIKey("sk-dummy-secret-key"))
	}
	if err != nil {
		log.Fatal(err)
	}
	model, err := provider.LanguageModel(ctx, id)
	if err != nil {
		log.Fatal(err)
	}
	agent := fantasy.NewAgent(model, fantasy.WithTools(fantasy.NewParallelAgentTool("refund", "Refund an order.", refund)))
	prompts := os.Args[2:]
	if len(prompts) == 0 {
		prompts = []string{"Refund order A-17."}
	}
	var history []fantasy.Message
	for _, prompt := range prompts {
		result, err := agent.Stream(ctx, fantasy.AgentStreamCall{Prompt: prompt, Messages: history})
		if err != nil {
			fmt.Println("error:", request.ReplaceAllString(err.Error(), ""))
			continue
		}
		fmt.Printf("answer (%s): %s\n", result.Response.FinishReason, result.Response.Content.Text())
		history = append(history, fantasy.NewUserMessage(prompt))
		for _, step := range result.Steps {
			showPairs(step)
			history = append(history, step.Messages...)
		}
	}
}
