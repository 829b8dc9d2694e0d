package probe

import (
	"context"
	"fmt"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/turndrill/turndrill/internal/proc"
)

// service is a program that stays up between cases.
type service struct {
	cmd     *exec.Cmd
	group   *proc.Group
	log     *proc.Tail
	address string
	// read is how much of the log has gone to a job.
	read int64
}

// choosePort finds a free port, unless one is given. A given one must be free too, or the jobs would go to a
// program that the probe did not start, and that program's provider may be real.
func choosePort(given int) (int, error) {
	if given != 0 {
		if listensOn(given) != "" {
			return 0, fmt.Errorf("something listens on port %d already; stop it, since turndrill starts the service itself",
				given)
		}
		return given, nil
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}

// listensOn returns the loopback address that takes connections on a port, if one does. A service that binds
// "localhost" may get either.
func listensOn(port int) string {
	for _, host := range []string{"127.0.0.1", "::1"} {
		address := net.JoinHostPort(host, strconv.Itoa(port))
		if conn, err := net.DialTimeout("tcp", address, time.Second); err == nil {
			conn.Close()
			return address
		}
	}
	return ""
}

func startService(ctx context.Context, words, env []string, port int, limit time.Duration) (*service, error) {
	s := &service{log: proc.NewTail(mostOutput)}
	var err error
	if s.cmd, s.group, err = start(words, env, s.log, s.log); err != nil {
		return nil, err
	}
	deadline := time.After(limit)
	for s.address = listensOn(port); s.address == ""; s.address = listensOn(port) {
		select {
		case <-time.After(pollEvery):
			continue
		case <-ctx.Done():
			err = ctx.Err()
		case <-s.group.Done():
			err = fmt.Errorf("the service ended with %s before it listened on port %d; it must stay in the foreground",
				s.cmd.ProcessState, port)
		case <-deadline:
			err = fmt.Errorf("the service did not listen on port %d within %s (--timeout); it must take its port from $PORT "+
				"or from %s in its command, or --port must name it", port, limit, servicePort)
		}
		s.stop()
		const shown = 2000
		if log := strings.TrimSpace(s.log.Since(max(0, s.log.Written()-shown))); log != "" {
			err = fmt.Errorf("%w\nits output ends:\n%s", err, log)
		}
		return nil, err
	}
	return s, nil
}

// newLog returns what the service has written since the last call.
func (s *service) newLog() string {
	from := s.read
	s.read = s.log.Written()
	return s.log.Since(from)
}

// death says how the process ended, if it does so within the wait.
func (s *service) death(wait time.Duration) string {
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

func (s *service) stop() {
	s.group.Kill()
	_ = s.group.Wait() // it was killed
}
