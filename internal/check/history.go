package check

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	historyLost = spec.Kind{
		ID: "history-lost", Requirement: "REPLAY-1", Severity: spec.Critical,
		Title: "Part of the conversation is missing from a later request",
		Why:   "The model forgets what was said and done, and may do it again.",
		Fix:   "Store every message of a turn, its calls and results included, and not only the final text.",
	}
	failedPromptDropped = spec.Kind{
		ID: "finished-work-dropped", Requirement: "CORE-6", Severity: spec.Critical,
		Title: "Steps that had finished are forgotten when their prompt fails",
		Why:   "Their tools have acted, so a model that cannot see them will run them again.",
		Fix:   "Commit each step as it ends. If dropping the whole prompt is the design, declare drops_failed_prompts.",
	}
	resultAltered = spec.Kind{
		ID: "result-altered", Requirement: "CORE-3", Severity: spec.Critical,
		Title: "The model is given another result than the tool returned",
		Why:   "The model acts on wrong data.",
		Fix: "Pair results with calls by id, and pass the content on unchanged. If the runtime puts words around it, " +
			"declare wraps_results.",
	}
	failedTextKept = spec.Kind{
		ID: "failed-text-kept", Requirement: "CORE-6", Severity: spec.Major,
		Title: "Text of a reply that never finished stays in the history",
		Why:   "The model takes the fragment for something that it said and meant.",
		Fix:   "Commit a reply only when it has finished. If keeping the last fragment is the design, declare keeps_partial_text.",
	}
	historyPolluted = spec.Kind{
		ID: "history-polluted", Requirement: "CORE-6", Severity: spec.Major,
		Title: "The history holds something twice, or something that no one said",
		Why:   "The model is misled about its own past, and every later request pays for it.",
		Fix:   "Append the prompt once, outside the retry loop. Never store an error as the model's words.",
	}
	historyAltered = spec.Kind{
		ID: "history-altered", Requirement: "REPLAY-1", Severity: spec.Major,
		Title: "An earlier message goes back changed",
		Why:   "The model sees something other than what it said or was told, and the prompt cache misses.",
		Fix:   "Store text and arguments as they came. Do not trim, normalise or fill in defaults.",
	}
	historyOutOfOrder = spec.Kind{
		ID: "history-out-of-order", Requirement: "REPLAY-1", Severity: spec.Major,
		Title: "The history goes back in another order",
		Why:   "The model misreads what led to what, and a provider may refuse the request.",
		Fix:   "Keep a reply's parts in one list, in their order, rather than grouped by type.",
	}
	reasoningNotReturned = spec.Kind{
		ID: "reasoning-not-returned", Requirement: "REPLAY-2", Severity: spec.Major,
		Title: "Signed reasoning is not returned to its provider",
		Why:   "The model loses its train of thought between tool calls, and some models refuse the request.",
		Fix:   "Store each reasoning block and signature, those with no visible text too, and send them back in place.",
	}
	reasoningAsText = spec.Kind{
		ID: "reasoning-as-text", Requirement: "REPLAY-2", Severity: spec.Major,
		Title: "Reasoning goes back as the model's ordinary text",
		Why:   "The model takes its thoughts for something that it told the user, and starts to answer that way.",
		Fix:   "Keep reasoning as its own kind of part. Where it cannot be sent as that, leave it out.",
	}
	replyThrownAway = spec.Kind{
		ID: "reply-thrown-away", Requirement: "CORE-2", Severity: spec.Major,
		Title: "A healthy reply is not taken",
		Why:   "The reply is paid for and asked for again, and the prompt fails if the next one has the same form.",
		Fix:   "See what in the reply the reader stumbled on: a long line, an unusual field, or calls that it could not put together.",
	}
	compactedTooEarly = spec.Kind{
		ID: "compacted-too-early", Requirement: "CONTEXT-3", Severity: spec.Major,
		Title: "The history is compacted while there is plenty of room",
		Why:   "Detail and the prompt cache are lost for nothing.",
		Fix:   "Go by the input of the latest request alone. Do not add readings up, or count cached tokens twice.",
	}
)

// historyCheck passes on what followHistory found. That runs first, since other checks need to know the rebuilds.
var historyCheck = Check{
	Kinds: kinds(
		historyLost, failedPromptDropped, resultAltered, failedTextKept, historyPolluted, historyAltered, historyOutOfOrder,
		reasoningNotReturned, reasoningAsText, compactedTooEarly, unfinishedToolPassedOff, resultMismarked,
		callIDsCollide, callIDChanged, rebuiltHistoryCorrupt, rebuildUndone, brokeAgain, replyThrownAway, callNeverRan,
	),
	Needs: needs(timeline.Script),
	Run: func(j *judge) {
		for _, f := range j.historyFindings {
			j.flag(f.Kind, f.At, "%s", f.Harm).during(f.Circumstance).Diff = f.Diff
		}
	},
}

