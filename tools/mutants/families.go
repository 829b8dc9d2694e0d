package mutants

// interruptionMutants mishandle one phase of a reply, or its connection.
var interruptionMutants = []Mutant{
	{
		Name: "cancel-in-silence-leaves-empty-reply",
		Bug:  "A cancel before any text stores a reply with nothing in it.",
		Kind: "session-broken", Requirements: breaks("RECOVERY-7"), Dialects: on(anthropic, chat),
		patches: with(before(attemptGo, "r.discard(shown.String())",
			`if ctx.Err() != nil && shown.Len() == 0 { r.commitText("") }`)),
	},
	{
		Name: "leaves-response-open",
		Bug:  "Stops waiting at a cancel or at the idle limit, and never closes the connection.",
		Kind: "response-left-open", Requirements: breaks("RECOVERY-7", "RECOVERY-4"),
		patches: with(value(attemptGo, "return backend(«ctx», req,", "context.WithoutCancel(ctx)")),
	},
	{
		Name: "only-text-is-progress",
		Bug:  "Resets the idle timer on text, and not on reasoning or on the fragments of a call.",
		Kind: "slow-stream-cut", Requirements: breaks("RECOVERY-4"),
		patches: with(instead(attemptGo, "idle.Reset(req.Idle)", `if e.Text != "" { idle.Reset(req.Idle) }`)),
	},
	{
		Name: "idle-limit-ends-tools", Bug: "Lets the idle timer run while a tool works.",
		Kind: "result-altered", Requirements: breaks("RECOVERY-4"), Dialects: on(anthropic, chat),
		patches: with(value(toolsGo, "context.WithTimeout(ctx, «limit»)",
			"min(limit, millis(r.config.Timeouts.IdleMS))")),
	},
}

// leftoverMutants let earlier trouble decide a later prompt.
var leftoverMutants = []Mutant{
	{
		Name: "attempts-stay-spent", Bug: "After a prompt that failed, never retries again.",
		Kind: "gave-up-early", Requirements: breaks("RECOVERY-3"), Dialects: on(anthropic, chat),
		patches: with(neverRetries("r.log.everEnded(protocol.Failed)")),
	},
	{
		Name: "backoff-keeps-doubling",
		Bug:  "Doubles the backoff at each retry of a prompt, whatever succeeded in between.",
		Kind: "wait-left-over", Requirements: breaks("RECOVERY-3"), Dialects: on(anthropic, chat),
		patches: with(before(routerGo, "return sleep(ctx, backoff(millis(r.config.Retry.BackoffMS), attempts))",
			"attempts += r.steps")),
	},
	{
		Name: "asked-wait-sticks", Bug: "Once a provider has asked for a wait, waits that long before every retry.",
		Kind: "wait-left-over", Requirements: breaks("RECOVERY-3"), Dialects: on(anthropic, chat),
		patches: with(before(routerGo, "return sleep(ctx, backoff(millis(r.config.Retry.BackoffMS), attempts))",
			"if h := r.holds[endpoint(r.current())]; h.cause != nil { return sleep(ctx, h.cause.Wait) }")),
	},
	{
		Name: "cancel-disables-retries", Bug: "A flag that one cancel sets stops the retries of later prompts.",
		Kind: "gave-up-early", Requirements: breaks("RECOVERY-7"), Dialects: on(anthropic, chat),
		patches: with(neverRetries("r.log.everEnded(protocol.Cancelled)")),
	},
	{
		Name: "chain-stays-spent", Bug: "After every provider has failed once, never falls back again.",
		Kind: "no-fallback", Requirements: breaks("FALLBACK-3"), Dialects: on(anthropic, chat),
		patches: with(noFallbackIf("r.log.everEnded(protocol.Failed)")),
	},
	{
		Name: "one-overflow-a-session", Bug: "Recovers from an overflow in the first prompt only.",
		Kind: "outcome-unexpected", Requirements: breaks("CONTEXT-4"), Dialects: on(anthropic, chat),
		patches: with(condition(routerGo, "overflows < maxOverflowRebuilds",
			"overflows < maxOverflowRebuilds && len(r.log.reports) == 0")),
	},
	{
		Name: "cap-overwrites-effort",
		Bug:  "Lowers the user's effort for good on a switch to a model that stops lower.",
		Kind: "options-lost", Requirements: breaks("SWITCH-3"),
		patches: with(before(sessionGo, atSwitch,
			"next.Reasoning.Effort = cappedEffort(next.Reasoning.Effort, next.Model)")),
	},
	{
		Name: "ignores-effort-cap", Bug: "Sends a model a higher effort than it takes.",
		Kind: "options-lost", Requirements: breaks("SWITCH-3"),
		patches: with(condition(attemptGo, `model.MaxEffort != ""`, "false")),
	},
	{
		Name: "thinking-level-for-all", Bug: "Sends thinkingLevel to Gemini 2.5, which has none.",
		Kind: "request-invalid", Requirements: breaks("SWITCH-4"), Dialects: on(gemini),
		patches: with(condition(geminiGo, `effort == "none" || «beforeGemini3.MatchString(model)»`, "false")),
	},
}

// summaryMutants go on although a summary did not come.
var summaryMutants = []Mutant{
	{
		Name: "empty-summary-replaces-history",
		Bug:  "Takes a summary with no text for a summary, so earlier work is swapped for nothing.",
		Kind: "failed-summary-loses-history", Requirements: breaks("CONTEXT-2"),
		FoundBy: scenarios("context/bad-summary-empty", "context/bad-summary-only-reasoning"),
		patches: with(after(rebuildGo, "rebuilt := plan.messages(summary)",
			"if failed != nil && failed.Class == protocol.ClassEmpty { rebuilt = plan.kept }")),
	},
	{
		Name: "declined-summary-replaces-work",
		Bug:  "When a summary is refused, keeps the user's words and none of the work.",
		Kind: "failed-summary-loses-history", Requirements: breaks("CONTEXT-2"), Dialects: on(anthropic, chat),
		FoundBy: scenarios("context/bad-summary-declined"),
		patches: with(before(rebuildGo, "rebuilt := plan.messages(summary)",
			"if failed != nil && failed.Class == protocol.ClassRefusal { plan.dropped = nil }")),
	},
	{
		Name: "cut-summary-replaces-history", Bug: "Takes a summary that stopped at the output limit for a whole one.",
		Kind: "failed-summary-loses-history", Requirements: breaks("CONTEXT-2"),
		FoundBy: scenarios("context/bad-summary-output-limit"),
		patches: with(condition(summaryGo, "case «reply.Truncated» ||", "false")),
	},
	{
		Name: "failed-summary-cuts-prompts", Bug: "When a summary fails, cuts the user's earlier prompts to excerpts.",
		Kind: "failed-summary-loses-history", Requirements: breaks("CONTEXT-2"),
		patches: with(condition(rebuildGo, `!p.takesWhole(summary) && p.words != ""`, "false")),
	},
	{
		Name: "cancelled-compaction-deletes-history",
		Bug:  "A cancel during a second compaction leaves only the current prompt.",
		Kind: "failed-summary-loses-history", Requirements: breaks("RECOVERY-7"), Dialects: on(anthropic, chat),
		patches: with(before(rebuildGo, "if err := ctx.Err(); err != nil {",
			"if ctx.Err() != nil && r.log.rebuilt != nil { _ = r.commit(record{Rebuilt: []provider.Message{o.prompt}}) }")),
	},
}
