package serve

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/chaos/script"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/verdict"
)

// session is a script, with the journal of its requests and what a test has said of them. The server
// has one of its own, and one more for each test that asks.
type session struct {
	armed chaos.Armed
	// base has the settings that do not come from the script.
	base fakes.Config

	mu     sync.Mutex
	server *fakes.Server
	script *script.Script
	run    *script.Run
	// faults are the command line's, whose counts last across changes of script.
	faults *chaos.Incident
	// problems are those of the scripts that were replaced.
	problems []string
	outcomes []verdict.Outcome
}

func newSession(s *script.Script, armed chaos.Armed, base fakes.Config) *session {
	return &session{script: s, armed: armed, base: base, faults: chaos.NewIncident(armed.Faults...)}
}

// begin starts the script with its counts at zero, and returns its configuration under the armed faults.
func (s *session) begin() fakes.Config {
	s.run = s.script.Begin()
	cfg := s.run.Config
	cfg.JournalBytes, cfg.Control, cfg.Prefix = journalBytes, s.base.Control, s.base.Prefix
	cfg.Window = s.squeeze(cfg.Window)
	for i, model := range cfg.Models {
		cfg.Models[i].Window = s.squeeze(model.Window)
	}
	if len(s.armed.Faults) > 0 {
		cfg.Respond = s.faults.Before(cfg.Respond)
	}
	return cfg
}

func (s *session) squeeze(window int) int {
	if s.armed.Squeeze.Window > 0 {
		window, _ = s.armed.Squeeze.Apply(cmp.Or(window, chaos.DefaultWindow), chaos.DefaultCeiling)
	}
	return window
}

func (s *session) replaceScript(replacement *script.Script) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A script that was replaced before any request came was never part of the test.
	if len(s.server.Journal()) > 0 && len(s.problems) < mostOutcomes {
		s.problems = append(s.problems, s.run.Problems()...)
	}
	s.script = replacement
	s.server.Configure(s.begin())
}

func (s *session) reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults, s.problems, s.outcomes = chaos.NewIncident(s.armed.Faults...), nil, nil
	s.server.Configure(s.begin())
	s.server.Reset()
}

// addOutcome reports false if the session holds too many.
func (s *session) addOutcome(outcome verdict.Outcome) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.outcomes) == mostOutcomes {
		return false
	}
	outcome.At = time.Now()
	s.outcomes = append(s.outcomes, outcome)
	return true
}

func (s *session) verdict() verdict.Verdict {
	s.mu.Lock()
	defer s.mu.Unlock()
	return verdict.Of(s.server, s.outcomes...).With(slices.Concat(s.problems, s.run.Problems(s.faults))...)
}

// key is the one to give a client, so that those in the user's shell are not sent to a fake.
func (s *session) key() string {
	if keys := s.run.Config.Keys; len(keys) > 0 {
		return keys[0]
	}
	return anyKey
}

// window is the widest that the script gives, before any squeeze.
func (s *session) window() int {
	cfg := s.script.Config()
	if len(cfg.Models) == 0 {
		return cmp.Or(cfg.Window, chaos.DefaultWindow)
	}
	widest := 0
	for _, model := range cfg.Models {
		widest = max(widest, cmp.Or(model.Window, chaos.DefaultWindow))
	}
	return widest
}

// environ points the SDKs at the session.
func (s *session) environ() []string {
	return slices.Concat(s.server.Environ(s.key()),
		chaos.Squeeze{Window: min(s.armed.Squeeze.Window, s.window())}.Env())
}
