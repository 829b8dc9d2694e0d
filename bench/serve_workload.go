package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tmaxmax/go-sse"
)

const (
	chatPath     = "/v1/chat/completions"
	replyChars   = 1000
	replyChunks  = 50
	chunkChars   = replyChars / replyChunks
	historyBytes = 400 << 10
	question     = `{"role":"user","content":"What does this project do?"}`
)

var (
	replyText      = strings.Repeat("All work and no play. ", replyChars)[:replyChars]
	loopbackClient = &http.Client{Timeout: time.Minute, Transport: &http.Transport{}}
)

// workload is a request, and how many times aimock's rate turndrill should reach with it.
type workload struct {
	name   string
	body   []byte
	stream bool
	goal   float64
}

func workloads() []workload {
	return []workload{
		{"small", chatRequest(false, question), false, 4.5},
		{"streamed", chatRequest(true, question), true, 6.5},
		{"400 KB history of prose", chatRequest(false, proseHistory()), false, 7},
		{"400 KB history of code", chatRequest(false, agentHistory()), false, 7},
	}
}

func chatRequest(stream bool, messages string) []byte {
	return fmt.Appendf(nil, `{"model":"gpt-4o","stream":%t,"messages":[%s]}`, stream, messages)
}

// proseHistory is a chat in messages of about 1 KB, with a few line breaks each.
func proseHistory() string {
	text := strings.Repeat(replyText[:replyChars/4]+"\n\n", 4)
	pair := fmt.Sprintf(`{"role":"user","content":%q},{"role":"assistant","content":%[1]q},`, text)
	return strings.Repeat(pair, historyBytes/len(pair)+1) + question
}

// agentHistory is a coding agent's: questions, calls, answers, and source files full of escapes.
func agentHistory() string {
	file := strings.Repeat("\tif err := load(\"config.yaml\", &settings); err != nil {\n\t\treturn fmt.Errorf(\"loading the settings: %w\", err)\n\t}\n", 24)
	var history strings.Builder
	for i := 0; history.Len() < historyBytes; i++ {
		fmt.Fprintf(&history, `%s,{"role":"assistant","content":null,"tool_calls":[{"id":"call_%d","type":"function",`+
			`"function":{"name":"read","arguments":"{\"path\":\"main.go\"}"}}]},{"role":"tool","tool_call_id":"call_%[2]d","content":%[3]q},`+
			`{"role":"assistant","content":%[4]q},`, question, i, file, replyText)
	}
	return history.String() + question
}

func exchange(ctx context.Context, method, url string, body []byte) (status int, reply []byte, err error) {
	req, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Authorization", "Bearer dummy")
	response, err := loopbackClient.Do(req)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(response.Body)
	return response.StatusCode, reply, err
}

// checkReply makes sure that a server gives the whole reply, and returns the size of the body.
func checkReply(ctx context.Context, url string, w workload) (int, error) {
	status, body, err := exchange(ctx, http.MethodPost, url+chatPath, w.body)
	if err != nil {
		return 0, err
	}
	if status != http.StatusOK {
		return 0, fmt.Errorf("status %d: %.300s", status, body)
	}
	documents, wantChunks := []string{string(body)}, 1
	if w.stream {
		wantChunks = replyChunks
		if documents, err = streamedDocuments(body); err != nil {
			return 0, err
		}
	}
	var chunks []string
	for _, document := range documents {
		type content struct{ Content string }
		var completion struct {
			Choices []struct{ Message, Delta content }
		}
		if err := json.Unmarshal([]byte(document), &completion); err != nil {
			return 0, fmt.Errorf("reading the reply: %w", err)
		}
		for _, choice := range completion.Choices {
			if chunk := choice.Message.Content + choice.Delta.Content; chunk != "" {
				chunks = append(chunks, chunk)
			}
		}
	}
	if text := strings.Join(chunks, ""); text != replyText || len(chunks) != wantChunks {
		return 0, fmt.Errorf("not the scripted reply: %d characters in %d chunks", len(text), len(chunks))
	}
	return len(body), nil
}

func streamedDocuments(body []byte) ([]string, error) {
	var documents []string
	for event, err := range sse.Read(bytes.NewReader(body), nil) {
		if err != nil || event.Data == "[DONE]" {
			return documents, err
		}
		documents = append(documents, event.Data)
	}
	return nil, errors.New("the stream has no [DONE]")
}

// checkStrictness makes sure that turndrill validates to the end of the history, and journals it.
func checkStrictness(ctx context.Context, url string) error {
	orphaned := chatRequest(false, agentHistory()+`,{"role":"tool","tool_call_id":"call_orphan","content":""}`)
	status, _, err := exchange(ctx, http.MethodPost, url+chatPath, orphaned)
	if err != nil {
		return err
	}
	if status != http.StatusBadRequest {
		return fmt.Errorf("validation is off: a result with no call got status %d", status)
	}
	_, journal, err := exchange(ctx, http.MethodGet, url+"/turndrill/journal", nil)
	if err == nil && !bytes.Contains(journal, []byte("call_orphan")) {
		err = errors.New("the journal is off: it lacks the request just made")
	}
	return err
}
