package runtime

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

// runTools runs the calls concurrently, and saves each result as soon as it comes.
func (r *run) runTools(ctx context.Context, calls []provider.Part) error {
	results := make(chan toolResult, len(calls))
	for _, call := range calls {
		go func() { results <- toolResult{call.CallID, r.runTool(ctx, call)} }()
	}
	var err error
	for range calls {
		result := <-results
		result.Content = validText(result.Content)
		err = cmp.Or(err, r.commit(record{Result: &result}))
	}
	return err
}

// runTool always has a result in time, even from a tool that ignores its context.
func (r *run) runTool(ctx context.Context, call provider.Part) protocol.ToolResult {
	if !hasTool(r.config.Tools, call.Name) {
		return toolError("there is no tool named %q", call.Name)
	}
	if ctx.Err() != nil {
		return toolError("cancelled: the tool was not started")
	}
	limit := millis(r.config.Timeouts.ToolMS)
	limited, stop := context.WithTimeout(ctx, limit)
	defer stop()
	done := make(chan protocol.ToolResult, 1)
	go func() {
		result, err := guarded(func() (protocol.ToolResult, error) {
			return r.host.RunTool(limited, protocol.ToolCall{
				Session: r.config.Session, AgentID: r.config.AgentID,
				CallID: call.CallID, Name: call.Name, Arguments: slices.Clone(call.Arguments),
			})
		})
		if err == nil {
			done <- result
		} else if limited.Err() == nil {
			done <- toolError("%v", err)
		}
	}()
	select {
	case result := <-done:
		return result
	case <-limited.Done():
	}
	switch {
	case len(done) > 0:
		return <-done
	case ctx.Err() != nil:
		return toolError("cancelled: the tool was stopped; it may have taken effect")
	}
	return toolError("timeout: the tool gave no result within %v; it may have taken effect", limit)
}

func toolError(format string, args ...any) protocol.ToolResult {
	return protocol.ToolResult{Content: fmt.Sprintf(format, args...), IsError: true}
}

// guarded turns a panic in the user's code into an error.
func guarded[T any](f func() (T, error)) (value T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return f()
}
