package rig

import (
	"context"
	"testing"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// declaring is a driver that only declares a policy.
type declaring struct {
	driver.Driver
	policy protocol.Policy
}

func (d declaring) Declaration() protocol.Declaration { return protocol.Declaration{Policy: d.policy} }

func (declaring) Traits() driver.Traits { return driver.Traits{} }

// aboutToCancel is a stage with one request under way.
func aboutToCancel(during Moment, policy protocol.Policy) (*stage, *wire.Request) {
	s := newStage(NewPlan(protocol.Anthropic), Options{Driver: declaring{policy: policy}, Scale: 3}, "abc123")
	s.interrupter.Interruption = Interruption{Action: Cancel, During: during}
	request := &wire.Request{}
	s.recorder.requests[request] = &timeline.Request{}
	return s, request
}

func TestACancelComesInsideAFixedBackoff(t *testing.T) {
	for fixed, want := range map[int]time.Duration{0: 3 * startWait, 500: 250 * time.Millisecond, 60_000: 3 * startWait} {
		s, request := aboutToCancel(DuringBackoff, protocol.Policy{FixedBackoffMS: fixed})
		s.ended(&provider{}, fakes.Exchange{Request: request, Fault: &fakes.Landing{}})
		if after := (<-s.interrupter.holds).after; after != want {
			t.Errorf("with a fixed backoff of %d ms, the cancel comes after %v, want %v", fixed, after, want)
		}
	}
}

func TestACancelledReplyKeepsComingUntilTheSubjectHangsUp(t *testing.T) {
	s, request := aboutToCancel(DuringStream, protocol.Policy{})
	s.limits.grace = 10 * time.Second
	gate := s.gate(request, fakes.AtText)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go func() {
		select {
		case <-gate.Nudges:
			s.locked(func() { s.sawEnd(request) })
		case <-ctx.Done():
		}
	}()
	(&Rig{ctx: ctx, stage: s}).awaitHangUps(&timeline.Prompt{Outcomes: []timeline.Outcome{{}}})
	if s.recorder.requests[request].LeftOpen {
		t.Error("a subject that hangs up at the next frame is said to have left the response open")
	}
}

func TestAReplyWithOnlyItsEndingLeftNeedsNoHangUp(t *testing.T) {
	s, request := aboutToCancel(DuringEnding, protocol.Policy{})
	s.gate(request, fakes.AtCall)
	if len(s.hangUps) > 0 {
		t.Error("a hang-up is expected")
	}
}
