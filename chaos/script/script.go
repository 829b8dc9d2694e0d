// Package script makes a fake provider from rules written in YAML or JSON. A rule matches on the
// state of the conversation, and gives a reply and perhaps a fault. docs/serve.md has the format.
package script

import (
	"io"
	"net/http"
	"slices"
	"strings"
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
func (s *Script) Config() fakes.Config { return s.config(func(*wire.Request) {}) }

func (s *Script) config(unmatched func(*wire.Request)) fakes.Config {
	used, faults := make([]atomic.Int64, len(s.rules)), make([]fakes.Fault, len(s.rules))
	for i, r := range s.rules {
		if len(r.faults) > 0 {
			faults[i] = chaos.Sequence(r.faults...)
		}
	}
	cfg := s.settings
	cfg.Models = slices.Clone(cfg.Models)
	cfg.Respond = func(req *wire.Request) fakes.Response {
		for i := range s.rules {
			if r := &s.rules[i]; r.matches(req) && (r.times == 0 || used[i].Add(1) <= int64(r.times)) {
				return fakes.Response{Reply: r.replyTo(req), Fault: faults[i], Header: r.header}
			}
		}
		if len(s.rules) == 0 {
			return fakes.Response{Reply: textReply(fakes.DefaultText)}
		}
		unmatched(req)
		return fakes.Response{Reply: textReply(NoMatchText)}
	}
	return cfg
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
	return reply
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

// Start serves a script on loopback until the test ends. A request that no rule matches fails
// the test.
func Start(t TB, text string) *fakes.Server {
	t.Helper()
	s, err := Read("script", strings.NewReader(text))
	if err != nil {
		t.Fatalf("%v", err)
		return nil
	}
	server, err := fakes.Listen("127.0.0.1:0", s.config(func(req *wire.Request) {
		t.Errorf("no rule of the script matches a request whose last user text is %.200q", lastUserText(req))
	}))
	if err != nil {
		t.Fatalf("starting the fake: %v", err)
		return nil
	}
	t.Cleanup(func() { _ = server.Close() })
	return server
}
