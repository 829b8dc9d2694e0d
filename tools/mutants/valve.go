package mutants

const (
	atRunTrigger   = "Trigger(r.current().Model.Window, r.config.Context)"
	atBreakRule    = "v.wasUnder || v.hasGrown(reading)"
	atCompactions  = "len(partsOf(provider.Message{Parts: reply.Parts}, provider.Compaction))"
	atWholeInput   = "u.Input + u.CacheRead + u.CacheWrite"
	atBedrockInput = "f.Usage.InputTokens + f.Usage.CacheReadInputTokens + f.Usage.CacheWriteInputTokens"
	atCapReached   = "r.continuations >= r.config.Context.MaxContinuations"
)

var valveMutants = []Mutant{
	{
		Name: "trigger-ignores-ceiling", Bug: "Takes the trigger from the window alone.",
		Kind:         "trigger-wrong",
		Requirements: breaks("VALVE-1"),
		patches:      with(value(valveGo, "min(«ceiling», ", "window")),
	},
	{
		Name: "trigger-ignores-window", Bug: "Takes the ceiling for the trigger, however small the window.",
		Kind:         "trigger-wrong",
		Requirements: breaks("VALVE-1"),
		patches:      with(condition(valveGo, "window == 0", "true")),
	},
	{
		Name: "trigger-only-in-state", Bug: "Reports the right trigger, and breaks at 80% of the window.",
		Kind:         "break-missed",
		Requirements: breaks("VALVE-1"), Liar: true,
		patches: with(value(turnGo, atRunTrigger, "Trigger(r.current().Model.Window, protocol.Context{Ceiling: r.config.Context.Ceiling, TriggerPercent: 80})")),
	},
	{
		Name: "never-breaks", Bug: "Declares the valve, which never fires.",
		Kind:         "break-missed",
		Requirements: breaks("VALVE-2"),
		patches:      with(hasNoValve),
	},
	{
		Name: "break-only-announced", Bug: "Announces and counts a break, and then sends the same history.",
		Kind:         "break-without-rebuild",
		Requirements: breaks("VALVE-2"), Liar: true,
		patches: with(before(rebuildGo, "plan := o.plan(space)", "if r.log.needsRebuild { return true, r.commit(record{Rebuilt: slices.Concat(o.view, o.continuation)}) }")),
	},
	{
		Name: "break-erases-transcript", Bug: "Replaces the stored transcript with the rebuilt history.",
		Kind:         "transcript-incomplete",
		Requirements: breaks("VALVE-2"),
		patches: with(after(transcriptGo, "t.rebuilt, t.rebuiltUpTo, t.needsRebuild = r.Rebuilt, len(t.messages), false",
			"t.messages, t.rebuilt, t.rebuiltUpTo = slices.Clone(r.Rebuilt), nil, 0")),
	},
	{
		Name: "break-drops-pending-calls", Bug: "Breaks at once, without running the calls that the reply asked for.",
		Kind:         "newest-result-dropped",
		Requirements: breaks("VALVE-2"),
		patches:      with(before(turnGo, "if hasContent(message) {", "if change.Break != nil && len(calls) > 0 { return false, r.breakAtOnce(change) }")),
	},
	{
		Name: "arms-after-final-answer", Bug: "Arms a continuation even when the reply that broke the turn was the final answer.",
		Kind:         "valve-state-wrong",
		Requirements: breaks("VALVE-2"),
		patches:      with(condition(turnGo, "case «final»:", "false")),
	},
	{
		Name: "sums-readings", Bug: "Compares the turn's total usage with the trigger, not the latest request's.",
		Kind:         "break-uncalled-for",
		Requirements: breaks("VALVE-3"),
		patches: with(
			before(turnGo, "return reply.InputTokens", "r.extra.usage += reply.InputTokens; return r.extra.usage"),
			before(turnGo, "r.continuations++", "r.extra.usage = 0"),
		),
	},
	{
		Name: "growth-alone-breaks", Bug: "Breaks on growth even under the trigger.",
		Kind:         "break-uncalled-for",
		Requirements: breaks("VALVE-3"),
		patches:      with(condition(valveGo, "reading < trigger", "reading < trigger && !v.hasGrown(reading)")),
	},
	{
		Name: "needs-a-crossing", Bug: "Never breaks a turn that began over the trigger.",
		Kind:         "break-missed",
		Requirements: breaks("VALVE-4"),
		patches:      with(condition(valveGo, atBreakRule, "v.wasUnder")),
	},
	{
		Name: "breaks-on-any-high-reading", Bug: "Breaks at a turn's first reading if that is over the trigger.",
		Kind:         "break-uncalled-for",
		Requirements: breaks("VALVE-4"),
		patches:      with(condition(valveGo, atBreakRule, "true")),
	},
	{
		Name: "breaks-after-useless-rebuild", Bug: "Breaks a continuation again although the rebuild shrank nothing.",
		Kind:         "break-uncalled-for",
		Requirements: breaks("VALVE-4"),
		patches:      with(condition(valveGo, "v.Cause > 0 && v.first >= v.Cause", "false")),
	},
	{
		Name: "count-restarts-each-prompt", Bug: "Counts breaks for each prompt, not for the session.",
		Kind:         "break-count-wrong",
		Requirements: breaks("VALVE-5"),
		patches:      with(before(transcriptGo, "t.messages = append(t.messages, userMessage(r.Prompt, r.Images...))", "t.breaks = 0")),
	},
	{
		Name: "counts-each-break-twice", Bug: "Counts a break when it is armed, and again at the rebuild.",
		Kind:         "break-count-wrong",
		Requirements: breaks("VALVE-5"), Liar: true,
		patches: with(before(transcriptGo, "t.rebuilt, t.rebuiltUpTo, t.needsRebuild = r.Rebuilt, len(t.messages), false", "if t.needsRebuild { t.breaks++ }")),
	},
	{
		Name: "breaks-once-a-session", Bug: "Never arms the valve again after its first break.",
		Kind:         "break-missed",
		Requirements: breaks("VALVE-5"),
		patches:      with(value(turnGo, "Valve{Cause: r.log.armed.Reading}", "Valve{tripped: r.log.breaks > 0}")),
	},
	{
		Name: "misses-provider-compaction", Bug: "Does not count the provider's compactions.",
		Kind:         "compaction-count-wrong",
		Requirements: breaks("VALVE-6"), Dialects: on(anthropic, responses),
		patches: with(value(turnGo, atCompactions, "0")),
	},
	{
		Name: "one-counter-for-both", Bug: "Counts its own breaks among the provider's compactions.",
		Kind:         "compaction-count-wrong",
		Requirements: breaks("VALVE-7"), Liar: true,
		patches: with(after(transcriptGo, "t.breaks++", "t.compactions++")),
	},
	{
		Name: "error-lacks-counters", Bug: "Leaves the counters out of a failed prompt's error.",
		Kind:         "error-lacks-counters",
		Requirements: breaks("VALVE-7"),
		patches:      with(reportsOutcome("if e := outcome.Error; e != nil { e.MidturnBreaks, e.ProviderCompactions = nil, nil }")),
	},
	{
		Name: "error-counts-the-flag", Bug: "Derives the error's count of breaks from whether a rebuild is pending.",
		Kind:         "break-count-wrong",
		Requirements: breaks("VALVE-7"), Liar: true,
		patches: with(value(turnGo, "new(«r.log.breaks»)", "pick(r.log.needsRebuild, 1, 0)")),
	},
	{
		Name: "trigger-off-by-one", Bug: "Breaks only above the trigger, not at it.",
		Kind:         "break-missed",
		Requirements: breaks("VALVE-8"),
		patches:      with(condition(valveGo, "reading < trigger", "reading <= trigger")),
	},
	{
		Name: "growth-off-by-one", Bug: "Breaks only on growth of more than 20,000.",
		Kind:         "break-missed",
		Requirements: breaks("VALVE-8"),
		patches:      with(condition(valveGo, "reading-v.first >= breakingGrowth", "reading-v.first > breakingGrowth")),
	},
	{
		Name: "misses-cached-tokens", Bug: "Leaves cached tokens out of a reading.",
		Kind:         "break-missed",
		Requirements: breaks("VALVE-8"), FieldFault: "cached tokens are counted twice, or not at all",
		patches: with(value(anthropicStreamGo, atWholeInput, "u.Input"),
			value(bedrockStreamGo, atBedrockInput, "f.Usage.InputTokens"),
			readsBody("&tap{Reader: body}"), instead(streamGo, "return d.reply()", "return addUsage(d, body, cachedShare, -1)")),
	},
	{
		Name: "counts-cached-twice", Bug: "Adds cached tokens to a total that already holds them.",
		Kind:         "break-uncalled-for",
		Requirements: breaks("VALVE-8"), Dialects: on(chat, responses, gemini), FieldFault: "cached tokens are counted twice, or not at all",
		patches: with(readsBody("&tap{Reader: body}"), instead(streamGo, "return d.reply()", "return addUsage(d, body, cachedShare, 1)")),
	},
	{
		Name: "misses-cache-writes", Bug: "Counts the tokens read from the cache, but not those written to it.",
		Kind:         "break-missed",
		Requirements: breaks("VALVE-8"), Dialects: on(anthropic, bedrock),
		patches: with(
			value(anthropicStreamGo, atWholeInput, "u.Input + u.CacheRead"),
			value(bedrockStreamGo, atBedrockInput, "f.Usage.InputTokens + f.Usage.CacheReadInputTokens"),
		),
	},
	{
		Name: "adds-up-usage-reports", Bug: "Adds up the usage reports of one response, which are cumulative.",
		Kind:         "break-uncalled-for",
		Requirements: breaks("VALVE-8"), Dialects: on(anthropic, gemini),
		patches: with(
			instead(anthropicStreamGo, "f.Usage, f.Message.Usage = &d.usage, &d.usage", "var u anthropicUsage; f.Usage, f.Message.Usage = &u, &u; defer func() { d.usage.Input += u.wholeInput() }()"),
			instead(geminiGo, "d.input = cmp.Or(f.Usage.Prompt, d.input)", "d.input += f.Usage.Prompt"),
		),
	},
	{
		Name: "continuation-never-runs", Bug: "Arms a continuation, and reports the prompt as completed without running it.",
		Kind:         "unfinished-task-passed-off",
		Requirements: breaks("VALVE-9"),
		patches:      with(before(turnGo, "if err := r.startContinuation(); err != nil {", "return nil")),
	},
	{
		Name: "no-continuation-cap", Bug: "Runs continuations without limit.",
		Kind:         "continuation-uncalled-for",
		Requirements: breaks("VALVE-9"),
		patches:      with(condition(turnGo, atCapReached, "false")),
	},
	{
		Name: "silent-continuation-cap", Bug: "Stops at the cap on continuations, and reports the prompt as completed.",
		Kind:         "unfinished-task-passed-off",
		Requirements: breaks("VALVE-9"),
		patches:      with(before(turnGo, "if err := r.startContinuation(); err != nil {", "if "+atCapReached+" { return nil }")),
	},
	{
		Name: "silent-without-usage", Bug: "Takes missing usage for a reading of zero, and says nothing.",
		Kind:         "no-usage-not-reported",
		Requirements: breaks("VALVE-10"), Dialects: on(chat, responses, gemini), FieldFault: "with no usage, the guard never runs",
		patches: with(before(turnGo, "if !r.turn.warnedNoUsage {", "return 0")),
	},
	{
		Name: "reading-includes-output", Bug: "Takes a response's total tokens for the reading, output included.",
		Kind:         "break-uncalled-for",
		Requirements: breaks("VALVE-8"),
		patches:      with(readsBody("&tap{Reader: body}"), instead(streamGo, "return d.reply()", "return addUsage(d, body, outputTokens, 1)")),
	},
	{
		Name: "growth-per-step", Bug: "Measures growth from the previous reading, not from the first.",
		Kind:         "break-missed",
		Requirements: breaks("VALVE-4"),
		patches:      with(before(valveGo, "if reading < trigger {", "defer func() { v.first = reading }()")),
	},
	{
		Name: "fallback-restarts-turn", Bug: "Forgets the readings so far when it falls back.",
		Kind:         "break-missed",
		Requirements: breaks("VALVE-2"),
		patches:      with(after(routerGo, `r.at, r.turnState = r.at+1, ""`, "r.startTurn()")),
	},
	{
		Name: "switch-cancels-rebuild", Bug: "Forgets a pending rebuild at a switch.",
		Kind:         "break-without-rebuild",
		Requirements: breaks("VALVE-2"),
		patches:      with(after(transcriptGo, "t.settings = *r.Settings", "t.needsRebuild = false")),
	},
}
