package subject

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/proc"
)

// process is one run of the subject's command.
type process struct {
	// declared is the answer to initialize, as it was sent.
	declared []byte

	serial int
	opts   Options
	group  *proc.Group
	outbox *outbox
	stderr *proc.Tail
	// stderrMark is how much stderr there had been when a session last opened.
	stderrMark atomic.Int64
	// unfinished quotes any output after the last newline.
	unfinished string
	// gone is closed once the process has ended and its output has been handled.
	gone chan struct{}

	mu       sync.Mutex
	lost     *driver.Lost
	lastID   int64
	calls    map[int64]*call     // nil for the prompts of closed sessions
	sessions map[string]*Session // nil for closed ones
	opened   int
	stray    budget // lines that no open session accounts for, since one last opened
}

// launch starts the command. The pipes are our own, since exec's close when the process exits,
// and that would lose its last words.
func launch(serial int, opts Options, env []string) (*process, error) {
	stdinRead, stdin, errIn := os.Pipe()
	stdout, stdoutWrite, errOut := os.Pipe()
	stderr, stderrWrite, errLog := os.Pipe()
	defer closeAll(stdinRead, stdoutWrite, stderrWrite)
	if err := errors.Join(errIn, errOut, errLog); err != nil {
		closeAll(stdin, stdout, stderr)
		return nil, err
	}
	cmd := exec.Command(opts.Command[0], opts.Command[1:]...)
	cmd.Env = env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdinRead, stdoutWrite, stderrWrite
	group, err := proc.Start(cmd)
	if err != nil {
		closeAll(stdin, stdout, stderr)
		return nil, err
	}
	p := &process{
		serial: serial, opts: opts, group: group,
		outbox: newOutbox(), stderr: proc.NewTail(stderrKept), gone: make(chan struct{}),
		calls: map[int64]*call{}, sessions: map[string]*Session{},
	}
	go p.supervise(stdin, stdout, stderr)
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		f.Close()
	}
}

func (p *process) supervise(stdin, stdout, stderr *os.File) {
	var pipes sync.WaitGroup
	pipes.Go(func() { p.write(stdin) })
	pipes.Go(func() { p.read(stdout) })
	pipes.Go(func() { p.keepStderr(stderr) })

	exit := p.group.Wait()
	p.fail(describeExit(exit))
	p.outbox.close()
	stdin.Close()
	// A descendant that left the group can hold the pipes open for ever.
	giveUp := time.AfterFunc(p.opts.scaled(drainGrace), func() { closeAll(stdout, stderr) })
	pipes.Wait()
	giveUp.Stop()
	closeAll(stdout, stderr)

	p.mu.Lock()
	if p.unfinished != "" {
		p.lost.Cause += "; its last output lacks the newline that ends a message: " + p.unfinished
	}
	for _, s := range p.sessions {
		if s != nil {
			s.stopTools()
		}
	}
	p.mu.Unlock()
	close(p.gone)
}

func describeExit(err error) string {
	var exit *exec.ExitError
	switch {
	case err == nil:
		return "exited with status 0"
	case errors.As(err, &exit) && exit.Exited():
		return fmt.Sprintf("exited with status %d", exit.ExitCode())
	}
	return fmt.Sprintf("died (%v)", err)
}

func (p *process) write(stdin *os.File) {
	defer stdin.Close()
	if p.outbox.writeTo(stdin) != nil {
		p.expectExit(drainGrace, "closed its stdin")
	}
}

func (p *process) read(stdout io.Reader) {
	lines := bufio.NewReaderSize(stdout, 64<<10)
	for {
		line, err := readLine(lines)
		line = trimLine(line)
		if err == nil {
			err = p.receive(line)
		} else if !errors.Is(err, errLongLine) {
			if len(line) > 0 {
				p.unfinished = quote(line)
			}
			p.expectExit(drainGrace, "closed its stdout")
			return
		}
		if err != nil {
			p.violate(fmt.Sprintf("%.*s: %s", 2*longestQuote, err.Error(), quote(line))) // a decoder's error can hold its input
			return
		}
	}
}

func (p *process) keepStderr(stderr io.Reader) {
	chunk := make([]byte, 32<<10)
	for {
		n, err := stderr.Read(chunk)
		_, _ = p.stderr.Write(chunk[:n])
		if p.stderr.Written()-p.stderrMark.Load() > maxStderr {
			p.violate(fmt.Sprintf("flooded stderr with more than %d MB", maxStderr/megabyte))
			return
		}
		if err != nil {
			return
		}
	}
}

// expectExit kills the process for the given cause unless it exits in time by itself.
func (p *process) expectExit(grace time.Duration, cause string) {
	select {
	case <-p.group.Done():
	case <-time.After(p.opts.scaled(grace)):
		p.fail(cause)
	}
}

// fail kills the process without waiting. The first cause stands.
func (p *process) fail(cause string) {
	p.mu.Lock()
	if p.lost == nil {
		p.lost = &driver.Lost{Process: p.serial, Cause: cause}
	}
	p.mu.Unlock()
	p.group.Kill()
}

// violate is like fail, but outranks it: what a process wrote says more than how it then ended.
func (p *process) violate(cause string) {
	p.mu.Lock()
	if p.lost == nil || !p.lost.Violation {
		p.lost = &driver.Lost{Process: p.serial, Violation: true, Cause: cause}
	}
	p.mu.Unlock()
	p.group.Kill()
}

// kill is like fail, but waits for the end and returns the error of calls on the process.
func (p *process) kill(cause string) error {
	p.fail(cause)
	<-p.gone
	return p.loss()
}

// loss returns a copy, so that callers share nothing.
func (p *process) loss() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	lost := *p.lost
	lost.Shared = p.opened > 1
	return &lost
}

func (p *process) alive() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lost == nil
}

// shutDown ends stdin, which asks the subject to exit, and then insists.
func (p *process) shutDown() {
	p.outbox.close()
	p.expectExit(exitGrace, "was shut down")
	<-p.gone
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
