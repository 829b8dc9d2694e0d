package gateway_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// The test binary is also a small gateway, from Chat to Chat. It is sound unless BUG names a bug to plant.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "toy" {
		os.Exit(m.Run())
	}
	toy := &toy{bug: os.Getenv("BUG")}
	if pids := os.Getenv("PIDS"); pids != "" {
		_ = os.WriteFile(fmt.Sprintf("%s/%d", pids, os.Getpid()), nil, 0o600)
	}
	switch toy.bug {
	case "exits":
		fmt.Println("no licence")
		os.Exit(3)
	case "deaf":
		time.Sleep(time.Minute)
	}
	config, _ := os.ReadFile(os.Getenv("CONFIG"))
	_ = json.Unmarshal(config, &toy.routes)
	fmt.Println(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), toy))
}

type toy struct {
	bug    string
	routes map[string]toyRoute
	// benched holds each URL that has refused its key. It is never asked again.
	benched sync.Map
	frozen  atomic.Bool
}

type toyRoute struct {
	Attempts, BackoffMS int
	Targets             []toyTarget
}

type toyTarget struct{ URL, Key, Model string }

func (t *toy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if t.frozen.Load() {
		time.Sleep(time.Minute)
	}
	var body map[string]json.RawMessage
	if json.NewDecoder(r.Body).Decode(&body) != nil {
		http.NotFound(w, r)
		return
	}
	route := t.routes[strings.Trim(string(body["model"]), `"`)]
	_ = json.Unmarshal([]byte(r.Header.Get("Route")), &route)
	if t.bug == "drops-system-text" {
		var messages []json.RawMessage
		_ = json.Unmarshal(body["messages"], &messages)
		body["messages"], _ = json.Marshal(messages[1:])
	}
	out := &toyReply{ResponseWriter: w}
	problem := "no provider is left"
	for _, target := range route.Targets {
		if t.bug == "one-key" {
			target.Key = route.Targets[0].Key
		}
		for attempt := range route.Attempts {
			if _, benched := t.benched.Load(target.URL); benched {
				break
			}
			time.Sleep(time.Duration(attempt*route.BackoffMS) * time.Millisecond)
			status, failure := t.relay(out, target, body)
			if failure == "" {
				return
			}
			if problem = failure; t.bug != "quotes-key" {
				problem = strings.ReplaceAll(failure, target.Key, "***")
			}
			if out.begun && t.bug != "joins-attempts" {
				t.breakOff(out, problem)
				return
			}
			if status == http.StatusUnauthorized {
				t.benched.Store(target.URL, true)
			}
		}
		if t.bug == "no-fallback" {
			break
		}
	}
	if t.bug == "hides-errors" {
		fmt.Fprint(w, finished)
		return
	}
	http.Error(w, problem, http.StatusBadGateway)
}

const finished = "data: {\"choices\":[{\"index\":0,\"delta\":{},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n"

// breakOff ends a reply that has failed after its output began.
func (t *toy) breakOff(w http.ResponseWriter, problem string) {
	switch t.bug {
	case "finishes-cut-streams":
		fmt.Fprint(w, finished)
	case "crashes":
		os.Exit(4)
	case "freezes":
		t.frozen.Store(true)
		time.Sleep(time.Minute)
	case "honest-reset":
		panic(http.ErrAbortHandler)
	case "honest-silence":
	default:
		event, _ := json.Marshal(map[string]any{"error": map[string]string{"message": problem}})
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
}

// renamedFields says, by bug, which field of a stream gets which name. The client ignores a name that it does not know.
var renamedFields = map[string][2]string{
	"drops-refusals":     {`"refusal":`, `"unknown":`},
	"drops-signatures":   {`"extra_content":`, `"unknown":`},
	"refusal-as-content": {`"refusal":"`, `"content":"`},
}

// toyReply holds frames back until one has output, so that another provider can still take over.
type toyReply struct {
	http.ResponseWriter
	begun bool
}

// relay makes one attempt. failure is empty if the reply went through whole.
func (t *toy) relay(out *toyReply, to toyTarget, body map[string]json.RawMessage) (status int, failure string) {
	body["model"], _ = json.Marshal(to.Model)
	encoded, _ := json.Marshal(body)
	request, _ := http.NewRequest(http.MethodPost, to.URL+"/chat/completions", bytes.NewReader(encoded))
	request.Header.Set("Authorization", "Bearer "+to.Key)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || string(body["stream"]) != "true" {
		text, err := io.ReadAll(response.Body)
		if response.StatusCode != http.StatusOK || err != nil || !json.Valid(text) {
			return response.StatusCode, response.Status + string(text)
		}
		_, _ = out.Write(text)
		return response.StatusCode, ""
	}
	held := ""
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		line := lines.Text()
		if !strings.HasPrefix(line, "data:") {
			continue
		}
		done := strings.HasSuffix(line, "[DONE]")
		if strings.Contains(line, `"error":`) || (!done && !json.Valid([]byte(line[len("data:"):]))) {
			return 0, line
		}
		if held += line + "\n\n"; !out.begun && strings.Contains(line, `"content":""`) {
			continue
		}
		if field, renames := renamedFields[t.bug]; renames {
			held = strings.ReplaceAll(held, field[0], field[1])
		}
		fmt.Fprint(out, held)
		out.ResponseWriter.(http.Flusher).Flush()
		if held, out.begun = "", true; done {
			return 0, ""
		}
	}
	return 0, "the stream was cut"
}
