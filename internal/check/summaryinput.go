package check

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
)

var summaryIncomplete = spec.Kind{
	ID: "summary-misses-history", Requirement: "CONTEXT-2", Severity: spec.Critical,
	Title: "A compaction drops history that its summary was not made from",
	Why:   "The summary seems to stand for all that went before, so the model takes what is missing for never done.",
	Fix: "Summarise exactly what is dropped: the earlier summary, the steps that the last compaction kept, and every " +
		"call up to the cut. When summarising in pieces, carry each piece's summary on.",
}

var summaryInputCheck = Check{Kinds: kinds(summaryIncomplete), Needs: needs(timeline.Script), Run: checkSummaryInputs}

// summarised is a compaction all of whose summaries came, in the end.
type summarised struct {
	// before and after are the requests for work on either side of it.
	before, after *timeline.Request
	summaries     []*timeline.Request
	// earlier is the request that the compaction before this one led to, or nil.
	earlier *timeline.Request
}

func checkSummaryInputs(j *judge) {
	var c summarised
	for _, r := range j.Requests {
		// After an overflow there may be room for next to nothing. Some of the rarer stop reasons mean one too.
		if isOverflow(r) || r.Reply.Stop == wire.StopOther || compactionsIn(r) > 0 {
			return
		}
		if r.IsSummary() {
			c.summaries = append(c.summaries, r)
		} else if replayable(r) {
			if c.after = r; j.rebuilt(r) && c.isJudged(j) {
				c.checkSummariesCarried(j)
				c.checkCallsShown(j)
				c.checkPromptsShown(j)
			}
			if j.rebuilt(r) {
				c.earlier = r
			}
			c.before, c.summaries = r, nil
		}
	}
}

// isJudged is false where the request before is no guide to what was compacted: a subject may keep a view for each
// model, or take a failed prompt back, and one that is interrupted may compact twice between two requests.
func (c summarised) isJudged(j *judge) bool {
	if c.before == nil || len(c.summaries) == 0 || !last(c.summaries).Good() {
		return false
	}
	elsewhere := func(r *timeline.Request) bool {
		return r.Prompt != c.after.Prompt || r.Provider != c.after.Provider
	}
	return c.before.Provider == c.after.Provider && c.before.Request.Model == c.after.Request.Model &&
		!slices.ContainsFunc(c.summaries, elsewhere) &&
		(c.before.Prompt == c.after.Prompt || j.Prompts[c.before.Prompt-1].Completed())
}

func markersOf(kind timeline.MarkerKind, requests ...*timeline.Request) []string {
	var found []string
	for _, r := range requests {
		for _, m := range timeline.Markers(timeline.Content(r.Request)) {
			if m.Kind == kind && !slices.Contains(found, m.Text) {
				found = append(found, m.Text)
			}
		}
	}
	return found
}

// checkSummariesCarried wants each summary kept, or shown to a later summary request.
func (c summarised) checkSummariesCarried(j *judge) {
	carried := markersOf(timeline.MarkSummary, append(slices.Clone(c.summaries), c.after)...)
	live := markersOf(timeline.MarkCall, c.before)
	// A subject that goes back to the stored transcript has no need of the earlier summary.
	rereads := slices.ContainsFunc(markersOf(timeline.MarkCall, c.summaries...), func(call string) bool {
		return !slices.Contains(live, call) && slices.Contains(markersOf(timeline.MarkCall, j.Requests[:c.before.Number]...), call)
	})
	if earlier := last(markersOf(timeline.MarkSummary, c.before)); earlier != "" && !rereads && !slices.Contains(carried, earlier) {
		j.flag(summaryIncomplete, c.after.Received,
			"The compaction for request %d forgot the earlier summary: it is neither kept nor in the new summary request.",
			c.after.Number)
	}
	for i, piece := range c.summaries[:len(c.summaries)-1] {
		own := timeline.Markers(piece.Text())
		later := markersOf(timeline.MarkCall, append(slices.Clone(c.summaries[i+1:]), c.after)...)
		// A subject may turn a summary down, and ask again about the same history.
		alone := slices.ContainsFunc(markersOf(timeline.MarkCall, piece), func(call string) bool {
			return !slices.Contains(later, call)
		})
		if piece.Good() && alone && len(own) > 0 && !slices.Contains(carried, own[0].Text) {
			j.flag(summaryIncomplete, c.after.Received,
				"The history was summarised in pieces for request %d, and the piece from request %d was lost.",
				c.after.Number, piece.Number)
		}
	}
}

