// Package serve runs the fakes alone: every dialect on one port, with routes to control them.
package serve

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/netip"
	"runtime/debug"
	"strings"
	"sync"

	"al.essio.dev/pkg/shellescape"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/chaos/script"
	"github.com/turndrill/turndrill/fakes"
)

const (
	// DefaultListen takes any free port on loopback.
	DefaultListen = "127.0.0.1:0"
	// journalBytes keeps the process well under 128 MB, with the collector's headroom.
	journalBytes = 24 << 20
	// softMemoryLimit makes the collector hurry when many large requests are in flight at once.
	softMemoryLimit = 100 << 20
	// anyKey is exported when the script names no key, since the SDKs refuse to start without one.
	// It is long, so that finding it in an answer can only mean a leak.
	anyKey = "sk-turndrill-serve-0123456789abcdef"
	// These bound what a server keeps for tests that never clean up.
	mostSessions = 1000
	mostOutcomes = 1000
)

// Options are the flags of the serve command.
type Options struct {
	// Listen is HOST:PORT. A missing host means loopback.
	Listen string
	// Script is the path of a script. With none the fakes answer a fixed text.
	Script string
	Armed  chaos.Armed
}

// service is a server and its sessions.
type service struct {
	armed chaos.Armed
	// host is the name that the user gave in Listen, and script the one that the server began with.
	host   string
	script *script.Script

	mu sync.Mutex
	// sessions has the server's own under the empty id.
	sessions map[string]*session
}

// Run serves until ctx ends. stdout gets only lines for a shell to evaluate.
func Run(ctx context.Context, options Options, stdout, stderr io.Writer) error {
	host, port, err := net.SplitHostPort(cmp.Or(options.Listen, DefaultListen))
	if err != nil {
		return fmt.Errorf("the address to listen on must be HOST:PORT, as in 127.0.0.1:4010: %w", err)
	}
	s := &service{armed: options.Armed, host: cmp.Or(host, "127.0.0.1"), script: &script.Script{}}
	if options.Script != "" {
		if s.script, err = script.Load(options.Script); err != nil {
			return err
		}
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(softMemoryLimit))
	own := newSession(s.script, s.armed, fakes.Config{Control: s.control()})
	// The lock keeps a control request from finding no server, or changing it before it is announced.
	s.mu.Lock()
	s.sessions = map[string]*session{"": own}
	if own.server, err = fakes.Listen(net.JoinHostPort(s.host, port), own.begin()); err != nil {
		s.mu.Unlock()
		return err
	}
	window, environ := own.window(), own.environ()
	s.mu.Unlock()
	s.announce(stderr, own.server.Addr(), window)
	if _, err := io.WriteString(stdout, exports(environ)); err != nil {
		_ = own.server.Close()
		return err
	}
	<-ctx.Done()
	return own.server.Close()
}

func (s *service) announce(stderr io.Writer, addr string, window int) {
	for _, warning := range s.armed.Warnings {
		fmt.Fprintln(stderr, "warning:", warning)
	}
	if ip, err := netip.ParseAddr(s.host); s.host != "localhost" && (err != nil || !ip.IsLoopback()) {
		fmt.Fprintf(stderr, "warning: %s is not loopback; anyone who can reach it can read the journal "+
			"and replace the script\n", s.host)
	}
	for _, line := range s.armed.Squeeze.Announce(window) {
		fmt.Fprintln(stderr, line)
	}
	if !s.armed.Squeeze.Eligible() {
		fmt.Fprintln(stderr, "the fakes still enforce this window; INELIGIBLE matters only for a test of "+
			"a mid-turn context valve, "+
			"which a typical agent's system text and tools (the baseline) would trip at once")
	}
	for _, arming := range s.armed.Faults {
		fmt.Fprintln(stderr, "armed:", arming)
	}
	fmt.Fprintf(stderr, "serving on http://%[1]s; the journal is at http://%[1]s%sjournal\n", addr, fakes.ControlPath)
}

func exports(environ []string) string {
	lines := ""
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		lines += "export " + name + "=" + shellescape.Quote(value) + "\n"
	}
	return lines
}
