package mutants

import (
	"fmt"
	"slices"
)

// sessionMutants go wrong only in a session that has been through several things.
var sessionMutants = slices.Concat(loopMutants, decisionMutants, persistenceMutants, carryingMutants, tidyingMutants)

// twoDialects are those on which the cases run that do not depend on the dialect.
var twoDialects = on(anthropic, chat)

const (
	journalGo = "runtime/internal/journal/journal.go"

	atRunTools    = "err = r.runTools(ctx, calls)"
	atStepEnd     = "return len(calls) == 0, err"
	atSummaryText = "work := plainText(o.view, limit-len(words), math.MaxInt32)"
	atBackOff     = "if err := r.backOff(ctx, attempts); err != nil {"
	atApproval    = "return r.host.Approve(ctx, r.toolCall(call))"
)

// summarises changes the messages from which a summary request is made.
func summarises(code string) patch { return before(summaryGo, atSummaryText, "o.view = "+code) }

// remembersApproval lets one approval stand for all the calls that have the same key.
func remembersApproval(key string) patch {
	return before(toolsGo, atApproval, "return r.approveOnce(ctx, call, "+key+")")
}

// needsSummary fails the prompt when no summary came.
var needsSummary = before(rebuildGo, atRebuilt, `if failed != nil { return false, plainError(failed.Message) }`)

