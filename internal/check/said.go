package check

import (
	"slices"
	"time"

	"github.com/segmentio/encoding/json"
)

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
