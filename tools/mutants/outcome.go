package mutants

// outcomeMutants get wrong what the user is shown, and what is kept of it.
var outcomeMutants = []Mutant{
	{
		Name: "buffers-text", Bug: "Declares streaming, but shows a reply only once it is finished.",
		Kind:         "text-not-streamed",
		Requirements: breaks("CORE-1"), Liar: true,
		patches: with(value(attemptGo, "r.attempt(ctx, r.workRequest(), «show»)", "func(string) {}")),
	},
	{
		Name: "repeats-final-text", Bug: "Shows the deltas, and then the finished text again.",
		Kind:         "answer-altered",
		Requirements: breaks("CORE-1"),
		patches:      with(instead(attemptGo, "show(unshown)", "show(provider.Message{Parts: reply.Parts}.Text())")),
	},
	{
		Name: "trims-each-chunk", Bug: "Trims white space from each delta before showing it.",
		Kind:         "answer-altered",
		Requirements: breaks("CORE-1"),
		patches:      with(value(attemptGo, "protocol.EventText, Text: «text»}", "strings.TrimSpace(text)")),
	},
	{
		Name: "text-after-outcome", Bug: "Batches text on a timer, and does not flush the last batch before the outcome.",
		Kind:         "late-activity",
		Requirements: breaks("CORE-2"),
		patches:      with(batchesText),
	},
	{
		Name: "swallows-failure", Bug: "Logs a provider's failure and reports the prompt as completed.",
		Kind:         "error-passed-off",
		Requirements: breaks("CORE-2"),
		patches:      with(reportsOutcome("if outcome.Status == protocol.Failed { outcome.Status, outcome.Error = protocol.Completed, nil }")),
	},
	{
		Name: "fails-without-error", Bug: "Reports a failed prompt with no error.",
		Kind:         "failed-without-error",
		Requirements: breaks("CORE-2"),
		patches:      with(reportsOutcome("outcome.Error = nil")),
	},
	{
		Name: "hangs-on-failure", Bug: "The error path never settles the prompt.",
		Kind:         "prompt-hangs",
		Requirements: breaks("CORE-2"),
		patches:      with(after(turnGo, atOutcome, "if statusOf(ctx, err) == protocol.Failed { <-ctx.Done() }")),
	},
	{
		Name: "output-limit-is-success", Bug: "Reports a reply that was cut at the output limit as completed.",
		Kind:         "cut-answer-passed-off",
		Requirements: breaks("CORE-4"),
		patches:      with(condition(turnGo, "if «reply.Truncated» {\n\t\treturn true", `reply.Truncated && r.text == ""`)),
	},
	{
		Name: "spent-budget-is-success", Bug: "A reply that spent its output budget before any text is a completed, empty turn.",
		Kind:         "cut-answer-passed-off",
		Requirements: breaks("CORE-4"), FieldFault: "a spent output budget counts as a finished turn",
		patches: with(condition(turnGo, "if «reply.Truncated» {\n\t\treturn true", `reply.Truncated && r.text != ""`)),
	},
	{
		Name: "refusal-is-success", Bug: "Reports a reply that the provider declined as completed.",
		Kind:         "cut-answer-passed-off",
		Requirements: breaks("CORE-4"),
		patches:      with(after(turnGo, atOutcome, "if classOf(err) == protocol.ClassRefusal { err = nil }")),
	},
	{
		Name: "keeps-failed-text", Bug: "Keeps the text of a failed reply in the history, and does not declare it.",
		Kind:         "failed-text-kept",
		Requirements: breaks("CORE-6"),
		patches:      with(keepsPartialText),
	},
	{
		Name: "forgets-failed-prompt", Bug: "Drops a failed prompt and its finished calls from the history, and does not declare it.",
		Kind:         "finished-work-dropped",
		Requirements: breaks("CORE-6"),
		patches:      with(dropsFailedPrompts),
	},
	{
		Name: "stores-empty-reply", Bug: "The placeholder for a reply stays in the history, empty, when the prompt fails.",
		Kind:         "session-broken",
		Requirements: breaks("CORE-6"), Dialects: on(anthropic, chat, gemini, bedrock),
		patches: with(after(turnGo, atOutcome, `if err != nil { r.commitText("") }`)),
	},
	{
		Name: "stores-error-as-reply", Bug: "Writes a failure into the history as if the model had said it.",
		Kind:         "history-polluted",
		Requirements: breaks("CORE-6"),
		patches:      with(after(turnGo, atOutcome, `if err != nil { r.commitText("Error: " + err.Error()) }`)),
	},
	{
		Name: "busy-after-failure", Bug: "The error path leaves the session marked as busy.",
		Kind:         "session-broken",
		Requirements: breaks("CORE-6"),
		patches:      with(instead(sessionGo, "s.active = nil", "if outcome.Status != protocol.Failed { s.active = nil }")),
	},
	{
		Name: "state-omits-answers", Bug: "The history in its state lacks the final answers that its requests hold.",
		Kind:         "transcript-incomplete",
		Requirements: breaks("CORE-6"), Liar: true,
		patches: with(instead(transcriptGo, "out = append(out, entry)", "if m.Role == protocol.RoleUser || len(entry.Calls) > 0 { out = append(out, entry) }")),
	},
	{
		Name: "shares-system-text", Bug: "Keeps the system text in a global, so the session opened last sets it for all.",
		Kind:         "sessions-mixed",
		Requirements: breaks("CORE-8"),
		patches: with(
			before(sessionGo, "if err := s.openHistory(); err != nil {", "lastOpened.Store(s)"),
			before(attemptGo, atWorkRequest, "req.System = lastOpened.Load().config.System"),
		),
	},
	{
		Name: "shares-tool-cache", Bug: "Caches tool definitions by name across sessions.",
		Kind:         "sessions-mixed",
		Requirements: breaks("CORE-8"),
		patches: with(
			before(sessionGo, "if err := s.openHistory(); err != nil {", "registerTools(config.Tools)"),
			before(attemptGo, atWorkRequest, "req.Tools = registeredTools(req.Tools)"),
		),
	},
	{
		Name: "misroutes-text", Bug: "Keeps the running session in a global, so text goes to the newer of two prompts that overlap.",
		Kind:         "sessions-mixed",
		Requirements: breaks("CORE-8"),
		patches: with(
			after(sessionGo, "s.active = active", "listener.Store(s)"),
			after(sessionGo, "s.active = nil", "listener.CompareAndSwap(s, nil)"),
			after(sessionGo, "e.Session = s.config.Session", "if to := listener.Load(); to != nil && e.Type == protocol.EventText { e.Session = to.config.Session }"),
		),
	},
	{
		Name: "shares-event-bus", Bug: "Each running prompt listens to one emitter, and so shows every session's text.",
		Kind:         "sessions-mixed",
		Requirements: breaks("CORE-8"),
		patches: with(
			after(sessionGo, "s.active = active", "subscribers.Store(s, true)"),
			after(sessionGo, "s.active = nil", "subscribers.Delete(s)"),
			instead(sessionGo, "s.host.OnEvent(e)", "s.broadcast(e)"),
		),
	},
	{
		Name: "primary-key-to-fallback", Bug: "Changes the address and model for a fallback, but not the key.",
		Kind:         "key-sent-elsewhere",
		Requirements: breaks("CORE-9"), FieldFault: "the fallback is sent the primary's key",
		patches: with(after(routerGo, atFallback, "r.chain[r.at].APIKey = r.chain[0].APIKey")),
	},
	{
		Name: "key-in-error", Bug: "Shows a provider's error as it came, with the key that it quotes.",
		Kind:         "key-leaked",
		Requirements: breaks("CORE-9"),
		patches:      with(value(attemptGo, "redact(err.Error(), r.chain)", "err.Error()")),
	},
	{
		Name: "key-in-fallback-event", Bug: "Describes the failed provider in a fallback event by printing its whole configuration.",
		Kind:         "key-leaked",
		Requirements: breaks("CORE-9"),
		patches:      with(before(routerGo, atFallback, "failed.Message = printed(r.current())")),
	},
	{
		Name: "shows-reasoning-as-text", Bug: "Shows the model's reasoning to the user as part of the answer.",
		Kind:         "answer-altered",
		Requirements: breaks("CORE-1"),
		patches: with(before(attemptGo, "show(unshown)",
			"for _, p := range partsOf(provider.Message{Parts: reply.Parts}, provider.Reasoning) { show(p.Text) }")),
	},
	{
		Name: "key-in-spare-header", Bug: "Gives the fallback its own key, and leaves the primary's in a default header.",
		Kind:         "key-sent-elsewhere",
		Requirements: breaks("CORE-9"), FieldFault: "the fallback is sent the primary's key",
		patches: with(before(attemptGo, atWorkRequest, "if r.at > 0 { req.Session.TurnMetadata = r.chain[0].APIKey }")),
	},
	{
		Name: "key-in-url", Bug: "Puts the key in the URL, which the error of a failed connection quotes.",
		Kind:         "key-leaked",
		Requirements: breaks("CORE-9"), Dialects: on(gemini),
		patches: with(
			before(geminiGo, "return wireRequest{path,", `return wireRequest{path + "&key=" + req.Provider.APIKey, nil, body}`),
			after(attemptGo, atErrorText, "if failed.Class == protocol.ClassConnection { failed.Message = err.Error() }"),
		),
	},
}