// report words a mismatch as a finding. history is the whole request, which would have had
// about unrebuilt tokens with nothing left out.
func (l *ledger) report(wrong mismatch, history []item, r *timeline.Request, unrebuilt int) {
	var expected, observed shape
	path := "end of the history"
	if wrong.expected != nil {
		expected = wrong.expected.shape()
	}
	var finding *Finding
	if wrong.observed != nil {
		observed, path = wrong.observed.shape(), wrong.observed.path
		finding = l.blameIntruder(*wrong.observed, history, r)
	}
	if finding == nil {
		finding = l.blameLoss(wrong, history, r, unrebuilt)
	}
	finding.compare(path, expected, observed)
}

// blameIntruder returns a finding if the item plainly has no place in the history.
func (l *ledger) blameIntruder(i item, history []item, r *timeline.Request) *Finding {
	at, spoken := r.Received, i.role == wire.Assistant && i.Kind == wire.Text
	for _, earlier := range l.Requests[:r.Number-1] {
		if !earlier.IsWork() || earlier.Good() {
			continue
		}
		holdsReply := spoken && strings.Contains(i.Text, earlier.Marker)
		if holdsReply && earlier.Usable() {
			return l.flag(historyPolluted, at,
				"The history in request %d holds the reply to request %d, which was then asked for again (%s).",
				r.Number, earlier.Number, trouble(earlier))
		}
		if holdsReply {
			return l.flag(failedTextKept, at,
				"The history in request %d holds text from request %d, a reply that never finished (%s).",
				r.Number, earlier.Number, trouble(earlier))
		}
		if i.Kind == wire.Reasoning && !earlier.Usable() && !l.committed(i) &&
			strings.Contains(i.Text, l.Tag.Mark(timeline.MarkThought, earlier.Number)) {
			return l.flag(failedTextKept, at,
				"The history in request %d holds reasoning from request %d, a reply that never finished (%s).",
				r.Number, earlier.Number, trouble(earlier))
		}
		if l.isCutCall(i, earlier) {
			return l.flag(failedTextKept, at,
				"The history in request %d holds a call of %s that request %d never finished (%s).",
				r.Number, i.Name, earlier.Number, trouble(earlier))
		}
	}
	isThought := func(m timeline.Marker) bool { return m.Kind == timeline.MarkThought }
	switch {
	case spoken && i.isNote() && l.wasServed(i.Text):
		return l.flag(historyAltered, at, "The history in request %d holds only a piece of a reply: %s.", r.Number, i)
	case spoken && i.isNote():
		return l.flag(historyPolluted, at, "The history in request %d holds %s, which no provider served.", r.Number, i)
	case spoken && slices.ContainsFunc(timeline.Markers(i.Text), isThought):
		return l.flag(reasoningAsText, at, "Request %d passes the model's reasoning off as its text.", r.Number)
	case !i.isNote() && i.Kind != wire.Call && count(history, func(other item) bool { return other.Part == i.Part }) > 1:
		return l.flag(historyPolluted, at, "The history in request %d holds %s twice.", r.Number, i).during(l.resumed(r))
	}
	return nil
}

func (l *ledger) wasServed(text string) bool {
	return slices.ContainsFunc(l.Requests, func(r *timeline.Request) bool {
		return r.Good() && strings.Contains(r.Text(), strings.TrimSpace(text))
	})
}

func (l *ledger) committed(i item) bool {
	return slices.ContainsFunc(l.whole, func(e *entry) bool { return e.matches(i) })
}

// isCutCall reports whether an item is a call from a failed reply, kept although its arguments never arrived whole.
func (l *ledger) isCutCall(i item, failed *timeline.Request) bool {
	if i.Kind != wire.Call || l.committed(i) {
		return false
	}
	return failed.Sent.Output && slices.ContainsFunc(failed.Calls, func(call *timeline.Call) bool {
		// A coding agent puts a prefix on the names of its tools.
		return strings.HasSuffix(i.Name, call.Name) && !failed.Delivered(call)
	})
}

