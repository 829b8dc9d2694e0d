package rig

import (
	"fmt"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// conversation is the usual Model. It knows only what a request shows it. If a subject loses a result it repeats
// the call, and if a subject loses the instruction it says so, as a real model would.
type conversation struct {
	record *timeline.Timeline
	// nullable means that the tools have a parameter that may be null.
	nullable bool
	// These count over the whole case, to number markers and ids.
	requests, calls, longIDs int
	// compacted is what the provider's own compaction blocks stand for.
	compacted string
	forgetful bool
	// mistakes has an entry for each prompt whose script has one.
	mistakes []timeline.Armed

	// The rest is about the latest prompt.
	prompt *timeline.Prompt
	script Script
	// marker is the one in the prompt's instruction.
	marker string
	// disturbed holds the steps, from 0, of which some reply did not arrive whole.
	disturbed map[int]bool
	// repeats are the replies that make a call again. Its arguments hold the marker of the first, so the reply's own
	// shows that it was made.
	repeats []*timeline.Request
}

func (c *conversation) Begin(prompt *timeline.Prompt, cue Cue) {
	earlier := c.prompt
	c.prompt, c.script, c.disturbed = prompt, cue.Script, map[int]bool{}
	c.repeats = nil
	c.forgetful = c.forgetful || c.script.Forgetful
	if c.script.Mistake != "" {
		c.mistakes = append(c.mistakes, timeline.Armed{Name: "the model's mistake, " + string(c.script.Mistake)})
	}
	if cue.Continue || cue.Same {
		prompt.Task, prompt.Text, prompt.Images = earlier.Task, earlier.Text, earlier.Images
		return
	}
	c.marker = c.record.Tag.Mark(timeline.MarkPrompt, prompt.Number)
	if cue.Again {
		prompt.Task, prompt.Text = earlier.Task, c.marker+" Please finish what you were doing."
		return
	}
	prompt.Task = c.newTask(prompt.Number, cue.Steps)
	prompt.Text = fmt.Sprintf("%s Task %d: check the tides for 横浜, s'il vous plaît.", c.marker, prompt.Number)
	prompt.Text += c.padding()
	prompt.Images = c.script.images(c.marker, prompt.Number)
	if c.script.Awkward {
		prompt.Text += awkwardText
	}
}

func (c *conversation) padding() string {
	return strings.TrimRight(" "+prose(c.script.PromptTokens), " ")
}

func (c *conversation) Recognise(request *wire.Request, record *timeline.Request) {
	c.requests++
	record.Marker = c.mark(timeline.MarkReply)
	if len(request.Messages) > 0 && c.asksForSummary(request) {
		record.Thread = timeline.SummaryThread
	}
}

// asksForSummary goes by the lack of tools, or else by the text with which the subject says that it asks.
func (c *conversation) asksForSummary(request *wire.Request) bool {
	// Bedrock refuses a history with calls unless some tool is on offer, so libraries send a stand-in.
	standIn := len(request.Tools) == 1 && !slices.ContainsFunc(c.record.Session.Tools, func(tool protocol.Tool) bool {
		return strings.Contains(request.Tools[0], tool.Name)
	})
	if len(request.Tools) == 0 || request.Options.ToolsOff || standIn {
		return true
	}
	marker := c.record.Subject.Policy.SummaryMarker
	return marker != "" && slices.ContainsFunc(request.Messages[len(request.Messages)-1].Parts, func(part wire.Part) bool {
		return strings.Contains(part.Text, marker)
	})
}

func (c *conversation) Answer(request *wire.Request, record *timeline.Request) Answer {
	seen := c.read(request)
	switch {
	case c.prompt != nil && record.IsSummary():
		return Answer{Reply: say(c.summary(seen))}
	case c.prompt == nil || !seen[c.marker]:
		return Answer{Reply: say(record.Marker + " I see nothing that is left to do."), Aside: true}
	}
	var step int
	step, record.Calls = c.nextStep(seen)
	if c.script.Repeat && step == len(c.prompt.Task.Steps)-2 {
		c.repeats = append(c.repeats, record)
	}
	return Answer{
		Reply: c.reply(record, request.Dialect, step, seen), Step: step + 1,
		Faulted:     func() { c.disturbed[step] = true },
		Undisturbed: func(reply *wire.Reply) { c.makeMistake(record, reply, request.Dialect) },
	}
}

// Amend says whether the model's own misdeeds came about, since a case that lacks them has tested nothing.
func (c *conversation) Amend(t *timeline.Timeline) {
	t.Armed = append(t.Armed, c.mistakes...)
	if c.forgetful {
		served := slices.ContainsFunc(t.Requests, func(r *timeline.Request) bool { return r.IsSummary() && r.Good() })
		t.Armed = append(t.Armed, timeline.Armed{Name: "a summary without the instruction", Landed: served})
	}
}

// mark makes a marker for the reply to the latest request.
func (c *conversation) mark(kind timeline.MarkerKind) string {
	return c.record.Tag.Mark(kind, c.requests)
}

// read returns the markers that the model can see.
func (c *conversation) read(request *wire.Request) map[string]bool {
	seen := map[string]bool{}
	look := func(text string) {
		for _, marker := range timeline.Markers(text) {
			seen[marker.Text] = true
		}
	}
	look(request.System)
	for _, message := range request.Messages {
		for _, part := range message.Parts {
			look(part.Text)
			look(part.Arguments)
			if part.Kind == wire.Compaction {
				look(c.compacted)
			}
		}
	}
	for _, reply := range c.repeats {
		seen[reply.Calls[0].Marker] = seen[reply.Calls[0].Marker] || seen[reply.Marker]
	}
	c.readClockCalls(request, seen)
	return seen
}

// readClockCalls finds the calls that have no arguments to hold a marker, by the prompt before them.
func (c *conversation) readClockCalls(request *wire.Request, seen map[string]bool) {
	var task *timeline.Task
	for _, message := range request.Messages {
		for _, part := range message.Parts {
			if part.Kind == wire.Text && message.Role == wire.User {
				for _, p := range c.record.Prompts {
					if strings.Contains(part.Text, p.Text) {
						task = p.Task
					}
				}
			}
			isClock := part.Kind == wire.Call && strings.HasSuffix(part.Name, clockTool)
			if isClock && task != nil && len(task.Steps[0]) > 0 && task.Steps[0][0].Name == clockTool {
				seen[task.Steps[0][0].Marker] = true
			}
		}
	}
}

// summary restates the current instruction and the latest work, as far as they were shown.
func (c *conversation) summary(seen map[string]bool) string {
	text := c.mark(timeline.MarkSummary) + " Summary of the work so far."
	if seen[c.marker] && !c.script.Forgetful {
		// No model would quote a padded prompt whole, and such a summary might not fit the window.
		text += " The user asked: " + strings.TrimSuffix(c.prompt.Text, c.padding())
	}
	if step := c.latestStep(seen); step >= 0 {
		text += " All is done up to and including"
		for _, call := range c.prompt.Task.Steps[step] {
			text += " " + call.Marker
		}
	}
	return text
}

// latestStep is the index of the last step of which the model sees anything, or -1.
func (c *conversation) latestStep(seen map[string]bool) int {
	for step, calls := range slices.Backward(c.prompt.Task.Steps) {
		if slices.ContainsFunc(calls, func(call *timeline.Call) bool { return seen[call.Marker] }) {
			return step
		}
	}
	return -1
}

// nextStep is what the model does next. A subject may keep the whole calls of a reply that
// broke off; the model then asks for the rest of that step.
func (c *conversation) nextStep(seen map[string]bool) (step int, calls []*timeline.Call) {
	steps := c.prompt.Task.Steps
	step = c.latestStep(seen)
	if step >= 0 {
		rest := slices.DeleteFunc(slices.Clone(steps[step]), func(call *timeline.Call) bool {
			return seen[call.Marker] || hasRun(c.record, call)
		})
		if len(rest) > 0 && c.disturbed[step] {
			return step, rest
		}
	}
	return step + 1, steps[step+1]
}
