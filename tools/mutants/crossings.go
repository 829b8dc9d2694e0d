package mutants

var (
	keepsRepeatedIDs = condition(transcriptGo, "|| «t.callIDs[p.CallID]»", "false")
	// tracksDraft keeps the reply under way in r.extra.draft.
	tracksDraft = together(
		readsBody("announcingDrafts(body, d, emit)"),
		before(attemptGo, "r.noteTurnState(e.TurnState)", "if e.Whole != nil { r.extra.draft = e.Whole }"),
		before(attemptGo, "var shown strings.Builder", "r.extra.draft = nil"),
		before(attemptGo, "show(unshown)", "r.extra.draft = nil"),
	)
)

// crossingMutants have bugs that show only where two features meet, or the second time round.
var crossingMutants = []Mutant{
	{
		Name: "compacts-by-message-count", Bug: "Compacts a history of over eight messages, however small they are.",
		Kind: "compacted-too-early", Requirements: breaks("CONTEXT-3"),
		FoundBy: scenarios("context/short-task"),
		patches: with(condition(rebuildGo, "&& «fitsWindow(req)»", "len(req.Messages) <= 8 && fitsWindow(req)")),
	},
	{
		Name: "compacts-by-usage-alone", Bug: "Compacts only on reported usage, and takes none for an empty window.",
		Kind: "never-compacted", Requirements: breaks("CONTEXT-1"), Dialects: on(anthropic, chat, responses, gemini),
		FoundBy: scenarios("context/no-usage", "context/vendor-zero-usage"),
		patches: with(neverMeasures, givesUpOnOverflow, before(turnGo, "return tokensIn(requestSize(", "return 0")),
	},
	{
		Name: "adds-up-running-usage", Bug: "Adds up the usage of every chunk, so the window seems full.",
		Kind: "break-uncalled-for", Requirements: breaks("CONTEXT-1"), Dialects: on(chat),
		FoundBy: scenarios("context/vendor-running-usage"),
		patches: with(instead(chatGo, atChatUsage, "d.input += f.Usage.Prompt")),
	},
	{
		Name: "compaction-drops-results-by-id",
		Bug:  "Drops each result that has the id of a summarised call, though a provider may repeat ids.",
		Kind: "calls-unpaired", Requirements: breaks("CONTEXT-2"), Dialects: on(chat),
		FoundBy: scenarios("context/vendor-reused-call-ids"),
		patches: with(keepsRepeatedIDs, after(rebuildGo, atRebuilt, "rebuilt = withoutResultsOf(plan.dropped, rebuilt)")),
	},
	{
		Name: "first-prompt-is-the-task", Bug: "Pins the session's first instruction, and summarises only the work.",
		Kind: "instruction-lost", Requirements: breaks("CONTEXT-2"),
		FoundBy: scenarios("context/second-task"),
		patches: with(
			value(rebuildGo, "prompt: «prompts[len(prompts)-1]»", "t.messages[0]"),
			before(summaryGo, "var words string", "o.view = append(o.older, o.step...)"),
		),
	},
	{
		Name: "summary-forgets-wait",
		Bug:  "Keeps the waits that work requests are given, and not those of summary requests.",
		Kind: "wait-ignored", Requirements: breaks("RECOVERY-1"), Dialects: on(anthropic, chat, responses, gemini),
		FoundBy: scenarios("context/summary-asked-wait"),
		patches: with(before(summaryGo, "said := provider.Message{", "clear(r.holds)")),
	},
	{
		Name: "failure-ends-compaction",
		Bug:  "A prompt that fails leaves its flag for a compaction under way set, so none follows.",
		Kind: "session-broken", Requirements: breaks("CONTEXT-2"), Dialects: on(anthropic, chat),
		FoundBy: scenarios("context/failure-after-compaction"),
		patches: with(before(rebuildGo, "plan := o.plan(space)", "if r.log.rebuilt != nil && r.log.everEnded(protocol.Failed) { return false, nil }")),
	},
	{
		Name: "broken-summary-is-used", Bug: "Takes what came of a summary for all of it when its stream ends early.",
		Kind: "failed-summary-loses-history", Requirements: breaks("CONTEXT-2"), Dialects: on(anthropic, chat),
		FoundBy: scenarios("context/bad-summary-cut"),
		patches: with(
			value(summaryGo, "func(string) {}", "func(text string) { r.extra.partial += text }"),
			before(summaryGo, "said := provider.Message{",
				"if failed != nil && failed.Class == protocol.ClassBrokenStream { return r.extra.partial, requestSize(req), nil }"),
		),
	},
	{
		Name: "failed-summary-erases-earlier",
		Bug:  "Clears its summary before it asks for the next, and has none if that fails.",
		Kind: "failed-summary-loses-history", Requirements: breaks("CONTEXT-2"), Dialects: on(anthropic, chat),
		FoundBy: scenarios("context/later-summary-fails"),
		patches: with(after(rebuildGo, atRebuilt, "if failed != nil && r.log.rebuilt != nil { rebuilt = plan.kept }")),
	},
	{
		Name: "counts-image-bytes", Bug: "Counts an image's base64 as text, and compacts to make room for it.",
		Kind: "compacted-too-early", Requirements: breaks("REPLAY-6"),
		FoundBy: scenarios("replay/images"),
		patches: with(before(sizeGo, "size += len(p.Text) +", "for _, image := range p.Images { size += len(image.Data) }")),
	},
	{
		Name: "list-result-is-blocks",
		Bug:  "Takes a result that is a JSON list for content blocks, and finds no text in them.",
		Kind: "result-altered", Requirements: breaks("REPLAY-1"),
		FoundBy: scenarios("replay/json-results"),
		patches: with(sendsParts(`if p.Kind == provider.Result && strings.HasPrefix(p.Text, "[") && json.Valid([]byte(p.Text)) { p.Text = "[]" }`)),
	},
	{
		Name: "makes-up-no-ids", Bug: "Gives a fallback no id for a call that came with none.",
		Kind: "request-invalid", Requirements: breaks("REPLAY-4"), Dialects: on(gemini),
		FoundBy: scenarios("replay/ids-absent-to-anthropic", "replay/ids-absent-to-chat", "replay/ids-absent-to-responses"),
		patches: with(
			sendsParts(`if r.at > 0 && isLocal(p.CallID) { p.CallID = "" }`),
			condition(callIDGo, "!accepts(p.CallID)", `p.CallID != "" && !accepts(p.CallID)`),
		),
	},
	{
		Name: "cache-markers-for-primary-only", Bug: "Decides on cache markers once, by the primary's dialect.",
		Kind: "cache-marker-misplaced", Requirements: breaks("REPLAY-5"), Dialects: on(chat),
		FoundBy: scenarios("replay/cache-markers-at-fallback-anthropic"),
		patches: with(before(attemptGo, atWorkRequest,
			"req.Options.CacheMarkers = req.Options.CacheMarkers && r.chain[0].Dialect == protocol.Anthropic")),
	},
	{
		Name: "cache-markers-reach-chat", Bug: "Sends Anthropic's cache_control to a fallback on Chat too.",
		Kind: "request-invalid", Requirements: breaks("REPLAY-5"), Dialects: on(anthropic),
		FoundBy: scenarios("replay/cache-markers-at-fallback-openai-chat"),
		patches: with(
			field(chatGo, "chatBody", "CacheControl json.RawMessage `json:\"cache_control,omitempty\"`"),
			before(chatGo, "body.StreamOptions.IncludeUsage = true",
				"if req.Options.CacheMarkers { body.CacheControl = cacheMarker }"),
		),
	},
	{
		Name: "falls-back-once-a-session", Bug: "Never clears its flag for having fallen back.",
		Kind: "no-fallback", Requirements: breaks("FALLBACK-7"), Dialects: on(anthropic, chat),
		FoundBy: scenarios("fallback/second-fallback"),
		patches: with(
			after(routerGo, atFallback, "r.Session.extra.fellBack = true"),
			noFallbackIf("r.at == 0 && r.Session.extra.fellBack"),
		),
	},
	{
		Name: "fallback-gets-empty-message",
		Bug:  "Restates a step for a fallback as its text and then its calls, even if it has no text.",
		Kind: "request-invalid", Requirements: breaks("FALLBACK-7"), Dialects: on(anthropic, responses, gemini, bedrock),
		FoundBy: scenarios("fallback/bare-steps"),
		patches: with(before(attemptGo, atWorkRequest, "if r.at > 0 { req.Messages = textApart(req.Messages) }")),
	},
	{
		Name: "empty-text-reaches-gemini", Bug: "Translates another provider's empty text block into a part with no data.",
		Kind: "request-invalid", Requirements: breaks("FALLBACK-7"), Dialects: on(anthropic),
		FoundBy: scenarios("fallback/after-vendor-empty-text-block"),
		patches: with(before(geminiGo, "own := fromPrivate[geminiPrivate](p)",
			`if p.Kind == Text && p.Text == "" && p.Private == nil { out.Parts = append(out.Parts, geminiPart{}) }`)),
	},
	{
		Name: "fallback-drops-commentary",
		Bug:  "Takes a message in the commentary phase for reasoning, and keeps it from a fallback.",
		Kind: "history-lost", Requirements: breaks("FALLBACK-7"), Dialects: on(responses),
		FoundBy: scenarios("fallback/after-vendor-phases"),
		patches: with(before(transcriptGo, "p.Private = nil",
			`var item struct{ Phase string }; if json.Unmarshal(p.Private, &item) == nil && item.Phase == "commentary" { continue }`)),
	},
	{
		Name: "reports-first-error", Bug: "Keeps the session's first error, and reports it for every later failure.",
		Kind: "error-hides-cause", Requirements: breaks("RECOVERY-5"), Dialects: on(anthropic, chat),
		FoundBy: scenarios("recovery/second-failure"),
		patches: with(reportsOutcome("if kept := &r.Session.extra.firstError; outcome.Error != nil { " +
			"if *kept == nil { *kept = outcome.Error }; outcome.Error = *kept }")),
	},
	{
		Name: "attempts-for-each-class", Bug: "Starts its count of attempts again when the class of error changes.",
		Kind: "too-many-attempts", Requirements: breaks("RECOVERY-3"), Dialects: on(anthropic, chat),
		FoundBy: scenarios("recovery/mixed-faults"),
		patches: with(before(routerGo, "attempts++", "if failed.Class != r.extra.lastClass { attempts, r.extra.lastClass = 0, failed.Class }")),
	},
	{
		Name: "cancel-keeps-unanswered-call", Bug: "Stores the call that a cancelled reply had begun, with no result.",
		Kind: "session-broken", Requirements: breaks("RECOVERY-7"), Dialects: on(anthropic, chat, responses),
		FoundBy: scenarios("recovery/cancel-calling-arguments", "recovery/cancel-calling-ending"),
		patches: with(tracksDraft, after(turnGo, atOutcome, "if ctx.Err() != nil { r.keepDraft() }")),
	},
	{
		Name: "keeps-lone-reasoning", Bug: "Stores the reasoning of a reply that got no further.",
		Kind: "session-broken", Requirements: breaks("CORE-6"), Dialects: on(chat),
		FoundBy: scenarios("recovery/cancel-thinking-pause", "recovery/cancel-thinking-reasoning", "recovery/failure-thinking-always"),
		patches: with(tracksDraft, after(turnGo, atOutcome, "if err != nil { r.keepDraft() }")),
	},
	{
		Name: "trouble-blocks-switch", Bug: "Takes a session for busy until a prompt has completed.",
		Kind: "switch-refused", Requirements: breaks("SWITCH-1"), Dialects: on(anthropic, chat),
		FoundBy: scenarios("switch/after-trouble"),
		patches: with(before(sessionGo, atSwitchChecks, "if n := len(s.log.reports); n > 0 && s.log.reports[n-1].Status != protocol.Completed { "+
			`return &RefusedError{protocol.Refusal{Type: protocol.RefusedBusy}, "a prompt is running"} }`)),
	},
	{
		Name: "continuations-count-for-session", Bug: "Counts continuations over the whole session.",
		Kind: "failed-without-cause", Requirements: breaks("VALVE-9"),
		FoundBy: scenarios("valve/cap-per-prompt"),
		patches: with(after(turnGo, "r.chain[0].Model = s.log.Model", "r.continuations = s.log.breaks")),
	},
	{
		Name: "cause-outlives-prompt", Bug: "Measures a new prompt against the break whose continuation failed.",
		Kind: "break-missed", Requirements: breaks("VALVE-4"),
		FoundBy: scenarios("valve/after-failed-continuation"),
		patches: with(before(transcriptGo, "t.prompt, t.armed, t.awaited =", "defer func(cause int) { t.armed.Reading = cause }(t.armed.Reading)")),
	},
	{
		Name: "first-cause-sticks", Bug: "Measures every continuation against the prompt's first break.",
		Kind: "break-missed", Requirements: breaks("VALVE-4"),
		FoundBy: scenarios("valve/latest-cause"),
		patches: with(before(turnGo, "r.continuations++",
			"if cause := r.turn.valve.Cause; cause > 0 { defer func() { r.turn.valve.Cause = cause }() }")),
	},
	{
		Name: "fallback-keeps-trigger", Bug: "Breaks at the primary's trigger on a fallback.",
		Kind: "compaction-unexpected", Requirements: breaks("VALVE-1"),
		FoundBy: scenarios("valve/fallback-trigger"),
		patches: with(value(turnGo, atRunTrigger, "Trigger(r.chain[0].Model.Window, r.config.Context)")),
	},
}
