package runtime

import (
	"context"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

const (
	// A step or a summary this small is not worth shrinking: that would lose the thread of the
	// work and save nothing.
	leastStepRoom    = 512
	leastSummaryRoom = 256
	// leastResult is the least of a clipped result that is still worth sending.
	leastResult = 64
	// leastWordsRoom keeps a few short prompts whole, however little else is left.
	leastWordsRoom = 1024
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
	// earlier are the user's prompts before the current one, from the stored transcript.
	earlier []provider.Message
	// required is the size of what no rebuild removes, and optional that of the rest.
	required, optional int
	// free is what the window leaves for optional content.
	free int
}

func (t *transcript) outline(req provider.Request) outline {
	prompts := slices.DeleteFunc(slices.Clone(t.messages), func(m provider.Message) bool {
		return m.Role != protocol.RoleUser
	})
	o := outline{view: req.Messages, prompt: prompts[len(prompts)-1], earlier: prompts[:len(prompts)-1]}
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
	space.summary = min(space.summary, capacity(max(r.trigger(), 1))/4)
	return space
}

// rebuild replaces the view with a summary, the prompt, the latest step and the continuation.
// It reports whether it did: unless a break demands it, the result has to be smaller.
func (r *run) rebuild(ctx context.Context, o outline, space room) (bool, error) {
	plan := o.plan(space)
	var summary string
	var failed *provider.Error
	if plan.wantsSummary() {
		var asked int
		summary, asked, failed = r.summarize(ctx, o, space.summaryRequest)
		if failed != nil && failed.Class == protocol.ClassOverflow && asked > 0 {
			plan = o.plan(space.and(roomWithin(asked - o.required)))
		}
	}
	if err := ctx.Err(); err != nil {
		return false, err
	}
	rebuilt := plan.messages(summary)
	if !r.log.needsRebuild && contentSize(rebuilt) > contentSize(o.view)-leastSaving {
		return false, nil
	}
	if err := r.commit(record{Rebuilt: rebuilt}); err != nil {
		return false, err
	}
	if losses := plan.losses(summary, failed); len(losses) > 0 {
		r.warn(protocol.WarnHistoryDropped, "to fit the context, "+strings.Join(losses, "; "))
	}
	return true, nil
}

// plan is a rebuild that lacks only its summary.
type plan struct {
	kept, dropped []provider.Message
	// words are the user's earlier prompts, for when no whole summary speaks for them.
	words             string
	wordsCut, stepCut bool
	// saving is the most that can be added to kept, if the request is to be smaller.
	summaryRoom, saving int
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
	} else {
		p.stepCut = sizeOf(step[len(step)-1]) < sizeOf(o.step[1])
	}
	p.words, p.wordsCut = userWords(o.earlier, max(space.summary, leastWordsRoom))
	p.saving = contentSize(o.view) - contentSize(p.kept) - len(summaryHeading) - leastSaving
	p.summaryRoom = min(max(space.summary, leastSummaryRoom), p.saving)
	return p
}

func (p plan) wantsSummary() bool { return len(p.dropped) > 0 && p.summaryRoom > len(clipMark) }

func (p plan) takesWhole(summary string) bool { return summary != "" && len(summary) <= p.summaryRoom }

// messages takes the model's summary, or "" if there is none. Unless that fits whole, the user's
// own words come first, and the account of the work gets the room that they leave.
func (p plan) messages(summary string) []provider.Message {
	var lead []provider.Message
	room := p.summaryRoom
	if !p.takesWhole(summary) && p.words != "" {
		lead = append(lead, userMessage(p.words))
		room = min(max(room-len(p.words), leastSummaryRoom), p.saving-len(p.words))
	}
	if summary == "" {
		summary = digest(p.dropped, room)
	}
	if summary = clip(summary, room); summary != "" && p.wantsSummary() {
		lead = append(lead, userMessage(summaryHeading+summary))
	}
	return slices.Concat(lead, p.kept)
}

// losses says what the model will no longer see, beyond what any summary leaves out.
func (p plan) losses(summary string, failed *provider.Error) (losses []string) {
	switch {
	case len(p.dropped) == 0 || p.takesWhole(summary):
	case failed != nil:
		losses = append(losses, "earlier work was cut to excerpts, since its summary failed: "+failed.Message)
	default:
		losses = append(losses, "earlier work was cut short, with no room for a whole summary")
	}
	if p.wordsCut && !p.takesWhole(summary) {
		losses = append(losses, "the user's earlier prompts were cut")
	}
	if p.stepCut {
		losses = append(losses, "the latest tool results were cut")
	}
	return losses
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
	free := limit - sizeOf(calls) - partOverhead*len(results.Parts)
	var lengths []int
	for i := range results.Parts {
		// An image cannot be clipped. It stays if it leaves as much room again for the text.
		p := &results.Parts[i]
		if size := imageSize * len(p.Images); size <= free/2 {
			free -= size
		} else if size > 0 {
			p.Text, p.Images = p.Text+imageMark, nil
		}
		lengths = append(lengths, len(p.Text))
	}
	share := fairShare(lengths, free)
	if share < leastResult {
		return nil
	}
	for i, p := range results.Parts {
		results.Parts[i].Text = clip(p.Text, share)
	}
	return []provider.Message{calls, results}
}

func tiedToOldHistory(p provider.Part) bool { return p.Bound || p.Kind == provider.Compaction }
