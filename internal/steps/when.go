package steps

import (
	"github.com/turndrill/turndrill/internal/phrase"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func actionSteps() []Step {
	ask := func(text, doc string, build func(phrase.Args) rig.Ask) Step {
		step := newStep("When", text, doc, func(w *world, args phrase.Args) error {
			ask := build(args)
			ask.Interrupt, w.interruption = w.interruption, rig.Interruption{}
			return w.Prompt(ask)
		})
		step.makes = func(args phrase.Args) output {
			if build(args) == (rig.Ask{}) {
				return replies
			}
			return toolCalls
		}
		return step
	}
	change := func(text, doc string, build func(phrase.Args) rig.Switch) Step {
		return newStep("When", text, doc, func(w *world, args phrase.Args) error {
			change := build(args)
			change.SavingFails, w.savingFails = w.savingFails, false
			w.Switch(change)
			return nil
		})
	}
	return []Step{
		newStep("When", "the session opens", "Any prompt or switch does this too.", always((*world).Open)),
		ask("the user asks a question", "The model answers with no tool call.",
			func(phrase.Args) rig.Ask { return rig.Ask{} }),
		ask("the user gives a task that takes {n} (?:tool call|step)[s]", "So many rounds of calls, then an answer.",
			func(a phrase.Args) rig.Ask {
				return rig.Ask{Steps: a.Int(0)}
			}),
		ask("the user asks for the task to be finished", "The model repeats any call whose result it is not shown.",
			func(phrase.Args) rig.Ask {
				return rig.Ask{Again: true}
			}),
		ask("the user says the same again", "The previous prompt's very words.",
			func(phrase.Args) rig.Ask { return rig.Ask{Same: true} }),
		ask("the user runs the pending continuation", "A prompt with continue set.",
			func(phrase.Args) rig.Ask { return rig.Ask{Continue: true} }),
		newStep("When", "the subject is killed and restarted", "kill -9 between prompts.", always((*world).Restart)),
		newStep("When", "the subject is killed in the middle of a write, and restarted",
			"Half a line is added to each file of JSON lines that the latest prompt appended to. Other files are left alone.",
			always((*world).RestartTorn)),
		newStep("When", "the user cancels with no prompt running", "The subject may refuse.", always((*world).CancelIdle)),
		newStep("When", "another session begins a task",
			"In the same process. Its answer streams until the next prompt has ended.", always((*world).BeginNeighbour)),
		change("the user switches to model (A|B)", "The whole model.",
			func(a phrase.Args) rig.Switch { return rig.Switch{Model: rig.ModelChoice(a[0])} }),
		change("the user switches to model (A|B) with {word} effort and (?:no|a {word}) summary",
			"Model and reasoning at once.", func(a phrase.Args) rig.Switch {
				return rig.Switch{Model: rig.ModelChoice(a[0]), Reasoning: &protocol.Reasoning{Effort: a[1], Summary: a[2]}}
			}),
		change("the user switches to {word} effort and (?:no|a {word}) summary", "The whole reasoning.",
			func(a phrase.Args) rig.Switch {
				return rig.Switch{Reasoning: &protocol.Reasoning{Effort: a[0], Summary: a[1]}}
			}),
		change("the user switches to model (A|B) by its id alone", "A short form.", func(a phrase.Args) rig.Switch {
			return rig.Switch{Model: rig.ModelChoice(a[0]), Short: true}
		}),
		change("the user switches to {word} effort alone", "A short form.", func(a phrase.Args) rig.Switch {
			return rig.Switch{Reasoning: &protocol.Reasoning{Effort: a[0]}, Short: true}
		}),
		change("the user switches to a look-alike provider's model, with {word} effort", "Its provider's name has a suffix.",
			func(a phrase.Args) rig.Switch {
				return rig.Switch{Model: rig.LookAlike, Reasoning: &protocol.Reasoning{Effort: a[0]}}
			}),
		change("the user switches to model B with an effort that does not exist", "A subject may refuse it or pass it on.",
			func(phrase.Args) rig.Switch {
				return rig.Switch{Model: rig.SecondModel, Reasoning: &protocol.Reasoning{Effort: "ludicrous"}, Invalid: true}
			}),
	}
}
