package rig

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
)

// The fake model knows only what a request shows it. If a subject loses a result it repeats
// the call, and if a subject loses the instruction it says so, as a real model would.

// chunkChars is longer than a marker, so that any part of a reply can be traced.
const chunkChars = 18

func (r *Rig) isSummaryRequest(request *wire.Request) bool {
	if len(request.Tools) == 0 || request.Options.ToolsOff {
		return true
	}
	marker := r.declared.Policy.SummaryMarker
	return marker != "" && len(request.Messages) > 0 &&
		slices.ContainsFunc(request.Messages[len(request.Messages)-1].Parts, func(part wire.Part) bool {
			return strings.Contains(part.Text, marker)
		})
}

// read returns the markers that the model can see. The caller holds mu.
func (r *Rig) read(request *wire.Request) map[string]bool {
	content := timeline.Content(request)
	for _, message := range request.Messages {
		if slices.ContainsFunc(message.Parts, func(part wire.Part) bool { return part.Kind == wire.Compaction }) {
			content += r.compacted
		}
	}
	seen := map[string]bool{}
	for _, marker := range timeline.Markers(content) {
		seen[marker.Text] = true
	}
	r.readClockCalls(request, seen)
	return seen
}

// readClockCalls finds the calls that have no arguments to hold a marker, by the prompt before them.
func (r *Rig) readClockCalls(request *wire.Request, seen map[string]bool) {
	var task *timeline.Task
	for _, message := range request.Messages {
		for _, part := range message.Parts {
			if part.Kind == wire.Text && message.Role == wire.User {
				for _, p := range r.record.Prompts {
					if strings.Contains(part.Text, p.Text) {
						task = p.Task
					}
				}
			}
			if part.Kind == wire.Call && part.Name == clockTool && task != nil && len(task.Steps[0]) > 0 && task.Steps[0][0].Name == clockTool {
				seen[task.Steps[0][0].Marker] = true
			}
		}
	}
}

// summary restates the current instruction and the latest work, as far as they were shown.
func (t *turn) summary(marker string, seen map[string]bool) string {
	text := marker + " Summary of the work so far."
	if seen[t.marker] && !t.script.Forgetful {
		text += " The user asked: " + t.prompt.Text
	}
	if step := t.latestStep(seen); step >= 0 {
		text += " All is done up to and including"
		for _, call := range t.prompt.Task.Steps[step] {
			text += " " + call.Marker
		}
	}
	return text
}

// latestStep is the index of the last step of which the model sees anything, or -1.
func (t *turn) latestStep(seen map[string]bool) int {
	for step, calls := range slices.Backward(t.prompt.Task.Steps) {
		if slices.ContainsFunc(calls, func(call *timeline.Call) bool { return seen[call.Marker] }) {
			return step
		}
	}
	return -1
}

// nextStep is what the model does next. A subject may keep the whole calls of a reply that
// broke off; the model then asks for the rest of that step.
func (r *Rig) nextStep(t *turn, seen map[string]bool) (step int, calls []*timeline.Call) {
	steps := t.prompt.Task.Steps
	step = t.latestStep(seen)
	if step >= 0 {
		rest := slices.DeleteFunc(slices.Clone(steps[step]), func(call *timeline.Call) bool {
			return seen[call.Marker] || slices.ContainsFunc(r.record.Runs, func(run timeline.ToolRun) bool { return run.Call == call })
		})
		if len(rest) > 0 && t.disturbed[step] {
			return step, rest
		}
	}
	return step + 1, steps[step+1]
}

// reply builds the model's reply for one step. The caller holds mu.
func (r *Rig) reply(t *turn, request *timeline.Request, step int, seen map[string]bool) wire.Reply {
	script := t.script
	reply := wire.Reply{ChunkChars: chunkChars, Interleave: script.Interleave, NoCallIDs: script.CallIDs == AbsentIDs}
	add := func(part wire.Part) { reply.Parts = append(reply.Parts, part) }
	think := func(place int) {
		marker := r.record.Tag.Mark(timeline.MarkThought, len(r.served))
		add(wire.Part{Kind: wire.Reasoning, Text: fmt.Sprintf("%s Thought %d: which record, 何を?", marker, place+1)})
	}
	if slices.Contains(script.CompactAt, step+1) {
		summary := t.summary(r.record.Tag.Mark(timeline.MarkSummary, len(r.served)), seen)
		r.compacted += summary
		add(wire.Part{Kind: wire.Compaction, Text: summary})
	}
	switch script.Reasoning {
	case Signed, Interleaved:
		think(0)
	case Hidden:
		add(wire.Part{Kind: wire.Reasoning})
	case Redacted:
		add(wire.Part{Kind: wire.Reasoning, Redacted: true})
		think(0)
	}
	switch {
	case len(request.Calls) == 0:
		text := answer(request, script.AnswerChunks, script.ChunkChars)
		if script.Awkward && script.AnswerChunks == 0 {
			text += awkwardText
		}
		if script.AnswerChunks > 0 {
			reply.ChunkChars = utf8.RuneCountInString(text) / script.AnswerChunks
		}
		add(wire.Part{Kind: wire.Text, Text: text})
	case !script.Quiet && script.Reasoning != Interleaved:
		add(wire.Part{Kind: wire.Text, Text: fmt.Sprintf("%s Checking the records, step %d… 少々お待ちください。", request.Marker, step+1)})
	}
	for place, call := range request.Calls {
		if script.Reasoning == Interleaved && place > 0 {
			think(place)
		}
		add(wire.Part{Kind: wire.Call, Name: call.Name, Arguments: call.Arguments, ID: r.callID(script.CallIDs, place)})
	}
	if step < len(script.Readings) {
		reply.Usage = &wire.Usage{Input: script.Readings[step]}
		if script.Cached {
			// Both shares are large, so that leaving out either one changes the decision.
			reply.Usage.CacheRead = reply.Usage.Input * 6 / 10
			reply.Usage.CacheWrite = reply.Usage.Input * 38 / 100
		}
	}
	return reply
}

// answer is padded to a whole number of chunks when their number is given.
func answer(request *timeline.Request, chunks, leastChars int) string {
	text := fmt.Sprintf("%s The %s says: Grüße from 東京 🙂, the tide tables agree.", request.Marker, request.Provider)
	if chunks == 0 {
		return text
	}
	length := utf8.RuneCountInString(text)
	size := max(chunkChars, leastChars, (length+chunks-1)/chunks)
	return text + strings.Repeat("~", size*chunks-length)
}

// callID is empty where the fake should issue its dialect's usual id.
func (r *Rig) callID(form IDForm, place int) string {
	switch form {
	case LongIDs:
		r.longIDs++
		return fmt.Sprintf("call_%s_%s%03d", r.record.Tag, strings.Repeat("x", 28), r.longIDs)
	case PunctuatedIDs:
		return fmt.Sprintf("functions%ctool:%d:%d", ".:"[place%2], len(r.served), place/2)
	default:
		return ""
	}
}
