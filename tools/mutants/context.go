package mutants

var contextMutants = []Mutant{
	{
		Name: "never-compacts", Bug: "Declares compaction, and sends the whole history whatever its size.",
		Kind:         "never-compacted",
		Requirements: breaks("CONTEXT-1"),
		patches:      with(hasNoValve, neverMeasures, givesUpOnOverflow),
	},
	{
		Name: "measures-between-prompts", Bug: "Checks the size of the history only when a prompt starts.",
		Kind:         "outcome-unexpected",
		Requirements: breaks("CONTEXT-1"), FieldFault: "size is checked only between prompts",
		patches: with(hasNoValve, givesUpOnOverflow, before(rebuildGo, "req := r.workRequest()", "if r.steps > 0 { return nil }")),
	},
	{
		Name: "compacts-to-bare-prompt", Bug: "Compacts to the instruction alone, so the model does its finished work again.",
		Kind:         "tool-ran-twice",
		Requirements: breaks("CONTEXT-1"),
		patches:      with(before(rebuildGo, "plan := o.plan(space)", "return true, r.commit(record{Rebuilt: []provider.Message{o.prompt}})")),
	},
	{
		Name: "pins-first-prompt", Bug: "Keeps the session's first instruction through compaction, not the current one.",
		Kind:         "instruction-lost",
		Requirements: breaks("CONTEXT-2"), FieldFault: "the previous task is done again after compaction",
		patches: with(value(rebuildGo, "prompt: «prompts[len(prompts)-1]»", "t.messages[0]")),
	},
	{
		Name: "trusts-the-summary", Bug: "Relies on the summary to carry the current instruction.",
		Kind:         "instruction-lost",
		Requirements: breaks("CONTEXT-2"),
		patches:      with(after(rebuildGo, "rebuilt := plan.messages(summary)", `if summary != "" { rebuilt = slices.Delete(rebuilt, 1, 2) }`)),
	},
	{
		Name: "failed-summary-replaces-task", Bug: "When the summary request fails, puts a notice of that in place of the history and the instruction.",
		Kind:         "instruction-lost",
		Requirements: breaks("CONTEXT-2"),
		patches: with(after(rebuildGo, "rebuilt := plan.messages(summary)",
			`if summary == "" && plan.wantsSummary() { rebuilt = slices.Concat([]provider.Message{userMessage("Error generating summary.")}, plan.kept[1:]) }`)),
	},
	{
		Name: "trims-through-a-step", Bug: "Keeps the last six entries of the history, even if that parts results from their calls.",
		Kind:         "calls-unpaired",
		Requirements: breaks("CONTEXT-2"), FieldFault: "trimming parts a call from its result",
		patches: with(after(rebuildGo, "step := fitStep(o.step, max(space.step, leastStepRoom))", "step = lastEntries(step, 6)")),
	},
	{
		Name: "compacts-every-step", Bug: "Reserves a fixed 20,000 tokens for output, so in a small window every request seems too large.",
		Kind:         "compacted-too-early",
		Requirements: breaks("CONTEXT-3"), FieldFault: "compaction follows every step",
		patches: with(value(rebuildGo, "requestSize(req) <= «capacity(req.Provider.Model.Window)»", "capacity(req.Provider.Model.Window) - capacity(20_000)")),
	},
	{
		Name: "measures-stored-history", Bug: "Measures the stored transcript, not the request, so once it compacts it does so at every step.",
		Kind:         "break-without-crossing",
		Requirements: breaks("CONTEXT-3"), FieldFault: "compaction follows every step",
		patches: with(condition(rebuildGo, "&& «fitsWindow(req)»", "tokensIn(sizeOf(r.log.messages...)) < r.trigger()")),
	},
	{
		Name: "resends-oversized-request", Bug: "Retries a request that was too large, unchanged.",
		Kind:         "overflow-resent",
		Requirements: breaks("CONTEXT-4"), FieldFault: "a request that was too large is sent again unchanged",
		patches: with(neverMeasures, givesUpOnOverflow,
			before(routerGo, atMayRetry, "if failed.Class == protocol.ClassOverflow { return attempts < r.config.Retry.MaxAttempts }")),
	},
	{
		Name: "keeps-huge-result", Bug: "Compaction spares the latest result, so one larger than the window is sent again and again.",
		Kind:         "overflow-resent",
		Requirements: breaks("CONTEXT-4"), FieldFault: "a request that was too large is sent again unchanged",
		patches: with(
			value(rebuildGo, "max(space.step, leastStepRoom)", "largestSetting"),
			condition(rebuildGo, "err == nil && !shrunk", "false"),
		),
	},
	{
		Name: "summary-request-overflows", Bug: "Asks for a summary of the whole history, however large, and cannot compact without one.",
		Kind:         "summary-overflowed",
		Requirements: breaks("CONTEXT-4"), FieldFault: "the summary request is itself too large",
		patches: with(
			value(summaryGo, "plainText(o.view, «limit-len(words)», math.MaxInt32)", "math.MaxInt32"),
			instead(rebuildGo, "plan = o.plan(space.and(roomWithin(asked - o.required)))", `return false, failure(protocol.ClassOverflow, "compaction failed: the conversation is too long")`),
		),
	},
	{
		Name: "waits-out-size-limit", Bug: "Takes every 429 for a rate limit, even one that says the request is too large.",
		Kind:         "overflow-resent",
		Requirements: breaks("CONTEXT-4"), Dialects: on(chat, responses), FieldFault: "a size limit sent as 429 is waited out",
		patches: with(condition(errorsGo, "w.status == status", "w.status == status && (status != 429 || w.class != protocol.ClassOverflow)")),
	},
	{
		Name: "fallback-keeps-window", Bug: "Budgets a fallback's requests by the primary's window.",
		Kind:         "budget-stale",
		Requirements: breaks("CONTEXT-5"), FieldFault: "the first model's window outlives a fallback or a switch",
		patches: with(after(routerGo, atFallback, "r.chain[r.at].Model.Window = r.chain[0].Model.Window")),
	},
	{
		Name: "switch-keeps-budget", Bug: "Reports the new model's window after a switch, and budgets by the old one.",
		Kind:         "budget-stale",
		Requirements: breaks("CONTEXT-5"), Liar: true, FieldFault: "the first model's window outlives a fallback or a switch",
		patches: with(after(turnGo, "r.chain[0].Model = s.log.Model", "r.chain[0].Model.Window = s.config.Providers[0].Model.Window")),
	},
	{
		Name: "compaction-loses-system-text", Bug: "Keeps the system text as the first message, and compacts it away.",
		Kind:         "system-text-missing",
		Requirements: breaks("CONTEXT-2"),
		patches:      with(before(attemptGo, atWorkRequest, `if r.log.rebuilt != nil { req.System = "" }`)),
	},
	{
		Name: "compaction-blanks-newest-result", Bug: "Blanks every result when it compacts, even one that no model has seen.",
		Kind:         "newest-result-dropped",
		Requirements: breaks("CONTEXT-2"),
		patches:      with(condition(rebuildGo, "len(p.dropped) > 0", "false"), value(rebuildGo, "clip(p.Text, share)", `"[truncated]"`)),
	},
	{
		Name: "summary-thrown-away", Bug: "Asks for a summary, and builds the new history without it.",
		Kind:         "summary-not-used",
		Requirements: breaks("CONTEXT-2"),
		patches:      with(before(rebuildGo, "rebuilt := plan.messages(summary)", `summary = "See above."`)),
	},
	{
		Name: "summary-of-nothing", Bug: "Clears the history before it asks for a summary of it.",
		Kind:         "summary-not-used",
		Requirements: breaks("CONTEXT-2"),
		patches:      with(value(rebuildGo, "r.summarize(ctx, «o», space.summaryRequest)", `outline{view: []provider.Message{userMessage("Begin.")}}`)),
	},
	{
		Name: "shows-the-summary", Bug: "Streams the summary to the user as if it were the answer.",
		Kind:         "stray-text-shown",
		Requirements: breaks("CONTEXT-1"),
		patches:      with(value(summaryGo, "func(string) {}", "func(text string) { r.emit(protocol.Event{Type: protocol.EventText, Text: text}) }")),
	},
	{
		Name: "summary-goes-to-primary", Bug: "Asks the primary for each summary, even after leaving it, and cannot compact without one.",
		Kind:         "outcome-unexpected",
		Requirements: breaks("CONTEXT-5"),
		patches: with(
			after(summaryGo, "req := r.request()", "req.Provider = r.chain[0]"),
			before(rebuildGo, "rebuilt := plan.messages(summary)", `if r.at > 0 && summary == "" && plan.wantsSummary() { return false, failure(protocol.ClassServer, "compaction failed") }`),
		),
	},
	{
		Name: "second-summary-unused", Bug: "Asks for a new summary, and goes on using the first.",
		Kind:         "summary-not-used",
		Requirements: breaks("CONTEXT-2"),
		patches:      with(before(rebuildGo, "rebuilt := plan.messages(summary)", "if len(r.log.rebuilt) > 0 { summary = r.log.rebuilt[0].Text() }")),
	},
	{
		Name: "rebuild-loses-error-mark", Bug: "Keeps the latest results through a rebuild, without their marks of error.",
		Kind:         "result-mismarked",
		Requirements: breaks("CONTEXT-2"), Dialects: on(anthropic),
		patches: with(after(rebuildGo, "results.Parts[i].Text = clip(p.Text, share)", "results.Parts[i].IsError = false")),
	},
	{
		Name: "thinking-stays-off", Bug: "Turns thinking off for the step that a rebuild stripped, and never on again.",
		Kind:         "options-lost",
		Requirements: breaks("CONTEXT-2"), Dialects: on(anthropic),
		patches: with(before(anthropicGo, "return m.Stripped", "if !m.Stripped { continue }")),
	},
	{
		Name: "summary-retries-without-end", Bug: "Retries a failed summary with no limit.",
		Kind: "endless-requests", Requirements: breaks("CONTEXT-2"),
		patches: with(condition(summaryGo, "!r.mayRetry(failed, tries, tries) || r.backOff(ctx, tries) != nil", "ctx.Err() != nil")),
	},
}
