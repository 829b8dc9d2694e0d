package mutants

const (
	atChatUsage  = "d.input = cmp.Or(f.Usage.Prompt, d.input)"
	atChatCall   = "call := d.callOf(fragment)"
	atGeminiPart = "d.add(part, emit)"
	atStopReason = "switch d.stop {"
	atCommit     = "message := r.committable(reply)"
)

// keepsReplyIDs stores each reply with the id that the provider gave it.
var keepsReplyIDs = together(
	readsBody("&tap{Reader: body}"), instead(streamGo, "return d.reply()", "return withReplyID(d, body)"),
	after(turnGo, atCommit, "message.ID = reply.ID"),
)

// rejectsIf fails the reply at a place in a decoder's frame method.
func rejectsIf(file, at, when string) patch {
	return before(file, at, "if "+when+` { return failure(protocol.ClassBrokenStream, "unexpected frame") }`)
}

// shapeMutants each take the usual shape of a healthy reply for the only one.
var shapeMutants = []Mutant{
	{
		Name: "splits-on-lf-only", Bug: "Ends an event only at two line feeds.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(anthropic, chat, responses),
		FoundBy: scenarios("core/framing-crlf"),
		patches: with(readsBody(`dropsLine(body, "\r\n")`)),
	},
	{
		Name: "splits-on-crlf-only", Bug: "Ends an event only at Gemini's usual two CRLFs.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(gemini),
		FoundBy: scenarios("core/shape-lf"),
		patches: with(readsBody(`dropsLine(body, "\n")`)),
	},
	{
		Name: "keepalive-ends-stream", Bug: "Stops reading at a keepalive event.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(responses),
		FoundBy: scenarios("core/framing-keepalives"),
		patches: with(readsBody(`endsAt(body, "^event: keepalive")`)),
	},
	{
		Name: "needs-known-model", Bug: "Looks the reply's model up in its price list, and fails on a dated name.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(anthropic, chat, responses),
		FoundBy: scenarios("core/shape-dated-model"),
		patches: with(readsBody("endsAt(body, `\"model\":\"[^\"]*-20\\d\\d-?\\d\\d-?\\d\\d\"`)")),
	},
	{
		Name: "needs-usage", Bug: "Takes a reply for unfinished until its usage has come.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(chat),
		FoundBy: scenarios("core/framing-no-usage"),
		patches: with(before(chatGo, atStopReason, `if d.input == 0 { d.stop = "" }`)),
	},
	{
		Name: "zero-usage-is-empty", Bug: "Tells an empty answer by its count of tokens.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"),
		FoundBy: scenarios("core/vendor-zero-usage"),
		patches: with(before(attemptGo, "reply.Parts, err = checkedParts(", "if reply.InputTokens == 0 { reply.Parts = nil }")),
	},
	{
		Name: "needs-input-in-last-usage", Bug: "Requires the input's tokens in message_delta.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(anthropic),
		FoundBy: scenarios("core/shape-output-usage-only"),
		patches: with(rejectsIf(anthropicStreamGo, "d.stop = cmp.Or(f.Delta.StopReason,", `!strings.Contains(string(data), "input_tokens")`)),
	},
	{
		Name: "no-choices-means-usage", Bug: "Requires usage in any chunk that has no choices.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(chat),
		FoundBy: scenarios("core/shape-trailing-chunk"),
		patches: with(rejectsIf(chatGo, atChatUsage, "len(f.Choices) == 0 && f.Usage.Prompt == 0")),
	},
	{
		Name: "usage-means-no-choices", Bug: "Reads nothing else of a chunk that has usage.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(chat),
		FoundBy: scenarios("core/vendor-running-usage"),
		patches: with(after(chatGo, atChatUsage, "if f.Usage.Prompt > 0 { return nil }")),
	},
	{
		Name: "last-choice-sets-stop", Bug: "Lets a later choice with no stop reason erase the one that came.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(chat),
		FoundBy: scenarios("core/azure-annotations"),
		patches: with(value(chatGo, "cmp.Or(c.FinishReason, d.stop)", "c.FinishReason")),
	},
	{
		Name: "skips-frame-with-role", Bug: "Reads nothing else of the chunk that has the role.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(chat),
		FoundBy: scenarios("core/first-frame"),
		patches: with(before(chatGo, atChatUsage, "if strings.Contains(string(data), `\"role\"`) { return nil }")),
	},
	{
		Name: "skips-content-beside-stop", Bug: "Reads nothing else of the chunk that has the stop reason.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(chat, gemini),
		KindOn:  kindOn{gemini: "call-never-ran"},
		FoundBy: scenarios("core/shape-stop-with-content", "core/vendor-stop-with-content"),
		patches: with(
			before(chatGo, "d.text = append(d.text,", `if c.FinishReason != "" { d.stop = c.FinishReason; return true }`),
			before(geminiGo, atGeminiPart, `if candidate.FinishReason != "" { break }`),
		),
	},
	{
		Name: "skips-signature-beside-stop",
		Bug:  "Takes no signature from a chunk that has both content and the stop reason.",
		Kind: "reasoning-refused", Requirements: breaks("CORE-7"), Dialects: on(gemini),
		FoundBy: scenarios("core/reasoning-shape-stop-with-content"),
		patches: with(before(geminiGo, atGeminiPart, `if candidate.FinishReason != "" && part.Call != nil { part.Signature = "" }`)),
	},
	{
		Name: "one-call-a-chunk", Bug: "Reads only the first call of a chunk.",
		Kind: "call-never-ran", Requirements: breaks("CORE-7"), Dialects: on(chat, gemini),
		FoundBy: scenarios("core/shape-calls-at-once", "core/vendor-calls-at-once"),
		patches: with(
			value(chatGo, "range «c.Delta.ToolCalls»", "c.Delta.ToolCalls[:min(1, len(c.Delta.ToolCalls))]"),
			after(geminiGo, atGeminiPart, "if part.Call != nil { break }"),
		),
	},
	{
		Name: "arguments-from-deltas-only",
		Bug:  "Builds a call's arguments from its deltas, and ignores the finished item.",
		Kind: "tool-ran-with-wrong-arguments", Requirements: breaks("CORE-7"), Dialects: on(responses),
		FoundBy: scenarios("core/vendor-calls-at-once"),
		patches: with(collectsArguments, value(responsesGo, "[]byte(item.Arguments)", "d.arguments")),
	},
	{
		Name: "index-is-position",
		Bug:  "Takes a call's index for its place in a list, and skips one that is past the end.",
		Kind: "call-never-ran", Requirements: breaks("CORE-7"), Dialects: on(chat),
		FoundBy: scenarios("core/vendor-index-from-one"),
		patches: with(before(chatGo, atChatCall, "if fragment.Index > len(d.calls) { continue }")),
	},
	{
		Name: "id-starts-call", Bug: "Starts a new call at each fragment that has an id.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(chat),
		FoundBy: scenarios("core/vendor-repeated-names"),
		patches: with(condition(chatGo, "id == call.CallID", `id == call.CallID && fragment.ID == ""`)),
	},
	{
		Name: "blank-name-overwrites", Bug: "Lets a later fragment's empty name replace the call's.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(chat),
		FoundBy: scenarios("core/vendor-blank-names"),
		patches: with(before(chatGo, atChatUsage,
			"if n := len(d.calls); n > 0 && strings.Contains(string(data), `\"name\":\"\"`) { d.calls[n-1].Name = \"\" }")),
	},
	{
		Name: "skips-call-with-known-id", Bug: "Takes a call whose id it has seen before for a duplicate.",
		Kind: "call-never-ran", Requirements: breaks("CORE-7"), Dialects: on(chat),
		FoundBy: scenarios("core/vendor-reused-call-ids"),
		patches: with(before(turnGo, atCommit,
			"reply.Parts = keepParts(reply.Parts, func(p provider.Part) bool { return !r.log.callIDs[p.CallID] })")),
	},
	{
		Name: "merges-replies-by-id", Bug: "Lets a reply replace an earlier one that has the same id.",
		Kind: "history-lost", Requirements: breaks("CORE-7"), Dialects: on(anthropic, chat),
		FoundBy: scenarios("core/vendor-same-reply-id"),
		patches: with(keepsReplyIDs, sendsHistory("latestByID(req.Messages)")),
	},
	{
		Name: "calls-need-their-stop-reason", Bug: "Looks for calls only if the stop reason says that there are some.",
		Kind: "call-never-ran", Requirements: breaks("CORE-7"), Dialects: on(anthropic, chat),
		FoundBy: scenarios("core/vendor-swapped-stop"),
		patches: with(
			before(chatGo, atStopReason, `if d.stop == "stop" { d.calls = nil }`),
			before(anthropicStreamGo, "if part, known := b.part();", `if d.stop == "end_turn" && b.Type == "tool_use" { continue }`),
		),
	},
	{
		Name: "returns-empty-text-block", Bug: "Sends an empty text block back as it came.",
		Kind: "session-broken", Requirements: breaks("CORE-7"), Dialects: on(anthropic),
		FoundBy: scenarios("core/shape-empty-text-block"),
		patches: with(before(anthropicGo, "var block anthropicBlock",
			`if p.Kind == Text && p.Text == "" { out.Content = append(out.Content, anthropicBlock{Type: "text"}) }`)),
	},
	{
		Name: "thinking-must-come-first", Bug: "Looks for thinking only in a reply's first block.",
		Kind: "reasoning-not-returned", Requirements: breaks("CORE-7"), Dialects: on(anthropic),
		FoundBy: scenarios("core/reasoning-shape-blank-text-first"),
		patches: with(sendsParts("if p.Kind == provider.Reasoning && m.Parts[0].Kind != provider.Reasoning { return false }")),
	},
	{
		Name: "one-summary-part", Bug: "Fails on a second part of a reasoning summary.",
		Kind: "legal-stream-rejected", Requirements: breaks("CORE-7"), Dialects: on(responses),
		FoundBy: scenarios("core/reasoning-shape-summary-parts"),
		patches: with(readsBody("endsAt(body, `\"summary_index\":1`)")),
	},
}