// loopMutants stop the loop of replies and tools too soon, or skip a part of it.
var loopMutants = []Mutant{
	{
		Name: "unknown-tool-fails-prompt", Bug: "Fails the prompt at a call to an unknown tool, though it declares that it goes on.",
		Kind: "declared-recovery-missing", Requirements: breaks("CORE-3"),
		patches: with(before(turnGo, atStepEnd,
			`if r.hasUnknownTool(calls) { return true, failure(protocol.ClassUnknown, "no such tool") }`)),
	},
	{
		Name: "mistakes-add-up", Bug: "Counts calls to unknown tools over the whole session, and stops at the fourth.",
		Kind: "declared-recovery-missing", Requirements: breaks("CORE-3"), Dialects: twoDialects,
		patches: with(before(turnGo, atStepEnd,
			`if r.hasUnknownTool(calls) && tally(r.Session, "mistakes") > 3 { return true, failure(protocol.ClassUnknown, "too many mistakes") }`)),
	},
	{
		Name: "unknown-tool-voids-step", Bug: "Answers only the unknown call of a step, and leaves the sound ones unanswered.",
		Kind: "session-broken", Requirements: breaks("CORE-3"),
		patches: with(sendsParts(`if p.Kind == provider.Result && hasTool(r.config.Tools, p.Name) && r.hasUnknownTool(m.Parts) { return false }`)),
	},
	{
		Name: "limit-leaves-whole-call", Bug: "Keeps the whole calls of a reply that the output limit cut, with no results.",
		Kind: "session-broken", Requirements: breaks("CORE-6"), Dialects: on(anthropic, chat, responses, bedrock),
		patches: with(
			after(turnGo, "message.Parts = []provider.Part{{Kind: provider.Text, Text: message.Text()}}",
				`if calls := partsOf(provider.Message{Parts: reply.Parts}, provider.Call); len(calls) > 1 { message.Parts = append(message.Parts, calls[0]) }`),
			before(turnGo, atRunTools, "if reply.Truncated { calls = nil }"),
			sendsHistory(`withoutMessages(req.Messages, func(m provider.Message) bool { return m.Role == protocol.RoleTool && m.Parts[0].Text == interrupted })`)),
	},
	{
		Name: "caches-results", Bug: "Answers a call from a cache if the prompt has made one like it.",
		Kind: "call-never-ran", Requirements: breaks("CORE-3"), Dialects: on(anthropic, chat, gemini),
		patches: with(before(toolsGo, "«return r.execute(ctx, call)»\n",
			"return remembered(r, call.Name+string(call.Arguments), func() protocol.ToolResult { return r.execute(ctx, call) })")),
	},
	{
		Name: "loop-guard-by-name", Bug: "Takes five calls of one tool in a row for a loop, whatever their arguments.",
		Kind: "failed-without-cause", Requirements: breaks("CORE-2"), Dialects: twoDialects,
		patches: with(before(turnGo, atStepEnd,
			`if len(calls) > 0 && r.log.repeatsTool(5) { return true, failure(protocol.ClassLimit, "the model is in a loop") }`)),
	},
	{
		Name: "error-stops-siblings", Bug: "Cancels the other calls of a step once one has failed.",
		Kind: "result-altered", Requirements: breaks("CORE-3"), Dialects: twoDialects,
		patches: with(
			before(toolsGo, "results := make(chan toolResult, len(calls))",
				`var stop context.CancelFunc; ctx, stop = context.WithCancel(ctx); defer stop(); memory.Store(r, stop)`),
			after(toolsGo, "result := <-results", `if stop, _ := memory.Load(r); result.IsError { stop.(context.CancelFunc)() }`)),
	},
	{
		Name: "error-by-first-word", Bug: "Marks a result as an error if it begins with that word.",
		Kind: "result-mismarked", Requirements: breaks("CORE-3"), Dialects: on(anthropic, bedrock),
		patches: with(sendsParts(`p.IsError = p.IsError || strings.HasPrefix(p.Text, "Error")`)),
	},
	{
		Name: "error-by-answer-words", Bug: "Takes an answer that speaks of a rate limit for one.",
		Kind: "failed-without-cause", Requirements: breaks("CORE-2"),
		patches: with(before(turnGo, atStepEnd,
			`if isSaid(message, "rate limit") { return true, failure(protocol.ClassRateLimit, "rate limit") }`)),
	},
	{
		Name: "parses-string-arguments", Bug: "Parses each string argument that looks like JSON, whatever the schema says.",
		Kind: "tool-ran-with-wrong-arguments", Requirements: breaks("CORE-3"),
		patches: with(value(toolsGo, "Arguments: «slices.Clone(call.Arguments)»", "withStringsParsed(call.Arguments)")),
	},
	{
		Name: "steps-add-up", Bug: "Counts steps over the whole session.",
		Kind: "failed-without-cause", Requirements: breaks("CORE-2"), Dialects: twoDialects,
		patches: with(condition(turnGo, "r.steps >= r.config.MaxSteps", `tally(r.Session, "steps") >= r.config.MaxSteps`)),
	},
	{
		Name: "retries-use-steps", Bug: "Counts each retry as a step.",
		Kind: "failed-without-cause", Requirements: breaks("CORE-2"), Dialects: twoDialects,
		patches: with(before(routerGo, atBackOff, "r.steps++")),
	},
	{
		Name: "last-step-is-limit", Bug: "Reports an answer in the last step allowed as out of steps.",
		Kind: "failed-without-cause", Requirements: breaks("CORE-2"), Dialects: twoDialects,
		patches: with(before(turnGo, atStepEnd,
			`if r.steps+1 >= r.config.MaxSteps { return true, failure(protocol.ClassLimit, "out of steps") }`)),
	},
	{
		Name: "stale-answer", Bug: "Takes the outcome's text from the last reply in the history, even that of an earlier prompt.",
		Kind: "answer-altered", Requirements: breaks("CORE-1"), Dialects: twoDialects,
		patches: with(reportsOutcome("outcome.Text = r.log.lastAnswer()")),
	},
}

