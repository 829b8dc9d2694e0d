// Package proc runs programs that cannot be trusted to end, or to clean up after themselves.
package proc

import (
	"os/exec"
	"runtime"
	"sync"
	"time"
)

// pipeGrace bounds the wait for output that a descendant holds open after the leader's exit.
const pipeGrace = time.Second

// Group is a running command and all that it started.
type Group struct {
	cmd  *exec.Cmd
	done chan struct{}
	err  error

	mu    sync.Mutex
	ended bool // the id may now belong to someone else
}

// Start starts cmd as the leader of a new process group. When the leader exits, the rest of the
// group is killed. The caller must not call cmd.Wait.
func Start(cmd *exec.Cmd) (*Group, error) {
	cmd.SysProcAttr = groupAttributes()
	if cmd.WaitDelay == 0 {
		cmd.WaitDelay = pipeGrace
	}
	g := &Group{cmd: cmd, done: make(chan struct{})}
	started := make(chan error)
	go g.run(started)
	if err := <-started; err != nil {
		return nil, err
	}
	return g, nil
}

func (g *Group) run(started chan<- error) {
	// Linux sends the parent-death signal when the starting thread ends, so hold on to it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	err := g.cmd.Start()
	started <- err
	if err != nil {
		return
	}
	g.err = g.cmd.Wait()
	g.mu.Lock()
	killSurvivors(g.cmd.Process)
	g.ended = true
	g.mu.Unlock()
	close(g.done)
}

// Kill kills the whole group with a signal that cannot be ignored. It does not wait.
func (g *Group) Kill() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.ended {
		killGroup(g.cmd.Process)
	}
}

// Done is closed once the leader has exited and the rest of the group has been killed.
func (g *Group) Done() <-chan struct{} { return g.done }

// Wait waits for Done and returns what exec.Cmd.Wait did.
func (g *Group) Wait() error {
	<-g.done
	return g.err
}
