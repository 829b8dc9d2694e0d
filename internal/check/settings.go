package check

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// checkSettings looks on the wire for the model, reasoning and options that were in force.
func checkSettings(j *judge) {
	for _, p := range j.Prompts {
		turnState := map[string]string{}
		for _, r := range j.Work(p) {
			if len(r.Request.Messages) == 0 {
				continue
			}
			provider, place := j.Provider(r.Provider)
			model := provider.Model.ID
			if place == 0 {
				model = p.Settings.Model.ID
			}
			if r.Request.Model != model && provider.Listed == 1 {
				j.flag(j.settingsRule(p, "SWITCH-1"), r.Received, "Request %d asks the %s for %s, and the model in force is %s.", r.Number, r.Provider, quote(r.Request.Model), model)
			}
			if j.has(protocol.CanOptions) && place == 0 {
				j.checkOptions(p, r, provider.Dialect)
			}
			// A fallback may be sent no effort, or one of its own.
			if sent := r.Request.Options.Effort; place > 0 && sent != "" && sent == j.Session.Reasoning.Effort && sent != p.Settings.Reasoning.Effort && j.has(protocol.CanOptions) {
				j.flag("SWITCH-3", r.Received, "Request %d asks the %s for %s effort, which a switch had replaced.", r.Number, r.Provider, sent)
			}
			if j.has(protocol.CanSessionOptions) && provider.Listed == 1 {
				j.checkSessionOptions(r, turnState[r.Provider])
			}
			if r.Good() && r.TurnState != "" {
				turnState[r.Provider] = r.TurnState
			}
		}
	}
}

// settingsRule names the requirement by the last thing that touched a prompt's settings.
func (j *judge) settingsRule(p *timeline.Prompt, otherwise string) string {
	var latest timeline.Switch
	for _, s := range j.Switches {
		if s.At.Before(p.At) || s.DuringPrompt {
			latest = s
		}
	}
	return j.ruleAfter(latest, last(j.Restarts), otherwise)
}

func (j *judge) ruleAfter(s timeline.Switch, restart timeline.Restart, otherwise string) string {
	switch {
	case restart.At.After(s.At):
		return "RESUME-1"
	case s.DuringPrompt || s.SavingFails || s.Invalid:
		return "SWITCH-7"
	case j.isForeign(s):
		return "SWITCH-6"
	case s.Change.ModelID != "" || s.Change.Effort != "":
		return "SWITCH-5"
	default:
		return otherwise
	}
}

func (j *judge) isForeign(s timeline.Switch) bool {
	return s.Change.Model != nil && s.Change.Model.Provider != j.Providers[0].Name
}

// wireOptions are the settings that a dialect carries, as a diff shows them.
type wireOptions struct {
	Effort, Summary, ServiceTier, PromptCacheKey string
	SerialCalls, Thoughts                        bool
	MissingInclude                               []string
	MaxOutputTokens                              int
}

func (j *judge) checkOptions(p *timeline.Prompt, r *timeline.Request, dialect protocol.Dialect) {
	set, reasoning, sent := j.Session.Options, p.Settings.Reasoning, r.Request.Options
	expected := wireOptions{
		Effort: reasoning.Effort, ServiceTier: set.ServiceTier, PromptCacheKey: set.PromptCacheKey,
		SerialCalls: set.ParallelToolCalls != nil && !*set.ParallelToolCalls, MaxOutputTokens: set.MaxOutputTokens,
	}
	observed := wireOptions{
		Effort: sent.Effort, ServiceTier: sent.ServiceTier, PromptCacheKey: sent.PromptCacheKey,
		SerialCalls: sent.SerialCalls, MaxOutputTokens: sent.MaxOutputTokens,
		MissingInclude: slices.DeleteFunc(slices.Clone(set.Include), func(name string) bool { return slices.Contains(sent.Include, name) }),
	}
	if len(observed.MissingInclude) == 0 {
		observed.MissingInclude = nil
	}
	// What the session leaves unset is the subject's to choose, and thinking may need more room.
	tookNonsense := slices.ContainsFunc(j.Switches, func(s timeline.Switch) bool { return s.Invalid && !s.Refused && s.At.Before(p.At) })
	if tookNonsense && sent.Effort != j.Session.Reasoning.Effort {
		// There is no right way to send such an effort. Only the old one would be half a switch.
		return
	}
	if expected.Effort == "" {
		observed.Effort = ""
	}
	if expected.ServiceTier == "" {
		observed.ServiceTier, observed.PromptCacheKey = "", ""
	}
	observed.SerialCalls = observed.SerialCalls && expected.SerialCalls
	observed.MaxOutputTokens = min(observed.MaxOutputTokens, expected.MaxOutputTokens)
	switch {
	case dialect == protocol.Gemini:
		expected.Thoughts = set.IncludeThoughts
		observed.Thoughts = sent.IncludeThoughts && expected.Thoughts
	case reasoning == protocol.Reasoning{}:
	case dialect == protocol.OpenAIResponses:
		expected.Summary, observed.Summary = reasoning.Summary, sent.Summary
	// Anthropic may refuse to think in a tool loop whose thinking a rebuild took out.
	case dialect == protocol.Anthropic && !j.rebuiltSinceLastAnswer(r):
		expected.Thoughts, observed.Thoughts = reasoning.Summary != "", reasoning.Summary != "" && sent.Summary == "summarized"
	}
	if !equal(expected, observed) {
		j.flag(j.settingsRule(p, "SWITCH-4"), r.Received, "Request %d does not carry the reasoning and options in force.", r.Number).compare("options", expected, observed)
	}
}

