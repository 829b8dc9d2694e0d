package rig

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// register returns the record of a request, which it begins if the request is new. The caller holds mu.
func (s *stage) register(p *provider, request *wire.Request) *timeline.Request {
	if record := s.recorder.requests[request]; record != nil {
		return record
	}
	record := s.recorder.addRequest(p, request)
	s.watchdog.sawRequest()
	s.model.Recognise(request, record)
	if thread, _ := s.aside(request); thread != timeline.MainThread {
		record.Thread = thread
	}
	return record
}

func (s *stage) aside(request *wire.Request) (timeline.Thread, wire.Reply) {
	if s.traits.Aside == nil {
		return timeline.MainThread, wire.Reply{}
	}
	return s.traits.Aside(request)
}

// respond answers one valid request: the model's reply, with the fault or the interruption that is due.
func (s *stage) respond(p *provider, request *wire.Request) fakes.Response {
	s.mu.Lock()
	defer s.mu.Unlock()
	record := s.register(p, request)
	if thread, reply := s.aside(request); thread != timeline.MainThread {
		return fakes.Response{Reply: reply}
	}
	answer := s.model.Answer(request, record)
	response := fakes.Response{Reply: answer.Reply, Fault: answer.Fault, Header: answer.Header}
	if !answer.Aside {
		harmful := s.disturb(&response, p, request, answer)
		if s.plan.setup.SessionOptions && !record.IsSummary() && !record.Mistake && !harmful {
			record.TurnState = fmt.Sprintf("state-%s-%d", s.recorder.Tag, len(s.recorder.requests))
			response.Header = http.Header{protocol.HeaderTurnState: {record.TurnState}}
		}
	}
	for i, part := range response.Reply.Parts {
		if part.Kind == wire.Call && s.traits.AddressCall != nil {
			s.traits.AddressCall(request, &response.Reply.Parts[i])
		}
	}
	return response
}

// disturb gives a response its fault, or else its interruption. It reports whether the response will fail.
// The caller holds mu.
func (s *stage) disturb(response *fakes.Response, p *provider, request *wire.Request, answer Answer) (harmful bool) {
	record := s.recorder.requests[request]
	asked := s.compactions.purposeOf(record)
	if fault := s.placer.place(p, request, asked, answer); fault != nil {
		s.inject(response, fault, request)
		if answer.Faulted != nil {
			answer.Faulted()
		}
		return fault.Fault.Class != ""
	}
	if at, due := s.interrupter.takeReply(answer, asked); due {
		response.Gate = s.gate(request, at)
	} else if answer.Undisturbed != nil {
		answer.Undisturbed(&response.Reply)
	}
	return false
}

// inject attaches a fault, and tells the watchdog what the subject may do about it. The caller holds mu.
func (s *stage) inject(response *fakes.Response, fault *placement, request *wire.Request) {
	response.Fault = fault.Fault.Above(fault.Above).At(fault.At)
	awaitText := s.textWaiter(request)
	response.Settle = func(ctx context.Context, sent fakes.Sent) {
		awaitText(ctx, sent)
		if fault.Fault.Name == resetFault && fault.At != fakes.AtHeaders {
			pause(ctx, s.limits.readFrames)
		}
	}
	if fault.For > 0 {
		s.watchdog.excuseRequest()
		if len(fault.requests) == 1 {
			s.watchdog.excuseTime(fault.For)
		}
	}
	if fault.Fault.Class == protocol.ClassStall {
		s.expectHangUp(request)
		s.watchdog.expectWithin(s.limits.stall)
		s.watchdog.excuseTime(s.limits.stall)
	} else {
		asked := fault.Fault.Wait
		if asked >= timeline.EndlessWait && len(s.providers) > 1 {
			asked = s.limits.cappedWait
		}
		s.watchdog.sawAskedWait(asked)
		// A subject with a backoff of its own may double its last pause.
		s.watchdog.allowWait(asked + max(s.limits.longestBackoff(), 2*s.watchdog.lastPause))
	}
}

// gate holds a reply part of the way through, for the prompt's interruption. The caller holds mu.
func (s *stage) gate(request *wire.Request, at fakes.Position) *fakes.Gate {
	action := s.interrupter.Action
	s.recorder.requests[request].Held = action == Cancel || action == Kill
	var nudges <-chan struct{}
	// With only its ending left, a real reply would close by itself.
	if action == Cancel && at != fakes.AtCall {
		s.expectHangUp(request)
		nudges = s.nudges
	}
	// Nothing shows when the subject has read these frames, or has begun a call that they complete.
	after := map[fakes.Position]time.Duration{
		fakes.AtReasoning: s.limits.readUnseen, fakes.AtReasoned: s.limits.readUnseen,
		fakes.AtArguments: s.limits.readUnseen, fakes.AtCall: s.limits.startCalls,
	}[at]
	awaitText := s.textWaiter(request)
	return &fakes.Gate{At: at, Nudges: nudges, Wait: func(ctx context.Context, sent fakes.Sent) {
		awaitText(ctx, sent)
		if action != Watch {
			held := newHold(after)
			s.interrupter.holds <- held
			held.wait(ctx)
		}
	}}
}

// textWaiter returns a function that waits until a streaming subject has shown the text that it was sent.
// The caller holds mu.
func (s *stage) textWaiter(request *wire.Request) func(context.Context, fakes.Sent) {
	shown := make(chan struct{})
	s.textShown = shown
	shows := s.recorder.Subject.Has(protocol.CanStream) || s.traits.Limits.ShowText > 0
	shows = shows && request.Stream && !s.recorder.requests[request].IsSummary()
	return func(ctx context.Context, sent fakes.Sent) {
		if !shows || sent.Text == "" {
			return
		}
		select {
		case <-shown:
		case <-time.After(s.limits.showText):
		case <-ctx.Done():
		}
	}
}

// ended sees each exchange end, among them those that validation refused.
func (s *stage) ended(p *provider, exchange fakes.Exchange) {
	s.mu.Lock()
	s.register(p, exchange.Request)
	s.sawEnd(exchange.Request)
	if exchange.Fault != nil && s.interrupter.take(DuringBackoff, 0) {
		after := s.limits.startWait
		if fixed := time.Duration(s.recorder.Subject.Policy.FixedBackoffMS) * time.Millisecond; fixed > 0 {
			// Such a backoff does not grow with --timeout-scale.
			after = min(after, fixed/2)
		}
		s.interrupter.holds <- newHold(after)
	}
	// A subject whose limits are its own may back off for long once it has left a stall.
	if s.traits.Limits.Stall > 0 && timeline.ClassOf(exchange) == protocol.ClassStall {
		s.watchdog.sawProgress()
	}
	outageFollows := slices.ContainsFunc(s.placer.live(), func(p *placement) bool {
		return p.Then && p.Fault.Name == refusedFault
	})
	s.mu.Unlock()
	if outageFollows {
		// A port that does not close shows as a fault that did not land.
		_ = s.beginOutages(1)
	}
}