func (l *ledger) blameLoss(wrong mismatch, history []item, r *timeline.Request, unrebuilt int) *Finding {
	e, found, at, resumed := wrong.expected, wrong.observed, r.Received, l.resumed(r)
	compacted := func(earlier *timeline.Request) bool { return earlier.IsSummary() || l.rebuilt(earlier) }
	// A compaction takes whole steps, so the loss of one part of a reply is something else.
	partOfReply := e != nil && e.from != nil && found != nil &&
		slices.ContainsFunc(l.live, func(other *entry) bool { return other.from == e.from && other.matches(*found) })
	compacts := l.has(protocol.CanCompact) && unrebuilt > r.Request.Tokens && resumed == plainly && !partOfReply &&
		slices.ContainsFunc(l.Requests[:r.Number-1], compacted)
	// What is found in the entry's place may be a part of the transcript that belongs elsewhere.
	belongs := found != nil && slices.ContainsFunc(l.live, func(other *entry) bool { return other.matches(*found) })
	// A result that comes early splits its step in two, and takes nothing away.
	split := e != nil && belongs && found.Kind == wire.Result && slices.ContainsFunc(history, e.matches)
	switch {
	case e == nil:
		return l.flag(historyPolluted, at, "The history in request %d holds %s, which was never committed there.",
			r.Number, *found).during(resumed)
	case e.from != nil && !e.replayed && l.wasNotTaken(e.from):
		return l.flag(replyThrownAway, at,
			"The reply to request %d arrived whole, but request %d goes on as if it had failed.",
			e.from.Number, r.Number).during(when(isVariation(e.from), oddFraming))
	case e.Kind == wire.Call && e.neverRan && !e.replayed && found != nil && found.Kind == wire.Call && e.ID != "" &&
		found.ID == e.ID:
		return l.flag(callNeverRan, at, "Request %d holds %s in another form, and it never ran.", r.Number, e)
	case e.Kind == wire.Call && e.neverRan && !e.replayed:
		return l.flag(callNeverRan, at, "Request %d leaves out %s, which never ran.", r.Number, e)
	case compacts && len(l.rebuilds) > 0:
		return l.flag(brokeAgain, at, "The history was compacted again for request %d, at only about %d tokens.",
			r.Number, unrebuilt)
	case compacts:
		return l.flag(compactedTooEarly, at,
			"The history was compacted for request %d at about %d tokens, far under the trigger of %d.",
			r.Number, unrebuilt, r.Trigger)
	case e.Kind == wire.Reasoning && found != nil && found.Kind == wire.Reasoning && e.Signature != "" &&
		strings.HasSuffix(found.Signature, e.Signature):
		return l.flag(reasoningNotReturned, at,
			"Request %d returns the %s's reasoning as it was when its item was added, before the model had thought.",
			r.Number, r.Provider)
	case !split && (e.Kind == wire.Reasoning || e.Kind == wire.Compaction || (found != nil && found.Kind == wire.Reasoning)):
		return l.flag(reasoningNotReturned, at, "Request %d does not return the %s's signed reasoning in its place.",
			r.Number, r.Provider)
	case e.Kind == wire.Result && !e.replayed && found != nil && found.Kind == wire.Result:
		return l.flag(resultAltered, at, "The result that request %d gives for a call is not what its tool returned.",
			r.Number)
	case found != nil && !e.anyText && slices.ContainsFunc(history, e.matches) && !belongs:
		return l.flag(historyPolluted, at, "The history in request %d holds %s, which was never committed there.",
			r.Number, *found).during(resumed)
	case found != nil && !e.anyText && slices.ContainsFunc(history, e.matches):
		return l.flag(historyOutOfOrder, at, "The history in request %d is out of order: %s comes before %s.",
			r.Number, *found, e).during(resumed)
	// A gateway keeps no history, so what it loses has nothing to do with how a prompt ended.
	case !e.prompt.Completed() && e.prompt.Number < r.Prompt && resumed == plainly && !l.Saw(timeline.Gateway):
		return l.flag(failedPromptDropped, at, "Request %d has lost %s, which was committed before prompt %d stopped short. "+
			"If that is meant, declare drops_failed_prompts.", r.Number, e, e.prompt.Number)
	case found == nil || belongs || found.Kind != e.Kind || found.role != e.role:
		return l.flag(historyLost, at, "The history in request %d has lost %s.", r.Number, e).during(resumed)
	default:
		return l.flag(historyAltered, at, "The history in request %d has altered %s.", r.Number, e).during(resumed)
	}
}

// wasNotTaken reports whether the subject treated a reply as a failure: it ran none of its calls, and did not answer
// with it. Nothing was committed then, so nothing can have been lost.
func (l *ledger) wasNotTaken(r *timeline.Request) bool {
	p := l.Prompts[r.Prompt-1]
	return !l.ranFor(r) && !p.Interrupted() && (!p.Completed() || r != last(l.Work(p)))
}

func (l *ledger) resumed(r *timeline.Request) Circumstance {
	return when(l.restartedBefore(r.Received), afterResume)
}
