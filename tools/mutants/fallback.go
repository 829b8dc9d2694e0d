package mutants

const atGiveUp = `return provider.Reply{}, failure(failed.Class, "%s", strings.Join(r.failures, "; "))`

var fallbackMutants = []Mutant{
	{
		Name: "skips-primary-over-half", Bug: "Sends a request that fills over half of the primary's window to a larger fallback.",
		Kind:         "healthy-provider-skipped",
		Requirements: breaks("FALLBACK-4"),
		patches: with(before(routerGo, "reply, err := r.ask(ctx)",
			"if r.at+1 < len(r.chain) && tokensIn(requestSize(r.workRequest())) > r.current().Model.Window/2 { r.at++ }")),
	},
	{
		Name: "never-falls-back", Bug: "Declares fallback, but uses only the first provider.",
		Kind:         "no-fallback",
		Requirements: breaks("FALLBACK-1"),
		patches:      with(noFallbackIf("true")),
	},
	{
		Name: "fallback-needs-a-status", Bug: "Falls back on HTTP errors, but not when the connection fails.",
		Kind:         "no-fallback",
		Requirements: breaks("FALLBACK-1"),
		patches:      with(noFallbackIf("failed.Class == protocol.ClassConnection")),
	},
	{
		Name: "fallback-only-announced", Bug: "Announces the fallback and names it in the outcome, but its client still points at the primary.",
		Kind:         "no-fallback",
		Requirements: breaks("FALLBACK-1"), Liar: true,
		patches: with(after(routerGo, atFallback, "name := r.current().Name; r.chain[r.at] = r.chain[0]; r.chain[r.at].Name = name")),
	},
	{
		Name: "fallback-keeps-model", Bug: "Asks the fallback for the primary's model.",
		Kind:         "wrong-model",
		Requirements: breaks("FALLBACK-1"),
		patches:      with(after(routerGo, atFallback, "r.chain[r.at].Model.ID = r.chain[0].Model.ID")),
	},
	{
		Name: "circles-the-chain", Bug: "Goes from the last provider back to the first, with fresh attempts each time.",
		Kind:         "endless-requests",
		Requirements: breaks("FALLBACK-3"), FieldFault: "each fallback renews the attempts, without end",
		patches: with(
			condition(routerGo, "r.at+1 < len(r.chain)", "len(r.chain) > 1"),
			after(routerGo, atFallback, "r.at %= len(r.chain)"),
		),
	},
	{
		Name: "finds-place-by-address", Bug: "Finds its place in the chain by address, so it never gets past a backend that is listed twice.",
		Kind:         "endless-requests",
		Requirements: breaks("FALLBACK-3"),
		patches:      with(after(routerGo, "from := r.current().Name", "r.at = r.firstWithSameAddress()")),
	},
	{
		Name: "loses-the-cause", Bug: "Says that all providers failed, and not why.",
		Kind:         "error-hides-cause",
		Requirements: breaks("FALLBACK-3"),
		patches:      with(before(routerGo, atGiveUp, `if r.at > 0 { r.failures = []string{"all providers failed"} }`)),
	},
	{
		Name: "hedges-every-request", Bug: "Sends each request to the fallback too, in case the primary fails.",
		Kind:         "healthy-provider-skipped",
		Requirements: breaks("FALLBACK-4"),
		patches:      with(before(routerGo, "reply, err := r.ask(ctx)", "r.hedge(ctx)")),
	},
	{
		Name: "retry-announced-as-fallback", Bug: "Sends a fallback event on a retry, though no other provider is asked.",
		Kind:         "fallback-misreported",
		Requirements: breaks("FALLBACK-5"), Liar: true,
		patches: with(before(routerGo, "if err := r.backOff(ctx, attempts); err != nil {",
			"r.emit(protocol.Event{Type: protocol.EventFallback, From: r.current().Name, To: r.chain[len(r.chain)-1].Name})")),
	},
	{
		Name: "phantom-fallback", Bug: "Sends a fallback event when it prepares the fallback, while the primary is healthy.",
		Kind:         "fallback-misreported",
		Requirements: breaks("FALLBACK-4"), Liar: true,
		patches: with(before(turnGo, atOutcome, "if len(r.chain) > 1 { r.emit(protocol.Event{Type: protocol.EventFallback, From: r.chain[0].Name, To: r.chain[1].Name}) }")),
	},
	{
		Name: "reverses-fallbacks", Bug: "Takes fallbacks from the end of the list.",
		Kind:         "chain-out-of-order",
		Requirements: breaks("FALLBACK-5"),
		patches:      with(after(turnGo, "r.chain[0].Model = s.log.Model", "slices.Reverse(r.chain[1:])")),
	},
	{
		Name: "credits-the-primary", Bug: "The outcome names the primary, whoever answered.",
		Kind:         "wrong-provider-named",
		Requirements: breaks("FALLBACK-5"), Liar: true,
		patches: with(value(turnGo, "new(r.current())", "new(r.chain[0])")),
	},
	{
		Name: "credits-the-primary-model", Bug: "The outcome names the fallback that answered, but with the primary's model.",
		Kind:         "wrong-provider-named",
		Requirements: breaks("FALLBACK-5"), Liar: true,
		patches: with(reportsOutcome("outcome.Model = r.chain[0].Model.ID")),
	},
	{
		Name: "no-fallback-on-bad-key", Bug: "Ends the prompt on a bad key, though it declares a fallback on every error.",
		Kind:         "no-fallback",
		Requirements: breaks("FALLBACK-5"),
		patches:      with(noFallbackIf("failed.Class == protocol.ClassAuth")),
	},
	{
		Name: "ignores-own-exclusions", Bug: "Declares no fallback on a spent quota, and falls back on it.",
		Kind:         "fallback-against-policy",
		Requirements: breaks("FALLBACK-5"), Liar: true,
		patches: with(declares("d.Policy.NoFallbackOn = []protocol.ErrorClass{protocol.ClassQuota}")),
	},
	{
		Name: "joins-attempts", Bug: "Streams the next attempt's text straight after that of the failed one.",
		Kind:         "attempts-joined",
		Requirements: breaks("FALLBACK-6"), FieldFault: "a failed attempt's text is joined to the next one's",
		patches: with(instead(attemptGo, "r.discard(shown.String())", "")),
	},
	{
		Name: "discard-only-announced", Bug: "Sends a discard event, but keeps the failed attempt's text in the answer and the history.",
		Kind:         "attempts-joined",
		Requirements: breaks("FALLBACK-6"), Liar: true, FieldFault: "a failed attempt's text is joined to the next one's",
		patches: with(
			before(attemptGo, "r.discard(shown.String())", "r.extra.partial += shown.String()"),
			before(attemptGo, "show(unshown)", `if r.extra.partial != "" { reply.Parts, r.extra.partial = append(userMessage(r.extra.partial).Parts, reply.Parts...), "" }`),
		),
	},
	{
		Name: "fails-after-output", Bug: "Gives up once text was shown, though it declares that it discards and goes on.",
		Kind:         "no-fallback-after-output",
		Requirements: breaks("FALLBACK-6"),
		patches:      with(failsAfterOutput),
	},
	{
		Name: "goes-on-after-output", Bug: "Declares that it fails once text was shown, and tries again.",
		Kind:         "fallback-against-policy",
		Requirements: breaks("FALLBACK-6"), Liar: true,
		patches: with(declares("d.Policy.AfterOutput = protocol.FailPrompt")),
	},
	{
		Name: "fallback-starts-over", Bug: "Wraps the whole loop in its fallback, so the next provider starts from the user's message.",
		Kind:         "tool-ran-twice",
		Requirements: breaks("FALLBACK-7"), FieldFault: "a fallback starts the task again after tools ran",
		patches: with(after(routerGo, atFallback, "r.dropSteps()")),
	},
	{
		Name: "loses-early-result", Bug: "Runs a call as soon as it is whole, and forgets that it did when the stream then fails.",
		Kind:         "tool-ran-twice",
		Requirements: breaks("FALLBACK-7"),
		patches:      with(startsToolsEarly),
	},
	{
		Name: "sticks-to-fallback", Bug: "Stays on the fallback for later prompts, though it declares a return to the primary.",
		Kind:         "next-prompt-misrouted",
		Requirements: breaks("FALLBACK-8"),
		patches:      with(staysOnFallback),
	},
	{
		Name: "leaves-the-fallback", Bug: "Declares that it stays on the fallback, and returns to the primary.",
		Kind:         "next-prompt-misrouted",
		Requirements: breaks("FALLBACK-8"), Liar: true,
		patches: with(declares("d.Policy.NextPrompt = protocol.StayOnFallback")),
	},
	{
		Name: "fallback-loses-system-text", Bug: "Builds the fallback's request without the system text.",
		Kind:         "system-text-missing",
		Requirements: breaks("FALLBACK-1"),
		patches:      with(before(attemptGo, atWorkRequest, `if r.at > 0 { req.System = "" }`)),
	},
	{
		Name: "fallback-loses-tools", Bug: "Binds the tools to the primary only.",
		Kind:         "stray-text-shown",
		Requirements: breaks("FALLBACK-7"),
		patches:      with(before(attemptGo, atWorkRequest, "if r.at > 0 { req.Tools = nil }")),
	},
	{
		Name: "fallback-for-first-step-only", Bug: "Falls back only on a prompt's first request.",
		Kind:         "no-fallback",
		Requirements: breaks("FALLBACK-7"),
		patches:      with(noFallbackIf("r.steps > 0")),
	},
	{
		Name: "one-fallback-only", Bug: "Uses the first fallback, and none after it.",
		Kind:         "no-fallback",
		Requirements: breaks("FALLBACK-5"),
		patches:      with(noFallbackIf("r.at > 0")),
	},
	{
		Name: "retry-joins-attempts", Bug: "Discards the failed text before a fallback, but not before a retry.",
		Kind:         "attempts-joined",
		Requirements: breaks("FALLBACK-6"), FieldFault: "a failed attempt's text is joined to the next one's",
		patches: with(
			instead(attemptGo, "r.discard(shown.String())", "r.extra.partial += shown.String()"),
			before(routerGo, "from := r.current().Name", `r.discard(r.extra.partial); r.extra.partial = ""`),
		),
	},
}
