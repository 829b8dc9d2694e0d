// Package service starts a program that listens on a loopback port, and stays up between cases.
package service

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/turndrill/turndrill/internal/proc"
)

const (
	logBytes  = 4 << 20
	pollEvery = 20 * time.Millisecond
	// shownBytes is how much of the log goes into the error of a start that failed.
	shownBytes = 2000
)

// Options say how to start a service.
type Options struct {
	// Noun is what errors call it.
	Noun         string
	Command, Env []string
	// Dir is its working folder, unless empty.
	Dir  string
	Port int
	// Limit is how long it may take to listen. Advice ends the error for one that does not.
	Limit  time.Duration
	Advice string
	// Ready, if set, is asked once the port is open, until it returns nil.
	Ready func(ctx context.Context, address string) error
}

// Service is a running program.
type Service struct {
	// Address is the host and port at which it listens.
	Address string
	// Log has the end of its stdout and stderr.
	Log *proc.Tail

	cmd   *exec.Cmd
	group *proc.Group
	// read is how much of the log NewLog has returned.
	read int64
}

// Start returns once the service listens. After an error, none of its processes is left.
func Start(ctx context.Context, o Options) (*Service, error) {
	s := &Service{Log: proc.NewTail(logBytes), cmd: exec.Command(o.Command[0], o.Command[1:]...)}
	s.cmd.Env, s.cmd.Dir, s.cmd.Stdout, s.cmd.Stderr = o.Env, o.Dir, s.Log, s.Log
	var err error
	if s.group, err = proc.Start(s.cmd); err != nil {
		return nil, fmt.Errorf("cannot start the program: %w%s", err, proc.LaunchHint(o.Command[0], err))
	}
	if err = s.await(ctx, o); err == nil {
		return s, nil
	}
	s.Stop()
	if log := strings.TrimSpace(s.Log.Since(max(0, s.Log.Written()-shownBytes))); log != "" {
		err = fmt.Errorf("%w\nits output ends:\n%s", err, log)
	}
	return nil, err
}

func (s *Service) await(ctx context.Context, o Options) error {
	limited, cancel := context.WithTimeout(ctx, o.Limit)
	defer cancel()
	var unready error
	for {
		if s.Address = listensOn(o.Port); s.Address != "" {
			if o.Ready == nil {
				return nil
			}
			err := o.Ready(limited, s.Address)
			if err == nil {
				return nil
			}
			if unready == nil || !errors.Is(err, context.DeadlineExceeded) {
				unready = err
			}
		}
		select {
		case <-time.After(pollEvery):
		case <-s.group.Done():
			err := fmt.Errorf("the %s ended with %s before it listened on port %d", o.Noun, s.cmd.ProcessState, o.Port)
			if s.cmd.ProcessState.Success() {
				return fmt.Errorf("%w; it must stay in the foreground", err)
			}
			return err
		case <-limited.Done():
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case unready != nil:
				return fmt.Errorf("the %s listens, but was not ready within %s: %w", o.Noun, o.Limit, unready)
			}
			return fmt.Errorf("the %s did not listen on port %d within %s %s", o.Noun, o.Port, o.Limit, o.Advice)
		}
	}
}

// NewLog returns what the service has written since the last call.
func (s *Service) NewLog() string {
	from := s.read
	s.read = s.Log.Written()
	return s.Log.Since(from)
}

// Death says how the process ended, if it does so within the wait.
func (s *Service) Death(wait time.Duration) string {
	select {
	case <-s.group.Done():
	case <-time.After(wait):
	}
	select {
	case <-s.group.Done():
		return fmt.Sprintf("died (%s)", s.cmd.ProcessState)
	default:
		return ""
	}
}

// Stop kills the process and all that it started, and waits for their end.
func (s *Service) Stop() {
	s.group.Kill()
	_ = s.group.Wait() // it was killed
}
