package mutants

// onResume runs code once the saved history has been loaded into s.log.
func onResume(code string) patch { return before(sessionGo, "s.log.awaited = nil", code) }

var resumeMutants = []Mutant{
	{
		Name: "resume-forgets-switch", Bug: "Resumes with the model and reasoning of its configuration, not the saved ones.",
		Kind:         "wrong-model",
		Requirements: breaks("RESUME-1"),
		patches:      with(onResume("s.log.settings = settings{}")),
	},
	{
		Name: "resume-forgets-counters", Bug: "Does not save its counters.",
		Kind:         "break-count-wrong",
		Requirements: breaks("RESUME-1"),
		patches:      with(onResume("s.log.breaks, s.log.compactions = 0, 0")),
	},
	{
		Name: "resume-loses-reasoning", Bug: "Saves text, calls and results, but no reasoning or signatures.",
		Kind: "reasoning-not-returned", KindOn: kindOn{chat: "reasoning-refused"},
		Requirements: breaks("RESUME-1"),
		patches:      with(onResume("for i, m := range s.log.messages { s.log.messages[i] = portable(m) }")),
	},
	{
		Name: "resume-only-in-state", Bug: "Shows the saved history in its state, and sends the model none of it.",
		Kind:         "history-lost",
		Requirements: breaks("RESUME-1"), Liar: true,
		patches: with(onResume("s.log.rebuilt, s.log.rebuiltUpTo = nil, len(s.log.messages)")),
	},
	{
		Name: "resume-forgets-compaction", Bug: "Saves the transcript but not its rebuild, and so resumes at full size.",
		Kind:         "rebuild-undone",
		Requirements: breaks("RESUME-1"),
		patches:      with(onResume("s.log.rebuilt, s.log.rebuiltUpTo = nil, 0")),
	},
	{
		Name: "resumes-with-open-call", Bug: "Resumes with a call that has no result, which every provider refuses.",
		Kind:         "session-broken",
		Requirements: breaks("RESUME-2"), FieldFault: "a session stopped during a tool cannot resume",
		patches: with(onResume("if len(s.log.awaited) > 0 { s.log.messages = s.log.messages[:len(s.log.messages)-1] }")),
	},
	{
		Name: "resume-reruns-tool", Bug: "Runs again the tool that was running when it was killed.",
		Kind:         "tool-ran-twice",
		Requirements: breaks("RESUME-2"),
		patches: with(
			onResume("s.extra.unfinished = s.log.unfinishedCalls()"),
			before(turnGo, atOutcome, "r.rerunUnfinished(ctx)"),
		),
	},
	{
		Name: "resume-loses-continuation", Bug: "Keeps the armed continuation only in memory.",
		Kind:         "continuation-lost",
		Requirements: breaks("RESUME-3"),
		patches:      with(onResume("s.log.armed = contextBreak{}")),
	},
	{
		Name: "saves-at-end-of-prompt", Bug: "Saves only when a prompt ends, so a kill loses the calls that it had finished.",
		Kind:         "tool-ran-twice",
		Requirements: breaks("RESUME-2"),
		patches: with(
			before(transcriptGo, "t.messages = append(t.messages, userMessage(r.Prompt, r.Images...))", "t.checkpoint(); t.extra.running = true"),
			after(transcriptGo, "t.reports, t.awaited = append(t.reports, *r.Report), nil", "t.extra.running = false"),
			onResume("if s.log.extra.running { s.log.extra.messages++; s.log.rollBack() }"),
		),
	},
	{
		Name: "resumed-session-stops-saving", Bug: "Opens a saved session for reading only, so a second restart loses what came after the first.",
		Kind:         "history-lost",
		Requirements: breaks("RESUME-1"),
		patches:      with(condition(sessionGo, "if «s.file != nil» {\n\t\tif err := s.file.Append(r)", "s.file != nil && !s.config.Resume")),
	},
	{
		Name: "error-mark-not-loaded", Bug: "Loads a tool's error as a result.",
		Kind:         "result-mismarked",
		Requirements: breaks("RESUME-1"), Dialects: on(anthropic, bedrock),
		patches: with(onLoad("if r.Result != nil { r.Result.IsError = false }")),
	},
	{
		Name: "break-reading-not-loaded", Bug: "Loads a pending continuation without the reading that caused it.",
		Kind:         "report-unexpected",
		Requirements: breaks("RESUME-3"),
		patches:      with(onLoad("if r.Break != nil { r.Break.Reading = 0 }")),
	},
}
