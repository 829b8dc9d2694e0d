// Package serve runs the fakes alone: all four dialects on one port, with routes to control them.
package serve

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/netip"
	"runtime/debug"
	"slices"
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
	anyKey = "turndrill"
)

// Options are the flags of the serve command.
type Options struct {
	// Listen is HOST:PORT. A missing host means loopback.
	Listen string
	// Script is the path of a script. With none the fakes answer a fixed text.
	Script string
	Armed  chaos.Armed
}

// service is a server and the script that it runs.
type service struct {
	armed chaos.Armed
	// host is the name that the user gave in Listen.
	host string

	mu     sync.Mutex
	server *fakes.Server
	script *script.Script
	// faults counts the armed faults across changes of script.
	faults *chaos.Incident
}

// Run serves until ctx ends. stdout gets only lines for a shell to evaluate.
func Run(ctx context.Context, options Options, stdout, stderr io.Writer) error {
	host, port, err := net.SplitHostPort(cmp.Or(options.Listen, DefaultListen))
	if err != nil {
		return fmt.Errorf("the address to listen on must be HOST:PORT, as in 127.0.0.1:4010: %w", err)
	}
	s := &service{armed: options.Armed, host: cmp.Or(host, "127.0.0.1"), script: &script.Script{}}
	s.faults = chaos.NewIncident(s.armed.Faults...)
	if options.Script != "" {
		if s.script, err = script.Load(options.Script); err != nil {
			return err
		}
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(softMemoryLimit))
	// The lock keeps a control request from finding no server.
	s.mu.Lock()
	cfg, window := s.config(), widestWindow(s.script.Config())
	s.server, err = fakes.Listen(net.JoinHostPort(s.host, port), cfg)
	s.mu.Unlock()
	if err != nil {
		return err
	}
	s.announce(stderr, window)
	if _, err := io.WriteString(stdout, s.exports(cfg, window)); err != nil {
		_ = s.server.Close()
		return err
	}
	<-ctx.Done()
	return s.server.Close()
}

// config is the script's configuration with its counts at zero, under the armed faults.
func (s *service) config() fakes.Config {
	cfg := s.script.Config()
	cfg.JournalBytes, cfg.Control = journalBytes, s.control()
	cfg.Window = s.squeeze(cfg.Window)
	for i, model := range cfg.Models {
		cfg.Models[i].Window = s.squeeze(model.Window)
	}
	if len(s.armed.Faults) > 0 {
		cfg.Respond = s.faults.Before(cfg.Respond)
	}
	return cfg
}

func (s *service) squeeze(window int) int {
	if s.armed.Squeeze.Window > 0 {
		window, _ = s.armed.Squeeze.Apply(cmp.Or(window, chaos.DefaultWindow), chaos.DefaultCeiling)
	}
	return window
}

func widestWindow(cfg fakes.Config) int {
	if len(cfg.Models) == 0 {
		return cmp.Or(cfg.Window, chaos.DefaultWindow)
	}
	widest := 0
	for _, model := range cfg.Models {
		widest = max(widest, cmp.Or(model.Window, chaos.DefaultWindow))
	}
	return widest
}

func (s *service) announce(stderr io.Writer, window int) {
	for _, warning := range s.armed.Warnings {
		fmt.Fprintln(stderr, "warning:", warning)
	}
	if ip, err := netip.ParseAddr(s.host); s.host != "localhost" && (err != nil || !ip.IsLoopback()) {
		fmt.Fprintf(stderr, "warning: %s is not loopback; anyone who can reach it can read the journal and replace the script\n", s.host)
	}
	for _, line := range s.armed.Squeeze.Announce(window) {
		fmt.Fprintln(stderr, line)
	}
	if !s.armed.Squeeze.Eligible() {
		fmt.Fprintln(stderr, "the fakes still enforce this window; INELIGIBLE matters only for a test of a mid-turn context valve, "+
			"which a typical agent's system text and tools (the baseline) would trip at once")
	}
	for _, arming := range s.armed.Faults {
		fmt.Fprintln(stderr, "armed:", arming)
	}
	fmt.Fprintf(stderr, "serving on http://%[1]s; the journal is at http://%[1]s%sjournal\n", s.server.Addr(), fakes.ControlPath)
}

// exports sets the keys too, so that those in the user's shell are not sent to a fake.
func (s *service) exports(cfg fakes.Config, window int) string {
	key := anyKey
	if len(cfg.Keys) > 0 {
		key = cfg.Keys[0]
	}
	lines := ""
	for _, variable := range slices.Concat(s.server.Environ(key), chaos.Squeeze{Window: min(s.armed.Squeeze.Window, window)}.Env()) {
		name, value, _ := strings.Cut(variable, "=")
		lines += "export " + name + "=" + shellescape.Quote(value) + "\n"
	}
	return lines
}
