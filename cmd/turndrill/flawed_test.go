package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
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
	go func() {
		writer.CloseWithError(adapter.Serve(context.Background(), os.Stdin, writer, adapter.Options{Name: "flawed"}))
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
