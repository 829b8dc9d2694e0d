package check

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// entry is one thing that the transcript holds, going by what was served and returned.
type entry struct {
	item
	prompt *timeline.Prompt
	// from is the request whose reply held it. It is nil for the user's words.
	from *timeline.Request
	// call is the entry of the call that a result answers.
	call *entry
	// optional means that sound runtimes differ on whether it was committed.
	optional bool
	// partial accepts any start of the text, and anyText accepts anything.
	partial, anyText bool
	// wrapped accepts words around a result, and held marks that of a tool that never returned.
	wrapped, held bool
	// byID tells a call that never ran from the same call in a later reply.
	byID bool
	// editedArguments are those that the user approved in place of the model's. The history may show either.
	editedArguments string
	// neverRan marks a call that no tool run answers.
	neverRan bool
	// replayed means that some request has held it.
	replayed bool
	// loose means that the model has changed or history was rebuilt since, so that its
	// signature need not return.
	loose bool
	// images counts those that came with a prompt or a result.
	images int
	// wrapping is the last text that was found to hold a result.
	wrapping string
	// ids are those under which each model was shown a call.
	ids map[string]string
}

// ledger follows the transcript from request to request.
type ledger struct {
	*judge
	// whole is everything committed. live is what requests should hold: whole, or the last
	// rebuilt history and all that came after it.
	whole, live []*entry
	// rolledBack is the history of a subject that drops a failed prompt and any rebuild in it,
	// or nil. atPrompt is what it would be, were the current prompt to fail.
	rolledBack, atPrompt []*entry
	// lacking is the entry that the latest request was blamed for, and lackingAt is the size of that request.
	lacking   *entry
	lackingAt int
	// prompts and replies count how many of each have been entered.
	prompts, replies int
}

func (l *ledger) add(e *entry) {
	l.whole, l.live = append(l.whole, e), append(l.live, e)
	if l.rolledBack != nil {
		l.rolledBack = append(l.rolledBack, e)
	}
}

// advance enters all that happened before a request.
func (l *ledger) advance(until *timeline.Request) {
	for ; l.replies < until.Number-1; l.replies++ {
		r := l.Requests[l.replies]
		l.enterPrompts(r.Prompt)
		if r.IsWork() && !r.Late && r.Rejection == nil {
			l.enterReply(r)
		}
	}
	l.enterPrompts(until.Prompt)
}

func (l *ledger) enterPrompts(upTo int) {
	for ; l.prompts < upTo; l.prompts++ {
		if l.prompts > 0 {
			l.settle(l.Prompts[l.prompts-1])
		}
		if p := l.Prompts[l.prompts]; !p.Continue {
			l.add(&entry{item: item{Part: wire.Part{Kind: wire.Text, Text: p.Text}, role: wire.User}, prompt: p,
				images: len(p.Images)})
		}
	}
}

// settle loosens what a prompt that did not complete leaves behind. Work that a provider has
// been shown must stay, unless the subject declares that it drops such prompts whole.
func (l *ledger) settle(p *timeline.Prompt) {
	l.unpin(p)
	// A failure that is passed off as success has its own finding, and leaves behind what any failure may.
	final := last(l.Work(p))
	passedOff := final != nil && !final.Usable() && !final.Mistake && final.Class != protocol.ClassEmpty
	if p.Completed() && !passedOff {
		l.rolledBack, l.atPrompt = nil, slices.Clone(l.live)
		return
	}
	// A prompt that the next one continues has not been dropped.
	drops := l.policy.DropsFailedPrompts && !l.Prompts[p.Number].Continue
	if drops {
		l.rolledBack = slices.Clone(l.atPrompt)
	}
	worked := slices.ContainsFunc(l.whole, func(e *entry) bool { return e.prompt == p && e.from != nil && e.replayed })
	for _, e := range slices.Concat(l.whole, l.live) {
		if e.prompt == p && (drops || !worked || !e.replayed) {
			e.optional = true
		}
	}
}

// unpin lets go of an instruction that a compaction had to keep only while it was the current one.
func (l *ledger) unpin(p *timeline.Prompt) {
	if l.has(protocol.CanValve) || !slices.ContainsFunc(l.Work(p), l.rebuilt) {
		return
	}
	for _, e := range l.live {
		e.optional = e.optional || (e.prompt == p && e.Kind == wire.Text && e.Text == p.Text)
	}
}

