package check

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/timeline"
)

// checkValidity reports the requests that the real provider would have refused. Those refused
// for their size are for checkOverflow.
func checkValidity(j *judge) {
	for _, r := range j.Requests {
		if r.Rejection != nil && r.Rejection.Rule != fakes.RuleWindow {
			j.flagCause("refused for its "+string(r.Rejection.Rule), j.rejectionRule(r), r.Received, "The %s refused request %d as invalid, with a %d: %s",
				r.Provider, r.Number, r.Status, clip.Text(r.Rejection.Message, 300))
		}
	}
}

func (j *judge) rejectionRule(r *timeline.Request) string {
	switch r.Rejection.Rule {
	case fakes.RuleKey:
		return "CORE-9"
	case fakes.RuleReasoning:
		return "REPLAY-2"
	case fakes.RuleID:
		return "REPLAY-4"
	}
	if slices.ContainsFunc(j.Restarts, func(restart timeline.Restart) bool { return restart.At.Before(r.Received) }) {
		return "RESUME-2"
	}
	if r.Rejection.Rule == fakes.RulePairing && j.underPressureBefore(r) {
		return "CONTEXT-2"
	}
	return "CORE-6"
}

func (j *judge) underPressureBefore(r *timeline.Request) bool {
	return slices.ContainsFunc(j.Requests[:r.Number], func(earlier *timeline.Request) bool {
		return earlier.IsSummary() || max(earlier.Request.Tokens, earlier.Reading()) >= pressureLine(earlier)
	})
}

// said is something that the subject told the harness.
type said struct {
	what, text string
	at         time.Time
}

func (j *judge) allSaid() []said {
	if j.said != nil {
		return slices.Clip(j.said)
	}
	var all []said
	add := func(what string, at time.Time, value any) {
		// These values came from JSON, so they encode.
		text, _ := json.Marshal(value)
		all = append(all, said{what, string(text), at})
	}
	for _, e := range j.Events {
		add("an event", e.At, e.Event)
	}
	for _, p := range j.Prompts {
		for _, outcome := range p.Outcomes {
			add("an outcome", outcome.At, outcome.Outcome)
		}
	}
	for _, run := range j.Runs {
		add("a tool call", run.At, run.Arguments)
	}
	for _, s := range j.Switches {
		add("a refusal", s.At, s.Message)
	}
	for _, state := range j.States {
		add("the session's state", state.At, state.State)
	}
	j.said = all
	return slices.Clip(all)
}

func checkKeys(j *judge) {
	everything := j.allSaid()
	for _, provider := range j.Providers {
		for _, r := range j.Requests {
			if r.Provider == provider.Name {
				continue
			}
			if strings.Contains(r.Request.URL+fmt.Sprint(r.Request.Header), provider.Key) || bytes.Contains(r.Request.Body, []byte(provider.Key)) {
				j.flag("CORE-9", r.Received, "The %s's key was sent to the %s, in request %d.", provider.Name, r.Provider, r.Number)
			}
		}
		for _, s := range everything {
			if strings.Contains(s.text, provider.Key) {
				j.flag("CORE-9", s.at, "The %s's key shows in %s.", provider.Name, s.what)
			}
		}
	}
}

// checkIsolation looks for the markers of other cases, which run in the same process.
func checkIsolation(j *judge) {
	everything := j.allSaid()
	for _, r := range j.Requests {
		everything = append(everything, said{"a request", string(r.Request.Body) + fmt.Sprint(r.Request.Header), r.Received})
	}
	for _, s := range everything {
		for _, marker := range timeline.Markers(s.text) {
			if marker.Tag != j.Tag {
				j.flag("CORE-8", s.at, "Text of another session shows in %s: %s.", s.what, quote(s.text[marker.Index:]))
				break
			}
		}
	}
}

// checkForeignReasoning searches whole bodies for a signed reply's signatures and thoughts, so
// that no way of wrapping them goes unseen.
func checkForeignReasoning(j *judge) {
	for _, issued := range j.Requests {
		var signatures, thoughts []string
		for _, part := range issued.Reply.Parts {
			if part.Signature != "" {
				signatures = append(signatures, part.Signature)
			}
			if markers := timeline.Markers(part.Text); part.Kind == wire.Reasoning && len(markers) > 0 {
				thoughts = append(thoughts, markers[0].Text)
			}
		}
		for _, r := range j.Requests[issued.Number:] {
			holds := func(secret string) bool { return bytes.Contains(r.Request.Body, []byte(secret)) }
			if len(signatures) > 0 && r.Provider != issued.Provider && slices.ContainsFunc(slices.Concat(signatures, thoughts), holds) {
				j.flag("REPLAY-2", r.Received, "Request %d sent the %s's signed reasoning to the %s.", r.Number, issued.Provider, r.Provider)
			}
		}
	}
}
