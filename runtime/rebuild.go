package runtime

import (
	"context"
	"slices"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

const (
	// A step or a summary this small is not worth shrinking: that would lose the thread of the
	// work and save nothing.
	leastStepRoom    = 512
	leastSummaryRoom = 256
	// leastResult is the least of a clipped result that is still worth sending.
	leastResult    = 64
	longestSummary = 32 << 10
	// leastSaving keeps a rebuilt request smaller however a provider rounds its count.
	leastSaving = 8
)

// room is what a rebuild may spend on the latest step, on the summary, and on asking for it.
type room struct{ step, summary, summaryRequest int }

// roomWithin divides what is free of a window so that a quarter is left for further work.
func roomWithin(free int) room {
	return room{step: free / 2, summary: free / 4, summaryRequest: free - free/4}
}

// roomAfterOverflow is for a limit that is known only to be under the optional content's size.
// The latest step stays whole unless it is most of that content.
func roomAfterOverflow(optional, step int) room {
	if step > optional-optional/4 {
		step = optional / 4
	}
	return room{step: step, summary: optional / 8, summaryRequest: optional / 2}
}

func (a room) and(b room) room {
	return room{min(a.step, b.step), min(a.summary, b.summary), min(a.summaryRequest, b.summaryRequest)}
}

// outline is a request taken apart for a rebuild.
type outline struct {
	view   []provider.Message
	prompt provider.Message
	// step is the current prompt's latest calls and their results, or nothing.
	step []provider.Message
	// continuation is the armed prompt, or nothing.
	continuation []provider.Message
	// older is the rest of the view.
	older []provider.Message
	// required is the size of what no rebuild removes, and optional that of the rest.
	required, optional int
	// free is what the window leaves for optional content.
	free int
}

func (t *transcript) outline(req provider.Request) outline {
	o := outline{view: req.Messages, prompt: userMessage(t.prompt)}
	if t.armed.Continuation != "" {
		o.continuation = []provider.Message{userMessage(t.armed.Continuation)}
	}
	o.older = slices.DeleteFunc(slices.Clone(o.view), func(m provider.Message) bool {
		return m.Role == protocol.RoleUser && (m.Text() == t.prompt || m.Text() == continuationPrompt)
	})
	if n := len(o.older); n >= 2 && endsWithResults(t.messages) && endsWithResults(o.older) {
		o.older, o.step = o.older[:n-2:n-2], o.older[n-2:]
	}
	o.optional = sizeOf(o.older...) + sizeOf(o.step...)
	o.required = requestSize(req) - sizeOf(o.view...) + sizeOf(o.prompt) + sizeOf(o.continuation...)
	o.free = capacity(req.Provider.Model.Window) - o.required
	return o
}

func endsWithResults(messages []provider.Message) bool {
	return messages[len(messages)-1].Role == protocol.RoleTool
}

// rebuildIfNeeded rebuilds after a break, and for a request that would not fit the model in use.
// One that cannot shrink is sent anyway: the estimate is rough, and the provider knows.
func (r *run) rebuildIfNeeded(ctx context.Context) error {
	req := r.workRequest()
	if !r.log.needsRebuild && fitsWindow(req) {
		return nil
	}
	o := r.log.outline(req)
	_, err := r.rebuild(ctx, o, r.windowRoom(o))
	return err
}

func fitsWindow(req provider.Request) bool {
	return requestSize(req) <= capacity(req.Provider.Model.Window)
}

// rebuildAfterOverflow returns the overflow itself if nothing can be made smaller.
func (r *run) rebuildAfterOverflow(ctx context.Context, overflow *provider.Error) error {
	o := r.log.outline(r.workRequest())
	shrunk, err := r.rebuild(ctx, o, r.windowRoom(o).and(roomAfterOverflow(o.optional, sizeOf(o.step...))))
	if err == nil && !shrunk {
		return failure(overflow.Class, "%s (the request cannot be made smaller)", overflow.Message)
	}
	return err
}

// windowRoom also keeps the summary to a quarter of the trigger, lest it cause the next break.
func (r *run) windowRoom(o outline) room {
	space := roomWithin(o.free)
	space.summary = min(space.summary, longestSummary, capacity(max(r.trigger(), 1))/4)
	return space
}

// rebuild replaces the view with a summary, the prompt, the latest step and the continuation.
// It reports whether it did: unless a break demands it, the result has to be smaller.
func (r *run) rebuild(ctx context.Context, o outline, space room) (bool, error) {
	plan := o.plan(space)
	var summary string
	if plan.wantsSummary() {
		var refusedSize int
		if summary, refusedSize = r.summarize(ctx, o.view, space.summaryRequest); refusedSize > 0 {
			plan = o.plan(space.and(roomWithin(refusedSize - o.required)))
		}
	}
	if err := ctx.Err(); err != nil {
		return false, err
	}
	rebuilt := plan.messages(summary)
	if !r.log.needsRebuild && contentSize(rebuilt) >= contentSize(o.view) {
		return false, nil
	}
	return true, r.commit(record{Rebuilt: rebuilt})
}

// plan is a rebuild that lacks only its summary.
type plan struct {
	kept, dropped []provider.Message
	summaryRoom   int
}

func (o outline) plan(space room) plan {
	step := fitStep(o.step, max(space.step, leastStepRoom))
	if step == nil && o.step != nil {
		// A model that is not shown its latest calls makes them again, so they go only if no window could hold them.
		least := sizeOf(o.step[0]) + len(o.step[1].Parts)*(partOverhead+leastResult)
		step = fitStep(o.step, min(least, o.free))
	}
	p := plan{kept: slices.Concat([]provider.Message{o.prompt}, step, o.continuation), dropped: o.older}
	if step == nil {
		p.dropped = slices.Concat(o.older, o.step)
	}
	saved := contentSize(o.view) - contentSize(p.kept) - len(summaryHeading)
	p.summaryRoom = min(max(space.summary, leastSummaryRoom), saved-leastSaving)
	return p
}

func (p plan) wantsSummary() bool { return len(p.dropped) > 0 && p.summaryRoom > len(clipMark) }

// messages takes the model's summary, or "" if there is none.
func (p plan) messages(summary string) []provider.Message {
	if !p.wantsSummary() {
		return p.kept
	}
	if summary == "" {
		summary = digest(p.dropped, p.summaryRoom)
	}
	return slices.Concat([]provider.Message{userMessage(summaryHeading + clip(summary, p.summaryRoom))}, p.kept)
}

// fitStep returns the step with its longest results clipped to fit, or nil if that is not
// enough. Calls and results are kept or dropped together.
func fitStep(step []provider.Message, limit int) []provider.Message {
	if step == nil {
		return nil
	}
	calls, results := step[0], step[1]
	calls.Stripped = calls.Stripped || slices.ContainsFunc(calls.Parts, func(p provider.Part) bool { return p.Bound })
	calls.Parts = slices.DeleteFunc(slices.Clone(calls.Parts), tiedToOldHistory)
	results.Parts = slices.Clone(results.Parts)
	var lengths []int
	for _, p := range results.Parts {
		lengths = append(lengths, len(p.Text))
	}
	share := fairShare(lengths, limit-sizeOf(calls)-partOverhead*len(lengths))
	if share < leastResult {
		return nil
	}
	for i, p := range results.Parts {
		results.Parts[i].Text = clip(p.Text, share)
	}
	return []provider.Message{calls, results}
}

func tiedToOldHistory(p provider.Part) bool { return p.Bound || p.Kind == provider.Compaction }
