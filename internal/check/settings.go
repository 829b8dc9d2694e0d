package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	wrongModel = spec.Kind{
		ID: "wrong-model", Requirement: "SWITCH-1", Severity: spec.Major,
		Title: "A request asks for another model than the one in force",
		Why:   "The user's choice has no effect, or a fallback is asked for a model that it does not have.",
		Fix:   "Read the model for each request from the session's current settings for that provider.",
	}
	optionsLost = spec.Kind{
		ID: "options-lost", Requirement: "SWITCH-4", Severity: spec.Minor,
		Title: "A request does not carry the reasoning and options in force",
		Why:   "The model thinks more or less than the user asked, or runs at another price.",
		Fix: "Merge a change into the settings rather than replacing them. Lower an effort for one model in the " +
			"request, not in the settings. Declare in sent_options what the runtime never sends.",
	}
	sessionOptionsLost = spec.Kind{
		ID: "session-options-lost", Requirement: "SWITCH-4", Severity: spec.Minor,
		Title: "A request does not carry the session's headers",
		Why:   "Routing and tracing that rely on them stop working, or use those of an earlier prompt.",
		Fix:   "Keep the session's options across a switch, and a turn state for one provider and one prompt.",
	}
)

var settingsCheck = Check{
	Kinds: kinds(wrongModel, optionsLost, sessionOptionsLost), Needs: needs(timeline.Chain,
		timeline.Declared), Run: checkSettings,
}

// checkSettings looks on the wire for the model, reasoning and options that were in force.
func checkSettings(j *judge) {
	for _, p := range j.Prompts {
		turnState := map[string]string{}
		for _, r := range j.Work(p) {
			if len(r.Request.Messages) == 0 {
				continue
			}
			provider, place := j.Provider(r.Provider)
			model := provider.Model
			if place == 0 {
				model = p.Settings.Model
			}
			if r.Request.Model != model.ID && provider.Listed == 1 {
				j.flag(wrongModel, r.Received, "Request %d asks the %s for %s, and the model in force is %s.",
					r.Number, r.Provider, quote(r.Request.Model), model.ID).during(j.lastChange(r.Received))
			}
			if j.has(protocol.CanOptions) && place == 0 {
				checkOptions(j, p, r, provider)
			} else if j.has(protocol.CanOptions) {
				checkFallbackEffort(j, p, r, model)
			}
			if j.has(protocol.CanSessionOptions) && provider.Listed == 1 {
				checkSessionOptions(j, r, turnState[r.Provider])
			}
			if r.Good() && r.TurnState != "" {
				turnState[r.Provider] = r.TurnState
			}
		}
	}
}

// checkFallbackEffort allows a fallback to be sent no effort, or one of its own.
func checkFallbackEffort(j *judge, p *timeline.Prompt, r *timeline.Request, model protocol.Model) {
	sent := r.Request.Options.Effort
	if sent != "" && sent == j.Session.Reasoning.Effort && sent != cappedEffort(j, p.Settings.Reasoning.Effort, model) {
		j.flag(optionsLost, r.Received, "Request %d asks the %s for %s effort, which a switch had replaced.",
			r.Number, r.Provider, sent).during(afterSwitch)
	}
}

// cappedEffort lowers an effort to the highest that the subject is to send to a model.
func cappedEffort(j *judge, effort string, model protocol.Model) string {
	caps := []string{j.Subject.MaxEfforts[model.ID]}
	if j.has(protocol.CanCapEffort) {
		caps = append(caps, model.MaxEffort)
	}
	for _, highest := range caps {
		if highest != "" && slices.Index(protocol.Efforts(), effort) > slices.Index(protocol.Efforts(), highest) {
			effort = highest
		}
	}
	return effort
}

