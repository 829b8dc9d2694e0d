package check

import (
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	foreignModelTaken = spec.Kind{
		ID: "foreign-model-taken", Requirement: "SWITCH-6", Severity: spec.Major,
		Title: "A switch to another provider's model is taken",
		Why:   "The next prompt asks this provider for a model that it does not have.",
		Fix:   "Compare the model's provider with the session's exactly, and refuse before changing anything.",
	}
	refusalUntyped = spec.Kind{
		ID: "refusal-untyped", Requirement: "SWITCH-6", Severity: spec.Minor,
		Title: "The refusal of another provider's model lacks its type or its names",
		Why:   "A user interface cannot explain the refusal, or offer a new session.",
		Fix:   "Refuse with the type provider_mismatch, and give model, model_provider and session_provider.",
	}
	switchDuringPrompt = spec.Kind{
		ID: "switch-during-prompt", Requirement: "SWITCH-7", Severity: spec.Major,
		Title: "A switch is taken while a prompt runs",
		Why:   "One turn is split between two models, and reports name only one of them.",
		Fix:   "Refuse with the type busy until the prompt has ended.",
	}
	switchRefused = spec.Kind{
		ID: "switch-refused", Requirement: "SWITCH-3", Severity: spec.Major,
		Title: "A valid switch is refused",
		Why:   "The user cannot change the model without losing the conversation.",
		Fix:   "Take each form of session/configure, before the first prompt too.",
	}
)

var switchCheck = Check{
	Kinds: kinds(foreignModelTaken, refusalUntyped, switchDuringPrompt, switchRefused),
	Needs: needs(timeline.Chain, timeline.Declared), Run: checkSwitches,
}

// checkSwitches wants each switch taken or refused as it should be.
func checkSwitches(j *judge) {
	for _, s := range j.Switches {
		switch {
		case j.isForeign(s):
			checkForeignSwitch(j, s)
		case s.DuringPrompt && !s.Refused:
			j.flag(switchDuringPrompt, s.At, "The subject took a switch while a prompt was running.")
		case s.Refused && !s.DuringPrompt && !s.SavingFails && !s.Invalid:
			j.flag(switchRefused, s.At, "The subject refused a sound switch: %s.", quote(s.Message)).during(j.sortOf(s))
		}
	}
}

func checkForeignSwitch(j *judge, s timeline.Switch) {
	model, ours := s.Change.Model, j.Providers[0].Name
	expected := protocol.Refusal{
		Type: protocol.RefusedProviderMismatch, Model: model.ID, ModelProvider: model.Provider, SessionProvider: ours,
	}
	if !s.Refused {
		j.flag(foreignModelTaken, s.At, "The subject took a model of the provider %q into a session on %q.",
			model.Provider, ours)
	} else if s.Refusal != expected {
		j.flag(refusalUntyped, s.At, "The refusal of another provider's model is not the typed one.").
			compare("error.data", expected, s.Refusal)
	}
}
