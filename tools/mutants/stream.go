package mutants

const atFailedResponse = "return providerError(0, f.Response.Error)"

// streamMutants misread a response.
var streamMutants = []Mutant{
	{
		Name: "accepts-cut-stream", Bug: "Takes the end of the stream for the end of the reply.",
		Kind:         "cut-answer-passed-off",
		Requirements: breaks("CORE-4"), FieldFault: "a stream that ends early passes as a short answer",
		patches: with(before(streamGo, atStreamEnd, "return assumeFinished(d)")),
	},
	{
		Name: "accepts-reset-stream", Bug: "Stops reading at a read error, and keeps what came as the reply.",
		Kind:         "cut-answer-passed-off",
		Requirements: breaks("CORE-4"),
		patches:      with(before(streamGo, atReadError, "return assumeFinished(d)")),
	},
	{
		// Responses repeats the whole text at its end, so nothing is lost there.
		Name: "skips-malformed-frame", Bug: "Skips a frame that does not parse, and completes without its text.",
		Kind:         "answer-altered",
		Requirements: breaks("CORE-4"), Dialects: on(anthropic, chat, gemini, bedrock),
		patches: with(before(streamGo, "return d.frame(unwrapped([]byte(event.Data)), emit)", `if event.Data != "[DONE]" && !json.Valid([]byte(event.Data)) { return nil }`)),
	},
	{
		Name: "done-anywhere-ends-stream", Bug: "Takes any frame that holds [DONE] for the end of the reply.",
		Kind:         "failed-without-cause",
		Requirements: breaks("CORE-7"),
		patches: with(before(streamGo, "return d.frame(unwrapped([]byte(event.Data)), emit)",
			`if bytes.Contains([]byte(event.Data), []byte("[DONE]")) { event.Data = "[DONE]" }`)),
	},
	{
		Name: "hides-blank-deltas", Bug: "Does not show a piece of text that is only white space.",
		Kind:         "answer-altered",
		Requirements: breaks("CORE-1"),
		patches:      with(after(attemptGo, "shown.WriteString(text)", "if isBlank(text) { return }")),
	},
	{
		Name: "sends-first-line-only", Bug: "Sends only the first line of a prompt.",
		Kind:         "history-altered",
		Requirements: breaks("CORE-1"),
		patches:      with(sendsParts(`if m.Role == protocol.RoleUser { p.Text, _, _ = strings.Cut(p.Text, "\n") }`)),
	},
	{
		Name: "ignores-error-event", Bug: "Goes by the 200 status, and completes with whatever came before an error event.",
		Kind:         "error-passed-off",
		Requirements: breaks("FALLBACK-2"), FieldFault: "an error inside a stream counts as success",
		patches: with(before(streamGo, atStreamError, "if isErrorEvent(err) { return assumeFinished(d) }"), acceptsEmptyReplies),
	},
	{
		// Gemini has no preamble: its first frame is output.
		Name: "checks-first-frame-only", Bug: "Commits to a provider once its first frame is not an error, so a later one gets no fallback.",
		Kind:         "no-fallback-in-stream",
		Requirements: breaks("FALLBACK-2"), Dialects: on(anthropic, chat, responses, bedrock), FieldFault: "only a stream's first frame can cause a fallback",
		patches: with(
			before(streamGo, "framed := &bareJSON{", "d = &counting{decoder: d}"),
			before(streamGo, atStreamError, "markLate(err, d)"),
			neverRetries("failed.Late"), noFallbackIf("failed.Late"),
		),
	},
	{
		Name: "ignores-response-failed", Bug: "Takes response.failed for one more way to end a reply.",
		Kind:         "error-passed-off",
		Requirements: breaks("FALLBACK-2"), Dialects: on(responses),
		patches: with(instead(responsesGo, atFailedResponse, `d.end = &responsesEnd{Status: "completed"}`), acceptsEmptyReplies),
	},
	{
		// Gemini sends no comments: its own SDK fails on them.
		Name: "comment-ends-stream", Bug: "Stops reading at an SSE comment.",
		Kind:         "legal-stream-rejected",
		Requirements: breaks("CORE-7"), Dialects: on(anthropic, chat, responses), FieldFault: "a comment or an unknown event ends a healthy stream",
		patches: with(readsBody(`editLines(body, func(line []byte) ([]byte, bool) { return line, !bytes.HasPrefix(line, []byte(":")) })`)),
	},
	{
		Name: "unknown-event-is-error", Bug: "Fails on an event whose name it does not know.",
		Kind:         "legal-stream-rejected",
		Requirements: breaks("CORE-7"), Dialects: on(anthropic, responses, bedrock), FieldFault: "a comment or an unknown event ends a healthy stream",
		patches: with(after(streamGo, `name := cmp.Or(event.Type, "message")`,
			`if name != "message" && name != "error" && name != "ping" && name != "keepalive" && !isKnownEvent(d, name) { return failure(protocol.ClassBrokenStream, "unknown event %q", name) }`)),
	},
	{
		Name: "needs-space-after-data", Bug: `Reads only the lines that start with "data: ", space included.`,
		Kind:         "legal-stream-rejected",
		Requirements: breaks("CORE-7"), Dialects: notBedrock,
		patches: with(readsBody("editLines(body, dropTightData)")),
	},
	{
		Name: "crlf-loses-usage", Bug: "Its usage meter splits events on two line feeds, and finds none in a CRLF stream.",
		Kind:         "break-missed",
		Requirements: breaks("CORE-7"), Dialects: notBedrock, FieldFault: "another legal framing loses the usage",
		patches: with(readsBody("&tap{Reader: body}"), instead(streamGo, "return d.reply()", `return usageOnlyIf(d, body, "\n\n")`)),
	},
	{
		Name: "tight-data-loses-usage", Bug: `Its usage meter looks for "data: ", and finds none when the space is left out.`,
		Kind:         "break-missed",
		Requirements: breaks("CORE-7"), Dialects: notBedrock, FieldFault: "another legal framing loses the usage",
		patches: with(readsBody("&tap{Reader: body}"), instead(streamGo, "return d.reply()", `return usageOnlyIf(d, body, "data: {")`)),
	},
	{
		Name: "decodes-each-read", Bug: "Decodes each read as UTF-8 by itself, which ruins a character that spans two.",
		Kind:         "answer-altered",
		Requirements: breaks("CORE-7"), Dialects: notBedrock, FieldFault: "a character split between reads is corrupted",
		patches: with(readsBody("decodeEachRead(body)")),
	},
	{
		Name: "indexes-empty-choices", Bug: "Does not ask for usage, and reads the first choice of the usage chunk that a gateway sends anyway.",
		Kind:         "legal-stream-rejected",
		Requirements: breaks("CORE-7"), Dialects: on(chat), FieldFault: "the chunk with only usage crashes the reader",
		patches: with(
			instead(chatGo, "body.StreamOptions.IncludeUsage = true", ""),
			before(chatGo, "d.input = cmp.Or(f.Usage.Prompt, d.input)", "_ = f.Choices[0]"),
		),
	},
	{
		Name: "line-limit-64k", Bug: "Keeps its line scanner's default limit of 64 KB, which a call that writes a file passes.",
		Kind:         "failed-without-cause",
		Requirements: breaks("CORE-7"), Dialects: on(responses, gemini),
		patches: with(value(streamGo, "MaxEventSize: «maxStream»", "64 << 10")),
	},
	{
		Name: "odd-stop-is-success", Bug: "Knows the stop reasons for a limit and a refusal, and takes any other for a finished answer.",
		Kind:         "cut-answer-passed-off",
		Requirements: breaks("CORE-4"), Dialects: on(anthropic, gemini),
		patches: with(
			before(anthropicStreamGo, "switch d.stop {", `if d.stop != "" && d.stop != "max_tokens" && d.stop != "refusal" { d.stop = "end_turn" }`),
			before(geminiGo, "switch d.stop {", `if d.stop != "MAX_TOKENS" && d.stop != "SAFETY" { d.stop = "STOP" }`),
		),
	},
}
