package steps

import (
	"fmt"
	"slices"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/phrase"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// oneOf validates that an argument is among the known names.
func oneOf[S ~string](index int, kind string, known []S) func(phrase.Args) error {
	return func(args phrase.Args) error {
		if !slices.Contains(known, S(args[index])) {
			return nearest.Unknown(kind, args[index], known)
		}
		return nil
	}
}

func setupSteps() []Step {
	set := func(text, doc string, change func(*rig.Setup, phrase.Args)) Step {
		return newStep("Given", text, doc, func(w *world, args phrase.Args) error {
			return w.Set(func(s *rig.Setup) { change(s, args) })
		})
	}
	return []Step{
		set("one provider", "The primary alone, on the case's dialect. This is the default.",
			func(s *rig.Setup, _ phrase.Args) { s.Fallbacks = nil }),
		set("a primary and {n} fallback[s]", "Each on the next dialect that the subject declares.",
			func(s *rig.Setup, a phrase.Args) {
				s.Fallbacks = make([]rig.Fallback, min(a.Int(0), len(rig.ProviderNames())))
			}),
		set("a primary and a fallback on {word}", "The fallback is on that dialect.", func(s *rig.Setup, a phrase.Args) {
			s.Fallbacks = []rig.Fallback{{Dialect: protocol.Dialect(a[0])}}
		}).validating(oneOf(0, "dialect", protocol.Dialects())),
		newStep("Given", "a primary and a fallback on the same dialect", "Two providers that speak alike.",
			func(w *world, _ phrase.Args) error {
				return w.Set(func(s *rig.Setup) { s.Fallbacks = []rig.Fallback{{Dialect: w.Dialect()}} })
			}),
		set("a primary and a fallback with a[n] {n} token window", "Otherwise a fallback has the primary's window.",
			func(s *rig.Setup, a phrase.Args) {
				s.Fallbacks = []rig.Fallback{{Window: a.Int(0)}}
			}),
		set("the same backend as primary and fallback", "One endpoint, listed twice.", func(s *rig.Setup, _ phrase.Args) {
			s.Fallbacks = []rig.Fallback{{SameBackend: true}}
		}),
		set("a model with a[n] {n} token window", "Model A. The default is 1,000,000.",
			func(s *rig.Setup, a phrase.Args) { s.Window = a.Int(0) }),
		set("a model with a[n] {n} token window, squeezed to {n}", "The ceiling shrinks by the same ratio.",
			func(s *rig.Setup, a phrase.Args) {
				s.Window, s.Squeeze = a.Int(0), chaos.Squeeze{Window: a.Int(1)}
			}),
		set("a model B with a[n] {n} token window", "The model to switch to.",
			func(s *rig.Setup, a phrase.Args) { s.SecondWindow = a.Int(0) }),
		set("at most {n} attempt[s] at each provider", "The default is 2.",
			func(s *rig.Setup, a phrase.Args) { s.MaxAttempts = a.Int(0) }),
		set("a backoff of {n} ms", "The default is 40.", func(s *rig.Setup, a phrase.Args) { s.BackoffMS = a.Int(0) }),
		set("at most {n} continuation[s] for each prompt", "The default is 50.",
			func(s *rig.Setup, a phrase.Args) { s.MaxContinuations = a.Int(0) }),
		set("at most {n} step[s] for each prompt", "The default is 1,000.",
			func(s *rig.Setup, a phrase.Args) { s.MaxSteps = a.Int(0) }),
		set("an idle limit of one second", "Arming a stall implies it.",
			func(s *rig.Setup, _ phrase.Args) { s.ShortIdle = true }),
		set("a limit on size is never healed",
			"An overflow served above so many tokens then holds for the follow-up prompt too.",
			func(s *rig.Setup, _ phrase.Args) { s.LastingLimits = true }),
		newStep("Given", "the subject declares that it recovers from {word}",
			"An entry of recovers_from. The case is exempt for other subjects.", func(w *world, a phrase.Args) error {
				w.NeedRecovery(protocol.Mishap(a[0]))
				return nil
			}).validating(oneOf(0, "mishap", protocol.Mishaps())),
		set("a saved session", "With a state folder, in a process that may be killed.",
			func(s *rig.Setup, _ phrase.Args) { s.Saved = true }),
		set("reasoning with {word} effort and (?:no|a {word}) summary", "The session's first reasoning.",
			func(s *rig.Setup, a phrase.Args) {
				s.Reasoning = protocol.Reasoning{Effort: a[0], Summary: a[1]}
			}),
		set("every (provider|session) option is set", "Those that the primary's dialect has.",
			func(s *rig.Setup, a phrase.Args) {
				s.ProviderOptions = s.ProviderOptions || a[0] == "provider"
				s.SessionOptions = s.SessionOptions || a[0] == "session"
			}),
		set("the user will (approve|deny|edit) each call that needs approval",
			"Every second call needs it. An edit approves the call with other arguments.",
			func(s *rig.Setup, a phrase.Args) { s.Approval = rig.Decision(a[0]) }),
		set("the user will deny, approve and edit calls in turn", "Of those that need approval, which is every second call.",
			func(s *rig.Setup, _ phrase.Args) { s.Approval = rig.Vary }),
		set("the user takes longer to decide than the tool limit", "The limit is then one second.",
			func(s *rig.Setup, _ phrase.Args) { s.SlowApproval, s.ShortTools = true, true }),
		set("the provider wants the results of a step in one message", "As most models on gemini do.",
			func(s *rig.Setup, _ phrase.Args) { s.ResultsTogether = true }),
		set("the provider refuses a message that holds nothing", "As strict vendors on openai-chat do.",
			func(s *rig.Setup, _ phrase.Args) { s.NoEmptyMessages = true }),
		set("a tool's schema has references", "A nested object is in its `$defs`, as Pydantic writes it.",
			func(s *rig.Setup, _ phrase.Args) { s.SchemaReferences = true }),
		set("cache markers are turned on", "They belong in requests to anthropic alone.",
			func(s *rig.Setup, _ phrase.Args) { s.CacheMarkers = true }),
		set("model A is {text}", "The id of the primary's first model.",
			func(s *rig.Setup, a phrase.Args) { s.FirstModel = a[0] }),
		set("model B takes no more than {word} effort", "The subject is told so with the model.",
			func(s *rig.Setup, a phrase.Args) { s.SecondMaxEffort = a[0] }).validating(oneOf(0, "effort", protocol.Efforts())),
		set("the provider wants its reasoning_content back", "As some vendors on openai-chat do.",
			func(s *rig.Setup, _ phrase.Args) { s.ReasoningContent = true }),
	}
}

func scriptSteps() []Step {
	script := func(text, doc string, change func(*rig.Script, phrase.Args)) Step {
		step := newStep("Given", text, doc, func(w *world, args phrase.Args) error {
			change(&w.Script, args)
			return nil
		})
		step.shapes = replies
		return step
	}
	calls := func(text, doc string, change func(*rig.Script, phrase.Args)) Step {
		step := script(text, doc, change)
		step.shapes = toolCalls
		return step
	}
	return []Step{
		calls("the model makes {n} call[s] at a time", "In each step.",
			func(s *rig.Script, a phrase.Args) { s.Parallel = a.Int(0) }),
		calls("the fragments of the calls alternate", "Where the dialect allows it.",
			func(s *rig.Script, _ phrase.Args) { s.Interleave = true }),
		calls("the first call has no arguments", "It calls a tool without parameters.",
			func(s *rig.Script, _ phrase.Args) { s.NoArguments = true }),
		calls("the first tool of each step reports an error", "Its result has is_error.",
			func(s *rig.Script, _ phrase.Args) { s.ToolErrors = true }),
		calls("the model says nothing before its calls", "Otherwise each step begins with text.",
			func(s *rig.Script, _ phrase.Args) { s.Quiet = true }),
		calls("each tool result holds {n} tokens", "Of real text.",
			func(s *rig.Script, a phrase.Args) { s.ResultTokens = a.Int(0) }),
		calls("the first tool of each step returns nothing", "Its result is the empty string.",
			func(s *rig.Script, _ phrase.Args) { s.EmptyResults = true }),
		script("the texts are awkward",
			"Line breaks, runs of spaces, stream framing and null arguments. Set it before the first prompt.",
			func(s *rig.Script, _ phrase.Args) { s.Awkward = true }),
		calls("each tool takes {n} ms", "Otherwise it returns at once.",
			func(s *rig.Script, a phrase.Args) { s.ToolMS = a.Int(0) }),
		calls("a tool that fails does so at once", "The others of its step are then still at work.",
			func(s *rig.Script, _ phrase.Args) { s.QuickErrors = true }),
		calls("the later calls of a step finish first", "If the subject runs them side by side.",
			func(s *rig.Script, _ phrase.Args) { s.LastCallFirst = true }),
		calls("every call is to the same tool", "With other arguments each time. Otherwise two tools alternate.",
			func(s *rig.Script, _ phrase.Args) { s.OneTool = true }),
		calls("the last call of a task repeats the first", "The same tool and arguments, which by then give another result.",
			func(s *rig.Script, _ phrase.Args) { s.Repeat = true }),
		calls("the arguments of each call hold {n} tokens", "Of real text, as when a file is written.",
			func(s *rig.Script, a phrase.Args) { s.ArgumentTokens = a.Int(0) }),
		script("the next prompt holds {n} tokens", "Of real text.",
			func(s *rig.Script, a phrase.Args) { s.PromptTokens = a.Int(0) }),
		script("the texts are misleading", "Answers and results speak of errors, and string arguments look like numbers or JSON.",
			func(s *rig.Script, _ phrase.Args) { s.Misleading = true }),
		script("the texts hold source code", "Answers, results and string arguments have JSON's syntax, escapes and markup.",
			func(s *rig.Script, _ phrase.Args) { s.Source = true }),
		calls("the tools return {word}", "emoji (four-byte characters after 0 to 3 bytes of padding) or json.",
			func(s *rig.Script, a phrase.Args) { s.Results = rig.ResultForm(a[0]) }).
			validating(oneOf(0, "form of result", rig.ResultForms())),
		calls(`the arguments hold integers that need 64 bits`, "A float would round them.",
			func(s *rig.Script, _ phrase.Args) { s.BigIntegers = true }),
		script("prompts and results hold images of {n} pixels a side", "Each has a PNG of its own.",
			func(s *rig.Script, a phrase.Args) { s.ImagePixels, s.MixedImages = a.Int(0), false }),
		script("prompts and results hold images in every format", "A JPEG, a WebP and a PNG in turn, of 16 pixels a side.",
			func(s *rig.Script, _ phrase.Args) { s.ImagePixels, s.MixedImages = 16, true }),
		calls("the model first calls a tool that does not exist", "Once, in the next prompt.",
			func(s *rig.Script, _ phrase.Args) { s.Mistake = rig.UnknownTool }),
		calls("the model's first calls are followed by one to a tool that does not exist", "Once, in the next prompt.",
			func(s *rig.Script, _ phrase.Args) { s.Mistake = rig.UnknownToolLast }),
		calls("the model first makes a call whose arguments are not JSON", "Once, in the next prompt, on OpenAI's dialects.",
			func(s *rig.Script, _ phrase.Args) { s.Mistake = rig.BadArguments }),
		script("the answer comes in {n} chunk[s][ of {n} characters]", "Exactly so many.",
			func(s *rig.Script, a phrase.Args) {
				s.AnswerChunks, s.ChunkChars = a.Int(0), a.Int(1)
			}),
		script("the model's reasoning is {word}", "signed, interleaved, hidden, redacted or long. Set it before the first prompt.", func(s *rig.Script, a phrase.Args) {
			s.Reasoning = rig.ReasoningForm(a[0])
		}).validating(oneOf(0, "form of reasoning", rig.ReasoningForms())),
		callIDStep(),
		script("the provider reports {list} input tokens on successive steps",
			"For the next prompt. Later steps report their real size.", func(s *rig.Script, a phrase.Args) {
				s.Readings = a.Ints(0)
			}),
		script("nearly all of that input is cached", "In the dialect's own accounting.",
			func(s *rig.Script, _ phrase.Args) { s.Cached = true }),
		script("the provider itself compacts at step[s] {list}", "For the next prompt, on anthropic and openai-responses.",
			func(s *rig.Script, a phrase.Args) {
				s.CompactAt = a.Ints(0)
			}),
		newStep("Given", "summaries leave out the current instruction", "Otherwise a summary repeats it.",
			always(func(w *world) { w.Script.Forgetful = true })),
	}
}

func callIDStep() Step {
	step := newStep("Given", "the model's call ids are {word}(|, if the dialect has such ids)",
		"long, punctuated or (on gemini) absent. With the condition, the case is exempt on a dialect that never issues them.",
		func(w *world, a phrase.Args) error {
			w.Script.CallIDs = rig.IDForm(a[0])
			if a[1] != "" && !w.Script.CallIDs.OccursOn(w.Dialect()) {
				w.Exempt(fmt.Sprintf("%s call ids do not occur on %s", a[0], w.Dialect()))
			}
			return nil
		})
	step.shapes = toolCalls
	return step.validating(oneOf(0, "form of id", rig.IDForms()))
}