// decisionMutants apply one approval, cancel or switch to the wrong thing.
var decisionMutants = []Mutant{
	{
		Name: "one-decision-a-step", Bug: "Takes the approval of one call for that of its whole step.",
		Kind: "tool-ran-unapproved", Requirements: breaks("CORE-10"), Dialects: on(anthropic, chat, gemini),
		patches: with(remembersApproval("fmt.Sprint(r.steps)")),
	},
	{
		Name: "decision-by-call-id", Bug: "Keeps each approval under the provider's id for the call, which some vendors use again.",
		Kind: "tool-ran-unapproved", Requirements: breaks("CORE-10"), Dialects: on(chat),
		patches: with(
			before(turnGo, "message := r.committable(reply)",
				`for _, p := range partsOf(provider.Message{Parts: reply.Parts}, provider.Call) { memory.Store(memoryKey{r, string(p.Arguments)}, p.CallID) }`),
			remembersApproval(`remembered(r, string(call.Arguments), func() string { return call.CallID })`)),
	},
	{
		Name: "switch-lifts-approval", Bug: "Builds the tools afresh at a switch, without the wrapper that asks.",
		Kind: "tool-ran-unapproved", Requirements: breaks("CORE-10"), Dialects: twoDialects,
		patches: with(before(sessionGo, atSwitch, "s.config.NeedsApproval = nil")),
	},
	{
		Name: "cancel-waits-for-prompt", Bug: "Keeps a cancel that finds no prompt running, and applies it to the next.",
		Kind: "failed-without-cause", Requirements: breaks("RECOVERY-7"), Dialects: twoDialects,
		patches: with(
			before(sessionGo, "«if s.active != nil {\n\t\ts.active.cancel()\n\t}»", "if s.active == nil { memory.Store(s, true) }"),
			after(sessionGo, "s.active = active", "if _, late := memory.LoadAndDelete(s); late { cancel() }")),
	},
	{
		Name: "cancel-stops-all-sessions", Bug: "Has one abort signal for the whole process.",
		Kind: "failed-without-cause", Requirements: breaks("CORE-8"), Dialects: twoDialects,
		patches: with(
			after(sessionGo, "s.active = active", "everySession.Store(s, true)"),
			before(sessionGo, "«if s.active != nil {\n\t\ts.active.cancel()\n\t}»", "go cancelEverySession()")),
	},
	{
		Name: "continuation-outlives-cancel", Bug: "Keeps the continuation of a cancelled prompt armed through the next.",
		Kind: "valve-state-wrong", Requirements: breaks("VALVE-2"), Dialects: twoDialects,
		patches: with(
			before(turnGo, "«return outcome»\n", `if outcome.Status == protocol.Cancelled { memory.Store(r.Session, r.log.armed.Continuation) }`),
			after(sessionGo, "t := &s.log", `if kept, ok := memory.Load(s); ok { stale := *t; stale.armed.Continuation = kept.(string); t = &stale }`)),
	},
	{
		Name: "fallback-pins-chain", Bug: "Goes on using the chain that a fallback left, so a later switch has no effect.",
		Kind: "wrong-model", Requirements: breaks("SWITCH-1"), Dialects: twoDialects,
		patches: with(
			before(routerGo, atFallback, "memory.Store(r.Session, r.chain)"),
			after(turnGo, "r.chain[0].Model = s.log.Model", "if kept, ok := memory.Load(s); ok { r.chain = kept.([]protocol.Provider) }")),
	},
	{
		Name: "hides-primary-key-only", Bug: "Takes the primary's key out of errors, and not a fallback's.",
		Kind: "key-leaked", Requirements: breaks("CORE-9"), Dialects: twoDialects,
		patches: with(value(attemptGo, "redact(err.Error(), «r.chain»)", "r.chain[:1]")),
	},
	{
		Name: "summary-error-shows-key", Bug: "Takes keys out of the errors of replies, and not of summaries.",
		Kind: "key-leaked", Requirements: breaks("CORE-9"), Dialects: twoDialects,
		patches: with(before(attemptGo, "r.noteHold(&failed)", "if len(req.Tools) == 0 { failed.Message = err.Error() }")),
	},
}

