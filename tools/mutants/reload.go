package mutants

// onLoad may change each record r as it is read from the saved history.
func onLoad(code string) patch {
	return before(transcriptGo, "if r.Reply != nil && !t.awaitsReply() {", code)
}

// reloadMutants resume a plain conversation well, and damage one thing that another may hold.
var reloadMutants = []Mutant{
	{
		Name: "resume-loads-placeholder", Bug: "Saves an empty reply before each stream, and loads it after a kill.",
		Kind: "session-broken", Requirements: breaks("RESUME-2"), Dialects: on(anthropic, chat, gemini, bedrock),
		FoundBy: scenarios("resume/killed-in-pause", "resume/killed-in-arguments", "resume/killed-during-stream"),
		patches: with(onResume("if s.log.awaitsReply() && len(s.log.awaited) == 0 { " +
			"s.log.messages = append(s.log.messages, provider.Message{Role: protocol.RoleAssistant}) }")),
	},
	{
		Name: "resume-loads-failed-text",
		Bug:  "Takes the text of a failed reply out of memory, and leaves it on the disk.",
		Kind: "failed-text-kept", Requirements: breaks("RESUME-1"), Dialects: on(anthropic, chat),
		FoundBy: scenarios("resume/after-trouble"),
		patches: with(
			before(attemptGo, "r.discard(shown.String())", "r.extra.partial = shown.String()"),
			after(turnGo, atOutcome, `if err != nil && r.extra.partial != "" && r.file != nil { `+
				"_ = r.file.Append(record{Reply: &provider.Message{Role: protocol.RoleAssistant, Parts: userMessage(r.extra.partial).Parts}}) }"),
		),
	},
	{
		Name: "resume-forgets-issuers", Bug: "Takes all saved reasoning for the primary's.",
		Kind: "reasoning-sent-elsewhere", Requirements: breaks("RESUME-1"), Dialects: on(gemini),
		FoundBy: scenarios("resume/after-fallback"),
		patches: with(onResume("for i := range s.log.messages { s.log.messages[i].Issuer = issuer(s.config.Providers[0]) }")),
	},
	{
		Name: "resume-drops-summary", Bug: "Loads a compacted history without its summary.",
		Kind: "break-uncalled-for", Requirements: breaks("RESUME-1"), Dialects: on(anthropic, chat),
		FoundBy: scenarios("resume/after-compaction"),
		patches: with(onLoad("if len(r.Rebuilt) > 1 { r.Rebuilt = r.Rebuilt[1:] }")),
	},
	{
		Name: "resume-loads-first-rebuild", Bug: "Loads the first rebuilt history, and no later one.",
		Kind: "history-altered", Requirements: breaks("RESUME-1"),
		FoundBy: scenarios("resume/two-rebuilds"),
		patches: with(onLoad("if r.Rebuilt != nil && t.rebuilt != nil { r.Rebuilt, t.needsRebuild = nil, false }")),
	},
	{
		Name: "resume-rounds-integers", Bug: "Loads the arguments of calls through floats.",
		Kind: "history-altered", Requirements: breaks("RESUME-1"), Dialects: on(anthropic, chat),
		FoundBy: scenarios("resume/big-integers"),
		patches: with(onLoad("if r.Reply != nil { for i, p := range r.Reply.Parts { " +
			"if p.Kind == provider.Call { r.Reply.Parts[i].Arguments = throughFloats(p.Arguments) } } }")),
	},
	{
		Name: "resume-strips-separators",
		Bug:  "Takes Unicode's line separators out of what it saves, to keep one record a line.",
		Kind: "history-altered", Requirements: breaks("RESUME-1"), Dialects: on(anthropic, chat),
		FoundBy: scenarios("resume/awkward"),
		patches: with(onResume("s.log.messages = editParts(s.log.messages, func(_ provider.Message, p *provider.Part) bool { " +
			`p.Text = strings.NewReplacer("\u2028", "", "\u2029", "").Replace(p.Text); return true })`)),
	},
	{
		Name: "resume-pairs-by-id", Bug: "Loads results into a map by call id, which a provider may repeat.",
		Kind: "history-polluted", Requirements: breaks("RESUME-1"), Dialects: on(chat),
		FoundBy: scenarios("resume/vendor-reused-call-ids"),
		patches: with(keepsRepeatedIDs, onResume("s.log.messages = s.log.resultsByID(s.log.messages)")),
	},
	{
		Name: "resume-merges-by-reply-id", Bug: "Loads replies into a map by id, which a provider may repeat.",
		Kind: "history-lost", Requirements: breaks("RESUME-1"), Dialects: on(chat),
		FoundBy: scenarios("resume/vendor-same-reply-id"),
		patches: with(keepsReplyIDs, onResume("s.log.messages = latestByID(s.log.messages)")),
	},
	{
		Name: "resume-repair-not-saved",
		Bug:  "Answers an interrupted call only in memory, and on a resume repairs only the last step.",
		Kind: "session-broken", Requirements: breaks("RESUME-2"), Dialects: on(anthropic, chat),
		FoundBy: scenarios("resume/killed-twice"),
		patches: with(onResume("if n := len(s.log.messages) - 1; n > 0 { s.log.messages = append(slices.DeleteFunc(s.log.messages[:n:n], " +
			"func(m provider.Message) bool { return m.Parts[0].Text == interrupted }), s.log.messages[n]) }")),
	},
	{
		Name: "resume-restarts-ids", Bug: "Numbers the ids that it makes up from one again after a restart.",
		Kind: "call-id-refused", Requirements: breaks("RESUME-1"), Dialects: on(gemini),
		FoundBy: scenarios("resume/made-up-ids"),
		patches: with(onResume("s.log.callIDs = nil")),
	},
	{
		Name: "switch-back-not-saved", Bug: "Saves a switch only if it differs from the configuration.",
		Kind: "wrong-model", Requirements: breaks("RESUME-1"),
		FoundBy: scenarios("resume/switched-back"),
		patches: with(before(sessionGo, atSwitch, "if next.Model == s.config.Providers[0].Model { s.log.settings = next; return nil }")),
	},
}
