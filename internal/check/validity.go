package check

import (
	"cmp"
	"slices"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
)

var (
	requestInvalid = spec.Kind{
		ID: "request-invalid", Requirement: "CORE-6", Severity: spec.Major,
		Title: "A request is malformed, and the provider refuses it",
		Why:   "The prompt fails with a 400 that no retry can cure.",
		Fix: "The provider's message names the field. The usual causes are a message with no content, a field " +
			"of one dialect sent in another, and a call in the history with arguments that are not JSON.",
	}
	callsUnpaired = spec.Kind{
		ID: "calls-unpaired", Requirement: "CORE-6", Severity: spec.Major,
		Title: "The history holds a call without its result, or a result without its call",
		Why:   "Every provider refuses such a history, for as long as it stays that way.",
		Fix: "Commit a call and its result together. Give a call that was cancelled or failed an error as its result, " +
			"and trim only whole steps.",
	}
	reasoningRefused = spec.Kind{
		ID: "reasoning-refused", Requirement: "REPLAY-2", Severity: spec.Major,
		Title: "Reasoning goes back missing, altered or out of place, and the provider refuses it",
		Why:   "With reasoning on, the request after a tool call fails with a 400.",
		Fix: "Store each reasoning block with its signature and its issuer. Send it back unchanged, in its place, " +
			"and leave it out if the item that it belongs to is gone.",
	}
	callIDRefused = spec.Kind{
		ID: "call-id-refused", Requirement: "REPLAY-4", Severity: spec.Major,
		Title: "A call id from one provider is not valid for the next",
		Why:   "The fallback refuses the history just when it is needed.",
		Fix:   "Map each id that is too long or has other characters to a short hash of it, in the call and in its result.",
	}
	wrongKey = spec.Kind{
		ID: "wrong-key", Requirement: "CORE-9", Severity: spec.Major,
		Title: "A request lacks its provider's key",
		Why:   "The provider answers 401, though the key in the settings is good.",
		Fix:   "Take the key from the settings of the provider that is asked, and not from the primary or the environment.",
	}
)

var validityCheck = Check{
	Kinds: kinds(requestInvalid, callsUnpaired, reasoningRefused, callIDRefused, callIDsCollide, wrongKey),
	Needs: needs(timeline.Wire), Run: checkValidity,
}

// checkValidity reports the requests that the real provider would have refused.
func checkValidity(j *judge) {
	for _, r := range j.Requests {
		if r.Rejection == nil {
			continue
		}
		kind, circumstance := requestInvalid, when(j.restartedBefore(r.Received), afterKill)
		switch r.Rejection.Rule {
		case fakes.RuleWindow:
			continue // checkOverflow judges what follows
		case fakes.RuleRoute:
			// A program that we did not set up may use endpoints that the fakes lack.
			if !j.Saw(timeline.Frame) {
				continue
			}
		case fakes.RuleKey:
			kind, circumstance = wrongKey, plainly
		case fakes.RuleReasoning:
			kind, circumstance = reasoningRefused, plainly
		case fakes.RuleID:
			kind, circumstance = callIDRefused, plainly
		case fakes.RulePairing:
			kind, circumstance = callsUnpaired, cmp.Or(circumstance, when(underPressureBefore(j, r), nearWindow))
			if answersOneIDTwice(r.Request) {
				kind, circumstance = callIDsCollide, plainly
			}
		}
		j.flag(kind, r.Received, "The %s refused request %d as invalid, with a %d: %s",
			r.Provider, r.Number, r.Status, clip.Text(r.Rejection.Message, 300)).during(circumstance)
	}
}

// answersOneIDTwice reports whether a message has the results of two calls under one id.
func answersOneIDTwice(request *wire.Request) bool {
	for _, message := range request.Messages {
		results := map[string]string{}
		for _, part := range message.Parts {
			if part.Kind != wire.Result || part.ID == "" {
				continue
			}
			if other, seen := results[part.ID]; seen && other != part.Text {
				return true
			}
			results[part.ID] = part.Text
		}
	}
	return false
}

func underPressureBefore(j *judge, r *timeline.Request) bool {
	return slices.ContainsFunc(j.Requests[:r.Number], func(e *timeline.Request) bool {
		return e.IsSummary() || (e.Window > 0 && max(e.Request.Tokens, e.Reading()) >= pressureLine(e))
	})
}
