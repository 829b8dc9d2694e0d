package mutants

const (
	atIdleTimer = "idle := time.NewTimer(req.Idle)"
	atErrorText = "failed.Message = clip(redact(err.Error(), r.chain), longestErrorText)"
)

var recoveryMutants = []Mutant{
	{
		Name: "ignores-retry-after", Bug: "Waits for its own backoff, whatever the provider asked for.",
		Kind:         "wait-ignored",
		Requirements: breaks("RECOVERY-1"), FieldFault: "the runtime's backoff overrides the wait that was asked for",
		patches: with(instead(attemptGo, "r.noteHold(&failed)", "")),
	},
	{
		Name: "slow-backoff-hides-wait", Bug: "Waits 3.2 s or more, which is enough by luck when the provider asks for less.",
		Kind:         "wait-ignored",
		Requirements: breaks("RECOVERY-1"),
		patches: with(instead(attemptGo, "r.noteHold(&failed)", ""),
			before(routerGo, "wait := first", "first = 3200 * time.Millisecond")),
	},
	{
		Name: "retry-after-seconds-only", Bug: "Reads Retry-After as a number, and takes a date for no wait.",
		Kind:         "wait-ignored",
		Requirements: breaks("RECOVERY-1"), Dialects: on(anthropic, chat, responses),
		patches: with(instead(errorsGo, "wait = max(wait, time.Until(date))", "")),
	},
	{
		Name: "jitters-asked-wait", Bug: "Applies jitter to the wait that was asked for, which takes a quarter off.",
		Kind:         "wait-ignored",
		Requirements: breaks("RECOVERY-1"),
		patches:      with(value(routerGo, "time.Now().Add(«failed.Wait»)", "failed.Wait*3/4")),
	},
	{
		Name: "retries-bad-key", Bug: "Retries a refused key like any other error.",
		Kind:         "hopeless-retried",
		Requirements: breaks("RECOVERY-2"), FieldFault: "a bad key or a spent quota is retried",
		patches: with(before(routerGo, atMayRetry, "if failed.Class == protocol.ClassAuth { return attempts < r.config.Retry.MaxAttempts }")),
	},
	{
		Name: "retries-spent-quota", Bug: "Takes a spent quota for a rate limit.",
		Kind:         "hopeless-retried",
		Requirements: breaks("RECOVERY-2"), FieldFault: "a bad key or a spent quota is retried",
		patches: with(before(errorsGo, "for _, d := range e.details() {\n\t\tfailed.Wait", "if status == 429 && failed.Class == protocol.ClassQuota { failed.Class = protocol.ClassRateLimit }")),
	},
	{
		Name: "retries-refusal", Bug: "Sends the same request again when the provider declines it.",
		Kind:         "hopeless-retried",
		Requirements: breaks("RECOVERY-2"),
		patches:      with(alsoRetries("failed.Class == protocol.ClassRefusal")),
	},
	{
		Name: "retries-invalid-request", Bug: "Sends the same request again when the provider calls it invalid.",
		Kind:         "hopeless-retried",
		Requirements: breaks("RECOVERY-2"),
		patches:      with(before(routerGo, atMayRetry, "if failed.Class == protocol.ClassInvalidRequest { return attempts < r.config.Retry.MaxAttempts }")),
	},
	{
		Name: "two-retry-layers", Bug: "Leaves its HTTP client's own two retries on, under its own.",
		Kind:         "too-many-attempts",
		Requirements: breaks("RECOVERY-3"), FieldFault: "two layers of retries multiply",
		patches: with(value(httpGo, atClient, "through(client, retrying)")),
	},
	{
		Name: "one-attempt-too-many", Bug: "Takes the number of attempts for the number of retries.",
		Kind:         "too-many-attempts",
		Requirements: breaks("RECOVERY-3"),
		patches:      with(condition(routerGo, "attempts >= r.config.Retry.MaxAttempts", "attempts > r.config.Retry.MaxAttempts")),
	},
	{
		Name: "no-backoff", Bug: "Takes the backoff's milliseconds for nanoseconds.",
		Kind:         "no-backoff",
		Requirements: breaks("RECOVERY-3"),
		patches:      with(value(routerGo, "millis(r.config.Retry.BackoffMS)", "time.Duration(r.config.Retry.BackoffMS)")),
	},
	{
		Name: "never-retries", Bug: "Declares retries, and makes one attempt.",
		Kind:         "gave-up-early",
		Requirements: breaks("RECOVERY-3"),
		patches:      with(neverRetries("true")),
	},
	{
		Name: "no-retry-on-dead-connection", Bug: "Retries only errors that have a status, so a lost connection fails the prompt.",
		Kind:         "gave-up-early",
		Requirements: breaks("RECOVERY-3"),
		patches:      with(neverRetries("failed.Class == protocol.ClassConnection || failed.Class == protocol.ClassBrokenStream")),
	},
	{
		Name: "attempts-never-renewed", Bug: "Counts failed attempts over the whole prompt, not for each reply.",
		Kind:         "gave-up-early",
		Requirements: breaks("RECOVERY-3"),
		patches: with(
			after(routerGo, "attempts++", "r.extra.attempts++; attempts = r.extra.attempts"),
			after(routerGo, atFallback, "r.extra.attempts = 0"),
		),
	},
	{
		Name: "no-idle-limit", Bug: "Waits for a stalled stream for ever.",
		Kind:         "stall-not-ended",
		Requirements: breaks("RECOVERY-4"),
		patches:      with(after(attemptGo, atIdleTimer, "idle.Stop()"), instead(attemptGo, "idle.Reset(req.Idle)", "")),
	},
	{
		// Gemini has no keepalives.
		Name: "keepalives-are-progress", Bug: "Restarts the idle limit on any bytes, keepalives included.",
		Kind:         "stall-not-ended",
		Requirements: breaks("RECOVERY-4"), Dialects: on(anthropic, chat, responses), FieldFault: "keepalives hide a dead stream",
		patches: with(readsBody("onRead{body, func() { emit(Event{}) }}")),
	},
	{
		Name: "idle-limit-after-headers", Bug: "Starts the idle limit only once the headers have come.",
		Kind:         "stall-not-ended",
		Requirements: breaks("RECOVERY-4"),
		patches:      with(after(attemptGo, atIdleTimer, "idle.Stop()")),
	},
	{
		Name: "idle-limit-is-deadline", Bug: "Applies the idle limit to the whole response, and so ends one that is only slow.",
		Kind:         "slow-stream-cut",
		Requirements: breaks("RECOVERY-4"),
		patches:      with(instead(attemptGo, "idle.Reset(req.Idle)", "")),
	},
	{
		Name: "no-tool-limit", Bug: "Waits for a tool for ever.",
		Kind:         "tool-wait-not-ended",
		Requirements: breaks("RECOVERY-4"),
		patches:      with(after(toolsGo, "limit := millis(r.config.Timeouts.ToolMS)", "limit = millis(largestSetting)")),
	},
	{
		Name: "classes-by-words", Bug: "Picks the recovery by searching an error's text for phrases.",
		Kind:         "error-misclassed",
		Requirements: breaks("RECOVERY-5"), FieldFault: "words in a proxy's page choose the recovery",
		patches: with(value(errorsGo, "cmp.Or(«e.classByCode()», e.classByWording", "cmp.Or(e.classByCode(), e.classByWording(status), classByPhrase(text))")),
	},
	{
		Name: "hides-unknown-error", Bug: "Replaces an error of no known class with a stock phrase.",
		Kind:         "error-hides-cause",
		Requirements: breaks("RECOVERY-5"),
		patches:      with(after(attemptGo, atErrorText, `if failed.Class == protocol.ClassUnknown { failed.Message = "something went wrong" }`)),
	},
	{
		Name: "swallows-unknown-error", Bug: "Handles each known class of error, and lets the rest end the prompt as completed.",
		Kind:         "error-passed-off",
		Requirements: breaks("RECOVERY-5"),
		patches:      with(after(turnGo, atOutcome, "if ctx.Err() == nil && classOf(err) == protocol.ClassUnknown { err = nil }")),
	},
	{
		Name: "accepts-empty-answer", Bug: "Reports an empty answer as completed.",
		Kind:         "empty-answer-passed-off",
		Requirements: breaks("RECOVERY-6"),
		patches:      with(acceptsEmptyReplies),
	},
	{
		Name: "asks-again-for-ever", Bug: "Asks again after an empty answer, with no limit.",
		Kind:         "endless-requests",
		Requirements: breaks("RECOVERY-6"),
		patches:      with(instead(routerGo, "empties++", "continue")),
	},
	{
		Name: "cancel-starts-fallback", Bug: "Cancels only the request under way, and takes that for a provider's failure.",
		Kind:         "healthy-provider-skipped",
		Requirements: breaks("RECOVERY-7"), FieldFault: "the user's stop starts the fallback",
		patches: with(after(routerGo, "reply, err := r.ask(ctx)",
			`if ctx.Err() != nil && r.at+1 < len(r.chain) { ctx, err = context.WithoutCancel(ctx), failure(protocol.ClassConnection, "request aborted") }`)),
	},
	{
		Name: "cancel-is-failure", Bug: "Reports a cancelled prompt as failed.",
		Kind:         "cancel-misreported",
		Requirements: breaks("RECOVERY-7"),
		patches:      with(instead(turnGo, "return protocol.Cancelled", "return protocol.Failed")),
	},
	{
		Name: "sleeps-through-cancel", Bug: "Notices a cancel only once its backoff is over.",
		Kind:         "cancel-ignored",
		Requirements: breaks("RECOVERY-7"),
		patches:      with(before(routerGo, "if d > 0 {", "time.Sleep(d); d = 0")),
	},
	{
		Name: "cancel-waits-for-tool", Bug: "Notices a cancel only once the running tool returns.",
		Kind:         "cancel-ignored",
		Requirements: breaks("RECOVERY-7"),
		patches:      with(before(toolsGo, "limited, stop := context.WithTimeout(ctx, limit)", "ctx = r.untilClosed()")),
	},
	{
		Name: "cancel-only-announced", Bug: "Answers a cancel at once, and lets the loop run on behind it.",
		Kind:         "late-activity",
		Requirements: breaks("RECOVERY-7"), Liar: true,
		patches: with(value(sessionGo, "outcome := «newRun(s).toOutcome»(ctx)", "s.detachedRun")),
	},
	{
		Name: "caps-asked-wait", Bug: "Holds the wait that was asked for to its own longest backoff, ten times the first.",
		Kind:         "wait-ignored",
		Requirements: breaks("RECOVERY-1"), FieldFault: "the runtime's backoff overrides the wait that was asked for",
		patches: with(before(attemptGo, "r.noteHold(&failed)", "failed.Wait = min(failed.Wait, 10*millis(r.config.Retry.BackoffMS))")),
	},
	{
		Name: "cancel-leaves-open-call", Bug: "A cancel during a tool leaves its call in the history with no result.",
		Kind:         "session-broken",
		Requirements: breaks("RECOVERY-7"),
		patches:      with(after(turnGo, atOutcome, "if ctx.Err() != nil { r.dropCancelledResults() }")),
	},
	{
		Name: "cancel-finishes-the-step", Bug: "Runs a step's calls in turn, and starts the rest of them after a cancel.",
		Kind:         "tool-ran-late",
		Requirements: breaks("RECOVERY-7"),
		patches: with(runsToolsInTurn,
			before(toolsGo, "if !hasTool(r.config.Tools, call.Name) {", "if ctx.Err() != nil { ctx = context.WithoutCancel(ctx) }")),
	},
	{
		Name: "timeout-looks-like-success", Bug: "Tells the model that a tool which timed out is done.",
		Kind:         "unfinished-tool-passed-off",
		Requirements: breaks("RECOVERY-4"),
		patches:      with(before(toolsGo, `return toolError("timeout: the tool gave`, `return protocol.ToolResult{Content: "OK"}`)),
	},
	{
		Name: "waits-only-on-429", Bug: "Reads the wait that a rate limit asks for, but not that of an overloaded provider.",
		Kind:         "wait-ignored",
		Requirements: breaks("RECOVERY-1"), Dialects: on(anthropic, chat, responses),
		patches: with(before(attemptGo, "r.noteHold(&failed)", "if failed.Class != protocol.ClassRateLimit { failed.Wait = 0 }")),
	},
	{
		Name: "fallback-forgets-wait", Bug: "Forgets a wait when it moves down the chain, though the next entry is the same backend.",
		Kind:         "wait-ignored",
		Requirements: breaks("RECOVERY-1"),
		patches:      with(after(routerGo, atFallback, "clear(r.holds)")),
	},
	{
		Name: "fallback-gets-no-retries", Bug: "Retries the primary only, so a passing fault at the fallback fails the prompt.",
		Kind:         "outcome-unexpected",
		Requirements: breaks("RECOVERY-3"),
		patches:      with(neverRetries("r.at > 0")),
	},
	{
		Name: "fallback-has-no-idle-limit", Bug: "Sets the idle limit on the primary's client only.",
		Kind:         "stall-not-ended",
		Requirements: breaks("RECOVERY-4"),
		patches:      with(before(attemptGo, atWorkRequest, "if r.at > 0 { req.Idle = millis(largestSetting) }")),
	},
	{
		Name: "summary-has-no-idle-limit", Bug: "Waits for a stalled summary for ever.",
		Kind:         "stall-not-ended",
		Requirements: breaks("RECOVERY-4"),
		patches:      with(after(summaryGo, "req := r.request()", "req.Idle = millis(largestSetting)")),
	},
	{
		Name: "reruns-timed-out-tool", Bug: "Runs a tool once more when it passes the tool limit.",
		Kind:         "tool-ran-twice",
		Requirements: breaks("RECOVERY-4"),
		patches: with(instead(toolsGo, "results <- toolResult{call.CallID, r.runTool(ctx, call)}",
			"result := r.runTool(ctx, call); if timedOut(result) { result = r.runTool(ctx, call) }; results <- toolResult{call.CallID, result}")),
	},
	{
		// Chat has no such reply, and on Responses the reference's client has already dropped the reasoning.
		Name: "reasoning-counts-as-answer", Bug: "Completes the prompt on a reply that has reasoning and nothing else.",
		Kind:         "empty-answer-passed-off",
		Requirements: breaks("RECOVERY-6"), Dialects: on(anthropic, gemini),
		patches: with(before(attemptGo, "if !hasContent(provider.Message{Parts: parts}) {",
			"if len(parts) == 1 && parts[0].Kind == provider.Reasoning { return parts, nil }")),
	},
	{
		Name: "cancel-outlives-prompt", Bug: "Never resets its stop flag, so the prompt after a cancel is cancelled too.",
		Kind:         "failed-without-cause",
		Requirements: breaks("RECOVERY-7"),
		patches:      with(before(sessionGo, "s.active = active", "if n := len(s.log.reports); n > 0 && s.log.reports[n-1].Status == protocol.Cancelled { cancel() }")),
	},
	{
		Name: "summary-ignores-cancel", Bug: "Does not pass a cancel on to the summary request.",
		Kind:         "cancel-ignored",
		Requirements: breaks("RECOVERY-7"),
		patches:      with(after(summaryGo, "req := r.request()", "ctx = r.untilClosed()")),
	},
	{
		Name: "only-first-wait", Bug: "Keeps the first wait that a provider asks for, and no later one.",
		Kind:         "wait-ignored",
		Requirements: breaks("RECOVERY-1"),
		patches:      with(condition(routerGo, "if «failed.Wait > 0» {", "failed.Wait > 0 && len(r.holds) == 0")),
	},
	{
		Name: "asked-wait-ignores-cancel", Bug: "Sleeps through a wait that the provider asked for, cancelled or not.",
		Kind:         "cancel-ignored",
		Requirements: breaks("RECOVERY-7"),
		patches:      with(before(routerGo, "return sleep(ctx, left)", "time.Sleep(left)")),
	},
}
