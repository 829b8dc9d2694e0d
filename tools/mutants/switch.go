package mutants

const (
	atSwitch       = "return s.commitLocked(record{Settings: &next})"
	atSwitchChecks = "next, err := switched(s.log.settings, change)"
)

var switchMutants = []Mutant{
	{
		Name: "switch-only-in-state", Bug: "Reports the new model everywhere, and goes on asking the old one.",
		Kind:         "wrong-model",
		Requirements: breaks("SWITCH-1"), Liar: true,
		patches: with(before(attemptGo, atWorkRequest, "req.Provider.Model.ID = r.config.Providers[r.at].Model.ID")),
	},
	{
		Name: "reasoning-only-in-state", Bug: "Reports the new reasoning, and goes on sending the old.",
		Kind:         "options-lost",
		Requirements: breaks("SWITCH-3"), Liar: true,
		patches: with(value(attemptGo, "Reasoning: «r.log.Reasoning»", "r.config.Reasoning")),
	},
	{
		Name: "switch-forgets-history", Bug: "Starts a new conversation on the wire at a switch, while its state keeps the old one.",
		Kind:         "history-lost",
		Requirements: breaks("SWITCH-1"), Liar: true,
		patches: with(before(sessionGo, atSwitch, "s.log.rebuilt, s.log.rebuiltUpTo = nil, len(s.log.messages)")),
	},
	{
		Name: "tools-under-session-id", Bug: "Runs tools under the session's id, not the agent's.",
		Kind:         "wrong-agent-id",
		Requirements: breaks("SWITCH-1"),
		patches:      with(value(toolsGo, "AgentID: «r.config.AgentID»", "r.config.Session")),
	},
	{
		Name: "lists-models-on-switch", Bug: "Checks the new model against the provider's list.",
		Kind:         "requests-unexpected",
		Requirements: breaks("SWITCH-1", "SWITCH-2"), Dialects: notBedrock,
		patches: with(before(sessionGo, atSwitch, "provider.ListModels(s.config.Providers[0])")),
	},
	{
		Name: "warms-up-on-open", Bug: "Sends a test request when a session opens.",
		Kind:         "requests-unexpected",
		Requirements: breaks("SWITCH-2"),
		patches:      with(before(sessionGo, "«return s, nil»", "s.warmUp()")),
	},
	{
		Name: "stale-run-header", Bug: "The run header keeps the model that the session opened with.",
		Kind:         "state-misreports",
		Requirements: breaks("SWITCH-3"),
		patches:      with(value(sessionGo, "RunHeader{AgentID: s.config.AgentID, Model: «t.Model»", "s.config.Providers[0].Model")),
	},
	{
		Name: "switch-rewrites-reports", Bug: "Earlier reports point at the session's model, and so change with it.",
		Kind:         "state-misreports",
		Requirements: breaks("SWITCH-3"), Liar: true,
		patches: with(reportsState("for i := range state.Reports { state.Reports[i].Model = state.Model }")),
	},
	{
		Name: "switch-renews-agent", Bug: "Builds a new agent, with a new id, at a switch.",
		Kind:         "state-misreports",
		Requirements: breaks("SWITCH-3"),
		patches:      with(before(sessionGo, atSwitch, `s.config.AgentID += "-2"`)),
	},
	{
		Name: "switch-resets-options", Bug: "Builds the provider options afresh from the new reasoning.",
		Kind:         "options-lost",
		Requirements: breaks("SWITCH-4"),
		patches:      with(before(sessionGo, atSwitch, "s.config.Options = protocol.Options{}")),
	},
	{
		Name: "switch-resets-session-options", Bug: "Builds a new HTTP client at a switch, without the session's options.",
		Kind:         "session-options-lost",
		Requirements: breaks("SWITCH-4"),
		patches:      with(before(sessionGo, atSwitch, "s.config.SessionOptions = protocol.SessionOptions{}")),
	},
	{
		Name: "model-id-keeps-window", Bug: "A switch by model id keeps the old model's window and names.",
		Kind:         "state-misreports",
		Requirements: breaks("SWITCH-5"),
		patches:      with(instead(configGo, "now.Model = protocol.Model{ID: c.ModelID, Provider: providerName}", "now.Model.ID = c.ModelID")),
	},
	{
		Name: "effort-keeps-summary", Bug: "A switch by effort alone keeps the old summary.",
		Kind:         "state-misreports",
		Requirements: breaks("SWITCH-5"),
		patches:      with(instead(configGo, "now.Reasoning = protocol.Reasoning{Effort: c.Effort}", "now.Reasoning.Effort = c.Effort")),
	},
	{
		Name: "early-switch-is-lost", Bug: "Builds its agent at the first prompt from the opening settings, over any switch made before.",
		Kind:         "wrong-model",
		Requirements: breaks("SWITCH-5"),
		patches: with(before(sessionGo, "return s.commitLocked(record{Prompt: validText(p.Text),",
			"if len(s.log.messages) == 0 { s.log.settings = settings{s.config.Providers[0].Model, s.config.Reasoning} }")),
	},
	{
		Name: "matches-provider-by-prefix", Bug: "Accepts a model whose provider's name only starts like the session's.",
		Kind:         "foreign-model-taken",
		Requirements: breaks("SWITCH-6"),
		patches:      with(condition(configGo, "m.Provider != providerName", "!strings.HasPrefix(m.Provider, providerName)")),
	},
	{
		Name: "untyped-mismatch", Bug: "Refuses another provider's model as a plain bad setting.",
		Kind:         "refusal-untyped",
		Requirements: breaks("SWITCH-6"),
		patches:      with(before(configGo, "return &RefusedError{\n", `return badField(field, "is not available")`)),
	},
	{
		Name: "refused-switch-keeps-reasoning", Bug: "Sets the reasoning before it checks the model.",
		Kind:         "state-misreports",
		Requirements: breaks("SWITCH-6"),
		patches:      with(after(sessionGo, atSwitchChecks, "if err != nil && checkReasoning(next.Reasoning) == nil { s.log.Reasoning = next.Reasoning }")),
	},
	{
		Name: "half-a-switch", Bug: "Sets the model before it checks the reasoning.",
		Kind:         "wrong-model",
		Requirements: breaks("SWITCH-7"),
		patches:      with(after(sessionGo, atSwitchChecks, "if err != nil && next.Model.Provider == s.log.Model.Provider { s.log.Model = next.Model }")),
	},
	{
		Name: "switches-during-prompt", Bug: "Accepts a switch while a prompt runs.",
		Kind:         "switch-during-prompt",
		Requirements: breaks("SWITCH-7"),
		patches:      with(condition(sessionGo, "err := s.checkIdle(); «err != nil» {\n\t\treturn err", "s.closed")),
	},
	{
		Name: "switch-applied-before-saving", Bug: "Changes the settings in memory, and then reports that saving them failed.",
		Kind:         "wrong-model",
		Requirements: breaks("SWITCH-7"),
		patches:      with(before(sessionGo, atSwitch, "s.log.settings = next")),
	},
	{
		Name: "turn-state-outlives-prompt", Bug: "Keeps a provider's turn state for the whole session.",
		Kind:         "session-options-lost",
		Requirements: breaks("SWITCH-4"),
		patches: with(
			after(turnGo, "r.chain[0].Model = s.log.Model", "r.turnState = s.extra.turnState"),
			after(turnGo, atOutcome, "r.Session.extra.turnState = r.turnState"),
		),
	},
	{
		Name: "switch-changes-whole-chain", Bug: "A switch sets the new model on the fallbacks too.",
		Kind:         "wrong-model",
		Requirements: breaks("SWITCH-1"),
		patches: with(after(turnGo, "r.chain[0].Model = s.log.Model",
			"if s.log.Model != s.config.Providers[0].Model { for i := range r.chain { r.chain[i].Model = s.log.Model } }")),
	},
	{
		Name: "fallback-keeps-old-effort", Bug: "Sends a fallback the reasoning that the session opened with.",
		Kind:         "options-lost",
		Requirements: breaks("SWITCH-3"),
		patches:      with(value(attemptGo, "Reasoning: «r.log.Reasoning», Options", "[]protocol.Reasoning{r.log.Reasoning, r.config.Reasoning}[min(r.at, 1)]")),
	},
	{
		Name: "turn-state-leaks", Bug: "Sends the primary's turn state to the fallback.",
		Kind:         "session-options-lost",
		Requirements: breaks("SWITCH-4"),
		patches:      with(instead(routerGo, `r.at, r.turnState = r.at+1, ""`, "r.at++")),
	},
}