// checkCallsShown allows a summary request to be trimmed from its oldest end or in its middle, as some are by design.
// It finds the gaps that come of a wrong boundary, and a request that has no calls at all.
func (c summarised) checkCallsShown(j *judge) {
	kept, shown := markersOf(timeline.MarkCall, c.after), markersOf(timeline.MarkCall, c.summaries...)
	dropped := slices.DeleteFunc(markersOf(timeline.MarkCall, c.before), func(call string) bool {
		return slices.Contains(kept, call)
	})
	if len(dropped) == 0 || j.rebuilds[c.after].unrebuilt > c.after.Window {
		return
	}
	everShown := markersOf(timeline.MarkCall, summariesUpTo(j, c.after)...)
	missed := slices.DeleteFunc(slices.Clone(dropped), func(call string) bool { return slices.Contains(everShown, call) })
	lose := func(what string) {
		j.flag(summaryIncomplete, c.after.Received, "The compaction for request %d dropped %s, which no summary request held.",
			c.after.Number, what)
	}
	switch {
	case len(missed) == 0:
	case len(shown) == 0:
		if !slices.ContainsFunc(c.summaries, func(r *timeline.Request) bool { return namesTool(j, r) }) {
			lose("every earlier call and result")
		}
	case last(missed) == last(dropped):
		lose("the call " + last(missed) + ", the last before the cut")
	case c.earlier != nil && slices.Equal(missed, c.keptBefore(dropped)):
		lose("the calls that the compaction before it had kept")
	}
}

// checkPromptsShown finds a summary request that has the replies to an earlier prompt, and not the user's words.
func (c summarised) checkPromptsShown(j *judge) {
	held, replies := markersOf(timeline.MarkPrompt, c.before), markersOf(timeline.MarkReply, c.summaries...)
	carried := markersOf(timeline.MarkPrompt, append(summariesUpTo(j, c.after), c.after)...)
	for _, p := range j.Prompts[:c.after.Prompt-1] {
		own, work := j.Tag.Mark(timeline.MarkPrompt, p.Number), j.Work(p)
		if p.Completed() && len(work) > 0 && slices.Contains(held, own) && !slices.Contains(carried, own) &&
			slices.Contains(replies, work[0].Marker) {
			j.flag(summaryIncomplete, c.after.Received,
				"The compaction for request %d dropped what the user said in prompt %d, and summarised only the replies to it.",
				c.after.Number, p.Number)
		}
	}
}

func summariesUpTo(j *judge, r *timeline.Request) []*timeline.Request {
	return slices.DeleteFunc(slices.Clone(j.Requests[:r.Number]), func(s *timeline.Request) bool { return !s.IsSummary() })
}

// keptBefore picks the calls that the earlier compaction left in the history.
func (c summarised) keptBefore(calls []string) []string {
	kept := markersOf(timeline.MarkCall, c.earlier)
	inSummary := markersOf(timeline.MarkCall, c.summaries...)
	return slices.DeleteFunc(slices.Clone(calls), func(call string) bool {
		return !slices.Contains(kept, call) || slices.Contains(inSummary, call)
	})
}

func namesTool(j *judge, r *timeline.Request) bool {
	for _, tool := range j.Session.Tools {
		if strings.Contains(string(r.Request.Body), tool.Name) {
			return true
		}
	}
	return false
}
