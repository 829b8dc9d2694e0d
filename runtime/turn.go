package runtime

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

// continuationPrompt is short because a rebuilt request must be smaller even with it.
const continuationPrompt = "Continue the task."

// run is one prompt under way.
type run struct {
	*Session
	chain []protocol.Provider
	// at is the entry of the chain in use. It only moves forward.
	at int
	// failures says why each earlier entry was given up.
	failures []string
	// turnState is what the entry in use last asked to have sent back.
	turnState            string
	turn                 turn
	steps, continuations int
	// answered names who gave the last reply, and text is its text.
	answered *protocol.Provider
	text     string
}

// turn is what starts afresh with each continuation.
type turn struct {
	valve         Valve
	warnedNoUsage bool
}

func newRun(s *Session) *run {
	r := &run{Session: s, chain: slices.Clone(s.config.Providers)}
	r.chain[0].Model = s.log.Model
	r.startTurn()
	return r
}

func (r *run) startTurn() { r.turn = turn{valve: Valve{Cause: r.log.armed.Reading}} }

func (r *run) current() protocol.Provider { return r.chain[r.at] }

func (r *run) trigger() int { return Trigger(r.current().Model.Window, r.config.Context) }

// toOutcome runs the prompt and records how it ended.
func (r *run) toOutcome(ctx context.Context) protocol.Outcome {
	err := r.loop(ctx)
	outcome := protocol.Outcome{Status: statusOf(ctx, err), Text: r.text}
	report := protocol.Report{Status: outcome.Status, Model: r.current().Model, Reasoning: r.log.Reasoning}
	if r.answered != nil {
		outcome.Provider, outcome.Model, report.Model = r.answered.Name, r.answered.Model.ID, r.answered.Model
	}
	if outcome.Status == protocol.Failed || outcome.Status == protocol.Incomplete {
		outcome.Error = r.envelope(err)
	}
	if err := r.commit(record{Report: &report}); err != nil {
		r.warn("unsaved_report", err.Error())
	}
	return outcome
}

func statusOf(ctx context.Context, err error) protocol.Status {
	switch {
	case err == nil:
		return protocol.Completed
	case ctx.Err() != nil:
		return protocol.Cancelled
	case stopsShort(classOf(err)):
		return protocol.Incomplete
	}
	return protocol.Failed
}

// stopsShort holds for what the model chose or a limit imposed, as opposed to a provider's fault.
func stopsShort(class protocol.ErrorClass) bool {
	return class == protocol.ClassLimit || class == protocol.ClassRefusal || class == protocol.ClassEmpty
}

func classOf(err error) protocol.ErrorClass {
	if failed, ok := errors.AsType[*provider.Error](err); ok {
		return failed.Class
	}
	return protocol.ClassUnknown
}

func failure(class protocol.ErrorClass, format string, args ...any) *provider.Error {
	return &provider.Error{Class: class, Message: fmt.Sprintf(format, args...)}
}

func (r *run) envelope(err error) *protocol.Error {
	return &protocol.Error{
		Message: err.Error(), Class: classOf(err),
		MidturnBreaks: new(r.log.breaks), ProviderCompactions: new(r.log.compactions), NeedsRebuild: r.log.needsRebuild,
	}
}

// loop alternates replies and tools until a reply makes no call.
func (r *run) loop(ctx context.Context) error {
	for {
		if final, err := r.step(ctx); final || err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if r.steps++; r.steps >= r.config.MaxSteps {
			return failure(protocol.ClassLimit, "the prompt reached its limit of %d steps", r.config.MaxSteps)
		}
		if r.log.armed.Continuation != "" {
			if err := r.startContinuation(); err != nil {
				return err
			}
		}
	}
}

func (r *run) startContinuation() error {
	if r.continuations >= r.config.Context.MaxContinuations {
		err := failure(protocol.ClassLimit, "the prompt reached its limit of %d continuations", r.continuations)
		r.warn(protocol.WarnContinuationCap, err.Message)
		return err
	}
	r.continuations++
	r.startTurn()
	return nil
}

// step gets one reply, commits it, and only then runs its calls.
func (r *run) step(ctx context.Context) (final bool, err error) {
	reply, err := r.route(ctx)
	if err != nil {
		return false, err
	}
	message := r.committable(reply)
	calls := partsOf(message, provider.Call)
	change := record{
		Break:       r.judge(r.reading(reply), len(calls) == 0),
		Compactions: len(partsOf(provider.Message{Parts: reply.Parts}, provider.Compaction)),
	}
	if hasContent(message) {
		change.Reply = &message
	}
	err = r.commit(change)
	if err != nil || change.Reply == nil {
		r.discard(message.Text())
	}
	if err != nil {
		return false, err
	}
	r.answered, r.text = new(r.current()), message.Text()
	err = r.runTools(ctx, calls)
	if b := change.Break; b != nil {
		r.emit(protocol.Event{Type: protocol.EventContextBreak, Reading: b.Reading, Continuation: b.Continuation})
	}
	if reply.Truncated {
		return true, failure(protocol.ClassLimit, "%s: the reply stopped at the output limit", r.current().Name)
	}
	return len(calls) == 0, err
}

// committable keeps only the text of a truncated reply: its calls and reasoning may be unfinished.
func (r *run) committable(reply provider.Reply) provider.Message {
	message := provider.Message{Role: protocol.RoleAssistant, Parts: reply.Parts}
	if reply.Truncated {
		message.Parts = []provider.Part{{Kind: provider.Text, Text: message.Text()}}
		return message
	}
	message.Parts, message.Issuer = r.log.withDistinctIDs(reply.Parts), issuer(r.current())
	return message
}

func hasContent(m provider.Message) bool {
	return !isBlank(m.Text()) || len(partsOf(m, provider.Call)) > 0
}

// reading falls back on the estimate, so that the valve works with a provider that reports nothing.
func (r *run) reading(reply provider.Reply) int {
	if reply.InputTokens > 0 {
		return reply.InputTokens
	}
	if !r.turn.warnedNoUsage {
		r.turn.warnedNoUsage = true
		r.warn(protocol.WarnNoUsage, r.current().Name+" reported no usage, so the context is measured by estimate")
	}
	return tokensIn(requestSize(r.workRequest()))
}

// judge returns the break that a reading causes, if any.
func (r *run) judge(reading int, final bool) *contextBreak {
	switch {
	case !r.turn.valve.Observe(reading, r.trigger()):
		return nil
	case final:
		return &contextBreak{Reading: reading}
	}
	return &contextBreak{Reading: reading, Continuation: continuationPrompt}
}
