// Package script makes a fake provider from rules written in YAML or JSON. A rule matches on the
// state of the conversation, and gives a reply and perhaps a fault. docs/serve.md has the format.
package script

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/userfile"
)

// NoMatchText is the answer to a request that no rule matches.
const NoMatchText = "No rule of the turndrill script matches this request."

// Script is a parsed script. The zero value answers fakes.DefaultText to everything.
type Script struct {
	settings fakes.Config
	rules    []rule
	// stages are the incident's. Each has conditions and one fault.
	stages []rule
}

type rule struct {
	when []condition
	// times is how many requests the rule answers. Zero is all.
	times  int
	reply  wire.Reply
	faults []chaos.Arming
	header http.Header
	// estimateInput means that the reply's usage leaves the input to the estimate.
	estimateInput bool
	// verbatim serves the reply whatever the request's output limit, tool choice and schema.
	verbatim bool
}

// Load reads the script at path. Its errors give the file, the line and the cause.
func Load(path string) (*Script, error) {
	text, err := userfile.Read(path)
	if err != nil {
		return nil, err
	}
	return parse(path, text)
}

// Read is Load for a script that is not in a file. Its errors start with name.
func Read(name string, r io.Reader) (*Script, error) {
	text, err := userfile.Decode(name, r)
	if err != nil {
		return nil, err
	}
	return parse(name, text)
}

// Config returns a server's configuration. Each one counts its own "times" from zero.
func (s *Script) Config() fakes.Config { return s.Begin().Config }

// Run is one playing of a script. Servers that share its Config share its counts and its incident.
type Run struct {
	Config   fakes.Config
	incident *chaos.Incident
	rules    []ruleRun

	mu        sync.Mutex
	unmatched []string
}

// ruleRun is what a run knows of one rule.
type ruleRun struct {
	matched atomic.Int64
	// faults is nil if the rule has none.
	faults *chaos.Incident
}

// HasFaults reports whether the script has an incident, or a rule with a fault.
func (s *Script) HasFaults() bool {
	return len(s.stages) > 0 || slices.ContainsFunc(s.rules, func(r rule) bool { return len(r.faults) > 0 })
}

// mostUnmatched bounds what a server that runs for days remembers.
const mostUnmatched = 20

// Begin starts a run with every count at zero.
func (s *Script) Begin() *Run {
	rules, faults := make([]ruleRun, len(s.rules)), make([]fakes.Fault, len(s.rules))
	for i, r := range s.rules {
		if len(r.faults) > 0 {
			rules[i].faults = chaos.NewIncident(r.faults...)
			faults[i] = rules[i].faults
		}
	}
	var stages []chaos.Arming
	for _, stage := range s.stages {
		stages = append(stages, stage.faults...)
	}
	run := &Run{Config: s.settings, incident: chaos.NewIncident(stages...), rules: rules}
	run.incident.Aimed = func(i int, d *fakes.Delivery) bool { return s.stages[i].matches(d.Request()) }
	run.Config.Models = slices.Clone(run.Config.Models)
	answer := func(req *wire.Request) fakes.Response {
		for i := range s.rules {
			if r := &s.rules[i]; r.matches(req) && (rules[i].matched.Add(1) <= int64(r.times) || r.times == 0) {
				return fakes.Response{Reply: r.replyTo(req), Fault: faults[i], Header: r.header}
			}
		}
		if len(s.rules) == 0 {
			return fakes.Response{Reply: fakes.Fit(req, textReply(fakes.DefaultText))}
		}
		run.noteUnmatched(req)
		return fakes.Response{Reply: textReply(NoMatchText)}
	}
	if run.Config.Respond = answer; len(stages) > 0 {
		run.Config.Respond = run.incident.Before(answer)
	}
	return run
}

func (r *Run) noteUnmatched(req *wire.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.unmatched) < mostUnmatched {
		r.unmatched = append(r.unmatched,
			fmt.Sprintf("no rule of the script matches a request whose last user text is %.200q", lastUserText(req)))
	}
}

// Problems says where the run has not gone as the script was written: a request that no rule
// matched, a fault of the incident that has not struck in full, or a rule's fault that should have
// struck. A test proves little then. Incidents that were played beside the script are held to the same.
func (r *Run) Problems(beside ...*chaos.Incident) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	incidents := append([]*chaos.Incident{r.incident}, beside...)
	problems := slices.Clone(r.unmatched)
	for _, incident := range incidents {
		problems = append(problems, incident.Problems()...)
	}
	for i := range r.rules {
		if faults := r.rules[i].faults; faults != nil {
			incidents = append(incidents, faults)
		}
	}
	return slices.Concat(problems, r.idleFaults(), chaos.Unrepeated(incidents...))
}

// idleFaults names the rules whose faults never struck. One script may serve many tests, so a rule
// that matched no request is excused if another rule's fault has struck.
func (r *Run) idleFaults() []string {
	var idle, unused []string
	struck := false
	for i := range r.rules {
		switch rule := &r.rules[i]; {
		case rule.faults == nil:
		case rule.faults.Struck():
			struck = true
		case rule.matched.Load() > 0:
			idle = append(idle, fmt.Sprintf("rule %d answered, but %s", i+1, strings.Join(rule.faults.Problems(), "; ")))
		default:
			unused = append(unused, fmt.Sprintf("rule %d answered no request, so its fault never struck", i+1))
		}
	}
	if struck {
		return idle
	}
	return append(idle, unused...)
}

func (r *rule) matches(req *wire.Request) bool {
	return !slices.ContainsFunc(r.when, func(holds condition) bool { return !holds(req) })
}

func (r *rule) replyTo(req *wire.Request) wire.Reply {
	reply := r.reply
	if r.estimateInput {
		usage := *reply.Usage
		usage.Input = max(req.Tokens, usage.CacheRead+usage.CacheWrite)
		reply.Usage = &usage
	}
	if r.verbatim {
		return reply
	}
	return fakes.Fit(req, reply)
}

func textReply(text string) wire.Reply {
	return wire.Reply{Parts: []wire.Part{{Kind: wire.Text, Text: text}}}
}

// TB is the part of testing.TB that Start uses.
type TB interface {
	Helper()
	Cleanup(func())
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Start serves a script on loopback until the test ends. Any of the run's Problems then fails the test.
func Start(t TB, text string) *fakes.Server {
	t.Helper()
	s, err := Read("script", strings.NewReader(text))
	if err != nil {
		t.Fatalf("%v", err)
		return nil
	}
	run := s.Begin()
	server, err := fakes.Listen("127.0.0.1:0", run.Config)
	if err != nil {
		t.Fatalf("starting the fake: %v", err)
		return nil
	}
	t.Cleanup(func() {
		_ = server.Close()
		for _, problem := range run.Problems() {
			t.Errorf("%s", problem)
		}
	})
	return server
}
