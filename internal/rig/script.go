package rig

import (
	"errors"
	"fmt"
	"slices"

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
	// ResultPercent, unless zero, replaces ResultTokens with that share of the first model's window.
	ResultPercent int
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
	// Results is what the tools' results are made of, if not prose.
	Results ResultForm
	// ToolMS is how long each tool takes.
	ToolMS int
	// QuickErrors makes a tool that fails return at once, while the others of its step take ToolMS.
	QuickErrors bool
	// LastCallFirst makes each tool of a step take a little longer than the one after it.
	LastCallFirst bool
	// OneTool sends every call to the same tool, each with arguments of its own.
	OneTool bool
	// Repeat makes a task's last call the same as its first. It has another result.
	Repeat bool
	// Misleading gives answers and results the words of errors, and makes string arguments look like other values.
	Misleading bool
	// Source gives answers, arguments and results text that looks like JSON's syntax, or like markup.
	Source bool
	// ArgumentTokens pads each call's arguments with real text.
	ArgumentTokens int
	// BigIntegers gives each call an argument that a float64 would round.
	BigIntegers bool
	// ImagePixels, unless zero, gives each prompt and each result an image of its own, so many pixels a side.
	ImagePixels int
	// MixedImages makes those a JPEG, a WebP and a PNG in turn. Otherwise all are PNG.
	MixedImages bool

	// The rest holds for one prompt only.

	// Readings replace the reported input of successive steps.
	Readings []int
	// OfTrigger marks the readings that are not tokens but a percentage of the current model's trigger.
	OfTrigger []bool
	// CompactAt lists the steps, from 1, whose replies hold the provider's own compaction.
	CompactAt []int
	// PromptTokens pads the instruction with real text.
	PromptTokens int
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
	Long        ReasoningForm = "long"        // as Signed, in some thirty chunks
)

// ReasoningForms lists the forms.
func ReasoningForms() []ReasoningForm {
	return []ReasoningForm{Signed, Interleaved, Hidden, Redacted, Long}
}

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

// OccursOn reports whether real providers of a dialect issue such ids. OpenAI's own are short and plain, but other
// vendors and gateways speak its dialects too.
func (f IDForm) OccursOn(dialect protocol.Dialect) bool {
	return slices.Contains(map[IDForm][]protocol.Dialect{
		LongIDs:       {protocol.OpenAIChat, protocol.OpenAIResponses},
		PunctuatedIDs: {protocol.OpenAIChat},
		AbsentIDs:     {protocol.Gemini},
	}[f], dialect)
}

// Validate says why a task of so many steps cannot follow the script.
func (s Script) Validate(steps int) error {
	switch {
	case steps < 0 || steps > maxSteps:
		return fmt.Errorf("a task takes from 0 to %d steps", maxSteps)
	case len(s.Readings) > steps+1 || slices.ContainsFunc(s.CompactAt, func(step int) bool { return step > steps+1 }):
		return fmt.Errorf("a reading or a provider's compaction is set for a reply that never comes: "+
			"the task has %d, the answer included", steps+1)
	case s.Mistake != "" && steps == 0:
		return errors.New("the model can only make a mistaken call in a task that has steps")
	case s.ImagePixels > maxImagePixels || s.ImagePixels*s.ImagePixels*steps*max(s.Parallel, 1) > maxTaskPixels:
		return fmt.Errorf("an image has at most %d pixels a side, and a task's have %d in all", maxImagePixels, maxTaskPixels)
	case s.Repeat && steps == 1:
		return errors.New("a call can only be repeated in a task that has two steps or more")
	case max(s.PromptTokens, s.ArgumentTokens) > maxResultTokens || s.ArgumentTokens*steps*max(s.Parallel, 1) > maxResultTokens:
		return fmt.Errorf("a prompt, and a task's arguments in all, hold at most %d tokens", maxResultTokens)
	case s.ToolMS > maxToolMS:
		return fmt.Errorf("a tool takes at most %d ms", maxToolMS)
	case s.Parallel > maxParallel:
		return fmt.Errorf("a step makes at most %d calls", maxParallel)
	case s.ResultTokens > maxResultTokens || s.ResultTokens*steps*max(s.Parallel, 1) > maxResultTokens:
		return fmt.Errorf("a task's results hold at most %d tokens in all", maxResultTokens)
	case s.AnswerChunks > maxSteps || s.AnswerChunks*s.ChunkChars > maxAnswerChars:
		return fmt.Errorf("an answer has at most %d chunks and %d characters", maxSteps, maxAnswerChars)
	}
	return nil
}

func (s Script) needs() (needs []protocol.Capability) {
	if s.BigIntegers {
		needs = append(needs, protocol.CanBigIntegers)
	}
	if s.ImagePixels > 0 {
		needs = append(needs, protocol.CanImages)
	}
	return needs
}

// misfit names a part of the script that no provider of the chain could play, or returns nothing.
func (s Script) misfit(chain []protocol.Dialect) string {
	none := func(dialects ...protocol.Dialect) bool {
		return !slices.ContainsFunc(chain, func(d protocol.Dialect) bool { return slices.Contains(dialects, d) })
	}
	switch {
	case len(s.CompactAt) > 0 && none(protocol.Anthropic, protocol.OpenAIResponses):
		return "a provider's own compaction"
	case s.CallIDs == AbsentIDs && none(protocol.Gemini):
		return "a call with no id"
	case s.Mistake == BadArguments && none(protocol.OpenAIChat, protocol.OpenAIResponses):
		return "a call whose arguments are not JSON"
	}
	return ""
}

// lasting is the script less the parts that hold for one prompt only.
func (s Script) lasting() Script {
	s.Readings, s.OfTrigger, s.CompactAt, s.Mistake, s.PromptTokens = nil, nil, nil, "", 0
	return s
}

// readingsUnder gives every reading in tokens, for a model with that trigger.
func (s Script) readingsUnder(trigger int) []int {
	readings := slices.Clone(s.Readings)
	for i, percent := range s.OfTrigger {
		if percent {
			readings[i] = trigger * readings[i] / 100
		}
	}
	return readings
}
