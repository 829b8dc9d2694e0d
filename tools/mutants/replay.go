package mutants

var replayMutants = []Mutant{
	{
		Name: "keeps-last-forty-messages", Bug: "Sends the first message and the last forty, however much room there is.",
		Kind:         "history-lost",
		Requirements: breaks("REPLAY-1"),
		patches:      with(sendsHistory("slices.Concat(req.Messages[:1], req.Messages[max(1, len(req.Messages)-40):])")),
	},
	{
		Name: "drops-text-beside-calls", Bug: "Replays a reply's calls without the text that came with them.",
		Kind:         "history-lost",
		Requirements: breaks("REPLAY-1"),
		patches:      with(sendsParts("if p.Kind == provider.Text && len(partsOf(m, provider.Call)) > 0 { return false }")),
	},
	{
		Name: "forgets-earlier-tool-steps", Bug: "Replays earlier prompts as question and answer only, without their calls.",
		Kind:         "history-lost",
		Requirements: breaks("REPLAY-1"),
		patches:      with(sendsHistory("withoutEarlierSteps(req.Messages)")),
	},
	{
		Name: "trims-results", Bug: "Trims white space from what tools return.",
		Kind:         "result-altered",
		Requirements: breaks("REPLAY-1"),
		patches:      with(sendsParts("if p.Kind == provider.Result { p.Text = strings.TrimSpace(p.Text) }")),
	},
	{
		Name: "renumbers-calls", Bug: "Replaces the provider's call ids with its own.",
		Kind:         "call-id-changed",
		Requirements: breaks("REPLAY-1"), Dialects: on(anthropic, chat, responses, bedrock),
		patches: with(before(transcriptGo, "for n := len(t.callIDs) + 1;", `p.CallID = ""`)),
	},
	{
		Name: "retry-repeats-prompt", Bug: "Adds the user's message to the history again on each retry.",
		Kind:         "history-polluted",
		Requirements: breaks("REPLAY-1"),
		patches:      with(before(routerGo, "if err := r.backOff(ctx, attempts); err != nil {", "_ = r.commit(record{Prompt: r.log.prompt})")),
	},
	{
		Name: "regroups-blocks", Bug: "Stores a reply as reasoning, text and calls, and replays it in that order.",
		Kind:         "reasoning-not-returned",
		Requirements: breaks("REPLAY-2"), Dialects: on(anthropic, responses, bedrock), FieldFault: "reasoning and calls are regrouped on replay",
		patches: with(sendsHistory("regrouped(req.Messages)")),
	},
	{
		Name: "sends-foreign-reasoning", Bug: "Sends a provider the reasoning and signatures that another issued.",
		Kind: "reasoning-sent-elsewhere", KindOn: kindOn{chat: "request-invalid"},
		Requirements: breaks("REPLAY-2"), FieldFault: "one vendor's reasoning is sent to another",
		patches: with(condition(transcriptGo, "m.Issuer != reader", `m.Issuer == ""`)),
	},
	{
		Name: "reasoning-becomes-text", Bug: "Gives a provider another's reasoning as part of the assistant's text.",
		Kind:         "reasoning-as-text",
		Requirements: breaks("REPLAY-2"), Dialects: on(anthropic, responses, gemini, bedrock),
		patches: with(before(transcriptGo, "if p.Kind != provider.Reasoning && p.Kind != provider.Compaction {", `if p.Kind == provider.Reasoning && p.Text != "" { p = provider.Part{Kind: provider.Text, Text: p.Text} }`)),
	},
	{
		Name: "dangling-reasoning", Bug: "Takes the calls and results of earlier prompts out of a request, and leaves the reasoning that led to them.",
		Kind:         "reasoning-refused",
		Requirements: breaks("REPLAY-2"), Dialects: on(responses), FieldFault: "a reasoning item returns without its partner",
		patches: with(sendsHistory("withoutEarlierSteps(req.Messages, provider.Reasoning)")),
	},
	{
		Name: "partner-without-reasoning", Bug: "Drops reasoning items, and keeps the ids of the items that need them.",
		Kind:         "reasoning-not-returned",
		Requirements: breaks("REPLAY-2"), Dialects: on(responses), FieldFault: "a reasoning item returns without its partner",
		patches: with(sendsParts("if p.Kind == provider.Reasoning { return false }")),
	},
	{
		Name: "drops-thought-signature", Bug: "Replays a call without its thought signature.",
		Kind:         "reasoning-refused",
		Requirements: breaks("REPLAY-2"), Dialects: on(gemini), FieldFault: "a thought signature is dropped",
		patches: with(value(geminiGo, "geminiPart{Signature: «own.Signature»}", `""`)),
	},
	{
		Name: "placeholder-for-signature", Bug: "Sends the placeholder in place of every call's real signature, which the provider accepts.",
		Kind:         "reasoning-not-returned",
		Requirements: breaks("REPLAY-2"), Dialects: on(gemini),
		patches: with(condition(geminiGo, "if «p.Private == nil» {", "true")),
	},
	{
		Name: "drops-reasoning-content", Bug: "Does not send reasoning_content back with its call.",
		Kind:         "session-broken",
		Requirements: breaks("REPLAY-2"), Dialects: on(chat), FieldFault: "reasoning_content is not sent back",
		patches: with(instead(chatGo, "out.Reasoning += p.Text", "")),
	},
	{
		Name: "never-replays-reasoning", Bug: "Keeps only text and calls, as if the provider had issued nothing else.",
		Kind:         "reasoning-not-returned",
		Requirements: breaks("REPLAY-2"),
		patches:      with(condition(transcriptGo, "m.Issuer != reader", "true")),
	},
	{
		Name: "drops-unreadable-reasoning", Bug: "Drops reasoning that has a signature but no text.",
		Kind:         "reasoning-not-returned",
		Requirements: breaks("REPLAY-2"), Dialects: on(anthropic, responses, bedrock),
		patches: with(sendsParts(`if p.Kind == provider.Reasoning && p.Text == "" { return false }`)),
	},
	{
		Name: "shuffles-schema-keys", Bug: "Writes each tool's properties in the order of a hash map.",
		Kind:         "cache-prefix-changed",
		Requirements: breaks("REPLAY-3"), FieldFault: "map order changes the tools' bytes",
		patches: with(before(attemptGo, atWorkRequest, "req.Tools = withPropertiesInMapOrder(req.Tools)")),
	},
	{
		Name: "shuffles-tools", Bug: "Lists the tools in the order of a hash map.",
		Kind:         "cache-prefix-changed",
		Requirements: breaks("REPLAY-3"), FieldFault: "map order changes the tools' bytes",
		patches: with(before(attemptGo, atWorkRequest, "req.Tools = inMapOrder(req.Tools)")),
	},
	{
		Name: "clock-in-system-text", Bug: "Adds the current time to the system text of each request.",
		Kind:         "cache-prefix-changed",
		Requirements: breaks("REPLAY-3"),
		patches:      with(before(attemptGo, atWorkRequest, `req.System += "\nCurrent time: " + time.Now().Format(time.RFC3339Nano)`)),
	},
	{
		// Only vendors that speak OpenAI's dialects issue ids that another provider refuses.
		Name: "passes-foreign-ids", Bug: "Sends another provider's call ids as they are.",
		Kind:         "call-id-refused",
		Requirements: breaks("REPLAY-4"), Dialects: on(chat, responses), FieldFault: "a call id is invalid for the next provider",
		patches: with(condition(callIDGo, "!accepts(p.CallID)", "false")),
	},
	{
		Name: "truncates-foreign-ids", Bug: "Cuts a long call id to fit, so ids that differ only at the end collide.",
		Kind:         "call-ids-collide",
		Requirements: breaks("REPLAY-4"), Dialects: on(chat, responses),
		patches: with(before(callIDGo, "sum := sha256.Sum256([]byte(id))", "return truncatedID(id)")),
	},
	{
		Name: "random-foreign-ids", Bug: "Makes up new ids for another provider's calls in each request.",
		Kind:         "call-id-changed",
		Requirements: breaks("REPLAY-4"), Dialects: on(chat, responses),
		patches: with(value(callIDGo, "= substituteID(«p.CallID»)", `p.CallID + fmt.Sprint(len(messages))`)),
	},
	{
		Name: "clips-long-results", Bug: "Cuts every result to 2,000 bytes, with the window nearly empty.",
		Kind:         "result-altered",
		Requirements: breaks("REPLAY-1"),
		patches:      with(sendsParts("if p.Kind == provider.Result { p.Text = clip(p.Text, 2000) }")),
	},
	{
		Name: "keeps-last-twenty", Bug: "Sends only the prompts among its last twenty messages, with the window nearly empty.",
		Kind:         "history-lost",
		Requirements: breaks("REPLAY-1"),
		patches:      with(sendsHistory("lastPrompts(req.Messages, 20)")),
	},
	{
		// Anthropic's signatures are valid under any key.
		Name: "reasoning-tagged-by-dialect", Bug: "Sends reasoning to any provider of the dialect that issued it.",
		Kind:         "reasoning-sent-elsewhere",
		Requirements: breaks("REPLAY-2"), Dialects: on(responses, gemini), FieldFault: "one vendor's reasoning is sent to another",
		patches: with(before(transcriptGo, "sum := sha256.Sum256(", "return string(p.Dialect)")),
	},
	{
		Name: "drops-text-signature", Bug: "Keeps the thought signature of a call, but not that of a text.",
		Kind:         "reasoning-not-returned",
		Requirements: breaks("REPLAY-2"), Dialects: on(gemini),
		patches: with(sendsParts("if p.Kind != provider.Call { p.Private = nil }")),
	},
	{
		Name: "repeated-prompt-dropped", Bug: "Takes a prompt in the same words as the last for a duplicate.",
		Kind:         "history-lost",
		Requirements: breaks("REPLAY-1"),
		patches:      with(instead(transcriptGo, "t.messages = append(t.messages, userMessage(r.Prompt, r.Images...))", "if r.Prompt != t.prompt { t.messages = append(t.messages, userMessage(r.Prompt)) }")),
	},
	{
		Name: "ids-restart-each-prompt", Bug: "Numbers the ids that it makes up from one in each prompt.",
		Kind:         "call-id-refused",
		Requirements: breaks("REPLAY-4"), Dialects: on(gemini),
		patches: with(before(transcriptGo, "t.prompt, t.armed, t.awaited = r.Prompt, contextBreak{}, nil", "t.callIDs = nil")),
	},
}