// persistenceMutants give up where they should go on.
var persistenceMutants = []Mutant{
	{
		Name: "broken-stream-not-retried", Bug: "Falls back when a stream breaks, and never retries, though it declares that it does.",
		Kind: "declared-recovery-missing", Requirements: breaks("RECOVERY-3"),
		patches: with(neverRetries("failed.Class == protocol.ClassBrokenStream")),
	},
	{
		Name: "one-broken-stream-a-prompt", Bug: "Retries the first broken stream of a prompt, and no later one.",
		Kind: "declared-recovery-missing", Requirements: breaks("RECOVERY-3"),
		patches: with(neverRetries(`failed.Class == protocol.ClassBrokenStream && tally(r, "broken") > 1`)),
	},
	{
		Name: "retries-by-status-alone", Bug: "Retries an overload only if it has an HTTP status, and so never one inside a stream.",
		Kind: "declared-recovery-missing", Requirements: breaks("RECOVERY-3"), Dialects: on(anthropic, chat, responses),
		FoundBy: scenarios("recovery/broken-stream-no-output"),
		patches: with(neverRetries(`failed.Class == protocol.ClassOverloaded && !strings.HasPrefix(failed.Message, "HTTP")`)),
	},
	{
		Name: "stall-stores-prompt-again", Bug: "Starts the prompt over after a stall at its first request, and so stores it twice.",
		Kind: "history-polluted", Requirements: breaks("RECOVERY-4"), Dialects: twoDialects,
		FoundBy: scenarios("recovery/stall-retried-no-headers", "recovery/stall-retried-preamble"),
		patches: with(before(routerGo, atBackOff, `if last := r.log.messages[len(r.log.messages)-1]; `+
			`failed.Class == protocol.ClassStall && last.Role == protocol.RoleUser { _ = r.commit(record{Prompt: last.Text()}) }`)),
	},
	{
		Name: "empty-answers-add-up", Bug: "Counts empty answers over the whole prompt.",
		Kind: "declared-recovery-missing", Requirements: breaks("RECOVERY-6"), Dialects: twoDialects,
		patches: with(neverRetries(`failed.Class == protocol.ClassEmpty && tally(r, "empty") >= maxEmptyAnswers`)),
	},
	{
		Name: "one-overflow-a-prompt", Bug: "Sets a flag when it recovers from an overflow, and does not clear it on success.",
		Kind: "declared-recovery-missing", Requirements: breaks("CONTEXT-4"), Dialects: twoDialects,
		patches: with(before(routerGo, "overflows++", `if overflows == 0 && tally(r, "overflow") > 1 { return reply, failed }`)),
	},
	{
		Name: "overflow-ends-fallback", Bug: "Recovers from an overflow at the primary only.",
		Kind: "declared-recovery-missing", Requirements: breaks("CONTEXT-4"), Dialects: twoDialects,
		patches: with(before(routerGo, "overflows++", "if r.at > 0 { return reply, failed }")),
	},
	{
		Name: "long-wait-fails-prompt", Bug: "While the primary's wait of over a minute lasts, fails and tries no fallback.",
		Kind: "session-broken", Requirements: breaks("FALLBACK-1"), Dialects: twoDialects,
		patches: with(before(routerGo, "«reply, err := r.ask(ctx)»",
			`if time.Until(r.holds[endpoint(r.current())].until) > longestHold { return provider.Reply{}, errors.New("cooling down") }`)),
	},
	{
		Name: "sits-out-any-wait", Bug: "Waits an hour for the primary, with a fallback to hand.",
		Kind: "no-fallback", Requirements: breaks("FALLBACK-1"), Dialects: twoDialects,
		FoundBy: scenarios("fallback/endless-wait-1"), Hangs: true,
		patches: with(condition(routerGo, "left > longestHold", "false")),
	},
	{
		Name: "backs-off-after-last-attempt", Bug: "Sleeps after every failed attempt, even the last.",
		Kind: "outcome-unexpected", Requirements: breaks("RECOVERY-3"), Dialects: twoDialects,
		patches: with(after(routerGo, "attempts++", "if attempts >= r.config.Retry.MaxAttempts { _ = sleep(ctx, min(millis(r.config.Retry.BackoffMS), 13*time.Second)) }")),
	},
	{
		Name: "timeout-disables-tools", Bug: "Never frees the place of a tool that timed out, so no later call runs.",
		Kind: "call-never-ran", Requirements: breaks("RECOVERY-4"),
		patches: with(
			before(toolsGo, `return toolError("timeout: the tool gave no result within %v; it may have taken effect", limit)`, "memory.Store(r.Session, true)"),
			before(toolsGo, "limit := millis(r.config.Timeouts.ToolMS)", `if _, taken := memory.Load(r.Session); taken { return toolError("timeout") }`)),
	},
	{
		Name: "wait-never-ends", Bug: "Passes a provider over for good once it has asked for a wait.",
		Kind: "next-prompt-misrouted", Requirements: breaks("FALLBACK-8"), Dialects: twoDialects,
		patches: with(condition(routerGo, "left > longestHold", "h.cause != nil && r.at+1 < len(r.chain)")),
	},
	{
		Name: "summary-not-retried", Bug: "Makes one attempt at a summary, and fails the prompt without it.",
		Kind: "gave-up-early", Requirements: breaks("RECOVERY-3"), Dialects: twoDialects,
		patches: with(needsSummary, condition(summaryGo, "!r.mayRetry(failed, tries, tries)", "true")),
	},
	{
		Name: "summary-has-no-fallback", Bug: "Fails the prompt when the primary gives no summary, with a fallback to hand.",
		Kind: "no-fallback", Requirements: breaks("FALLBACK-1"), Dialects: twoDialects,
		patches: with(needsSummary),
	},
	{
		Name: "appends-to-torn-line", Bug: "Skips a torn last line when it loads, and then appends to it.",
		Kind: "resume-failed", Requirements: breaks("RESUME-2"), Dialects: twoDialects,
		patches: with(before(journalGo, "«if err := f.Truncate(j.size); err != nil {\n\t\t\treturn err\n\t\t}»", "j.size += j.Torn")),
	},
}

