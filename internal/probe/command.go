package probe

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"

	"github.com/turndrill/turndrill/internal/proc"
)

// start begins a command with an empty stdin, in the current folder if dir is empty.
func start(words, env []string, dir string, stdout, stderr io.Writer) (*exec.Cmd, *proc.Group, error) {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = env, dir, stdout, stderr
	group, err := proc.Start(cmd)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot start the program: %w%s", err, proc.LaunchHint(words[0], err))
	}
	return cmd, group, nil
}

// runToEnd runs a command until it exits or ctx ends. When it returns, the command's process group is gone.
func runToEnd(
	ctx context.Context, words, env []string, dir string, stdout, stderr io.Writer,
) (*os.ProcessState, error) {
	cmd, group, err := start(words, env, dir, stdout, stderr)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, group.Kill)()
	_ = group.Wait() // ProcessState has the status, even if a descendant kept the pipes open
	return cmd.ProcessState, nil
}

func inShell(command string) []string {
	if runtime.GOOS == "windows" {
		return []string{"cmd", "/C", command}
	}
	return []string{"sh", "-c", command}
}

// crashStatuses are how a shell or a launcher reports that its child died of SIGILL, SIGTRAP, SIGABRT, SIGBUS,
// SIGFPE, SIGKILL or SIGSEGV: 128 plus the signal's number.
var crashStatuses = []int{132, 133, 134, 135, 136, 137, 139}

// goCrash is what Go prints where another language would die of a signal. It then exits with 2.
var goCrash = regexp.MustCompile(`(?m)^(panic: runtime error|fatal error): `)

// crashed reports whether a process died, as opposed to choosing its exit status.
func crashed(state *os.ProcessState, stderr string) bool {
	const windowsException = 0xC0000000
	status := state.ExitCode()
	return !state.Exited() || slices.Contains(crashStatuses, status) || int64(status) >= windowsException ||
		(status == 2 && goCrash.MatchString(stderr))
}
