package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

var errUnfinished = errors.New("no whole answer")

// agent is a tiny agent for OpenAI's Chat API, which stands in for your own runtime.
type agent struct {
	url, key string
	tools    []tool
	runTool  func(ctx context.Context, name string, arguments json.RawMessage, id string) (string, error)
	show     func(text string)
	maxSteps int
	history  []message
}

type tool struct {
	Type     string `json:"type"`
	Function any    `json:"function"`
}

type message struct {
	Role      string `json:"role"`
	Content   string `json:"content"`
	Reasoning string `json:"reasoning_content,omitempty"`
	Calls     []call `json:"tool_calls,omitempty"`
	CallID    string `json:"tool_call_id,omitempty"`
}

type call struct {
	Index    int    `json:"index,omitempty"`
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	// Extra holds Google's signature, which it wants back.
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

func newAgent(baseURL, key, system string) *agent {
	a := &agent{url: baseURL + "/chat/completions", key: key, show: func(string) {}, maxSteps: 20}
	if system != "" {
		a.history = []message{{Role: "system", Content: system}}
	}
	return a
}

func (a *agent) ask(ctx context.Context, model, text string) (string, error) {
	a.history = append(a.history, message{Role: "user", Content: text})
	for range a.maxSteps {
		reply, err := a.reply(ctx, model)
		if err != nil {
			return "", err
		}
		if a.history = append(a.history, reply); len(reply.Calls) == 0 {
			return reply.Content, nil
		}
		for i, c := range reply.Calls {
			content, err := a.run(ctx, &reply.Calls[i])
			if err != nil {
				content = "Error: " + err.Error()
			}
			a.history = append(a.history, message{Role: "tool", CallID: c.ID, Content: content})
		}
	}
	return "", fmt.Errorf("%w: too many steps", errUnfinished)
}

func (a *agent) run(ctx context.Context, c *call) (string, error) {
	arguments := json.RawMessage(cmp.Or(c.Function.Arguments, "{}"))
	if !json.Valid(arguments) {
		c.Function.Arguments = "{}" // some providers refuse a history that holds them
		return "", errors.New("the arguments are not JSON")
	}
	return a.runTool(ctx, c.Function.Name, arguments, c.ID)
}

func (a *agent) reply(ctx context.Context, model string) (message, error) {
	body, err := json.Marshal(map[string]any{"model": model, "messages": a.history, "tools": a.tools, "stream": true})
	if err != nil {
		return message{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, a.url, bytes.NewReader(body))
	if err != nil {
		return message{}, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + a.key}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return message{}, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		said, _ := io.ReadAll(response.Body)
		// Gateways quote a key that they refuse.
		return message{}, fmt.Errorf("%s: %s", response.Status, strings.ReplaceAll(string(said), a.key, "[key]"))
	}
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, 16<<20) // one frame can hold a whole answer
	return a.read(lines)
}

func (a *agent) read(lines *bufio.Scanner) (message, error) {
	reply, reason, byIndex := message{Role: "assistant"}, "", map[int]int{}
	for data := ""; strings.TrimSpace(data) != "[DONE]" && lines.Scan(); {
		if rest, ok := strings.CutPrefix(lines.Text(), "data:"); ok {
			data += rest
		}
		if lines.Text() != "" || data == "" {
			continue // a blank line ends an event
		}
		var chunk struct {
			Error   *struct{ Message string }
			Choices []struct {
				Delta  message
				Reason string `json:"finish_reason"`
			}
		}
		if err := json.Unmarshal([]byte(data), &chunk); err != nil {
			return reply, err
		}
		if data = ""; chunk.Error != nil {
			return reply, errors.New(chunk.Error.Message)
		}
		for _, choice := range chunk.Choices {
			a.show(choice.Delta.Content)
			reply.add(choice.Delta, byIndex)
			reason = cmp.Or(choice.Reason, reason)
		}
	}
	if (reason != "stop" && reason != "tool_calls") || (strings.TrimSpace(reply.Content) == "" && reply.Calls == nil) {
		return reply, cmp.Or(lines.Err(), fmt.Errorf("%w (finish reason: %q)", errUnfinished, reason))
	}
	return reply, nil
}

func (m *message) add(delta message, byIndex map[int]int) {
	m.Content += delta.Content
	m.Reasoning += delta.Reasoning
	for _, piece := range delta.Calls {
		// A new index or id starts a call. Vendors do not agree on how to number them.
		if at, ok := byIndex[piece.Index]; ok && (piece.ID == "" || piece.ID == m.Calls[at].ID) {
			function, more := &m.Calls[at].Function, piece.Function.Arguments
			function.Name = cmp.Or(function.Name, piece.Function.Name)
			if more != function.Arguments || !json.Valid([]byte(more)) { // some vendors repeat the whole
				function.Arguments += more
			}
		} else {
			byIndex[piece.Index] = len(m.Calls)
			id := cmp.Or(piece.ID, "call_"+rand.Text())
			m.Calls = append(m.Calls, call{ID: id, Type: "function", Function: piece.Function, Extra: piece.Extra})
		}
	}
}
