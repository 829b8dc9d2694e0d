package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/runtime/adapter"
)

// serveFlawed is the reference behind a filter on its stdout, which the arguments make misbehave.
func serveFlawed() {
	flaws := os.Args[1:]
	has := func(flaw string) bool { return slices.Contains(flaws, flaw) }
	if has("grandchild") {
		child := exec.Command("sleep", "60")
		child.Stdout = os.Stdout
		if child.Start() == nil {
			_ = os.WriteFile("pids", fmt.Appendf(nil, "%d %d", os.Getpid(), child.Process.Pid), 0o600)
		}
	}
	reader, writer := io.Pipe()
	var input io.Reader = os.Stdin
	if has("hammers") {
		input = io.TeeReader(input, hammer{})
	}
	if has("lags-once") {
		input = io.TeeReader(input, &lag{})
	}
	go func() {
		writer.CloseWithError(adapter.Serve(context.Background(), input, writer, adapter.Options{Name: "flawed"}))
	}()
	lines := bufio.NewScanner(reader)
	lines.Buffer(nil, 1<<24)
	for lines.Scan() {
		line := lines.Text()
		isOutcome := strings.Contains(line, `"result":{"status":`)
		failed := isOutcome && strings.Contains(line, `"result":{"status":"failed"`)
		switch {
		case has("no-valve"):
			line = strings.Replace(line, `,"valve":"native"`, "", 1)
		case has("loud-name"):
			line = strings.Replace(line, `"name":"flawed"`, `"name":"##[error]planted"`, 1)
		case has("modest"):
			line = extras.ReplaceAllString(line, "")
			line = strings.Replace(line, `"native",}`, `"native"}`, 1)
		case has("only-gemini"):
			line = dialectList.ReplaceAllString(line, `"dialects":["gemini"]`)
		case has("hides-failure") && failed:
			line = strings.Replace(line, `"failed"`, `"completed"`, 1)
		case has("answers-twice") && failed:
			fmt.Println(line)
		case has("crashes") && failed:
			fmt.Fprintln(os.Stderr, "panic: <b>boom</b> \x1b[31m\n::error::boom")
			os.Exit(3)
		case has("floods") && failed:
			for {
				fmt.Print(strings.Repeat("x", 1<<16))
			}
		case has("hammers") && isOutcome:
			continue
		case has("hangs") && failed:
			time.Sleep(time.Hour)
		case has("never-completes") && isOutcome:
			line = strings.Replace(line, `"result":{"status":"completed"`, `"result":{"status":"incomplete"`, 1)
		}
		if has("misnames") && isOutcome && strings.Contains(line, `"completed"`) && strings.Contains(line, `"provider":"fallback"`) {
			_ = os.WriteFile("misnamed", []byte("yes"), 0o600)
			line = strings.Replace(line, `"provider":"fallback"`, `"provider":"primary"`, 1)
		}
		fmt.Println(line)
	}
}

var (
	dialectList = regexp.MustCompile(`"dialects":\[[^]]*]`)
	// extras are the capabilities that a runtime with one provider and no time limits would not declare.
	extras = regexp.MustCompile(`"(fallback|valve|state|session_options|idle_timeout|tool_timeout)":"native",?`)
)

// hammer posts to each fake that it hears of, until that fake is gone.
type hammer struct{}

var baseURL = regexp.MustCompile(`"base_url":"(http://127\.0\.0\.1:[^"]+)"`)

func (hammer) Write(input []byte) (int, error) {
	for _, match := range baseURL.FindAllStringSubmatch(string(input), -1) {
		go func() {
			for {
				response, err := http.Post(match[1]+"/v1/messages", "application/json", strings.NewReader(strings.Repeat(" ", 1<<16)))
				if err != nil {
					return
				}
				response.Body.Close()
			}
		}()
	}
	return len(input), nil
}

// lag holds up one tool's result for longer than a short tool limit, as a busy machine might.
type lag struct{ short, done bool }

func (l *lag) Write(input []byte) (int, error) {
	switch text := string(input); {
	case strings.Contains(text, `"session/new"`):
		l.short = strings.Contains(text, `"tool_ms":1000}`)
	case l.short && !l.done && strings.Contains(text, `"result":{"content"`):
		l.done = os.WriteFile("lagged", nil, 0o600) == nil
		time.Sleep(1200 * time.Millisecond)
	}
	return len(input), nil
}
