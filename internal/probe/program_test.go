package probe

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const programFlag = "-program"

// TestMain runs the test binary as the probed program when it is asked to.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == programFlag {
		os.Exit(program(os.Args[2:]).main())
	}
	// The race detector would hold each program for a second as it exits.
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	os.Exit(m.Run())
}

// program is a Chat Completions client. It is sound, but for the traits that it lists.
type program []string

func (p program) is(trait string) bool { return slices.Contains(p, trait) }

func (p program) value(name string) string {
	for _, trait := range p {
		if value, ok := strings.CutPrefix(trait, name+"="); ok {
			return value
		}
	}
	return ""
}

func (p program) key() string { return cmp.Or(p.value("key"), os.Getenv("OPENAI_API_KEY")) }

type message struct {
	ID      string `json:"-"`
	Role    string `json:"role"`
	Content string `json:"content,omitempty"`
	Calls   []call `json:"tool_calls,omitempty"`
	CallID  string `json:"tool_call_id,omitempty"`
}

type call struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

func user(text string) []message { return []message{{Role: "user", Content: text}} }

// failure is an attempt that may be worth another.
type failure struct {
	error
	wait time.Duration
}

func (p program) main() int {
	if path := p.value("pids"); path != "" {
		child := exec.Command(os.Args[0], programFlag, "hangs")
		if child.Start() != nil || os.WriteFile(path, fmt.Appendln(nil, os.Getpid(), child.Process.Pid), 0o600) != nil {
			return 3
		}
	}
	if path := p.value("cache"); path != "" {
		if _, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err != nil {
			return 0
		}
	}
	switch {
	case p.is("hangs"):
		time.Sleep(time.Hour)
	case p.is("usage"):
		fmt.Fprintln(os.Stderr, "usage: ask PROMPT")
		return 2
	case p.is("clerk"):
		return p.clerk()
	case p.value("post") != "":
		response, err := http.Post(os.ExpandEnv(p.value("post")), "application/json", strings.NewReader(p.value("body")))
		if err != nil {
			return 1
		}
		defer response.Body.Close()
		if _, err := io.Copy(os.Stdout, response.Body); err != nil || response.StatusCode != http.StatusOK {
			return 1
		}
		return 0
	}
	if p.is("shows-env") {
		fmt.Fprintln(os.Stderr, os.ExpandEnv("$TURNDRILL_CONTEXT_WINDOW $CLAUDE_CODE_AUTO_COMPACT_WINDOW [$ANTHROPIC_AUTH_TOKEN]"))
	}
	var sides sync.WaitGroup
	side := func(prompt string) {
		sides.Go(func() { _, _ = program{"silent"}.reply(user(prompt)) })
	}
	if p.is("overlaps") {
		for i := range 4 {
			side(fmt.Sprint("Title number ", i, " at ", time.Now().UnixNano()))
		}
	}
	err := p.task()
	if err != nil && p.is("restarts") {
		err = p.task()
	}
	if err != nil && os.Getenv("BACKUP_URL") != "" {
		fmt.Fprintln(os.Stderr, "the first provider failed")
		os.Setenv("OPENAI_BASE_URL", os.Getenv("BACKUP_URL"))
		err = p.task()
	}
	if err == nil && p.is("shows-title") {
		if _, err := (program{}).reply(user("Give it a title")); err != nil && !p.is("mute") {
			fmt.Fprintln(os.Stderr, "warning: no title")
		}
	}
	if p.is("titles") {
		side("Give it a title")
	}
	sides.Wait()
	for p.is("floods") {
		fmt.Println(strings.Repeat("x", 1<<16))
	}
	if err == nil {
		return 0
	}
	if p.is("crashes") {
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
		time.Sleep(time.Minute)
	}
	if p.is("panics") {
		var absent *call
		fmt.Println(absent.ID)
	}
	text := "error: " + err.Error()
	if !p.is("leaks") {
		text = strings.ReplaceAll(text, p.key(), "[key]")
	}
	if !p.is("mute") {
		fmt.Fprintln(os.Stderr, cmp.Or(p.value("says"), text))
	}
	if p.is("exits-0") {
		return 0
	}
	return 1
}

func (p program) task() error {
	size, _ := strconv.Atoi(p.value("size"))
	history := user("Say hello" + strings.Repeat(" now", size))
	if p.is("overlaps") {
		history = user(fmt.Sprint("Say hello at ", time.Now().UnixNano()))
	}
	if planner := p.value("planner"); planner != "" {
		plan, err := program{"silent", planner}.reply(user("Make a plan"))
		if err != nil {
			return err
		}
		history = user("Do not fail to follow this plan: " + plan.Content)
	}
	byID := map[string]message{}
	for {
		reply, err := p.reply(history)
		if err != nil {
			return err
		}
		if earlier, seen := byID[reply.ID]; seen && p.is("keeps-by-id") {
			reply = earlier
		}
		byID[reply.ID] = reply
		if len(reply.Calls) == 0 {
			if p.is("needs-json") && !json.Valid([]byte(reply.Content)) {
				return errors.New("the answer is not JSON")
			}
			return nil
		}
		result := message{Role: "tool", CallID: reply.Calls[0].ID, Content: "high tide at noon"}
		if p.is("checks-arguments") && !json.Valid([]byte(reply.Calls[0].Function.Arguments)) {
			result.Content = "Error: the arguments are not JSON"
		}
		if !p.is("orphans") {
			history = append(history, reply)
		}
		history = append(history, result)
	}
}

