package rig

import (
	"context"
	"maps"
	"time"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
)

// expectHangUp notes a response that will go on until the subject hangs up. The caller holds mu.
func (s *stage) expectHangUp(request *wire.Request) {
	// A subject with a model of its own is a whole program, whose connections end with it.
	if s.plan.Model == nil {
		s.hangUps[request] = make(chan struct{})
	}
}

// sawEnd notes the end of a response. The caller holds mu.
func (s *stage) sawEnd(request *wire.Request) {
	if ended, expected := s.hangUps[request]; expected {
		close(ended)
		delete(s.hangUps, request)
	}
}

// nudgeUntil keeps a cancelled reply coming, as a real provider would. Some clients hang up only at the next frame.
func (s *stage) nudgeUntil(ctx context.Context, ended <-chan struct{}) {
	const framePause = 100 * time.Millisecond
	for {
		select {
		case <-ended:
			return
		case <-ctx.Done():
			return
		case <-time.After(framePause):
		}
		select {
		case s.nudges <- struct{}{}:
		default:
		}
	}
}

// awaitHangUps gives a subject that has ended a prompt the usual grace to close that prompt's responses, and records
// those that stay open.
func (r *Rig) awaitHangUps(prompt *timeline.Prompt) {
	s := r.stage
	var open map[*wire.Request]chan struct{}
	s.locked(func() {
		if len(prompt.Outcomes) > 0 {
			open = maps.Clone(s.hangUps)
		}
	})
	ctx, stop := context.WithTimeout(r.ctx, s.limits.grace)
	defer stop()
	for _, ended := range open {
		s.nudgeUntil(ctx, ended)
	}
	s.locked(func() {
		for request := range open {
			_, s.recorder.requests[request].LeftOpen = s.hangUps[request]
		}
		clear(s.hangUps)
	})
}