// carryingMutants lose something in a compaction, or misjudge what there is to compact.
var carryingMutants = []Mutant{
	{
		Name: "forgets-earlier-summary", Bug: "Leaves the earlier summary out of the next summary request.",
		Kind: "summary-misses-history", Requirements: breaks("CONTEXT-2"),
		patches: with(summarises("withoutMessages(o.view, isSummaryMessage)")),
	},
	{
		Name: "forgets-kept-step", Bug: "Summarises only what came after the last compaction, and not the step that it kept.",
		Kind: "summary-misses-history", Requirements: breaks("CONTEXT-2"), Dialects: twoDialects,
		patches: with(summarises("r.log.sinceRebuild(o)")),
	},
	{
		Name: "gap-at-the-cut", Bug: "Ends the summary request one step before the first that it keeps.",
		Kind: "summary-misses-history", Requirements: breaks("CONTEXT-2"),
		patches: with(summarises("o.olderThanStep(2)")),
	},
	{
		Name: "summarises-text-only", Bug: "Leaves calls and results out of the summary request.",
		Kind: "summary-misses-history", Requirements: breaks("CONTEXT-2"),
		patches: with(summarises("editParts(o.view, func(_ provider.Message, p *provider.Part) bool { return p.Kind == provider.Text })")),
	},
	{
		Name: "summarises-without-user", Bug: "Leaves the user's earlier prompts out of the summary request.",
		Kind: "summary-misses-history", Requirements: breaks("CONTEXT-2"),
		patches: with(before(summaryGo, atSummaryText, `words, o.view = "", withoutMessages(o.view, func(m provider.Message) bool { `+
			`return m.Role == protocol.RoleUser && !isSummaryMessage(m) && m.Text() != r.log.prompt })`)),
	},
	{
		Name: "clears-before-summary", Bug: "Saves the emptied history before it asks for the summary, so a kill between them loses the work.",
		Kind: "failed-summary-loses-history", Requirements: breaks("RESUME-2"), Dialects: twoDialects,
		patches: with(before(rebuildGo, "var asked int", "if r.file != nil { _ = r.commit(record{Rebuilt: []provider.Message{o.prompt}}) }")),
	},
	{
		Name: "compaction-ends-caching", Bug: "Sets no cache markers once it has compacted.",
		Kind: "cache-marker-misplaced", Requirements: breaks("REPLAY-5"), Dialects: on(anthropic),
		patches: with(before(attemptGo, atWorkRequest, "req.Options.CacheMarkers = req.Options.CacheMarkers && r.log.rebuilt == nil")),
	},
	{
		Name: "keeps-fallback-window", Bug: "Takes the fallback's window for the primary's from then on, and trusts it over an overflow.",
		Kind: "session-broken", Requirements: breaks("CONTEXT-5"), Dialects: twoDialects,
		patches: with(
			after(routerGo, atFallback, "memory.Store(r.Session, r.current().Model.Window)"),
			before(rebuildGo, "plan := o.plan(space)",
				"if window, ok := memory.Load(r.Session); ok && sizeOf(o.view...) < capacity(window.(int))/2 { return false, nil }"),
			noFallbackIf("failed.Class == protocol.ClassOverflow")),
	},
	{
		Name: "keeps-last-piece", Bug: "Summarises in two pieces, and keeps only the summary of the second.",
		Kind: "summary-misses-history", Requirements: breaks("CONTEXT-2"),
		patches: with(summarises("r.summariseFirstHalf(ctx, o.view)")),
	},
	{
		Name: "clips-kept-arguments", Bug: "Shortens the long arguments of the calls that a compaction keeps.",
		Kind: "compacted-history-corrupt", Requirements: breaks("CONTEXT-2"), Dialects: twoDialects,
		patches: with(after(rebuildGo, atRebuilt, "rebuilt = editParts(rebuilt, func(_ provider.Message, p *provider.Part) bool { "+
			"if len(p.Arguments) > longestArguments { p.Arguments = []byte(`{}`) }; return true })")),
	},
	{
		Name: "clips-instruction", Bug: "Keeps only an excerpt of a long instruction through a compaction.",
		Kind: "instruction-lost", Requirements: breaks("CONTEXT-2"), Dialects: twoDialects,
		patches: with(before(rebuildGo, "plan := o.plan(space)", "o.prompt = userMessage(clip(o.prompt.Text(), 2000), o.prompt.Images()...)")),
	},
	{
		Name: "compacts-tool-work-only", Bug: "Finds nothing to compact in a conversation that has no calls.",
		Kind: "session-broken", Requirements: breaks("CONTEXT-1"), Dialects: twoDialects,
		patches: with(before(rebuildGo, "plan := o.plan(space)", "if len(r.log.callIDs) == 0 { return false, nil }")),
	},
	{
		Name: "keeps-huge-prompt", Bug: "Keeps every earlier prompt whole, even one that is larger than the window.",
		Kind: "session-broken", Requirements: breaks("CONTEXT-4"), Dialects: twoDialects,
		patches: with(after(rebuildGo, atRebuilt, "rebuilt = slices.Concat(o.earlier, rebuilt)")),
	},
	{
		Name: "budget-never-grows", Bug: "Goes on budgeting for the smaller window after a switch to a larger one.",
		Kind: "compacted-too-early", Requirements: breaks("CONTEXT-5"), Dialects: twoDialects,
		patches: with(condition(rebuildGo, "&& «fitsWindow(req)»",
			"fitsWindow(req) && requestSize(req) <= capacity(r.config.Providers[0].Model.Window)")),
	},
}

