package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"sync"
	"time"
)

const (
	aimockCLI    = "bench/aimock/node_modules/@copilotkit/aimock/dist/cli.js"
	startTimeout = time.Minute
)

var announcement = regexp.MustCompile(`(?:serving|listening) on (http://127\.0\.0\.1:\d+)`)

// server is a process under load.
type server struct {
	name, url string
	cmd       *exec.Cmd
	// stop kills it and waits. It may be called again.
	stop func()
}

func buildTurndrill(ctx context.Context, dir string) (string, error) {
	binary := filepath.Join(dir, "turndrill")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", binary, "./cmd/turndrill").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building turndrill: %w\n%s", err, out)
	}
	return binary, nil
}

func startTurndrill(ctx context.Context, dir, binary string) (*server, error) {
	path := filepath.Join(dir, "script.json")
	script := fmt.Appendf(nil, `{"rules":[{"reply":{"text":%q,"chunk_chars":%d}}]}`, replyText, chunkChars)
	if err := os.WriteFile(path, script, 0o600); err != nil {
		return nil, err
	}
	return startServer(ctx, "turndrill", binary, "serve", "--listen", "127.0.0.1:0", "--script", path)
}

// startAimock leaves its journal at the default size. It logs nothing for a request.
func startAimock(ctx context.Context, dir string) (*server, error) {
	if _, err := os.Stat(aimockCLI); err != nil {
		return nil, fmt.Errorf("run `npm ci --prefix bench/aimock` first, from the root of the repository: %w", err)
	}
	path := filepath.Join(dir, "fixtures.json")
	fixtures := fmt.Appendf(nil, `{"fixtures":[{"match":{},"response":{"content":%q}}]}`, replyText)
	if err := os.WriteFile(path, fixtures, 0o600); err != nil {
		return nil, err
	}
	return startServer(ctx, "aimock", "node", aimockCLI, "--host", "127.0.0.1", "--port", "0", "--fixtures", path, "--chunk-size", strconv.Itoa(chunkChars))
}

// startServer waits for a process to announce its address.
func startServer(ctx context.Context, name, program string, args ...string) (*server, error) {
	output, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program, args...)
	// The rest of the environment could arm faults, or tune one runtime and not the other.
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "DO_NOT_TRACK=1", "COPILOTKIT_TELEMETRY_DISABLED=true"}
	cmd.Stdout, cmd.Stderr = input, input
	err = cmd.Start()
	input.Close()
	if err != nil {
		output.Close()
		return nil, fmt.Errorf("starting %s: %w", name, err)
	}
	s := &server{name: name, cmd: cmd, stop: sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		output.Close()
	})}
	defer time.AfterFunc(startTimeout, s.stop).Stop()
	said := ""
	for lines := bufio.NewScanner(output); lines.Scan(); said += lines.Text() + "\n" {
		if match := announcement.FindStringSubmatch(lines.Text()); match != nil {
			s.url = match[1]
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return s, nil
		}
	}
	s.stop()
	return nil, fmt.Errorf("%s did not start:\n%s", name, said)
}
