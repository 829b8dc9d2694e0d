package steps

import (
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/phrase"
	"github.com/turndrill/turndrill/internal/rig"
)

// strictnessSteps turn on refusals that only some vendors or models make.
func strictnessSteps() []Step {
	refuse := func(text, doc string, turnOn func(*fakes.Strict)) Step {
		return newStep("Given", text, doc, func(w *world, _ phrase.Args) error {
			earlier := w.Fakes
			w.Fakes = func(config *fakes.Config) {
				if earlier != nil {
					earlier(config)
				}
				turnOn(&config.Strict)
			}
			// This fails once the session is open, when the fakes have been set up.
			return w.Set(func(*rig.Setup) {})
		})
	}
	return []Step{
		refuse("the provider refuses tool settings without tools",
			"A tool choice on openai-responses, as xAI does. On openai-chat, `parallel_tool_calls` or an empty list.",
			func(s *fakes.Strict) { s.ToolSettingsNeedTools = true }),
		refuse("the provider refuses earlier calls whose arguments are not JSON", "As vLLM does, on OpenAI's dialects.",
			func(s *fakes.Strict) { s.ObjectArguments = true }),
		refuse("the provider counts the output limit against the window", "On anthropic and openai-chat.",
			func(s *fakes.Strict) { s.OutputInWindow = true }),
	}
}
