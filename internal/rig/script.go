package rig

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Script shapes the model's replies and the tools' results.
type Script struct {
	// Parallel is how many calls each step makes, if more than one.
	Parallel int
	// Interleave alternates the fragments of parallel calls.
	Interleave bool
	// NoArguments makes each task's first call one to a tool without parameters.
	NoArguments bool
	// ToolErrors makes the first call of each step fail.
	ToolErrors bool
	// EmptyResults makes the first call of each step return no text.
	EmptyResults bool
	// Quiet leaves out the text before calls.
	Quiet        bool
	ResultTokens int
	// AnswerChunks is how many chunks the answer comes in, if that matters.
	AnswerChunks int
	// ChunkChars is the least size of those chunks.
	ChunkChars int
	Reasoning  ReasoningForm
	CallIDs    IDForm
	// Cached reports nearly all input as cached.
	Cached bool
	// Forgetful makes summaries leave out the current instruction.
	Forgetful bool

	// Awkward fills prompts, answers, arguments and results with what careless handling changes.
	Awkward bool

	// The rest holds for one prompt only.

	// Readings replace the reported input of successive steps.
	Readings []int
	// CompactAt lists the steps, from 1, whose replies hold the provider's own compaction.
	CompactAt []int
	// Mistake is made once, before the first sound call.
	Mistake Mistake
}

// ReasoningForm is a shape in which providers issue reasoning.
type ReasoningForm string

// The forms.
const (
	Signed      ReasoningForm = "signed"      // visible text and a signature, first in the reply
	Interleaved ReasoningForm = "interleaved" // before each call
	Hidden      ReasoningForm = "hidden"      // a signature and no text
	Redacted    ReasoningForm = "redacted"    // an opaque block, then a signed one
)

// ReasoningForms lists the forms.
func ReasoningForms() []ReasoningForm { return []ReasoningForm{Signed, Interleaved, Hidden, Redacted} }

// IDForm is an awkward shape of call id that real providers issue.
type IDForm string

// The forms. Long ids share their first 40 characters, and punctuated ones differ only in
// punctuation, so that careless shortening or cleaning makes them collide.
const (
	LongIDs       IDForm = "long"
	PunctuatedIDs IDForm = "punctuated"
	AbsentIDs     IDForm = "absent"
)

// IDForms lists the forms.
func IDForms() []IDForm { return []IDForm{LongIDs, PunctuatedIDs, AbsentIDs} }

// Validate says why a task of so many steps cannot follow the script.
func (s Script) Validate(steps int) error {
	switch {
	case steps < 0 || steps > maxSteps:
		return fmt.Errorf("a task takes from 0 to %d steps", maxSteps)
	case len(s.Readings) > steps+1 || slices.ContainsFunc(s.CompactAt, func(step int) bool { return step > steps+1 }):
		return fmt.Errorf("a reading or a provider's compaction is set for a reply that never comes: the task has %d, the answer included", steps+1)
	case s.Mistake != "" && steps == 0:
		return errors.New("the model can only make a mistaken call in a task that has steps")
	case s.Parallel > maxParallel:
		return fmt.Errorf("a step makes at most %d calls", maxParallel)
	case s.ResultTokens > maxResultTokens || s.ResultTokens*steps*max(s.Parallel, 1) > maxResultTokens:
		return fmt.Errorf("a task's results hold at most %d tokens in all", maxResultTokens)
	case s.AnswerChunks > maxSteps || s.AnswerChunks*s.ChunkChars > maxAnswerChars:
		return fmt.Errorf("an answer has at most %d chunks and %d characters", maxSteps, maxAnswerChars)
	}
	return nil
}

// needDialects returns Unsupported if no provider of the chain could play a part of the script.
func (s Script) needDialects(chain []protocol.Dialect) error {
	for _, part := range []struct {
		what   string
		wanted bool
		on     []protocol.Dialect
	}{
		{"a provider's own compaction", len(s.CompactAt) > 0, []protocol.Dialect{protocol.Anthropic, protocol.OpenAIResponses}},
		{"a call with no id", s.CallIDs == AbsentIDs, []protocol.Dialect{protocol.Gemini}},
		{"a call whose arguments are not JSON", s.Mistake == BadArguments, []protocol.Dialect{protocol.OpenAIChat, protocol.OpenAIResponses}},
	} {
		if part.wanted && !slices.ContainsFunc(chain, func(d protocol.Dialect) bool { return slices.Contains(part.on, d) }) {
			return &Unsupported{Reason: fmt.Sprintf("%s does not occur on %s", part.what, chain[0]), Exempt: true}
		}
	}
	return nil
}