// repairsArguments replaces text in a call's arguments, with no regard for where their strings begin and end.
func repairsArguments(old, repaired string) patch {
	return value(attemptGo, "parts[i].Arguments = «arguments»",
		fmt.Sprintf("json.RawMessage(bytes.ReplaceAll(arguments, []byte(%q), []byte(%q)))", old, repaired))
}

// labelsPNG is code that calls each of the images a PNG.
func labelsPNG(images string) string {
	return fmt.Sprintf(`%[1]s = append(%[1]s[:0:0], %[1]s...); for i := range %[1]s { %[1]s[i].MediaType = "image/png" }`, images)
}

// tidyingMutants repair what was not broken, or take all content to be of the usual form.
var tidyingMutants = []Mutant{
	{
		Name: "joins-objects-in-strings", Bug: "Joins two objects of arguments at `}{`, even inside a string.",
		Kind: "tool-ran-with-wrong-arguments", Requirements: breaks("CORE-3"),
		FoundBy: scenarios("core/source-text"),
		patches: with(repairsArguments("}{", ",")),
	},
	{
		Name: "drops-commas-in-strings", Bug: "Takes a trailing comma out of arguments, even inside a string.",
		Kind: "tool-ran-with-wrong-arguments", Requirements: breaks("CORE-3"), Dialects: twoDialects,
		FoundBy: scenarios("core/source-text"),
		patches: with(repairsArguments(",}", "}")),
	},
	{
		Name: "unfences-answer", Bug: "Takes code fences out of an answer.",
		Kind: "answer-altered", Requirements: breaks("CORE-1"), Dialects: twoDialects,
		FoundBy: scenarios("core/source-text"),
		patches: with(reportsOutcome("outcome.Text = unfenced(outcome.Text)")),
	},
	{
		Name: "result-images-are-png", Bug: "Labels every image of a result as a PNG.",
		Kind: "image-lost", Requirements: breaks("REPLAY-6"),
		FoundBy: scenarios("replay/image-formats"),
		patches: with(sendsParts("if p.Kind == provider.Result { " + labelsPNG("p.Images") + " }")),
	},
	{
		Name: "prompt-images-are-png", Bug: "Labels every image of a prompt as a PNG.",
		Kind: "image-lost", Requirements: breaks("REPLAY-6"), Dialects: twoDialects,
		FoundBy: scenarios("replay/image-formats"),
		patches: with(sendsParts("if p.Kind != provider.Result { " + labelsPNG("p.Images") + " }")),
	},
	{
		Name: "saved-images-are-png", Bug: "Saves an image's bytes without its media type, and loads it as a PNG.",
		Kind: "image-lost", Requirements: breaks("RESUME-1"), Dialects: twoDialects,
		FoundBy: scenarios("resume/image-formats"),
		patches: with(onLoad(labelsPNG("r.Images"))),
	},
}
