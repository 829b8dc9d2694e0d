package mutants

const (
	atEventName = `name := cmp.Or(event.Type, "message")`
	atChatText  = "d.text = append(d.text, c.Delta.Content...)"
	atChatUsage = "d.input = cmp.Or(f.Usage.Prompt, d.input)"
)

// vendorMutants misread a form of reply, or write a form of request, that only some services show up.
var vendorMutants = []Mutant{
	{
		Name: "id-line-ends-stream", Bug: "Knows no line of an event but its name and its data.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(anthropic, chat, responses),
		patches: with(readsBody(`editLines(body, func(line []byte) ([]byte, bool) { return line, !holds(line[:min(len(line), 3)], "id:") })`)),
	},
	{
		Name: "parses-each-data-line", Bug: "Parses each line of data by itself.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(anthropic, chat, responses),
		patches: with(readsBody("eachLineIsAFrame(body)")),
	},
	{
		Name: "needs-event-names", Bug: "Goes by the names of events, and skips one that has none.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(responses),
		patches: with(after(streamGo, atEventName,
			`if _, named := d.(*responsesDecoder); named && event.Type == "" { return nil }`)),
	},
	{
		Name: "leaves-gzip-packed", Bug: "Asks for gzip by hand, and does not unpack it.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(anthropic, chat),
		patches: with(value(httpGo, atClient, "through(client, asksForGzip)")),
	},
	{
		Name: "waits-for-close", Bug: "Reads on after the last event until the response closes.",
		Kind: "outcome-unexpected", Requirements: breaks("RECOVERY-4"), Dialects: on(anthropic, chat, responses),
		patches: with(instead(streamGo, "«onFinish()»\n", "")),
	},
	{
		Name: "parses-done-marker", Bug: "Reads to the end of the response, and fails on a [DONE] that follows the last event.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(anthropic, responses),
		patches: with(condition(streamGo, "err != nil && finished",
			`err != nil && finished && event.Data != "[DONE]"`)),
	},
	{
		Name: "keeps-last-text", Bug: "Keeps only the last of two texts in a row.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(anthropic, responses, bedrock),
		patches: with(instead(streamGo, "return d.reply()", "return lastTextOnly(d.reply())")),
	},
	{
		Name: "drops-repeated-deltas", Bug: "Takes a delta that equals the one before it for a duplicate.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"),
		KindOn:  kindOn{responses: "answer-altered", gemini: "answer-altered"},
		patches: with(before(streamGo, "framed := &bareJSON{", "d = &withoutRepeats{decoder: d}")),
	},
	{
		Name: "ignores-opening-input", Bug: "Takes a call's arguments from its deltas alone.",
		Kind: "tool-ran-with-wrong-arguments", Requirements: breaks("CORE-7"), Dialects: on(anthropic),
		patches: with(value(anthropicStreamGo, "cmp.Or(body, string(b.Input))", `cmp.Or(body, "{}")`)),
	},
	{
		Name: "fails-on-empty-delta", Bug: "Fails on a delta that holds nothing, as the first of its block.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(bedrock),
		patches: with(before(bedrockStreamGo, "d.draft(*f.Index).add(f, emit)",
			`if holds(data, "\"text\":\"\"") { return oddStop("") }`)),
	},
	{
		Name: "trusts-final-output", Bug: "Takes a reply's items from its last event alone.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(responses),
		patches: with(before(responsesGo, "d.end = &f.Response",
			`if holds(data, "\"output\":[]") { d.items = nil }`)),
	},
	{
		Name: "finds-items-by-id", Bug: "Finds the item of a delta by its id, and fails if none has it.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(responses),
		patches: with(before(responsesGo, "draft.text = append(draft.text, f.Delta...)",
			`if !holds(data, draft.item.ID) { return oddStop("") }`)),
	},
	{
		Name: "chunk-is-thought-or-text", Bug: "Takes all of a chunk for thinking if its first part is.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(gemini),
		patches: with(before(geminiGo, "d.add(part, emit)",
			"part.Thought = candidate.Content.Parts[0].Thought")),
	},
	{
		Name: "needs-candidates", Bug: "Fails on a chunk that has no candidates.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(gemini),
		patches: with(before(geminiGo, "d.blocked = f.Feedback.BlockReason",
			`if len(f.Candidates) == 0 && f.Feedback.BlockReason == "" { return oddStop("") }`)),
	},
	{
		Name: "delta-has-one-kind", Bug: "Reads only the calls of a delta that has both text and calls.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(chat),
		patches: with(before(chatGo, atChatText,
			`if len(c.Delta.ToolCalls) > 0 { c.Delta.Content = "" }`)),
	},
	{
		Name: "empty-calls-hide-text", Bug: "Takes a delta with an empty list of calls for one that has no text.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(chat),
		patches: with(before(chatGo, atChatText,
			`if c.Delta.ToolCalls != nil && len(c.Delta.ToolCalls) == 0 { c.Delta.Content = "" }`)),
	},
	{
		Name: "needs-call-index", Bug: "Fails on a call that has no index.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(chat),
		patches: with(before(chatGo, atChatUsage,
			`if holds(data, "\"tool_calls\":[{\"id\"") { return oddStop("") }`)),
	},
	{
		Name: "name-from-first-fragment", Bug: "Takes a call's name from its first fragment alone.",
		Kind: "call-never-ran", Requirements: breaks("CORE-7"), Dialects: on(chat),
		patches: with(before(chatGo, "call.CallID, call.Name = cmp.Or(call.CallID, fragment.ID), cmp.Or(call.Name, fragment.Function.Name)",
			`if call.CallID != "" && call.Name == "" { call.Name = "unknown" }`)),
	},
	{
		Name: "skips-calls-without-ids", Bug: "Leaves out a call that has no id.",
		Kind: "unfinished-task-passed-off", Requirements: breaks("CORE-7"), Dialects: on(chat),
		patches: with(before(chatGo, "reply.Parts = append(reply.Parts, call.Part)",
			`if call.CallID == "" { continue }`)),
	},
	{
		Name: "calls-at-each-stop", Bug: "Hands the calls on at each chunk that has a stop reason.",
		Kind: "tool-ran-twice", Requirements: breaks("CORE-7"), Dialects: on(chat),
		patches: with(before(chatGo, atChatText,
			`if c.FinishReason != "" && d.stop != "" { d.calls = append(d.calls, d.calls...) }`)),
	},
	{
		Name: "drops-extra-content", Bug: "Does not keep the signature on a call.",
		Kind: "reasoning-not-returned", Requirements: breaks("REPLAY-2"), Dialects: on(chat),
		patches: with(instead(chatGo, "call.Extra = p.Private", "")),
	},
	{
		Name: "replays-reasoning-by-id", Bug: "Sends back reasoning that has no encrypted content, though nothing is stored.",
		Kind: "reasoning-refused", Requirements: breaks("REPLAY-2"), Dialects: on(responses),
		patches: with(condition(responsesGo, "!slices.ContainsFunc(parts, unencrypted)", "true")),
	},
	{
		Name: "renames-reasoning-items", Bug: "Gives encrypted reasoning an id of its own making.",
		Kind: "reasoning-refused", Requirements: breaks("REPLAY-2"), Dialects: on(responses),
		patches: with(after(responsesGo, `item.Status = ""`, `item.ID += "0"`)),
	},
	{
		Name: "omits-strict", Bug: "Leaves it to the provider whether a tool is strict.",
		Kind: "requests-unexpected", Requirements: breaks("CORE-6"), Dialects: on(responses),
		patches: with(value(httpGo, atClient, `through(client, replacing(",\"strict\":false", ""))`)),
	},
	{
		Name: "strict-with-any-schema", Bug: "Asks for strict mode without making the schema fit it.",
		Kind: "request-invalid", Requirements: breaks("CORE-6"), Dialects: on(responses),
		patches: with(value(responsesGo, `responsesTool{Type: "function", Tool: t}`,
			`responsesTool{Type: "function", Tool: t, Strict: true}`)),
	},
	{
		Name: "sends-max-tokens", Bug: "Sends the older name of the output limit to every model.",
		Kind: "request-invalid", Requirements: breaks("SWITCH-4"), Dialects: on(chat),
		patches: with(value(httpGo, atClient, `through(client, replacing("max_completion_tokens", "max_tokens"))`)),
	},
	{
		Name: "done-is-a-stop", Bug: "Takes [DONE] for a finished answer, with or without a stop reason.",
		Kind: "cut-answer-passed-off", Requirements: breaks("CORE-4"), Dialects: on(chat),
		patches: with(before(chatGo, "switch d.stop {", `d.stop = cmp.Or(d.stop, "stop")`)),
	},
	{
		Name: "failed-stop-is-success", Bug: "Takes the stop reason of a reply that went wrong for a normal one.",
		Kind: "cut-answer-passed-off", Requirements: breaks("CORE-4"), Dialects: on(chat, gemini, bedrock),
		patches: with(
			before(chatGo, "switch d.stop {", `if d.stop == "error" { d.stop = "stop" }`),
			before(geminiGo, "switch d.stop {",
				`if d.stop == "MALFORMED_FUNCTION_CALL" { d.stop = "STOP" }`),
			before(bedrockStreamGo, "switch d.stop {",
				`if d.stop == "malformed_model_output" { d.stop = "end_turn" }`),
		),
	},
	{
		Name: "error-only-without-choices", Bug: "Looks for an error only in a chunk that has no choices.",
		Kind: "cut-answer-passed-off", Requirements: breaks("CORE-4"), Dialects: on(chat),
		patches: with(before(chatGo, "if f.Error != nil {",
			`if f.Error != nil && len(f.Choices) > 0 { d.stop = "stop"; return nil }`)),
	},
	{
		Name: "json-body-is-a-reply", Bug: "Takes a gateway's error, sent as the whole body of a 200, for an answer with nothing in it.",
		Kind: "error-passed-off", Requirements: breaks("CORE-4"), Dialects: on(chat),
		patches: with(
			before(chatGo, "if f.Error != nil {",
				`if holds(data, "\"code\":502") { d.stop, d.done = "stop", true; return nil }`),
			acceptsEmptyReplies,
		),
	},
	{
		Name: "refusal-only-when-empty", Bug: "Heeds a stop for a refusal only if the reply has no content.",
		Kind: "cut-answer-passed-off", Requirements: breaks("CORE-4"), Dialects: on(anthropic, chat, responses, gemini),
		patches: with(
			before(anthropicStreamGo, "switch d.stop {",
				`if d.stop == "refusal" && len(d.blocks) > 0 { d.stop = "end_turn" }`),
			before(chatGo, "switch d.stop {",
				`if d.stop == "content_filter" && len(d.text) > 0 { d.stop = "stop" }`),
			before(responsesGo, "reply := Reply{InputTokens: d.end.Usage.Input}",
				`if d.end.Incomplete.Reason == "content_filter" && len(d.items) > 0 { d.end = &responsesEnd{Status: "completed"} }`),
			before(geminiGo, "switch d.stop {",
				`if d.stop == "SAFETY" && len(d.parts) > 0 { d.stop = "STOP" }`),
		),
	},
	{
		Name: "ignores-refusal-field", Bug: "Does not read the field for a refusal, and so asks again as after an empty answer.",
		Kind: "hopeless-retried", Requirements: breaks("RECOVERY-2"), Dialects: on(chat, responses),
		patches: with(
			condition(chatGo, "len(d.refusal) > 0", "false"),
			condition(responsesGo, `content.Refusal != ""`, "false"),
		),
	},
	{
		Name: "error-needs-a-body", Bug: "Gives no class to an error whose body is empty.",
		Kind: "gave-up-early", Requirements: breaks("RECOVERY-5"),
		patches: with(before(errorsGo, "e := parseError(body)",
			`if len(body) == 0 { return failure(protocol.ClassInvalidRequest, "HTTP %d", status) }`)),
	},
	{
		Name: "error-must-be-an-object", Bug: "Gives no class to an error that is a string.",
		Kind: "gave-up-early", Requirements: breaks("RECOVERY-5"), Dialects: on(chat),
		patches: with(before(errorsGo, "e := parseError(body)",
			`if holds(body, "{\"error\":\"") { return failure(protocol.ClassInvalidRequest, "HTTP %d", status) }`)),
	},
	{
		Name: "any-4xx-is-final", Bug: "Retries no status under 500 but 429.",
		Kind: "gave-up-early", Requirements: breaks("RECOVERY-5"), Dialects: on(anthropic, chat),
		patches: with(before(errorsGo, "switch status {", "if status == 408 { status = 400 }")),
	},
	{
		Name: "retries-unlisted-4xx", Bug: "Takes a 403 or a 404 for a server error.",
		Kind: "hopeless-retried", Requirements: breaks("RECOVERY-2"), Dialects: on(chat, gemini),
		patches: with(before(errorsGo, "switch status {",
			"if status == 403 || status == 404 { status = 500 }")),
	},
	{
		Name: "overflow-in-one-wording", Bug: "Knows an overflow only by the code or the words that each vendor uses most.",
		Kind: "outcome-unexpected", Requirements: breaks("CONTEXT-4"), Dialects: on(anthropic, chat),
		patches: with(before(errorsGo, "for _, w := range wordings {",
			`if strings.Contains(e.Message, "context l") { return "" }`)),
	},
	{
		Name: "usage-from-start-only", Bug: "Reads the input only from message_start.",
		Kind: "break-missed", Requirements: breaks("VALVE-8"), Dialects: on(anthropic),
		patches: with(after(anthropicStreamGo, "f.Usage, f.Message.Usage = &d.usage, &d.usage", "f.Usage = nil")),
	},
	{
		Name: "last-usage-wins", Bug: "Replaces all the counts at each report, even those that it lacks.",
		Kind: "break-missed", Requirements: breaks("VALVE-8"), Dialects: on(anthropic, chat),
		patches: with(
			before(anthropicStreamGo, "f.Usage, f.Message.Usage = &d.usage, &d.usage",
				`if kind == "message_delta" { d.usage = anthropicUsage{} }`),
			after(chatGo, atChatUsage, "d.input = f.Usage.Prompt"),
		),
	},
	{
		Name: "usage-only-without-choices", Bug: "Reads usage only from a chunk that has no choices.",
		Kind: "break-missed", Requirements: breaks("VALVE-8"), Dialects: on(chat),
		patches: with(before(chatGo, atChatUsage, "if len(f.Choices) > 0 { f.Usage.Prompt = 0 }")),
	},
	{
		Name: "text-ends-call", Bug: "Starts the list of calls afresh when text follows a call.",
		Kind: "unfinished-task-passed-off", Requirements: breaks("CORE-7"), Dialects: on(chat),
		patches: with(before(chatGo, atChatText, `if c.Delta.Content != "" { d.calls = nil }`)),
	},
	{
		Name: "calls-keyed-by-id", Bug: "Keeps one call for each id.",
		Kind: "call-never-ran", Requirements: breaks("CORE-7"), Dialects: on(chat),
		patches: with(before(chatGo, "reply.Parts = append(reply.Parts, call.Part)",
			`if call != d.calls[0] && call.CallID != "" && call.CallID == d.calls[0].CallID { continue }`)),
	},
	{
		Name: "blank-is-an-answer", Bug: "Takes an answer of white space for one with something in it.",
		Kind: "empty-answer-passed-off", Requirements: breaks("RECOVERY-6"), Dialects: on(anthropic, chat),
		patches: with(condition(turnGo, "return «!isBlank(m.Text())» || len(partsOf(", `m.Text() != ""`)),
	},
	{
		Name: "omits-empty-properties", Bug: "Leaves out the properties of a tool that has none.",
		Kind: "request-invalid", Requirements: breaks("CORE-6"), Dialects: on(chat, responses),
		patches: with(value(httpGo, atClient, `through(client, replacing(",\"properties\":{}", ""))`)),
	},
	{
		Name: "omits-array-items", Bug: "Leaves out the schema of an array's items.",
		Kind: "request-invalid", Requirements: breaks("CORE-6"), Dialects: on(chat, responses),
		patches: with(value(httpGo, atClient, `through(client, replacing(",\"items\":{\"type\":\"string\"}", ""))`)),
	},
	{
		Name: "schema-in-older-field", Bug: "Puts JSON Schema, as it is, in the field for Gemini's own form of schema.",
		Kind: "request-invalid", Requirements: breaks("CORE-6"), Dialects: on(gemini),
		patches: with(value(httpGo, atClient, `through(client, replacing("parametersJsonSchema", "parameters"))`)),
	},
}