func (j *judge) rebuiltSinceLastAnswer(r *timeline.Request) bool {
	for _, earlier := range slices.Backward(j.Requests[:r.Number]) {
		if earlier.Prompt > 0 && earlier.Prompt < r.Prompt && j.Prompts[earlier.Prompt-1].Completed() {
			break
		}
		// After an overflow, taking out the thinking may be all of the rebuild.
		if j.rebuilt(earlier) || earlier.Class == protocol.ClassOverflow {
			return true
		}
	}
	return false
}

func (j *judge) checkSessionOptions(r *timeline.Request, turnState string) {
	set, header := j.Session.SessionOptions, r.Request.Header
	if set == (protocol.SessionOptions{}) {
		return
	}
	expected := map[string]string{protocol.HeaderTurnState: turnState, protocol.HeaderTurnMetadata: set.TurnMetadata, "Connection": "close"}
	observed := map[string]string{}
	for name := range expected {
		observed[name] = header.Get(name)
	}
	observed["Connection"] = strings.ToLower(observed["Connection"])
	switch {
	case turnState == "" && observed[protocol.HeaderTurnState] != "":
		j.flag("SWITCH-4", r.Received, "Request %d sends the %s a turn state that it did not issue in this prompt.", r.Number, r.Provider).compare("headers", expected, observed)
	case !equal(expected, observed):
		j.flag("SWITCH-4", r.Received, "Request %d does not carry the session's options.", r.Number).compare("headers", expected, observed)
	}
}

// checkSwitches wants each switch taken or refused as it should be.
func checkSwitches(j *judge) {
	for _, s := range j.Switches {
		switch {
		case j.isForeign(s):
			model := s.Change.Model
			expected := protocol.Refusal{
				Type: protocol.RefusedProviderMismatch, Model: model.ID, ModelProvider: model.Provider, SessionProvider: j.Providers[0].Name,
			}
			if !s.Refused {
				j.flag("SWITCH-6", s.At, "The subject took a model of the provider %q into a session on %q.", model.Provider, j.Providers[0].Name)
			} else if s.Refusal != expected {
				j.flag("SWITCH-6", s.At, "The refusal of another provider's model is not the typed one.").compare("error.data", expected, s.Refusal)
			}
		case s.DuringPrompt && !s.Refused:
			j.flag("SWITCH-7", s.At, "The subject took a switch while a prompt was running.")
		case s.Refused && !s.DuringPrompt && !s.SavingFails && !s.Invalid:
			j.flag(j.ruleAfter(s, timeline.Restart{}, "SWITCH-3"), s.At, "The subject refused a sound switch: %s.", quote(s.Message))
		}
	}
}

func checkRestarts(j *judge) {
	for _, restart := range j.Restarts {
		if restart.Error == "" {
			continue
		}
		rule := "RESUME-1"
		if p := last(j.Prompts); p != nil && !p.Killed.IsZero() {
			rule = "RESUME-2"
		}
		j.flag(rule, restart.At, "After a kill, the session could not be resumed: %s.", quote(restart.Error))
	}
}