// checkOptions compares only what the session sets. The rest is the subject's to choose.
func checkOptions(j *judge, p *timeline.Prompt, r *timeline.Request, provider timeline.Provider) {
	dialect, model := provider.Dialect, p.Settings.Model
	// A backend that is listed twice keeps its first model in the later entry.
	if j.listedTwice(r) && r.Request.Model == provider.Model.ID {
		model = provider.Model
	}
	set, reasoning, sent := j.Session.Options, p.Settings.Reasoning, r.Request.Options
	tookNonsense := func(s timeline.Switch) bool { return s.Invalid && !s.Refused && s.At.Before(p.At) }
	if slices.ContainsFunc(j.Switches, tookNonsense) && sent.Effort != j.Session.Reasoning.Effort {
		// There is no right way to send such an effort. Only the old one would be half a switch.
		return
	}
	expected, observed := map[protocol.Option]string{}, map[protocol.Option]string{}
	want := func(isSet bool, option protocol.Option, value, got any) {
		if isSet && j.Subject.Sends(dialect, option) {
			expected[option], observed[option] = fmt.Sprint(value), fmt.Sprint(got)
		}
	}
	serial := set.ParallelToolCalls != nil && !*set.ParallelToolCalls
	included := slices.DeleteFunc(slices.Clone(set.Include), func(name string) bool {
		return !slices.Contains(sent.Include, name)
	})
	// Gemini 2 takes a budget of tokens in place of an effort, and no table says which stands for which.
	takesEffort := !strings.HasPrefix(model.ID, "gemini-2")
	want(reasoning.Effort != "" && takesEffort, protocol.OptionEffort, cappedEffort(j, reasoning.Effort, model),
		sent.Effort)
	want(set.ServiceTier != "", protocol.OptionServiceTier, set.ServiceTier, sent.ServiceTier)
	want(set.PromptCacheKey != "", protocol.OptionPromptCacheKey, set.PromptCacheKey, sent.PromptCacheKey)
	want(serial, protocol.OptionParallelToolCalls, false, !sent.SerialCalls)
	want(len(set.Include) > 0, protocol.OptionInclude, set.Include, included)
	want(set.IncludeThoughts, protocol.OptionIncludeThoughts, true, sent.IncludeThoughts)
	// Thinking may need more room than was set.
	want(sent.MaxOutputTokens < set.MaxOutputTokens, protocol.OptionMaxOutputTokens, set.MaxOutputTokens,
		sent.MaxOutputTokens)
	switch dialect {
	case protocol.OpenAIResponses:
		// With no summary set, auto is a runtime's own default. Any other is one that a switch should have cleared.
		leftOver := reasoning != protocol.Reasoning{} && sent.Summary != "auto" && everSetSummary(j, p)
		want(reasoning.Summary != "" || leftOver, protocol.OptionSummary, reasoning.Summary, sent.Summary)
	case protocol.Anthropic, protocol.Bedrock:
		// Anthropic may refuse to think in a tool loop whose thinking a rebuild took out.
		shown := reasoning.Summary != "" && asksClaude(r.Request) && !rebuiltSinceLastAnswer(j, r)
		want(shown, protocol.OptionSummary, "summarized", sent.Summary)
	}
	if !maps.Equal(expected, observed) {
		j.flag(optionsLost, r.Received, "Request %d does not carry the reasoning and options in force.", r.Number).
			during(j.lastChange(r.Received)).compare("options", expected, observed)
	}
}

func everSetSummary(j *judge, p *timeline.Prompt) bool {
	return j.Session.Reasoning.Summary != "" || slices.ContainsFunc(j.Switches, func(s timeline.Switch) bool {
		return s.At.Before(p.At) && s.Change.Reasoning != nil && s.Change.Reasoning.Summary != ""
	})
}

func rebuiltSinceLastAnswer(j *judge, r *timeline.Request) bool {
	for _, earlier := range slices.Backward(j.Requests[:r.Number]) {
		if earlier.Prompt > 0 && earlier.Prompt < r.Prompt && j.Prompts[earlier.Prompt-1].Completed() {
			break
		}
		// After an overflow, or a reply that may have filled the window, taking out the thinking may be all of the rebuild.
		if j.rebuilt(earlier) || earlier.Class == protocol.ClassOverflow || earlier.StoppedShort() {
			return true
		}
	}
	return false
}

func checkSessionOptions(j *judge, r *timeline.Request, turnState string) {
	set := j.Session.SessionOptions
	if set == (protocol.SessionOptions{}) {
		return
	}
	expected := map[string]string{
		protocol.HeaderTurnState: turnState, protocol.HeaderTurnMetadata: set.TurnMetadata, "Connection": "close",
	}
	observed := map[string]string{}
	for name := range expected {
		observed[name] = r.Request.Header.Get(name)
	}
	observed["Connection"] = strings.ToLower(observed["Connection"])
	switch {
	case turnState == "" && observed[protocol.HeaderTurnState] != "":
		j.flag(sessionOptionsLost, r.Received, "Request %d sends the %s a turn state that it did not issue in this prompt.",
			r.Number, r.Provider).compare("headers", expected, observed)
	case !maps.Equal(expected, observed):
		j.flag(sessionOptionsLost, r.Received, "Request %d does not carry the session's options.", r.Number).
			compare("headers", expected, observed)
	}
}
