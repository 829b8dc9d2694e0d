package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// serving starts `turndrill serve`. It returns what that printed on both streams, and its origin.
func serving(t *testing.T, env, args string) (output, origin string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "turndrill", append([]string{"serve"}, strings.Fields(args)...)...)
	cmd.Env = append(append(os.Environ(), "TURNDRILL_FAULT=", "TURNDRILL_FAULT_WINDOW="), strings.Fields(env)...)
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	// The exports come last, in one write.
	reader := bufio.NewReader(pipe)
	for !strings.Contains(output, "export ") || reader.Buffered() > 0 {
		line, err := reader.ReadString('\n')
		if output += line; err != nil {
			t.Fatal(err, output)
		}
	}
	return output, regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(output)
}

// overflows reports whether the fake refuses a request of about so many tokens as too long.
func overflows(t *testing.T, origin string, tokens int) bool {
	t.Helper()
	body := fmt.Sprintf(`{"model":"any","input":%q}`, strings.Repeat("tide", tokens))
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, origin+"/v1/responses", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer dummy")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	refused := strings.Contains(string(answer), "context_length_exceeded")
	if !refused && response.StatusCode != http.StatusOK {
		t.Fatalf("%d %s", response.StatusCode, answer)
	}
	return refused
}

// squeeze.txtar has the rows for drill, and those on which serve exits.
func TestServeKeepsTheSqueezeRules(t *testing.T) {
	const armed, usual = "TURNDRILL_FAULT=context_squeeze ", "armed: window 250,000, trigger 45,000"
	for _, c := range []struct {
		row, env, args string
		window         int
		want, never    string
	}{
		{"SQUEEZE-1 unarmed", "TURNDRILL_FAULT_WINDOW=450000", "", 0, "serving on", "context_squeeze|WINDOW"},
		{"SQUEEZE-1 and 6", "", "--fault context_squeeze", 250_000, usual, "INELIGIBLE|warning"},
		{"SQUEEZE-2 flag", "", "--window 450000", 450_000, "window 450,000, trigger 81,000", "INELIGIBLE|warning"},
		{"SQUEEZE-2 variable", armed + "TURNDRILL_FAULT_WINDOW=450000", "", 450_000, "trigger 81,000", "INELIGIBLE|warning"},
		{"SQUEEZE-3 abc", armed + "TURNDRILL_FAULT_WINDOW=abc", "", 250_000, `warning: TURNDRILL_FAULT_WINDOW="abc"`, "INELIGIBLE"},
		{"SQUEEZE-3 negative", armed + "TURNDRILL_FAULT_WINDOW=-5", "", 250_000, `warning: TURNDRILL_FAULT_WINDOW="-5"`, "INELIGIBLE"},
		{"SQUEEZE-3 zero", armed + "TURNDRILL_FAULT_WINDOW=0", "", 250_000, `warning: TURNDRILL_FAULT_WINDOW="0"`, "INELIGIBLE"},
		{"SQUEEZE-3 empty", armed, "", 250_000, usual, "warning"},
		{"SQUEEZE-5", "", "--window 30000", 30_000, "INELIGIBLE: .*30,257.*5,400", "warning"},
		{"SQUEEZE-7", "", "--window 2000000", 1_000_000, "would enlarge the window, which stays at 1,000,000", "INELIGIBLE"},
	} {
		t.Run(c.row, func(t *testing.T) {
			output, origin := serving(t, c.env, c.args)
			if !regexp.MustCompile(c.want).MatchString(output) || regexp.MustCompile(c.never).MatchString(output) {
				t.Errorf("want %s and never %s in:\n%s", c.want, c.never, output)
			}
			if c.window == 0 {
				if overflows(t, origin, 500_000) {
					t.Error("the unarmed fake enforces a squeeze")
				}
				return
			}
			for _, variable := range []string{"TURNDRILL_CONTEXT_WINDOW", "CLAUDE_CODE_AUTO_COMPACT_WINDOW"} {
				if !strings.Contains(output, fmt.Sprintf("export %s=%d\n", variable, c.window)) {
					t.Errorf("%s is not %d in:\n%s", variable, c.window, output)
				}
			}
			if overflows(t, origin, c.window*98/100) || !overflows(t, origin, c.window*102/100) {
				t.Errorf("the fake does not enforce a window of %d", c.window)
			}
		})
	}
}
