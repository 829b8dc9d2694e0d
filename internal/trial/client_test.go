package trial_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// client is a whole driver: a small Chat client that runs inside the test. Its fields turn on habits and bugs.
type client struct {
	traits driver.Traits
	// sleepsThroughCancel lets a wait run out before it looks for a cancel.
	sleepsThroughCancel bool
	// closesAtLimit asks for a last answer, with no tools, when its steps have run out.
	closesAtLimit  bool
	runsToolsTwice bool
	// toolPrefix goes before each tool's name on the wire, and asksForTitle sends a side request first.
	toolPrefix   string
	asksForTitle bool
}

func (c client) Declaration() protocol.Declaration {
	return protocol.Declaration{
		Name: "client", Dialects: []protocol.Dialect{protocol.OpenAIChat},
		Capabilities: map[protocol.Capability]protocol.Support{
			protocol.CanRetry: protocol.Native, protocol.CanCancel: protocol.Native,
		},
	}
}

func (c client) Traits() driver.Traits { return c.traits }

func (c client) Open(_ context.Context, opening driver.Opening) (driver.Session, error) {
	system := message{Role: "system", Content: opening.Params.System}
	return &chat{client: c, Opening: opening, history: []message{system}, cancels: make(chan struct{}, 1)}, nil
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
	CallID  string `json:"tool_call_id,omitempty"`
	Calls   []struct {
		ID       string `json:"id"`
		Type     string `json:"type"`
		Function struct {
			Name      string `json:"name"`
			Arguments string `json:"arguments"`
		} `json:"function"`
	} `json:"tool_calls,omitempty"`
}

type chat struct {
	client
	driver.Opening
	history []message
	cancels chan struct{}
}

var errCancelled = errors.New("cancelled")

func (c *chat) Close() error { return nil }

func (c *chat) Cancel(context.Context) error {
	c.cancels <- struct{}{}
	return nil
}

func (c *chat) Prompt(ctx context.Context, prompt protocol.Prompt, answered func(protocol.Outcome)) error {
	text, err := c.work(ctx, prompt.Text)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errCancelled):
		answered(protocol.Outcome{Status: protocol.Cancelled})
	case err != nil:
		answered(protocol.Outcome{Status: protocol.Failed, Error: &protocol.Error{Message: err.Error()}})
	default:
		answered(protocol.Outcome{Status: protocol.Completed, Text: text})
	}
	return nil
}

func (c *chat) work(ctx context.Context, text string) (string, error) {
	c.history = append(c.history, message{Role: "user", Content: text})
	if c.asksForTitle {
		title := []message{{Role: "system", Content: "Write a title."}, {Role: "user", Content: text}}
		if _, err := c.ask(ctx, title, nil); err != nil {
			return "", err
		}
	}
	for step := 0; ; step++ {
		var tools []any
		for _, tool := range c.Params.Tools {
			tool.Name = c.toolPrefix + tool.Name
			tools = append(tools, map[string]any{"type": "function", "function": tool})
		}
		if c.closesAtLimit && step == c.Params.MaxSteps {
			tools = nil
		}
		reply, err := c.ask(ctx, c.history, tools)
		if err != nil {
			return "", err
		}
		if c.history = append(c.history, reply); len(reply.Calls) == 0 {
			return reply.Content, nil
		}
		for _, call := range reply.Calls {
			hosted := protocol.ToolCall{Name: call.Function.Name[len(c.toolPrefix):], Arguments: []byte(call.Function.Arguments)}
			if c.runsToolsTwice {
				c.Host.Tool(ctx, hosted)()
			}
			c.history = append(c.history, message{Role: "tool", CallID: call.ID, Content: c.Host.Tool(ctx, hosted)().Content})
		}
	}
}

// ask gets one reply. It tries again only if the provider says how long to wait.
func (c *chat) ask(ctx context.Context, messages []message, tools []any) (message, error) {
	provider := c.Params.Providers[0]
	fields := map[string]any{"model": provider.Model.ID, "messages": messages}
	if tools != nil {
		fields["tools"] = tools
	}
	body, _ := json.Marshal(fields)
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, provider.BaseURL+"/chat/completions", bytes.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+provider.APIKey)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return message{}, err
	}
	defer response.Body.Close()
	body, _ = io.ReadAll(response.Body)
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		if err := c.wait(ctx, time.Duration(seconds)*time.Second); err != nil {
			return message{}, err
		}
		return c.ask(ctx, messages, tools)
	}
	var reply struct{ Choices []struct{ Message message } }
	if json.Unmarshal(body, &reply) != nil || len(reply.Choices) == 0 {
		return message{}, errors.New(response.Status)
	}
	return reply.Choices[0].Message, nil
}

func (c *chat) wait(ctx context.Context, d time.Duration) error {
	cancels := c.cancels
	if c.sleepsThroughCancel {
		cancels = nil
	}
	select {
	case <-cancels:
		return errCancelled
	case <-ctx.Done():
	case <-time.After(d):
	}
	if len(c.cancels) > 0 {
		<-c.cancels
		return errCancelled
	}
	return nil
}