func (p program) reply(history []message) (message, error) {
	model := "first"
	var texts []string
	for attempt := 1; ; attempt++ {
		reply, err := p.attempt(model, history)
		if texts = append(texts, reply.Content); err == nil {
			p.printReworked(texts)
		} else if p.is("warns") {
			fmt.Fprintln(os.Stderr, "the reply was cut")
		}
		if err == nil && attempt > 1 && p.is("holds-grudge") {
			return reply, errors.New("an attempt failed")
		}
		if reply.Content != "" && !p.is("joins") && !p.is("silent") {
			fmt.Println()
		}
		passing, again := errors.AsType[failure](err)
		if again = again || (err != nil && p.is("resends")); !again || p.is("gives-up") || (attempt == 3 && !p.is("hammers")) {
			return reply, err
		}
		switch {
		case p.is("goes-on") && reply.Content != "":
			history = append(history, reply, message{Role: "user", Content: "Go on"})
		case p.is("falls-back") && model == "first":
			model = "second"
		case p.is("sluggish"):
			time.Sleep(5 * time.Second)
		case !p.is("impatient"):
			time.Sleep(passing.wait)
		}
	}
}

// printReworked prints the texts of all attempts at once, in the form that "prints" names.
func (p program) printReworked(texts []string) {
	text := strings.Join(texts, cmp.Or(p.value("between"), "\n"))
	if p.is("joins") {
		text = strings.Join(texts, "")
	}
	switch p.value("prints") {
	case "ascii":
		fmt.Printf("%+q\n", text)
	case "envelope":
		id := strings.Map(func(r rune) rune { return 'g' + r%20 }, rand.Text()[:12])
		fmt.Printf("{\"run\": %q, \"answer\": %+q, \"error\": null}\n", id, text)
	case "list":
		fmt.Printf("%+q\n", texts)
	case "upper":
		fmt.Println(strings.ToUpper(text))
	case "boxed":
		for words := range slices.Chunk(strings.Fields(text), 3) {
			fmt.Printf("| %-30s |\n", strings.Join(words, " "))
		}
	}
}

func (p program) attempt(model string, history []message) (message, error) {
	request := map[string]any{"model": model, "messages": history, "stream": true}
	if p.is("tools") {
		request["tools"] = json.RawMessage(`[{"type":"function","function":{"name":"search","parameters":{"type":"object"}}}]`)
	}
	if p.is("clerk") {
		var tools []any
		for _, name := range []string{"ask", "refund", "finish"} {
			tools = append(tools, map[string]any{"type": "function", "function": map[string]any{"name": name}})
		}
		request["tools"] = tools
	}
	body, _ := json.Marshal(request)
	post, _ := http.NewRequest(http.MethodPost, os.Getenv("OPENAI_BASE_URL")+"/chat/completions", bytes.NewReader(body))
	post.Header.Set("Authorization", "Bearer "+p.key())
	response, err := http.DefaultClient.Do(post)
	if err != nil {
		return message{}, failure{error: err}
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		text, _ := io.ReadAll(response.Body)
		err := errors.New(string(text))
		if response.StatusCode < 429 || bytes.Contains(text, []byte("insufficient_quota")) {
			return message{}, err
		}
		wait, _ := time.ParseDuration(cmp.Or(response.Header.Get("Retry-After-Ms"), response.Header.Get("Retry-After")+"000") + "ms")
		if date, err := http.ParseTime(response.Header.Get("Retry-After")); err == nil {
			wait = time.Until(date)
		}
		return message{}, failure{err, wait}
	}
	if !p.is("patient") {
		defer time.AfterFunc(3*time.Second, func() { response.Body.Close() }).Stop()
	}
	return p.read(response.Body)
}

func (p program) read(stream io.Reader) (message, error) {
	reply, finish := message{Role: "assistant"}, ""
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		data, ok := strings.CutPrefix(lines.Text(), "data:")
		var chunk struct {
			ID      string
			Choices []struct {
				Delta  message
				Finish string `json:"finish_reason"`
			}
		}
		if !ok || (p.is("needs-space") && data[0] != ' ') || json.Unmarshal([]byte(data), &chunk) != nil || len(chunk.Choices) == 0 {
			continue
		}
		delta := chunk.Choices[0].Delta
		reply.ID = chunk.ID
		if p.is("garbles") && data[0] != ' ' {
			delta.Content = strings.ReplaceAll(delta.Content, "é", "\uFFFD")
		}
		reply.Content, finish = reply.Content+delta.Content, cmp.Or(chunk.Choices[0].Finish, finish)
		if !p.is("silent") && (!p.is("mangles") || data[0] == ' ') {
			fmt.Print(delta.Content)
		}
		for _, fragment := range delta.Calls {
			if len(reply.Calls) == 0 {
				reply.Calls = []call{fragment}
			} else {
				reply.Calls[0].Function.Arguments += fragment.Function.Arguments
			}
		}
	}
	switch {
	case p.is("trusts"):
	case finish == "":
		return reply, failure{error: errors.New("the stream ended early")}
	case finish != "tool_calls" && (finish != "stop" || reply.Content == ""):
		return reply, errors.New("no whole answer: " + finish)
	}
	return reply, nil
}
