package check

import (
	"slices"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var brokeAgain = spec.Kind{
	ID: "break-without-crossing", Requirement: "CONTEXT-6", Severity: spec.Major,
	Title: "A turn is compacted again, though its input has not crossed the trigger again",
	Why:   "The summary is summarised, so detail is lost and paid for twice.",
	Fix: "After a compaction, forget all usage that was reported before it, also that stored on the messages " +
		"which were kept. Use an estimate until the next reading comes.",
}

var breakCheck = Check{Kinds: kinds(brokeAgain), Needs: needs(timeline.Script), Run: checkBreaks}

// wireBreak is a compaction as the wire shows it, whatever the runtime calls it.
type wireBreak struct {
	*timeline.Request
	midTurn bool
	// size is the most that the input had come to since the last compaction, as sent or as reported.
	size int
	// tolerated is the most that the runtime has been seen to go on with, so its trigger is higher than this.
	// It is zero where nothing is known, or where there was another reason to compact.
	tolerated int
}

// wireBreaks finds the compactions. It learns the runtime's trigger from its own conduct, and so needs no declaration.
func wireBreaks(j *judge) []wireBreak {
	var breaks []wireBreak
	var before *timeline.Request
	reported, tolerated := 0, 0
	for _, p := range j.Prompts {
		for _, s := range j.steps(p) {
			r := s.Request
			if before != nil && (before.Provider != r.Provider || before.Request.Model != r.Request.Model ||
				before.Window != r.Window) {
				tolerated = 0
			}
			built, rebuilt := j.rebuilds[r]
			switch {
			case rebuilt && built.forced:
				breaks, reported = append(breaks, wireBreak{r, s.before != nil, built.unrebuilt, 0}), 0
			case rebuilt:
				size := max(built.unrebuilt, reported)
				breaks, reported = append(breaks, wireBreak{r, s.before != nil, size, min(tolerated, r.Trigger)}), 0
			case len(s.summaries) == 0 && s.before != nil && s.before.Good() && s.before.Provider == r.Provider:
				tolerated = max(tolerated, min(s.before.Request.Tokens, s.before.Reading()))
			}
			reported, before = max(reported, r.Reading()), r
		}
	}
	return breaks
}

// uncrossed reports whether the input was well under a size that the runtime had let pass.
func (b wireBreak) uncrossed() bool { return b.midTurn && b.size < b.tolerated*crossingPercent/100 }

func checkBreaks(j *judge) {
	// After a summary has failed, a runtime may try again at any size.
	if slices.ContainsFunc(j.Requests, func(r *timeline.Request) bool { return r.IsSummary() && !r.Good() }) {
		return
	}
	breaks := wireBreaks(j)
	for i, b := range breaks {
		if i > 0 && b.uncrossed() {
			j.flag(brokeAgain, b.Received, "The history was compacted for request %d, and again for request %d at about %d "+
				"tokens. Before, the subject had gone on at %d.", breaks[i-1].Number, b.Number, b.size, b.tolerated)
		}
	}
}

// stoppedAtBreak is the circumstance of a prompt that compacted its history and then did no more work.
func (j *judge) stoppedAtBreak(p *timeline.Prompt) Circumstance {
	final := last(j.Work(p))
	if final == nil || j.has(protocol.CanValve) {
		return plainly
	}
	summarised := func(r *timeline.Request) bool { return r.Prompt == p.Number && r.IsSummary() }
	return when(slices.ContainsFunc(j.Requests[final.Number:], summarised), atBreak)
}

// compactionIsFutile reports whether the provider still reports a full window after the prompt has compacted twice.
// Giving up is sound then.
func (j *judge) compactionIsFutile(p *timeline.Prompt, final *timeline.Request) bool {
	return final != nil && final.Reading() >= final.Trigger && count(j.Work(p), j.rebuilt) >= 2 &&
		!j.has(protocol.CanValve)
}
