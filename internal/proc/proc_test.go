//go:build unix

package proc

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestNoneOfTheGroupSurvives(t *testing.T) {
	for name, script := range map[string]string{
		"killed":       `trap "" TERM; sleep 300 & echo up; wait`,
		"leader exits": `sleep 300 & echo up`,
	} {
		t.Run(name, func(t *testing.T) {
			read, write, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer read.Close()
			cmd := exec.Command("sh", "-c", script)
			cmd.Stdout = write
			group, err := Start(cmd)
			write.Close()
			if err != nil {
				t.Fatal(err)
			}
			_ = read.SetReadDeadline(time.Now().Add(time.Minute))
			if _, err := bufio.NewReader(read).ReadString('\n'); err != nil {
				t.Fatal(err)
			}
			if name == "killed" {
				group.Kill()
			}
			// The pipe ends only when the grandchild that holds it has.
			if _, err := io.ReadAll(read); err != nil {
				t.Fatalf("the grandchild lives: %v", err)
			}
			if err := group.Wait(); (err != nil) != (name == "killed") {
				t.Errorf("Wait gave %v", err)
			}
		})
	}
}

func TestTailKeepsTheEnd(t *testing.T) {
	tail := NewTail(8)
	for range 100 {
		_, _ = tail.Write([]byte("0123456789"))
	}
	mark := tail.Written()
	_, _ = tail.Write([]byte("abc"))
	if all, since := tail.String(), tail.Since(mark); all != "56789abc" || since != "abc" || len(tail.kept) > 16 {
		t.Errorf("got %q and %q, holding %d bytes", all, since, len(tail.kept))
	}
}

func TestEnvironDropsProvidersAndKeepsTheRest(t *testing.T) {
	dropped := strings.Fields(`ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_BASE_URL OPENAI_API_KEY OPENAI_API_BASE
		AZURE_OPENAI_ENDPOINT GOOGLE_API_KEY GOOGLE_GEMINI_BASE_URL GEMINI_API_KEY GOOGLE_APPLICATION_CREDENTIALS
		GOOGLE_GENAI_USE_VERTEXAI AWS_BEARER_TOKEN_BEDROCK AWS_ACCESS_KEY_ID openai_api_key TURNDRILL_FAULT TURNDRILL_FAULT_WINDOW`)
	kept := strings.Fields("NODE_OPTIONS ANTHROPIC_LOG DATABASE_URL DISCO_KEY HTTPS_PROXY")
	for _, name := range slices.Concat(dropped, kept) {
		t.Setenv(name, "x")
	}
	t.Setenv("NO_PROXY", "a.test, localhost")
	t.Setenv("no_proxy", "b.test")
	env := Environ()
	for _, name := range slices.Concat(dropped, kept) {
		if got, want := slices.Contains(env, name+"=x"), slices.Contains(kept, name); got != want {
			t.Errorf("%s kept: %v", name, got)
		}
	}
	const hosts = "127.0.0.1,::1,a.test,b.test,localhost"
	if !slices.Contains(env, "NO_PROXY="+hosts) || !slices.Contains(env, "no_proxy="+hosts) {
		t.Errorf("proxy exceptions are %v", env[len(env)-2:])
	}
}
