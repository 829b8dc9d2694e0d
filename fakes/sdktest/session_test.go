package sdktest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

const (
	testKey    = "sk-dummy"
	testModel  = "small"
	systemText = "Be brief."
	// pixel and leaflet are the starts of a PNG and a PDF, in base64.
	pixel   = "iVBORw0KGgo="
	leaflet = "JVBERi0xLjQK"
)

var toolNames = []string{"weather", "clock"}

// client keeps a conversation in one SDK's own types.
type client interface {
	say(text string)
	// attach adds a user message with an image and a file.
	attach()
	answer(calls []call)
	// send asks for the next turn, and adds it to the history with the SDK's helpers.
	send(ctx context.Context) (turn, error)
	models(ctx context.Context) ([]string, error)
	// explain reads a provider's error out of what the SDK returned.
	explain(err error) (failure, bool)
}

// turn is what an SDK made of a reply.
type turn struct {
	Text, Reasoning string
	Calls           []call
	// Stop is in the dialect's own words.
	Stop  string
	Usage counts
}

type call struct{ ID, Name, Arguments string }

// counts are usage fields as the dialect reports them, with no conversion.
type counts struct{ Input, CacheRead, CacheWrite, Output, Reasoning, Total int64 }

type failure struct {
	Status              int
	Type, Code, Message string
}

// settings are what a client is built with.
type settings struct {
	dialect    wire.Dialect
	stream     bool
	key, model string
	retries    int
}

// session is a fake and an SDK's client for it.
type session struct {
	settings
	client
	// cloud is empty for the vendor's own service.
	cloud  wire.Cloud
	t      *testing.T
	server *fakes.Server
	// edit, if set, changes each request's body after the SDK has built it.
	edit      func(*document)
	transport http.Transport
}

// everyMode runs a test on each of the dialects, or on all, both streaming and not.
func everyMode(t *testing.T, test func(*testing.T, settings), dialects ...wire.Dialect) {
	if len(dialects) == 0 {
		dialects = wire.Dialects()
	}
	for _, d := range dialects {
		t.Run(string(d)+"/body", func(t *testing.T) { test(t, settings{d, false, testKey, testModel, 0}) })
		t.Run(string(d)+"/stream", func(t *testing.T) { test(t, settings{d, true, testKey, testModel, 0}) })
	}
}

// start opens a conversation that holds one user message.
func start(t *testing.T, with settings, cfg fakes.Config) *session {
	t.Helper()
	return startOn(t, "", with, cfg)
}

func startOn(t *testing.T, cloud wire.Cloud, with settings, cfg fakes.Config) *session {
	t.Helper()
	server, err := fakes.Listen("127.0.0.1:0", cfg)
	if err != nil {
		t.Fatal(err)
	}
	s := &session{settings: with, cloud: cloud, t: t, server: server}
	t.Cleanup(func() {
		s.transport.CloseIdleConnections()
		_ = server.Close()
	})
	switch with.dialect {
	case wire.Anthropic:
		s.client = newAnthropic(s)
	case wire.OpenAIChat:
		s.client = &chatClient{openAIClient: newOpenAI(s)}
	case wire.OpenAIResponses:
		s.client = &responsesClient{openAIClient: newOpenAI(s)}
	case wire.Bedrock:
		s.client = newBedrock(s)
	case wire.Gemini:
		s.client = newGemini(s)
	}
	s.say("Hello")
	return s
}

// RoundTrip applies the edit, and keeps an SDK from reaching anything but the fake.
func (s *session) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Host != s.server.Addr() {
		return nil, fmt.Errorf("%s is not the fake", r.URL.Host)
	}
	// AWS's SDK closes a request's body once the headers come, which can break a quick response's connection.
	if r.Body != nil {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return nil, err
		}
		doc := &document{s.t, string(body)}
		if s.edit != nil {
			s.edit(doc)
		}
		r = r.Clone(r.Context())
		r.Body, r.GetBody, r.ContentLength = io.NopCloser(bytes.NewBufferString(doc.text)), nil, int64(len(doc.text))
	}
	return s.transport.RoundTrip(r)
}

func (s *session) mustSend() turn {
	s.t.Helper()
	got, err := s.send(s.t.Context())
	if err != nil {
		reason, _ := s.explain(err)
		s.t.Fatalf("%v %+v", err, reason)
	}
	return got
}

func (s *session) mustFail() failure {
	s.t.Helper()
	got, err := s.send(s.t.Context())
	if err == nil {
		s.t.Fatalf("accepted, with the reply %+v, to\n%s", got, s.last().Request.Body)
	}
	reason, found := s.explain(err)
	if !found {
		s.t.Fatalf("the SDK saw no provider's error in %T: %v", err, err)
	}
	return reason
}

func (s *session) last() fakes.Exchange {
	journal := s.server.Journal()
	return journal[len(journal)-1]
}

// received lists the parts that the fake decoded from the last request, for one role.
func (s *session) received(role wire.Role) []wire.Part {
	var parts []wire.Part
	for _, message := range s.last().Request.Messages {
		if message.Role == role {
			parts = append(parts, message.Parts...)
		}
	}
	return parts
}

func replying(parts ...wire.Part) fakes.Config { return serving(wire.Reply{Parts: parts}, nil) }

func serving(reply wire.Reply, fault fakes.Fault) fakes.Config {
	return fakes.Config{Respond: func(*wire.Request) fakes.Response { return fakes.Response{Reply: reply, Fault: fault} }}
}

func text(s string) wire.Part     { return wire.Part{Kind: wire.Text, Text: s} }
func thinking(s string) wire.Part { return wire.Part{Kind: wire.Reasoning, Text: s} }

func calling(name, arguments string) wire.Part {
	return wire.Part{Kind: wire.Call, Name: name, Arguments: arguments}
}

func equal[T any](t *testing.T, what string, got, want T, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, append(options, cmpopts.EquateEmpty())...); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
