//go:build unix

package proc

import (
	"bufio"
	"io"
	"os"
	"os/exec"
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
