package timeline

import "slices"

// Evidence is something that a recorder may or may not be able to see.
type Evidence string

const (
	// Wire is the requests to the providers, and their responses.
	Wire Evidence = "wire"
	// Script means that the harness wrote the prompts and played the model, so every text carries a marker.
	Script Evidence = "script"
	// Chain means that Providers is the subject's whole chain, in its order.
	Chain Evidence = "chain"
	// Declared means that the subject's capabilities and policy were stated, and not assumed.
	Declared Evidence = "declaration"
	// Frame means that the subject was given its system text, tools and model by the harness.
	Frame Evidence = "frame"
	// Tools is every run of a tool.
	Tools Evidence = "tools"
	// Outcomes is how each prompt ended.
	Outcomes Evidence = "outcomes"
	// Events is the text that was shown to the user, with discards and warnings.
	Events Evidence = "events"
	// NoDiscards means that the events came over a protocol in which text that was shown cannot be withdrawn.
	NoDiscards Evidence = "no discards"
	// States is the session's account of itself.
	States Evidence = "state"
)

// Saw reports whether the recorder could see that evidence.
func (t *Timeline) Saw(evidence Evidence) bool { return slices.Contains(t.Observed, evidence) }
