package runtime

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

// earlyCalls are the calls of one attempt that were started while it still streamed.
type earlyCalls struct {
	ctx context.Context
	// whole is the reply so far, without what is unfinished.
	whole []provider.Part

	mu      sync.Mutex
	started []earlyCall
}

type earlyCall struct {
	provider.Part
	result chan protocol.ToolResult
}

func sameCall(a, b provider.Part) bool {
	return a.Name == b.Name && string(a.Arguments) == string(b.Arguments) && (a.CallID == b.CallID || isLocal(b.CallID))
}

// isLocal holds for an id that the runtime gave to a call whose own was missing or taken.
func isLocal(id string) bool { return strings.HasPrefix(id, "call_local_") }

func (r *run) startWholeCalls(whole []provider.Part) {
	early := r.extra.early
	whole, err := checkedParts(whole)
	if early == nil || err != nil {
		return
	}
	early.whole = whole
	for _, call := range partsOf(provider.Message{Parts: whole}, provider.Call) {
		if slices.Contains(r.config.NeedsApproval, call.Name) {
			return // it waits for the whole reply, as do the calls after it
		}
		if !slices.ContainsFunc(early.started, func(c earlyCall) bool { return sameCall(c.Part, call) }) {
			result := make(chan protocol.ToolResult, 1)
			early.started = append(early.started, earlyCall{call, result})
			go func() { result <- r.runTool(early.ctx, call) }()
		}
	}
}

// earlyResult waits for a call that has been started, and runs one that has not.
func (r *run) earlyResult(ctx context.Context, call provider.Part) protocol.ToolResult {
	if result := r.extra.early.take(call); result != nil {
		return <-result
	}
	return r.runTool(ctx, call)
}

func (e *earlyCalls) take(call provider.Part) chan protocol.ToolResult {
	e.mu.Lock()
	defer e.mu.Unlock()
	for i, c := range e.started {
		if sameCall(c.Part, call) {
			e.started = slices.Delete(e.started, i, i+1)
			return c.result
		}
	}
	return nil
}

// keepEarlyCalls commits the calls that a failed attempt started, with their results. Its text
// is not kept, since that is withdrawn.
func (r *run) keepEarlyCalls(ctx context.Context) {
	if len(r.extra.early.started) == 0 {
		return
	}
	parts := keepParts(r.extra.early.whole, func(p provider.Part) bool { return p.Kind != provider.Text })
	message := r.committable(provider.Reply{Parts: parts})
	if r.commit(record{Reply: &message}) == nil {
		_ = r.runTools(ctx, partsOf(message, provider.Call))
	}
}