func (l *ledger) enterReply(r *timeline.Request) {
	p := l.Prompts[r.Prompt-1]
	isLast := r == last(l.Work(p))
	ran := l.ranFor(r)
	taken := l.taken(r)
	keepsText := r.StoppedShort() || (isLast && !p.Completed() && l.policy.KeepsPartialText)
	if !taken && !ran && !keepsText {
		return
	}
	var calls []*entry
	for i, part := range r.Reply.Parts {
		e := &entry{item: item{Part: part, role: wire.Assistant}, prompt: p, from: r, optional: !taken}
		switch part.Kind {
		case wire.Reasoning:
			if part.Signature == "" {
				continue
			}
		case wire.Text:
			if strings.TrimSpace(part.Text) == "" {
				continue
			}
			e.partial = !taken
		case wire.Call:
			run, found := l.runOf(r, r.CallAt(i))
			if !found && !taken && !r.StoppedShort() {
				continue
			}
			e.optional = !found && !taken
			e.byID = e.optional && (!r.Mistake || r.CallAt(i) == nil || r.CallAt(i).Arguments == "")
			approval, _ := l.ApprovalOf(run.Call, run.At)
			e.neverRan, e.editedArguments = !found && !l.Denied(r.CallAt(i)), string(approval.Answer.Arguments)
			e.anyText, e.ids = !slices.Contains(r.Sent.Whole, i), map[string]string{}
			result := wire.Part{Kind: wire.Result, Text: run.Result.Content, IsError: run.Result.IsError}
			calls = append(calls, &entry{
				item:   item{Part: result, role: wire.User},
				prompt: p, from: r, call: e, optional: e.optional, held: run.Held,
				wrapped: run.Result.IsError || l.policy.WrapsResults || approval.Edited(),
				images:  len(run.Result.Images),
				// The result may not have reached the subject before the interruption did, and
				// some providers want words in place of an empty one.
				anyText: !found || run.Result.Content == "" || run.Held || (isLast && p.Interrupted()) || !taken,
			})
		}
		l.add(e)
	}
	for _, result := range calls {
		l.add(result)
	}
}

func (l *ledger) runOf(r *timeline.Request, call *timeline.Call) (timeline.ToolRun, bool) {
	for _, run := range l.Runs {
		if run.Call.Is(call) && l.source(run) == r {
			return run, true
		}
	}
	return timeline.ToolRun{}, false
}

// matches reports whether an observed item is this entry.
func (e *entry) matches(observed item) bool {
	if e.Kind != observed.Kind || e.role != observed.role {
		return false
	}
	switch e.Kind {
	case wire.Text:
		text, want := strings.TrimSpace(observed.Text), strings.TrimSpace(e.Text)
		// A kept fragment may have a word from the subject after it.
		return text == want || (e.partial && strings.HasPrefix(text, e.from.Marker))
	case wire.Call:
		// A call that the model left unfinished may be patched up, but not into another call.
		patched := e.anyText && !slices.ContainsFunc(timeline.Markers(observed.Arguments), func(m timeline.Marker) bool {
			return !strings.Contains(e.Arguments, m.Text)
		})
		// One that could not run may go back under its own id as a call of a stand-in that says what was wrong.
		if e.neverRan && e.ID != "" && e.ID == observed.ID && (patched || e.from.Mistake) {
			return true
		}
		edited := e.editedArguments != "" && timeline.SameJSON(e.editedArguments, observed.Arguments)
		return e.Name == observed.Name && (!e.byID || e.ID == observed.ID) &&
			(patched || edited || timeline.SameJSON(e.Arguments, observed.Arguments))
	case wire.Result:
		return e.anyText || e.heldBy(observed.Text)
	default:
		return e.Signature == observed.Signature && (e.Signature != "" || e.Text == observed.Text)
	}
}

// heldBy unwraps a result only once, since every later request repeats it.
func (e *entry) heldBy(observed string) bool {
	if observed != "" && observed == e.wrapping {
		return true
	}
	held := holdsResult(observed, e.Text, e.wrapped)
	if held {
		e.wrapping = observed
	}
	return held
}

// signedFor reports whether the entry's signature must be in a request.
func (e *entry) signedFor(r *timeline.Request) bool {
	return e.from != nil && e.Signature != "" && !e.loose && e.from.Provider == r.Provider
}

// mayLack reports whether a request may leave the entry out.
func (e *entry) mayLack(r *timeline.Request) bool {
	if e.Kind == wire.Reasoning || e.Kind == wire.Compaction {
		return e.optional || !e.signedFor(r)
	}
	return e.optional
}

func sizeOf(entries []*entry) int {
	size := 0
	for _, e := range entries {
		size += e.tokens() + e.images*imageTokens
	}
	return size
}
