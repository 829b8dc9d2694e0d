package mutants

// misreads gives another class to the errors for which the condition holds. It may use the
// status, the parsed error e, its text and its true class in failed.
func misreads(when, class string) patch {
	return before(errorsGo, "for _, d := range e.details() {\n\t\tfailed.Wait", "if "+when+" { failed.Class = protocol."+class+" }")
}

func missesOverflow(when string) patch {
	return misreads("failed.Class == protocol.ClassOverflow && "+when, "ClassInvalidRequest")
}

// misreadingMutants each take one form of error, or of broken stream, for something else.
var misreadingMutants = []Mutant{
	{
		Name: "overflow-400-is-invalid", Bug: "Takes every 400 for an invalid request.",
		Kind: "session-broken", Requirements: breaks("CONTEXT-4"),
		FoundBy: scenarios("context/overflow-400"),
		patches: with(missesOverflow("status == 400")),
	},
	{
		Name: "overflow-needs-400", Bug: "Looks for an overflow only in a 400.",
		Kind: "session-broken", Requirements: breaks("CONTEXT-4"), Dialects: on(anthropic, chat, responses, bedrock),
		FoundBy: scenarios("context/overflow-size-limit", "context/overflow-vertex"),
		patches: with(missesOverflow("status == 413")),
	},
	{
		Name: "overflow-with-output-unknown", Bug: "Does not know the overflow that counts max_tokens in.",
		Kind: "session-broken", Requirements: breaks("CONTEXT-4"), Dialects: on(anthropic),
		FoundBy: scenarios("context/overflow-max-tokens"),
		patches: with(missesOverflow(`strings.Contains(text, "max_tokens")`)),
	},
	{
		Name: "overflow-by-usual-words", Bug: "Knows Chat's overflow by its usual words, and not by its code.",
		Kind: "session-broken", Requirements: breaks("CONTEXT-4"), Dialects: on(chat),
		FoundBy: scenarios("context/overflow-configured"),
		patches: with(missesOverflow(`!strings.Contains(text, "maximum context length")`)),
	},
	{
		Name: "overflow-needs-status", Bug: "Looks for an overflow only in HTTP errors.",
		Kind: "session-broken", Requirements: breaks("CONTEXT-4"), Dialects: on(responses),
		FoundBy: scenarios("context/overflow-in-stream"),
		patches: with(missesOverflow(`!strings.HasPrefix(origin, "HTTP")`)),
	},
	{
		Name: "overflow-needs-count", Bug: "Knows an overflow by a pattern that captures the request's size.",
		Kind: "session-broken", Requirements: breaks("CONTEXT-4"), Dialects: on(gemini, bedrock),
		FoundBy: scenarios("context/overflow-no-count"),
		patches: with(missesOverflow(`!regexp.MustCompile("[0-9] tokens|count [(][0-9]").MatchString(text)`)),
	},
	{
		Name: "overflow-in-list-unknown", Bug: "Finds no overflow in an error that comes in a list.",
		Kind: "session-broken", Requirements: breaks("CONTEXT-4"), Dialects: on(chat, gemini),
		FoundBy: scenarios("context/overflow-in-array"),
		patches: with(missesOverflow(`body[0] == '['`)),
	},
	{
		Name: "number-in-text-is-status", Bug: "Takes any error whose text holds 429 for a rate limit.",
		Kind: "error-misclassed", Requirements: breaks("CONTEXT-4"),
		FoundBy: scenarios("context/overflow-misleading"),
		patches: with(misreads(`strings.Contains(text, "429")`, "ClassRateLimit")),
	},
	{
		Name: "quota-by-word", Bug: "Gives up on any error whose text mentions a quota.",
		Kind: "gave-up-early", Requirements: breaks("RECOVERY-5"),
		FoundBy: scenarios("recovery/misleading-500", "recovery/misleading-proxy-page"),
		patches: with(misreads(`strings.Contains(strings.ToLower(text), "quota")`, "ClassQuota")),
	},
	{
		Name: "rate-limit-by-code-only", Bug: "Knows a rate limit by the vendor's own code, and not by its status.",
		Kind: "gave-up-early", Requirements: breaks("RECOVERY-5"), Dialects: on(anthropic, chat, responses),
		FoundBy: scenarios("recovery/cloud-rate-limit-azure", "recovery/cloud-rate-limit-vertex"),
		patches: with(misreads("status == 429 && statusOfCode[e.code()]+statusOfCode[e.Type] == 0", "ClassUnknown")),
	},
	{
		Name: "ignores-retry-after-ms", Bug: "Does not read retry-after-ms.",
		Kind: "wait-ignored", Requirements: breaks("RECOVERY-1"), Dialects: on(anthropic, chat, responses),
		FoundBy: scenarios("recovery/asked-wait-milliseconds"),
		patches: with(value(errorsGo, `h.Get("Retry-After-Ms")`, `""`)),
	},
	{
		Name: "classes-first-error-only",
		Bug:  "Decides at the first error whether to retry, and then retries whatever follows.",
		Kind: "hopeless-retried", Requirements: breaks("RECOVERY-2"), Dialects: on(anthropic, chat),
		FoundBy: scenarios("recovery/hopeless-retry"),
		patches: with(before(routerGo, atMayRetry, "if attempts > 1 { return attempts < r.config.Retry.MaxAttempts }")),
	},
	{
		Name: "no-fallback-on-4xx", Bug: "Falls back on no error that it takes for the fault of the request.",
		Kind: "no-fallback", Requirements: breaks("FALLBACK-5"),
		FoundBy: scenarios("fallback/by-policy-rate-limit", "fallback/by-policy-quota", "fallback/by-policy-no-model"),
		patches: with(noFallbackIf(`strings.HasPrefix(failed.Message, "HTTP 4")`)),
	},
	{
		Name: "repairs-reset-arguments", Bug: "Closes the arguments that a reset cut short, and runs the call.",
		Kind: "tool-ran-on-cut-arguments", Requirements: breaks("CORE-5"), Dialects: on(anthropic, chat, responses, bedrock),
		FoundBy: scenarios("core/unfinished-arguments-reset", "core/cut-last-value-reset"),
		patches: with(
			collectsArguments,
			before(streamGo, atReadError, "if reply, err := assumeFinished(d); hasCall(reply.Parts) { return reply, err }"),
			before(attemptGo, atArguments, "p.Arguments = repairJSON(p.Arguments)"),
		),
	},
	{
		Name: "malformed-frame-ends-reply", Bug: "Ends the reply at a frame that does not parse.",
		Kind: "cut-answer-passed-off", Requirements: breaks("CORE-4"),
		FoundBy: scenarios("core/unfinished-malformed"),
		patches: with(before(streamGo, atStreamError,
			`if failed, ok := err.(*Error); ok && bytes.HasPrefix([]byte(failed.Message), []byte("malformed")) { return assumeFinished(d) }`)),
	},
	{
		Name: "error-event-ends-reply", Bug: "Ends the reply at an error event that follows some text.",
		Kind: "cut-answer-passed-off", Requirements: breaks("CORE-4"),
		FoundBy: scenarios("core/unfinished-error", "core/unfinished-flat-error", "core/unfinished-response-failed", "core/unfinished-bare-error"),
		patches: with(before(streamGo, atStreamError, "if isErrorEvent(err) { return assumeFinished(d) }")),
	},
	{
		Name: "preamble-is-answer", Bug: "Takes a stream that ends before any output for an empty answer, and completes.",
		Kind: "error-passed-off", Requirements: breaks("CORE-4"),
		FoundBy: scenarios("core/unfinished-preamble-only"),
		patches: with(
			before(streamGo, atStreamEnd, "if reply, err := assumeFinished(d); len(reply.Parts) == 0 { return reply, err }"),
			acceptsEmptyReplies,
		),
	},
}
