package runtime

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

const notStarted = "cancelled: the tool was not started"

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
		if bad := checkImages(result.Images); bad != nil {
			result.Content, result.Images = result.Content+"\n[the images are left out: "+bad.Error()+"]", nil
		}
		err = cmp.Or(err, r.commit(record{Result: &result}))
	}
	return err
}

func (r *run) runTool(ctx context.Context, call provider.Part) protocol.ToolResult {
	if !hasTool(r.config.Tools, call.Name) {
		return toolError("there is no tool named %q", call.Name)
	}
	if slices.Contains(r.config.NeedsApproval, call.Name) {
		return r.runIfApproved(ctx, call)
	}
	return r.execute(ctx, call)
}

// runIfApproved saves how far the call has come at each stage, so that after a kill the model
// is told the truth: that it never ran, or that it may have, and with which arguments.
func (r *run) runIfApproved(ctx context.Context, call provider.Part) protocol.ToolResult {
	unapproved := toolError("not run: the user has not approved this call")
	if r.commit(record{Pending: &toolResult{call.CallID, unapproved}}) != nil {
		return unapproved
	}
	approval, err := await(ctx, func() (protocol.Approval, error) { return r.host.Approve(ctx, r.toolCall(call)) })
	arguments, whole := compactObject(approval.Arguments)
	switch {
	case ctx.Err() != nil:
		return toolError(notStarted)
	case err != nil:
		return toolError("not run: asking for approval failed: %v", err)
	case !approval.Approved:
		return toolError("denied: the user did not allow this call, so it did not run. %s", approval.Reason)
	case !whole:
		return toolError("not run: the arguments that the user approved are not a JSON object")
	}
	// The reply keeps the model's own arguments, since it may be signed. The result tells of the edit.
	var edit string
	if len(approval.Arguments) > 0 && string(approval.Arguments) != "null" && !bytes.Equal(arguments, call.Arguments) {
		call.Arguments, edit = arguments, fmt.Sprintf("\n[the user changed the arguments to %s]", arguments)
	}
	if err := r.commit(record{Pending: &toolResult{call.CallID, toolError("%s", interrupted+edit)}}); err != nil {
		return toolError("not run: %v", err)
	}
	result := r.execute(ctx, call)
	result.Content += edit
	return result
}

// execute always has a result in time, even from a tool that ignores its context.
func (r *run) execute(ctx context.Context, call provider.Part) protocol.ToolResult {
	if ctx.Err() != nil {
		return toolError(notStarted)
	}
	limit := millis(r.config.Timeouts.ToolMS)
	limited, stop := context.WithTimeout(ctx, limit)
	defer stop()
	result, err := await(limited, func() (protocol.ToolResult, error) { return r.host.RunTool(limited, r.toolCall(call)) })
	switch {
	case err == nil:
		return result
	case limited.Err() == nil:
		return toolError("%v", err)
	case ctx.Err() != nil:
		return toolError("cancelled: the tool was stopped; it may have taken effect")
	}
	return toolError("timeout: the tool gave no result within %v; it may have taken effect", limit)
}

func (r *run) toolCall(call provider.Part) protocol.ToolCall {
	return protocol.ToolCall{
		Session: r.config.Session, AgentID: r.config.AgentID,
		CallID: call.CallID, Name: call.Name, Arguments: slices.Clone(call.Arguments),
	}
}

// await runs the user's code, and gives up on it when ctx ends.
func await[T any](ctx context.Context, f func() (T, error)) (none T, _ error) {
	type ending struct {
		value T
		err   error
	}
	done := make(chan ending, 1)
	go func() {
		value, err := guarded(f)
		done <- ending{value, err}
	}()
	select {
	case end := <-done:
		return end.value, end.err
	case <-ctx.Done():
	}
	if len(done) == 0 {
		return none, ctx.Err()
	}
	end := <-done
	return end.value, end.err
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
