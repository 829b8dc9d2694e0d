package rig

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// register notes a request at the moment when the rig first sees it. The caller holds mu.
func (r *Rig) register(p *provider, request *wire.Request) *timeline.Request {
	stamp := r.stamp()
	record := &timeline.Request{Provider: p.Name, Prompt: stamp.Prompt, Late: stamp.Late, Window: p.Model.Window}
	if len(request.Messages) > 0 && r.isSummaryRequest(request) {
		record.Thread = timeline.SummaryThread
	}
	r.served[request] = record
	r.recordedBytes += len(request.Body)
	record.Marker = r.record.Tag.Mark(timeline.MarkReply, len(r.served))
	for _, model := range p.models {
		if model.ID == request.Model {
			record.Window = model.Window
		}
	}
	told := p.Model
	if p == r.providers[0] {
		told = r.settings.Model
	}
	record.Trigger = r.record.Trigger(told)
	if r.turn != nil {
		r.turn.requests++
	}
	return record
}

// respond plays the model for one valid request.
func (r *Rig) respond(p *provider, request *wire.Request) fakes.Response {
	r.mu.Lock()
	defer r.mu.Unlock()
	record, t := r.register(p, request), r.turn
	seen := r.read(request)
	say := func(text string) fakes.Response {
		return fakes.Response{Reply: wire.Reply{Parts: []wire.Part{{Kind: wire.Text, Text: text}}, ChunkChars: chunkChars}}
	}
	if t == nil || (!record.IsSummary() && !seen[t.marker]) {
		return say(record.Marker + " I see nothing that is left to do.")
	}
	var response fakes.Response
	step := -1
	if record.IsSummary() {
		response = say(t.summary(r.record.Tag.Mark(timeline.MarkSummary, len(r.served)), seen))
	} else {
		step, record.Calls = r.nextStep(t, seen)
		response.Reply = r.reply(t, record, step, seen)
	}
	armed := r.armFor(record, request, step, response.Reply)
	if armed != nil {
		t.disturbed[step] = true
		r.inject(&response, armed, t, request)
	} else if response.Gate = r.gate(t, record, request, step); response.Gate == nil {
		t.makeMistake(record, &response.Reply, request.Dialect)
	}
	if r.setup.SessionOptions && !record.IsSummary() && !record.Mistake && (armed == nil || armed.Fault.Class == "") {
		record.TurnState = fmt.Sprintf("state-%s-%d", r.record.Tag, len(r.served))
		response.Header = http.Header{protocol.HeaderTurnState: {record.TurnState}}
	}
	return response
}

// inject attaches a fault. The caller holds mu.
func (r *Rig) inject(response *fakes.Response, armed *arm, t *turn, request *wire.Request) {
	response.Fault = armed.Fault.At(armed.At)
	armed.requests = append(armed.requests, request)
	// A wait that was asked for is not silence, and nor is the backoff that was set, doubled at each attempt.
	backoff := time.Duration(r.setup.BackoffMS) * time.Millisecond << min(r.setup.MaxAttempts-1, 5)
	t.deadline = t.deadline.Add(min(armed.Fault.Wait+backoff, r.scaled(longestPrompt)))
	shown := t.expectText()
	response.Settle = func(ctx context.Context, sent fakes.Sent) {
		r.awaitText(ctx, shown, request, sent)
		if armed.Fault.Name == resetFault && armed.At != fakes.AtHeaders {
			pause(ctx, r.scaled(digest))
		}
	}
	if armed.Fault.Class == protocol.ClassStall {
		t.overdue(time.Duration(r.record.Session.Timeouts.IdleMS)*time.Millisecond + r.record.Grace)
	}
}

// awaitText waits until a streaming subject has shown that it got the text sent so far.
func (r *Rig) awaitText(ctx context.Context, shown <-chan struct{}, request *wire.Request, sent fakes.Sent) {
	if sent.Text == "" || !request.Stream || !r.declared.Has(protocol.CanStream) || r.isSummaryRequest(request) {
		return
	}
	select {
	case <-shown:
	case <-time.After(r.scaled(showText)):
	case <-ctx.Done():
	}
}

// ended sees each exchange end, among them those that validation refused.
func (r *Rig) ended(p *provider, exchange fakes.Exchange) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.served[exchange.Request] == nil {
		r.register(p, exchange.Request)
	}
	if t := r.turn; t != nil && exchange.Fault != nil && t.takeInterruption(DuringBackoff, 0) {
		// The pause lets the subject read the error and begin to wait.
		r.holds <- hold{after: r.scaled(2 * digest), release: make(chan struct{}, 1)}
	}
}