// newTask scripts a task of so many tool steps and an answer. The caller holds mu.
func (r *Rig) newTask(number, steps int) *timeline.Task {
	script := r.Script
	task := &timeline.Task{Number: number, OddIDs: script.CallIDs != "", Steps: make([][]*timeline.Call, steps+1)}
	for step := range steps {
		for place := range max(script.Parallel, 1) {
			serial := len(r.calls) + 1
			call := &timeline.Call{ID: fmt.Sprint(serial), Marker: r.record.Tag.Mark(timeline.MarkCall, serial)}
			call.Name, call.Arguments = toolUse(serial, call.Marker)
			if script.Awkward && r.nullable {
				call.Arguments = strings.TrimSuffix(call.Arguments, "}") + `,"remark":"data: [DONE]\n\\n ﬁ²","due":null}`
			}
			if script.NoArguments && step == 0 && place == 0 {
				call.Name, call.Arguments = clockTool, ""
			}
			call.Result = toolResult(call.Marker, script.ResultTokens, script.ToolErrors && place == 0)
			if script.Awkward {
				call.Result.Content += awkwardText
			}
			if script.EmptyResults && place == 0 {
				call.Result = protocol.ToolResult{}
			}
			r.calls[call.Marker] = call
			task.Steps[step] = append(task.Steps[step], call)
		}
	}
	return task
}

// awkwardText looks like a stream's framing in places. Wherever it is cut into chunks, one holds
// a whole [DONE] and one only white space. Some of it changes under Unicode normalisation.
var awkwardText = "\n\n" + strings.Repeat("data: [DONE]\n\n", 3) + "event: error\r\n\t\\n \u2028 \u0085 ﬁ² e\u0301 {x} $& %s" +
	strings.Repeat(" ", 2*chunkChars) + "end."

const clockTool = "clock"

// hostedTools gives nullable tools a parameter that may be null, which not every runtime can restate.
func hostedTools(tag timeline.Tag, nullable bool) []protocol.Tool {
	extra := ""
	if nullable {
		extra = `,"remark":{"type":"string"},"due":{"type":["string","null"]}`
	}
	return []protocol.Tool{
		{
			Name: "lookup", Description: tag.Mark(timeline.MarkSetting, 3) + " Look a topic up in the records.",
			Parameters: json.RawMessage(`{"type":"object","properties":{"topic":{"type":"string"},"limit":{"type":"number"},` +
				`"exact":{"type":"boolean"},"language":{"type":"string"},"tags":{"type":"array","items":{"type":"string"}}` +
				extra + `},"required":["topic"]}`),
		},
		{
			Name: "write_note", Description: "Add a note to the log book.",
			Parameters: json.RawMessage(`{"type":"object","properties":{"body":{"type":"string"},"priority":{"type":"integer"},` +
				`"pinned":{"type":"boolean"},"folder":{"type":"string"},"author":{"type":"object","properties":{"desk":{"type":"string"}}}` +
				extra + `},"required":["body"]}`),
		},
		{Name: clockTool, Description: "Tell the time.", Parameters: json.RawMessage(`{"type":"object","properties":{}}`)},
	}
}

// toolUse alternates the tools. The one required property comes first and is long, so that
// arguments cut short and patched up would pass the tool's schema.
func toolUse(serial int, marker string) (name, arguments string) {
	if serial%2 == 1 {
		return "lookup", fmt.Sprintf(`{"topic":"alpha tides at 東京 🌊 for <east> & \"west\" piers %s","limit":3.0,"exact":false,"language":"","tags":[]}`, marker)
	}
	return "write_note", fmt.Sprintf(`{"body":"Größe checked ✓\nberth 七 is free from noon until the evening %s","priority":0,"pinned":true,"author":{"desk":"B"}}`, marker)
}

// toolResult has its marker at both ends, so that a clipped result still shows progress.
func toolResult(marker string, tokens int, failed bool) protocol.ToolResult {
	if failed {
		return protocol.ToolResult{Content: marker + " the record is locked", IsError: true}
	}
	const filler, fillerTokens = "High water came at six, and the pier held. ", 11
	return protocol.ToolResult{
		Content: fmt.Sprintf("  %s 3 entries, “café” 港 ⚓\n%s%s\n", marker, strings.Repeat(filler, tokens/fillerTokens), marker),
	}
}
